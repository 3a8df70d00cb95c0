#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "unichain/api/sweep.hpp"

namespace unichain::api {

struct ProbeRequest {
  LearnerRequest learner;
  /// By default explorer, and for explorer itself cmdp-psrl.
  std::optional<std::string> reference;
  /// The longest of the three horizons. The search runs for a tenth of it.
  std::uint64_t steps = 100'000;
  /// For the confirmation and the report. The search takes half as many.
  std::uint64_t seeds = 8;
  std::uint64_t states = 4;
  /// 0 or 1. By default both are tried, unless a learner ignores constraints.
  std::optional<std::uint64_t> constraints;
  /// The search ends after this many models, or when its share of the time is spent.
  std::uint64_t tries = 1000;
  double seconds = 30;
  std::uint64_t seed = 0;
  /// 0 for all cores.
  std::size_t threads = 0;
  /// A results folder for the model and its runs; or, ending in .json, a file for the model alone.
  std::optional<std::filesystem::path> out;
};

/// The sweep of the learner and then the reference on the model, with seeds that had no part in
/// finding it.
struct ProbeResult : SweepResult {
  Problem problem;
  std::optional<std::filesystem::path> file;
  std::uint64_t tried = 0;
};

/// Searches small communicating models for the one on which the learner is furthest behind.
ProbeResult probe(const ProbeRequest& request, const Registries& registries = {},
                  const Control& control = {});
Record document_of(const ProbeResult& result);

}  // namespace unichain::api
