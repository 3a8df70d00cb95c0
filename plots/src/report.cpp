#include "unichain/plots/report.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "drawing/draw.hpp"
#include "sections.hpp"
#include "text/escape.hpp"
#include "unichain/experiments/parallel.hpp"
#include "unichain/support/files.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

Stored chosen_part(Stored stored, const PlotRequest& request) {
  if (request.models.empty() && request.learners.empty()) return stored;
  Selection selection;
  for (const std::string& label : request.models) selection.models.push_back({label});
  for (const std::string& label : request.learners) selection.learners.push_back({label});
  stored.cells = select_cells(stored.cells, selection);
  return stored;
}

std::vector<FigureText> given_files(const PlotRequest& request) {
  std::vector<FigureText> given;
  for (const std::filesystem::path& path : request.figure_files)
    given.push_back({path.string(), read_text_file(path)});
  for (const std::string& text : request.figure_texts) given.push_back({"figure", text});
  return given;
}

/// The names that the user chose come first.
void name_files(std::vector<Section>& sections, const Section& requested) {
  std::set<std::string> tables;
  std::set<std::string> figures;
  for (const PaperTable& table : requested.tables) tables.insert(lower_case(table.name));
  for (const Figure& figure : requested.figures) figures.insert(lower_case(figure.name));
  for (Section& section : sections) {
    for (PaperTable& table : section.tables) table.name = unused_slug(table.name, tables);
    for (Figure& figure : section.figures) {
      // Another figure's forms must not share this one's name.
      const std::string stem = slug(figure.name);
      figure.name = unused_slug(
          stem.ends_with("-wide") || stem.ends_with("-tex") ? stem + " 1" : figure.name, figures);
    }
  }
}

std::string undrawable_warning(const std::set<char32_t>& characters) {
  return "no installed font has " +
         in_quotes(utf8(std::u32string(characters.begin(), characters.end()))) +
         ", so the PDF and PNG figures show a box for each; install a font that has them";
}

}  // namespace

PlotResult plot(const PlotRequest& request, const Control& control) {
  require_thread_limit(request.threads);
  const std::filesystem::path& folder = request.folder;
  const Results all = load_results(folder);
  const Stored stored{folder, cells_with_runs(all), all.exhibits};
  const Stored chosen = chosen_part(stored, request);
  PlotResult report{.page = folder / "index.html", .warnings = all.warnings};
  for (const CellResults* cell : chosen.cells) {
    for (const std::string& warning : cell->model.warnings)
      add_once(report.warnings, cell->model.label + ": " + warning);
  }

  OwnFiles files(folder);
  Section requested = requested_section(given_files(request), stored, files, report.warnings);
  std::vector<Section> sections = default_sections(chosen);
  name_files(sections, requested);
  if (!requested.commands.empty()) sections.insert(sections.begin(), std::move(requested));

  make_folder(folder / "tables");
  make_folder(folder / "figures");
  std::vector<const Figure*> figures;
  for (const Section& section : sections) {
    for (const PaperTable& table : section.tables) {
      report.tables.push_back(folder / "tables" / (table.name + ".tex"));
      files.write("tables/" + table.name + ".tex", latex_table(table));
      files.write("tables/" + table.name + ".md", markdown_table(table));
    }
    for (const Figure& figure : section.figures) {
      figures.push_back(&figure);
      report.figures.push_back(folder / "figures" / (figure.name + ".pdf"));
    }
  }
  House house;
  for (const CellResults& cell : all.cells)
    house.styles.try_emplace(cell.label, house.styles.size());
  try {
    house.undrawable = undrawable_characters(figures);
    const auto draw = [&](std::size_t index) { draw_figure(*figures[index], house, files); };
    for_each_in_parallel(figures.size(), request.threads, draw, control, "drawing");
  } catch (const OutputError& error) {
    control.throw_if_stopped();
    throw OutputError(
        fmt::format("{}. The results are kept: once that is mended, run `unichain plot {}`",
                    error.what(), shell_word(folder.string())));
  }
  if (!house.undrawable.empty()) report.warnings.push_back(undrawable_warning(house.undrawable));
  for (const Figure* figure : figures) {
    if (figure->venue.forbids_identity_fonts &&
        has_identity_font(folder / "figures" / (figure->name + ".pdf")))
      report.warnings.push_back(
          fmt::format("{0}.pdf needs an Identity-H font for one of its characters, which this "
                      "venue forbids; use {0}-tex.tex",
                      figure->name));
  }
  for (const std::string& warning : files.warnings()) report.warnings.push_back(warning);
  for (const std::string& warning : report.warnings) control.warn(warning);
  write_text_file(folder / "details.html", details_page(sections, folder / "figures"),
                  Durability::buffered);
  write_text_file(report.page, first_page(sections, report.warnings, folder / "figures"),
                  Durability::buffered);
  return report;
}

Record document_of(const PlotResult& result) {
  return {{"page", result.page},
          {"figures", result.figures},
          {"tables", result.tables},
          {"warnings", result.warnings},
          unnamed(fmt::format("Wrote {} figures and {} tables. Open {}", result.figures.size(),
                              result.tables.size(), result.page.string()))};
}

}  // namespace unichain
