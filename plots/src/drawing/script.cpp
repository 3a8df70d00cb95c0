#include "drawing/script.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <numbers>
#include <numeric>
#include <tuple>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#ifdef UNICHAIN_HAS_GNUPLOT_IOSTREAM
#include <gnuplot-iostream.h>
#endif

#include "text/escape.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

// Colours of Okabe and Ito. The lengths of the three lists differ, so combinations repeat late,
// and dashes and marks tell the series apart in greyscale.
constexpr std::array kColours{"#0072B2", "#D55E00", "#009E73", "#000000",
                              "#CC79A7", "#E69F00", "#56B4E9"};
constexpr std::array kDashes{"solid", "(8,4)", "(2,3)", "(10,3,2,3)", "(4,3)", "(14,5)"};
constexpr std::array kMarks{7, 4, 9, 12, 2, 5, 6, 11, 8, 13, 1};
/// Light enough to show a cross.
constexpr std::array kFillColours{"#56B4E9", "#E69F00", "#009E73", "#F0E442",
                                  "#CC79A7", "#D55E00", "#0072B2", "#BBBBBB"};

constexpr std::string_view kPrelude = R"(set encoding utf8
# A width of 1 is half a point, which is the least that ICML and AAAI allow.
set border 3 lw 1
set errorbars small
set pointintervalbox 0
set clip two
unset key
# Each text is given for gnuplot's own typesetting, and then for LaTeX.
either(own, latex) = form eq 'tex' ? latex : own
)";

/// In gnuplot's words.
struct Look {
  std::string colour;
  std::string line;
  std::string mark;
};

using DataRows = std::vector<std::tuple<double, double, double, double>>;

DataRows rows_of(const Series& series) {
  DataRows rows;
  for (const Box& box : series.boxes) rows.emplace_back(box.left, box.right, box.bottom, box.top);
  if (!rows.empty()) return rows;
  for (const Chart::Point& point : series.points)
    rows.emplace_back(point.x, point.y, point.low.value_or(point.y), point.high.value_or(point.y));
  return rows;
}

/// Past the palette, hues go round the circle, and lightness alternates.
std::string fill_colour(std::size_t index, std::size_t count) {
  if (count <= kFillColours.size()) return kFillColours.at(index);
  std::string colour = "#";
  for (int channel = 0; channel < 3; ++channel) {
    const double turn =
        0.85 * static_cast<double>(index) / static_cast<double>(count) - channel / 3.0;
    colour += fmt::format("{:02X}", std::lround((index % 2 == 0 ? 135 : 180) +
                                                75 * std::cos(2 * std::numbers::pi * turn)));
  }
  return colour;
}

bool has_line(const Series& series) {
  return series.mark != Chart::Mark::points && series.points.size() > 1;
}

bool has_marks(const Series& series) {
  return series.mark == Chart::Mark::line_and_points || !has_line(series);
}

class ScriptWriter {
 public:
  ScriptWriter(const Figure& figure, const House& house) : figure_(figure), house_(house) {
    for (const std::vector<Panel>& row : figure.rows) {
      for (const Panel& panel : row) {
        for (const Series& series : panel.series) all_.push_back(&series);
      }
    }
    for (const Series* series : all_) {
      if (house.styles.contains(series->name))
        styles_[series->name] = house.styles.at(series->name);
    }
    for (const Series* series : all_) {
      if (series->mark == Chart::Mark::guide) {
        guides_.try_emplace(series->name, guides_.size());
      } else if (series->colour.empty() && !series->boxes.empty()) {
        fills_.try_emplace(series->name, fills_.size());
      } else if (series->colour.empty()) {
        styles_.try_emplace(series->name, unused_style());
      }
    }
  }

  const std::vector<const Series*>& all_series() const { return all_; }

  std::string commands(const SizedFigure& form) const {
    const FigureLayout& layout = form.layout;
    std::string script =
        "\ndo for [form in 'pdf png svg tex'] {\n" + terminals(form) + "set multiplot\n";
    for (const PlacedText& placed : layout.texts) {
      using Alignment = PlacedText::Alignment;
      script += fmt::format("set label {} at {} {}\n", text(placed.label),
                            position(layout, placed.x, placed.y),
                            placed.alignment == Alignment::left      ? "left"
                            : placed.alignment == Alignment::upwards ? "center rotate by 90"
                                                                     : "center");
    }
    for (const PlacedSample& sample : layout.samples) script += sample_commands(layout, sample);
    for (const PlacedPanel& placed : layout.panels) {
      const Box& frame = placed.frame;
      script += fmt::format(
          "set margins at screen {:.5f}, at screen {:.5f}, at screen {:.5f}, at screen {:.5f}\n",
          frame.left / layout.width, frame.right / layout.width, frame.bottom / layout.height,
          frame.top / layout.height);
      script += axis_commands("x", placed.x) + axis_commands("y", placed.y) + plot_command(placed) +
                "unset label; unset arrow; unset object; unset logscale; unset nonlinear x; "
                "unset nonlinear y\n";
    }
    return script + "unset multiplot\nunset output\n}\n";
  }

 private:
  /// The first whose colour no other series has, where there is one.
  std::size_t unused_style() const {
    const auto is_free = [&](std::size_t style) {
      return std::ranges::none_of(styles_, [&](const auto& other) {
        return style < kColours.size() ? other.second % kColours.size() == style
                                       : other.second == style;
      });
    };
    std::size_t style = 0;
    while (!is_free(style)) ++style;
    return style;
  }

  Look look_of(const Series& series) const {
    if (series.mark == Chart::Mark::guide) {
      return {
          "'#666666'",
          fmt::format("lw 1.1 dt {}", kDashes.at((1 + guides_.at(series.name)) % kDashes.size())),
          "pt 1 ps size"};
    }
    if (!series.colour.empty()) return {"'" + series.colour + "'", "", "pt 2 ps 0.7*size"};
    if (!series.boxes.empty())
      return {"'" + fill_colour(fills_.at(series.name), fills_.size()) + "'"};
    const std::size_t style = styles_.at(series.name);
    return {
        fmt::format("'{}'", kColours.at(style % kColours.size())),
        fmt::format("lw {} dt {}", series.is_thin ? 1 : 1.6, kDashes.at(style % kDashes.size())),
        fmt::format("pt {} ps size", kMarks.at(style % kMarks.size()))};
  }

  /// gnuplot reads a tick's label as a format, so there `percent` is doubled.
  std::string text(const Label& label, const char* percent = "%") const {
    const auto quoted = [&](const std::string& words) {
      return gnuplot_string(boost::replace_all_copy(words, "%", percent));
    };
    const std::string own = label.enhanced(figure_.venue);
    std::string drawable = own;
    for (const char32_t c : house_.undrawable) boost::replace_all(drawable, utf8({&c, 1}), "□");
    // gnuplot takes a leading group for the arguments of its own \makebox.
    const std::string latex = (label.latex().starts_with('{') ? "\\relax" : "") + label.latex();
    const std::string either = latex == drawable
                                   ? quoted(drawable)
                                   : fmt::format("either({}, {})", quoted(drawable), quoted(latex));
    // An SVG file is set in its reader's fonts.
    return drawable == own ? either : fmt::format("(form eq 'svg' ? {} : {})", quoted(own), either);
  }

  static std::string position(const FigureLayout& layout, double x, double y) {
    return fmt::format("screen {:.5f},{:.5f}", x / layout.width, y / layout.height);
  }

  std::string terminals(const SizedFigure& form) const {
    const double size = figure_.venue.font_size;
    // The PDF terminals cut a size down to whole points.
    const double width = (form.layout.width * size + 1e-3) / kPointsPerInch;
    const double height = (form.layout.height * size + 1e-3) / kPointsPerInch;
    std::vector<std::string> header;
    for (const std::string& line :
         split(R"(\ifdefined\CurrentFilePath\expandafter\edef\csname Ginput@path\endcsname)"
               "{{\\CurrentFilePath/}}\\fi\n" +
                   latex_setup(figure_.venue),
               '\n'))
      header.push_back(gnuplot_string(line));
    return fmt::format(
        "if (form eq 'pdf') {{\n"
        "  set terminal pdfcairo enhanced size {0:.6f}in,{1:.6f}in font 'DejaVu Sans,{2:g}' "
        "fontscale 0.75\n  size = {3:g}\n}}\n"
        "if (form eq 'png') {{\n"
        "  set terminal pngcairo enhanced size {4:.0f},{5:.0f} font 'DejaVu Sans,{2:g}' "
        "fontscale 3.125 linewidth 4 dashlength 1\n  size = 5.5 * {3:g}\n}}\n"
        "if (form eq 'svg') {{\n"
        "  set terminal svg enhanced size {6:.0f},{7:.0f} font 'DejaVu Sans,{8:g}' linewidth 2 "
        "dashlength 1 background 'white'\n  size = 1.75 * {3:g}\n}}\n"
        "if (form eq 'tex') {{\n"
        "  set terminal cairolatex pdf colour size {0:.6f}in,{1:.6f}in font ',{2:g}' "
        "fontscale 0.75 linewidth 2 header {9}\n  size = {3:g}\n}}\n"
        "set output '{10}' . (form eq 'tex' ? '-tex.' : '.') . form\n",
        width, height, size, size / 20, 300 * width, 300 * height, 144 * width, 144 * height,
        2 * size, join(header, " . \"\\n\" . "), form.name);
  }

  std::string sample_commands(const FigureLayout& layout, const PlacedSample& sample) const {
    const Series& series = *sample.series;
    const Look look = look_of(series);
    if (!series.boxes.empty()) {
      return fmt::format("set object rectangle from {} to {} fc {} fs solid noborder noclip\n",
                         position(layout, sample.right - 1.4, sample.y - 0.4),
                         position(layout, sample.right, sample.y + 0.4), look.colour);
    }
    std::string commands;
    if (has_line(series)) {
      commands += fmt::format("set arrow from {} to {} nohead lc {} {}\n",
                              position(layout, sample.left, sample.y),
                              position(layout, sample.right, sample.y), look.colour, look.line);
    }
    if (has_marks(series)) {
      commands += fmt::format("set label '' at {} point {} lc {}\n",
                              position(layout, std::midpoint(sample.left, sample.right), sample.y),
                              look.mark, look.colour);
    }
    return commands;
  }

  std::string axis_commands(std::string_view name, const AxisLayout& axis) const {
    std::vector<std::string> ticks;
    ticks.reserve(axis.ticks.size());
    for (const auto& [value, label] : axis.ticks)
      ticks.push_back(fmt::format("{} {:.12e}", text(label, "%%"), value));
    std::string commands =
        fmt::format("set {}range [{:.12e}:{:.12e}]\n", name, axis.low, axis.high);
    if (axis.warp == AxisLayout::Warp::log) commands += fmt::format("set logscale {}\n", name);
    if (axis.warp == AxisLayout::Warp::asinh) {
      commands += fmt::format("set nonlinear {0} via asinh({0}/{1:e}) inverse {1:e}*sinh({0})\n",
                              name, axis.knee);
    }
    return commands + fmt::format("set {}tics nomirror out scale 0.5 offset {} ({})\n", name,
                                  name == "x" ? "0,0.25" : "0.5,0", join(ticks));
  }

  std::string plot_command(const PlacedPanel& placed) const {
    std::vector<std::string> below;
    std::vector<std::string> above;
    // An interval that leaves the axis ends at its edge.
    const auto [bottom, top] = std::minmax(placed.y.low, placed.y.high);
    const std::string ends =
        fmt::format("($3 > {0:e} ? $3 : {0:e}):($4 < {1:e} ? $4 : {1:e})", bottom, top);
    bool has_boxes = false;
    for (const Series& series : placed.panel->series) {
      const Look look = look_of(series);
      const std::string data = fmt::format("$s{}", std::ranges::find(all_, &series) - all_.begin());
      if (!series.boxes.empty()) {
        has_boxes = true;
        below.push_back(fmt::format("{} using 1:3:1:2:3:4 with boxxyerror fs solid noborder lc {}",
                                    data, look.colour));
        continue;
      }
      if (std::ranges::any_of(series.points,
                              [](const auto& point) { return point.low.has_value(); })) {
        below.push_back(
            has_marks(series)
                ? fmt::format("{} using 1:2:{} with yerrorbars ps 0 lw 1 lc {}", data, ends,
                              look.colour)
                : fmt::format(
                      "{} using 1:{} with filledcurves fs transparent solid 0.16 noborder lc {}",
                      data, ends, look.colour));
      }
      const std::string style = !has_line(series)   ? "points " + look.mark
                                : has_marks(series) ? "linespoints " + look.line + " " + look.mark
                                                    : "lines " + look.line;
      above.push_back(fmt::format("{} with {} lc {}", data, style, look.colour));
    }
    below.insert(below.end(), above.begin(), above.end());
    return (has_boxes ? "unset grid\nplot " : "set grid lt 1 lc '#eeeeee' lw 1\nplot ") +
           join(below, ", \\\n     ") + "\n";
  }

  const Figure& figure_;
  const House& house_;
  std::vector<const Series*> all_;
  std::map<std::string, std::size_t> styles_;
  std::map<std::string, std::size_t> guides_;
  std::map<std::string, std::size_t> fills_;
};

}  // namespace

void write_script(const Figure& figure, const std::vector<SizedFigure>& forms, const House& house,
                  const std::filesystem::path& path) {
#ifdef UNICHAIN_HAS_GNUPLOT_IOSTREAM
  std::FILE* const file = std::fopen(path.c_str(), "we");
  if (file == nullptr) throw OutputError("cannot write " + path.string());
  // The stream closes the file.
  gnuplotio::Gnuplot script(file);
  const auto send = [&](const DataRows& rows) { script.send1d(rows); };
#else
  std::ofstream script(path);
  const auto send = [&](const DataRows& rows) {
    for (const auto& [a, b, c, d] : rows) script << fmt::format("{} {} {} {}\n", a, b, c, d);
    script << "e\n";
  };
#endif
  script << "# Run `gnuplot " << figure.name << ".gp` in this folder to draw it again.\n"
         << kPrelude;
  const ScriptWriter writer(figure, house);
  for (std::size_t i = 0; i < writer.all_series().size(); ++i) {
    script << "$s" << i << " << e\n";
    send(rows_of(*writer.all_series()[i]));
  }
  for (const SizedFigure& form : forms) script << writer.commands(form);
  if (!script.flush()) throw OutputError("cannot write " + path.string());
}

}  // namespace unichain
