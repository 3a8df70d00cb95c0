#pragma once

#include "unichain/exact/solve.hpp"
#include "unichain/model/rational.hpp"

namespace unichain {

/// The largest least margin in the user's units, which is negative when the bounds cannot be met.
/// Throws UndefinedError when there is no constraint.
Rational unscaled_margin(Problem problem, const SolveOptions& options);

}  // namespace unichain
