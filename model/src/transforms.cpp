#include "unichain/model/transforms.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "unichain/model/number_builder.hpp"
#include "unichain/support/errors.hpp"

namespace unichain {
namespace {

std::shared_ptr<const Model> restarting_model(const Problem& problem,
                                              const Arithmetic& arithmetic) {
  const Model& model = *problem.model;
  const bool is_exact = arithmetic.is_exact();
  const RationalProblem exact = is_exact ? rational_problem(problem) : RationalProblem();
  const auto number = [&](const Rational& value) {
    return is_exact ? number_of(value) : Number(nearest_double(value));
  };
  const Rational factor = step_discount(problem).factor;
  std::vector<Number> initial(problem.initial.begin(), problem.initial.end());
  std::ranges::transform(exact.initial, initial.begin(), number_of);
  std::vector<std::pair<std::size_t, Number>> restarts;
  for (std::size_t state = 0; state < initial.size(); ++state) {
    if (initial[state].value > 0) restarts.emplace_back(state, number(1 - factor) * initial[state]);
  }
  if (restarts.size() * model.choice_count() > kMaxTransitions)
    throw InputError(
        "a discount takes a transition from each choice to each possible start, and "
        "those are over the limit; give --initial");
  NumberBuilder builder(arithmetic, model.name(), model.state_labels(), model.action_labels());
  const Number going_on = number(factor);
  std::vector<double> coordinates;
  for (std::size_t state = 0, edge = 0; state < model.state_count(); ++state) {
    std::ranges::copy(model.coordinates(state), std::back_inserter(coordinates));
    for (const std::size_t choice : model.choices(state)) {
      const std::size_t action = model.action_of(choice);
      for (const Transition& to : model.transitions(choice)) {
        const Number chance = is_exact ? number_of(exact.probabilities[edge++]) : to.probability;
        builder.add_transition(state, action, to.next, going_on * chance);
      }
      for (const auto& [start, chance] : restarts)
        builder.add_transition(state, action, start, chance);
    }
  }
  builder.set_coordinates(model.coordinate_count(), std::move(coordinates));
  builder.note_initial(problem.initial, initial);
  return std::move(builder).build();
}

}  // namespace

StepDiscount step_discount(const Problem& problem) {
  if (!problem.discount) return {};
  const Rational given = written_fraction(*problem.discount);
  const std::optional<double> pace = problem.model->steps_per_time();
  if (!pace) return {given, 1 / (1 - given)};
  if (given == 0) throw InputError("in continuous time the discount must be above 0");
  const Rational decay(2 * given < 1 ? -std::log(nearest_double(given))
                                     : -std::log1p(nearest_double(given - 1)));
  return {Rational(*pace) / (Rational(*pace) + decay), 1 / decay};
}

void require_exact_discount(const Problem& problem) {
  if (problem.discount && problem.model->steps_per_time())
    throw InputError(
        "a discount in continuous time has no exact answer, since it takes a logarithm");
}

Problem scaled_by(Problem problem, const Rational& factor) {
  const auto scale = [&](Signal& signal, std::optional<Signal>& per) {
    signal = weighted_sum(problem.model, signal.name, {{factor, signal}});
    if (per) per = weighted_sum(problem.model, per->name, {{factor, *per}});
  };
  scale(problem.objective, problem.per);
  for (Constraint& constraint : problem.constraints) scale(constraint.signal, constraint.per);
  return problem;
}

bool has_ratio(const Problem& problem) {
  return problem.per || std::ranges::any_of(problem.constraints, [](const Constraint& one) {
           return one.per.has_value();
         });
}

bool is_ordinary(const Problem& problem) { return !problem.discount && !has_ratio(problem); }

void require_ordinary(const Problem& problem, std::string_view user) {
  if (!is_ordinary(problem))
    throw InputError(fmt::format("{} is for long-run averages, and cannot take a {}", user,
                                 problem.discount ? "discount" : "ratio"));
}

const std::optional<Signal>& denominator_of(const Problem& problem, std::size_t signal) {
  return signal == 0 ? problem.per : problem.constraints[signal - 1].per;
}

Signal weighted_sum(const std::shared_ptr<const Model>& model, std::string name,
                    std::vector<WeightedSignal> terms) {
  std::vector<double> values(model->choice_count());
  std::vector<double> sizes(values.size());
  for (const WeightedSignal& term : terms) {
    const double weight = nearest_double(term.weight);
    for (std::size_t choice = 0; choice < values.size(); ++choice) {
      values[choice] += weight * term.signal.values[choice];
      sizes[choice] += std::abs(weight * term.signal.values[choice]);
    }
  }
  for (std::size_t choice = 0; choice < values.size(); ++choice) {
    if (std::abs(values[choice]) <= DBL_EPSILON * sizes[choice]) values[choice] = 0;
  }
  return derived_signal(std::move(name), std::move(values), [model, terms = std::move(terms)] {
    std::vector<Rational> sums(model->choice_count());
    for (const WeightedSignal& term : terms) {
      const std::vector<Rational> exact = exact_values(*model, term.signal);
      for (std::size_t choice = 0; choice < sums.size(); ++choice)
        sums[choice] += term.weight * exact[choice];
    }
    return sums;
  });
}

Problem with_linear_bounds(Problem problem) {
  for (Constraint& constraint : problem.constraints) {
    if (!constraint.per) continue;
    const std::string name =
        fmt::format("excess of {} over {}", constraint.signal.name, constraint.bound);
    constraint = {
        weighted_sum(problem.model, name,
                     {{1, constraint.signal}, {-exact_bound(constraint), *constraint.per}}),
        constraint.relation};
  }
  return problem;
}

Problem without_discount(Problem problem) {
  if (!problem.discount) return problem;
  validate(problem);
  const std::shared_ptr<const Model> restarting = restarting_model(
      problem,
      Arithmetic([problem](const Arithmetic& exact) { restarting_model(problem, exact); }));
  const Rational worth = step_discount(problem).worth;
  problem = scaled_by(std::move(problem), worth);
  problem.model = restarting;
  problem.discount.reset();
  return problem;
}

}  // namespace unichain
