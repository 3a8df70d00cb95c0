#include "unichain/api/forecast.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "documents.hpp"
#include "unichain/api/sweep.hpp"
#include "unichain/experiments/parallel.hpp"
#include "unichain/experiments/summary.hpp"

namespace unichain::api {
namespace {

constexpr std::size_t kMostHorizons = 1000;
constexpr std::uint64_t kSeedsOfFigure = 16;

std::vector<double> sorted_horizons(std::vector<double> steps) {
  if (steps.empty() || steps.size() > kMostHorizons)
    throw InputError(fmt::format("a forecast takes from 1 to {} horizons", kMostHorizons));
  for (const double horizon : steps) {
    if (!(horizon >= 1 && horizon <= kLongestForecast) || horizon != std::floor(horizon)) {
      throw InputError(fmt::format("steps has {}, but each must be a whole number from 1 to {:g}",
                                   horizon, kLongestForecast));
    }
  }
  std::ranges::sort(steps);
  steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
  return steps;
}

ForecastSums means_of_runs(const CellResults& cell) {
  const auto mean = [&](std::string_view key, std::size_t constraint) {
    const Estimate estimate = measured(key, cell, constraint).value();
    return Forecasted{estimate.value, estimate.high.value_or(estimate.value) - estimate.value};
  };
  ForecastSums sums{.regret = mean("regret", 0), .peak = mean("peak", 0)};
  for (const RunResult& run : cell.runs)
    sums.deviation = std::hypot(sums.deviation, run.total().regret.value() - sums.regret.value);
  sums.deviation /= std::sqrt(std::max<std::size_t>(cell.runs.size(), 2) - 1);
  for (std::size_t k = 0; k + 1 < cell.model.signals.size(); ++k)
    sums.violation.push_back(mean("violation", k));
  return sums;
}

void add_real_runs(const ForecastRequest& request, const OpenedModel& opened, std::uint64_t seeds,
                   const Registries& registries, const Control& control, ForecastResult& result) {
  for (std::size_t i = 0; i < result.horizons.size(); ++i) {
    const double steps = result.horizons[i].steps;
    if (steps > kLongestComparedRun) return;
    const LearnResult runs =
        learn({.model = {.problem = opened.problem, .label = opened.label},
               .learner = {.settings = request.settings},
               .steps = static_cast<std::uint64_t>(steps),
               .seeds = seeds,
               .threads = request.threads},
              registries, {.on_progress = control.on_progress, .stop = control.stop});
    if (runs.failures().empty()) {
      result.runs[i] = means_of_runs(runs.cell());
    } else {
      control.warn(result.warnings.emplace_back(runs.failures().front()));
    }
  }
}

}  // namespace

ForecastResult forecast(const ForecastRequest& request, const Registries& registries,
                        const Control& control) {
  require_thread_limit(request.threads);
  const std::vector<double> steps = sorted_horizons(request.steps);
  const OpenedModel opened = open_problem(request.model, registries, control);
  const auto benchmark = benchmark_of(opened.problem.value(), control);
  if (const Problem& known = *benchmark->environment.problem;
      scaled_signals(known) != shown_signals(known))
    throw InputError(
        "a forecast cannot follow penalties that are capped for the learner; to forbid an action, "
        "give it a reward of -inf");
  ForecastResult result{opened.label, std::vector<HorizonForecast>(steps.size()),
                        std::vector<std::optional<ForecastSums>>(steps.size()), opened.warnings};
  const ForecastOptions options{.budget = request.force ? Budget::unlimited() : kForecastBudget,
                                .effort = request.effort};
  const auto compute = [&](std::size_t i) {
    result.horizons[i] =
        forecast_horizon(benchmark, steps[i], request.settings, registries.representations, options,
                         {.stop = control.stop});
  };
  for_each_in_parallel(steps.size(), request.threads, compute, control, "forecasting");
  for (const std::string& warning : result.horizons[0].warnings)
    control.warn(result.warnings.emplace_back(warning));
  for (const HorizonForecast& horizon : result.horizons) {
    if (horizon.unstable_loop.empty()) continue;
    control.warn(result.warnings.emplace_back(fmt::format(
        "at T = {:g} the {} is unstable in mean square, {}; a smaller step or t_max steadies it",
        horizon.steps, horizon.unstable_loop,
        horizon.sums ? "though only through batches that few runs this short will meet"
                     : "so there is no forecast")));
  }
  const std::uint64_t seeds = request.seeds.value_or(request.out ? kSeedsOfFigure : 0);
  if (seeds > 0) add_real_runs(request, opened, seeds, registries, control, result);
  if (request.out) {
    store_exhibit(*request.out,
                  forecast_exhibit("Forecast: " + result.label,
                                   fmt::format("unichain forecast {} --steps {:g}{} --seeds {}",
                                               opened.arguments, fmt::join(steps, ","),
                                               set_flags(request.settings), seeds),
                                   {&result, 1}));
  }
  return result;
}

}  // namespace unichain::api
