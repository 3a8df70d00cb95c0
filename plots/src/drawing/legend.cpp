#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "drawing/layout.hpp"

namespace unichain {
namespace {

constexpr double kSample = 2.3;
constexpr double kAfterSample = 0.4;
constexpr double kBetweenEntries = 1.1;

struct Entry {
  const Series* series;
  Label note;
};

/// A series' slope in each of the panels that have slopes, or nothing if it has none at all.
Label slopes_of(const Label& label, const std::vector<const Panel*>& panels) {
  Label slopes;
  bool has_one = false;
  for (const Panel* panel : panels) {
    const auto series = std::ranges::find(panel->series, label, &Series::label);
    const std::optional<double> slope =
        series == panel->series.end() ? std::nullopt : series->slope;
    has_one |= slope.has_value();
    slopes = slopes + (slopes.empty() ? " (" : ", ") +
             (slope ? Label::of_latex(fmt::format("${:.2f}$", *slope)) : Label("–"));
  }
  return has_one ? slopes + ")" : Label();
}

std::vector<Entry> entries_of(const Figure& figure, Label& heading) {
  std::vector<Entry> entries;
  std::vector<const Panel*> sloped;
  for (const std::vector<Panel>& row : figure.rows) {
    for (const Panel& panel : row) {
      if (panel.has_slopes) sloped.push_back(&panel);
      for (const Series& series : panel.series) {
        if (series.label.empty()) continue;
        const auto known = std::ranges::find_if(
            entries, [&](const Entry& entry) { return entry.series->label == series.label; });
        if (known == entries.end()) {
          entries.push_back({&series, series.note});
        } else if (series.mark == Chart::Mark::line_and_points) {
          known->series = &series;
        }
      }
    }
  }
  for (Entry& entry : entries) {
    const Label slopes = slopes_of(entry.series->label, sloped);
    entry.note = entry.note + slopes;
    if (!slopes.empty())
      heading = sloped.size() == 1 ? "In brackets: the fitted slope"
                                   : "In brackets: the fitted slope in each panel";
  }
  std::stable_partition(entries.begin(), entries.end(), [](const Entry& entry) {
    return entry.series->mark != Chart::Mark::guide;
  });
  return entries;
}

std::vector<double> column_widths(const std::vector<Label>& labels, std::size_t columns) {
  std::vector<double> widths(columns);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    widths[i % columns] =
        std::max(widths[i % columns], kSample + kAfterSample + labels[i].width() + kBetweenEntries);
  }
  return widths;
}

}  // namespace

double place_legend(const Figure& figure, FigureLayout& layout) {
  Label heading;
  const std::vector<Entry> entries = entries_of(figure, heading);
  if (entries.empty() || !figure.has_legend) return 0;
  std::vector<Label> labels;
  labels.reserve(entries.size());
  for (const auto& [series, note] : entries)
    labels.push_back(series->label.shortened(layout.width - kSample - kAfterSample - note.width()) +
                     note);

  const auto width_with = [&](std::size_t columns) {
    const std::vector<double> widths = column_widths(labels, columns);
    return std::accumulate(widths.begin(), widths.end(), -kBetweenEntries);
  };
  // The fewest rows, evenly filled.
  std::size_t rows = 1;
  const auto columns = [&] { return (labels.size() + rows - 1) / rows; };
  while (columns() > 1 && width_with(columns()) > layout.width) ++rows;

  const std::vector<Label> lines = heading.lines(layout.width, 2);
  double y = kLineHeight * static_cast<double>(rows + lines.size()) + kLineHeight / 2 + 0.1;
  const std::vector<double> widths = column_widths(labels, columns());
  double x = 0;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (i % columns() == 0) {
      x = (layout.width - width_with(columns())) / 2;
      y -= kLineHeight;
    }
    layout.samples.push_back({entries[i].series, x, x + kSample, y});
    layout.texts.push_back({labels[i], x + kSample + kAfterSample, y, PlacedText::Alignment::left});
    x += widths[i % columns()];
  }
  for (const Label& line : lines)
    layout.texts.push_back({line, layout.width / 2, y -= kLineHeight});
  return kLineHeight * static_cast<double>(rows + lines.size()) + 0.4;
}

}  // namespace unichain
