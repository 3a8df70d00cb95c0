// Keeps huge penalties from setting the scale of what a learner sees.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "unichain/experiments/run.hpp"

namespace unichain {
namespace {

/// Penalties lie this many times as far from the best value as the usual values do.
constexpr double kPenaltyRatio = 50;

/// How a signal's values lie below its best one.
struct Depths {
  double best = 0;
  /// +1 if more is better, and otherwise −1.
  double side = 1;
  /// Of the last value before the first wide gap; 0 if there is no such gap.
  double usual = 0;
  double deepest = 0;
  double median = 0;
};

Depths depths_of(const Signal& signal, const SignalMap& map) {
  constexpr double kLeastGap = 3;
  const Range range = range_of(signal.values);
  Depths depths{map.scale > 0 ? range.high : range.low, map.scale > 0 ? 1.0 : -1.0, 0,
                range.high - range.low};
  std::vector<double> sorted = signal.values;
  for (double& value : sorted) value = std::abs(value - depths.best);
  std::ranges::sort(sorted);
  const auto gap = std::ranges::adjacent_find(sorted, [&](double last, double next) {
    // Values that differ by rounding alone set no scale.
    return last > 1e-9 * std::abs(depths.best) && next >= kLeastGap * last &&
           std::sqrt(next) * std::sqrt(depths.deepest) >= kPenaltyRatio * last;
  });
  depths.median = sorted[(sorted.size() - 1) / 2];
  if (gap != sorted.end()) depths.usual = *gap;
  return depths;
}

/// Caps the signal's penalties at twice a depth at which they already leave the optimum as it is.
/// A policy that pays them is then worse for the learner too. Whether there is such a depth.
bool cap_penalties(Problem& problem, std::size_t g, const Depths& depths, double optimum,
                   const Control& control) {
  std::optional<double>& worst =
      (g == 0 ? problem.objective : problem.constraints[g - 1].signal).worst_shown;
  const auto keeps_optimum = [&](double depth) {
    worst = depths.best - depths.side * depth;
    // An optimum beyond the cap would surely be moved by it.
    if (g == 0 && !problem.per && std::abs(optimum - depths.best) > depth) return false;
    const double shown = solve(as_shown(problem), {}, control).optimal_reward;
    return std::abs(shown - optimum) <= 1e-8 * (std::abs(optimum) + (g == 0 ? depth : 0));
  };
  const double deepest = depths.deepest / kPenaltyRatio;
  if (!keeps_optimum(deepest)) {
    worst.reset();
    return false;
  }
  double depth = depths.usual;
  while (depth < deepest && !keeps_optimum(depth)) depth *= 4;
  worst = depths.best - depths.side * 2 * std::min(depth, deepest);
  return true;
}

}  // namespace

std::shared_ptr<const Benchmark> benchmark_of(Problem problem, const Control& control) {
  Benchmark benchmark = *make_benchmark(environment_of(std::move(problem)), control);
  problem = benchmark.environment.problem.value();
  Solution& optimum = benchmark.optimum.value();
  bool is_capped = false;
  for (std::size_t g = 0; g <= problem.constraints.size(); ++g) {
    const Signal& signal = signal_of(problem, g);
    const Depths depths = depths_of(signal, benchmark.environment.space.signals[g].map);
    if (depths.usual == 0) continue;
    if (!cap_penalties(problem, g, depths, optimum.optimal_reward, control)) {
      if (depths.median > depths.usual) continue;
      benchmark.warnings.push_back(
          fmt::format("the penalty {:g} decides the optimum, so it sets the scale of {}, whose "
                      "usual values then span {:.2g}% of what a learner sees",
                      depths.best - depths.side * depths.deepest, signal.name,
                      100 * depths.usual / depths.deepest));
      continue;
    }
    is_capped = true;
    benchmark.warnings.push_back(fmt::format(
        "a learner sees {:g} in place of the penalties of {} beyond that, which leaves the optimum "
        "as it is; regret and violation count them in full",
        signal.worst_shown.value(), signal.name));
  }
  if (is_capped) {
    optimum.slater_margin = solve(as_shown(problem), {}, control).slater_margin;
    const std::vector<std::size_t> reachable = benchmark.environment.space.reachable;
    benchmark.environment = environment_of(std::move(problem));
    benchmark.environment.space.reachable = reachable;
  }
  return std::make_shared<const Benchmark>(std::move(benchmark));
}

}  // namespace unichain
