#include "chain/averages.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <optional>

#include "chain/evaluator.hpp"
#include "table/criteria.hpp"
#include "unichain/exact/chain.hpp"
#include "unichain/model/scaling.hpp"
#include "unichain/model/transforms.hpp"

namespace unichain {
namespace {

/// An iteration is right to a share of the values' range. That is too coarse for an average close
/// to an end of the range, as that of a rare event is: its error is then over this share of it.
constexpr double kMostIteratedError = 2e-11;

std::optional<std::vector<Average>> iterated_averages(const Problem& problem, const Policy& policy,
                                                      const Budget& budget, double most_error) {
  Evaluator<double> evaluator(budget, true);
  evaluator.set_chain(chain_of<double>(*problem.model, policy));
  std::vector<Average> averages;
  for (std::size_t g = 0; g <= problem.constraints.size(); ++g) {
    if (!evaluator.is_iterating()) return std::nullopt;
    const double origin = origin_of(problem, g);
    std::vector<double> excesses = signal_of(problem, g).values;
    for (double& value : excesses) value -= origin;
    const std::vector<double> means = state_means(*problem.model, policy, excesses);
    const auto [low, high] = range_of(means);
    const std::optional<BoundedMean> mean = evaluator.iterated_mean(means, problem.initial);
    if (!mean) return std::nullopt;
    const double excess = mean->value;
    // The mean distance from the origin is at least this.
    const double size = std::max(std::abs(excess), std::min(excess - low, high - excess));
    if (mean->error > most_error * size) return std::nullopt;
    averages.push_back({origin + excess, excess, mean->error, size});
  }
  return averages;
}

std::vector<Average> eliminated_averages(const Problem& problem, const Policy& policy,
                                         const Budget& budget) {
  const Model& model = *problem.model;
  const std::vector<double> law = PolicyChain(model, policy, budget).long_run_law(problem.initial);
  std::vector<Average> averages;
  for (std::size_t g = 0; g <= problem.constraints.size(); ++g) {
    const std::vector<double>& values = signal_of(problem, g).values;
    const long double origin = origin_of(problem, g);
    long double sum = 0;
    long double excess = 0;
    long double size = 0;
    long double total = 0;
    for (std::size_t choice = 0; choice < policy.size(); ++choice) {
      if (policy[choice] == 0 || law[model.state_of(choice)] == 0) continue;
      const long double weight =
          static_cast<long double>(law[model.state_of(choice)]) * policy[choice];
      const long double distance = values[choice] - origin;
      sum += weight * values[choice];
      excess += weight * distance;
      size += weight * std::abs(distance);
      total += weight;
    }
    const auto mean = [&](long double part) { return static_cast<double>(part / total); };
    averages.push_back({mean(sum), mean(excess),
                        elimination_roundings(model) * DBL_EPSILON * mean(size), mean(size)});
  }
  return averages;
}

bool meets_bound(const Constraint& constraint, const Average& average) {
  const double margin =
      constraint.relation == Relation::at_least ? average.excess : -average.excess;
  return margin >= -(margin_tolerance(constraint.bound, average.size) + average.error);
}

}  // namespace

double origin_of(const Problem& problem, std::size_t signal) {
  if (signal > 0) return problem.constraints[signal - 1].bound;
  const Range range = range_of(problem.objective.values);
  return std::clamp(0.0, range.low, range.high);
}

std::vector<Average> measure_averages(const Problem& problem, const Policy& policy,
                                      const Budget& budget) {
  if (auto averages = iterated_averages(problem, policy, budget, kMostIteratedError))
    return *averages;
  try {
    return eliminated_averages(problem, policy, budget);
  } catch (const CostError&) {
    if (auto averages = iterated_averages(problem, policy, budget, DBL_MAX)) return *averages;
    throw;
  }
}

std::vector<Average> measure_averages(const Problem& problem,
                                      const std::vector<WeightedPolicy>& mixture,
                                      const Budget& budget) {
  std::vector<Average> sums(problem.constraints.size() + 1);
  for (const auto& [weight, choices] : mixture) {
    const std::vector<Average> own =
        measure_averages(problem, to_policy(*problem.model, choices), budget);
    for (std::size_t g = 0; g < own.size(); ++g) {
      sums[g].value += weight * own[g].value;
      sums[g].excess += weight * own[g].excess;
      sums[g].error += weight * (own[g].error + DBL_EPSILON * own[g].size);
      sums[g].size += weight * own[g].size;
    }
  }
  return sums;
}

std::vector<double> long_run_averages(const Problem& problem, const Policy& policy,
                                      const Budget& budget) {
  const std::vector<JudgedAverage> averages = judged_averages(problem, policy, budget);
  std::vector<double> values(averages.size());
  std::ranges::transform(averages, values.begin(), &JudgedAverage::value);
  return values;
}

std::vector<JudgedAverage> judged_averages(const Problem& problem, const Policy& policy,
                                           const Budget& budget) {
  if (problem.discount) return judged_averages(without_discount(problem), policy, budget);
  if (has_ratio(problem)) return judged_ratios(problem, policy, budget);
  std::vector<JudgedAverage> judged;
  for (const Average& average : measure_averages(problem, policy, budget)) {
    const bool cancels =
        average.value == average.excess && std::abs(average.value) < DBL_EPSILON * average.size;
    judged.push_back(
        {cancels ? 0 : average.value,
         judged.empty() || meets_bound(problem.constraints[judged.size() - 1], average)});
  }
  return judged;
}

}  // namespace unichain
