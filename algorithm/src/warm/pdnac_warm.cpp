#include <algorithm>
#include <cmath>

#include "builtin_learners.hpp"
#include "unichain/algorithm/payback.hpp"
#include "unichain/algorithm/trajectory.hpp"
#include "warm/policy_improvers.hpp"
#include "warm/running_critics.hpp"

namespace unichain {
namespace {

/// A run that starts from another's policy goes on with that one's small steps.
double earlier_steps(const LearnerContext& context) {
  const auto& start = context.representation.start;
  return start ? static_cast<double>(start->steps) : 0;
}

/// The dual step as a controller of the margins. Its integral part is the paper's λ; a proportional
/// part damps the primal-dual cycle; and the target leans against the margin summed so far, so that
/// the run ends with none to spare and none owed. Gains are relative to λ and δ.
class MultiplierControl {
 public:
  explicit MultiplierControl(const LearnerContext& context)
      : horizon_(static_cast<double>(context.steps)),
        earlier_steps_(earlier_steps(context)),
        largest_(largest_multiplier(context.settings, context.space.constraint_count())),
        damping_(context.settings.real("damping")),
        dual_step_(context.settings.real("dual_step")),
        tightening_(context.settings.real("tighten") / std::sqrt(horizon_)),
        multipliers_(first_multipliers(context)),
        surplus_(multipliers_.size()),
        prices_(multipliers_.size() + 1) {
    prices_[0] = 1;
    std::ranges::copy(multipliers_, prices_.begin() + 1);
  }

  std::span<const double> multipliers() const { return multipliers_; }
  /// 1 and then the damped multipliers.
  std::span<const double> prices() const { return prices_; }

  /// `sums` holds each signal's total over the epoch.
  void step(std::span<const double> sums, std::span<const double> eta, double length,
            double elapsed, double pace) {
    const double slater = 2 / largest_;
    for (std::size_t k = 0; k < multipliers_.size(); ++k) {
      surplus_[k] += sums[k + 1] - tightening_ * length;
      const double target = std::clamp(tightening_ + payback_margin(surplus_[k], horizon_, elapsed),
                                       -slater / 2, slater / 2);
      const double gain =
          pace * (multipliers_[k] + kUsualMultiplier) / std::sqrt(std::max(slater, kSmallestScale));
      const double change = dual_step_ * gain * (sums[k + 1] - target * length) /
                            std::sqrt(earlier_steps_ + elapsed + length * length);
      multipliers_[k] = std::clamp(multipliers_[k] - change, 0.0, largest_);
      prices_[k + 1] =
          std::clamp(multipliers_[k] - damping_ * gain * (eta[k + 1] - target), 0.0, largest_);
    }
  }

 private:
  static constexpr double kUsualMultiplier = 0.3;
  static constexpr double kSmallestScale = 0.01;

  double horizon_;
  double earlier_steps_;
  double largest_;
  double damping_;
  double dual_step_;
  double tightening_;
  std::vector<double> multipliers_;
  std::vector<double> surplus_;
  std::vector<double> prices_;
};

bool has_free_logits(const Representation& representation) {
  return representation.policy->form() >= PolicyClass::Form::free_logits;
}

bool is_all_tables(const Representation& representation) {
  return has_free_logits(representation) && representation.critic->is_one_hot();
}

void review_warm(const Space& space, const Representation& representation, Settings& settings) {
  mark_idle_without_constraints(
      space, {"tighten", "dual_step", "damping", "shared_dual", "slater_margin"}, settings);
  if (is_all_tables(representation))
    settings.mark_idle({"shared_critic"}, "both the policy and the critic are tables");
  if (has_free_logits(representation)) {
    settings.mark_idle({"shared_step", "shared_dual", "warm_up", "npg_step", "npg_leak", "entropy"},
                       "the policy is a table");
  } else {
    settings.mark_idle({"primal_step", "optimism", "curiosity", "forgetting", "logit_range"},
                       "the policy is not a table");
  }
}

/// Algorithm 1's loop with its estimates carried over. docs/learners.md lists the departures.
class WarmActorCritic final : public Learner {
 public:
  explicit WarmActorCritic(const LearnerContext& context)
      : observer_(context.observer),
        trajectory_(context, context.representation.policy),
        critics_(
            context.representation.critic->dimension(), context.space.signals.size(),
            {context.settings.real("critic_step") * (is_all_tables(context.representation)
                                                         ? 1
                                                         : context.settings.real("shared_critic")),
             context.settings.real("critic_decay"), context.settings.real("novelty")}),
        improver_(has_free_logits(context.representation) ? table_improver(context)
                                                          : score_improver(context)),
        dual_(context),
        length_(std::max<std::uint64_t>(context.settings.count("epoch_length"),
                                        improver_->shortest_epoch())),
        eta_step_(context.settings.real("eta_step")),
        earlier_steps_(earlier_steps(context)),
        sums_(context.space.signals.size()) {
    if (context.representation.start) improver_->start_from(trajectory_.actor(), earlier_steps_);
  }

  void advance() override {
    Actor& actor = trajectory_.actor();
    std::ranges::fill(sums_, 0);
    for (std::uint64_t done = 0; done < length_; done += Trajectory::kBlock) {
      const Rollout& rollout = trajectory_.roll(std::min(Trajectory::kBlock, length_ - done));
      elapsed_ += static_cast<double>(rollout.samples.size());
      const std::span<const double> td_errors = critics_.update(
          rollout, trajectory_.critic_features(), std::min(0.5, eta_step_ / std::sqrt(elapsed_)));
      improver_->fit(rollout, td_errors, actor);
      tally(rollout, td_errors);
    }
    if (observer_.is_due()) {
      observer_.observe({actor.theta(), dual_.multipliers(), critics_.eta(), critics_.zeta(),
                         improver_->natural_gradients(actor)});
    }
    const auto length = static_cast<double>(length_);
    const double age = earlier_steps_ + elapsed_;
    dual_.step(sums_, critics_.eta(), length, elapsed_, improver_->pace(age));
    improver_->step({length, age, dual_.prices(), std::sqrt(variance_) + kLeastNoise}, actor);
  }

  Policy policy() const override { return trajectory_.actor().policy(); }
  PolicyTenure policy_tenure() const override { return PolicyTenure::epoch; }
  LearnedParameters learned_parameters() const override {
    return {trajectory_.actor().theta(), dual_.multipliers()};
  }

 private:
  /// A deterministic model has no noise to measure the advantages against.
  static constexpr double kLeastNoise = 0.003;

  void tally(const Rollout& rollout, std::span<const double> td_errors) {
    const std::span<const double> prices = dual_.prices();
    double squares = 0;
    for (std::size_t first = 0; first < td_errors.size(); first += prices.size()) {
      double error = 0;
      for (std::size_t g = 0; g < prices.size(); ++g) {
        sums_[g] += rollout.signals[first + g];
        error += prices[g] * td_errors[first + g];
      }
      squares += error * error;
    }
    const auto count = static_cast<double>(rollout.samples.size());
    variance_ += std::min(1.0, 10 * count / elapsed_) * (squares / count - variance_);
  }

  Observer& observer_;
  Trajectory trajectory_;
  RunningCritics critics_;
  std::unique_ptr<PolicyImprover> improver_;
  MultiplierControl dual_;
  std::uint64_t length_;
  double eta_step_;
  double earlier_steps_;
  std::vector<double> sums_;
  double elapsed_ = 0;
  double variance_ = 0;
};

}  // namespace

LearnerEntry pdnac_warm_entry() {
  return {
      "pdnac-warm",
      "our variant: estimates carry over and steps adapt to the model; outside Theorem 9",
      {real_setting("tighten", "", kNonNegative, "0",
                    "aims for a scaled margin of tighten/sqrt(T)"),
       count_setting("epoch_length", "", kAtLeastOne, "6*ln(T)",
                     "steps between policy updates; a large table lengthens it"),
       real_setting("critic_step", "", kPositive, "1",
                    "a feature's step is critic_step/uses^critic_decay"),
       real_setting("critic_decay", "", kProbability, "0.4", "see critic_step"),
       real_setting("shared_critic", "", kPositive, "4",
                    "multiplies critic_step unless both policy and critic are tables"),
       real_setting("eta_step", "", kPositive, "1", "the step of eta, times sqrt(t)"),
       real_setting("novelty", "", kNonNegative, "2",
                    "a reward bonus of novelty/sqrt(uses) for rare features"),
       real_setting("dual_step", "", kNonNegative, "0.065", "the multiplier's step, times sqrt(t)"),
       real_setting("damping", "", kNonNegative, "1.4",
                    "how much the present margin shifts the multiplier"),
       real_setting("primal_step", "", kNonNegative, "0.8",
                    "tables: the logits' step, times sqrt(t*states)"),
       real_setting("optimism", "", kNonNegative, "0.6",
                    "tables: standard errors added to each advantage"),
       real_setting("curiosity", "", kNonNegative, "2.5",
                    "tables: curiosity/uses is added to each advantage"),
       real_setting("forgetting", "", kNonNegative, "1.4",
                    "tables: the sample of step t weighs t^forgetting"),
       real_setting("logit_range", "", kPositive, "0.51*ln(T+1)",
                    "tables: how far a logit may fall below its state's largest"),
       real_setting("shared_step", "", kNonNegative, "0.4",
                    "other classes: the parameters' step, times sqrt(t)"),
       real_setting("shared_dual", "", kNonNegative, "0.3",
                    "other classes: multiplies dual_step and damping"),
       real_setting(
           "warm_up", "", kPositive, "10*T^(2/3)",
           "other classes: steps until the parameters and the multiplier move at full speed"),
       real_setting("npg_step", "", kPositive, "0.1",
                    "other classes: the natural gradient's step, times t^(1/4)"),
       real_setting("npg_leak", "", kNonNegative, "0.07",
                    "other classes: the natural gradient's decay, times sqrt(t)"),
       real_setting("entropy", "", kNonNegative, "1.3",
                    "other classes: the entropy bonus, times t^(1/4)"),
       slater_setting()},
      learner_type<WarmActorCritic>({.representation = true}, review_warm)};
}

}  // namespace unichain
