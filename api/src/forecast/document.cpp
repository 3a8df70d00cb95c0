#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include <fmt/format.h>

#include "documents.hpp"
#include "unichain/experiments/statistics.hpp"

namespace unichain::api {
namespace {

std::string schedule_name(const ForecastResult& result) {
  return "schedule=" + result.horizons[0].settings.text("schedule");
}

Chart forecast_chart(std::span<const ForecastResult> results, const std::string& quantity,
                     const std::string& meaning,
                     const std::function<Forecasted(const ForecastSums&)>& pick) {
  Chart chart{
      fmt::format("forecast {} {}", quantity.substr(0, quantity.find(' ')), results[0].label),
      "Forecast on " + results[0].label,
      meaning +
          ", over T. Lines are forecasts, and any points are real runs. Unstable horizons are left "
          "out, as are values that their error could hide.",
      {"horizon T", true},
      {quantity + " / T", true}};
  for (const ForecastResult& result : results) {
    Chart::Series curve{schedule_name(result)};
    Chart::Series runs{curve.label, Chart::Mark::points, {}, ", runs"};
    for (std::size_t i = 0; i < result.horizons.size(); ++i) {
      const double steps = result.horizons[i].steps;
      const auto add = [&](const std::optional<ForecastSums>& sums, Chart::Series& series) {
        if (!sums) return;
        const auto [value, error] = pick(*sums);
        if (value <= error) return;
        series.points.push_back({steps, value / steps, std::max(value - error, value / 10) / steps,
                                 (value + error) / steps});
      };
      if (result.horizons[i].unstable_loop.empty()) add(result.horizons[i].sums, curve);
      add(result.runs[i], runs);
    }
    if (curve.points.size() == 1) curve.mark = Chart::Mark::line_and_points;
    for (const Chart::Series& series : {curve, runs}) {
      if (!series.points.empty()) chart.series.push_back(series);
    }
  }
  return chart;
}

Forecasted excess_of_sums(const ForecastSums& sums) {
  Forecasted excess;
  const auto add = [&](const Forecasted& sum) {
    excess.value += std::max(sum.value, 0.0);
    excess.error += std::clamp(sum.value + sum.error, 0.0, sum.error);
  };
  add(sums.regret);
  std::ranges::for_each(sums.violation, add);
  return excess;
}

/// A line of slope −1/2 that ends well below the lowest forecast.
void add_root_guide(Chart& chart) {
  Chart::Point lowest{.y = std::numeric_limits<double>::infinity()};
  double first = kLongestForecast;
  for (const Chart::Series& series : chart.series) {
    for (const Chart::Point& point : series.points) {
      if (point.y > 0 && point.y < lowest.y) lowest = point;
      first = std::min(first, point.x);
    }
  }
  if (lowest.x <= first) return;
  const double end = lowest.y / 30;
  chart.series.push_back(
      {"1/√T", Chart::Mark::guide, {{first, end * std::sqrt(lowest.x / first)}, {lowest.x, end}}});
}

Forecasted peak_of(const ForecastSums& sums) { return sums.peak; }
Forecasted smoothed_peak_of(const ForecastSums& sums) {
  return sums.smoothed_peak.value_or(Forecasted());
}

/// The slope of ln value against ln T since the horizon before. There is none where an error is
/// over half of its value, or could move the slope by more than a quarter.
std::optional<double> exponent_at(const ForecastResult& result, std::size_t index,
                                  Forecasted (*pick)(const ForecastSums&)) {
  if (index == 0) return std::nullopt;
  const HorizonForecast& before = result.horizons[index - 1];
  const HorizonForecast& after = result.horizons[index];
  if (!before.sums || !after.sums) return std::nullopt;
  const Forecasted from = pick(*before.sums);
  const Forecasted to = pick(*after.sums);
  if (!(2 * from.error < from.value && 2 * to.error < to.value) ||
      from.error / from.value + to.error / to.value > std::log(after.steps / before.steps) / 4)
    return std::nullopt;
  return log_log_slope(std::vector{before.steps, after.steps}, std::vector{from.value, to.value});
}

/// From the longest two horizons that are stable and give an exponent; empty when there are none.
std::string forecast_finding(std::span<const ForecastResult> results) {
  std::vector<std::string> parts;
  for (const ForecastResult& result : results) {
    const std::vector<HorizonForecast>& horizons = result.horizons;
    for (std::size_t i = horizons.size(); i-- > 1;) {
      const std::optional<double> exponent = exponent_at(result, i, smoothed_peak_of);
      if (!exponent || !horizons[i].unstable_loop.empty() || !horizons[i - 1].unstable_loop.empty())
        continue;
      parts.push_back(fmt::format("{:.2f} under {} (at T = {:g})", *exponent, schedule_name(result),
                                  horizons[i].steps));
      break;
    }
  }
  return parts.empty() ? ""
                       : fmt::format(
                             "On the model {}, a forecast bound on the expected regret and "
                             "violation grows with an exponent in T of {}.",
                             results[0].label, join(parts));
}

/// Programs get the sums, and readers get them per step. `error` is the regret's.
Record sum_fields(const std::optional<ForecastSums>& known, double steps) {
  const ForecastSums sums = known.value_or(ForecastSums());
  const auto per_step = [&](const Forecasted& sum) {
    return Estimate{sum.value, sum.value - sum.error, sum.value + sum.error}.divided_by(steps);
  };
  std::vector<double> violations;
  std::vector<double> errors;
  Datum::List violations_per_step;
  for (const Forecasted& violation : sums.violation) {
    violations.push_back(violation.value);
    errors.push_back(violation.error);
    violations_per_step.emplace_back(per_step(violation));
  }
  Record fields{
      {"regret", sums.regret.value},
      {"violation", violations},
      {"peak", sums.peak.value},
      {"smoothed_peak", sums.smoothed_peak ? sums.smoothed_peak->value : Datum()},
      {"deviation", sums.deviation},
      {"error", sums.regret.error},
      {"errors",
       Record{{"regret", sums.regret.error},
              {"violation", errors},
              {"peak", sums.peak.error},
              {"smoothed_peak", sums.smoothed_peak ? sums.smoothed_peak->error : Datum()}}},
      shown("regret/T", per_step(sums.regret)),
      shown("violation/T", violations_per_step),
      shown("peak/T", per_step(sums.peak)),
      shown("smoothed peak/T", sums.smoothed_peak ? per_step(*sums.smoothed_peak) : Datum())};
  for (Field& field : fields) field.value = known ? field.value : Datum();
  return fields;
}

/// Readers get a horizon's real runs in a row of their own.
DataTable forecast_table(const ForecastResult& result) {
  DataTable table{fmt::format("forecast {} {}", result.label, schedule_name(result)),
                  fmt::format("Forecast on {} with {}", result.label, schedule_name(result)),
                  "Expectations with their stated error; for runs, means with 95% intervals. The "
                  "peak is a run's largest scaled regret or violation. The smoothed peak counts "
                  "each batch at its mean length, and bounds the expected sums. Exponents in T are "
                  "those of the two peaks, since the horizon before."};
  for (std::size_t i = 0; i < result.horizons.size(); ++i) {
    const HorizonForecast& horizon = result.horizons[i];
    const Record steps{{"steps", horizon.steps}, shown("T", fmt::format("{:.6g}", horizon.steps))};
    const Record runs = sum_fields(result.runs[i], horizon.steps);
    const std::optional<double> exponent = exponent_at(result, i, peak_of);
    const std::optional<double> smoothed = exponent_at(result, i, smoothed_peak_of);
    const auto text = [](const std::optional<double>& slope) {
      return slope ? fmt::format("{:.2f}", *slope) : "-";
    };
    const bool is_stable = horizon.unstable_loop.empty();
    std::vector<std::string> notes;
    if (!is_stable) notes.push_back("unstable " + horizon.unstable_loop);
    if (horizon.extrapolated) notes.emplace_back("extrapolated");
    table.rows.push_back(
        steps + sum_fields(horizon.sums, horizon.steps) +
        Record{{"unstable", !is_stable},
               {"unstable_loop", is_stable ? Datum() : horizon.unstable_loop},
               {"extrapolated", horizon.extrapolated},
               {"exponent", exponent},
               {"smoothed_exponent", smoothed},
               {"epoch_length", horizon.epoch_length},
               {"settings", record_of(horizon.settings)},
               {"runs", result.runs[i] ? Datum(runs) : Datum()},
               shown("exponents", i > 0 ? text(exponent) + ", " + text(smoothed) : ""),
               shown("note", join(notes))});
    if (!result.runs[i]) continue;
    table.rows.push_back(steps + runs + Record{shown("exponents", {}), shown("note", "real runs")});
    for (Field& field : table.rows.back()) field.key.clear();
  }
  return table;
}

}  // namespace

Exhibit forecast_exhibit(const std::string& title, const std::string& command,
                         std::span<const ForecastResult> results) {
  Exhibit exhibit{
      .title = title,
      .command = command,
      .charts = {forecast_chart(results, "Peak", "The largest regret or violation along a run",
                                peak_of),
                 forecast_chart(results, "Smoothed peak",
                                "A bound on the expected regret and violation", smoothed_peak_of),
                 forecast_chart(results, "Excess", "The expected regret plus violation",
                                excess_of_sums)},
      .finding = forecast_finding(results),
      .is_about_bounds = true,
      .leading_chart = 1};
  for (const ForecastResult& result : results) exhibit.tables.push_back(forecast_table(result));
  for (Chart& chart : exhibit.charts) add_root_guide(chart);
  std::erase_if(exhibit.charts, [](const Chart& chart) { return chart.series.empty(); });
  return exhibit;
}

Record document_of(const ForecastResult& result) {
  return {
      {"model", result.label}, {"horizons", forecast_table(result)}, {"warnings", result.warnings}};
}

}  // namespace unichain::api
