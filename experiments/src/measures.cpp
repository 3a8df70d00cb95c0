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
    Sampled values;
    for (const RunResult& run : cell.runs) {
      const std::optional<double> value = figure(run, constraint);
      if (!value) return Sampled();
      values[run.seed] = {*value};
    }
    return values;
  };
}

/// Its interval ends at 0.
auto never_negative(const OfRun& figure) {
  return [values_of = over_runs(figure)](const CellResults& cell, std::size_t constraint) {
    SeedTotals totals;
    for (const auto& [seed, own] : values_of(cell, constraint)) totals[seed] = {own.value};
    return totals.empty() ? Sampled() : excess_of(totals);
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

Measure excess_measure(const char* key, const char* name, bool scaled) {
  const auto by_seed = [scaled](const CellResults& cell, std::size_t) {
    if (!cell.model.optimal_reward || cell.runs.empty()) return Sampled();
    SeedTotals totals;
    for (const RunResult& run : cell.runs) {
      Samples& row = totals[run.seed] = observed_sums(run);
      for (std::size_t g = 0; scaled && g < row.size(); ++g)
        row[g] /= std::abs(cell.model.signals[g].map.scale);
    }
    return excess_of(totals);
  };
  return {.key = key,
          .name = name,
          .by_seed = by_seed,
          .most_ranked_constraints = scaled ? SIZE_MAX : 0};
}

double clipped_violation_of(const RunResult& run, std::size_t /*constraint*/) {
  double sum = 0;
  for (const double violation : run.total().violation) sum += std::max(violation, 0.0);
  return sum;
}

/// 1 for each run that met every bound.
Sampled feasibility_of(const CellResults& cell, std::size_t /*constraint*/) {
  Sampled marks;
  for (const RunResult& run : cell.runs) {
    Samples rates = scaled_rates(cell.model, run, 0, 1);
    rates[0] = 0;
    marks[run.seed] = {std::ranges::max(rates) <= kMarginTolerance ? 1.0 : 0.0};
  }
  return marks;
}

/// 1 for each run that stopped with an error, or ended far from the optimum.
Sampled failure_of(const CellResults& cell, std::size_t /*constraint*/) {
  Sampled marks;
  for (const FailedRun& run : cell.failures) marks[run.seed] = {1};
  for (const RunResult& run : cell.runs) {
    const double excess = lasting_excess(cell.model, {&run, 1});
    marks[run.seed] = {excess > far_excess(static_cast<double>(cell.steps)) ? 1.0 : 0.0};
  }
  return marks;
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
      {.key = "clipped_violation",
       .name = "Clipped violation",
       .by_seed = never_negative(clipped_violation_of),
       .most_ranked_constraints = 1},
      {.key = "feasible_share",
       .name = "Feasible share",
       .by_seed = feasibility_of,
       .is_sum = false,
       .is_share = true},
      {.key = "failed_share",
       .name = "Failed share",
       .by_seed = failure_of,
       .is_sum = false,
       .is_share = true},
      {"pseudo_regret", "Pseudo-regret",
       over_runs([](Run run, auto) { return run.pseudo_regret; })},
      of_each_constraint("pseudo_violation", "Pseudo-violation",
                         [](Run run, std::size_t k) {
                           return run.pseudo_regret ? std::optional(run.pseudo_violation[k])
                                                    : std::nullopt;
                         }),
      {"peak", "Peak", never_negative([](Run run, auto) { return run.peak; })},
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
  const Sampled values = measure.by_seed(cell, constraint);
  if (values.empty()) return std::nullopt;
  const Estimate mean = estimate_of(values);
  return (measure.is_share ? Estimate{mean.value} : mean)
      .divided_by(per_step && measure.is_sum ? static_cast<double>(cell.steps) : 1);
}

std::vector<double> observed_sums(const RunResult& run) {
  Samples sums = run.total().violation;
  sums.insert(sums.begin(), run.total().regret.value_or(0));
  return sums;
}

Samples scaled_rates(const ModelRecord& model, const RunResult& run, double from, double to) {
  const auto point_at = [&](double share) {
    const auto count = static_cast<std::size_t>(share * static_cast<double>(run.curve.size()));
    return count > 0 ? run.curve[count - 1]
                     : CurvePoint{.violation = Samples(model.signals.size())};
  };
  const CurvePoint first = point_at(from);
  const CurvePoint last = point_at(to);
  Samples rates;
  for (std::size_t g = 0; g < model.signals.size(); ++g) {
    const double sum = g == 0 ? last.regret.value_or(0) - first.regret.value_or(0)
                              : last.violation[g - 1] - first.violation[g - 1];
    rates.push_back(sum / std::abs(model.signals[g].map.scale) /
                    static_cast<double>(last.step - first.step));
  }
  return rates;
}

double lasting_excess(const ModelRecord& model, std::span<const RunResult> runs) {
  const auto excess_from = [&](double share) {
    Samples sums(model.signals.size());
    for (const RunResult& run : runs)
      std::ranges::transform(sums, scaled_rates(model, run, share, 1), sums.begin(), std::plus());
    double excess = 0;
    for (const double sum : sums) excess += std::max(sum, 0.0);
    return excess / static_cast<double>(runs.size());
  };
  return std::min(excess_from(0), excess_from(0.75));
}

// A mean of T/4 independent steps strays by the second term.
double far_excess(double steps) { return 0.02 + 4 / std::sqrt(steps); }

Record summary_of(const CellResults& cell) {
  Record summary;
  for (const Measure& measure : measures()) {
    // The same seeds must give the same summary, and they do not fix the time.
    if (measure.key == "seconds") continue;
    Datum::List each(measure.is_by_constraint ? cell.model.signals.size() - 1 : 1);
    for (std::size_t k = 0; k < each.size(); ++k) each[k] = measured(measure.key, cell, k);
    summary.push_back({measure.key, measure.is_by_constraint ? Datum(each) : each[0]});
  }
  Samples regrets;
  for (const auto& [seed, regret] : find_measure("regret")->by_seed(cell, 0))
    regrets.push_back(regret.value);
  Samples quantiles;
  for (const double level : kSummaryQuantiles) {
    if (!regrets.empty()) quantiles.push_back(quantile_of(regrets, level));
  }
  summary.push_back({"regret_quantiles", quantiles});
  return summary;
}

}  // namespace unichain
