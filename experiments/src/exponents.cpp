#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include "unichain/experiments/summary.hpp"

namespace unichain {
namespace {

Sampled fitted_exponent(const CellGroup& horizons, std::string_view key, double one_step,
                        std::size_t constraint = 0) {
  std::vector<double> steps;
  std::vector<Sampled> figures;
  for (const CellResults* cell : horizons) {
    steps.push_back(static_cast<double>(cell->steps));
    figures.push_back(find_measure(key)->by_seed(*cell, constraint));
  }
  return exponent_of(steps, figures, one_step);
}

std::optional<Estimate> estimate_if_any(const Sampled& exponent) {
  return exponent.empty() ? std::nullopt : std::optional(estimate_of(exponent));
}

template <class Test>
bool holds_in_every_run(const CellGroup& horizons, const Test& test) {
  return std::ranges::all_of(
      horizons, [&](const CellResults* cell) { return std::ranges::all_of(cell->runs, test); });
}

/// Then whatever was observed is the trajectory's noise, however many seeds agree on its sign.
bool is_optimal_throughout(const CellGroup& horizons) {
  return holds_in_every_run(horizons, [](const RunResult& run) {
    return run.pseudo_regret.value_or(1) <= 0 &&
           std::ranges::all_of(run.pseudo_violation, [](double sum) { return sum <= 0; });
  });
}

bool is_noise_free(const CellGroup& horizons) {
  return holds_in_every_run(horizons,
                            [](const RunResult& run) { return run.pseudo_regret.has_value(); });
}

}  // namespace

const ExponentMeasure* find_exponent(std::string_view key) {
  const auto* const found = std::ranges::find(kExponentMeasures, key, &ExponentMeasure::key);
  return found == kExponentMeasures.end() ? nullptr : found;
}

Sampled exponent_of(const CellGroup& horizons, std::string_view key, std::size_t constraint) {
  const ModelRecord& model = horizons.front()->model;
  const std::size_t signal = key == "violation_exponent" ? constraint + 1 : 0;
  if (!model.optimal_reward || signal >= model.signals.size()) return {};
  if (key == "exponent" || key == "peak_exponent")
    return is_optimal_throughout(horizons)
               ? Sampled()
               : fitted_exponent(horizons, key == "exponent" ? "scaled_excess" : "peak", 1);
  const std::string sum = signal == 0 ? "regret" : "violation";
  return is_noise_free(horizons)
             ? fitted_exponent(horizons, "pseudo_" + sum, 0, constraint)
             : fitted_exponent(horizons, sum, std::abs(model.signals[signal].map.scale),
                               constraint);
}

Exponents exponents_of(const CellGroup& horizons) {
  const auto named = [&](std::string_view key, std::size_t k = 0) {
    return estimate_if_any(exponent_of(horizons, key, k));
  };
  Exponents exponents{.excess = named("exponent"),
                      .regret = named("regret_exponent"),
                      .peak = named("peak_exponent"),
                      .noise_free = is_noise_free(horizons)};
  for (std::size_t k = 0; k + 1 < horizons.front()->model.signals.size(); ++k)
    exponents.violation.push_back(named("violation_exponent", k));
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
