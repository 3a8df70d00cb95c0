#include <cmath>

#include <boost/test/unit_test.hpp>

#include "support/expect.hpp"
#include "support/models.hpp"
#include "support/paths.hpp"
#include "unichain/exact/chain.hpp"
#include "unichain/exact/frontier.hpp"
#include "unichain/exact/solve.hpp"
#include "unichain/exact/suprema.hpp"
#include "unichain/formats/formats.hpp"
#include "unichain/model/catalogue.hpp"
#include "unichain/model/model_builder.hpp"
#include "unichain/support/json.hpp"

namespace unichain::testing {
namespace {

void expect_close(double found, double expected, double tolerance = 1e-9) {
  BOOST_CHECK_MESSAGE(std::abs(found - expected) <= tolerance * std::abs(expected) + 1e-300,
                      found << " differs from " << expected);
}

Problem case_problem(const std::string& name) {
  return read_problem(source_path("tests/data/cases/" + name + ".json")).problem;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(examples)

BOOST_AUTO_TEST_CASE(benchmark_models_have_the_optima_that_highs_gives) {
  const Json expected = read_json_file(source_path("tests/data/models/expected.json"));
  for (const auto& item : expected.items()) {
    for (const SolveMethod method : {SolveMethod::column_generation, SolveMethod::linear_program}) {
      BOOST_TEST_INFO_SCOPE(item.key());
      const Solution solution = solve(benchmark_model(item.key()), {.method = method});
      expect_close(solution.optimal_reward, item.value()["optimal_reward"]);
      for (std::size_t k = 0; k < solution.multipliers.size(); ++k)
        expect_close(solution.multipliers[k], item.value()["multipliers"][k], 1e-6);
    }
  }
}

BOOST_AUTO_TEST_CASE(built_in_models_have_their_published_optima) {
  expect_close(solve(make_model("riverswim")).optimal_reward, 72900.0 / 109);
  expect_close(solve(make_model("queue")).optimal_reward, 4.473738335);
  expect_close(solve(make_model("access-control")).optimal_reward, 2.743218182);
  expect_close(solve(make_model("access-control:order=accept-first")).optimal_reward, 2.747641950);
}

BOOST_AUTO_TEST_CASE(hard_cases_have_their_exact_answers) {
  std::size_t compared = 0;
  for (const auto& entry : std::filesystem::directory_iterator(source_path("tests/data/cases"))) {
    if (entry.path().stem().extension() != ".expected") continue;
    const Json expected = read_json_file(entry.path());
    if (expected.contains("error")) continue;
    BOOST_TEST_INFO_SCOPE(entry.path());
    const Problem problem = case_problem(entry.path().stem().stem());
    expect_close(solve(problem).optimal_reward, expected["optimal_reward"]);
    const PolicyChain chain(*problem.model, uniform_policy(*problem.model));
    BOOST_TEST(Json(chain.structure().recurrent_states) == expected["recurrent_states"]);
    expect_close(chain.c_hit(), expected["c_hit"]);
    ++compared;
    if (!expected.contains("c_tar")) continue;
    expect_close(chain.c_tar(), expected["c_tar"]);
    BOOST_TEST(chain.structure().periods.at(0) == expected["period"].get<std::size_t>());
    const std::vector<double> stationary = chain.stationary();
    for (std::size_t state = 0; state < stationary.size(); ++state)
      expect_close(stationary[state], expected["stationary"][state]);
  }
  BOOST_TEST(compared == 12U);
}

BOOST_AUTO_TEST_CASE(faulty_cases_name_their_cause) {
  expect_error([] { case_problem("row_sum_0999"); }, {"state 2", "action 1", "0.999"});
  expect_error([] { case_problem("negative_probability"); }, {"state 1", "action 0", "-0.02"});
  expect_error([] { case_problem("state_without_action"); }, {"state 2", "no available action"});
  expect_error<InfeasibleError>([] { solve(case_problem("constraint_infeasible")); },
                                {"output", "1.5"});
}

// The pump runs at most one step in three, and each run earns 2.
BOOST_AUTO_TEST_CASE(the_frontier_of_the_pump_is_one_segment) {
  const std::vector<FrontierPoint> corners = frontier(parse_cmdp(kPump), "power").points;
  BOOST_TEST_REQUIRE(corners.size() == 2U);
  BOOST_TEST(std::abs(corners[0].bound) + std::abs(corners[0].optimal_reward) < 1e-9);
  expect_close(corners[1].bound, 1.0 / 3);
  expect_close(corners[1].optimal_reward, 2.0 / 3);
}

BOOST_AUTO_TEST_CASE(between_its_corners_the_frontier_is_the_optimum) {
  Problem queue = make_model("queue");
  const std::vector<FrontierPoint> corners =
      frontier(queue, queue.constraints[0].signal.name, 1000).points;
  BOOST_TEST(corners.size() > 3U);
  for (std::size_t i = 1; i < corners.size(); ++i) {
    queue.constraints[0].bound = (corners[i - 1].bound + corners[i].bound) / 2;
    expect_close(solve(queue, {.method = SolveMethod::linear_program}).optimal_reward,
                 (corners[i - 1].optimal_reward + corners[i].optimal_reward) / 2, 1e-7);
  }
}

// State 0 can stay, which pays, or leave for good. A stationary policy does one or the other.
BOOST_AUTO_TEST_CASE(an_optimum_that_no_stationary_policy_attains_comes_as_a_mixture) {
  const Problem problem = parse_cmdp(R"({"format": "cmdp/1", "states": 2, "actions": 2,
      "transitions": [[0, 0, 0, 1], [0, 1, 1, 1], [1, 0, 1, 1]], "reward": [[1, 0], [0, 0]],
      "constraints": [{"name": "away", "values": [[0, 0], [1, 0]], "at_least": 0.25}]})");
  const Solution solution = solve(problem);
  BOOST_TEST(!solution.policy.has_value());
  BOOST_TEST(solution.mixture.size() == 2U);
  expect_close(solution.optimal_reward, 0.75);
  BOOST_TEST((policy_suprema(*problem.model).unichain == false));
}

// Every column of this matrix sums to 1 too, so the stationary law is uniform.
BOOST_AUTO_TEST_CASE(dense_elimination_is_right_across_its_blocks) {
  constexpr std::size_t kStates = 301;
  ModelBuilder builder("circulant", kStates, 1);
  for (std::size_t state = 0; state < kStates; ++state) {
    for (std::size_t shift = 0; shift < kStates; ++shift)
      builder.add_transition(state, 0, (2 * state + shift) % kStates,
                             static_cast<double>(shift * shift));
  }
  const auto model = std::move(builder).build(true);
  for (const double mass : PolicyChain(*model, uniform_policy(*model)).stationary())
    expect_close(mass, 1.0 / kStates, 1e-13);
}

// With symmetric weights, a state's mass is its share of them. A growth of 4 takes the masses
// beyond the range of a double.
BOOST_AUTO_TEST_CASE(banded_elimination_is_right_in_every_entry) {
  constexpr std::size_t kStates = 700;
  for (const std::size_t width : {1, 2, 5}) {
    for (const double growth : {0.25, 1.0, 4.0}) {
      ModelBuilder builder("band", kStates, 1);
      std::vector<double> log_weights;
      for (std::size_t from = 0; from < kStates; ++from) {
        double total = 0;
        for (std::size_t to = from - std::min(from, width); to <= from + width && to < kStates;
             ++to) {
          const double weight = static_cast<double>(1 + (from + to) % 7) *
                                std::pow(growth, static_cast<double>(std::max(from, to) - from));
          builder.add_transition(from, 0, to, weight);
          total += weight;
        }
        log_weights.push_back(std::log(total) + static_cast<double>(from) * std::log(growth));
      }
      const auto model = std::move(builder).build(true);
      const std::vector<double> law = PolicyChain(*model, uniform_policy(*model)).stationary();
      const double largest = std::ranges::max(log_weights);
      double sum = 0;
      for (const double log_weight : log_weights) sum += std::exp(log_weight - largest);
      for (std::size_t state = 0; state < kStates; ++state)
        expect_close(law[state], std::exp(log_weights[state] - largest) / sum, 1e-11);
    }
  }
}

// At the tightest of these bounds the optimum leaves the states that are likely without one.
BOOST_AUTO_TEST_CASE(solving_on_the_likely_states_changes_no_optimum) {
  std::size_t shortcuts = 0;
  for (const char* power : {"0.3", "0.15", "0.105", "0.1001"}) {
    const Problem problem = make_model(std::string("buffer:states=3000,power=") + power);
    const Solution solution = solve(problem);
    shortcuts += solution.method.find("likely states") != std::string::npos ? 1 : 0;
    expect_close(solution.optimal_reward,
                 solve(problem, {.method = SolveMethod::column_generation}).optimal_reward, 1e-6);
  }
  BOOST_TEST(shortcuts > 0U);
}

BOOST_AUTO_TEST_CASE(both_methods_agree_on_larger_models) {
  for (const char* spec :
       {"garnet:states=400,constraints=2", "grid:size=14", "buffer:states=500"}) {
    const Problem problem = make_model(spec);
    expect_close(solve(problem).optimal_reward,
                 solve(problem, {.method = SolveMethod::linear_program}).optimal_reward, 1e-8);
  }
}

BOOST_AUTO_TEST_CASE(a_dear_quantity_names_its_cost_and_the_flag) {
  const Problem problem = make_model("garnet:states=300");
  expect_error<CostError>(
      [&] {
        PolicyChain(*problem.model, uniform_policy(*problem.model), {.operations = 1e4}).c_tar();
      },
      {"operations", "--force"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
