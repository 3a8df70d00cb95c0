// The scalars whose time goes to GMP, so that they gain nothing from optimisation.
#include "chain/chain_solver.hpp"

namespace unichain {

template class ChainSolver<Precise>;
template class ChainSolver<Rational>;

}  // namespace unichain
