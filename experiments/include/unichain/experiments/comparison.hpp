#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "unichain/experiments/summary.hpp"

namespace unichain {

/// One learner less another, on the seeds that both ran.
struct PairedDifference {
  const CellResults* learner = nullptr;
  const CellResults* baseline = nullptr;
  std::size_t seeds = 0;
  /// `reward`, `regret`, `violation` and `scaled_excess`, as in a summary. Each p-value is
  /// corrected for all the pairs of that model and horizon.
  Record means;

  /// That of the scaled excess, or of the reward where there is no optimum.
  std::optional<double> p_value() const;
};

/// Every pair on the same model and horizon; with over 12 learners, each against the first.
std::vector<PairedDifference> paired_differences(const CellGroup& cells);

/// Marks the fewest of the lowest figures of which each is shown to be below each of the rest, at
/// 5% over all pairs. It marks none where the seeds show no such gap.
std::vector<bool> shown_lowest(std::span<const Sampled> losses);

/// The same for the best cells of one model and horizon.
std::vector<bool> shown_best(const Measure& measure, const CellGroup& cells,
                             std::size_t constraint);

}  // namespace unichain
