#include <cmath>

#include "drawing/axis.hpp"
#include "support/expect.hpp"
#include "tables/table.hpp"
#include "unichain/support/random.hpp"

namespace unichain::testing {
namespace {

std::vector<std::string> texts_of(const std::vector<std::optional<Estimate>>& numbers) {
  const TableColumn column = number_column(numbers, {.exponent = common_exponent(numbers)});
  std::vector<std::string> texts{column.unit.plain()};
  for (const TableEntry& entry : column.entries)
    texts.push_back(entry.head.plain() + "|" + (entry.tail + entry.spread).plain());
  return texts;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(text)

BOOST_AUTO_TEST_CASE(a_label_is_latex_only_when_it_is_said_to_be) {
  BOOST_TEST(Label("$T_max$").latex() == R"(\$T\_max\$)");
  BOOST_TEST(Label("a_b^{c}").enhanced() == R"(a\_b\^\{c\})");
  const Label formula = Label::of_latex(R"($\lambda^*_t \le \sqrt{T}$ at 95\%)");
  BOOST_TEST(formula.plain() == "λ*_t ≤ √T at 95%");
  BOOST_TEST(typeset("log₂ T_max").latex() == R"({$\log_2$} {$T_{\max}$})");
  BOOST_TEST(typeset("T_max").html() == "<i>T</i><sub>max</sub>");
  for (const char* broken : {"$x", "{x", "x}", "a_b", "50%", "$x^"})
    expect_error([&] { Label::of_latex(broken); }, {"LaTeX"});
}

BOOST_AUTO_TEST_CASE(broken_lines_fit_their_room_and_lose_no_letter) {
  Random random(1, Stream::resampling);
  for (int trial = 0; trial < 200; ++trial) {
    std::string text = "x";
    for (int i = 0; i < 40; ++i) text += "Wmil x"[random.below(6)];
    const double room = 2 + 10 * random.uniform();
    std::string kept;
    for (const Label& line : Label(text).lines(room, 100)) {
      BOOST_TEST(line.width() <= room + 1e-9);
      kept += line.plain();
    }
    std::erase(kept, ' ');
    std::erase(text, ' ');
    BOOST_TEST(kept == text);
  }
}

BOOST_AUTO_TEST_CASE(numbers_part_at_the_point_and_end_where_their_interval_does) {
  BOOST_TEST(
      texts_of({Estimate{0.01234, 0.01124, 0.01344}, Estimate{0.00023, 0.000144, 0.000316},
                Estimate{-1e-7, -9.31e-5, 9.29e-5}, std::nullopt}) ==
          (std::vector<std::string>{"(×10⁻³)", "12| ± 1", "0|.23 ± 0.09", "0|.000 ± 0.093", "|"}),
      boost::test_tools::per_element());
  BOOST_TEST(texts_of({Estimate{0.5, 0.4, 0.9}, Estimate{0.0996}}) ==
                 (std::vector<std::string>{"", "0|.50 [0.40, 0.90]", "0|.10"}),
             boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(an_axis_holds_every_value_and_its_ticks_lie_on_it) {
  Random random(2, Stream::resampling);
  for (int trial = 0; trial < 3000; ++trial) {
    AxisValues values;
    const double size = std::pow(10, 40 * random.uniform() - 20);
    for (std::uint64_t i = 0; i <= random.below(5); ++i) {
      values.centres.push_back(size * std::pow(10, 4 * random.normal()) *
                               (random.below(4) == 0 ? -1 : 1));
    }
    const AxisLayout axis = lay_out_axis({.scale = static_cast<PanelAxis::Scale>(trial % 2)},
                                         values, Direction::up, 12);
    for (const double value : values.centres) BOOST_TEST(std::abs(axis.share(value) - 0.5) < 0.5);
    BOOST_TEST(!axis.ticks.empty());
    for (const Tick& tick : axis.ticks)
      BOOST_TEST(std::abs(axis.share(tick.value) - 0.5) < 0.5 + 1e-6);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
