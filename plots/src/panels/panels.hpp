#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "selection.hpp"

namespace unichain {

/// What the panels are made from.
struct Stored {
  std::filesystem::path folder;
  /// Those with runs.
  CellGroup cells;
  std::span<const Exhibit> exhibits;
};

/// Throws InputError, naming the request's place, when the results lack what it asks for.
Panel make_panel(const PanelRequest& request, const Stored& stored);
Figure make_figure(const FigureRequest& request, const Stored& stored);

// The kinds of panel. Each gives no series when the runs lack its quantity.

/// What can be shown against the step t.
std::vector<std::string> curve_names();
Panel curve_panel(const PanelRequest& request, const Stored& stored);
/// A measure against the horizon or a setting.
Panel measure_panel(const PanelRequest& request, const Stored& stored);
/// Each learner's exponent in T.
Panel exponent_panel(const PanelRequest& request, const Stored& stored);
/// A forecast, a check or a frontier.
Panel exhibit_panel(const PanelRequest& request, const Stored& stored);
Panel chart_panel(const Chart& chart, std::span<const Named> names = {});
/// A policy, or its occupancy.
Panel policy_panel(const PanelRequest& request, const Stored& stored);

/// The selection's cells, which must be those of one model.
CellGroup cells_of_one_model(const PanelRequest& request, const Stored& stored);
inline Chart::Point point_of(double x, const Estimate& y) { return {x, y.value, y.low, y.high}; }

}  // namespace unichain
