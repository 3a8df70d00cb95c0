// Panels with a point for each cell: against the horizon, a setting, or a constant of the model.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "panels/panels.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

/// A sweep ends a label with KEY=VALUE for each setting that it varies.
struct Varied {
  /// The label without that word.
  std::string rest;
  double value = 0;
};

std::optional<Varied> varied_in(const std::string& label, const std::string& key) {
  for (std::size_t at = 0; (at = label.find(key + "=", at + 1)) != std::string::npos;) {
    const std::size_t first = at + key.size() + 1;
    const std::size_t end = std::min(label.find_first_of(" ,", first), label.size());
    const std::optional<double> value = parse_real(label.substr(first, end - first));
    if (!value || std::string_view(" ,:").find(label[at - 1]) == std::string::npos) continue;
    const bool keeps_colon = label[at - 1] == ':' && label.substr(end, 1) == ",";
    return Varied{keeps_colon ? label.substr(0, at) + label.substr(end + 1)
                              : label.substr(0, at - 1) + label.substr(end),
                  *value};
  }
  return std::nullopt;
}

/// Where a cell goes.
struct Position {
  std::string model;
  std::string learner;
  double x = 0;
};

std::optional<Position> position_of(const CellResults& cell, const std::string& against) {
  const std::string& model = cell.model.label;
  if (against == "T") return Position{model, cell.label, static_cast<double>(cell.steps)};
  if (against == "C_hit" || against == "C_tar") {
    const std::optional<double> x = against == "C_hit" ? cell.model.c_hit : cell.model.c_tar;
    return x ? std::optional(Position{"", cell.label, *x}) : std::nullopt;
  }
  if (const auto varied = varied_in(cell.label, against))
    return Position{model, varied->rest, varied->value};
  if (const auto varied = varied_in(model, against))
    return Position{varied->rest, cell.label, varied->value};
  return std::nullopt;
}

/// The cells under the labels that they have once the varied setting is taken out.
struct Regrouped {
  std::vector<CellResults> records;
  std::vector<const CellResults*> originals;
  std::vector<double> xs;
};

Regrouped regrouped(const CellGroup& cells, const std::string& against) {
  Regrouped all;
  for (const CellResults* cell : cells) {
    const std::optional<Position> position = position_of(*cell, against);
    if (!position) continue;
    all.records.push_back(
        {.model = {position->model}, .label = position->learner, .steps = cell->steps});
    all.originals.push_back(cell);
    all.xs.push_back(position->x);
  }
  if (all.records.empty() && !cells.empty()) {
    throw InputError(
        fmt::format("no learner's or model's label has a number for {}; \"against\" is t, T, "
                    "C_hit, C_tar, or a setting as the sweep lists it",
                    in_quotes(against)));
  }
  return all;
}

/// With several constraints and none named, that of the worst mean in scaled units.
std::optional<Estimate> estimate_for(const Measure& measure, const CellResults& cell,
                                     const PanelRequest& request) {
  const bool per_step = request.per_step.value_or(request.against.value_or("T") != "T");
  const std::size_t count = cell.model.signals.size() - 1;
  if (measure.is_by_constraint && request.selection.constraint)
    return measured(measure.key, cell, constraint_index(cell.model, *request.selection.constraint),
                    per_step);
  if (!measure.is_by_constraint || count == 1) return measured(measure.key, cell, 0, per_step);
  std::optional<Estimate> worst;
  for (std::size_t k = 0; k < count; ++k) {
    const std::optional<Estimate> own = measured(measure.key, cell, k, per_step);
    if (!own) continue;
    const Estimate scaled = own->divided_by(std::abs(cell.model.signals[k + 1].map.scale));
    if (!worst || scaled.value > worst->value) worst = scaled;
  }
  return worst;
}

/// Only where every mean lies above 0, beyond noise.
std::optional<double> slope_of(const Series& series) {
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Chart::Point& point : series.points) {
    if (point.low.value_or(point.y) <= 0) return {};
    xs.push_back(point.x);
    ys.push_back(point.y);
  }
  return log_log_slope(xs, ys);
}

/// A logarithmic axis would bend a signed quantity. One that is never negative only loses its
/// zeros.
void choose_scale(Panel& panel) {
  std::vector<double> values;
  for (const Series& series : panel.series) {
    for (const Chart::Point& point : series.points) values.push_back(point.y);
  }
  if (values.empty() || std::ranges::min(values) < 0 || std::ranges::max(values) == 0) return;
  panel.y.scale = PanelAxis::Scale::logarithmic;
  if (std::ranges::min(values) > 0) return;
  for (Series& series : panel.series)
    std::erase_if(series.points, [](const Chart::Point& point) { return point.y == 0; });
  panel.caption = panel.caption + " A mean of 0 has no point.";
}

PanelAxis axis_against(const std::string& against, const std::vector<Series>& all) {
  if (against == "T") return {typeset("horizon T"), PanelAxis::Scale::logarithmic};
  std::vector<double> positive;
  bool is_whole = true;
  for (const Series& series : all) {
    for (const Chart::Point& point : series.points) {
      if (point.x > 0) positive.push_back(point.x);
      is_whole &= point.x == std::round(point.x);
    }
  }
  const bool is_wide =
      !positive.empty() && std::ranges::max(positive) >= 20 * std::ranges::min(positive);
  return {.label = typeset(against),
          .scale = is_wide ? PanelAxis::Scale::logarithmic : PanelAxis::Scale::linear,
          .is_whole = is_whole};
}

}  // namespace

Panel exponent_panel(const PanelRequest& request, const Stored& stored) {
  const ExponentMeasure& measure = *find_exponent(request.show);
  const CellGroup cells = cells_of_one_model(request, stored);
  const ModelRecord& model = cells.front()->model;
  const std::size_t k =
      request.selection.constraint ? constraint_index(model, *request.selection.constraint) : 0;
  Panel panel{.title = shown_name(request.selection.models, model.label),
              .x = {.label = "learner"},
              .y = {measure.name},
              .caption = typeset("The slope against T on log-log axes, with a 95% interval. A "
                                 "learner has none where a mean is not clearly above 0.")};
  for (const CellGroup& horizons : group_by_learner(cells)) {
    const Sampled exponent = exponent_of(horizons, measure.key, k);
    const std::string& label = horizons.front()->label;
    if (exponent.empty()) continue;
    panel.series.push_back(
        {label,
         shown_name(request.selection.learners, label),
         Chart::Mark::points,
         {point_of(static_cast<double>(panel.series.size()), estimate_of(exponent))}});
    // The legend names them, at any length.
    panel.x.categories.emplace_back();
  }
  return panel;
}

Panel measure_panel(const PanelRequest& request, const Stored& stored) {
  const Measure& measure = *find_measure(request.show);
  const std::string against = request.against.value_or("T");
  const bool is_constant = against == "C_hit" || against == "C_tar";
  PanelRequest across_models = request;
  if (is_constant) across_models.selection.models.clear();
  const Regrouped all = regrouped(
      is_constant ? select_cells(stored.cells, request.selection) : stored.cells, against);
  Stored renamed;
  for (const CellResults& record : all.records) renamed.cells.push_back(&record);
  CellGroup records = cells_of_one_model(across_models, renamed);
  if (against != "T") records = at_longest_horizon(records);

  Panel panel{.title = shown_name(request.selection.models, records.front()->model.label),
              .y = {heading_of(measure, request.per_step.value_or(against != "T"))},
              .caption = typeset(measure.name) +
                         ": each point is the mean of runs of its own, with a 95% interval."};
  if (against != "T")
    panel.title = panel.title + (is_constant ? "" : ", ") + horizon_label(records.front()->steps);
  for (const CellGroup& line : group_cells(records, &CellResults::label)) {
    Series& series = panel.series.emplace_back(
        Series{line.front()->label, shown_name(request.selection.learners, line.front()->label),
               is_constant ? Chart::Mark::points : Chart::Mark::line_and_points});
    for (const CellResults* record : line) {
      const std::size_t index = record - all.records.data();
      if (const auto estimate = estimate_for(measure, *all.originals[index], request))
        series.points.push_back(point_of(all.xs[index], *estimate));
    }
    std::ranges::stable_sort(series.points, {}, &Chart::Point::x);
    const std::size_t constraints =
        all.originals[line[0] - all.records.data()]->model.signals.size() - 1;
    if (against == "T" && measure.is_sum && constraints <= measure.most_ranked_constraints)
      series.slope = slope_of(series);
    panel.has_slopes |= against == "T" && measure.is_sum;
  }
  panel.x = axis_against(against, panel.series);
  if (measure.is_sum && request.show != "reward" && !request.y.is_logarithmic) choose_scale(panel);
  if (!measure.is_by_constraint) return panel;
  if (request.selection.constraint) {
    panel.y.label = panel.y.label + " of " + *request.selection.constraint;
  } else if (all.originals[records.front() - all.records.data()]->model.signals.size() > 2) {
    panel.y.label = panel.y.label + ", worst scaled";
  }
  return panel;
}

}  // namespace unichain
