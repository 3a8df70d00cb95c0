#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "unichain/experiments/exhibits.hpp"
#include "unichain/experiments/run.hpp"
#include "unichain/support/tree.hpp"

namespace unichain {

/// What results keep of their model.
struct ModelRecord {
  /// The name in tables and figures.
  std::string label;
  std::string content_hash;
  /// The objective, then each constraint.
  std::vector<SignalInfo> signals;
  /// The rest is empty without a known model.
  std::optional<double> optimal_reward;
  std::vector<double> multipliers;
  /// Of the uniform policy, where they are cheap to compute.
  std::optional<double> c_hit;
  std::optional<double> c_tar;
  std::vector<std::string> warnings;
  /// It names the rows and columns of policies. A folder does not keep it.
  std::shared_ptr<const Model> dynamics = {};
};

ModelRecord describe_model(const Benchmark& benchmark, std::string label);
/// The keys "states" and "actions" of a policy, which are null without a model.
Record policy_names(const ModelRecord& model);

struct FailedRun {
  std::uint64_t seed = 0;
  std::string cause;
};

/// The runs of one learner on one model at one horizon.
struct CellResults {
  /// A hash of all that decides the runs but the seed.
  std::string id;
  ModelRecord model;
  std::string label;
  std::string learner;
  /// A hash of what the user asked of the learner, which is the same at every horizon.
  std::string recipe;
  std::uint64_t steps = 0;
  Settings settings;
  std::string command;
  /// The seeds that were asked for. Any that is in neither list below has not been run.
  std::vector<std::uint64_t> seeds;
  std::vector<RunResult> runs;
  std::vector<FailedRun> failures;
  /// The learner's. Version 0.1.0 stored none.
  std::string revision;
};

struct Results {
  std::vector<CellResults> cells;
  std::vector<Exhibit> exhibits;
  std::vector<std::string> warnings;
};

/// Opens a results folder, without the policies. Throws InputError naming a damaged file.
Results load_results(const std::filesystem::path& folder);

/// Of the cell's first run, or else its last policy. Empty if it left neither.
Table stored_averaged_policy(const std::filesystem::path& folder, const CellResults& cell);

/// The folder's tidy CSV files, such as "runs" and "summary", as they follow from its results.
using TidyTexts = std::map<std::string, std::string>;
TidyTexts tidy_tables(const std::filesystem::path& folder, const Results& results);

}  // namespace unichain
