#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <fmt/format.h>

#include "sections.hpp"
#include "text/escape.hpp"
#include "unichain/support/files.hpp"
#include "unichain/support/version.hpp"

namespace unichain {
namespace {

constexpr std::size_t kMostLeadingFigures = 8;

constexpr std::string_view kPageHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>unichain results</title>
<style>
body { font: 16px/1.45 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem; color: #1a1a1a; overflow-wrap: break-word }
h2 { border-bottom: 1px solid #ccc; margin-top: 2.5rem }
sup, sub { line-height: 0 }
p, .findings { max-width: 48rem }
.findings { padding-left: 1.2rem }
.findings li { margin-bottom: .4rem }
.table { overflow-x: auto; margin-bottom: 1rem }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
caption { text-align: left; font-weight: bold; padding: 2px 10px }
th, td { padding: 2px 10px; text-align: left; vertical-align: top }
th { border-bottom: 1px solid #444; vertical-align: bottom }
th:not([colspan="1"]) { text-align: center }
.head, .tail, .spread { white-space: pre }
.head { text-align: right; padding-right: 0 }
.tail { padding-left: 0; padding-right: 0 }
.spread { padding-left: 0; color: #555 }
.best { font-weight: bold }
tr:nth-child(even) td { background: #f5f5f5 }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr)); gap: 1.5rem; margin: 1rem 0 }
.broad { grid-column: 1 / -1 }
details { margin-top: .6rem }
summary { cursor: pointer }
figure { margin: 0; min-width: 0 }
img { width: 100% }
figcaption, .note { font-size: 13px; color: #555; max-width: 48rem }
pre { background: #f5f5f5; padding: .5rem; white-space: pre-wrap }
.warning { border-left: 4px solid #D55E00; padding-left: .6rem }
</style>
)";

std::string base64(const std::string& bytes) {
  namespace iterators = boost::archive::iterators;
  using Encoder = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  return std::string(Encoder(bytes.data()), Encoder(bytes.data() + bytes.size())) +
         std::string((3 - bytes.size() % 3) % 3, '=');
}

std::string html_figure(const Figure& figure, const std::filesystem::path& folder) {
  const std::filesystem::path drawing = folder / (figure.name + ".svg");
  if (!figure.is_on_page || !std::filesystem::exists(drawing)) return "";
  return fmt::format(
      R"(<figure{0}><img alt="{1}" style="max-width: {2:.3g}rem" src="data:image/svg+xml;base64,{3}">)"
      "\n<figcaption>{4} <a href=\"figures/{5}.pdf\">{5}.pdf</a></figcaption></figure>\n",
      figure.venue.width > 4 ? R"( class="broad")" : "", html_text(figure.name),
      9 * figure.venue.width, base64(read_text_file(drawing)), figure.caption.html(), figure.name);
}

std::string folded(const std::string& summary, const std::string& body) {
  return "<details><summary>" + summary + "</summary>\n" + body + "</details>\n";
}

std::string html_tables(const Section& section) {
  std::string html;
  for (const PaperTable& table : section.tables) {
    html +=
        folded("Table: " + table.title.html(),
               fmt::format("<p class=\"note\">{0} <a href=\"tables/{1}.tex\">{1}.tex</a></p>\n{2}",
                           table.caption.html(), table.name, html_table(table)));
  }
  if (section.settings) html += folded("Settings", html_table(*section.settings));
  std::string commands;
  for (const std::string& command : section.commands) commands += html_text(command) + "\n";
  return html + folded("Commands", "<pre>" + commands + "</pre>");
}

std::string in_grid(const std::string& figures) {
  return "<div class=\"figures\">\n" + figures + "</div>\n";
}

std::string whole_page(const std::string& body) {
  return fmt::format("{}{}<p class=\"note\">Drawn by unichain {}.</p>\n</html>\n", kPageHead, body,
                     version());
}

/// What the sections have to say to one question. `drawn` gathers the figures of the whole page.
std::string answer_to(Section::Question question, std::span<const Section> sections,
                      const std::filesystem::path& folder, std::vector<const Figure*>& drawn) {
  std::string findings;
  std::string figures;
  for (std::size_t i = 0; i < sections.size(); ++i) {
    const Section& section = sections[i];
    if (section.question != question) continue;
    for (const Label& finding : section.findings) findings += "<li>" + finding.html() + "\n";
    if (!section.findings.empty())
      findings += fmt::format("<a href=\"details.html#part-{}\">Details</a>\n", i + 1);
    for (const Figure& figure : section.figures) {
      const std::string html = figure.is_leading && drawn.size() < kMostLeadingFigures
                                   ? html_figure(figure, folder)
                                   : "";
      if (!html.empty()) drawn.push_back(&figure);
      figures += html;
    }
  }
  return (findings.empty() ? "" : "<ul class=\"findings\">\n" + findings + "</ul>\n") +
         (figures.empty() ? "" : in_grid(figures));
}

std::string files_for_print(std::span<const Figure* const> figures) {
  std::string html =
      "<p>Each figure is ready for print, as a PDF or with its text set by your paper's LaTeX. A "
      "figure file picks other panels and a venue's width: see <code>unichain plot "
      "--help</code>.</p>\n<ul class=\"findings\">\n";
  for (const Figure* figure : figures)
    html += fmt::format(
        R"(<li>{0}: <a href="figures/{0}.pdf">PDF</a>, <a href="figures/{0}-tex.tex">LaTeX</a>, <a href="figures/{0}.csv">numbers</a>)"
        "\n",
        figure->name);
  return html +
         "<li><a href=\"details.html\">All the figures and tables</a>, with the commands that made "
         "them\n</ul>\n";
}

}  // namespace

std::string first_page(std::span<const Section> sections, std::span<const std::string> warnings,
                       const std::filesystem::path& figure_folder) {
  using enum Section::Question;
  std::string html = "<h1>unichain results</h1>\n";
  for (const std::string& warning : warnings)
    html += "<p class=\"warning\">" + html_text(warning) + "</p>\n";
  // The figures that the user asked for have the first claim on the room.
  std::vector<const Figure*> drawn;
  const std::string asked = answer_to(figures, sections, figure_folder, drawn);
  if (const std::string answer = answer_to(bounds, sections, figure_folder, drawn); !answer.empty())
    html += "<h2>Do the bounds hold?</h2>\n" + answer;
  if (const std::string answer = answer_to(regret, sections, figure_folder, drawn); !answer.empty())
    html +=
        "<h2>What is the true regret?</h2>\n<p>Regret is the reward that a run loses against the "
        "exact constrained optimum, and violation is how far it misses a bound in total. The "
        "<i>scaled excess</i> adds their positive parts, in units where each signal is at most "
        "1.</p>\n" +
        answer;
  return whole_page(html + "<h2>Which figures go in the paper?</h2>\n" + asked +
                    files_for_print(drawn));
}

std::string details_page(std::span<const Section> sections,
                         const std::filesystem::path& figure_folder) {
  std::string contents;
  std::string body;
  for (const Section& section : sections) {
    const auto number = &section - sections.data() + 1;
    contents += fmt::format("<li><a href=\"#part-{}\">{}</a>\n", number, html_text(section.title));
    std::string figures;
    for (const Figure& figure : section.figures) figures += html_figure(figure, figure_folder);
    body += fmt::format("<h2 id=\"part-{}\">{}</h2>\n", number, html_text(section.title)) +
            html_tables(section) + in_grid(figures);
  }
  return whole_page(
      "<h1>All the figures and tables</h1>\n<p><a href=\"index.html\">Back to the "
      "findings</a></p>\n<nav><ol>\n" +
      contents + "</ol></nav>\n" + body);
}

}  // namespace unichain
