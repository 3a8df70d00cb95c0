#include "drawing/draw.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>

#include <fmt/format.h>

#include "text/escape.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/files.hpp"
#include "unichain/support/process.hpp"
#include "unichain/support/text.hpp"
#include "unichain/support/tree.hpp"

namespace unichain {
namespace {

constexpr double kTwoColumnInches = 6.8;

std::string axis_cell(const PanelAxis& axis, double value) {
  const bool named = value >= 0 && value < static_cast<double>(axis.categories.size());
  return named ? axis.categories[static_cast<std::size_t>(value)] : number_cell(value);
}

std::string bytes_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// gnuplot cuts a page down to whole points. The entry keeps its length, since a PDF file's parts
/// are found by their offsets.
void set_page_width(const std::filesystem::path& path, double points) {
  std::string pdf = bytes_of(path);
  constexpr std::string_view kEntry = "/MediaBox [ ";
  const std::size_t first = pdf.rfind(kEntry);
  if (first == std::string::npos) return;
  const std::size_t length = pdf.find('/', first + 1) - first;
  const std::string height = split(pdf.substr(first + kEntry.size(), length), ' ').at(3);
  const std::string entry = fmt::format("/MediaBox[0 0 {:.7g} {}]", points, height);
  if (entry.size() > length) return;
  pdf.replace(first, length, fmt::format("{:<{}}", entry, length));
  write_text_file(path, pdf, Durability::buffered);
}

}  // namespace

bool has_identity_font(const std::filesystem::path& pdf) {
  return bytes_of(pdf).find("/Identity-H") != std::string::npos;
}

std::string figure_csv(const Figure& figure) {
  std::vector<std::vector<std::string>> rows{
      {"row", "column", "series", "x", "y", "low", "high", "value"}};
  bool has_values = false;
  for (std::size_t row = 0; row < figure.rows.size(); ++row) {
    for (std::size_t column = 0; column < figure.rows[row].size(); ++column) {
      const Panel& panel = figure.rows[row][column];
      for (const Series& series : panel.series) {
        has_values |= !series.values.empty();
        for (std::size_t i = 0; i < series.points.size(); ++i) {
          const Chart::Point& point = series.points[i];
          rows.push_back({std::to_string(row + 1), std::to_string(column + 1), series.name,
                          axis_cell(panel.x, point.x), axis_cell(panel.y, point.y),
                          number_cell(point.low), number_cell(point.high),
                          series.values.empty() ? "" : number_cell(series.values[i])});
        }
      }
    }
  }
  const bool is_single = figure.rows.size() == 1 && figure.rows[0].size() == 1;
  if (is_single) {
    rows[0][3] = figure.rows[0][0].x.label.plain();
    rows[0][4] = figure.rows[0][0].y.label.plain();
  }
  std::string text;
  for (const std::vector<std::string>& cells : rows)
    append_csv_row({cells.begin() + (is_single ? 2 : 0), cells.end() - (has_values ? 0 : 1)}, text);
  return text;
}

std::set<char32_t> undrawable_characters(std::span<const Figure* const> figures) {
  std::set<char32_t> characters;
  for (const Figure* figure : figures) {
    const FigureLayout layout =
        lay_out(*figure, figure->has_wide_form ? kTwoColumnInches : figure->venue.width);
    std::string text;
    for (const PlacedText& placed : layout.texts) text += placed.label.plain();
    for (const PlacedPanel& placed : layout.panels)
      text += join(placed.panel->x.categories) + join(placed.panel->y.categories);
    for (const char32_t c : code_points(text)) characters.insert(c);
  }
  // DejaVu Sans, which the figures are set in, has these blocks whole.
  std::erase_if(characters, [](char32_t c) {
    return c < 0x2E0 || (c >= U'α' && c <= U'ω') || (c >= 0x2000 && c < 0x2065) ||
           (c >= 0x2074 && c < 0x208F) || c == U'⁰' || (c >= 0x2190 && c < 0x2300) ||
           !run_program({"fc-list", fmt::format(":charset={:x}", unsigned{c})}).out.empty();
  });
  return characters;
}

void draw_figure(const Figure& figure, const House& house, OwnFiles& files) {
  std::vector<SizedFigure> forms{{figure.name, lay_out(figure, figure.venue.width)}};
  if (figure.has_wide_form)
    forms.push_back({figure.name + "-wide", lay_out(figure, kTwoColumnInches)});
  const std::filesystem::path folder = files.folder() / "figures";
  const std::string script = figure.name + ".gp";
  const auto latex_of = [](const SizedFigure& form) { return "figures/" + form.name + "-tex.tex"; };

  write_script(figure, forms, house, folder / (script + ".new"));
  if (!files.write("figures/" + script, read_text_file(folder / (script + ".new"))) ||
      std::ranges::any_of(forms,
                          [&](const SizedFigure& form) { return files.is_edited(latex_of(form)); }))
    return;
  write_text_file(folder / (figure.name + ".csv"), figure_csv(figure), Durability::buffered);
  for (const SizedFigure& form : forms) files.forget(latex_of(form));
  // Cairo 1.18 otherwise compresses the entry that set_page_width() mends.
  const ProgramResult result = run_program(
      {"/usr/bin/env", "CAIRO_DEBUG_PDF=1", "gnuplot", "--default-settings", script}, folder);
  if (!result.has_started()) {
    throw OutputError(
        "drawing needs gnuplot on PATH. Get it with `conda install -c conda-forge gnuplot` or "
        "`sudo apt install gnuplot-nox`");
  }
  if (result.status != 0) {
    throw OutputError(fmt::format("gnuplot failed on {} with status {}: {}",
                                  (folder / script).string(), result.status, trim(result.err)));
  }
  for (const SizedFigure& form : forms) {
    files.note(latex_of(form));
    set_page_width(folder / (form.name + ".pdf"), form.layout.width * figure.venue.font_size);
  }
}

}  // namespace unichain
