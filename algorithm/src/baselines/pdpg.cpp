#include <algorithm>

#include "builtin_learners.hpp"
#include "unichain/algorithm/trajectory.hpp"

namespace unichain {
namespace {

/// Primal-dual policy gradient, with advantages from sums over windows of the trajectory.
class PolicyGradient final : public Learner {
 public:
  explicit PolicyGradient(const LearnerContext& context)
      : context_(context),
        states_(*context.space.listed),
        trajectory_(context, context.representation.policy),
        window_(context.settings.count("window")),
        length_(std::max(context.settings.count("epoch_length"), 2 * window_)),
        multipliers_(first_multipliers(context)),
        means_(multipliers_.size() + 1),
        scores_(context.representation.policy->parameter_count()) {}

  void advance() override {
    const Rollout& rollout = trajectory_.roll(length_);
    estimate_means(rollout);
    const std::vector<double> advantages = estimate_advantages(rollout);
    Actor& actor = trajectory_.actor();
    if (context_.observer.is_due())
      context_.observer.observe({actor.theta(), multipliers_, means_});

    std::vector<double> direction(actor.theta().size());
    for (std::size_t first = 0; first < length_; first += Trajectory::kBlock) {
      const auto samples =
          std::span(rollout.samples).subspan(first, std::min(Trajectory::kBlock, length_ - first));
      scores_.clear();
      actor.policy_class().scores(actor.theta(), actor.block(), samples, scores_);
      for (std::size_t t = 0; t < samples.size(); ++t) {
        for (const SparseEntry& entry : scores_[t])
          direction[entry.column] += advantages[samples[t].choice] * entry.value;
      }
    }
    const double step = context_.settings.real("primal_step") / static_cast<double>(length_);
    const std::span<double> theta = actor.change_theta();
    for (std::size_t i = 0; i < theta.size(); ++i) {
      theta[i] += step * direction[i];
      if (!(std::abs(theta[i]) < kDivergence)) report_divergence("the policy", "primal_step");
    }
    for (std::size_t k = 0; k < multipliers_.size(); ++k) {
      multipliers_[k] =
          std::clamp(multipliers_[k] - context_.settings.real("dual_step") * means_[k + 1], 0.0,
                     largest_multiplier(context_.settings, context_.space.constraint_count()));
    }
  }

  Policy policy() const override { return trajectory_.actor().policy(); }
  PolicyTenure policy_tenure() const override { return PolicyTenure::epoch; }
  LearnedParameters learned_parameters() const override {
    return {trajectory_.actor().theta(), multipliers_};
  }

 private:
  /// Over the epoch without its first window.
  void estimate_means(const Rollout& rollout) {
    std::ranges::fill(means_, 0);
    for (std::size_t t = window_; t < length_; ++t) {
      for (std::size_t g = 0; g < means_.size(); ++g)
        means_[g] +=
            rollout.signals[t * means_.size() + g] / static_cast<double>(length_ - window_);
    }
  }

  /// Each state's windows start at its visits and lie two windows apart. V is their mean sum, and Q
  /// the mean over those that start with the action, divided by its probability.
  std::vector<double> estimate_advantages(const Rollout& rollout) const {
    const bool centres = context_.settings.text("centre") == "on";
    std::vector<double> running(length_ + 1);
    for (std::size_t t = 0; t < length_; ++t) {
      running[t + 1] = running[t];
      for (std::size_t g = 0; g < means_.size(); ++g) {
        running[t + 1] += (g == 0 ? 1 : multipliers_[g - 1]) *
                          (rollout.signals[t * means_.size() + g] - (centres ? means_[g] : 0));
      }
    }
    struct Windows {
      std::size_t next_start = 0;
      double count = 0;
      double sum = 0;
    };
    std::vector<Windows> by_state(states_.size());
    std::vector<double> advantages(states_.choice_count());
    const std::span<const double> probabilities = trajectory_.actor().block().probabilities;
    for (std::size_t t = 0; t + window_ <= length_; ++t) {
      const Sample& sample = rollout.samples[t];
      Windows& windows = by_state[sample.state];
      if (t < windows.next_start) continue;
      const double sum = running[t + window_] - running[t];
      windows = {t + 2 * window_, windows.count + 1, windows.sum + sum};
      advantages[sample.choice] += sum / probabilities[sample.choice];
    }
    for (std::size_t state = 0; state < states_.size(); ++state) {
      for (const std::size_t choice : states_.choices(state)) {
        advantages[choice] =
            (advantages[choice] - by_state[state].sum) / std::max(1.0, by_state[state].count);
      }
    }
    return advantages;
  }

  const LearnerContext& context_;
  const StateTable& states_;
  Trajectory trajectory_;
  std::uint64_t window_;
  std::uint64_t length_;
  std::vector<double> multipliers_;
  std::vector<double> means_;
  SparseRows scores_;
};

void review_pdpg(const Space& space, const Representation& /*representation*/, Settings& settings) {
  mark_idle_without_constraints(space, {"dual_step", "slater_margin"}, settings);
  settings.mark_idle({"critic", "critic_size", "critic_file"}, "it has no critic");
}

}  // namespace

LearnerEntry pdpg_entry() {
  return {
      "pdpg",
      "after Bai et al. 2024: primal-dual policy gradient",
      {count_setting("window", "N", {.low = 1, .high = 1e6}, "0.4*log2(T)",
                     "steps summed for one estimate of Q"),
       count_setting("epoch_length", "H", {.low = 1, .high = 1e7}, "T^0.4", "steps in an epoch"),
       real_setting("primal_step", "alpha", kNonNegative, "0.25", "the policy's step"),
       real_setting("dual_step", "beta", kNonNegative, "8*T^-0.4", "the multiplier's step"),
       centre_setting(), slater_setting()},
      learner_type<PolicyGradient>({.representation = true, .listed_states = true}, review_pdpg)};
}

}  // namespace unichain
