#include "pricing/pricing.hpp"

namespace unichain {

template class Pricer<double>;

}  // namespace unichain
