#pragma once

#include <functional>
#include <vector>

#include "pricing/numbers.hpp"
#include "unichain/exact/solve.hpp"

namespace unichain {

/// Decides whether a stationary policy earns `optimum` with every margin at its floor or above, by
/// trying each way in which the states could form recurrent classes. `accept` evaluates a
/// candidate. It is unknown when there are too many ways.
StationaryOptimum search_supports(const Numbers<Rational>& numbers,
                                  const std::vector<Rational>& floors, const Rational& optimum,
                                  const std::function<bool(const std::vector<Rational>&)>& accept,
                                  const Control& control);

}  // namespace unichain
