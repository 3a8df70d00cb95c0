#pragma once

#include <string_view>
#include <vector>

#include "unichain/experiments/results.hpp"
#include "unichain/support/json.hpp"

// The JSON of the format results/1. The readers throw InputError, or nlohmann's exception for a
// missing key or a wrong type.

namespace unichain {

inline constexpr std::string_view kResultsFormat = "results/1";

struct ManifestEntry {
  CellResults cell;
  /// A later cell gave its labels another meaning. Its runs stay, and no table shows them.
  bool set_aside = false;
};

struct Manifest {
  std::vector<ManifestEntry> entries;
  std::vector<Exhibit> exhibits;
};

Json manifest_document(Manifest manifest);
Manifest manifest_from_document(Json document);

Json run_document(RunResult run);
RunResult run_from_document(Json document, const CellResults& cell);

}  // namespace unichain
