#include "optimistic_learner.hpp"

#include <algorithm>
#include <cmath>

#include "radii.hpp"

namespace unichain {

OptimisticLearner::OptimisticLearner(const LearnerContext& context, const Options& options)
    : EpisodicLearner(context, options), kernel_(states().size()) {}

std::vector<double> OptimisticLearner::radii_for(double width) {
  const RadiusRule rule(context(), elapsed());
  std::vector<double> radii(states().choice_count());
  for (std::size_t choice = 0; choice < radii.size(); ++choice) {
    const double visits = std::max(1.0, counts().visits(choice));
    radii[choice] = rule(std::sqrt(width / visits), visits);
  }
  return radii;
}

std::vector<double> OptimisticLearner::optimistic_rewards(double confidence) {
  const auto pairs = static_cast<double>(states().choice_count());
  std::vector<double> rewards = radii_for(3.5 * std::log(2 * pairs * (elapsed() + 1) / confidence));
  for (std::size_t choice = 0; choice < rewards.size(); ++choice)
    rewards[choice] =
        counts().visits(choice) > 0 ? std::min(1.0, mean_reward(choice) + rewards[choice]) : 1;
  return rewards;
}

KernelFor OptimisticLearner::optimistic_kernels(double confidence) {
  const auto actions = static_cast<double>(context().space.action_count);
  radii_ = radii_for(14 * static_cast<double>(states().size()) *
                     std::log(2 * actions * (elapsed() + 1) / confidence));
  return [this](std::span<const double> values) -> const SparseRows& { return best_for(values); };
}

// Moves half the radius to the best state, and takes it from the worst ones.
const SparseRows& OptimisticLearner::best_for(std::span<const double> values) {
  const std::vector<std::size_t>& reachable = context().space.reachable;
  const std::size_t best =
      reachable.empty()
          ? std::ranges::max_element(values) - values.begin()
          : std::ranges::max(reachable, {}, [&](std::size_t state) { return values[state]; });
  kernel_.clear();
  for (std::size_t choice = 0; choice < radii_.size(); ++choice) {
    const double visits = counts().visits(choice);
    const double moved = visits > 0 ? std::min(1.0, radii_[choice] / 2) : 1;
    kernel_.add(best, moved);
    double rest = 1 - moved;
    for (const SparseEntry& seen : counts().ranked_successors(choice, values)) {
      const double mass = std::min(rest, seen.value / visits);
      kernel_.add(seen.column, mass);
      rest -= mass;
    }
    kernel_.end_row();
  }
  return kernel_;
}

}  // namespace unichain
