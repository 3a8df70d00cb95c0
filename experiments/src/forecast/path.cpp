#include "forecast/path.hpp"

#include <algorithm>
#include <cmath>

namespace unichain {
namespace {

/// Over one move: the largest change of the drift as a share of itself, the largest displacement,
/// and the largest standard deviation.
constexpr double kMostTurn = 0.025;
constexpr double kMostShift = 0.1;
constexpr double kMostSpread = 0.15;
/// A displacement below this has converged, however it turns.
constexpr double kRestingShift = 1e-6;
constexpr double kFewestMoves = 200;
/// In shorter runs the drawn lengths decide how many epochs end, and are counted as they are.
constexpr double kManyEpochs = 1000;

class PathSampler {
 public:
  PathSampler(const PathProblem& problem, EpochTable& table, const PathOptions& options)
      : problem_(problem),
        schedule_(problem.schedule),
        options_(options),
        table_(table),
        directions_(table.moments().directions()),
        clock_(schedule_),
        random_(options.seed, Stream::simulator),
        signals_(table.moments().signal_count()),
        parameters_(directions_.columns()),
        phase_(random_.pick(table.phase_chances())),
        factor_(directions_.rows() + signals_ - 1, directions_.rows() + signals_ - 1),
        remaining_(problem.steps),
        path_{.sums = std::vector<PathSum>(signals_)},
        noise_sums_(signals_) {
    Random initialisation(options.seed, Stream::initialisation);
    state_ = problem.policy_class.initial_parameters(initialisation);
    state_.resize(parameters_ + signals_ - 1);
    for (std::size_t i = 0; i < state_.size(); ++i) state_[i] = projected(i, state_[i]);
    drift_ = middle_ = middle_drift_ = state_;
  }

  Path run() && {
    const double run_epochs = problem_.steps / clock_.mean_epoch();
    const double most_epochs = std::max(options_.grain, std::floor(run_epochs / kFewestMoves));
    for (double epochs = options_.grain; remaining_ > 0; ++path_.moves) {
      if (path_.moves == options_.most_moves) {
        path_.share_done = path_.counted_steps / problem_.steps;
        break;
      }
      evaluate(state_, drift_);
      epochs = std::min({epochs, most_epochs, factor_noise()});
      double strain = 0;
      do {
        epochs = std::max(options_.grain, std::floor(strain > 1 ? 0.7 * epochs / strain : epochs));
        strain = look_ahead(epochs);
      } while (strain > 1 && epochs > options_.grain);
      pass_time(epochs, run_epochs > kManyEpochs);
      move(epochs);
      epochs *= std::min(2.0, 0.9 / strain);
    }
    return std::move(path_);
  }

 private:
  double projected(std::size_t i, double value) const {
    return i < parameters_ ? std::clamp(value, -schedule_.theta_bound, schedule_.theta_bound)
                           : std::clamp(value, 0.0, schedule_.largest_multiplier);
  }

  /// 1 for the reward, and then λ.
  double weight(const std::vector<double>& state, std::size_t g) const {
    return g == 0 ? 1 : state[parameters_ + g - 1];
  }

  /// Eq. 40's mean step at `state`.
  void evaluate(const std::vector<double>& state, std::vector<double>& drift) {
    table_.move_to({state.data(), parameters_});
    averages_ = &table_.averages(options_.coarseness);
    const std::vector<double>& means = table_.means(phase_, options_.coarseness);
    const std::size_t size = directions_.rows();
    std::ranges::fill(drift, 0);
    for (std::size_t i = 0; i < size; ++i) {
      double omega = 0;
      for (std::size_t g = 0; g < signals_; ++g) omega += weight(state, g) * means[g * size + i];
      omega *= schedule_.primal_step / options_.slowdown;
      for (std::size_t j = 0; j < parameters_; ++j) drift[j] += omega * directions_(i, j);
    }
    bias_ = 0;
    for (std::size_t g = 1; g < signals_; ++g) {
      const double bias = means[signals_ * size + g - 1];
      drift[parameters_ + g - 1] =
          -schedule_.dual_step / options_.slowdown * ((*averages_)[g] + bias);
      bias_ = std::max(bias_, std::abs(bias));
    }
  }

  /// Cholesky's factor of the covariance of one epoch's step. Returns the most epochs to merge.
  double factor_noise() {
    const std::vector<double>& covariance = table_.covariance(phase_);
    const std::size_t size = directions_.rows();
    const std::size_t width = table_.moments().estimate_count();
    // Calls visit(estimate, factor) for the terms of one coordinate of the step.
    const auto for_each_term = [&](std::size_t i, const auto& visit) {
      if (i >= size) return visit(i + (signals_ - 1) * size, -schedule_.dual_step);
      for (std::size_t g = 0; g < signals_; ++g)
        visit(g * size + i, schedule_.primal_step * weight(state_, g));
    };
    const double share = options_.grain / (options_.slowdown * options_.slowdown);
    double largest = 0;
    for (std::size_t i = 0; i < factor_.rows(); ++i) {
      for (std::size_t k = 0; k <= i; ++k) {
        double entry = 0;
        for_each_term(i, [&](std::size_t a, double left) {
          for_each_term(k, [&](std::size_t b, double right) {
            entry += share * left * right * covariance[a * width + b];
          });
        });
        if (k == i) largest = std::max(largest, entry);
        const double rounding = 1e-12 * std::abs(entry);
        for (std::size_t j = 0; j < k; ++j) entry -= factor_(i, j) * factor_(k, j);
        factor_(i, k) = k == i              ? (entry > rounding ? std::sqrt(entry) : 0)
                        : factor_(k, k) > 0 ? entry / factor_(k, k)
                                            : 0;
      }
    }
    return std::pow(kMostSpread * options_.coarseness, 2) / largest;
  }

  /// Takes the drift at the middle epoch, which makes one epoch exact and many right to second
  /// order. Returns how far the move is past its limits, which is above 1 for one that is too long.
  double look_ahead(double epochs) {
    for (std::size_t i = 0; i < state_.size(); ++i)
      middle_[i] = projected(i, state_[i] + (epochs - options_.grain) / 2 * drift_[i]);
    evaluate(middle_, middle_drift_);
    double shift = 0;
    double length = 0;
    double turn = 0;
    for (std::size_t i = 0; i < state_.size(); ++i) {
      const double first = projected(i, state_[i] + epochs * drift_[i]) - state_[i];
      const double second = projected(i, state_[i] + epochs * middle_drift_[i]) - state_[i];
      shift = std::max(shift, std::abs(first) / std::max(1.0, std::abs(state_[i]) / 3));
      length += first * first;
      turn += (second - first) * (second - first);
    }
    return std::max(shift / kMostShift,
                    std::sqrt(turn) / (kMostTurn * std::sqrt(length) + kRestingShift)) /
           options_.coarseness;
  }

  void pass_time(double epochs, bool count_expected) {
    const EpochClock::Duration duration = clock_.draw(epochs, remaining_, random_);
    const double steps = std::min(duration.drawn, remaining_);
    // The difference between the two has a mean of 0.
    const double counted = count_expected ? duration.expected - (duration.drawn - steps) : steps;
    const std::vector<double>& averages = *averages_;
    double shift = 0;
    for (std::size_t j = 0; j < parameters_; ++j)
      shift += std::abs(projected(j, state_[j] + epochs * middle_drift_[j]) - state_[j]);

    double lagrangian_gap = 0;
    for (std::size_t g = 0; g < signals_; ++g) {
      const double gap = (g == 0 ? problem_.optimum : 0) - averages[g];
      lagrangian_gap += g == 0 ? gap : problem_.multipliers[g - 1] * gap;
      const double variance = averages[signals_ + g] * steps;
      const double noise = std::sqrt(variance) * unit_noise(random_);
      PathSum& sum = path_.sums[g];
      // Slowing stretches the cycle's part of the sum, and leaves the part of the batches' lengths.
      const auto real_sum = [&] { return sum.drawn + sum.counted * (1 / options_.slowdown - 1); };
      const double real_before = real_sum();
      const double before = sum.counted + noise_sums_[g];
      sum.counted += gap * counted;
      sum.drawn += gap * steps + noise;
      sum.lag += std::min(shift * averages[2 * signals_ + g], steps);
      noise_sums_[g] += noise;
      raise_peak(sum.peak, real_before, real_sum(), variance);
      raise_peak(sum.smoothed_peak, before, sum.counted + noise_sums_[g], variance);
    }
    const double share = path_.counted_steps / problem_.steps;
    const double part = counted / problem_.steps;
    if (share >= 0.25 && share < 0.5) path_.earlier_gap += 4 * part * lagrangian_gap;
    if (share >= 0.5) path_.later_gap += 2 * part * lagrangian_gap;
    if (share >= 0.5) path_.later_bias += 2 * part * bias_;
    path_.counted_steps += counted;
    remaining_ -= steps;
  }

  /// Draws the top of a Brownian bridge, where that could be the peak.
  void raise_peak(double& peak, double before, double after, double variance) {
    if (std::max(before, after) + 3 * std::sqrt(variance) < peak) return;
    const double reach =
        std::pow(after - before, 2) - 2 * variance * std::log(1 - random_.uniform());
    peak = std::max(peak, (before + after + std::sqrt(reach)) / 2);
  }

  void move(double epochs) {
    for (std::size_t i = 0; i < state_.size(); ++i) state_[i] += epochs * middle_drift_[i];
    const double root = std::sqrt(epochs);
    for (std::size_t k = 0; k < factor_.rows(); ++k) {
      const double noise = root * unit_noise(random_);
      for (std::size_t i = k; i < directions_.rows(); ++i) {
        for (std::size_t j = 0; j < parameters_; ++j)
          state_[j] += noise * factor_(i, k) * directions_(i, j);
      }
      for (std::size_t i = std::max(k, directions_.rows()); i < factor_.rows(); ++i)
        state_[parameters_ + i - directions_.rows()] += noise * factor_(i, k);
    }
    for (std::size_t i = 0; i < state_.size(); ++i) state_[i] = projected(i, state_[i]);
  }

  const PathProblem& problem_;
  const ActorCriticSchedule& schedule_;
  const PathOptions& options_;
  EpochTable& table_;
  const Matrix& directions_;
  EpochClock clock_;
  Random random_;
  std::size_t signals_;
  std::size_t parameters_;
  std::size_t phase_;
  Matrix factor_;
  double remaining_;
  Path path_;
  std::vector<double> noise_sums_;
  /// θ and then λ, with the mean step of an epoch: at the start of a move, and at its middle.
  std::vector<double> state_;
  std::vector<double> drift_;
  std::vector<double> middle_;
  std::vector<double> middle_drift_;
  /// Of the last evaluate().
  const std::vector<double>* averages_ = nullptr;
  double bias_ = 0;
};

}  // namespace

Path sample_path(const PathProblem& problem, EpochTable& table, const PathOptions& options) {
  return PathSampler(problem, table, options).run();
}

}  // namespace unichain
