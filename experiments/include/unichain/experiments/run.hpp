#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "unichain/algorithm/learner.hpp"
#include "unichain/exact/solve.hpp"

namespace unichain {

/// An environment with its optimum, when the model is known.
struct Benchmark {
  Environment environment;
  std::optional<Solution> optimum;
  /// Every result on it keeps these.
  std::vector<std::string> warnings;
};

/// Solves the environment's problem. Throws InfeasibleError.
std::shared_ptr<const Benchmark> make_benchmark(Environment environment,
                                                const Control& control = {});

/// The same for a model. Penalties that the optimum avoids are capped in what a learner sees, so
/// that they do not set its scale.
std::shared_ptr<const Benchmark> benchmark_of(Problem problem, const Control& control = {});

/// One learner on one benchmark, at one horizon, with every setting resolved.
struct Cell {
  std::shared_ptr<const Benchmark> benchmark;
  std::string learner;
  LearnerType type;
  std::uint64_t steps = 0;
  Settings settings;
  Representation representation;
  /// Of a given setting that has no effect, or of a constant that could not be computed.
  std::vector<std::string> warnings;
};

/// Throws InputError for a wrong setting, or a learner that cannot run on this benchmark.
Cell make_cell(std::shared_ptr<const Benchmark> benchmark, const LearnerEntry& learner,
               std::uint64_t steps, const Assignments& assignments = {},
               const Representations& representations = {});

inline constexpr std::uint64_t kCurvePoints = 100;

/// Sums over the first `step` steps, in the user's units.
struct CurvePoint {
  std::uint64_t step = 0;
  /// For a ratio, `step` times the ratio so far. A denominator that is still 0 counts as its
  /// largest value in one step, as if the first episode had just ended.
  double reward = 0;
  /// None without an optimum.
  std::optional<double> regret;
  /// Minus the sum of each constraint's margins.
  std::vector<double> violation;
};

/// One epoch. All but the errors are in the user's units; what a learner or an unknown model
/// cannot give is empty.
struct TracePoint {
  std::uint64_t step = 0;
  std::vector<double> multipliers;
  /// The learner's estimate η of each signal's average, and that average exactly.
  std::vector<double> eta;
  std::vector<double> exact;
  /// ‖Π(ξ − ξ*)‖ and ‖ω − ω*‖, over all signals, in scaled units.
  std::optional<double> critic_error;
  std::optional<double> gradient_error;
  /// ε_app and ε_bias at this policy: the largest over the scaled signals. Only at the first and
  /// the last point.
  std::optional<double> epsilon_app;
  std::optional<double> epsilon_bias;
};

/// One multiplier over the steps since the window before, in the user's units.
struct MultiplierWindow {
  std::uint64_t step = 0;
  double mean = 0;
  double low = 0;
  double high = 0;
};

struct RunResult {
  std::uint64_t seed = 0;
  /// At most kCurvePoints. The last is the whole run.
  std::vector<CurvePoint> curve;
  /// At most 50 epochs.
  std::vector<TracePoint> trace;
  /// State × action; empty where the states are not listed.
  Table last_policy;
  /// Empty unless the model is known.
  Table averaged_policy;
  /// The learner's own time, without that of the trace and the pseudo-regret.
  double seconds = 0;
  /// Σ(J* − J_r(π_t)) in the user's units, mirrored when minimising. None unless the policy in
  /// force at every step is known, and its exact value was affordable.
  std::optional<double> pseudo_regret;
  /// The same for each constraint's margin; empty when there is no pseudo-regret.
  std::vector<double> pseudo_violation;
  /// The largest cumulative regret or violation after any step, in scaled units and at least 0.
  /// None without an optimum.
  std::optional<double> peak;
  /// The last θ, of a learner with a policy class.
  std::optional<KeptPolicy> learned;
  /// By constraint, from every epoch of a learner whose learned_parameters() has multipliers.
  std::vector<std::vector<MultiplierWindow>> multipliers;

  const CurvePoint& total() const { return curve.back(); }
};

struct RunOptions {
  /// Whether to keep a trace. It never changes the run.
  bool trace = true;
  /// Whether to value each policy exactly. It never changes the run either.
  bool pseudo_regret = true;
};

/// Takes exactly `cell.steps` steps. Throws NumericalError when the learner diverges.
RunResult run_cell(const Cell& cell, std::uint64_t seed, const RunOptions& options = {},
                   const Control& control = {});

}  // namespace unichain
