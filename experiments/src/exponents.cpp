#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "unichain/experiments/summary.hpp"

namespace unichain {
namespace {

using RunFigures = std::function<std::vector<double>(const RunResult&)>;

std::vector<double> noise_free_sums(const RunResult& run) {
  std::vector<double> sums = run.pseudo_violation;
  sums.insert(sums.begin(), run.pseudo_regret.value_or(0));
  return sums;
}

/// Whether the interval of some column's mean lies above 0. One seed has only its value to go by.
bool rises_above_noise(const SeedTotals& seeds) {
  std::vector<double> column(seeds.size());
  for (std::size_t k = 0; k < seeds.front().size(); ++k) {
    std::ranges::transform(seeds, column.begin(), [k](const auto& row) { return row[k]; });
    const Estimate mean = mean_of(column);
    if (mean.low.value_or(mean.value) > 0) return true;
  }
  return false;
}

/// A slope is fitted to the sum of the figures' positive means.
std::optional<Estimate> fitted_exponent(const CellGroup& horizons, const RunFigures& figures) {
  std::vector<double> steps;
  std::vector<SeedTotals> totals;
  for (const CellResults* cell : horizons) {
    steps.push_back(static_cast<double>(cell->steps));
    SeedTotals& seeds = totals.emplace_back(cell->runs.size());
    std::ranges::transform(cell->runs, seeds.begin(), figures);
    if (!rises_above_noise(seeds)) return std::nullopt;
  }
  return excess_exponent(steps, totals);
}

template <class Test>
bool holds_in_every_run(const CellGroup& horizons, const Test& test) {
  return std::ranges::all_of(
      horizons, [&](const CellResults* cell) { return std::ranges::all_of(cell->runs, test); });
}

/// Then whatever was observed is the trajectory's noise, however many seeds agree on its sign.
bool is_optimal_throughout(const CellGroup& horizons) {
  return holds_in_every_run(horizons, [](const RunResult& run) {
    return run.pseudo_regret && std::ranges::max(noise_free_sums(run)) <= 0;
  });
}

}  // namespace

std::optional<Estimate> exponent_of(const CellGroup& horizons) {
  if (!horizons.front()->model.optimal_reward || is_optimal_throughout(horizons))
    return std::nullopt;
  return fitted_exponent(horizons, observed_sums);
}

Exponents exponents_of(const CellGroup& horizons) {
  const ModelRecord& model = horizons.front()->model;
  Exponents exponents{.excess = exponent_of(horizons)};
  exponents.violation.resize(model.signals.size() - 1);
  if (!model.optimal_reward) return exponents;
  exponents.noise_free = holds_in_every_run(
      horizons, [](const RunResult& run) { return run.pseudo_regret.has_value(); });
  const auto sums = exponents.noise_free ? noise_free_sums : observed_sums;
  for (std::size_t g = 0; g < model.signals.size(); ++g) {
    (g == 0 ? exponents.regret : exponents.violation[g - 1]) =
        fitted_exponent(horizons, [&](const RunResult& run) { return std::vector{sums(run)[g]}; });
  }
  if (!is_optimal_throughout(horizons) &&
      holds_in_every_run(horizons, [](const RunResult& run) { return run.peak.has_value(); })) {
    exponents.peak =
        fitted_exponent(horizons, [](const RunResult& run) { return std::vector{*run.peak}; });
  }
  return exponents;
}

Record record_of(const Exponents& exponents) {
  return {{"exponent", exponents.excess},
          {"regret_exponent", exponents.regret},
          {"violation_exponent", exponents.violation},
          {"peak_exponent", exponents.peak},
          {"noise_free", exponents.noise_free}};
}

}  // namespace unichain
