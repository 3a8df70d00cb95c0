// The scalars whose arithmetic is inline, and so needs full optimisation.
#include "chain/evaluator.hpp"

namespace unichain {

template class Elimination<double>;
template class Elimination<Wide>;
template class ChainSolver<double>;
template class ChainSolver<Wide>;
template class Evaluator<double>;

}  // namespace unichain
