#include <algorithm>
#include <cmath>
#include <utility>

#include "ratios/ratios.hpp"
#include "table/policy_view.hpp"
#include "unichain/model/scaling.hpp"

namespace unichain {
namespace {

/// An ordinary problem whose signals are each top and then each bottom.
Problem with_parts_as_signals(const Problem& problem) {
  const Signal one{"1", std::vector<double>(problem.model->choice_count(), 1)};
  Problem flat{problem.model, problem.objective, problem.sense, {}, problem.initial};
  for (const Constraint& constraint : problem.constraints)
    flat.constraints.push_back({constraint.signal});
  for (std::size_t g = 0; g <= problem.constraints.size(); ++g)
    flat.constraints.push_back({denominator_of(problem, g).value_or(one)});
  return flat;
}

std::vector<Rational> exact_averages(const Problem& flat, std::vector<Rational> policy,
                                     const Budget& budget) {
  const Evaluation exact(flat, rational_problem(flat), std::move(policy), budget);
  std::vector<Rational> averages;
  for (std::size_t g = 0; g <= flat.constraints.size(); ++g)
    averages.push_back(exact_view(exact, {g}).average());
  return averages;
}

std::vector<Policy> policies_of(const Model& model, const Solution& solution) {
  if (solution.policy) return {*solution.policy};
  std::vector<Policy> policies;
  policies.reserve(solution.mixture.size());
  for (const WeightedPolicy& part : solution.mixture)
    policies.push_back(to_policy(model, part.choices));
  return policies;
}

/// Each class that the start can reach gives a row of averages.
Table averages_by_class(const Problem& flat, const Policy& policy, const Budget& budget) {
  const Model& model = *flat.model;
  const std::vector<std::size_t> reached = reachable_states(model, policy, flat.initial);
  std::vector<bool> is_reached(model.state_count());
  for (const std::size_t state : reached) is_reached[state] = true;
  std::vector<std::vector<std::size_t>> classes = chain_structure(model, policy).classes;
  std::erase_if(classes, [&](const auto& states) { return !is_reached[states[0]]; });
  if (classes.size() == 1) return {long_run_averages(flat, policy, budget)};
  const std::vector<double> law = PolicyChain(model, policy, budget).stationary();
  Table rows(classes.size());
  for (std::size_t g = 0; g <= flat.constraints.size(); ++g) {
    const std::vector<double> means = state_means(model, policy, signal_of(flat, g).values);
    for (std::size_t i = 0; i < classes.size(); ++i) {
      double& sum = rows[i].emplace_back();
      for (const std::size_t state : classes[i]) sum += law[state] * means[state];
    }
  }
  return rows;
}

}  // namespace

std::vector<std::optional<Rational>> exact_criteria(const Problem& problem,
                                                    const std::vector<Rational>& policy,
                                                    const Budget& budget) {
  const std::vector<Rational> averages =
      exact_averages(with_parts_as_signals(without_discount(problem)), policy, budget);
  std::vector<std::optional<Rational>> values(averages.size() / 2);
  for (std::size_t g = 0; g < values.size(); ++g) {
    if (const Rational& bottom = averages[values.size() + g]; bottom != 0)
      values[g] = averages[g] / bottom;
  }
  return values;
}

namespace ratios {

std::vector<JudgedAverage> judged_averages(const Problem& problem, const Policy& policy,
                                           const Budget& budget) {
  Problem linear = with_linear_bounds(problem);
  linear.per.reset();
  std::vector<JudgedAverage> judged = unichain::judged_averages(linear, policy, budget);
  const std::vector<Parts> parts = parts_under(problem, {.policy = policy}, budget);
  for (std::size_t g = 0; g < judged.size(); ++g) {
    const bool has_value = parts[g].bottom > 0;
    judged[g] = {has_value ? nearest_double(parts[g].top / parts[g].bottom) : NAN,
                 has_value && judged[g].met};
  }
  return judged;
}

std::vector<Parts> parts_under(const Problem& problem, const Solution& solution,
                               const Budget& budget) {
  const Problem flat = with_parts_as_signals(problem);
  const std::vector<Policy> policies = policies_of(*problem.model, solution);
  std::vector<Parts> parts(problem.constraints.size() + 1);
  for (std::size_t i = 0; i < policies.size(); ++i) {
    Rational chance = solution.policy ? 1 : solution.mixture[i].probability;
    std::vector<Rational> averages;
    if (solution.exact) {
      std::vector<Rational> policy(policies[i].begin(), policies[i].end());
      if (solution.policy) {
        std::ranges::transform(solution.exact->policy, policy.begin(), written_fraction);
      } else {
        chance = written_fraction(solution.exact->mixture[i]);
      }
      averages = exact_averages(flat, std::move(policy), budget);
    } else {
      for (const double average : long_run_averages(flat, policies[i], budget))
        averages.emplace_back(average);
    }
    for (std::size_t g = 0; g < parts.size(); ++g) {
      parts[g].top += chance * averages[g];
      parts[g].bottom += denominator_of(problem, g) ? chance * averages[parts.size() + g]
                                                    : Rational(i == 0 ? 1 : 0);
    }
  }
  return parts;
}

bool is_ambiguous(const Problem& problem, const Solution& solution, const Budget& budget) {
  const Problem flat = with_parts_as_signals(problem);
  Table rows;
  for (const Policy& policy : policies_of(*problem.model, solution))
    std::ranges::move(averages_by_class(flat, policy, budget), std::back_inserter(rows));
  const std::size_t count = problem.constraints.size() + 1;
  for (std::size_t g = 0; g < count; ++g) {
    const auto differs = [&](const std::vector<double>& row) {
      const double own = row[g] / row[count + g];
      return !(std::abs(own - rows[0][g] / rows[0][count + g]) <= kGapTolerance * std::abs(own));
    };
    if (denominator_of(problem, g) && std::ranges::any_of(rows, differs)) return true;
  }
  return false;
}

}  // namespace ratios
}  // namespace unichain
