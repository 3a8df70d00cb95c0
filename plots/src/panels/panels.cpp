#include "panels/panels.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "unichain/support/text.hpp"

namespace unichain {
namespace {

constexpr int kGuideSegments = 48;

Panel panel_of_kind(const PanelRequest& request, const Stored& stored) {
  const std::string& show = request.show;
  if (show == "forecast" || show == "check" || show == "frontier")
    return exhibit_panel(request, stored);
  if (show == "policy" || show == "occupancy") return policy_panel(request, stored);
  if (find_exponent(show) != nullptr) return exponent_panel(request, stored);
  std::vector<std::string> known = curve_names();
  const bool is_curve = std::ranges::find(known, show) != known.end();
  if (is_curve && request.against.value_or("t") == "t") return curve_panel(request, stored);
  if (find_measure(show) != nullptr && request.against != "t")
    return measure_panel(request, stored);
  if (is_curve || find_measure(show) != nullptr)
    throw InputError(
        fmt::format("{} cannot be shown against {}", show, in_quotes(request.against.value())));
  for (const Measure& measure : measures()) add_once(known, measure.key);
  for (const ExponentMeasure& measure : kExponentMeasures) known.emplace_back(measure.key);
  known.insert(known.end(), {"forecast", "check", "frontier", "policy", "occupancy"});
  throw InputError(unknown_name_message("thing to show", show, known));
}

void apply(const AxisRequest& request, PanelAxis& axis) {
  axis.label = request.label.value_or(axis.label);

  if (request.is_logarithmic)
    axis.scale = *request.is_logarithmic ? PanelAxis::Scale::logarithmic : PanelAxis::Scale::linear;
  if (request.low) axis.low = request.low;
  if (request.high) axis.high = request.high;
  if (axis.low && axis.high && *axis.low >= *axis.high) throw InputError("its range is empty");
}

/// Of the data, or of the ranges where they are given.
Box extent_of(const Panel& panel) {
  Box extent{INFINITY, -INFINITY, INFINITY, -INFINITY};
  for (const Series& series : panel.series) {
    for (const Chart::Point& point : series.points) {
      extent = {std::min(extent.left, point.x), std::max(extent.right, point.x),
                std::min(extent.bottom, point.low.value_or(point.y)),
                std::max(extent.top, point.high.value_or(point.y))};
    }
  }
  return {panel.x.low.value_or(extent.left), panel.x.high.value_or(extent.right),
          panel.y.low.value_or(extent.bottom), panel.y.high.value_or(extent.top)};
}

/// Without a point of its own, a power law starts at the first and lowest positive point of the
/// data.
std::vector<Chart::Point> power_law(const Guide& guide, const Panel& panel, const Box& extent) {
  std::optional<Chart::Point> anchor;
  double first = extent.right;
  for (const Series& series : panel.series) {
    for (const Chart::Point& point : series.points) {
      if (point.x <= 0 || point.x < extent.left) continue;
      first = std::min(first, point.x);
      if (point.y > 0 && (!anchor || std::pair(point.x, point.y) < std::pair(anchor->x, anchor->y)))
        anchor = point;
    }
  }
  if (guide.x && guide.y) anchor = Chart::Point{*guide.x, *guide.y};
  std::vector<Chart::Point> points;
  if (!anchor || first <= 0) return points;
  const bool is_straight =
      panel.x.scale == PanelAxis::Scale::logarithmic &&
      panel.y.scale == PanelAxis::Scale::logarithmic &&
      std::ranges::all_of(panel.series, [](const Series& series) {
        return std::ranges::all_of(series.points,
                                   [](const Chart::Point& point) { return point.y > 0; });
      });
  const int segments = is_straight ? 1 : kGuideSegments;
  for (int i = 0; i <= segments; ++i) {
    const double x =
        i == segments ? extent.right : first * std::pow(extent.right / first, 1.0 * i / segments);
    const double y = anchor->y * std::pow(x / anchor->x, guide.slope.value());
    if (std::abs(y) < 1e200) points.push_back({x, y});
  }
  return points;
}

Series guide_series(const Guide& guide, const Panel& panel) {
  const Box extent = extent_of(panel);
  Series series{guide.label.empty() ? "guide" : guide.label.plain(), guide.label,
                Chart::Mark::guide};
  if (guide.slope) {
    series.points = power_law(guide, panel, extent);
  } else if (guide.x) {
    series.points = {{*guide.x, extent.bottom}, {*guide.x, extent.top}};
  } else {
    series.points = {{extent.left, guide.y.value()}, {extent.right, guide.y.value()}};
  }
  return series;
}

/// √T and T, for a sum against T on log-log axes.
std::vector<Guide> usual_guides(const PanelRequest& request, const Panel& panel) {
  const bool spans_horizons =
      std::ranges::any_of(panel.series, [](const Series& one) { return one.points.size() > 1; });
  if (!panel.has_slopes || !spans_horizons || request.per_step.value_or(false) ||
      panel.x.scale != PanelAxis::Scale::logarithmic || panel.y.scale != panel.x.scale)
    return {};
  return {{.slope = 0.5, .label = "slope 1/2"}, {.slope = 1, .label = "slope 1"}};
}

void drop_empty_series(Panel& panel) {
  for (Series& series : panel.series) {
    std::erase_if(series.points,
                  [](const Chart::Point& point) { return !std::isfinite(point.x + point.y); });
    for (Chart::Point& point : series.points) {
      if (!std::isfinite(point.low.value_or(0) + point.high.value_or(0)))
        point = {point.x, point.y};
    }
  }
  std::erase_if(panel.series, [](const Series& series) { return series.points.empty(); });
}

}  // namespace

CellGroup cells_of_one_model(const PanelRequest& request, const Stored& stored) {
  CellGroup cells = select_cells(stored.cells, request.selection);
  std::vector<std::string> models;
  for (const CellResults* cell : cells) add_once(models, cell->model.label);
  one_among("model", std::nullopt, models);
  return cells;
}

Panel make_panel(const PanelRequest& request, const Stored& stored) {
  if (request.show.empty()) return {};
  return naming_place(request.place, [&] {
    Panel panel = panel_of_kind(request, stored);
    drop_empty_series(panel);
    if (panel.series.empty()) return panel;
    panel.title = request.title.value_or(panel.title);
    apply(request.x, panel.x);
    apply(request.y, panel.y);
    const Panel unguided = panel;
    for (const Guide& guide : request.guides.value_or(usual_guides(request, unguided)))
      panel.series.push_back(guide_series(guide, unguided));
    drop_empty_series(panel);
    return panel;
  });
}

Figure make_figure(const FigureRequest& request, const Stored& stored) {
  Figure figure = request.frame;
  std::vector<Label> captions;
  for (const std::vector<PanelRequest>& row : request.rows) {
    figure.rows.emplace_back();
    for (const PanelRequest& asked : row) {
      const Panel& panel = figure.rows.back().emplace_back(make_panel(asked, stored));
      if (panel.series.empty() && !asked.show.empty())
        throw InputError(fmt::format("{}: these results have no {}", asked.place, asked.show));
      if (std::ranges::find(captions, panel.caption) == captions.end())
        captions.push_back(panel.caption);
    }
  }
  if (!figure.caption.empty()) return figure;
  for (const Label& caption : captions) figure.caption = figure.caption + caption + " ";
  return figure;
}

}  // namespace unichain
