#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "unichain/api/sweep.hpp"
#include "unichain/experiments/tuning.hpp"

namespace unichain::api {

struct TuneRequest {
  /// Its seeds are the test seeds. One seed alone stands for 32 from that one on.
  Sweep sweep;
  /// For each learner.
  std::uint64_t trials = 32;
  /// For each trial. The finalists get four times as many more.
  std::uint64_t tuning_seeds = 8;
  /// 0 for all cores.
  std::size_t threads = 0;
  std::optional<std::filesystem::path> out;
};

struct TunedSetting {
  SettingSpec spec;
  /// What the factors multiply.
  std::string formula;

  /// The setting's text for a factor.
  std::string times(double factor) const;
};

struct TunedLearner {
  /// With the chosen settings.
  LearnerRequest request;
  bool is_built_in = false;
  std::vector<TunedSetting> settings;
  /// One for each of those.
  std::vector<FactorRange> ranges;
  std::vector<TuningTrial> trials;
  /// The best trials and the first, scored on further seeds. The chosen one comes first.
  std::vector<TuningTrial> finalists;
};

/// The sweep of the tuned learners on the test seeds, and how they were chosen.
struct TuneResult : SweepResult {
  std::vector<TunedLearner> learners;
  /// Those of the trials, and then those of the finalists.
  std::vector<std::uint64_t> tuning_seeds;
  std::vector<std::uint64_t> test_seeds;
  /// A paragraph for the paper.
  std::string methods;
};

/// With a folder, it scores only the trials that are not yet there.
TuneResult tune(const TuneRequest& request, const Registries& registries = {},
                const Control& control = {});
Record document_of(const TuneResult& result);

}  // namespace unichain::api
