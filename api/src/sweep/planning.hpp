#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "unichain/api/sweep.hpp"

// From a sweep as it was asked for to cells that are ready to run.

namespace unichain::api {

struct SweptModel {
  std::shared_ptr<const Benchmark> benchmark;
  ModelRecord record;
  std::string arguments;
};

std::string label_of(const LearnerRequest& learner, const Registries& registries);

/// Throws InputError for a list that is empty, too long or has an entry twice.
void validate_lists(const Sweep& sweep, const Registries& registries);

/// That under which its runs are stored.
std::string revision_of(const LearnerRequest& learner, const GridOptions& options,
                        const Registries& registries);

std::vector<SweptModel> solve_models(const Sweep& sweep, const GridOptions& options,
                                     const Registries& registries, const Control& control);

PlannedCell plan_learner(const SweptModel& model, const LearnerRequest& learner,
                         const std::string& revision, std::uint64_t steps,
                         const std::vector<std::uint64_t>& seeds, const Registries& registries);

/// The cells refer to the sweep and the registries.
std::vector<PlannedCell> plan_sweep(const Sweep& sweep, const GridOptions& options,
                                    const Registries& registries, const Control& control);

/// Each once, whatever the horizon.
std::vector<std::string> setting_warnings(std::span<const PlannedCell> plan);

}  // namespace unichain::api
