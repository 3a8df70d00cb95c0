#pragma once

#include <optional>
#include <span>
#include <vector>

#include "unichain/support/tree.hpp"

namespace unichain {

/// With Student's interval.
Estimate mean_of(std::span<const double> samples);

/// Interpolates between the order statistics.
double quantile_of(std::vector<double> samples, double probability);

/// The least-squares slope of ln y against ln x. None with under two distinct x, or a y that is not
/// positive.
std::optional<double> log_log_slope(std::span<const double> x, std::span<const double> y);

/// One row for each seed: its regret, and then each violation.
using SeedTotals = std::vector<std::vector<double>>;

/// max(mean regret, 0) + Σ max(mean violation, 0), with a bootstrap interval over the seeds.
Estimate excess_of(const SeedTotals& seeds);

/// The slope of ln excess against ln T, with a bootstrap interval. None when an excess is 0. The
/// interval is missing too when over 2.5% of the resamples have an excess of 0.
std::optional<Estimate> excess_exponent(std::span<const double> horizons,
                                        std::span<const SeedTotals> totals);

}  // namespace unichain
