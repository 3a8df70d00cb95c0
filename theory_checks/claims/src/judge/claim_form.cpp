#include "judge/claim_form.hpp"

#include <algorithm>
#include <functional>
#include <memory>

#include <fmt/format.h>

#include "unichain/model/number_builder.hpp"
#include "unichain/model/scaling.hpp"

namespace unichain {
namespace {

/// The reward and the margins, by choice.
template <class Value>
std::vector<std::vector<Value>> claim_signals(const Problem& problem,
                                              std::vector<std::vector<Value>> signals,
                                              const std::vector<Value>& bounds) {
  if (!has_unit_reward(problem)) {
    const auto [low, high] = std::ranges::minmax(signals[0]);
    for (Value& value : signals[0]) {
      const Value above_worst = problem.sense == Sense::maximize ? value - low : high - value;
      value = low == high ? Value(0) : above_worst / (high - low);
    }
  }
  for (std::size_t k = 0; k < bounds.size(); ++k) {
    const bool is_floor = problem.constraints[k].relation == Relation::at_least;
    for (Value& value : signals[k + 1]) value = is_floor ? value - bounds[k] : bounds[k] - value;
  }
  return signals;
}

std::string claim_signal_name(std::size_t g) {
  return g == 0 ? "r" : g == 1 ? "c" : fmt::format("c{}", g);
}

/// With no weights it keeps the kernel.
std::shared_ptr<const Model> rebuilt_model(const Problem& problem, const Table& weights,
                                           const Arithmetic& arithmetic) {
  const Model& model = *problem.model;
  const bool is_exact = arithmetic.is_exact();
  const RationalProblem exact = is_exact ? rational_problem(problem) : RationalProblem();
  NumberBuilder builder(arithmetic, model.name(), model.state_labels(), model.action_labels());
  for (std::size_t choice = 0, edge = 0; choice < model.choice_count(); ++choice) {
    const auto add = [&](std::size_t next, const Number& chance) {
      if (chance.value > 0)
        builder.add_transition(model.state_of(choice), model.action_of(choice), next, chance);
    };
    if (weights.empty()) {
      for (const Transition& to : model.transitions(choice))
        add(to.next, is_exact ? number_of(exact.probabilities[edge++]) : to.probability);
    } else {
      for (std::size_t next = 0; next < model.state_count(); ++next)
        add(next, weights[choice][next]);
    }
  }
  Table rounded{problem.objective.values};
  std::vector<double> bounds;
  for (const Constraint& constraint : problem.constraints) {
    rounded.push_back(constraint.signal.values);
    bounds.push_back(constraint.bound);
  }
  rounded = claim_signals(problem, std::move(rounded), bounds);
  const auto fractions =
      is_exact ? claim_signals(problem, exact.signals, exact.bounds) : exact.signals;
  for (std::size_t g = 0; g < rounded.size(); ++g) {
    builder.add_signal(claim_signal_name(g), [&, g](std::size_t state, std::size_t action) {
      const std::size_t choice = model.find_choice(state, action).value();
      Number number = is_exact ? number_of(fractions[g][choice]) : Number();
      number.value = rounded[g][choice];
      return number;
    });
  }
  if (is_exact) {
    std::vector<Number> initial(exact.initial.size());
    std::ranges::transform(exact.initial, initial.begin(), number_of);
    builder.note_initial(problem.initial, initial);
  }
  return std::move(builder).build(!weights.empty());
}

void require_weights(const std::vector<double>& row, std::string_view name) {
  const auto [least, most] = std::ranges::minmax(row);
  if (least < 0 || most <= 0 || most > 1e300)
    throw InputError(fmt::format("unknowns.{} has a row that is no law", name));
}

void require_policy_weights(const Model& model, const std::vector<double>& weights,
                            std::string_view name) {
  if (weights.empty()) return;
  if (weights.size() != model.choice_count())
    throw InputError(fmt::format("unknowns.{} has {} weights, but needs {}", name, weights.size(),
                                 model.choice_count()));
  for (std::size_t state = 0; state < model.state_count(); ++state) {
    const IndexRange choices = model.choices(state);
    require_weights({&weights[choices.first], weights.data() + choices.last}, name);
  }
}

}  // namespace

bool has_unit_reward(const Problem& problem) {
  const Range range = range_of(problem.objective.values);
  return problem.sense == Sense::maximize && range.low >= 0 && range.high <= 1;
}

Problem with_kernel(const Problem& problem, const Table& weights) {
  const Arithmetic arithmetic(
      [problem, weights](const Arithmetic& exact) { rebuilt_model(problem, weights, exact); });
  Problem rebuilt = make_problem(rebuilt_model(problem, weights, arithmetic), claim_signal_name(0));
  for (std::size_t g = 1; g <= problem.constraints.size(); ++g)
    rebuilt.constraints.push_back(
        make_constraint(*rebuilt.model, claim_signal_name(g), Relation::at_least, 0));
  rebuilt.initial = problem.initial;
  return rebuilt;
}

Problem in_claim_form(const Problem& problem) { return with_kernel(problem, {}); }

std::vector<std::string> bounded_sizes(const Program& program) {
  std::vector<std::string> sizes;
  for (const Assertion& hypothesis : program.hypotheses) {
    std::vector<std::string> named;
    bool is_bound = program.steps[hypothesis.right].operation == Operation::constant;
    for (const std::size_t index : hypothesis.steps) {
      const Step& step = program.steps[index];
      if (step.operation == Operation::constant || step.operation == Operation::by_entry) continue;
      named.push_back(step.quantity != nullptr ? step.quantity->name : "");
      is_bound = is_bound && (named.back() == "states" || named.back() == "actions");
    }
    if (is_bound) sizes.insert(sizes.end(), named.begin(), named.end());
  }
  return sizes;
}

bool settles_unknowns(const Instance& instance, const SearchSpace& space) {
  const Model& model = *instance.problem.model;
  const Unknowns& given = instance.unknowns;
  require_policy_weights(model, given.policy, "policy");
  require_policy_weights(model, given.second_policy, "second_policy");
  for (const std::vector<double>& row : given.second_kernel) {
    if (row.size() != model.state_count() || given.second_kernel.size() != model.choice_count())
      throw InputError("unknowns.second_kernel needs a weight for each choice and next state");
    require_weights(row, "second_kernel");
  }
  const auto is_given = [&](const FreeNumber& number) {
    const auto values = given.numbers.find(number.name);
    return values != given.numbers.end() &&
           values->second.size() == (number.by_state ? model.state_count() : 1) &&
           std::ranges::all_of(values->second, [&](double value) { return number.holds(value); });
  };
  return (!space.second_policy || !given.second_policy.empty()) &&
         (!space.second_kernel || !given.second_kernel.empty()) &&
         std::ranges::all_of(space.numbers, is_given);
}

}  // namespace unichain
