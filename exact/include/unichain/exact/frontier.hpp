#pragma once

#include <string_view>
#include <vector>

#include "unichain/exact/solve.hpp"

namespace unichain {

/// Policies are kept while the solves so far, times the choices, stay below this.
inline constexpr std::size_t kMostFrontierEntries = 20'000'000;

struct FrontierPoint {
  double bound = 0;
  double optimal_reward = 0;
  /// As in a Solution.
  std::array<double, 2> optimum_interval{};
  double largest_miss = 0;
  /// What attains it, as in a Solution. Both are empty past kMostFrontierEntries.
  std::optional<Policy> policy;
  std::vector<WeightedPolicy> mixture;
};

/// The corners of the optimum as a function of one constraint's bound, the others kept, from the
/// tightest bound that can be met to the first that costs nothing. Between corners it is linear, to
/// within kGapTolerance. Throws CostError past `budget.operations` / 1e7 corners.
std::vector<FrontierPoint> frontier(const Problem& problem, std::string_view constraint,
                                    const Budget& budget = {}, const Control& control = {});

/// False when the constraint and the objective have denominators that are not in proportion. The
/// frontier is then curved, and its points are samples whose chords come within about 1e-4 of its
/// rise.
bool is_polygonal_frontier(const Problem& problem, std::size_t constraint);

}  // namespace unichain
