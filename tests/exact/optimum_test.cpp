#include <cmath>

#include <boost/test/unit_test.hpp>

#include "exact/random_problems.hpp"
#include "unichain/exact/chain.hpp"
#include "unichain/exact/solve.hpp"
#include "unichain/exact/suprema.hpp"
#include "unichain/model/model_builder.hpp"
#include "unichain/model/scaling.hpp"

namespace unichain::testing {
namespace {

/// What a policy or a mixture really gets, for the objective and then each margin.
struct Achieved {
  std::vector<Fraction> averages;
  /// The mean and the largest magnitude of the values that it uses.
  std::vector<double> sizes;
  double largest_reward = 0;
};

Achieved achieved_by(const Problem& problem, const std::vector<std::pair<double, Policy>>& parts) {
  const std::size_t count = 1 + problem.constraints.size();
  Achieved achieved{std::vector<Fraction>(count), std::vector<double>(count)};
  Fraction total;
  for (const auto& part : parts) total += Fraction(part.first);
  for (const auto& [chance, policy] : parts) {
    const std::vector<Fraction> occupancy = rational_occupancy(problem, policy);
    for (std::size_t choice = 0; choice < occupancy.size(); ++choice) {
      if (occupancy[choice] == 0) continue;
      const Fraction weight = occupancy[choice] * Fraction(chance) / total;
      const std::vector<Fraction> signals = rational_signals(problem, choice);
      for (std::size_t g = 0; g < count; ++g) {
        achieved.averages[g] += weight * signals[g];
        achieved.sizes[g] += rounded(weight * abs(signals[g]));
      }
      achieved.largest_reward = std::max(achieved.largest_reward, rounded(abs(signals[0])));
    }
  }
  return achieved;
}

Achieved achieved_by(const Problem& problem, const Solution& solution) {
  std::vector<std::pair<double, Policy>> parts;
  if (solution.policy) parts.emplace_back(1, *solution.policy);
  for (const WeightedPolicy& part : solution.mixture)
    parts.emplace_back(part.probability, to_policy(*problem.model, part.choices));
  return achieved_by(problem, parts);
}

void expect_bounds_met(const Problem& problem, const Achieved& achieved) {
  for (std::size_t g = 1; g < achieved.averages.size(); ++g) {
    // The factor leaves room for the rounding of the average that was judged.
    const double tolerance = margin_tolerance(problem.constraints[g - 1].bound, achieved.sizes[g]);
    BOOST_TEST(rounded(achieved.averages[g]) >= -1.02 * tolerance);
  }
}

std::optional<Solution> unless_infeasible(const Problem& problem, const SolveOptions& options) try {
  return solve(problem, options);
} catch (const InfeasibleError&) {
  return std::nullopt;
}

std::optional<Solution> compare_optimum(const Problem& problem,
                                        const std::optional<Fraction>& optimum,
                                        SolveMethod method) {
  BOOST_TEST_INFO_SCOPE("method " << static_cast<int>(method));
  std::optional<Solution> solution = unless_infeasible(problem, {.method = method});
  BOOST_TEST(solution.has_value() == optimum.has_value());
  if (!solution || !optimum) return std::nullopt;
  BOOST_TEST_INFO_SCOPE(solution->method);
  const Achieved achieved = achieved_by(problem, *solution);
  expect_bounds_met(problem, achieved);
  BOOST_TEST(std::abs(solution->optimal_reward - rounded(achieved.averages[0])) <=
             kGapTolerance * achieved.largest_reward);
  const auto [low, high] = solution->optimum_interval;
  BOOST_TEST((Fraction(low) <= *optimum && *optimum <= Fraction(high)));
  BOOST_TEST(high - low <= kGapTolerance * std::abs(rounded(*optimum)));
  return solution;
}

void compare_both_methods(const Problem& problem) {
  const std::optional<Fraction> optimum = best_mixture(deterministic_outcomes(problem), 0);
  for (const SolveMethod method : {SolveMethod::automatic, SolveMethod::linear_program})
    compare_optimum(problem, optimum, method);
}

double power_of_ten(Random& random, std::size_t lowest, std::size_t highest) {
  return std::pow(10.0, static_cast<double>(lowest + random.below(highest - lowest + 1)));
}

Problem with_outlier(Problem problem, Random& random) {
  const std::size_t g = random.below(1 + problem.constraints.size());
  std::vector<double>& values =
      g == 0 ? problem.objective.values : problem.constraints[g - 1].signal.values;
  values[random.below(values.size())] =
      (random.chance(0.75) ? -1 : 1) * std::min(power_of_ten(random, 6, 100), kMaxSignalValue);
  return problem;
}

Problem with_offset(Problem problem, Random& random) {
  const double offset = random.chance(0.5) ? 1e9 : -1e9;
  for (double& value : problem.objective.values) value += offset;
  for (Constraint& constraint : problem.constraints) {
    constraint.bound += offset;
    for (double& value : constraint.signal.values) value += offset;
  }
  return problem;
}

/// The most that the last constraint's signal can reach while the others hold.
std::optional<Fraction> edge_of_reach(Problem problem) {
  problem.objective = problem.constraints.back().signal;
  problem.constraints.pop_back();
  return best_mixture(deterministic_outcomes(problem), 0);
}

Problem with_bound_at_the_edge(Problem problem, Random& random) {
  if (problem.constraints.empty())
    problem.constraints.push_back(make_constraint(*problem.model, "first", Relation::at_least, 0));
  const double edge = rounded(edge_of_reach(problem).value_or(0));
  const double step = random.chance(0.4) ? 0 : 1 / power_of_ten(random, 8, 16);
  problem.constraints.back().bound = std::clamp(edge * (random.chance(0.5) ? 1 + step : 1 - step),
                                                -kMaxSignalValue, kMaxSignalValue);
  return problem;
}

/// Some choices get a small chance of a new last state, and the time spent there gets a bound.
Problem with_rare_event(const Problem& problem, Random& random) {
  const Model& model = *problem.model;
  const std::size_t down = model.state_count();
  const double rarity = 1 / power_of_ten(random, 6, 30);
  ModelBuilder builder("rare", down + 1, model.action_count());
  for (std::size_t choice = 0; choice < model.choice_count(); ++choice) {
    const double risk = rarity * static_cast<double>(random.below(3));
    const std::size_t state = model.state_of(choice);
    builder.add_transition(state, model.action_of(choice), down, risk);
    for (const Transition& to : model.transitions(choice))
      builder.add_transition(state, model.action_of(choice), to.next, to.probability * (1 - risk));
  }
  builder.add_transition(down, 0, random.below(down), 1);
  builder.add_signal("reward", [&](std::size_t state, std::size_t action) {
    return state == down ? 0 : problem.objective.values[model.find_choice(state, action).value()];
  });
  Problem rare = make_problem(std::move(builder).build());
  rare.constraints.push_back(make_constraint(*rare.model, "state:" + std::to_string(down),
                                             Relation::at_most,
                                             rarity * static_cast<double>(random.below(4)) * 0.55));
  return rare;
}

template <class Change>
void compare_family(const Change& change) {
  for_random_problems(model_count() / 5, [&](const Problem& problem, Random& random) {
    compare_both_methods(change(problem, random));
  });
}

std::size_t randomised_states(const Model& model, const Policy& policy) {
  std::size_t count = 0;
  for (std::size_t state = 0; state < model.state_count(); ++state) {
    std::size_t used = 0;
    for (const std::size_t choice : model.choices(state)) used += policy[choice] > 0 ? 1 : 0;
    count += used > 1 ? 1 : 0;
  }
  return count;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(optimum_against_rationals)

BOOST_AUTO_TEST_CASE(ordinary_models_and_their_stationary_optima) {
  std::size_t without = 0;
  for_random_problems(model_count(), [&](const Problem& problem, Random&) {
    const std::optional<Fraction> optimum = best_mixture(deterministic_outcomes(problem), 0);
    std::optional<bool> exists;
    for (const SolveMethod method : {SolveMethod::automatic, SolveMethod::linear_program}) {
      const std::optional<Solution> solution = compare_optimum(problem, optimum, method);
      if (!solution || !optimum) continue;
      if (!exists)
        exists = has_stationary_optimum(problem, *optimum, solution->policy.value_or(Policy()));
      BOOST_TEST(to_string(solution->stationary_optimum) == (*exists ? "found" : "none"));
      if (policy_suprema(*problem.model).unichain == true)
        BOOST_TEST(randomised_states(*problem.model, solution->policy.value()) <=
                   problem.constraints.size());
    }
    without += exists == false ? 1 : 0;
  });
  BOOST_TEST(without > 0U);
}

BOOST_AUTO_TEST_CASE(one_outlier) { compare_family(with_outlier); }
BOOST_AUTO_TEST_CASE(signals_far_from_zero) { compare_family(with_offset); }
BOOST_AUTO_TEST_CASE(bounds_at_the_edge_of_reach) { compare_family(with_bound_at_the_edge); }
BOOST_AUTO_TEST_CASE(bounds_on_rare_events) { compare_family(with_rare_event); }

BOOST_AUTO_TEST_CASE(an_outlier_beside_a_rare_event_or_an_edge) {
  compare_family([](const Problem& problem, Random& random) {
    return random.chance(0.5) ? with_outlier(with_rare_event(problem, random), random)
                              : with_bound_at_the_edge(with_outlier(problem, random), random);
  });
}

BOOST_AUTO_TEST_CASE(exact_answers_are_the_oracles_fractions) {
  for_random_problems(model_count() / 3, [](const Problem& problem, Random&) {
    const std::optional<Fraction> optimum = best_mixture(deterministic_outcomes(problem), 0);
    if (!optimum) {
      BOOST_CHECK_THROW(solve(problem, {.exact = true}), InfeasibleError);
      return;
    }
    BOOST_TEST(solve(problem, {.exact = true}).exact.value().optimal_reward == optimum->str());
  });
}

BOOST_AUTO_TEST_CASE(a_policy_near_a_mixture_meets_the_bounds_from_every_state) {
  std::size_t judged = 0;
  for_random_problems(4 * model_count(), [&](Problem problem, Random& random) {
    const Model& model = *problem.model;
    if (chain_structure(model, uniform_policy(model)).classes[0].size() < model.state_count())
      return;
    const double gap = 1 / power_of_ten(random, 1, 8);
    const std::optional<Solution> found = unless_infeasible(problem, {.within = gap});
    if (!found || found->policy || !(found->slater_margin > 0)) return;
    const Solution& solution = *found;
    BOOST_TEST_REQUIRE(solution.near_optimum.has_value());
    ++judged;
    for (std::size_t state = 0; state < model.state_count(); ++state) {
      problem.initial = start_at(model, state);
      const Achieved achieved = achieved_by(problem, {{1, solution.near_optimum.value().policy}});
      expect_bounds_met(problem, achieved);
      BOOST_TEST(solution.optimal_reward - rounded(achieved.averages[0]) <= gap);
    }
  });
  BOOST_TEST(judged > 0U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
