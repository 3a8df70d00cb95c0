#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "unichain/api/model_request.hpp"
#include "unichain/experiments/grid.hpp"

namespace unichain::api {

struct LearnerRequest {
  std::string name = "pdnac-bi";
  Assignments settings;
  /// The name in tables and figures. The default is the name and the settings.
  std::string label;
  /// For `tune`: the settings to search, each with its first range of factors. The default is
  /// every number that has an effect, is not 0 and is not among `settings`.
  std::optional<std::map<std::string, Range>> tuned;
};

/// Every model with every learner, at every horizon, for every seed.
struct Sweep {
  std::vector<ModelRequest> models;
  std::vector<LearnerRequest> learners;
  std::vector<std::uint64_t> steps;
  std::vector<std::uint64_t> seeds;
};

/// `first`, `first` + 1, and so on. Throws InputError for none, or more than kMaxRuns.
std::vector<std::uint64_t> seed_range(std::uint64_t count, std::uint64_t first = 0);

/// Reads the text of a sweep/1 file, whose paths are relative to `folder`.
Sweep parse_sweep(std::string_view text, const std::filesystem::path& folder = {},
                  const Registries& registries = {});
/// The path "suite", where no file has that name, gives the built-in suite.
Sweep read_sweep(const std::filesystem::path& path, const Registries& registries = {});

struct SweepRequest {
  Sweep sweep;
  /// The results folder, the threads and the shard.
  GridOptions options;
  /// Validates and estimates, but runs and writes nothing.
  bool dry_run = false;
  /// Of those that have no effect. `tune` turns this off for the settings that it chose itself.
  bool warns_of_settings = true;
};

struct SweepResult {
  Results results;
  /// How many runs are new.
  std::size_t computed = 0;
  /// Set by a dry run.
  std::optional<GridEstimate> estimate;

  /// One line for each run that failed.
  std::vector<std::string> failures() const;
};

/// Validates all before the first run, and then runs what the folder lacks.
SweepResult sweep(const SweepRequest& request, const Registries& registries = {},
                  const Control& control = {});
Record document_of(const SweepResult& result);

struct LearnRequest {
  ModelRequest model;
  LearnerRequest learner;
  std::uint64_t steps = 0;
  std::uint64_t seeds = 1;
  std::uint64_t first_seed = 0;
  /// 0 for all cores.
  std::size_t threads = 0;
  std::optional<std::filesystem::path> out;
};

/// A sweep of one cell, whose runs keep their policies.
struct LearnResult : SweepResult {
  const CellResults& cell() const { return results.cells.front(); }
};

LearnResult learn(const LearnRequest& request, const Registries& registries = {},
                  const Control& control = {});
Record document_of(const LearnResult& result);

}  // namespace unichain::api
