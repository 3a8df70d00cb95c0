#include "unichain/api/sweep.hpp"

#include <cstdint>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "sweep/planning.hpp"
#include "unichain/experiments/parallel.hpp"

namespace unichain::api {

std::vector<std::uint64_t> seed_range(std::uint64_t count, std::uint64_t first) {
  if (count == 0 || count > kMaxRuns)
    throw InputError(fmt::format("seeds is {}, but must be from 1 to {}", count, kMaxRuns));
  std::vector<std::uint64_t> seeds(count);
  std::iota(seeds.begin(), seeds.end(), first);
  return seeds;
}

std::vector<std::string> SweepResult::failures() const {
  std::vector<std::string> lines;
  for (const CellResults& cell : results.cells) {
    for (const FailedRun& run : cell.failures)
      lines.push_back(fmt::format("{} on {}, T = {}, seed {}: {}", cell.label, cell.model.label,
                                  cell.steps, run.seed, run.cause));
  }
  return lines;
}

SweepResult sweep(const SweepRequest& request, const Registries& registries,
                  const Control& control) {
  const GridOptions& options = request.options;
  if (options.shard >= options.shard_count) {
    throw InputError(fmt::format("there is no shard {} of {}: shards count from 0", options.shard,
                                 options.shard_count));
  }
  require_thread_limit(options.threads);
  const std::vector<PlannedCell> plan = plan_sweep(request.sweep, options, registries, control);
  const std::vector<std::string> warnings =
      request.warns_of_settings ? setting_warnings(plan) : std::vector<std::string>();
  for (const std::string& warning : warnings) control.warn(warning);
  if (request.dry_run) return {.estimate = estimate_grid(plan, options, control)};
  GridResults grid = run_grid(plan, options, control);
  grid.results.warnings.insert(grid.results.warnings.begin(), warnings.begin(), warnings.end());
  // A folder keeps the settings' values, and not what else is known of them.
  for (std::size_t i = 0; i < plan.size(); ++i)
    grid.results.cells[i].settings = plan[i].cell.settings;
  return {std::move(grid.results), grid.computed};
}

LearnResult learn(const LearnRequest& request, const Registries& registries,
                  const Control& control) {
  return {sweep({{{request.model},
                  {request.learner},
                  {request.steps},
                  seed_range(request.seeds, request.first_seed)},
                 {.folder = request.out, .threads = request.threads, .keep_policies = true}},
                registries, control)};
}

}  // namespace unichain::api
