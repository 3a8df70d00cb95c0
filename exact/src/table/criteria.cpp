#include "table/criteria.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "chain/averages.hpp"
#include "table/policy_view.hpp"
#include "unichain/model/scaling.hpp"
#include "unichain/model/transforms.hpp"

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

/// Each class that the start can reach gives a row of averages, unless it has none to differ from.
Table averages_by_class(const Problem& flat, const Policy& policy, bool is_alone,
                        const Budget& budget) {
  const Model& model = *flat.model;
  const std::vector<std::size_t> reached = reachable_states(model, policy, flat.initial);
  std::vector<bool> is_reached(model.state_count());
  for (const std::size_t state : reached) is_reached[state] = true;
  std::vector<std::vector<std::size_t>> classes = chain_structure(model, policy).classes;
  std::erase_if(classes, [&](const auto& states) { return !is_reached[states[0]]; });
  if (classes.size() == 1)
    return is_alone ? Table() : Table{long_run_averages(flat, policy, budget)};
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

/// From the averages of the tops and then of the bottoms.
std::vector<double> quotients_of(const Problem& problem, std::vector<double> averages) {
  const std::size_t count = averages.size() / 2;
  for (std::size_t g = 0; g < count; ++g) {
    if (denominator_of(problem, g))
      averages[g] = averages[count + g] > 0 ? averages[g] / averages[count + g] : NAN;
  }
  averages.resize(count);
  return averages;
}

}  // namespace

std::vector<std::optional<Rational>> exact_criteria(const Problem& problem,
                                                    const std::vector<Rational>& policy,
                                                    const Budget& budget) {
  require_exact_discount(problem);
  const std::vector<Rational> averages =
      exact_averages(with_parts_as_signals(without_discount(problem)), policy, budget);
  std::vector<std::optional<Rational>> values(averages.size() / 2);
  for (std::size_t g = 0; g < values.size(); ++g) {
    if (const Rational& bottom = averages[values.size() + g]; bottom != 0)
      values[g] = averages[g] / bottom;
  }
  return values;
}

std::vector<JudgedAverage> judged_ratios(const Problem& problem, const Policy& policy,
                                         const Budget& budget) {
  Problem linear = with_linear_bounds(problem);
  linear.per.reset();
  std::vector<JudgedAverage> judged = judged_averages(linear, policy, budget);
  const std::vector<double> ratios =
      quotients_of(problem, long_run_averages(with_parts_as_signals(problem), policy, budget));
  for (std::size_t g = 0; g < judged.size(); ++g)
    judged[g] = {ratios[g], !std::isnan(ratios[g]) && judged[g].met};
  return judged;
}

std::vector<double> ratios_under(const Problem& problem, const Solution& solution,
                                 const Budget& budget) {
  const Problem flat = with_parts_as_signals(problem);
  std::vector<double> averages;
  for (const Average& average : solution.policy ? measure_averages(flat, *solution.policy, budget)
                                                : measure_averages(flat, solution.mixture, budget))
    averages.push_back(average.value);
  return quotients_of(problem, std::move(averages));
}

bool has_ambiguous_ratio(const Problem& problem, const Solution& solution, const Budget& budget) {
  const Problem flat = with_parts_as_signals(problem);
  Table rows;
  for (const Policy& policy : policies_of(*problem.model, solution))
    std::ranges::move(averages_by_class(flat, policy, solution.policy.has_value(), budget),
                      std::back_inserter(rows));
  const std::size_t count = problem.constraints.size() + 1;
  for (std::size_t g = 0; rows.size() > 1 && g < count; ++g) {
    const auto differs = [&](const std::vector<double>& row) {
      const double own = row[g] / row[count + g];
      return !(std::abs(own - rows[0][g] / rows[0][count + g]) <= kGapTolerance * std::abs(own));
    };
    if (denominator_of(problem, g) && std::ranges::any_of(rows, differs)) return true;
  }
  return false;
}

}  // namespace unichain
