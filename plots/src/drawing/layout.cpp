#include "drawing/layout.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "unichain/support/errors.hpp"

namespace unichain {
namespace {

/// From an axis to its ticks' labels, when they stand beside it and when below it.
constexpr double kBesideAxis = 1.0;
constexpr double kBelowAxis = 1.9;
constexpr double kLeastGap = 0.6;
constexpr double kLeastPanel = 3;
/// Panels share an axis when each one's own range then takes at least this much of it.
constexpr double kLeastSharedRange = 0.4;

AxisValues values_of(const Panel& panel, Direction direction) {
  AxisValues values;
  const bool across = direction == Direction::across;
  for (const Series& series : panel.series) {
    for (const Box& box : series.boxes)
      values.centres.insert(values.centres.end(),
                            {across ? box.left : box.bottom, across ? box.right : box.top});

    for (const Chart::Point& point :
         std::span(series.points).first(series.boxes.empty() ? series.points.size() : 0)) {
      const bool is_in_view =
          point.x >= panel.x.low.value_or(point.x) && point.x <= panel.x.high.value_or(point.x);
      if (!across && !is_in_view) continue;
      values.centres.push_back(across ? point.x : point.y);

      if (!across && point.low && point.high)
        values.ends.insert(values.ends.end(), {*point.low, *point.high});
    }
  }
  if (values.centres.empty()) values.centres = {1};
  return values;
}

/// One axis of one panel.
struct Side {
  const PanelAxis* axis = nullptr;
  AxisValues values;
  /// Empty when its neighbour has the same.
  Label label;
  bool shows_ticks = true;
  AxisLayout layout;
  std::vector<Label> lines;

  double widest_tick() const {
    double widest = 0;
    for (const Tick& tick : layout.ticks) widest = std::max(widest, tick.label.width());
    return widest;
  }
};

struct Slot {
  const Panel* panel;
  std::size_t row;
  std::size_t column;
  Side x;
  Side y;
  std::vector<Label> title;
};

/// `sides` run from the figure's edge inwards.
void share_axes(const std::vector<Side*>& sides, Direction direction, std::optional<bool> wanted) {
  if (sides.size() < 2) return;
  const PanelAxis& first = *sides[0]->axis;
  AxisValues all;
  bool alike = true;
  for (const Side* side : sides) {
    const PanelAxis& axis = *side->axis;
    all.add(side->values);
    alike &= axis.scale == first.scale && axis.low == first.low && axis.high == first.high &&
             axis.categories == first.categories && (wanted || axis.label == first.label);
  }
  const AxisLayout common = lay_out_axis(first, all, direction, 10);
  const bool fits = std::ranges::all_of(sides, [&](const Side* side) {
    const AxisLayout own = lay_out_axis(first, side->values, direction, 10);
    return own.warp == common.warp &&
           (own.warp != AxisLayout::Warp::asinh || common.knee <= 3 * own.knee) &&
           common.share(own.high) - common.share(own.low) >= kLeastSharedRange;
  });
  if (!alike || !wanted.value_or(fits)) return;
  for (Side* side : sides) {
    side->values = all;
    side->shows_ticks = side == sides[0];
  }
}

void label_axes(const std::vector<Side*>& sides, Direction direction) {
  Label before;
  for (Side* side : sides) {
    const PanelAxis& axis = *side->axis;
    const bool is_compressed =
        lay_out_axis(axis, side->values, direction, 10).warp == AxisLayout::Warp::asinh;
    const Label own = is_compressed ? axis.label + " (signed log)" : axis.label;
    side->label = own == std::exchange(before, own) ? Label() : own;
  }
}

double height_of(const std::vector<Label>& lines) {
  return kLineHeight * static_cast<double>(lines.size());
}

double sum_of(std::span<const double> lengths) {
  return std::accumulate(lengths.begin(), lengths.end(), 0.0);
}

class GridLayout {
 public:
  GridLayout(const Figure& figure, double inches)
      : figure_(figure), layout_{.width = inches * kPointsPerInch / figure.venue.font_size} {
    for (std::size_t row = 0; row < figure.rows.size(); ++row) {
      columns_ = std::max(columns_, figure.rows[row].size());
      for (std::size_t column = 0; column < figure.rows[row].size(); ++column) {
        const Panel& panel = figure.rows[row][column];
        if (panel.series.empty()) continue;
        slots_.push_back({&panel,
                          row,
                          column,
                          {&panel.x, values_of(panel, Direction::across)},
                          {&panel.y, values_of(panel, Direction::up)}});
      }
    }
  }

  FigureLayout make() {
    share();
    legend_ = place_legend(figure_, layout_);
    title_ = figure_.title.lines(layout_.width, 2);
    // The margins depend on the ticks, and the ticks on the room that the margins leave.
    panel_width_ = std::max(kLeastPanel, layout_.width / static_cast<double>(columns_) - 5);
    panel_height_ = usual_height();
    for (int round = 0; round < 3; ++round) measure();
    if (std::min(panel_width_, panel_height_) <= kLeastPanel) {
      throw InputError(
          fmt::format("its panels have no room: give it more {}, or a smaller font_size",
                      panel_width_ <= kLeastPanel ? "width" : "height"));
    }
    layout_.height = margins_height() + panel_height_ * static_cast<double>(figure_.rows.size());
    place_lines(title_, layout_.width / 2, layout_.height - 0.3);
    for (const Slot& slot : slots_) place(slot);
    return layout_;
  }

 private:
  void share() {
    using Sharing = Figure::Sharing;
    const auto wanted = [&](Sharing own) {
      return figure_.sharing == Sharing::where_it_fits
                 ? std::nullopt
                 : std::optional(figure_.sharing == own || figure_.sharing == Sharing::both);
    };
    std::vector<std::vector<Side*>> rows(figure_.rows.size());
    std::vector<std::vector<Side*>> columns(columns_);
    for (Slot& slot : slots_) {
      rows[slot.row].push_back(&slot.y);
      columns[slot.column].insert(columns[slot.column].begin(), &slot.x);
    }
    for (const std::vector<Side*>& row : rows) {
      share_axes(row, Direction::up, wanted(Sharing::y));
      label_axes(row, Direction::up);
    }
    for (const std::vector<Side*>& column : columns) {
      share_axes(column, Direction::across, wanted(Sharing::x));
      label_axes(column, Direction::across);
    }
  }

  double usual_height() const {
    double height = std::clamp(0.72 * panel_width_, 9.0, 19.0);
    for (const Slot& slot : slots_)
      height = std::max(height, kLineHeight * static_cast<double>(slot.panel->y.categories.size()));
    return height;
  }

  double margins_height() const {
    return legend_ + height_of(title_) + sum_of(above_) + sum_of(below_);
  }

  void measure_side(Side& side, Direction direction, double length) const {
    side.layout = lay_out_axis(*side.axis, side.values, direction, length);
    side.lines = side.label.lines(length + 1, 3);
    const auto names = static_cast<double>(side.axis->categories.size());
    const double room = direction == Direction::up
                            ? 0.55 * layout_.width / static_cast<double>(columns_)
                            : length / std::max(1.0, names);
    for (Tick& tick : side.layout.ticks)
      tick.label = side.shows_ticks ? tick.label.shortened(room) : Label();
  }

  bool repeats_title_above(const Slot& slot) const {
    if (slot.row == 0 || slot.column >= figure_.rows[slot.row - 1].size()) return false;
    return figure_.rows[slot.row - 1][slot.column].title == slot.panel->title;
  }

  void measure() {
    left_.assign(columns_, kLeastGap);
    right_.assign(columns_, kLeastGap);
    above_.assign(figure_.rows.size(), kLeastGap);
    below_.assign(figure_.rows.size(), kLeastGap);
    const auto widen = [](double& margin, double needed) { margin = std::max(margin, needed); };
    for (Slot& slot : slots_) {
      measure_side(slot.x, Direction::across, panel_width_);
      measure_side(slot.y, Direction::up, panel_height_);
      slot.title = repeats_title_above(slot) ? std::vector<Label>()
                                             : slot.panel->title.lines(panel_width_ + 1, 2);
      widen(left_[slot.column], height_of(slot.y.lines) +
                                    (slot.y.shows_ticks ? slot.y.widest_tick() + kBesideAxis : 0));
      widen(above_[slot.row], height_of(slot.title) + 0.55);
      widen(below_[slot.row], height_of(slot.x.lines) + (slot.x.shows_ticks ? kBelowAxis : 0));
      for (const Tick& tick : slot.x.layout.ticks) {
        const double share = slot.x.layout.share(tick.value);
        widen(left_[slot.column], tick.label.width() / 2 - share * panel_width_);
        widen(right_[slot.column], tick.label.width() / 2 + 0.2 - (1 - share) * panel_width_);
      }
    }
    panel_width_ = std::max(kLeastPanel, (layout_.width - sum_of(left_) - sum_of(right_)) /
                                             static_cast<double>(columns_));
    panel_height_ = usual_height();
    if (!figure_.height) return;
    const double height = *figure_.height * kPointsPerInch / figure_.venue.font_size;
    panel_height_ = std::max(
        kLeastPanel, (height - margins_height()) / static_cast<double>(figure_.rows.size()));
  }

  void place_lines(const std::vector<Label>& lines, double x, double top) {
    for (const Label& line : lines)
      layout_.texts.push_back({line, x, (top -= kLineHeight) + kLineHeight / 2});
  }

  void place(const Slot& slot) {
    double left = 0;
    for (std::size_t column = 0; column < slot.column; ++column)
      left += left_[column] + panel_width_ + right_[column];
    double top = layout_.height - height_of(title_) - above_[slot.row];
    for (std::size_t row = 0; row < slot.row; ++row)
      top -= above_[row] + panel_height_ + below_[row];
    const Box frame{left + left_[slot.column], left + left_[slot.column] + panel_width_,
                    top - panel_height_, top};
    layout_.panels.push_back({slot.panel, frame, slot.x.layout, slot.y.layout});

    const double middle = std::midpoint(frame.left, frame.right);
    place_lines(slot.title, middle, top + height_of(slot.title) + 0.2);
    place_lines(slot.x.lines, middle, frame.bottom - (slot.x.shows_ticks ? kBelowAxis : 0));
    for (const Label& line : slot.y.lines) {
      layout_.texts.push_back({line, (left += kLineHeight) - kLineHeight / 2,
                               std::midpoint(frame.bottom, top), PlacedText::Alignment::upwards});
    }
  }

  const Figure& figure_;
  FigureLayout layout_;
  std::vector<Slot> slots_;
  std::size_t columns_ = 1;
  std::vector<Label> title_;
  double legend_ = 0;
  double panel_width_ = 0;
  double panel_height_ = 0;
  /// The margins of each column and of each row.
  std::vector<double> left_;
  std::vector<double> right_;
  std::vector<double> above_;
  std::vector<double> below_;
};

}  // namespace

FigureLayout lay_out(const Figure& figure, double inches) {
  return GridLayout(figure, inches).make();
}

}  // namespace unichain
