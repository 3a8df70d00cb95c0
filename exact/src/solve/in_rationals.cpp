#include "solve/in_rationals.hpp"

#include <algorithm>
#include <cfloat>

#include "solve/feasibility.hpp"
#include "solve/stationary_form.hpp"
#include "solve/supports.hpp"

namespace unichain {
namespace {

std::vector<Rational> exact_averages(ColumnGeneration<Rational>& columns,
                                     const std::vector<Rational>& policy) {
  const Numbers<Rational>& numbers = columns.numbers();
  columns.evaluator().set_chain(chain_of<Rational>(numbers.dynamics, policy));
  const std::vector<Rational> law = columns.evaluator().long_run_law(numbers.initial);
  std::vector<Rational> averages;
  for (const std::vector<Rational>& signal : numbers.signals) {
    const std::vector<Rational> means = means_by_state<Rational>(numbers.model(), policy, signal);
    averages.push_back(std::inner_product(law.begin(), law.end(), means.begin(), Rational()));
  }
  return averages;
}

/// A floor below 0 was allowed by the safest mixture's tolerance, and this one's may be smaller.
bool is_within_tolerance(const Problem& problem, const ColumnGeneration<Rational>& columns,
                         const std::vector<Rational>& mixture) {
  for (std::size_t g = 1; g <= problem.constraints.size(); ++g) {
    const Rational unit = columns.numbers().unit_size(g);
    const double size = nearest_double(columns.mixed_size(mixture, g) * unit);
    if (columns.mixed(mixture, g) * unit <
        -margin_tolerance(problem.constraints[g - 1].bound, size))
      return false;
  }
  return true;
}

}  // namespace

Solution solve_in_rationals(const SolveJob& job, const RationalProblem& exact, Leads& leads) {
  ColumnGeneration<Rational> columns(job, &exact, false);
  const Numbers<Rational>& numbers = columns.numbers();
  const Floors floors = find_floors(job, columns, leads, true);
  const BoundedMixture mixture = columns.maximise_reward(floors.least, leads.best);
  if (mixture.gap() != 0) throw NumericalError("it leaves a gap, which without rounding is a bug");
  const std::vector<Rational>& weights = mixture.master.variables;
  leads.best = columns.parts_of(weights);

  if (!job.relax_if_infeasible && !is_within_tolerance(job.problem, columns, weights))
    refuse_as_infeasible(job.problem, columns);

  std::vector<Rational> policy;
  std::vector<Rational> averages;
  const auto accept = [&](const std::vector<Rational>& candidate) {
    averages = exact_averages(columns, candidate);
    const bool attains =
        averages[0] == mixture.master.value && std::equal(floors.least.begin(), floors.least.end(),
                                                          averages.begin() + 1, std::less_equal());
    if (attains) policy = candidate;
    return attains;
  };
  Solution solution{.method = "column generation, GTH, rationals"};
  StationaryForm<Rational> form(columns);
  if (!form.find(mixture.master, accept) &&
      !(job.components.states.count == 1 && form.find_connected(mixture, accept)))
    solution.stationary_optimum =
        search_supports(numbers, floors.least, mixture.master.value, accept, job.control);

  // A probability that doubles cannot hold would change the chain.
  const auto fits = [](const Rational& chance) { return chance == 0 || chance >= DBL_MIN; };
  if (!policy.empty() && std::ranges::all_of(policy, fits)) {
    solution.policy = convert_all<double>(policy);
  } else {
    solution.mixture = leads.best;
    for (std::size_t g = 0; g < averages.size(); ++g) averages[g] = columns.mixed(weights, g);
  }
  std::vector<Rational> multipliers = mixture.master.multipliers;
  for (std::size_t g = 0; g < averages.size(); ++g) averages[g] = numbers.to_user(g, averages[g]);
  for (std::size_t k = 0; k < multipliers.size(); ++k) multipliers[k] /= numbers.unit_size(k + 1);
  const Rational optimum = averages[0];
  averages.erase(averages.begin());
  solution.optimal_reward = nearest_double(optimum);
  solution.constraint_values = convert_all<double>(averages);
  solution.multipliers = convert_all<double>(multipliers);
  if (floors.slater_margin) solution.slater_margin = nearest_double(*floors.slater_margin);
  if (!job.options.exact) {
    // The rounding of the optimum, and what the tolerance bought where a bound needed it.
    Rational gap = 2 * abs(optimum - Rational(solution.optimal_reward));
    for (std::size_t k = 0; !floors.replace_bounds && k < multipliers.size(); ++k)
      gap -= mixture.master.multipliers[k] * floors.least[k];
    solution.duality_gap = nearest_double(gap);
    return solution;
  }
  std::vector<Rational> chances = weights;
  std::erase_if(chances, [&](const Rational& weight) { return weight == 0 || solution.policy; });
  solution.exact = {optimum.str(), fractions_of(policy), fractions_of(chances),
                    fractions_of(averages), fractions_of(multipliers)};
  if (floors.slater_margin) solution.exact->slater_margin = floors.slater_margin->str();
  return solution;
}

}  // namespace unichain
