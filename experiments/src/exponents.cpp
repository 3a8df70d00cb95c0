#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include "unichain/experiments/summary.hpp"

namespace unichain {
namespace {

Sampled fitted_exponent(const CellGroup& horizons, std::string_view key, double one_step, std::size_t constraint = 0) {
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

}  // namespace

Sampled exponent_of(const CellGroup& horizons) {
  return is_optimal_throughout(horizons) ? Sampled() : fitted_exponent(horizons, "scaled_excess", 1);
}

Exponents exponents_of(const CellGroup& horizons) {
  const ModelRecord& model = horizons.front()->model;
  Exponents exponents{.excess = estimate_if_any(exponent_of(horizons))};
  exponents.violation.resize(model.signals.size() - 1);
  if (!model.optimal_reward) return exponents;
  exponents.noise_free = holds_in_every_run(
      horizons, [](const RunResult& run) { return run.pseudo_regret.has_value(); });
  const auto one_step = [&](std::size_t g) { return exponents.noise_free ? 0 : std::abs(model.signals[g].map.scale); };
 exponents.regret =
      estimate_if_any(fitted_exponent(horizons, exponents.noise_free ? "pseudo_regret" : "regret", one_step(0)));
  for (std::size_t k = 0; k < exponents.violation.size(); ++k) {
    exponents.violation[k] = estimate_if_any(
        fitted_exponent(horizons, exponents.noise_free ? "pseudo_violation" : "violation", one_step(k + 1), k));
  }
  if (!is_optimal_throughout(horizons))
    exponents.peak = estimate_if_any(fitted_exponent(horizons, "peak", 1));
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
