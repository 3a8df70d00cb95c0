#include <algorithm>
#include <cmath>

#include "baselines/gram_matrix.hpp"
#include "builtin_learners.hpp"
#include "unichain/algorithm/trajectory.hpp"

namespace unichain {
namespace {

/// Primal-dual MDP-EXP2. An epoch is made of segments of N idle and N measured steps. Their sums
/// are regressed on the features of the first measured pair, and the fit is added to θ.
class PrimalDualExp2 final : public Learner {
 public:
  explicit PrimalDualExp2(const LearnerContext& context)
      : context_(context),
        settings_(context.settings),
        states_(*context.space.listed),
        trajectory_(context, context.representation.policy),
        features_(context.representation.policy->pair_features(states_).value()),
        gram_(features_),
        window_(settings_.count("window")),
        segments_(std::max<std::uint64_t>(1, settings_.count("epoch_length") / (2 * window_))),
        multipliers_(first_multipliers(context)),
        means_(multipliers_.size() + 1) {}

  void advance() override {
    const Evidence evidence = sample_epoch();
    Actor& actor = trajectory_.actor();
    if (context_.observer.is_due())
      context_.observer.observe({actor.theta(), multipliers_, means_});
    if (can_regress(evidence.weights)) take_primal_step(evidence);
    const double largest = largest_multiplier(settings_, multipliers_.size());
    for (std::size_t k = 0; k < multipliers_.size(); ++k) {
      multipliers_[k] =
          std::clamp(multipliers_[k] - settings_.real("dual_step") * means_[k + 1], 0.0, largest);
    }
  }

  Policy policy() const override { return trajectory_.actor().policy(); }
  PolicyTenure policy_tenure() const override { return PolicyTenure::epoch; }
  LearnedParameters learned_parameters() const override {
    return {trajectory_.actor().theta(), multipliers_};
  }

 private:
  /// By choice, over the segments whose measured steps start in its state.
  struct Evidence {
    /// Σ π(a|s).
    std::vector<double> weights;
    /// Of those that start with it: their number, and their sum of the Lagrangian.
    std::vector<double> counts;
    std::vector<double> sums;
  };

  double price_of(std::size_t signal) const { return signal == 0 ? 1 : multipliers_[signal - 1]; }

  Evidence sample_epoch() {
    const std::vector<double> zeros(states_.choice_count());
    Evidence evidence{zeros, zeros, zeros};
    std::ranges::fill(means_, 0);
    for (std::uint64_t segment = 0; segment < segments_; ++segment) {
      const Rollout& rollout = trajectory_.roll(2 * window_);
      const Sample& first = rollout.samples[window_];
      for (const std::size_t choice : states_.choices(first.state))
        evidence.weights[choice] += trajectory_.actor().block().probabilities[choice];
      evidence.counts[first.choice] += 1;
      for (std::size_t g = 0; g < means_.size(); ++g) {
        double sum = 0;
        for (std::size_t t = window_; t < 2 * window_; ++t)
          sum += rollout.signals[t * means_.size() + g];
        evidence.sums[first.choice] += price_of(g) * sum;
        means_[g] += sum / static_cast<double>(window_ * segments_);
      }
    }
    return evidence;
  }

  /// Without a ridge, an epoch is dropped when its covariance is under Bσ/(24N).
  bool can_regress(std::span<const double> weights) {
    const double ridge = settings_.real("ridge");
    const double least = static_cast<double>(segments_) * settings_.real("excitation") / 12;
    return (ridge > 0 || gram_.factorise(weights, -least)) && gram_.factorise(weights, ridge);
  }

  void take_primal_step(const Evidence& evidence) {
    double usual_sum = 0;
    for (std::size_t g = 0; settings_.text("centre") == "on" && g < means_.size(); ++g)
      usual_sum += price_of(g) * means_[g] * static_cast<double>(window_);
    std::vector<double> fit(features_.columns());
    for (std::size_t choice = 0; choice < features_.rows(); ++choice) {
      if (evidence.counts[choice] == 0) continue;
      const double sum = evidence.sums[choice] - evidence.counts[choice] * usual_sum;
      for (const SparseEntry& entry : features_[choice]) fit[entry.column] += sum * entry.value;
    }
    gram_.solve(fit);
    const double step = settings_.real("primal_step");
    const std::span<double> theta = trajectory_.actor().change_theta();
    for (std::size_t i = 0; i < theta.size(); ++i) {
      theta[i] += step * fit[i];
      if (!(std::abs(theta[i]) < kDivergence)) report_divergence("the policy", "primal_step");
    }
  }

  const LearnerContext& context_;
  const Settings& settings_;
  const StateTable& states_;
  Trajectory trajectory_;
  SparseRows features_;
  GramMatrix gram_;
  std::uint64_t window_;
  std::uint64_t segments_;
  std::vector<double> multipliers_;
  std::vector<double> means_;
};

void review_pd_exp2(const Space& space, const Representation& representation, Settings& settings) {
  const std::optional<SparseRows> features = representation.policy->pair_features(*space.listed);
  if (!features)
    throw InputError("it needs features of state and action: policy=tabular, log-linear or pairs");
  if (GramMatrix::size_for(*features) > 1e7)
    throw InputError("the features' covariance would have over 1e7 entries");
  mark_idle_without_constraints(space, {"dual_step", "slater_margin"}, settings);
  settings.mark_idle({"critic", "critic_size", "critic_file"}, "it has no critic");
  if (settings.real("ridge") > 0) settings.mark_idle({"excitation"}, "a ridge drops no epoch");
}

}  // namespace

LearnerEntry pd_exp2_entry() {
  return {"pd-exp2",
          "after Ghosh, Zhou and Shroff 2023: primal-dual MDP-EXP2 on features of state and action",
          {count_setting("window", "N", {.low = 1, .high = 1e6}, "ln(T)",
                         "steps summed for one estimate of Q"),
           count_setting("epoch_length", "B", {.low = 1, .high = 1e9}, "10*N*ln(T)",
                         "steps in an epoch, rounded down to whole segments"),
           real_setting("primal_step", "eta", kNonNegative, "100/sqrt(T)", "the policy's step"),
           real_setting("dual_step", "beta", kNonNegative, "220/sqrt(T)", "the multiplier's step"),
           real_setting("ridge", "", kNonNegative, "0.19",
                        "added to the covariance's diagonal; with the paper's 0, a poorly excited "
                        "epoch is dropped"),
           real_setting("excitation", "sigma", kNonNegative, "0.5/(S*A)",
                        "a bound on the least eigenvalue of the features' covariance"),
           centre_setting(), slater_setting()},
          learner_type<PrimalDualExp2>({.representation = true, .listed_states = true},
                                       review_pd_exp2)};
}

}  // namespace unichain
