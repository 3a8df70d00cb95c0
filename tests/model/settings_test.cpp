#include "unichain/support/settings.hpp"

#include <cmath>

#include <boost/test/unit_test.hpp>

#include "support/expect.hpp"
#include "unichain/model/scaling.hpp"
#include "unichain/support/csv.hpp"
#include "unichain/support/settings.hpp"

namespace unichain::testing {

BOOST_AUTO_TEST_SUITE(settings)

BOOST_AUTO_TEST_CASE(formulas_follow_the_usual_precedence) {
  BOOST_TEST(evaluate_formula("1+2*3^2", {}) == 19);
  BOOST_TEST(evaluate_formula("-2^2", {}) == -4);
  BOOST_TEST(evaluate_formula("2^3^2", {}) == 512);
  BOOST_TEST(evaluate_formula("max(4,sqrt(T)/2)-8/4/2", {{"T", 400}}) == 9);
  expect_error([] { evaluate_formula("2*X", {}); }, {"X"});
  expect_error([] { evaluate_formula("(2", {}); }, {"ends too early"});
}

BOOST_AUTO_TEST_CASE(defaults_follow_the_settings_before_them) {
  const std::vector specs{count_setting("inner_steps", "H", kAtLeastOne, "sqrt(T)", ""),
                          real_setting("step", "", kPositive, "1/H", "")};
  const auto resolved = [&](const Assignments& given) {
    return resolve_settings("learner", specs, given, {{"T", 10}});
  };
  BOOST_TEST(resolved({}).real("step") == 0.25);
  BOOST_TEST(resolved({{"H", "1e1"}}).real("step") == 0.1);
  expect_error([&] { resolved({{"H", "2.5"}}); }, {"learner", "whole"});
  expect_error([&] { resolved({{"step", "0"}}); }, {"step", "above 0"});
  expect_error([&] { resolved({{"stop", "1"}}); }, {"stop", "inner_steps"});
}

BOOST_AUTO_TEST_CASE(a_formula_may_name_a_later_setting_or_a_constant_of_the_model) {
  std::vector specs{real_setting("step", "", kPositive, "1/H", ""),
                    count_setting("inner_steps", "H", kAtLeastOne, "4", ""),
                    real_setting("fisher_bound", "mu", kPositive, "", "")};
  specs.back().stands_for = ModelConstant::fisher_bound;
  const auto resolved = [&](const Assignments& given) {
    return resolve_settings("learner", specs, given, {}, [](ModelConstant) { return 0.125; });
  };
  BOOST_TEST(resolved({}).real("step") == 0.25);
  BOOST_TEST(!resolved({}).has("fisher_bound"));
  BOOST_TEST(resolved({{"H", "1/mu"}}).real("step") == 0.125);
  BOOST_TEST(resolved({{"H", "1/mu"}}).real("fisher_bound") == 0.125);
  BOOST_TEST(resolved({{"H", "1/mu"}, {"mu", "0.5"}}).real("step") == 0.5);
  expect_error([&] { resolved({{"H", "1/step"}}); }, {"step depends on itself"});
}

BOOST_AUTO_TEST_CASE(scaling_keeps_zero_at_the_bound) {
  const SignalMap margin = margin_map({0, 10}, Relation::at_most, 2);
  BOOST_TEST(margin.to_scaled(2) == 0);
  BOOST_TEST(margin.to_scaled(10) == -1);
  BOOST_TEST(objective_map({3, 7}, Sense::minimize).to_scaled(3) == 1);
  BOOST_TEST(objective_map({3, 3}, Sense::maximize).to_scaled(3) == 0);
}

BOOST_AUTO_TEST_CASE(any_text_survives_a_csv_field_and_never_starts_a_formula) {
  for (const std::string text : {"=1+1", "@x", "'quoted", "a,\"b\"\nc", " padded ", "Ünï"}) {
    std::string read;
    parse_csv(csv_text_field(text) + "\n", ',',
              [&](std::span<const std::string> fields, std::size_t) { read = fields[0]; });
    BOOST_TEST(csv_unguard(read) == text);
    BOOST_TEST(!(read.starts_with('=') || read.starts_with('@')));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
