#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "unichain/experiments/run.hpp"

namespace unichain {

inline constexpr double kLongestForecast = 1e30;
/// About a minute for each horizon.
inline constexpr Budget kForecastBudget{.operations = 1.2e11};

struct ForecastOptions {
  Budget budget = kForecastBudget;
  /// Scales the number of paths, from 0.05 up. The sampling error falls with its root.
  double effort = 1;
};

/// An expectation, with an estimate of how far it may be from that of real runs.
struct Forecasted {
  double value = 0;
  double error = 0;
};

struct ForecastSums {
  /// In the user's units.
  Forecasted regret;
  std::vector<Forecasted> violation;
  /// The standard deviation of one run's regret.
  double deviation = 0;
  /// The largest regret or violation along a run, in scaled units.
  Forecasted peak;
  /// The same with each MLMC batch counted at its expected length, past 1,000 epochs. It bounds the
  /// expected sums. Real runs have none.
  std::optional<Forecasted> smoothed_peak;
};

struct HorizonForecast {
  double steps = 0;
  Settings settings;
  /// ℓ, the mean length of an epoch.
  double epoch_length = 0;
  /// Whether the iterates go round too often to be followed, so that a part stands for the whole.
  bool extrapolated = false;
  /// "critic" or "natural gradient", when that loop is unstable in mean square at a policy that the
  /// runs reach.
  std::string unstable_loop;
  /// None when the batches that make it unstable are common enough to reach a run this long.
  std::optional<ForecastSums> sums;
  /// About the settings, as in Cell.
  std::vector<std::string> warnings;
};

/// What runs of `pdnac-bi` with these settings would give on average, from the exact moments of an
/// epoch. Throws InputError for a wrong setting, and CostError for a model that is too large.
HorizonForecast forecast_horizon(std::shared_ptr<const Benchmark> benchmark, double steps,
                                 const Assignments& assignments = {},
                                 const Representations& representations = {},
                                 const ForecastOptions& options = {}, const Control& control = {});

}  // namespace unichain
