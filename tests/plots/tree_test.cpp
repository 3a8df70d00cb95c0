#include "unichain/support/tree.hpp"

#include <stdexcept>

#include "support/expect.hpp"
#include "tables/table.hpp"

namespace unichain::testing {
namespace {

DataTable table_for_every_medium() {
  return {"id",
          "Title",
          "Caption.",
          {{named("name", "é<b>"), {"mean", Estimate{2, 1.5, 2.5}, "mean/T"}, shown("gap", {})},
           {named("name", "=1"), {"mean", 1.0 / 3, "mean/T"}, shown("gap", {})},
           {{"hidden", true}}}};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(tree)

BOOST_AUTO_TEST_CASE(programs_get_the_keys_and_readers_the_labels) {
  const Record record{{"optimum", Amount{0.8, 6, "4/5"}, "the optimum"},
                      {"count", std::size_t{3}},
                      named("none", std::optional<double>()),
                      shown("P", std::vector<Datum::List>{{"1/2", "1/2"}, {0.0, 1.0}}),
                      unnamed("A\x1b sentence."),
                      shown("Section", Record{named("met", false)})};
  BOOST_TEST(to_json(record) == R"({"optimum":0.8,"optimum_exact":"4/5","count":3,"none":null})");
  BOOST_TEST(to_text(record) ==
             "the optimum  0.8 = 4/5\n"
             "none         -\n"
             "P            1/2  1/2\n"
             "             0    1\n"
             "A\\x1b sentence.\n"
             "\n"
             "Section\n"
             "met  no\n");
}

BOOST_AUTO_TEST_CASE(one_table_serves_every_medium) {
  const DataTable table = table_for_every_medium();
  const Record record{{"rows", table}};
  BOOST_TEST(to_json(record) ==
             R"({"rows":[{"name":"é<b>","mean":{"value":2.0,"low":1.5,"high":2.5}},)"
             R"({"name":"=1","mean":0.3333333333333333},{"hidden":true}]})");
  BOOST_TEST(to_text(record) == "Title. Caption.\nname  mean/T\né<b>  2 ± 0.5\n=1    0.333333\n");
  BOOST_TEST(to_csv(table) == "name,mean/T,gap\né<b>,2 ± 0.5,\n'=1,0.3333333333333333,\n");
  expect_contains(html_table(paper_table(table)), {"é&#60;b&#62;", "±"});
  expect_contains(latex_table(paper_table(table)), {"\\textless{}b", "{$2$}&{${}.0$}", "\\pm"});
}

BOOST_AUTO_TEST_CASE(a_writer_computes_only_what_it_shows) {
  const Datum costly = Datum::deferred([]() -> Datum { throw std::logic_error("computed"); });
  const Datum cheap = Datum::deferred([] { return "x"; });
  BOOST_TEST(to_text({{"policy", costly}, unnamed(cheap)}) == "x\n");
  BOOST_TEST(to_json({{"policy", cheap}, unnamed(costly)}) == R"({"policy":"x"})");
}

BOOST_AUTO_TEST_CASE(an_interval_without_width_claims_no_error_of_zero) {
  BOOST_TEST(cell_text(Estimate{2, 1.5, 2.5}) == "2 ± 0.5");
  BOOST_TEST(cell_text(Estimate{2, 2, 2}) == "2 [2, 2]");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
