#pragma once

#include <vector>

#include "forecast/path.hpp"
#include "unichain/experiments/forecast.hpp"

namespace unichain {

/// Means over many paths, in scaled units, with the errors that the paths themselves show.
struct Ensemble {
  /// The regret, and then each violation.
  std::vector<Forecasted> sums;
  Forecasted peak;
  Forecasted smoothed_peak;
  double deviation = 0;
  bool extrapolated = false;
};

/// A `coarseness` of 2 takes longer moves on coarser tables, and follows fewer turns of a run that
/// it must extrapolate. Throws UnstableLoop and CostError.
Ensemble sample_ensemble(const PathProblem& problem, EpochTable& table, int coarseness,
                         double effort, const Control& control);

}  // namespace unichain
