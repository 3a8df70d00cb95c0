#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "identity.hpp"
#include "unichain/exact/chain.hpp"
#include "unichain/experiments/grid.hpp"

namespace unichain {

ModelRecord describe_model(const Benchmark& benchmark, std::string label) {
  const Environment& environment = benchmark.environment;
  ModelRecord record{.label = std::move(label),
                     .content_hash = environment.content_hash,
                     .signals = environment.space.signals,
                     .warnings = benchmark.warnings};
  if (!benchmark.optimum) return record;
  record.optimal_reward = benchmark.optimum->optimal_reward;
  record.dynamics = environment.problem->model;
  record.multipliers = benchmark.optimum->multipliers;
  try {
    const Model& model = *environment.problem->model;
    const PolicyChain chain(model, uniform_policy(model), {.operations = 1e9, .bytes = 1e8});
    const auto finite = [](double x) { return std::isfinite(x) ? std::optional(x) : std::nullopt; };
    record.c_hit = finite(chain.c_hit());
    if (chain.structure().classes.size() == 1) record.c_tar = finite(chain.c_tar());
  } catch (const NumericalError&) {
    // They only place the model on a figure's axis.
  }
  return record;
}

Record policy_names(const ModelRecord& model) {
  if (!model.dynamics) return {{"states"}, {"actions"}};
  return {{"states", model.dynamics->state_labels().all()},
          {"actions", model.dynamics->action_labels().all()}};
}

PlannedCell plan_cell(Cell cell, ModelRecord model, std::string label,
                      const Assignments& assignments, std::vector<std::uint64_t> seeds,
                      std::string command) {
  CellResults record{.model = std::move(model),
                     .label = std::move(label),
                     .learner = cell.learner,
                     .recipe = recipe_of(cell, assignments),
                     .steps = cell.steps,
                     .settings = cell.settings,
                     .command = std::move(command),
                     .seeds = std::move(seeds),
                     .revision = cell.type.revision};
  record.id = id_of(record);
  return {std::move(cell), std::move(record)};
}

}  // namespace unichain
