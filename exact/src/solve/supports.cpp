#include "solve/supports.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "pricing/end_components.hpp"
#include "solve/simplex.hpp"
#include "unichain/exact/chain.hpp"

namespace unichain {
namespace {

/// Every model of 6 states has fewer families of classes than this.
constexpr std::size_t kMostFamilies = 2000;
constexpr std::size_t kMostSearchedStates = 12;

/// A set of states, as one bit for each of those that the start can reach.
using StateSet = std::uint32_t;

/// With the recurrent classes fixed, the stationary policies are a linear program: an occupancy
/// inside each class, and a flow through the other states that gives each class its mass. More
/// choices in use can only join a class more firmly, so the optimal point with the most decides.
class SupportSearch {
 public:
  SupportSearch(const Numbers<Rational>& numbers, std::vector<std::size_t> states,
                const std::vector<Rational>& floors, const Rational& optimum)
      : numbers_(numbers),
        model_(numbers.model()),
        states_(std::move(states)),
        place_(model_.state_count()),
        floors_(floors),
        optimum_(optimum) {
    for (std::size_t i = 0; i < states_.size(); ++i) place_[states_[i]] = i;
    for (StateSet set = (1U << states_.size()) - 1; set > 0; --set) {
      if (can_be_a_class(set)) classes_.push_back(set);
    }
  }

  /// Calls visit(classes) for each family that adds to `chosen`, until it returns true.
  bool any_family(std::vector<StateSet>& chosen, std::size_t first, StateSet used,
                  const std::function<bool(const std::vector<StateSet>&)>& visit) const {
    for (std::size_t i = first; i < classes_.size(); ++i) {
      if ((classes_[i] & used) != 0) continue;
      chosen.push_back(classes_[i]);
      if (visit(chosen) || any_family(chosen, i + 1, used | classes_[i], visit)) return true;
      chosen.pop_back();
    }
    return false;
  }

  std::optional<std::vector<Rational>> widest_policy(const std::vector<StateSet>& family) const {
    std::vector<std::size_t> choices;
    RationalProgram program = program_for(family, choices);
    std::vector<Rational> flows(model_.choice_count());
    // Each round asks for occupancy that no earlier one had. Their sum is optimal too.
    for (bool widened = true; widened;) {
      const std::optional<RationalOptimum> found = solve_rational_program(program);
      if (!found) return std::nullopt;
      widened = found->value > 0;
      for (std::size_t j = 0; j < choices.size(); ++j) {
        flows[choices[j]] += found->variables[j];
        if (found->variables[j] > 0) program.columns[j][0] = 0;
      }
    }
    for (std::size_t state = 0; state < model_.state_count(); ++state) {
      Rational total;
      for (const std::size_t choice : model_.choices(state)) total += flows[choice];
      if (total == 0) total = flows[model_.choices(state).first] = 1;
      for (const std::size_t choice : model_.choices(state)) flows[choice] /= total;
    }
    return flows;
  }

 private:
  bool holds(StateSet set, std::size_t state) const { return (set >> place_[state] & 1) != 0; }

  bool stays_in(StateSet set, std::size_t choice) const {
    return std::ranges::all_of(model_.transitions(choice),
                               [&](const Transition& to) { return holds(set, to.next); });
  }

  bool can_be_a_class(StateSet set) const {
    std::vector<bool> allowed(model_.choice_count());
    for (const std::size_t state : states_) {
      for (const std::size_t choice : model_.choices(state))
        allowed[choice] = holds(set, state) && stays_in(set, choice);
    }
    const Partition components = end_components(model_, std::move(allowed)).states;
    return components.count == 1 && std::ranges::count(components.of, 0U) == std::popcount(set);
  }

  /// The equalities are each state's balance, and then each class's mass.
  RationalProgram program_for(const std::vector<StateSet>& family,
                              std::vector<std::size_t>& choices) const {
    const auto class_of = [&](std::size_t state) -> std::size_t {
      return std::ranges::find_if(family, [&](StateSet set) { return holds(set, state); }) -
             family.begin();
    };
    const auto arrival_row = [&](std::size_t state) {
      return class_of(state) < family.size() ? states_.size() + class_of(state) : place_[state];
    };
    RationalProgram program{.supplies = std::vector<Rational>(states_.size() + family.size()),
                            .floors = floors_};
    program.floors.insert(program.floors.begin(), 0);
    for (const std::size_t state : states_) {
      program.supplies[arrival_row(state)] += numbers_.initial[state];
      const bool is_recurrent = class_of(state) < family.size();
      for (const std::size_t choice : model_.choices(state)) {
        if (is_recurrent && !stays_in(family[class_of(state)], choice)) continue;
        std::vector<Rational> column(1 + program.supplies.size());
        column[0] = is_recurrent ? 1 : 0;
        column[1 + place_[state]] += 1;
        if (is_recurrent) column[1 + arrival_row(state)] += 1;
        for (const Transition& to : model_.transitions(choice))
          column[1 + (is_recurrent ? place_[to.next] : arrival_row(to.next))] -=
              numbers_.dynamics.chance(to);
        for (std::size_t g = 0; g < numbers_.signals.size(); ++g)
          column.push_back(is_recurrent
                               ? numbers_.signals[g][choice] - (g == 0 ? optimum_ : Rational())
                               : Rational());
        program.columns.push_back(std::move(column));
        choices.push_back(choice);
      }
    }
    return program;
  }

  const Numbers<Rational>& numbers_;
  const Model& model_;
  std::vector<std::size_t> states_;
  std::vector<std::size_t> place_;
  const std::vector<Rational>& floors_;
  const Rational& optimum_;
  std::vector<StateSet> classes_;
};

}  // namespace

StationaryOptimum search_supports(const Numbers<Rational>& numbers,
                                  const std::vector<Rational>& floors, const Rational& optimum,
                                  const std::function<bool(const std::vector<Rational>&)>& accept,
                                  const Control& control) {
  std::vector<double> start(numbers.initial.size());
  std::ranges::transform(numbers.initial, start.begin(),
                         [](const Rational& chance) { return chance.sign(); });
  std::vector<std::size_t> states =
      reachable_states(numbers.model(), uniform_policy(numbers.model()), start);
  if (states.size() > kMostSearchedStates) return StationaryOptimum::unknown;
  const SupportSearch search(numbers, std::move(states), floors, optimum);
  std::size_t tried = 0;
  std::vector<StateSet> chosen;
  const bool stopped = search.any_family(chosen, 0, 0, [&](const std::vector<StateSet>& family) {
    control.throw_if_stopped();
    if (++tried > kMostFamilies) return true;
    const std::optional<std::vector<Rational>> policy = search.widest_policy(family);
    return policy && accept(*policy);
  });
  return tried > kMostFamilies ? StationaryOptimum::unknown
         : stopped             ? StationaryOptimum::found
                               : StationaryOptimum::none;
}

}  // namespace unichain
