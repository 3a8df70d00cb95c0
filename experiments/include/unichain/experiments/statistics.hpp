#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "unichain/support/tree.hpp"

namespace unichain {

/// With a 95% interval: Student's, widened for skew.
Estimate mean_of(std::span<const double> samples);

/// Interpolates between the order statistics.
double quantile_of(std::vector<double> samples, double probability);

/// The least-squares slope of ln y against ln x. None with under two distinct x, or a y that is not
/// positive.
std::optional<double> log_log_slope(std::span<const double> x, std::span<const double> y);

/// One seed's part in a figure, which is the mean of `value` over the seeds. The ends of its
/// interval are those of `least` and `most`, which differ where the figure is no plain mean.
struct SeedValue {
  double value = 0;
  double least = value;
  double most = value;
};

/// By seed.
using Sampled = std::map<std::uint64_t, SeedValue>;

/// There must be a seed.
Estimate estimate_of(const Sampled& figure);

/// One less the other, on the seeds that both have, and with its p-value. None if there are none.
std::optional<Estimate> difference_of(const Sampled& one, const Sampled& other);

/// Holm's correction of their p-values, for having looked at them all.
void correct_for_multiplicity(std::span<std::optional<Estimate>> differences);

/// By seed: a few sums, such as its regret and each violation.
using SeedTotals = std::map<std::uint64_t, std::vector<double>>;

/// Σ max(mean, 0) over those sums.
Sampled excess_of(const SeedTotals& seeds);

/// The slope of the figure's logarithm against ln T. It is empty unless the figure's interval lies
/// above 0 at every horizon. `one_step` is the most that one step can add to the figure.
Sampled exponent_of(std::span<const double> horizons, std::span<const Sampled> figures,
                    double one_step = 0);

}  // namespace unichain
