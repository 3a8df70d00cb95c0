// Panels of the charts that solve, check and forecast store.
#include <algorithm>

#include <fmt/format.h>

#include "panels/panels.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

// results/1 has no field for a chart's kind, and begins its id with that.
constexpr std::string_view kFrontier = "frontier ";
constexpr std::string_view kForecast = "forecast ";
constexpr std::string_view kBoundLabel = "bound on ";

/// What a figure file picks a chart by.
struct Topic {
  std::string kind;
  std::string model;
  /// A frontier's constraint, a forecast's quantity, or the name of a check's figure.
  std::string which;
};

Topic topic_of(const Chart& chart) {
  if (chart.id.starts_with(kFrontier) && chart.x.label.starts_with(kBoundLabel))
    return {"frontier", chart.title, chart.x.label.substr(kBoundLabel.size())};
  const std::size_t space = chart.id.find(' ', kForecast.size());
  if (chart.id.starts_with(kForecast) && space != std::string::npos)
    return {"forecast", chart.id.substr(space + 1),
            lower_case(chart.id.substr(kForecast.size(), space - kForecast.size()))};
  return {"check", "", slug(chart.id)};
}

std::vector<const Chart*> charts_for(const PanelRequest& request, const Stored& stored) {
  std::vector<const Chart*> charts;
  for (const Exhibit& exhibit : stored.exhibits) {
    for (const Chart& chart : exhibit.charts) {
      if (topic_of(chart).kind == request.show) charts.push_back(&chart);
    }
  }
  if (charts.empty()) {
    throw InputError(fmt::format("the folder has no {}; store one with the --out of {}",
                                 request.show,
                                 request.show == "frontier" ? "solve --frontier" : request.show));
  }
  const auto known = [&](std::string Topic::*field) {
    std::vector<std::string> names;
    for (const Chart* chart : charts) add_once(names, topic_of(*chart).*field);
    return names;
  };
  const auto keep = [&](std::string Topic::*field, const std::string& name) {
    std::erase_if(charts, [&](const Chart* chart) { return topic_of(*chart).*field != name; });
  };
  if (request.show != "check")
    keep(&Topic::model, one_among("model", request.selection.sole_model(), known(&Topic::model)));
  const std::vector<std::string> names = known(&Topic::which);
  std::string which = request.which.value_or(names[0]);
  // A check's id stands for its first figure.
  const auto first = std::ranges::find_if(names, [&](const std::string& name) {
    return name == which || name.starts_with(slug(which) + "-");
  });
  if (request.show == "check" && first != names.end()) which = *first;
  keep(&Topic::which, request.show == "frontier"
                          ? one_among("constraint", request.selection.constraint, names)
                          : one_among(request.show, which, names));
  return charts;
}

/// Each learner's mean reward against its mean of the bounded signal.
void add_learners(const PanelRequest& request, const Topic& topic, const Stored& stored,
                  Panel& panel) {
  const bool has_runs = std::ranges::any_of(
      stored.cells, [&](const CellResults* cell) { return cell->model.label == topic.model; });
  if (!has_runs) return;
  Selection selection = request.selection;
  selection.models = {{topic.model}};
  const CellGroup cells = at_longest_horizon(select_cells(stored.cells, selection));
  for (const CellResults* cell : cells) {
    const std::vector<SignalInfo>& signals = cell->model.signals;
    const auto signal =
        std::ranges::find(signals.begin() + 1, signals.end(), topic.which, &SignalInfo::name);
    if (signal == signals.end()) continue;
    const double violation =
        measured("violation", *cell, signal - signals.begin() - 1, true).value().value;
    panel.series.push_back({cell->label,
                            shown_name(selection.learners, cell->label),
                            Chart::Mark::points,
                            {point_of(constraint_value(*signal, violation),
                                      measured("reward", *cell, 0, true).value())}});
  }
  panel.caption = panel.caption + " A learner's point is its mean over runs of " +
                  horizon_label(cells.front()->steps) + ".";
}

}  // namespace

Panel chart_panel(const Chart& chart, std::span<const Named> names) {
  const std::string kind = topic_of(chart).kind;
  // A frontier's words hold the names of the user's signals.
  const auto words = [&](const std::string& text) {
    return kind == "frontier" ? Label(text) : typeset(text);
  };
  const auto axis_of = [&](const Chart::Axis& axis) {
    return PanelAxis{
        .label = words(axis.label),
        .scale = axis.logarithmic ? PanelAxis::Scale::logarithmic : PanelAxis::Scale::linear,
        .categories = axis.categories};
  };
  Panel panel{.title = chart.title,
              .x = axis_of(chart.x),
              .y = axis_of(chart.y),
              .caption = words(chart.caption)};
  for (const Chart::Series& series : chart.series) {
    if (series.points.empty()) continue;
    const Label label =
        series.mark == Chart::Mark::guide ? words(series.label) : shown_name(names, series.label);
    panel.series.push_back({series.label, label + series.note, series.mark, series.points});
  }
  return panel;
}

Panel exhibit_panel(const PanelRequest& request, const Stored& stored) {
  const std::vector<const Chart*> charts = charts_for(request, stored);
  const Topic topic = topic_of(*charts.back());
  Panel panel = chart_panel(*charts.back(), request.selection.learners);
  // Forecasts of several schedules may come from separate commands.
  for (std::size_t i = charts.size() - 1; topic.kind == "forecast" && i-- > 0;) {
    std::vector<Series> more = chart_panel(*charts[i], request.selection.learners).series;
    if (!more.empty() && more.back().mark == Chart::Mark::guide)
      std::erase_if(panel.series,
                    [](const Series& series) { return series.mark == Chart::Mark::guide; });
    std::erase_if(more, [&](const Series& series) {
      return std::ranges::find(panel.series, series.name, &Series::name) != panel.series.end();
    });
    panel.series.insert(panel.series.begin(), more.begin(), more.end());
  }
  if (topic.kind == "check") return panel;
  panel.title = (topic.kind == "forecast" ? "Forecast on " : "") +
                shown_name(request.selection.models, topic.model);
  if (topic.kind == "frontier") add_learners(request, topic, stored, panel);
  return panel;
}

}  // namespace unichain
