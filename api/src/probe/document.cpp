#include <fmt/format.h>

#include "documents.hpp"
#include "unichain/api/probe.hpp"
#include "unichain/experiments/comparison.hpp"

namespace unichain::api {
namespace {

DataTable probed_model_table(const Problem& problem) {
  const Model& model = *problem.model;
  DataTable table{"model", "The model", "It starts in state 0."};
  for (const Constraint& constraint : problem.constraints)
    table.caption += " The bound is " + to_string(constraint) + ".";
  for (std::size_t choice = 0; choice < model.choice_count(); ++choice) {
    std::vector<std::string> moves;
    for (const Transition& to : model.transitions(choice))
      moves.push_back(fmt::format("{} ({:g})", to.next, to.probability));
    Record& row =
        table.rows.emplace_back(Record{shown("state", std::size_t{model.state_of(choice)}),
                                       shown("action", std::size_t{model.action_of(choice)}),
                                       shown("next state (chance)", join(moves))});
    for (std::size_t g = 0; g <= problem.constraints.size(); ++g)
      row.push_back(shown(signal_of(problem, g).name, signal_of(problem, g).values[choice]));
  }
  return table;
}

}  // namespace

Record document_of(const ProbeResult& result) {
  const std::vector<CellResults>& cells = result.results.cells;
  const CellResults& learner = cells[cells.size() / 2 - 1];
  const CellResults& reference = cells.back();
  const Measure& excess = *find_measure("scaled_excess");
  const Estimate gap = difference_of(excess.by_seed(learner, 0), excess.by_seed(reference, 0))
                           .value_or(Estimate())
                           .divided_by(static_cast<double>(learner.steps));
  const bool is_confirmed = gap.low.value_or(0) > 0;
  const std::string finding =
      is_confirmed ? fmt::format(
                         "Of {} models, {} is furthest behind {} on this one: by a scaled excess "
                         "of {} a step at T = {}, on fresh seeds.",
                         result.tried, learner.label, reference.label,
                         cell_text(Estimate{gap.value, gap.low, gap.high}), learner.steps)
                   : fmt::format(
                         "Of {} models, this was the worst for {}, and fresh seeds do not show it "
                         "behind {} even here.",
                         result.tried, learner.label, reference.label);
  return Record{unnamed(finding),
                unnamed(probed_model_table(result.problem)),
                {"model", Datum::JsonText{cmdp_text(result.problem)}},
                {"file", result.file, "Saved as"},
                {"states", result.problem.model->state_count()},
                {"learner", learner.label},
                {"reference", reference.label},
                {"tried", result.tried},
                {"gap", gap},
                {"confirmed", is_confirmed}} +
         document_of(static_cast<const SweepResult&>(result)) +
         Record{
             unnamed("These horizons are finite, so they neither refute nor support a theorem.")};
}

}  // namespace unichain::api
