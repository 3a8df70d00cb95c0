#pragma once

#include <optional>
#include <string>
#include <vector>

#include "text/label.hpp"
#include "unichain/experiments/chart.hpp"
#include "venue.hpp"

namespace unichain {

struct PanelAxis {
  enum class Scale {
    linear,
    /// It turns linear around zero when a value is not positive, and its label then says so.
    logarithmic,
  };

  Label label;
  Scale scale = Scale::linear;
  std::optional<double> low;
  std::optional<double> high;
  /// When given, position i is labelled categories[i].
  std::vector<std::string> categories;
  /// Its values count things, so it has no ticks between whole numbers.
  bool is_whole = false;
};

struct Box {
  double left = 0;
  double right = 0;
  double bottom = 0;
  double top = 0;
};

struct Series {
  /// Series of one name look alike. It is also the name in the figure's CSV file.
  std::string name;
  /// The legend's entry; there is none when it is empty.
  Label label;
  Chart::Mark mark = Chart::Mark::line;
  std::vector<Chart::Point> points;
  /// Follows the label.
  Label note;
  /// On log-log axes. The legend lists it for each panel that has `has_slopes`.
  std::optional<double> slope;
  /// One of many of its name, such as a seed's curve.
  bool is_thin = false;
  /// When given, these are filled, and the points are only for the CSV file.
  std::vector<Box> boxes;
  /// For the CSV file: a map's value at each point, or a run's seed.
  std::vector<double> values;
  /// In place of the palette's. Points are then small crosses.
  std::string colour;
};

struct Panel {
  Label title;
  PanelAxis x;
  PanelAxis y;
  std::vector<Series> series;
  Label caption;
  bool has_slopes = false;
};

struct Figure {
  enum class Sharing { where_it_fits, none, x, y, both };

  /// That of its files.
  std::string name;
  /// A panel without series is a gap.
  std::vector<std::vector<Panel>> rows;
  Label title;
  Label caption;
  Venue venue;
  /// In inches.
  std::optional<double> height;
  Sharing sharing = Sharing::where_it_fits;
  bool has_legend = true;
  /// It is also drawn across two columns, as NAME-wide.
  bool has_wide_form = false;
  /// False when it shows nothing, or another figure shows it. Its files are still written.
  bool is_on_page = true;
  /// It is on the first page too.
  bool is_leading = false;
};

}  // namespace unichain
