#include "forecast/ensemble.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace unichain {
namespace {

/// A path of more moves is slowed until it has about this many.
constexpr double kMovesOfPath = 24'000;
constexpr double kMovesOfEnsemble = 4e6;
constexpr double kFewestPaths = 200;
constexpr double kMostPaths = 4000;
/// Slowed paths differ in their slowdown by up to this factor.
constexpr double kSlowdownRange = 4;
/// A slowed epoch with a longer step than this no longer moves as the real ones do.
constexpr double kLongestSlowedStep = 0.1;
/// The standard errors by which a steady loss must stand out.
constexpr double kSignificance = 4.5;

struct Spread {
  double mean = 0;
  double deviation = 0;
  double count = 0;

  explicit Spread(const std::vector<double>& samples) : count(static_cast<double>(samples.size())) {
    for (const double sample : samples) mean += sample / count;
    deviation = distance(samples, std::vector(samples.size(), mean)) / std::sqrt(count - 1);
  }
  /// With two standard errors.
  Forecasted forecasted() const { return {mean, 2 * deviation / std::sqrt(count)}; }
};

/// The paths, each with its speed: the inverse of its slowdown.
struct Paths {
  std::vector<Path> all;
  std::vector<double> speeds;

  template <class Value>
  std::vector<double> each(const Value& value) const {
    std::vector<double> values(all.size());
    for (std::size_t i = 0; i < all.size(); ++i) values[i] = value(all[i], i);
    return values;
  }
  double mean(double Path::*field) const {
    return Spread(each([&](const Path& path, std::size_t) { return path.*field; })).mean;
  }
};

Paths sample_paths(const PathProblem& problem, EpochTable& table, int coarseness, double effort,
                   const Control& control) {
  const auto most_moves = static_cast<std::size_t>(kMovesOfPath / std::pow(coarseness, 2));
  PathOptions options{.coarseness = coarseness, .most_moves = most_moves};
  const Path pilot = sample_path(problem, table, options);
  const double least_slowdown = 1 / std::min(1.0, pilot.share_done);
  const bool slowed = least_slowdown > 2;
  const double moves = static_cast<double>(pilot.moves) * (slowed ? 0.6 : least_slowdown);
  const double count =
      std::ceil(std::max(effort, 0.05) *
                std::clamp(kMovesOfEnsemble / coarseness / moves, kFewestPaths, kMostPaths));

  const double step = std::max(problem.schedule.primal_step, problem.schedule.dual_step);
  const bool keeps_noise = step * least_slowdown * kSlowdownRange <= kLongestSlowedStep;
  // Without the whole run's noise, the part that is followed must hold enough of it to settle.
  const double followed_noise =
      step * step * pilot.counted_steps / EpochClock(problem.schedule).mean_epoch();
  options.most_moves = 40 * most_moves;
  Paths paths;
  for (options.seed = 0; static_cast<double>(options.seed) < count; ++options.seed) {
    control.throw_if_stopped();
    if (slowed) {
      const double place = (static_cast<double>(options.seed) + 0.5) / count;
      options.slowdown = least_slowdown / std::lerp(1 / kSlowdownRange, 1.0, place);
      options.grain = std::round(std::pow(options.slowdown, keeps_noise ? 2 : 1));
    }
    paths.all.push_back(sample_path(problem, table, options));
    paths.speeds.push_back(1 / options.slowdown);
    if (paths.all.back().share_done < 1 || (slowed && !keeps_noise && followed_noise < 1)) {
      throw CostError(fmt::format(
          "at T = {:g} the iterates go round too often, and with too much noise, to be followed; "
          "shorten the horizon, or lower primal_step and dual_step",
          problem.steps));
    }
  }
  return paths;
}

/// A slowed path's sum is slowdown × A + B, where A comes from the start and the cycle, and B from
/// a steady loss in each step. The real run has A + B.
struct Extrapolation {
  Forecasted total;
  /// What each path leaves unexplained, in the real run's terms.
  std::vector<double> residuals;
  /// B, or 0 when it does not stand out.
  double steady = 0;
  /// The largest B that the paths could then have missed.
  double unseen = 0;
};

Extrapolation extrapolate(const std::vector<double>& sums, const std::vector<double>& speeds) {
  std::vector<double> reduced = sums;
  for (std::size_t i = 0; i < sums.size(); ++i) reduced[i] *= speeds[i];
  const Spread speed(speeds);
  const std::vector<double> offsets = plus(speeds, -speed.mean, std::vector(sums.size(), 1.0));
  Extrapolation fit{Spread(reduced).forecasted(), reduced};
  if (std::ranges::min(speeds) == 1) return fit;

  const double slope = inner(offsets, reduced) / inner(offsets, offsets);
  const std::vector<double> residuals = plus(reduced, -slope, offsets);
  const double slope_error = Spread(residuals).deviation / norm(offsets);
  if (std::abs(slope) <= kSignificance * slope_error) {
    fit.unseen = std::abs(slope) + 2 * slope_error;
    return fit;
  }
  fit.total.value += slope * (1 - speed.mean);
  fit.total.error = 2 * slope_error;
  return {fit.total, residuals, slope};
}

/// A bound on a steady loss per step, from what causes one: a gap of the Lagrangian that does not
/// die away, or a bias of η.
double steady_loss_bound(const PathProblem& problem, const Paths& paths, std::size_t g) {
  constexpr double kDyingAway = 0.75;
  const double bias = paths.mean(&Path::later_bias);
  if (g > 0) return bias;
  const double gap = paths.mean(&Path::later_gap);
  double bound = gap < kDyingAway * paths.mean(&Path::earlier_gap) ? 0 : std::abs(gap);
  for (const double multiplier : problem.multipliers) bound += multiplier * bias;
  return bound;
}

}  // namespace

Ensemble sample_ensemble(const PathProblem& problem, EpochTable& table, int coarseness,
                         double effort, const Control& control) {
  const Paths paths = sample_paths(problem, table, coarseness, effort, control);
  Ensemble ensemble{.extrapolated = paths.speeds[0] < 1};
  std::vector<double> peaks(paths.all.size());
  std::vector<double> smoothed_peaks = peaks;
  double unseen_peak = 0;
  double unseen_fall = 0;
  for (std::size_t g = 0; g < table.moments().signal_count(); ++g) {
    const auto mean_of = [&](double PathSum::*field) {
      return Spread(paths.each([&](const Path& path, std::size_t) { return path.sums[g].*field; }))
          .mean;
    };
    // A path's counted steps are T only on average. The rest is filled at the mean rate.
    const double rate = mean_of(&PathSum::counted) / paths.mean(&Path::counted_steps);
    const std::vector<double> sums = paths.each([&](const Path& path, std::size_t) {
      return path.sums[g].counted + rate * (problem.steps - path.counted_steps);
    });
    const Extrapolation fit = extrapolate(sums, paths.speeds);
    const double unseen =
        std::min(fit.unseen, problem.steps * steady_loss_bound(problem, paths, g));
    const double lag = mean_of(&PathSum::lag) / Spread(paths.speeds).mean;
    ensemble.sums.push_back({fit.total.value, fit.total.error + unseen + lag});
    unseen_peak = std::max(unseen_peak, unseen + lag + (fit.steady > 0 ? fit.total.error : 0));

    // A path's peak has only a share of the steady part, so a steady loss is added at its end.
    for (std::size_t i = 0; i < peaks.size(); ++i) {
      const PathSum& sum = paths.all[i].sums[g];
      const bool loses = fit.steady > 0;
      peaks[i] =
          std::max({peaks[i], sum.peak, loses ? fit.total.value + sum.drawn - sum.counted : 0});
      smoothed_peaks[i] = std::max(
          {smoothed_peaks[i], sum.smoothed_peak * paths.speeds[i], loses ? fit.total.value : 0});
    }
    unseen_fall = std::max(unseen_fall, std::min(std::abs(fit.steady), mean_of(&PathSum::peak)));
    if (g > 0) continue;
    ensemble.deviation = Spread(paths.each([&](const Path& path, std::size_t i) {
                           return fit.residuals[i] + path.sums[0].drawn - sums[i];
                         })).deviation;
  }
  ensemble.peak = Spread(peaks).forecasted();
  ensemble.smoothed_peak = Spread(smoothed_peaks).forecasted();
  ensemble.smoothed_peak.error += unseen_peak;
  ensemble.peak.error += unseen_peak + unseen_fall / 2;
  // A slowed cycle is less often at its top just when the batches' part is.
  if (ensemble.extrapolated)
    ensemble.peak.error += std::clamp(ensemble.peak.value - ensemble.smoothed_peak.value, 0.0,
                                      ensemble.smoothed_peak.value) /
                           2;
  return ensemble;
}

}  // namespace unichain
