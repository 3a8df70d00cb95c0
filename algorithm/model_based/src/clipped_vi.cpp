#include <algorithm>
#include <cmath>
#include <limits>

#include "counts.hpp"
#include "entries.hpp"
#include "price_search.hpp"
#include "unichain/algorithm/stepper.hpp"

namespace unichain {
namespace {

/// Every H steps: optimistic value iteration on the Lagrangian over H steps, with values clipped to
/// a span, and then a projected step of each multiplier. Its features are one-hot, so the ridge
/// regression of a linear CMDP is a mean over visits + 1.
class ClippedValueIteration final : public Learner {
 public:
  explicit ClippedValueIteration(const LearnerContext& context)
      : context_(context),
        stepper_(context),
        states_(stepper_.states()),
        horizon_(context.settings.count("horizon")),
        counts_(states_.choice_count()),
        multipliers_(context.space.constraint_count()),
        plan_(horizon_ * states_.size()),
        uses_(states_.choice_count()) {}

  void advance() override {
    renew_plan();
    if (context_.observer.is_due()) context_.observer.observe({.multipliers = multipliers_});
    std::vector<double> margins(multipliers_.size());
    for (std::size_t step = 0; step < horizon_; ++step) {
      const std::size_t choice = plan_[step * states_.size() + stepper_.state()];
      const std::span<const double> signals = stepper_.take(choice);
      counts_.add(choice, stepper_.state());
      for (std::size_t k = 0; k < margins.size(); ++k) margins[k] += signals[k + 1];
      elapsed_ += 1;
      uses_[choice] += elapsed_ * elapsed_;
    }
    const Settings& settings = context_.settings;
    for (std::size_t k = 0; k < margins.size(); ++k) {
      const double step = settings.real("dual_step") * margins[k] / static_cast<double>(horizon_);
      multipliers_[k] = std::clamp(multipliers_[k] - step, 0.0, 2 / settings.real("slater_margin"));
    }
  }

  /// The plan depends on the step, so this is only a summary of recent play.
  Policy policy() const override {
    return stepper_.policy_of_uses(uses_,
                                   [&](std::size_t choice) { return context_.signals[0][choice]; });
  }

  LearnedParameters learned_parameters() const override { return {.multipliers = multipliers_}; }

 private:
  void renew_plan() {
    const std::vector<double> rewards = priced_rewards(context_.signals, multipliers_);
    const double span = context_.settings.real("span");
    const double bonus = context_.settings.real("bonus");
    std::vector<double> optimistic(rewards.size());
    std::vector<double> shares(rewards.size());
    for (std::size_t choice = 0; choice < rewards.size(); ++choice) {
      shares[choice] = 1 / (counts_.visits(choice) + 1);
      optimistic[choice] = rewards[choice] + bonus * std::sqrt(shares[choice]);
    }
    // Values are kept less their least, which is also what the ridge shrinks towards.
    std::vector<double> next(states_.size());
    std::vector<double> present = next;
    for (std::size_t step = horizon_; step-- > 0;) {
      for (std::size_t state = 0; state < states_.size(); ++state) {
        present[state] = -std::numeric_limits<double>::infinity();
        for (const std::size_t choice : states_.choices(state)) {
          const double value =
              optimistic[choice] + shares[choice] * dot(counts_.successors(choice), next);
          if (value <= present[state]) continue;
          present[state] = value;
          plan_[step * states_.size() + state] = static_cast<std::uint32_t>(choice);
        }
      }
      const double least = std::ranges::min(present);
      for (std::size_t state = 0; state < next.size(); ++state)
        next[state] = std::min(present[state] - least, span);
    }
  }

  const LearnerContext& context_;
  Stepper stepper_;
  const StateTable& states_;
  std::size_t horizon_;
  TransitionCounts counts_;
  std::vector<double> multipliers_;
  /// By step, and then by state.
  std::vector<std::uint32_t> plan_;
  /// By choice: the sum of t² over the times t at which it was taken.
  std::vector<double> uses_;
  double elapsed_ = 0;
};

void review_clipped_vi(const Space& space, const Representation& /*representation*/,
                       Settings& settings) {
  mark_idle_without_constraints(space, {"dual_step", "slater_margin"}, settings);
  if (settings.real("horizon") * static_cast<double>(space.listed->size()) > 1e8)
    throw InputError("a plan would have over 1e8 entries; lower horizon");
}

}  // namespace

LearnerEntry clipped_vi_entry() {
  return {"clipped-vi",
          "after Yu, Baek and Lee 2026: primal-dual clipped value iteration; knows the rewards and "
          "costs",
          {count_setting("horizon", "H", kAtLeastOne, "4*T^(1/3)", "steps in a plan"),
           real_setting("span", "", kPositive, "3.4*T^(1/5)",
                        "values are clipped to this times 1 + the multipliers"),
           real_setting("bonus", "", kNonNegative, "0.5*sqrt(ln(T))",
                        "the bonus is this over sqrt(visits+1), in the same unit"),
           real_setting("dual_step", "", kNonNegative, "13*T^(-1/3)",
                        "the multiplier's step, on a plan's mean margin"),
           slater_setting()},
          learner_type<ClippedValueIteration>(kKnownSignals, review_clipped_vi)};
}

}  // namespace unichain
