#include "unichain/experiments/forecast.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "cell.hpp"
#include "forecast/ensemble.hpp"

namespace unichain {
namespace {

LearnerEntry forecast_learner() {
  LearnerEntry entry = model_free_learners().at("pdnac-bi");
  std::ranges::find(entry.settings, "t_max", &SettingSpec::name)->range.high =
      1e3 * kLongestForecast;
  return entry;
}

PathProblem path_problem(const Cell& cell, const ActorCriticSchedule& schedule, double steps) {
  const std::vector<SignalInfo>& signals = cell.benchmark->environment.space.signals;
  const Solution& optimum = cell.benchmark->optimum.value();
  PathProblem problem{*cell.representation.policy, schedule, steps,
                      signals[0].map.to_scaled(optimum.optimal_reward), optimum.multipliers};
  for (std::size_t k = 0; k < problem.multipliers.size(); ++k)
    problem.multipliers[k] *= std::abs(signals[k + 1].map.scale / signals[0].map.scale);
  return problem;
}

/// Both approximations are of second order, so the fine one is off by a third of its distance from
/// the coarse one. Half leaves room for what is not.
Forecasted refined(const Forecasted& fine, const Forecasted& coarse) {
  return {fine.value, fine.error + std::abs(fine.value - coarse.value) / 2};
}

ForecastSums forecast_sums(const Cell& cell, const Ensemble& fine, const Ensemble& coarse,
                           const EpochMoments& moments, const HorizonForecast& horizon) {
  const std::vector<SignalInfo>& signals = cell.benchmark->environment.space.signals;
  const std::vector<double> start = moments.start_values();
  // The paths begin in the recurrent class, and take no account of the epochs spent on the way.
  const double c_hit = moments.first_c_hit();
  const double delay = std::min(
      horizon.steps, c_hit * std::min(1.0, c_hit / std::min(horizon.epoch_length, horizon.steps)));
  ForecastSums sums{.deviation = fine.deviation * std::abs(signals[0].map.scale),
                    .peak = refined(fine.peak, coarse.peak),
                    .smoothed_peak = refined(fine.smoothed_peak, coarse.smoothed_peak)};
  const std::array peaks{&sums.peak, &sums.smoothed_peak.value()};
  for (Forecasted* peak : peaks)
    peak->error += delay + std::max(std::ranges::max(start), -std::ranges::min(start));
  for (std::size_t g = 0; g < signals.size(); ++g) {
    Forecasted sum = refined(fine.sums[g], coarse.sums[g]);
    sum.value -= start[g];
    for (Forecasted* peak : peaks) peak->value = std::max(peak->value, sum.value);
    const double scale = std::abs(signals[g].map.scale);
    (g == 0 ? sums.regret : sums.violation.emplace_back()) = {sum.value * scale,
                                                              (sum.error + delay) * scale};
  }
  return sums;
}

}  // namespace

HorizonForecast forecast_horizon(std::shared_ptr<const Benchmark> benchmark, double steps,
                                 const Assignments& assignments,
                                 const Representations& representations,
                                 const ForecastOptions& options, const Control& control) {
  if (!benchmark->optimum) throw InputError("a forecast needs a known model");
  if (!(steps >= 1 && steps <= kLongestForecast))
    throw InputError(
        fmt::format("steps is {:g}, but must be from 1 to {:g}", steps, kLongestForecast));
  // Even the constants of a large model take long, so its states alone are enough to refuse it.
  options.budget.require(
      "the forecast", 1e3 * std::pow(benchmark->environment.problem->model->state_count(), 3), 0);
  const Cell cell =
      resolve_cell(std::move(benchmark), forecast_learner(), steps, assignments, representations);
  const ActorCriticSchedule schedule =
      pdnac_bi_schedule(cell.settings, cell.benchmark->environment.space.constraint_count());
  HorizonForecast horizon{steps, cell.settings, EpochClock(schedule).mean_epoch()};
  const EpochMoments moments(cell, schedule, std::max(1.0, steps / horizon.epoch_length));
  EpochTable table(moments, schedule.theta_bound, options.budget, control);
  const PathProblem problem = path_problem(cell, schedule, steps);
  try {
    const Ensemble fine = sample_ensemble(problem, table, 1, options.effort, control);
    const Ensemble coarse = sample_ensemble(problem, table, 2, options.effort, control);
    horizon.extrapolated = fine.extrapolated;
    horizon.sums = forecast_sums(cell, fine, coarse, moments, horizon);
  } catch (const UnstableLoop&) {
    horizon.sums.reset();
  }
  horizon.warnings = cell.warnings;
  horizon.unstable_loop = moments.unstable_loop();
  return horizon;
}

}  // namespace unichain
