#include "ratio_rewards.hpp"

#include <algorithm>
#include <cmath>

namespace unichain {

RatioRewards::RatioRewards(Simulator& inner, const Environment& environment, Table& known)
    : inner_(inner),
      width_(environment.space.signals.size()),
      denominator_(environment.space.denominator.value()),
      shift_(environment.space.signals[0].map.offset / environment.space.signals[0].map.scale) {
  if (known.empty()) return;
  known_rewards_ = known[0];
  known_numerators_ = known[0];
  known_denominators_ = environment.problem.value().per.value().values;
}

void RatioRewards::step(std::uint32_t action, std::span<double> signals) {
  raw_.signals.resize(signals.size() + 1);
  inner_.step(action, raw_.signals);
  convert(signals);
}

void RatioRewards::rollout(Actor& actor, Rollout& out) {
  raw_.samples.resize(out.samples.size());
  inner_.rollout(actor, raw_);
  out.samples = raw_.samples;
  out.signals.resize(out.samples.size() * width_);
  convert(out.signals);
}

void RatioRewards::renew_ratio() {
  // Until the first episode ends, it counts as having just ended. Otherwise a learner that pays for
  // each step would have no reason to end it.
  ratio_ =
      numerators_ / (denominators_ > 0 ? denominators_ : std::max(1.0, steps_) * denominator_.high);
  dearest_ = ratio_ > 0 ? denominator_.high : denominator_.low;
  range_ = 1 + std::abs(ratio_) * (denominator_.high - denominator_.low);
  if (steps_ < next_renewal_) return;
  // So seldom that it adds a constant to the cost of a step.
  next_renewal_ = steps_ + static_cast<double>(known_rewards_.size());
  for (std::size_t choice = 0; choice < known_rewards_.size(); ++choice)
    known_rewards_[choice] = shown(known_numerators_[choice], known_denominators_[choice]);
}

void RatioRewards::convert(std::span<double> signals) {
  renew_ratio();
  for (std::size_t t = 0; t < signals.size() / width_; ++t) {
    const std::span<const double> raw =
        std::span(raw_.signals).subspan(t * (width_ + 1), width_ + 1);
    std::ranges::copy(raw.first(width_), &signals[t * width_]);
    signals[t * width_] = shown(raw.front(), raw.back());
    numerators_ += ++steps_ * (raw.front() + shift_);
    denominators_ += steps_ * raw.back();
  }
}

}  // namespace unichain
