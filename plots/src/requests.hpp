#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "figure.hpp"

namespace unichain {

// What a figure/1 file asks for. The default figures and tables are asked for in the same way.

struct Named {
  /// In the results.
  std::string label;
  Label shown;
};

/// Each list that is empty stands for all.
struct Selection {
  std::vector<Named> models;
  std::vector<Named> learners;
  std::vector<std::uint64_t> steps;
  std::optional<std::string> constraint;

  std::optional<std::string> sole_model() const {
    return models.size() == 1 ? std::optional(models[0].label) : std::nullopt;
  }
};

struct AxisRequest {
  std::optional<Label> label;
  std::optional<bool> is_logarithmic;
  std::optional<double> low;
  std::optional<double> high;
};

/// A level, a vertical line, or the power law of that slope through (x, y).
struct Guide {
  std::optional<double> x;
  std::optional<double> y;
  std::optional<double> slope;
  Label label;
};

struct PanelRequest {
  /// In the file, for messages.
  std::string place;
  /// Empty for a gap.
  std::string show;
  Selection selection;
  /// "t", "T" or a setting.
  std::optional<std::string> against;
  std::optional<bool> per_step;
  /// Among a folder's forecasts, checks or policies.
  std::optional<std::string> which;
  /// Of a policy's states, counted from 1.
  std::vector<std::uint64_t> coordinates;
  std::optional<Label> title;
  AxisRequest x;
  AxisRequest y;
  /// By default, a sum against T on log-log axes has the slopes 1/2 and 1.
  std::optional<std::vector<Guide>> guides;
  bool shows_seeds = false;
};

struct FigureRequest {
  /// All but its rows.
  Figure frame;
  std::vector<std::vector<PanelRequest>> rows;
};

/// That of LaTeX's class article, in inches, and so within every venue's single column.
inline constexpr double kTableWidth = 4.77;

struct TableRequest {
  std::string place;
  std::string name;
  Label title;
  Label caption;
  Selection selection;
  /// The measures, each with its heading.
  std::vector<Named> show;
  bool per_step = true;
  bool has_intervals = true;
  bool marks_best = true;
  int digits = 2;
  Venue venue{kTableWidth};
};

struct FigureFile {
  std::vector<FigureRequest> figures;
  std::vector<TableRequest> tables;
};

/// Throws InputError naming the place and the cause.
FigureFile parse_figure_file(std::string_view text);

}  // namespace unichain
