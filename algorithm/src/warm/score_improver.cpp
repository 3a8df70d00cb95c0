#include <cmath>

#include "score_kernels.hpp"
#include "unichain/support/portable_math.hpp"
#include "warm/policy_improvers.hpp"

namespace unichain {
namespace {

class ScoreImprover final : public PolicyImprover {
 public:
  explicit ScoreImprover(const LearnerContext& context)
      : signals_(context.space.signals.size()),
        primal_step_(context.settings.real("shared_step")),
        npg_step_(context.settings.real("npg_step")),
        entropy_(context.settings.real("entropy")),
        leak_(context.settings.real("npg_leak")),
        warm_up_(context.settings.real("warm_up")),
        dual_share_(context.settings.real("shared_dual")),
        scores_(context.representation.policy->parameter_count()),
        omega_(scores_.columns() * signals_) {}

  std::size_t shortest_epoch() const override { return scores_.columns() / 8; }

  double pace(double elapsed) const override { return dual_share_ * ramp(elapsed); }

  void fit(const Rollout& rollout, std::span<const double> td_errors, const Actor& actor) override {
    const PolicyClass& policy = actor.policy_class();
    take_logarithms(rollout.samples, actor.block().probabilities);
    if (policy.dense_scores(actor.theta(), actor.block(), rollout.samples, dense_scores_))
      return fit_in_lanes(td_errors);
    scores_.clear();
    policy.scores(actor.theta(), actor.block(), rollout.samples, scores_);
    fit_by(td_errors, EntryKernel<WrittenScores>{{scores_}, omega_.data(), omega_.data()});
  }

  void step(const EpochSummary& epoch, Actor& actor) override {
    const double root = std::sqrt(epoch.elapsed + kPrelude);
    const double rate = primal_step_ * ramp(epoch.elapsed) * epoch.length / root / epoch.noise;
    // Directions that the samples no longer excite would otherwise push θ for ever.
    const double kept = 1 / (1 + leak_ * epoch.length / root);
    const std::span<double> theta = actor.change_theta();
    for (std::size_t i = 0; i < theta.size(); ++i) {
      for (std::size_t g = 0; g < signals_; ++g)
        theta[i] += rate * epoch.prices[g] * (omega_[i * signals_ + g] *= kept);
      if (!(std::abs(theta[i]) < kDivergence)) report_divergence("the policy", "shared_step");
    }
    temperature_ = entropy_ * epoch.noise / std::sqrt(root);
    step_ = npg_step_ / std::sqrt(root);
  }

  std::vector<double> natural_gradients(const Actor& /*actor*/) const override { return omega_; }

 private:
  /// Steps shrink as if this many had already passed, which keeps the first ones moderate.
  static constexpr double kPrelude = 1e4;

  /// A young critic is short-sighted, and full steps on its advice end in poor local optima.
  double ramp(double elapsed) const {
    return std::min(1.0, elapsed * elapsed / (warm_up_ * warm_up_));
  }

  /// Of the chance of each action that was taken.
  UNICHAIN_ANY_WIDTH void take_logarithms(std::span<const Sample> samples,
                                          std::span<const double> probabilities) {
    logarithms_.assign(whole_lanes(samples.size()), 1);
    for (std::size_t t = 0; t < samples.size(); ++t)
      logarithms_[t] = probabilities[samples[t].choice];
    for (std::size_t t = 0; t < samples.size(); t += kLaneCount)
      portable::log(lanes_at(&logarithms_[t]));
  }

  UNICHAIN_ANY_WIDTH void fit_in_lanes(std::span<const double> td_errors) {
    fit_by(td_errors, LaneKernel(dense_scores_, omega_.data(), omega_, planes_));
  }

  template <class Kernel>
  void fit_by(std::span<const double> td_errors, const Kernel& kernel) {
    with_fixed_shape(signals_, nullptr, [&](auto signals, const auto&) {
      fit_with<decltype(signals)::value>(td_errors, kernel);
    });
  }

  /// Eq. 33 and 34, with the step divided by the scores' size, and an entropy bonus on the reward.
  template <std::size_t kSignals, class Kernel>
  [[gnu::flatten]] void fit_with(std::span<const double> td_errors, const Kernel& kernel) {
    PerSignal<kSignals> residual(signals_);
    double mean_size = mean_size_;
    for (std::size_t t = 0; t * residual.size() < td_errors.size(); ++t) {
      const double size = kernel.squared_norm(t);
      mean_size += (size - mean_size) * (1 / kPrelude);
      const double rate = step_ / (mean_size + step_ * size + 1e-12);
      residual.load(td_errors.data() + t * residual.size());
      residual[0] -= temperature_ * logarithms_[t];
      kernel.subtract(t, residual);
      residual.scale(rate);
      kernel.add(t, residual);
    }
    mean_size_ = mean_size;
  }

  std::size_t signals_;
  double primal_step_;
  double npg_step_;
  double entropy_;
  double leak_;
  double warm_up_;
  double dual_share_;
  SparseRows scores_;
  DenseScores dense_scores_;
  std::vector<double> planes_;
  std::vector<double> logarithms_;
  std::vector<double> omega_;
  double temperature_ = 0;
  double step_ = 0;
  double mean_size_ = 1;
};

}  // namespace

std::unique_ptr<PolicyImprover> score_improver(const LearnerContext& context) {
  return std::make_unique<ScoreImprover>(context);
}

}  // namespace unichain
