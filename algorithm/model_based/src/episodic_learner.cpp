#include "episodic_learner.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "unichain/algorithm/payback.hpp"

namespace unichain {

EpisodicLearner::EpisodicLearner(const LearnerContext& context, const Options& options)
    : context_(context),
      options_(options),
      stepper_(context),
      actor_(context.space, direct_policy_class(states()), context.seed),
      counts_(states().choice_count()),
      planner_(states(), context.signals.empty() ? 0 : context.space.constraint_count(),
               options.planner),
      reward_sums_(states().choice_count()),
      surplus_(planner_.prices().size()) {
  std::ranges::copy(policy_at(*uniform_policy_class(), {}, states()),
                    actor_.change_theta().begin());
}

void EpisodicLearner::advance() {
  const Policy planned = plan();
  std::ranges::copy(planned, actor_.change_theta().begin());
  if (context_.observer.is_due()) context_.observer.observe({.multipliers = planner_.prices()});
  // The visits left until each choice has doubled its own.
  std::vector<double> allowed(states().choice_count());
  for (std::size_t choice = 0; choice < allowed.size(); ++choice)
    allowed[choice] = std::max(1.0, counts_.visits(choice));
  const double start = elapsed_;
  const double end =
      options_.lengthens ? start + longest_episode_ + 1 : std::numeric_limits<double>::infinity();
  const double aim = tightening();
  while (elapsed_ < end) {
    const std::size_t choice = actor_.choose(stepper_.state(), states().choices(stepper_.state()));
    if (--allowed[choice] < 0) break;
    const std::span<const double> signals = stepper_.take(choice);
    counts_.add(choice, stepper_.state());
    reward_sums_[choice] += signals[0];
    for (std::size_t k = 0; k < surplus_.size(); ++k) surplus_[k] += signals[k + 1] - aim;
    elapsed_ += 1;
    after_step(stepper_.state(), signals[0]);
  }
  longest_episode_ = std::max(longest_episode_, elapsed_ - start);
}

double EpisodicLearner::accuracy() const { return options_.accuracy / std::sqrt(elapsed_ + 1); }

Policy EpisodicLearner::greedy_policy(std::span<const double> rewards,
                                      const KernelFor& kernel_for) {
  Policy policy(states().choice_count());
  for (const std::size_t choice : planner_.best_choices(rewards, kernel_for, accuracy()))
    policy[choice] = 1;
  return policy;
}

Policy EpisodicLearner::constrained_policy(const KernelFor& kernel_for) {
  std::vector<double> targets(surplus_.size(), tightening());
  for (std::size_t k = 0; options_.pays_back && k < targets.size(); ++k)
    targets[k] += payback_margin(surplus_[k], static_cast<double>(context_.steps), elapsed_);
  return planner_.constrained_policy(context_.signals, targets, kernel_for, accuracy());
}

std::vector<SettingSpec> episodic_settings(const std::string& episodes) {
  return {
      text_setting("episodes", {"doubling", "lengthening"}, episodes,
                   "doubling is the paper's; lengthening also ends an episode once it is the "
                   "longest so far"),
      untuned(real_setting("accuracy", "", kPositive, "0.3", "a plan's accuracy, times sqrt(t)")),
      untuned(real_setting("damping", "", {.low = 0, .high = 1, .excludes_low = true}, "0.9",
                           "the step of value iteration; the paper's 1 fails on periodic chains"))};
}

std::vector<SettingSpec> constrained_episodic_settings() {
  std::vector<SettingSpec> specs = episodic_settings("lengthening");
  specs.push_back(text_setting("unvisited", {"greedy", "uniform"}, "greedy",
                               "the action where the LP's solution has no occupancy"));
  specs.push_back(text_setting("payback", {"on", "off"}, "on",
                               "shifts each bound against its margin so far; the paper does not"));
  return specs;
}

EpisodicLearner::Options episodic_options(const Settings& settings) {
  return {.lengthens = settings.text("episodes") == "lengthening",
          .accuracy = settings.real("accuracy"),
          .planner = {.damping = settings.real("damping")}};
}

EpisodicLearner::Options constrained_episodic_options(const Settings& settings) {
  EpisodicLearner::Options options = episodic_options(settings);
  options.pays_back = settings.text("payback") == "on";
  options.planner.greedy_where_unvisited = settings.text("unvisited") == "greedy";
  return options;
}

}  // namespace unichain
