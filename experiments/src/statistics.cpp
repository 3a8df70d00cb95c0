#include "unichain/experiments/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <utility>

#include "student.hpp"
#include "unichain/support/random.hpp"

namespace unichain {
namespace {

constexpr std::size_t kResamples = 1000;
constexpr double kTail = 0.025;

/// The excess of the seeds, or of a resample of them when there is a generator.
double excess_value(const SeedTotals& seeds, Random* random = nullptr) {
  std::vector<double> sums(seeds.front().size());
  for (std::size_t i = 0; i < seeds.size(); ++i) {
    const std::vector<double>& row = seeds[random != nullptr ? random->below(seeds.size()) : i];
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += row[k];
  }
  double excess = 0;
  for (const double sum : sums) excess += std::max(sum, 0.0);
  return excess / static_cast<double>(seeds.size());
}

/// Plain percentiles are too narrow for few seeds. This is Hesterberg's expanded interval, which
/// takes the tail that a normal law has beyond Student's bound.
Estimate with_percentiles(double value, const std::vector<double>& resampled, std::size_t seeds) {
  const auto count = static_cast<double>(seeds);
  const double tail =
      std::erfc(std::sqrt(count / (count - 1) / 2) * student_quantile(seeds, 1 - kTail)) / 2;
  return {value, std::min(value, quantile_of(resampled, tail)),
          std::max(value, quantile_of(resampled, 1 - tail))};
}

}  // namespace

Estimate mean_of(std::span<const double> samples) {
  const auto count = static_cast<double>(samples.size());
  const double mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count;
  if (samples.size() < 2) return {mean};
  double squares = 0;
  for (const double sample : samples) squares += (sample - mean) * (sample - mean);
  // A curve asks for the same quantile at each of its points.
  thread_local std::pair<std::size_t, double> last_quantile;
  if (last_quantile.first != samples.size())
    last_quantile = {samples.size(), student_quantile(samples.size(), 1 - kTail)};
  const double half_width = last_quantile.second * std::sqrt(squares / (count - 1) / count);
  return {mean, mean - half_width, mean + half_width};
}

double quantile_of(std::vector<double> samples, double probability) {
  std::ranges::sort(samples);
  const double position = probability * static_cast<double>(samples.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(samples[below], samples[std::min(below + 1, samples.size() - 1)],
                   position - std::floor(position));
}

std::optional<double> log_log_slope(std::span<const double> x, std::span<const double> y) {
  if (x.empty() || std::ranges::min(x) == std::ranges::max(x) || !(std::ranges::min(y) > 0))
    return std::nullopt;
  double centre = 0;
  for (const double value : x) centre += std::log(value) / static_cast<double>(x.size());
  double covariance = 0;
  double variance = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double offset = std::log(x[i]) - centre;
    covariance += offset * std::log(y[i]);
    variance += offset * offset;
  }
  return covariance / variance;
}

Estimate excess_of(const SeedTotals& seeds) {
  if (seeds.size() < 2) return {excess_value(seeds)};
  Random random(0, Stream::resampling);
  std::vector<double> resampled(kResamples);
  for (double& value : resampled) value = excess_value(seeds, &random);
  return with_percentiles(excess_value(seeds), resampled, seeds.size());
}

std::optional<Estimate> excess_exponent(std::span<const double> horizons,
                                        std::span<const SeedTotals> totals) {
  const auto slope = [&](Random* random) {
    std::vector<double> excesses(totals.size());
    for (std::size_t i = 0; i < totals.size(); ++i) excesses[i] = excess_value(totals[i], random);
    return log_log_slope(horizons, excesses);
  };
  const std::optional<double> fitted = slope(nullptr);
  if (!fitted) return std::nullopt;
  const std::size_t seeds = std::ranges::min_element(totals, {}, &SeedTotals::size)->size();
  if (seeds < 2) return Estimate{*fitted};
  Random random(0, Stream::resampling);
  std::vector<double> resampled;
  for (std::size_t i = 0; i < kResamples; ++i) {
    if (const std::optional<double> value = slope(&random)) resampled.push_back(*value);
  }
  if (static_cast<double>(resampled.size()) < (1 - kTail) * kResamples) return Estimate{*fitted};
  return with_percentiles(*fitted, resampled, seeds);
}

}  // namespace unichain
