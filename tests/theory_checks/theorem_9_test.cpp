#include <cmath>

#include "support/expect.hpp"
#include "unichain/engine/check.hpp"
#include "unichain/model/catalogue.hpp"
#include "unichain/paper/checks.hpp"

namespace unichain::testing {
namespace {

Finding main_theorem(Form form, const std::string& model, Assignments settings,
                     const CheckOptions& options = {}) {
  settings["policy"] = "reduced";
  return evaluate(find_check(paper_checks(), "theorem-9"), form,
                  Subject({model, make_model(model), settings}, options));
}

std::string_view repair_on_jackpot(const Assignments& settings) {
  return to_string(main_theorem(Form::repaired, "jackpot:constrained=1", settings).verdict);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(theorem_9)

BOOST_AUTO_TEST_CASE(the_repair_holds_with_its_schedule_and_not_with_short_batches) {
  BOOST_TEST(repair_on_jackpot({}) == "holds");
  BOOST_TEST(repair_on_jackpot({{"t_max", "4"}}) == "refuted");
}

BOOST_AUTO_TEST_CASE(the_printed_rate_needs_mlmc_on_jackpot) {
  const auto verdict = [](const Assignments& settings) {
    return to_string(main_theorem(Form::printed, "jackpot:constrained=1", settings).verdict);
  };
  BOOST_TEST(verdict({}) == "holds");
  BOOST_TEST(verdict({{"t_max", "1"}}) == "refuted");
}

// With inner steps that do not fall, short batches get the sign of ω wrong for good.
BOOST_AUTO_TEST_CASE(linear_regret_is_refuted_by_the_forecast_itself) {
  const Finding finding = main_theorem(Form::repaired, "jackpot:constrained=1",
                                       {{"schedule", "tuned"},
                                        {"batch", "1"},
                                        {"critic_step", "0.12"},
                                        {"npg_step", "0.1"},
                                        {"c_gamma", "0.175"}});
  BOOST_TEST(to_string(finding.verdict) == "refuted");
  BOOST_CHECK_SMALL(finding.rate.value() - 1, 0.01);
}

BOOST_AUTO_TEST_CASE(a_step_of_the_wrong_order_does_not_hold) {
  BOOST_TEST(repair_on_jackpot({{"beta", "T^-0.6"}, {"alpha", "T^-0.6"}}) != "holds");
}

BOOST_AUTO_TEST_CASE(the_exact_iteration_catches_a_constant_too_small_by_ten) {
  Finding finding =
      main_theorem(Form::repaired, "jackpot:constrained=1", {}, {.may_sample = false});
  BOOST_TEST(to_string(finding.verdict) == "holds");
  Comparison tenth = finding.decisive.value();
  tenth.rhs /= 10;
  decide({tenth}, finding);
  BOOST_TEST(to_string(finding.verdict) == "refuted");
}

// Horizons that can be run are too short for the rate, and unstable loops only break the proof.
BOOST_AUTO_TEST_CASE(what_cannot_be_told_is_neither_held_nor_refuted) {
  BOOST_TEST(repair_on_jackpot({{"horizon", "1e9"}}) == "inconclusive");
  BOOST_TEST(repair_on_jackpot({{"theta_bound", "0.1"}}) == "inconclusive");
  const Finding printed = main_theorem(Form::printed, "interior", {{"inner_constant", "3500"}});
  BOOST_TEST(to_string(printed.verdict) == "inconclusive");
  expect_contains(printed.note, {"unstable"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
