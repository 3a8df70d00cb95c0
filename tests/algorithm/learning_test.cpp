#include <cmath>
#include <map>

#include <boost/test/unit_test.hpp>

#include "algorithm/recording.hpp"
#include "support/expect.hpp"
#include "support/models.hpp"
#include "support/paths.hpp"
#include "unichain/algorithm/batches.hpp"
#include "unichain/exact/matrix.hpp"
#include "unichain/experiments/run.hpp"
#include "unichain/experiments/statistics.hpp"
#include "unichain/formats/formats.hpp"
#include "unichain/model/catalogue.hpp"
#include "unichain/support/files.hpp"

namespace unichain::testing {
namespace {

SeedTotals totals_per_step(const std::string& learner, const Problem& problem, std::uint64_t steps,
                           const Assignments& settings = {}, std::uint64_t seeds = 4) {
  const Cell cell = make_cell(make_benchmark(environment_of(problem)), all_learners().at(learner),
                              steps, settings);
  SeedTotals totals;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const CurvePoint total = run_cell(cell, seed, {.trace = false}).total();
    std::vector<double>& sums = totals[seed] = {total.regret.value()};
    sums.insert(sums.end(), total.violation.begin(), total.violation.end());
    for (double& sum : sums) sum /= static_cast<double>(steps);
  }
  return totals;
}

double excess_per_step(const std::string& learner, const Problem& problem, std::uint64_t steps,
                       const Assignments& settings = {}) {
  return estimate_of(excess_of(totals_per_step(learner, problem, steps, settings))).value;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(learning)

BOOST_AUTO_TEST_CASE(levels_are_geometric_and_an_overflow_is_one_sample) {
  const BatchSampler sampler = BatchSampler::mlmc(20);
  const std::map<std::uint64_t, double> law{
      {2, 0.5}, {4, 0.25}, {8, 0.125}, {16, 0.0625}, {1, 0.0625}};
  constexpr int kDraws = 200'000;
  std::map<std::uint64_t, double> counts;
  Random random(1, Stream::levels);
  for (int i = 0; i < kDraws; ++i) ++counts[sampler.draw(random).length];
  BOOST_TEST(counts.size() == law.size());
  for (std::size_t i = 0; i < sampler.batches().size(); ++i) {
    const std::uint64_t length = sampler.batches()[i].length;
    BOOST_TEST(sampler.probability(i) == law.at(length));
    BOOST_TEST(std::abs(counts[length] - kDraws * law.at(length)) <
               5 * std::sqrt(kDraws * law.at(length)));
  }
}

BOOST_AUTO_TEST_CASE(algorithm_1_meets_its_targets_on_the_ring) {
  BOOST_TEST(excess_per_step("pdnac-bi", benchmark_model("ring"), 100'000) < 0.06);
  BOOST_TEST(excess_per_step("pdnac-bi", benchmark_model("ring"), 1'000'000) < 0.025);
}

BOOST_AUTO_TEST_CASE(the_warm_variant_crosses_a_long_river_and_finds_a_rare_repair) {
  BOOST_TEST(excess_per_step("pdnac-warm", make_model("river:states=8"), 4'000'000) < 0.02);
  BOOST_TEST(excess_per_step("pdnac-warm", make_model("maintenance:repairs=0.04"), 4'000'000) <
             0.02);
}

BOOST_AUTO_TEST_CASE(the_warm_variant_learns_with_every_policy_class) {
  const Problem problem = make_model("network:queues=2,capacity=5");
  const double uniform = excess_per_step("uniform", problem, 500'000);
  for (const char* policy : {"tabular", "reduced", "log-linear", "neural"}) {
    BOOST_TEST_INFO(policy);
    BOOST_TEST(excess_per_step("pdnac-warm", problem, 500'000, {{"policy", policy}}) < uniform / 2);
  }
}

BOOST_AUTO_TEST_CASE(tightening_removes_the_violation) {
  for (const char* learner : {"pdnac-warm", "explorer"}) {
    for (const auto& [seed, run] :
         totals_per_step(learner, benchmark_model("ring"), 1'000'000, {{"tighten", "2"}}))
      BOOST_TEST(run[1] < 0);
  }
}

// A learner that heeds no bound ends at the free optimum, whose violation `solve` gives.
BOOST_AUTO_TEST_CASE(each_constrained_learner_heeds_its_bound_and_earns) {
  const Problem problem = make_model("garnet:states=15,seed=77,budget=0.35");
  Problem free = problem;
  free.constraints[0].bound = 1;
  const double heedless = solve(free).constraint_values[0] - 0.35;
  BOOST_TEST_REQUIRE(heedless > 0.1);
  const double uniform = totals_per_step("uniform", problem, 500'000, {}, 1)[0][0];
  const std::map<std::string, Assignments> switched_off{
      {"pdnac-bi", {{"dual_step", "0"}}},
      {"pdnac-warm", {{"dual_step", "0"}, {"damping", "0"}}},
      {"pdnac", {{"dual_step", "0"}}},
      {"pdpg", {{"dual_step", "0"}}},
      {"pd-exp2", {{"dual_step", "0"}}},
      {"triple-qa", {{"queue_step", "0"}}},
      {"explorer", {{"dual_step", "0"}}},
      {"finite-horizon", {{"span", "1000"}}},
      {"cmdp-psrl", {}},
      {"uc-curl", {}}};
  for (const auto& [learner, off] : switched_off) {
    BOOST_TEST_INFO_SCOPE(learner);
    const Vector totals = totals_per_step(learner, problem, 500'000, {}, 1)[0];
    BOOST_TEST(totals[1] < heedless / 4);
    BOOST_TEST(totals[0] < uniform / 2);
    BOOST_TEST(totals_per_step(learner, off.empty() ? free : problem, 500'000, off, 1)[0][1] +
                   (off.empty() ? 1 - 0.35 : 0) >
               heedless / 2);
  }
}

// Staying on the near bank earns 5, and crossing earns 72900/109 = 668.8.
BOOST_AUTO_TEST_CASE(each_exploring_learner_crosses_riverswim) {
  const Problem problem = make_model("riverswim");
  for (const char* learner :
       {"explorer", "pdnac-warm", "cmdp-psrl", "uc-curl", "ucrl2", "finite-horizon", "optimistic-q",
        "layered-q", "triple-qa", "pmevi", "clipped-vi"}) {
    BOOST_TEST_INFO(learner);
    BOOST_TEST(excess_per_step(learner, problem, 1'000'000) < 668.8 / 4);
  }
}

// The first tries of a stroke often fail, and an optimist without a radius believes them for ever.
BOOST_AUTO_TEST_CASE(without_its_exploration_a_learner_stays_on_the_near_bank) {
  const auto expect_need = [](const std::string& learner, const Problem& problem,
                              const Assignments& off, const Assignments& on = {}) {
    BOOST_TEST_INFO_SCOPE(learner);
    const double optimum = solve(problem).optimal_reward;
    BOOST_TEST(excess_per_step(learner, problem, 500'000, on) < optimum / 4);
    BOOST_TEST(excess_per_step(learner, problem, 500'000, off) > optimum / 4);
  };
  const Problem river = make_model("river:states=8,progress=0.2,energy=1");
  expect_need("pdnac-warm", river, {{"novelty", "0"}, {"optimism", "0"}, {"curiosity", "0"}});
  expect_need("uc-curl", river, {{"radius_scale", "0"}, {"patience", "0"}});
  expect_need("ucrl2", river, {{"radius_scale", "0"}, {"patience", "0"}});
  // A long plan repeats its stroke, and so explores by itself.
  expect_need("finite-horizon", make_model("river:states=3,progress=0.03,energy=1"),
              {{"H", "30"}, {"radius_scale", "0"}, {"patience", "0"}}, {{"H", "30"}});
  expect_need("explorer", parse_cmdp(read_text_file(source_path("sweeps/suite/sixarms.json"))),
              {{"hope", "0"}, {"bonus", "0"}});
}

BOOST_AUTO_TEST_CASE(the_features_of_the_linear_model_span_its_signals_and_its_kernel) {
  const Recording run = record("pd-exp2", "linear:states=12,budget=1",
                               {{"policy", "log-linear"}, {"policy_features", "coordinates"}}, 0);
  const Problem& problem = *run.cell.benchmark->environment.problem;
  const Matrix phi(run.cell.representation.policy->pair_features(run.states()).value());
  BOOST_TEST(phi.columns() == 9);
  Vector to_first_state;
  for (std::size_t choice = 0; choice < phi.rows(); ++choice)
    to_first_state.push_back(problem.model->transitions(choice)[0].probability);
  for (const Vector& target :
       {problem.objective.values, problem.constraints[0].signal.values, to_first_state}) {
    const Vector fit = solve_linear(phi.transposed() * phi, phi.transposed() * target);
    BOOST_TEST(distance(phi * fit, target) < 1e-10);
  }
}

BOOST_AUTO_TEST_CASE(the_optimal_control_has_no_regret_beyond_noise) {
  std::vector<double> regrets;
  for (const auto& [seed, run] : totals_per_step("optimal", make_model("queue"), 100'000, {}, 32))
    regrets.push_back(run[0]);
  const Estimate mean = mean_of(regrets);
  // Twice the 95% half-width is four standard errors.
  BOOST_TEST(std::abs(mean.value) < 2 * (mean.high.value() - mean.value));
}

BOOST_AUTO_TEST_CASE(a_run_that_diverges_names_the_setting) {
  expect_error<NumericalError>(
      [] {
        excess_per_step("pdnac-bi", make_model("ring"), 100'000, {{"critic_step", "50"}});
      },
      {"critic_step"});
  expect_error<NumericalError>(
      [] {
        excess_per_step("pdnac-bi", make_model("ring"), 100'000, {{"npg_step", "50"}});
      },
      {"npg_step"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
