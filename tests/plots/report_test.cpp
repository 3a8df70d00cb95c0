#include "unichain/plots/report.hpp"

#include <filesystem>
#include <string>

#include "support/expect.hpp"
#include "support/paths.hpp"
#include "tables/table.hpp"
#include "text/escape.hpp"
#include "unichain/experiments/exhibits.hpp"
#include "unichain/support/files.hpp"

namespace unichain::testing {
namespace {

const std::string kAwkwardName = "=a\"b'`touch ran`$x_1%<script>/../é";

Exhibit awkward_exhibit() {
  const Chart chart{
      .id = "../../" + kAwkwardName,
      .title = kAwkwardName,
      .caption = kAwkwardName,
      .x = {kAwkwardName},
      .y = {.label = "regret", .logarithmic = true},
      .series = {{kAwkwardName, Chart::Mark::line_and_points, {{1, -100}, {2, 0}, {3, 1000}}}}};
  return {kAwkwardName,
          "unichain",
          {{kAwkwardName, kAwkwardName, "", {{shown("name", kAwkwardName), shown("value", -1.5)}}}},
          {chart}};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(report)

BOOST_AUTO_TEST_CASE(each_language_gets_its_own_escapes) {
  BOOST_TEST(html_text("<a&\">") == "&#60;a&#38;&#34;&#62;");
  BOOST_TEST(latex_text("a_b%$&") == "a\\_b\\%\\$\\&");
  expect_contains(latex_table(paper_table({.rows = {{shown("a", "x --1"), shown("b", "-1 ± 2")}}})),
                  {"x -{}-1 & {$-1$}&{${}.0$}&{$\\,{\\pm}\\,$}{$2.0$}"});
  BOOST_TEST(markdown_text("a|b") == "a\\|b");
  BOOST_TEST(gnuplot_string("`ls`").find('`') == std::string::npos);
}

BOOST_AUTO_TEST_CASE(names_stay_text_and_no_file_leaves_the_folder) {
  const ScratchFolder scratch;
  const std::filesystem::path folder = scratch / "a/b";
  store_exhibit(folder, awkward_exhibit());
  const PlotResult report = plot({folder});
  for (const auto& entry : std::filesystem::recursive_directory_iterator(scratch.path())) {
    BOOST_TEST(entry.path().filename() != "ran");
    BOOST_TEST((entry.is_directory() || entry.path().string().starts_with(folder.string())));
  }
  const std::string page = read_text_file(report.page);
  BOOST_TEST(page.find("<script>") == std::string::npos);
  expect_contains(page, {html_text(kAwkwardName)});
  std::filesystem::path figure = report.figures.at(0);
  for (const char* extension : {".pdf", ".svg", ".png", ".csv", ".gp"})
    BOOST_TEST(std::filesystem::file_size(figure.replace_extension(extension)) > 0U);
  expect_contains(read_text_file(figure.replace_extension(".svg")), {"`touch ran`$x_1%&lt;script"});
}

BOOST_AUTO_TEST_CASE(a_logarithmic_axis_keeps_negative_values) {
  const ScratchFolder scratch;
  store_exhibit(scratch.path(), awkward_exhibit());
  std::filesystem::path figure = plot({scratch.path()}).figures.at(0);
  const std::string drawing = read_text_file(figure.replace_extension(".svg"));
  std::size_t marks = 0;
  for (std::size_t at = 0;
       (at = drawing.find("<use xlink:href='#gpPt", at + 1)) != std::string::npos;)
    marks += drawing.substr(at, 60).find("translate") != std::string::npos ? 1 : 0;
  // Three points, and one in the legend.
  BOOST_TEST(marks == 4U);
}

BOOST_AUTO_TEST_CASE(a_spreadsheet_takes_no_name_for_a_formula) {
  BOOST_TEST(to_csv({.rows = {{shown("a", "=1+1"), shown("b", -1.5)}}}) == "a,b\n'=1+1,-1.5\n");
}

BOOST_AUTO_TEST_CASE(a_folder_without_results_is_refused) {
  const ScratchFolder scratch;
  expect_error([&] { plot({scratch.path()}); }, {"manifest.json"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
