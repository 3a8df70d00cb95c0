#include "tune/scoring.hpp"

#include <cmath>
#include <limits>
#include <mutex>

#include <fmt/format.h>

#include "unichain/experiments/parallel.hpp"
#include "unichain/experiments/summary.hpp"
#include "unichain/support/files.hpp"
#include "unichain/support/hash.hpp"

namespace unichain::api {
namespace {

/// The runs of one trial.
struct TrialRuns {
  std::vector<PlannedCell> cells;
  std::size_t left = 0;
  std::optional<double> score;
};

/// Without an optimum, the best reward of any one step stands in for it.
double loss_per_step(const CellResults& cell) {
  if (const auto excess = measured("scaled_excess", cell, 0, true)) return excess->value;
  const std::vector<SignalInfo>& signals = cell.model.signals;
  double loss = 1 - signals[0].map.to_scaled(measured("reward", cell, 0, true).value().value);
  for (std::size_t g = 1; g < signals.size(); ++g) {
    loss += std::max(0.0, measured("violation", cell, g - 1, true).value().value) /
            std::abs(signals[g].map.scale);
  }
  return loss;
}

/// asinh is a logarithm that is flat near 0, where luck decides.
double score_of(std::span<const PlannedCell> cells) {
  double sum = 0;
  for (const PlannedCell& planned : cells)
    sum += std::asinh(10 * std::sqrt(planned.cell.steps) * loss_per_step(planned.record));
  return sum / static_cast<double>(cells.size());
}

/// A score is known by all that its runs are known by.
std::filesystem::path score_file(const std::filesystem::path& folder,
                                 std::span<const PlannedCell> cells) {
  ContentHash hash;
  for (const PlannedCell& planned : cells) hash.add(planned.record.id);
  for (const std::uint64_t seed : cells[0].record.seeds) hash.add(seed);
  return folder / "tuning" / (hash.text() + ".score");
}

}  // namespace

std::vector<PlannedCell> TrialScorer::cells_of(const LearnerRequest& learner,
                                               const std::vector<std::uint64_t>& seeds) const {
  std::vector<PlannedCell> cells;
  for (const SweptModel& model : models) {
    for (const std::uint64_t steps : request.sweep.steps)
      cells.push_back(plan_learner(model, learner, revision, steps, seeds, registries));
  }
  return cells;
}

std::vector<double> TrialScorer::scores(std::span<const LearnerRequest> learners,
                                        const std::vector<std::uint64_t>& seeds) {
  const auto fail = [&](TrialRuns& trial, const std::exception& error) {
    trial.score = std::numeric_limits<double>::infinity();
    if (!failure) failure = error.what();
  };
  const std::size_t runs = models.size() * request.sweep.steps.size() * seeds.size();
  std::vector<TrialRuns> trials(learners.size(), {.left = runs});
  for (std::size_t i = 0; i < trials.size(); ++i) {
    try {
      trials[i].cells = cells_of(learners[i], seeds);
    } catch (const InputError& error) {
      fail(trials[i], error);
      continue;
    }
    if (request.out && std::filesystem::exists(score_file(*request.out, trials[i].cells)))
      trials[i].score = parse_real(trim(read_text_file(score_file(*request.out, trials[i].cells))));
  }
  std::mutex mutex;
  const auto run_one = [&](std::size_t index) {
    TrialRuns& trial = trials[index / runs];
    std::unique_lock lock(mutex);
    if (trial.score) return;
    PlannedCell& planned = trial.cells[index % runs / seeds.size()];
    lock.unlock();
    try {
      const RunResult run = run_cell(planned.cell, seeds[index % seeds.size()],
                                     {.trace = false, .pseudo_regret = false}, {.stop = stop});
      lock.lock();
      planned.record.runs.push_back({.seed = run.seed, .curve = {run.total()}});
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& error) {
      if (!lock) lock.lock();
      return fail(trial, error);
    }
    if (--trial.left > 0) return;
    trial.score = score_of(trial.cells);
    if (!request.out) return;
    make_folder(*request.out / "tuning");
    write_text_file(score_file(*request.out, trial.cells), fmt::format("{}\n", *trial.score));
  };
  for_each_in_parallel(trials.size() * runs, request.threads, run_one, {.stop = stop});
  std::vector<double> all(trials.size());
  std::ranges::transform(trials, all.begin(),
                         [](const TrialRuns& trial) { return trial.score.value(); });
  return all;
}

}  // namespace unichain::api
