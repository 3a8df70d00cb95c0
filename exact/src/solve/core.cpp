#include "solve/core.hpp"

#include <algorithm>

#include "chain/graph.hpp"
#include "solve/tolerances.hpp"
#include "unichain/model/model_builder.hpp"
#include "unichain/model/scaling.hpp"
#include "unichain/support/errors.hpp"

namespace unichain {
namespace {

struct Core {
  Problem problem;
  /// For each of its choices: the whole model's, and whether a transition was cut off.
  std::vector<std::size_t> choices;
  std::vector<bool> is_cut;
};

/// A transition out of the `states` becomes a self-loop.
Core restricted_to(const Problem& whole, const std::vector<std::size_t>& states) {
  const Model& model = *whole.model;
  std::vector<std::uint32_t> place(model.state_count(), kNone);
  for (std::uint32_t i = 0; i < states.size(); ++i) place[states[i]] = i;

  Core core{{.objective = {whole.objective.name}, .sense = whole.sense}};
  ModelBuilder builder("core", states.size(), model.action_count());
  for (std::size_t i = 0; i < states.size(); ++i) {
    for (const std::size_t choice : model.choices(states[i])) {
      core.choices.push_back(choice);
      core.is_cut.push_back(false);
      for (const Transition& to : model.transitions(choice)) {
        if (place[to.next] == kNone) core.is_cut.back() = true;
        builder.add_transition(i, model.action_of(choice),
                               place[to.next] == kNone ? i : place[to.next], to.probability);
      }
    }
  }
  const auto restricted = [&](const Signal& signal) {
    Signal part{signal.name};
    for (const std::size_t choice : core.choices) part.values.push_back(signal.values[choice]);
    return part;
  };
  core.problem.model = std::move(builder).build();
  core.problem.objective = restricted(whole.objective);
  for (const Constraint& constraint : whole.constraints)
    core.problem.constraints.push_back(
        {restricted(constraint.signal), constraint.relation, constraint.bound});
  core.problem.initial = start_at(*core.problem.model, 0);
  return core;
}

std::optional<CoreGuess> guess_from(const Problem& whole, const Core& core, const Budget& budget,
                                    const Control& control) {
  try {
    const Solution solution =
        solve(core.problem, {.method = SolveMethod::column_generation, .budget = budget}, control);
    const std::vector<double> occupancy = occupancy_of(core.problem, solution, budget);
    CoreGuess guess{std::vector<double>(whole.model->choice_count()), {}, solution.multipliers};
    for (std::size_t choice = 0; choice < occupancy.size(); ++choice) {
      if (occupancy[choice] < kEdgeOccupancy) continue;
      if (core.is_cut[choice]) return std::nullopt;
      guess.occupancy[core.choices[choice]] = occupancy[choice];
    }
    return guess;
  } catch (const InfeasibleError&) {
    return std::nullopt;
  } catch (const NumericalError&) {
    return std::nullopt;
  }
}

/// It is false when there are none.
bool tighten_bounds(Problem& problem) {
  for (Constraint& constraint : problem.constraints) {
    const Range range = range_of(constraint.signal.values);
    const double step = kSaferShare * (range.high - range.low);
    constraint.bound += constraint.relation == Relation::at_least ? step : -step;
  }
  return !problem.constraints.empty();
}

}  // namespace

std::optional<CoreGuess> solve_on_core(const Problem& problem, std::span<const double> law,
                                       const Budget& budget, const Control& control) {
  for (const double least_mass : kLikelyMasses) {
    std::vector<std::size_t> states;
    for (std::size_t state = 0; state < law.size(); ++state) {
      if (law[state] > least_mass) states.push_back(state);
    }
    if (static_cast<double>(states.size()) > kMostLikelyShare * static_cast<double>(law.size()))
      break;
    Core core = restricted_to(problem, states);
    std::optional<CoreGuess> guess = guess_from(problem, core, budget, control);
    if (!guess) continue;
    if (!tighten_bounds(core.problem)) return guess;
    if (std::optional<CoreGuess> safer = guess_from(problem, core, budget, control))
      guess->safer_occupancy = std::move(safer->occupancy);
    return guess;
  }
  return std::nullopt;
}

}  // namespace unichain
