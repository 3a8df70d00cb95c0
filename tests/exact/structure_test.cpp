// Models that are large enough for the methods that the small random ones never reach.

#include <cmath>
#include <map>
#include <numeric>

#include <boost/test/unit_test.hpp>

#include "chain/evaluator.hpp"
#include "solve/occupancy_lp.hpp"
#include "unichain/exact/solve.hpp"
#include "unichain/model/catalogue.hpp"
#include "unichain/model/model_builder.hpp"
#include "unichain/model/scaling.hpp"
#include "unichain/model/transforms.hpp"
#include "unichain/support/random.hpp"
#include "unichain/verify/checker.hpp"

namespace unichain::testing {
namespace {

/// GLPK's simplex alone, on the whole occupancy LP.
void expect_the_optimum_of_glpk(const Problem& problem, bool multichain) {
  constexpr double kGlpkTolerance = 1e-6;
  std::vector<std::vector<double>> signals = scaled_signals(problem);
  signals[0] = problem.objective.values;
  const std::vector<double> floors(problem.constraints.size());
  const double optimum =
      solve_with_glpk(occupancy_program(problem, signals, floors, multichain)).value().value;
  const Solution solution = solve(problem);
  BOOST_TEST(std::abs(solution.optimal_reward - optimum) < kGlpkTolerance);
  BOOST_TEST(solution.duality_gap < kGapTolerance);
}

Problem with_cost_below(ModelBuilder builder, double bound) {
  const std::shared_ptr<const Model> model = std::move(builder).build();
  return {.model = model,
          .objective = named_signal(*model, "reward"),
          .constraints = {{named_signal(*model, "cost"), Relation::at_most, bound}},
          .initial = start_at(*model, 0)};
}

/// Each action drifts one way, and rewards and costs are random.
Problem drifting_line(std::size_t states, double bound, Random& random) {
  ModelBuilder builder("line", states, 2);
  for (std::size_t choice = 0; choice < 2 * states; ++choice) {
    const std::size_t state = choice / 2;
    const double up = choice % 2 == 0 ? 0.3 : 0.7;
    builder.add_transition(state, choice % 2, std::min(state + 1, states - 1), up);
    builder.add_transition(state, choice % 2, std::max<std::size_t>(state, 1) - 1, 1 - up);
  }
  for (const char* name : {"reward", "cost"})
    builder.add_signal(name, [&](std::size_t, std::size_t) { return random.uniform(); });
  return with_cost_below(std::move(builder), bound);
}

/// A torus on which a move may slip sideways, with traps that each pay their own reward.
Problem trapped_torus(std::size_t side, double slip, Random& random) {
  const std::size_t states = side * side;
  const std::array<std::size_t, 4> strides{1, side, states - 1, states - side};
  std::vector<double> prizes(states);
  ModelBuilder builder("torus", states, 4);
  for (std::size_t state = 0; state < states; ++state) {
    if (state > 0 && random.chance(0.04)) {
      prizes[state] = random.uniform();
      builder.add_transition(state, 0, state, 1);
      continue;
    }
    for (std::size_t action = 0; action < 4; ++action) {
      builder.add_transition(state, action, (state + strides[action]) % states, 1 - slip);
      builder.add_transition(state, action, (state + strides[(action + 1) % 4]) % states, slip);
    }
  }
  builder.add_signal("reward", [&](std::size_t state, std::size_t) { return prizes[state]; });
  builder.add_signal("cost",
                     [&](std::size_t state, std::size_t) { return prizes[state] * prizes[state]; });
  return with_cost_below(std::move(builder), 0.3);
}

/// A cycle with random chords, and symmetric weights. A state's mass is its share of the weights.
SparseChain<double> reversible_expander(std::size_t states, std::vector<double>& law) {
  Random random(1, Stream::model);
  std::vector<std::map<std::uint32_t, double>> weights(states);
  for (std::uint32_t state = 0; state < states; ++state) {
    for (const std::size_t other : {(state + 1) % states, random.below(states)})
      weights[state][static_cast<std::uint32_t>(other)] = weights[other][state] =
          random.uniform(0.1, 1);
  }
  SparseChain<double> chain;
  for (const auto& row : weights) {
    double& total = law.emplace_back();
    for (const auto& edge : row) total += edge.second;
    for (const auto& [next, weight] : row) chain.add(next, weight / total);
    chain.graph.end_node();
  }
  const double total = std::accumulate(law.begin(), law.end(), 0.0);
  for (double& mass : law) mass /= total;
  return chain;
}

/// Far too little to eliminate a chain of a thousand states that fills in.
constexpr Budget kNoRoomForFill{.operations = 1e5};

}  // namespace

BOOST_AUTO_TEST_SUITE(structured_models)

BOOST_AUTO_TEST_CASE(many_constraints) {
  for (const char* size : {"states=12,constraints=6", "states=40,constraints=25",
                           "states=60,constraints=60", "states=30,actions=60,constraints=12"}) {
    BOOST_TEST_INFO_SCOPE(size);
    const Problem problem = make_model(std::string("garnet:budget=.52,") + size);
    expect_the_optimum_of_glpk(problem, false);
    BOOST_TEST(solve(problem).method.starts_with("simplex method"));
  }
}

BOOST_AUTO_TEST_CASE(the_allowance_of_a_trial_elimination_binds_no_later_one) {
  // Here a chain is eliminated within that allowance, and again from a root that costs more.
  BOOST_TEST(solve(make_model("garnet:budget=.49,states=3000,constraints=30")).duality_gap <
             kGapTolerance);
}

BOOST_AUTO_TEST_CASE(long_lines_and_planes) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    Random random(seed, Stream::model);
    expect_the_optimum_of_glpk(drifting_line(400, 0.35, random), false);
    expect_the_optimum_of_glpk(trapped_torus(18, seed % 2 == 0 ? 0.2 : 0, random), true);
  }
}

BOOST_AUTO_TEST_CASE(wells_that_nearly_tie_leave_a_narrow_gap) {
  for (std::uint64_t seed = 0; seed < 2; ++seed) {
    Random random(seed, Stream::model);
    Problem problem = drifting_line(2000, 0.49, random);
    for (int k = 0; k < 9; ++k) {
      Signal cost{"cost" + std::to_string(k), problem.objective.values};
      for (double& value : cost.values) value = random.uniform();
      problem.constraints.push_back({std::move(cost), Relation::at_most, 0.49});
    }
    // A few bonuses for breaking ties, of 1e-10 at one state each.
    BOOST_TEST(solve(problem).duality_gap < 2e-10);
  }
}

BOOST_AUTO_TEST_CASE(the_best_of_many_end_components_is_the_last) {
  constexpr std::size_t kStates = 20'000;
  ModelBuilder builder("ladder", kStates, 2);
  for (std::size_t state = 0; state < kStates; ++state) {
    builder.add_transition(state, 0, state, 1);
    builder.add_transition(state, 1, std::min(state + 1, kStates - 1), 1);
  }
  builder.add_signal("reward", [](std::size_t state, std::size_t action) {
    return action == 1 ? 0 : state + 1 == kStates ? 2 : 1 / static_cast<double>(state + 1);
  });
  builder.add_signal("cost", [](std::size_t state, std::size_t) { return state > 0 ? 1 : 0; });
  // A quarter goes to the end, and the rest stays at the start.
  const Solution solution = solve(with_cost_below(std::move(builder), 0.25));
  BOOST_TEST(solution.optimal_reward == 1.25, boost::test_tools::tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(a_plateau_below_the_best_gain_is_certified_in_doubles) {
  // On a line, a walk can keep away from the gamble at its end for (7/3)^300 steps.
  constexpr std::size_t kLast = 300;
  ModelBuilder builder("gamble", kLast + 3, 2);
  for (std::size_t state = 0; state < kLast; ++state) {
    for (const std::size_t action : {0, 1}) {
      const double up = action == 0 ? 0.3 : 0.7;
      builder.add_transition(state, action, state + 1, up);
      builder.add_transition(state, action, std::max<std::size_t>(state, 1) - 1, 1 - up);
    }
  }
  builder.add_transition(kLast, 0, kLast + 1, 0.75);
  builder.add_transition(kLast, 0, kLast + 2, 0.25);
  for (const std::size_t end : {kLast + 1, kLast + 2}) builder.add_transition(end, 0, end, 1);
  builder.add_signal("reward", [](std::size_t state, std::size_t) { return state == kLast + 1; });
  builder.add_signal("cost", [](std::size_t state, std::size_t) { return state == kLast + 2; });
  const Solution solution = solve(with_cost_below(std::move(builder), 0.5));
  BOOST_TEST(solution.optimal_reward == 0.75, boost::test_tools::tolerance(1e-12));
  BOOST_TEST(solution.method.find("digits") == std::string::npos);
}

BOOST_AUTO_TEST_CASE(the_checker_counts_the_correction_of_a_gain) {
  // The start leads to a state that pays 1 for ever.
  ModelBuilder builder("step", 2, 1);
  for (const std::size_t state : {0, 1}) builder.add_transition(state, 0, 1, 1);
  builder.add_signal("reward", [](std::size_t state, std::size_t) { return state == 1; });
  builder.add_signal("cost", [](std::size_t, std::size_t) { return 0; });
  const Problem problem = with_cost_below(std::move(builder), 1);
  const auto ceiling = [&](std::vector<double> correction) {
    const Dual<double> dual{{0}, {{0, 1}, {1, 0}}, {{1, 1}, {0, 0}, std::move(correction)}};
    return nearest_double(Checker(problem, nullptr).ceiling(0, dual));
  };
  BOOST_CHECK_CLOSE_FRACTION(ceiling({0.25, 0}), 1.25, 1e-12);
  BOOST_CHECK_THROW(ceiling({-1e-20, 0}), Rejected);
}

BOOST_AUTO_TEST_CASE(an_interrupted_solve_tells_its_interval) {
  const Problem problem = make_model("garnet:states=300,constraints=2");
  const double optimum = solve(problem).optimal_reward;
  const std::stop_source source;
  const Control control{.on_progress =
                            [&](const Progress& progress) {
                              if (progress.detail.find(" to ") != std::string_view::npos)
                                source.request_stop();
                            },
                        .stop = source.get_token()};
  BOOST_CHECK_EXCEPTION(solve(problem, {}, control), Cancelled, [&](const Cancelled& stopped) {
    const std::string text = stopped.what();
    return std::stod(text.substr(text.find("from ") + 5)) <= optimum + 1e-11 &&
           optimum - 1e-11 <= std::stod(text.substr(text.find(" to ") + 4));
  });
}

BOOST_AUTO_TEST_CASE(deterministic_moves_need_no_room_for_fill) {
  const Problem problem = make_model("garnet:states=500,branching=1");
  expect_the_optimum_of_glpk(problem, true);
  BOOST_TEST(
      solve(problem, {.budget = kNoRoomForFill}).optimal_reward == solve(problem).optimal_reward,
      boost::test_tools::tolerance(kGapTolerance));
}

BOOST_AUTO_TEST_CASE(a_chain_that_fills_in_is_iterated_to_its_known_law) {
  std::vector<double> law;
  Evaluator<double> evaluator(kNoRoomForFill, true);
  evaluator.set_chain(reversible_expander(2000, law));
  std::vector<double> first(law.size());
  first[0] = 1;
  const std::vector<double> found = evaluator.long_run_law(first);
  double distance = 0;
  for (std::size_t state = 0; state < law.size(); ++state)
    distance += std::abs(found[state] - law[state]);
  BOOST_TEST(distance < 1e-12);
  const BoundedMean mean = evaluator.iterated_mean(first, first).value();
  BOOST_TEST(std::abs(mean.value - law[0]) <= mean.error);
  BOOST_TEST(mean.error < 1e-12);
}

BOOST_AUTO_TEST_CASE(a_line_that_starts_again_is_eliminated_without_fill) {
  // The age rises with chance 0.99, and otherwise starts again at 0, so its law is geometric.
  constexpr std::uint32_t kLast = 2000;
  SparseChain<double> chain;
  for (std::uint32_t age = 0; age <= kLast; ++age) {
    chain.add(std::min(age + 1, kLast), 0.99);
    chain.add(0, 0.01);
    chain.graph.end_node();
  }
  for (const std::uint32_t root : {0U, kLast}) {
    Evaluator<double> evaluator(kNoRoomForFill, true);
    evaluator.set_chain(chain);
    evaluator.root_at(root);
    BOOST_TEST(!evaluator.is_iterating());
    BOOST_TEST(evaluator.long_run_law({})[1000] == 0.01 * std::pow(0.99, 1000),
               boost::test_tools::tolerance(1e-11));
  }
}

BOOST_AUTO_TEST_CASE(many_questions_to_one_chain_change_from_iteration_to_elimination) {
  std::vector<double> law;
  Evaluator<double> evaluator({}, true);
  evaluator.set_chain(reversible_expander(400, law));
  BOOST_TEST(evaluator.is_iterating());
  for (std::size_t state = 0; state < law.size(); ++state) {
    std::vector<double> indicator(law.size());
    indicator[state] = 1;
    BOOST_TEST(std::abs(evaluator.poisson(indicator).gains[0] - law[state]) < 1e-13);
  }
  BOOST_TEST(!evaluator.is_iterating());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
