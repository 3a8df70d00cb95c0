#include <algorithm>
#include <cmath>
#include <optional>

#include "backward_induction.hpp"
#include "entries.hpp"
#include "price_search.hpp"
#include "unichain/algorithm/stepper.hpp"

namespace unichain {
namespace {

/// Every H steps, solves the optimistic H-step occupancy LP from the present state. Its solution is
/// a mixture of deterministic plans, of which one is drawn and followed.
class FiniteHorizon final : public Learner {
 public:
  explicit FiniteHorizon(const LearnerContext& context)
      : context_(context),
        stepper_(context),
        states_(stepper_.states()),
        horizon_(context.settings.count("horizon")),
        growth_(context.settings.real("replan_growth")),
        counts_(states_.choice_count()),
        renewals_(states_.choice_count()),
        search_(context.space.constraint_count()),
        random_(context.seed, Stream::learner),
        uses_(states_.choice_count()) {}

  void advance() override {
    if (is_stale_) renew_estimate();
    std::vector<double>& weights = weights_[stepper_.state()];
    if (weights.empty()) weights = solve_from(stepper_.state());
    if (context_.observer.is_due()) context_.observer.observe({.multipliers = search_.prices()});
    const StagedPlan& plan = plans_[random_.pick(weights)];
    for (std::size_t step = 0; step < horizon_; ++step) {
      const std::size_t choice = plan.choices[step * states_.size() + stepper_.state()];
      stepper_.take(choice);
      counts_.add(choice, stepper_.state());
      is_stale_ |= counts_.visits(choice) > renewals_[choice];
      elapsed_ += 1;
      uses_[choice] += elapsed_ * elapsed_;
    }
  }

  /// The plans depend on the step, so this is only a summary of recent play.
  Policy policy() const override {
    return stepper_.policy_of_uses(uses_,
                                   [&](std::size_t choice) { return context_.signals[0][choice]; });
  }

 private:
  void renew_estimate() {
    const double events =
        2 * static_cast<double>(states_.choice_count()) * static_cast<double>(context_.steps);
    induction_.emplace(
        states_, context_.signals, counts_,
        BackwardInduction::Radii{{context_, elapsed_},
                                 std::log(events / context_.settings.real("confidence"))});
    for (std::size_t choice = 0; choice < renewals_.size(); ++choice)
      renewals_[choice] = growth_ * counts_.visits(choice);
    plans_.clear();
    weights_.assign(states_.size(), {});
    is_stale_ = false;
  }

  /// A plan serves every first state, so those found for the others are tried first.
  std::vector<double> solve_from(std::size_t state) {
    const std::size_t width = context_.signals.size();
    const double allowance = context_.settings.real("span");
    const auto averages_of = [&](const StagedPlan& plan) {
      std::vector<double> averages(width);
      for (std::size_t g = 0; g < width; ++g) {
        averages[g] = (plan.totals[state * width + g] + (g == 0 ? 0 : allowance)) /
                      static_cast<double>(horizon_);
      }
      return averages;
    };
    Table known(plans_.size());
    std::ranges::transform(plans_, known.begin(), averages_of);
    const auto respond = [&](std::span<const double> prices) {
      return averages_of(plans_.emplace_back(
          induction_->best_plan(priced_rewards(context_.signals, prices), horizon_)));
    };
    return search_.mix(std::move(known), respond,
                       context_.settings.real("accuracy") / std::sqrt(elapsed_ + 1));
  }

  const LearnerContext& context_;
  Stepper stepper_;
  const StateTable& states_;
  std::size_t horizon_;
  double growth_;
  TransitionCounts counts_;
  /// The visits past which the estimate is renewed.
  std::vector<double> renewals_;
  bool is_stale_ = true;
  std::optional<BackwardInduction> induction_;
  PriceSearch search_;
  std::vector<StagedPlan> plans_;
  /// By first state: the weights of the plans, once they are known.
  Table weights_;
  Random random_;
  /// By choice: the sum of t² over the times t at which it was taken.
  std::vector<double> uses_;
  double elapsed_ = 0;
};

void review_finite_horizon(const Space& space, const Representation& /*representation*/,
                           Settings& settings) {
  mark_idle_without_constraints(space, {"span", "accuracy"}, settings);
  if (settings.real("horizon") * static_cast<double>(space.listed->size()) > 1e7)
    throw InputError("a plan would have over 1e7 entries; lower horizon");
}

}  // namespace

LearnerEntry finite_horizon_entry() {
  return {
      "finite-horizon",
      "after Chen, Jain and Luo 2022: an optimistic LP over the next H steps; knows the rewards "
      "and costs",
      {count_setting("horizon", "H", kAtLeastOne, "30*(T/(S^2*A))^(1/3)", "steps in a plan"),
       radius_setting("0.0015"), patience_setting("0.1"), confidence_setting(),
       real_setting("span", "", kNonNegative, "0.04",
                    "the summed margin that a plan may owe; in theory the span of its bias"),
       untuned(real_setting(
           "replan_growth", "", kAtLeastOne, "2",
           "the estimate is renewed when a count grows by this factor; 1 is the paper's")),
       untuned(real_setting("accuracy", "", kPositive, "1", "a plan's accuracy, times sqrt(t)"))},
      learner_type<FiniteHorizon>(kKnownSignals, review_finite_horizon)};
}

}  // namespace unichain
