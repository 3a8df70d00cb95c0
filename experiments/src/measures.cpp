// The table of measures.
#include <algorithm>
#include <cmath>
#include <functional>

#include "unichain/experiments/summary.hpp"

namespace unichain {
namespace {

using Samples = std::vector<double>;
using OfRun = std::function<std::optional<double>(const RunResult&, std::size_t constraint)>;

auto over_runs(const OfRun& figure) {
  return [figure](const CellResults& cell, std::size_t constraint) {
    Samples values;
    for (const RunResult& run : cell.runs) {
      const std::optional<double> value = figure(run, constraint);
      if (!value) return Samples();
      values.push_back(*value);
    }
    return values;
  };
}

Measure of_each_constraint(const char* key, const char* name, const OfRun& figure) {
  return {.key = key,
          .name = name,
          .by_seed = over_runs(figure),
          .is_by_constraint = true,
          .best = Measure::Best::least_positive};
}

Measure largest_in_trace(const char* key, const char* name,
                         std::optional<double> TracePoint::*field) {
  const OfRun largest_of = [field](const RunResult& run, std::size_t) {
    std::optional<double> largest;
    for (const TracePoint& point : run.trace) largest = std::max(largest, point.*field);
    return largest;
  };
  return {.key = key, .name = name, .by_seed = over_runs(largest_of), .is_sum = false};
}

SeedTotals seed_totals(const CellResults& cell, bool scaled) {
  SeedTotals totals;
  for (const RunResult& run : cell.runs) {
    Samples& row = totals.emplace_back(observed_sums(run));
    for (std::size_t g = 0; scaled && g < row.size(); ++g)
      row[g] /= std::abs(cell.model.signals[g].map.scale);
  }
  return totals;
}

/// A seed's value is its sum of the parts whose means are positive.
Measure excess_measure(const char* key, const char* name, bool scaled) {
  const auto by_seed = [scaled](const CellResults& cell, std::size_t) {
    const SeedTotals totals = seed_totals(cell, scaled);
    Samples sums(cell.model.optimal_reward ? totals.size() : 0);
    for (std::size_t g = 0; g < cell.model.signals.size(); ++g) {
      double part = 0;
      for (const Samples& row : totals) part += row[g];
      for (std::size_t i = 0; part > 0 && i < sums.size(); ++i) sums[i] += totals[i][g];
    }
    return sums;
  };
  return {key, name, by_seed, [scaled](const CellResults& cell, const Samples&) {
            return excess_of(seed_totals(cell, scaled));
          }};
}

double clipped_violation_of(const RunResult& run, std::size_t /*constraint*/) {
  double sum = 0;
  for (const double violation : run.total().violation) sum += std::max(violation, 0.0);
  return sum;
}

/// 1 for each run that met every bound.
Samples feasibility_of(const CellResults& cell, std::size_t /*constraint*/) {
  const double tolerance = kMarginTolerance * static_cast<double>(cell.steps);
  Samples marks;
  for (const RunResult& run : cell.runs) {
    bool is_feasible = true;
    for (std::size_t g = 1; g < cell.model.signals.size(); ++g)
      is_feasible &=
          run.total().violation[g - 1] <= tolerance * std::abs(cell.model.signals[g].map.scale);
    marks.push_back(is_feasible ? 1 : 0);
  }
  return marks;
}

Estimate mean_alone(const CellResults& /*cell*/, const Samples& values) {
  return {mean_of(values).value};
}

/// Peaks are skewed and never negative, so Student's interval would often reach below 0.
Estimate bootstrapped_mean(const CellResults& /*cell*/, const Samples& values) {
  SeedTotals rows;
  rows.reserve(values.size());
  for (const double value : values) rows.push_back({value});
  return excess_of(rows);
}

}  // namespace

const std::vector<Measure>& measures() {
  using Run = const RunResult&;
  static const std::vector<Measure> kAll{
      {.key = "reward",
       .name = "Reward",
       .by_seed = over_runs([](Run run, auto) { return run.total().reward; }),
       .best = Measure::Best::by_sense},
      {"regret", "Regret", over_runs([](Run run, auto) { return run.total().regret; })},
      of_each_constraint("violation", "Violation",
                         [](Run run, std::size_t k) { return run.total().violation[k]; }),
      excess_measure("excess", "Excess", false),
      excess_measure("scaled_excess", "Scaled excess", true),
      largest_in_trace("epsilon_app", "eps_app", &TracePoint::epsilon_app),
      largest_in_trace("epsilon_bias", "eps_bias", &TracePoint::epsilon_bias),
      {"clipped_violation", "Clipped violation", over_runs(clipped_violation_of), mean_alone},
      {.key = "feasible_share",
       .name = "Feasible share",
       .by_seed = feasibility_of,
       .estimate = mean_alone,
       .is_sum = false,
       .best = Measure::Best::highest},
      {"pseudo_regret", "Pseudo-regret",
       over_runs([](Run run, auto) { return run.pseudo_regret; })},
      of_each_constraint("pseudo_violation", "Pseudo-violation",
                         [](Run run, std::size_t k) {
                           return run.pseudo_regret ? std::optional(run.pseudo_violation[k])
                                                    : std::nullopt;
                         }),
      {"peak", "Peak", over_runs([](Run run, auto) { return run.peak; }), bootstrapped_mean},
      {"seconds", "Seconds", over_runs([](Run run, auto) { return run.seconds; })}};
  return kAll;
}

const Measure* find_measure(std::string_view key) {
  const auto found = std::ranges::find(measures(), key, &Measure::key);
  return found == measures().end() ? nullptr : &*found;
}

std::optional<Estimate> measured(std::string_view key, const CellResults& cell,
                                 std::size_t constraint, bool per_step) {
  const Measure& measure = *find_measure(key);
  const Samples values = measure.by_seed(cell, constraint);
  if (values.empty()) return std::nullopt;
  return (measure.estimate ? measure.estimate(cell, values) : mean_of(values))
      .divided_by(per_step && measure.is_sum ? static_cast<double>(cell.steps) : 1);
}

std::vector<double> observed_sums(const RunResult& run) {
  Samples sums = run.total().violation;
  sums.insert(sums.begin(), run.total().regret.value_or(0));
  return sums;
}

Record summary_of(const CellResults& cell) {
  Record summary;
  for (const Measure& measure : measures()) {
    // The same seeds must give the same summary, and they do not fix the time.
    if (measure.key == "seconds") continue;
    Datum::List each(measure.is_by_constraint ? cell.model.signals.size() - 1 : 1);
    for (std::size_t k = 0; k < each.size(); ++k) each[k] = measured(measure.key, cell, k);
    summary.push_back({measure.key, measure.is_by_constraint ? Datum(each) : each[0]});
  }
  const Samples regrets = find_measure("regret")->by_seed(cell, 0);
  Samples quantiles;
  for (const double level : kSummaryQuantiles) {
    if (!regrets.empty()) quantiles.push_back(quantile_of(regrets, level));
  }
  summary.push_back({"regret_quantiles", quantiles});
  return summary;
}

}  // namespace unichain
