#include "solve/occupancy_lp.hpp"

#include <fmt/format.h>

#include "pricing/end_components.hpp"
#include "unichain/exact/solve.hpp"
#include "unichain/model/scaling.hpp"
#include "unichain/model/transforms.hpp"

namespace unichain {
namespace {

/// Adds a choice's flow out of its state and into its successors, to the rows from `first_row` on.
void add_flow_balance(const Model& model, std::size_t choice, std::size_t first_row,
                      SparseRows& variables) {
  const std::size_t state = model.state_of(choice);
  double leaving = 0;
  for (const Transition& to : model.transitions(choice)) {
    if (to.next == state) continue;
    variables.add(first_row + to.next, -to.probability);
    leaving += to.probability;
  }
  if (leaving > 0) variables.add(first_row + state, leaving);
}

}  // namespace

LinearProgram occupancy_program(const Problem& problem,
                                const std::vector<std::vector<double>>& signals,
                                const std::vector<double>& floors, bool multichain) {
  const Model& model = *problem.model;
  const std::size_t states = model.state_count();
  LinearProgram program{.objective = signals[0], .right_sides = std::vector<double>(states)};
  const std::vector<double> supply = multichain ? problem.initial : std::vector{1.0};
  program.right_sides.insert(program.right_sides.end(), supply.begin(), supply.end());
  program.equalities = program.right_sides.size();
  program.right_sides.insert(program.right_sides.end(), floors.begin(), floors.end());
  program.variables = SparseRows(program.right_sides.size());
  for (std::size_t choice = 0; choice < model.choice_count(); ++choice) {
    add_flow_balance(model, choice, 0, program.variables);
    program.variables.add(states + (multichain ? model.state_of(choice) : 0), 1);
    for (std::size_t k = 0; k < floors.size(); ++k) {
      if (signals[k + 1][choice] != 0)
        program.variables.add(program.equalities + k, signals[k + 1][choice]);
    }
    program.variables.end_row();
  }
  for (std::size_t choice = 0; multichain && choice < model.choice_count(); ++choice) {
    add_flow_balance(model, choice, states, program.variables);
    program.variables.end_row();
    program.objective.push_back(0);
  }
  return program;
}

std::string occupancy_lp_text(const Problem& problem) {
  validate(problem);
  require_ordinary(problem, "the occupancy LP");
  const Model& model = *problem.model;
  std::vector<std::vector<double>> signals{problem.objective.values};
  std::vector<double> bounds;
  for (const Constraint& constraint : problem.constraints) {
    signals.push_back(constraint.signal.values);
    bounds.push_back(constraint.bound);
  }
  const bool multichain =
      end_components(model, std::vector<bool>(model.choice_count(), true)).states.count > 1;
  const LinearProgram program = occupancy_program(problem, signals, bounds, multichain);

  const auto term = [&](double coefficient, std::size_t variable) {
    const std::size_t choice = variable % model.choice_count();
    return fmt::format("\n  {:+} {}_{}_{}", coefficient, variable == choice ? 'x' : 'y',
                       model.state_of(choice), model.action_of(choice));
  };
  std::string text =
      "\\ x_s_a is the long-run frequency of state s with action a, both counted from 0.\n";
  text += problem.sense == Sense::maximize ? "Maximize\n reward:" : "Minimize\n reward:";
  std::vector<std::string> rows(program.right_sides.size());
  for (std::size_t variable = 0; variable < program.objective.size(); ++variable) {
    if (variable < model.choice_count()) text += term(program.objective[variable], variable);
    for (const SparseEntry& entry : program.variables[variable])
      rows[entry.column] += term(entry.value, variable);
  }
  text += "\nSubject To\n";
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const bool is_bound = row >= program.equalities;
    const std::size_t first = is_bound                    ? program.equalities
                              : row < model.state_count() ? 0
                                                          : model.state_count();
    const char* relation = !is_bound                                                        ? "="
                           : problem.constraints[row - first].relation == Relation::at_most ? "<="
                                                                                            : ">=";
    text += fmt::format(" {}_{}:{}\n  {} {}\n",
                        is_bound     ? "bound"
                        : first == 0 ? "balance"
                                     : "supply",
                        row - first, rows[row].empty() ? term(0, 0) : rows[row], relation,
                        program.right_sides[row]);
  }
  return text + "End\n";
}

}  // namespace unichain
