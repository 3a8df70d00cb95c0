#pragma once

#include <span>
#include <vector>

#include "counts.hpp"
#include "radii.hpp"
#include "unichain/simulation/states.hpp"

namespace unichain {

/// A deterministic policy for each of H steps.
struct StagedPlan {
  /// By step, and then by state.
  std::vector<std::uint32_t> choices;
  /// By first state, and then by signal: the sum over the H steps, under the optimistic kernels.
  std::vector<double> totals;
};

/// Optimistic planning over H steps. In theory each entry of a kernel is within 4√(P̂a) + 28a of the
/// empirical P̂, where a = width / visits.
class BackwardInduction {
 public:
  struct Radii {
    RadiusRule rule;
    double width = 0;
  };

  BackwardInduction(const StateTable& states, std::span<const std::vector<double>> signals,
                    TransitionCounts counts, const Radii& radii);

  /// The plan and the kernels with the largest sum of the `rewards`, from every state.
  StagedPlan best_plan(std::span<const double> rewards, std::size_t steps);

 private:
  void rank_states();
  /// The optimistic mean of one column of `next_`.
  double expected(std::size_t choice, std::size_t column);
  /// Of that column over the best `count` states, of which the last may count in part.
  double leading_sum(double count, std::size_t column) const;

  const StateTable& states_;
  std::span<const std::vector<double>> signals_;
  TransitionCounts counts_;
  Radii radii_;
  /// The next step's values by state: of each signal, and last of the rewards.
  Table next_;
  std::vector<std::size_t> order_;
  std::vector<std::size_t> ranks_;
  /// For each of those, the sums over the best 0, 1, … states.
  Table leading_;
};

}  // namespace unichain
