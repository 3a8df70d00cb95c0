#include <cmath>

#include "support/expect.hpp"
#include "unichain/experiments/run.hpp"
#include "unichain/model/catalogue.hpp"

namespace unichain::testing {
namespace {

Settings settings_at_1e6(const Environment& environment, const Assignments& given) {
  return make_cell(make_benchmark(environment), model_free_learners().at("pdnac-bi"), 1'000'000,
                   given)
      .settings;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(schedules)

// At θ = 0 the recurrent class of `interior` is a star with weights 1/4, so λ = 1/4. Its one
// parameter is met half of the time, with a score of ±1/2, so μ = 1/8.
BOOST_AUTO_TEST_CASE(the_inner_steps_are_those_of_the_theorems) {
  const Environment interior = environment_of(make_model("interior"));
  const double log_t = std::log(1e6);
  const Settings paper = settings_at_1e6(
      interior, {{"schedule", "paper"}, {"policy", "reduced"}, {"inner_constant", "1000"}});
  BOOST_TEST(paper.real("inner_steps") == std::ceil(1000 * log_t));
  BOOST_CHECK_SMALL(paper.real("critic_step") * paper.real("inner_steps") - 32 * log_t, 1e-9);
  BOOST_CHECK_SMALL(paper.real("npg_step") * paper.real("inner_steps") - 64 * log_t, 1e-9);

  const Settings repaired =
      settings_at_1e6(interior, {{"schedule", "repaired"}, {"policy", "reduced"}});
  BOOST_TEST(repaired.real("inner_steps") == std::ceil(8 * log_t * log_t));
  BOOST_CHECK_SMALL(repaired.real("critic_step") * repaired.real("inner_steps") - 4 * log_t, 1e-9);
  BOOST_TEST(repaired.real("primal_step") == 1e-3);
  BOOST_TEST(repaired.real("t_max") == 1e6);
}

// Two transient states hold the chain for 2 steps each, so C_hit = 4. At θ = ±3 the rarer action
// has the chance p = 1/(1 + e³), and μ = p(1 − p)/2.
BOOST_AUTO_TEST_CASE(the_papers_conditions_hold_over_the_box) {
  const Environment interior = environment_of(make_model("interior"));
  const Settings first = settings_at_1e6(interior, {{"schedule", "paper"}, {"policy", "reduced"}});
  BOOST_TEST(first.real("burn_in") > 4 * 4 * std::log2(1e6));
  BOOST_CHECK_SMALL(first.real("c_gamma") - 0.25 - std::sqrt(15.0), 1e-9);
  const Settings box = settings_at_1e6(
      interior, {{"schedule", "paper"}, {"policy", "reduced"}, {"theta_bound", "3"}});
  const double rare = 1 / (1 + std::exp(3));
  BOOST_CHECK_SMALL(box.real("fisher_bound") - rare * (1 - rare) / 2, 1e-12);
  BOOST_TEST(box.real("c_gamma") > first.real("c_gamma"));
}

BOOST_AUTO_TEST_CASE(the_constants_are_computed_only_for_a_formula_that_names_them) {
  const Environment interior = environment_of(make_model("interior"));
  BOOST_TEST(!settings_at_1e6(interior, {}).has("fisher_bound"));
  BOOST_TEST(
      settings_at_1e6(interior, {{"schedule", "paper"}, {"mu", "0.5"}}).real("fisher_bound") ==
      0.5);
  // The safest policy has a margin of (0.9·0.74 − 0.1·0.26)/2 = 0.32, on a scale of 0.74.
  BOOST_CHECK_SMALL(
      settings_at_1e6(interior, {{"dual_step", "delta/100"}}).real("dual_step") - 0.0032 / 0.74,
      1e-12);
}

BOOST_AUTO_TEST_CASE(the_papers_schedule_runs_without_a_model) {
  Environment simulator = environment_of(make_model("interior"));
  simulator.problem.reset();
  BOOST_TEST(settings_at_1e6(simulator, {{"schedule", "paper"}, {"delta", "0.4"}})
                 .real("critic_curvature") == 1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
