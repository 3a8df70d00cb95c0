#include "unichain/simulation/actor.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace unichain {

Actor::Actor(const Space& space, std::shared_ptr<const PolicyClass> policy_class,
             std::uint64_t seed)
    : policy_class_(std::move(policy_class)),
      listed_(space.listed),
      coordinate_count_(space.coordinates.size()),
      action_count_(space.action_count),
      random_(seed, Stream::learner) {
  Random initialisation(seed, Stream::initialisation);
  theta_ = policy_class_->initial_parameters(initialisation);
  if (const Features* features = policy_class_->features())
    inputs_ = feature_table(*features, states());
  fit_buffers();
}

Policy Actor::policy() const {
  return listed_ ? policy_at(*policy_class_, theta_, *listed_) : Policy();
}

void Actor::begin_block() {
  if (listed_) return;
  block_states_.clear();
  inputs_.clear();
  ++version_;
}

std::uint32_t Actor::enter(const Observation& observation) {
  if (listed_) return listed_->row_of(observation);
  if (observation.coordinates.size() != coordinate_count_ ||
      !std::ranges::all_of(observation.coordinates, [](double x) { return std::isfinite(x); }) ||
      std::ranges::any_of(observation.actions, [&](std::size_t a) { return a >= action_count_; })) {
    throw InputError(
        "the simulator gave coordinates or actions outside the space that it declared");
  }
  const std::size_t row = block_states_.size();
  block_states_.append(observation);
  if (const Features* features = policy_class_->features()) {
    features->encode(block_states_, {row, row + 1}, inputs_);
  }
  fit_buffers();
  return static_cast<std::uint32_t>(row);
}

void Actor::fit_buffers() {
  versions_.resize(std::max(versions_.size(), states().size()));
  probabilities_.resize(std::max(probabilities_.size(), states().choice_count()));
  thresholds_.resize(probabilities_.size());
}

// Rows that are computed together overlap in the processor, where one at a time each holds up the
// walk. Now and then a version is left to count the visits again.
void Actor::refresh(std::uint32_t row) {
  constexpr int kVersionsAhead = 15;
  if (listed_ && std::exchange(counted_version_, version_) != version_) {
    if (4 * std::exchange(computed_, 0) > 3 * listed_->size()) versions_ahead_ = kVersionsAhead;
    if (versions_ahead_ > 0) {
      --versions_ahead_;
      for (std::size_t each = 0; each < listed_->size(); ++each) compute(each);
      return;
    }
  }
  ++computed_;
  compute(row);
}

void Actor::compute(std::size_t row) {
  const PolicyInput state = block().input(row);
  policy_class_->probabilities(
      theta_, state, std::span(probabilities_).subspan(state.choices.first, state.choices.size()));
  double total = 0;
  for (const std::size_t choice : state.choices) {
    total += probabilities_[choice];
    thresholds_[choice] = std::bit_cast<std::uint64_t>(std::max(0.0, total));
  }
  if (!(std::abs(total - 1) < 1e-6))
    throw NumericalError("the policy's probabilities do not sum to 1");
  // Rounding must not give a chance to the trailing actions that have none.
  for (std::size_t choice = state.choices.last - 1; probabilities_[choice] == 0; --choice)
    thresholds_[choice - 1] = UINT64_MAX;
  versions_[row] = version_;
}

}  // namespace unichain
