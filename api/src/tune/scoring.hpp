#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sweep/planning.hpp"
#include "unichain/api/tune.hpp"

namespace unichain::api {

/// Scores one learner's settings on every model and horizon of a sweep.
struct TrialScorer {
  const TuneRequest& request;
  std::span<const SweptModel> models;
  const Registries& registries;
  std::string revision;
  std::stop_token stop;
  /// Of the first run that failed.
  std::optional<std::string> failure;

  /// Throws InputError for a setting that the learner refuses.
  std::vector<PlannedCell> cells_of(const LearnerRequest& learner,
                                    const std::vector<std::uint64_t>& seeds) const;
  /// For each: about the mean over the cells of ln(scaled excess), or infinity if a run failed.
  std::vector<double> scores(std::span<const LearnerRequest> learners,
                             const std::vector<std::uint64_t>& seeds);
};

}  // namespace unichain::api
