#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "documents.hpp"
#include "unichain/experiments/summary.hpp"

namespace unichain::api {
namespace {

/// Per step, in scaled units.
struct Shortfall {
  double regret = 0;
  double violation = 0;

  double excess() const { return regret + violation; }
};

/// Over the quarter of the run that ends at that share of it.
Shortfall shortfall_in(const CellResults& cell, double end) {
  std::vector<double> means(cell.model.signals.size());
  for (const RunResult& run : cell.runs) {
    const std::vector<double> rates = scaled_rates(cell.model, run, end - 0.25, end);
    for (std::size_t g = 0; g < means.size(); ++g)
      means[g] += rates[g] / static_cast<double>(cell.runs.size());
  }
  Shortfall shortfall{.regret = std::max(0.0, means[0])};
  for (std::size_t g = 1; g < means.size(); ++g) shortfall.violation += std::max(0.0, means[g]);
  return shortfall;
}

}  // namespace

std::vector<std::string> advice_on(const CellResults& cell) {
  const bool is_control =
      cell.learner == "uniform" || cell.learner == "optimal" || cell.learner == "fixed";
  if (is_control || cell.runs.empty() || !cell.model.optimal_reward || cell.steps < kCurvePoints)
    return {};
  const Shortfall last = shortfall_in(cell, 1);
  if (lasting_excess(cell.model, cell.runs) <
      far_excess(static_cast<double>(cell.steps * cell.runs.size())))
    return {};

  std::vector<std::string> advice{fmt::format(
      "The run ends far from the optimum: its last quarter has a scaled regret of {:.2g} and a "
      "violation of {:.2g} for each step.",
      last.regret, last.violation)};
  if (last.excess() < 0.8 * shortfall_in(cell, 0.5).excess())
    advice.emplace_back("It is still improving, so try ten times the steps.");
  if (cell.settings.has("policy") && cell.settings.text("policy") != "tabular" &&
      cell.settings.text("policy") != "reduced")
    advice.emplace_back("The policy class may hold nothing better: compare policy=tabular.");
  if (cell.learner != "explorer") {
    advice.emplace_back(
        "Try the learner explorer, which keeps a model, seeks out distant rewards and heeds the "
        "bounds.");
  } else if (last.violation > last.regret) {
    advice.emplace_back("Try a larger tighten, or a larger dual_step.");
  } else {
    advice.emplace_back(
        "If it has missed a rare reward, try a larger hope. With many states it may still be "
        "exploring: try more steps, or pdnac-warm with policy=log-linear.");
  }
  return advice;
}

}  // namespace unichain::api
