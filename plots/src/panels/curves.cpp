// Panels against the step t.
#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include <fmt/format.h>

#include "panels/panels.hpp"

namespace unichain {
namespace {

using Points = std::vector<Chart::Point>;

/// A trace has 50 samples, and so few at a time cannot tell a cycle from a slower one.
constexpr std::uint64_t kWindowsOfTrace = 10;
constexpr std::size_t kMostDrawnSeeds = 32;

Points mean_curve(const CellResults& cell, bool per_step,
                  const std::function<double(const CurvePoint&)>& value) {
  Points points;
  std::vector<double> samples(cell.runs.size());
  for (std::size_t i = 0; i < cell.runs.front().curve.size(); ++i) {
    for (std::size_t run = 0; run < samples.size(); ++run)
      samples[run] = value(cell.runs[run].curve[i]);
    const auto step = static_cast<double>(cell.runs.front().curve[i].step);
    points.push_back(point_of(step, mean_of(samples).divided_by(per_step ? step : 1)));
  }
  return points;
}

/// At each step, the constraint whose mean is worst in scaled units.
Points worst_violation(const CellResults& cell, bool per_step) {
  Points worst;
  for (std::size_t k = 0; k + 1 < cell.model.signals.size(); ++k) {
    const double unit = std::abs(cell.model.signals[k + 1].map.scale);
    const Points own = mean_curve(
        cell, per_step, [&](const CurvePoint& point) { return point.violation[k] / unit; });
    if (worst.empty()) worst = own;
    for (std::size_t i = 0; i < own.size(); ++i)
      worst[i] = own[i].y > worst[i].y ? own[i] : worst[i];
  }
  return worst;
}

using OfTrace = std::function<std::optional<double>(const TracePoint&)>;

std::optional<double> entry_of(const std::vector<double>& values, std::size_t index) {
  return index < values.size() ? std::optional(values[index]) : std::nullopt;
}

std::optional<double> latest(const RunResult& run, double step, const OfTrace& value) {
  std::optional<double> held;
  for (const TracePoint& point : run.trace) {
    if (static_cast<double>(point.step) <= step && value(point)) held = value(point);
  }
  return held;
}

/// Seeds trace different epochs, so each gives its latest value at common steps.
Points mean_trace(const CellResults& cell, const OfTrace& value) {
  Points points;
  for (const CurvePoint& at : cell.runs.front().curve) {
    const auto step = static_cast<double>(at.step);
    std::vector<double> samples;
    for (const RunResult& run : cell.runs) {
      if (const std::optional<double> held = latest(run, step, value)) samples.push_back(*held);
    }
    if (samples.size() == cell.runs.size()) points.push_back(point_of(step, mean_of(samples)));
  }
  return points;
}

std::vector<MultiplierWindow> windows_of_trace(const RunResult& run, std::uint64_t steps,
                                               std::size_t k) {
  const OfTrace multiplier = [k](const TracePoint& point) {
    return entry_of(point.multipliers, k);
  };
  std::vector<MultiplierWindow> windows;
  const auto first = std::ranges::find_if(
      run.trace, [&](const auto& point) { return multiplier(point).has_value(); });
  for (std::uint64_t i = 0; first != run.trace.end() && i < kWindowsOfTrace; ++i) {
    const std::uint64_t from = steps * i / kWindowsOfTrace;
    const std::uint64_t to = steps * (i + 1) / kWindowsOfTrace;
    std::vector<double> samples;
    for (const TracePoint& point : run.trace) {
      if (point.step > from && point.step <= to && multiplier(point))
        samples.push_back(point.multipliers[k]);
    }
    if (samples.empty())
      samples = {latest(run, static_cast<double>(to), multiplier).value_or(first->multipliers[k])};
    if (to > from)
      windows.push_back(
          {to, mean_of(samples).value, std::ranges::min(samples), std::ranges::max(samples)});
  }
  return windows;
}

/// Each window's mean and extremes, averaged over the seeds.
Points multiplier_curve(const CellResults& cell, std::size_t k) {
  const bool is_metered = std::ranges::all_of(
      cell.runs, [&](const RunResult& run) { return k < run.multipliers.size(); });
  const auto count = static_cast<double>(cell.runs.size());
  Points points;
  for (const RunResult& run : cell.runs) {
    const std::vector<MultiplierWindow> windows =
        is_metered ? run.multipliers[k] : windows_of_trace(run, cell.steps, k);
    if (windows.empty() || (!points.empty() && points.size() != windows.size())) return {};
    points.resize(windows.size(), {0, 0, 0, 0});
    for (std::size_t i = 0; i < windows.size(); ++i) {
      const auto [step, mean, low, high] = windows[i];
      points[i] = {std::midpoint(static_cast<double>(i == 0 ? 0 : windows[i - 1].step),
                                 static_cast<double>(step)),
                   points[i].y + mean / count, points[i].low.value() + low / count,
                   points[i].high.value() + high / count};
    }
  }
  points.push_back(points.back());
  points.back().x = static_cast<double>(cell.steps);
  return points;
}

struct Curve {
  Label name;
  std::function<Points(const CellResults&)> points_of;
  Label caption = "The mean over seeds, with a 95% band.";
};

Curve curve_for(const PanelRequest& request, const ModelRecord& model) {
  const std::string& show = request.show;
  const std::optional<std::string>& asked = request.selection.constraint;
  const bool per_step = request.per_step.value_or(show == "reward");
  const auto summed = [&](const Label& name,
                          const std::function<double(const CurvePoint&)>& value) {
    return Curve{
        .name = per_step ? name + Label::of_latex("$/t$") : name,
        .points_of = [=](const CellResults& cell) { return mean_curve(cell, per_step, value); }};
  };
  const auto traced = [](const Label& name, const OfTrace& value) {
    return Curve{name, [value](const CellResults& cell) { return mean_trace(cell, value); }};
  };
  if (show == "regret")
    return summed("Regret", [](const CurvePoint& point) { return point.regret.value_or(NAN); });
  if (show == "reward") {
    Curve curve = summed("Total " + model.signals[0].name, &CurvePoint::reward);
    if (per_step) curve.name = "Mean " + model.signals[0].name;
    return curve;
  }
  if (show == "critic_error") return traced("Critic's error", &TracePoint::critic_error);
  if (show == "gradient_error")
    return traced("Natural gradient's error", &TracePoint::gradient_error);

  const std::size_t k = asked ? constraint_index(model, *asked) : 0;
  const std::size_t g = asked ? k + 1 : 0;
  if (show == "policy_value")
    return traced("Exact " + model.signals[g].name,
                  [g](const TracePoint& point) { return entry_of(point.exact, g); });
  if (show == "eta") {
    return traced(typeset("η") + " of " + model.signals[g].name,
                  [g](const TracePoint& point) { return entry_of(point.eta, g); });
  }
  if (model.signals.size() == 1) return {};
  const std::string of_name = " of " + model.signals[k + 1].name;
  if (show == "multiplier") {
    return {
        "Multiplier" + of_name, [k](const CellResults& cell) { return multiplier_curve(cell, k); },
        "The line is the multiplier's mean in each window of steps, and the band its range there, "
        "both averaged over seeds."};
  }
  if (asked || model.signals.size() == 2)
    return summed("Violation" + (asked ? of_name : ""),
                  [k](const CurvePoint& point) { return point.violation[k]; });
  Curve curve = summed("Worst scaled violation", {});
  curve.points_of = [per_step](const CellResults& cell) { return worst_violation(cell, per_step); };
  return curve;
}

}  // namespace

std::vector<std::string> curve_names() {
  return {"regret",       "violation", "reward",       "multiplier",
          "policy_value", "eta",       "critic_error", "gradient_error"};
}

Panel curve_panel(const PanelRequest& request, const Stored& stored) {
  const CellGroup cells = at_longest_horizon(cells_of_one_model(request, stored));
  const ModelRecord& model = cells.front()->model;
  const Curve curve = curve_for(request, model);
  Panel panel{.title = shown_name(request.selection.models, model.label) + ", " +
                       horizon_label(cells.front()->steps),
              .x = {.label = typeset("step t"), .is_whole = true},
              .y = {curve.name},
              .caption = curve.caption};

  if (!curve.points_of) return panel;
  for (const CellResults* cell : cells) {
    const Series mean{cell->label, shown_name(request.selection.learners, cell->label)};
    if (!request.shows_seeds) panel.series.emplace_back(mean).points = curve.points_of(*cell);
    for (std::size_t i = 0; request.shows_seeds && i < std::min(cell->runs.size(), kMostDrawnSeeds);
         ++i) {
      Series& seed = panel.series.emplace_back(mean);
      seed.is_thin = true;
      for (const Chart::Point& point :
           curve.points_of({.model = model, .steps = cell->steps, .runs = {cell->runs[i]}}))
        seed.points.push_back({point.x, point.y});
      seed.values.assign(seed.points.size(), static_cast<double>(cell->runs[i].seed));
    }
  }
  if (request.shows_seeds)
    panel.caption =
        fmt::format("Each line is one seed's run, for up to {} seeds.", kMostDrawnSeeds);
  std::erase_if(panel.series, [](const Series& series) { return series.points.empty(); });
  if (request.show != "multiplier") {
    if (!request.shows_seeds &&
        std::ranges::any_of(cells, [](const CellResults* cell) { return cell->runs.size() == 1; }))
      panel.caption = panel.caption + " With one seed there is no band.";
    return panel;
  }
  const std::size_t k =
      request.selection.constraint ? constraint_index(model, *request.selection.constraint) : 0;
  if (!panel.series.empty() && k < model.multipliers.size()) {
    const double best = model.multipliers[k];
    panel.series.push_back(
        {"λ*",
         typeset("optimal λ*"),
         Chart::Mark::guide,
         {{panel.series[0].points[0].x, best}, {static_cast<double>(cells.front()->steps), best}}});
  }
  return panel;
}

}  // namespace unichain
