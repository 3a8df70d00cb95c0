#include "unichain/experiments/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <utility>

#include "student.hpp"

namespace unichain {
namespace {

constexpr double kTail = 0.025;

/// Regret is skewed, and so few seeds cannot tell by how much. By the Edgeworth expansion of the
/// two-sided t statistic, a law as skewed as the exponential needs an interval 1 + 3.9/n times as
/// wide. The expansion overshoots at the smallest n.
double skew_allowance(std::size_t seeds) {
  return std::min(1.46, 1 + 3.9 / static_cast<double>(seeds));
}

/// A mean of at least two samples, and its standard error with the allowance for skew.
struct StudentMean {
  explicit StudentMean(std::span<const double> samples) : seeds(samples.size()) {
    const auto count = static_cast<double>(seeds);
    // About the first, so that equal samples have no spread from rounding.
    for (const double sample : samples) mean += sample - samples[0];
    mean = samples[0] + mean / count;
    double squares = 0;
    for (const double sample : samples) squares += (sample - mean) * (sample - mean);
    if (seeds > 1) error = skew_allowance(seeds) * std::sqrt(squares / (count - 1) / count);
  }

  double half_width() const {
    // A curve asks for the same quantile at each of its points.
    thread_local std::pair<std::size_t, double> last;
    if (error == 0) return 0;
    if (last.first != seeds) last = {seeds, student_quantile(seeds, 1 - kTail)};
    return last.second * error;
  }
  double low() const { return mean - half_width(); }
  double high() const { return mean + half_width(); }
  /// Of a mean so far out on that side, +1 or −1, if the truth is 0.
  double chance(double side) const {
    if (error == 0) return side * mean > 0 ? 0 : 1;
    return student_tail(seeds, side * mean / error);
  }

  std::size_t seeds;
  double mean = 0;
  double error = 0;
};

StudentMean mean_over(const Sampled& figure, double SeedValue::*part) {
  std::vector<double> samples;
  samples.reserve(figure.size());
  for (const auto& [seed, values] : figure) samples.push_back(values.*part);
  return StudentMean(samples);
}

/// Which of a seed's sums count.
using Parts = std::vector<bool>;

std::vector<double> sums_of(const SeedTotals& seeds, const Parts& parts) {
  std::vector<double> sums;
  sums.reserve(seeds.size());
  for (const auto& [seed, row] : seeds)
    sums.push_back(std::inner_product(row.begin(), row.end(), parts.begin(), 0.0));
  return sums;
}

/// The sums of the candidate whose interval has the highest such end.
std::vector<double> highest_sums(const SeedTotals& seeds, std::span<const Parts> candidates,
                                 double (StudentMean::*end)() const) {
  std::vector<double> ends;
  for (const Parts& parts : candidates) ends.push_back((StudentMean(sums_of(seeds, parts)).*end)());
  return sums_of(seeds, candidates[std::ranges::max_element(ends) - ends.begin()]);
}

}  // namespace

Estimate mean_of(std::span<const double> samples) {
  const StudentMean mean(samples);
  return samples.size() < 2 ? Estimate{mean.mean} : Estimate{mean.mean, mean.low(), mean.high()};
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

Estimate estimate_of(const Sampled& figure) {
  const double value = mean_over(figure, &SeedValue::value).mean;
  if (figure.size() < 2) return {value};
  return {value, std::min(value, mean_over(figure, &SeedValue::least).low()),
          std::max(value, mean_over(figure, &SeedValue::most).high())};
}

std::optional<Estimate> difference_of(const Sampled& one, const Sampled& other) {
  Sampled gaps;
  for (const auto& [seed, own] : one) {
    if (!other.contains(seed)) continue;
    const SeedValue& rival = other.at(seed);
    gaps[seed] = {own.value - rival.value, own.least - rival.most, own.most - rival.least};
  }
  if (gaps.empty()) return std::nullopt;
  Estimate difference = estimate_of(gaps);
  if (gaps.size() < 2) return difference;
  const double chance = difference.value > 0 ? mean_over(gaps, &SeedValue::least).chance(1)
                                             : mean_over(gaps, &SeedValue::most).chance(-1);
  difference.p_value = std::min(1.0, 2 * chance);
  return difference;
}

void correct_for_multiplicity(std::span<std::optional<Estimate>> differences) {
  std::vector<double*> chances;
  for (std::optional<Estimate>& difference : differences) {
    if (difference && difference->p_value) chances.push_back(&*difference->p_value);
  }
  std::ranges::stable_sort(chances, {}, [](const double* chance) { return *chance; });
  double highest = 0;
  for (std::size_t i = 0; i < chances.size(); ++i) {
    highest = std::max(highest, *chances[i] * static_cast<double>(chances.size() - i));
    *chances[i] = std::min(1.0, highest);
  }
}

// The excess is the largest sum of means over the subsets of its parts. So each subset gives a
// lower bound, and the upper one must allow for every part whose sign is in doubt.
Sampled excess_of(const SeedTotals& seeds) {
  const std::size_t count = seeds.begin()->second.size();
  Parts positive(count);
  Parts sure(count);
  Parts possible(count);
  for (std::size_t g = 0; g < count; ++g) {
    Parts alone(count);
    alone[g] = true;
    const StudentMean part(sums_of(seeds, alone));
    positive[g] = part.mean > 0;
    sure[g] = part.chance(1) * static_cast<double>(count) < kTail;
    possible[g] = part.high() > 0;
  }
  std::vector<Parts> upper{positive, sure, possible};
  std::vector<Parts> lower{Parts(count), sure, possible};
  for (std::size_t g = 0; g < count; ++g) {
    if (possible[g] && !sure[g]) upper.emplace_back(sure)[g] = true;
  }
  const std::vector<double> values = sums_of(seeds, positive);
  const std::vector<double> least = highest_sums(seeds, lower, &StudentMean::low);
  const std::vector<double> most = highest_sums(seeds, upper, &StudentMean::high);
  Sampled excess;
  for (const auto& [seed, row] : seeds) {
    const std::size_t i = excess.size();
    excess.emplace(seed, SeedValue{values[i], least[i], most[i]});
  }
  return excess;
}

// The delta method: a seed moves the slope by its relative effect on each mean, times that
// horizon's weight in the fit. Runs of one seed are alike, so they are taken together.
Sampled exponent_of(std::span<const double> horizons, std::span<const Sampled> figures,
                    double one_step) {
  std::vector<double> means;
  for (const Sampled& figure : figures) {
    const Estimate mean = figure.empty() ? Estimate() : estimate_of(figure);
    if (!(mean.low.value_or(mean.value) > 0)) return {};
    means.push_back(mean.value);
  }
  const std::optional<double> slope = log_log_slope(horizons, means);
  if (!slope) return {};
  Sampled exponent;
  for (const auto& [seed, value] : figures.front()) {
    if (std::ranges::all_of(figures,
                            [own = seed](const Sampled& one) { return one.contains(own); }))
      exponent[seed] = {};
  }
  for (std::size_t i = 0; i < figures.size(); ++i) {
    std::vector<double> raised(figures.size(), 1);
    raised[i] = std::exp(1);
    const double weight = log_log_slope(horizons, raised).value() / means[i];
    // What n seeds have not shown may have a chance of 3/n, and all may agree only for want of it.
    const double unseen = std::abs(weight) * one_step * 3 / static_cast<double>(figures[i].size());
    for (auto& [seed, sum] : exponent) {
      const SeedValue& own = figures[i].at(seed);
      sum.value += weight * own.value;
      sum.least += weight * (weight > 0 ? own.least : own.most) - unseen;
      sum.most += weight * (weight > 0 ? own.most : own.least) + unseen;
    }
  }
  if (exponent.empty()) return {{figures.front().begin()->first, {*slope}}};
  const double shift = *slope - mean_over(exponent, &SeedValue::value).mean;
  for (auto& [seed, sum] : exponent) sum = {sum.value + shift, sum.least + shift, sum.most + shift};
  return exponent;
}

}  // namespace unichain
