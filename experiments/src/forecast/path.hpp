#pragma once

#include <optional>
#include <vector>

#include "forecast/epoch_clock.hpp"
#include "forecast/epoch_table.hpp"

namespace unichain {

/// What all the paths of a forecast share.
struct PathProblem {
  const PolicyClass& policy_class;
  const ActorCriticSchedule& schedule;
  double steps = 0;
  /// J* and λ*, in scaled units.
  double optimum = 0;
  std::vector<double> multipliers;
};

struct PathOptions {
  std::uint64_t seed = 0;
  /// 2 doubles the steps, and the spacing of the tables.
  int coarseness = 1;
  /// Divides the drift of θ and λ, so that they go round that many times fewer.
  double slowdown = 1;
  /// The real epochs that one epoch of a slowed path stands for. The square of the slowdown keeps
  /// the noise of the whole run, and the slowdown itself that of one turn.
  double grain = 1;
  std::size_t most_moves = 0;
};

/// One signal's regret or violation along a path, in scaled units.
struct PathSum {
  /// At the exact averages of its policies, over the counted steps.
  double counted = 0;
  /// With the noise of the signal itself, and over the steps as drawn.
  double drawn = 0;
  /// The largest sum so far in the real run, and the same over the counted steps of this path.
  double peak = 0;
  double smoothed_peak = 0;
  /// A bound on what the chain's lag behind a moving policy adds.
  double lag = 0;
};

struct Path {
  /// The regret, and then each violation.
  std::vector<PathSum> sums;
  /// In a run of many epochs, these are expected lengths, which takes the noise of rare long
  /// batches out of the mean.
  double counted_steps = 0;
  /// The Lagrangian's gap per step, over the second quarter of the run and over its last half.
  double earlier_gap = 0;
  double later_gap = 0;
  /// The largest bias of an η per step, over the last half.
  double later_bias = 0;
  std::size_t moves = 0;
  /// Below 1 when it ran out of moves.
  double share_done = 1;
};

/// One sample of (θ, λ) over a run. Each move merges as many epochs as keep the drift nearly
/// constant, and has their mean and covariance. Throws UnstableLoop.
Path sample_path(const PathProblem& problem, EpochTable& table, const PathOptions& options);

}  // namespace unichain
