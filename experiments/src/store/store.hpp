#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "unichain/experiments/grid.hpp"

namespace unichain {

struct Registration {
  /// The plan's records, each with the id that its runs have in this folder.
  std::vector<CellResults> cells;
  std::vector<std::string> warnings;
};

/// Adds the plan to the manifest. Stored cells that give one of its labels another meaning are
/// set aside, with a warning.
Registration register_cells(const std::filesystem::path& folder, std::span<const PlannedCell> plan);

/// The cells that register_cells() would give. It writes nothing.
std::vector<CellResults> locate_cells(const std::filesystem::path& folder,
                                      std::span<const PlannedCell> plan);

/// The files of one run. Each is written atomically, and the run's own comes last.
class RunFiles {
 public:
  RunFiles(const std::filesystem::path& folder, const CellResults& cell, std::uint64_t seed);

  void store(const RunResult& run) const;
  void store_failure(const std::string& cause) const;

  /// Adds the run, or its failure, to `cell`. Throws InputError when the file is damaged.
  void load_into(CellResults& cell) const;
  void load_policies(RunResult& run) const;

  /// Renames a damaged file, and returns its new name.
  std::filesystem::path set_aside() const;

  /// Relative to the folder; `kind` is "last" or "averaged".
  std::string policy_name(std::string_view kind) const;

 private:
  std::filesystem::path run_path() const { return folder_ / "runs" / (stem_ + ".json"); }

  std::filesystem::path folder_;
  const ModelRecord& model_;
  std::uint64_t seed_;
  std::string stem_;
};

/// The records of a plan, in its order.
std::vector<CellResults> records_of(std::span<const PlannedCell> plan);

/// Rewrites the folder's CSV files from its runs.
void write_tidy_tables(const std::filesystem::path& folder, const Results& results);

/// As load_results(), but a damaged run counts as not yet run.
Results load_intact_results(const std::filesystem::path& folder);

}  // namespace unichain
