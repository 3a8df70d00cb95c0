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

inline constexpr std::size_t kUsualFrontierPoints = 40;

/// The optimum as a function of one constraint's bound, the others kept, from the tightest bound
/// that can be met to the first that costs nothing.
struct Frontier {
  std::vector<FrontierPoint> points;
  /// The constraint and the objective have denominators that are not in proportion.
  bool is_curved = false;
  /// The points are all its corners, so it is linear between them to within kGapTolerance.
  bool is_complete = false;
  /// The line through the points is proved to lie within this of the optimum.
  double error = 0;
};

/// Every corner if there are at most `most_points`, and otherwise so many points, where it bends
/// most. `leads` are those of the problem's own solution.
Frontier frontier(const Problem& problem, std::string_view constraint,
                  std::size_t most_points = kUsualFrontierPoints, const Budget& budget = {},
                  const Control& control = {}, const SolveLeads& leads = {});

}  // namespace unichain
