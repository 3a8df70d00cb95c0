#include "warm/running_critics.hpp"

#include <cmath>

#include "unichain/support/portable_math.hpp"

namespace unichain {

RunningCritics::RunningCritics(std::size_t features, std::size_t signals, const Options& options)
    : options_(options), eta_(signals), zeta_(features * signals), usage_(features) {
  for (Usage& usage : usage_) renew(usage);
}

void RunningCritics::renew(Usage& usage) const {
  usage.renewal = 1.02 * usage.count;
  // With ‖φ‖ ≤ 1, no update at this cap overshoots its target.
  usage.step = std::min(0.5, options_.step * portable::pow(usage.count + 1, -options_.decay));
  usage.novelty = options_.novelty / std::sqrt(usage.count + 1);
}

std::span<const double> RunningCritics::update(const Rollout& rollout, const SparseRows* features,
                                               double eta_step) {
  errors_.resize(rollout.signals.size());
  with_fixed_shape(eta_.size(), features, [&](auto signals, const auto& rows) {
    update_with<decltype(signals)::value>(rollout, rows, eta_step);
  });
  return errors_;
}

template <std::size_t kSignals, class Rows>
[[gnu::flatten]] void RunningCritics::update_with(const Rollout& rollout, const Rows& features,
                                                  double eta_step) {
  PerSignal<kSignals> eta(eta_.size());
  PerSignal<kSignals> error(eta_.size());
  eta.load(eta_.data());
  double size = 0;
  for (std::size_t t = 0; t < rollout.samples.size(); ++t) {
    const auto& present = features[rollout.samples[t].state];
    td_error(rollout, t, features, eta, zeta_.data(), error);
    double novelty = 0;
    for (const SparseEntry& entry : present)
      novelty += entry.value * entry.value * usage_[entry.column].novelty;
    error[0] += novelty;
    error.store(errors_.data() + t * error.size());
    for (const SparseEntry& entry : present) {
      Usage& usage = usage_[entry.column];
      error.add_to(usage.step * entry.value, zeta_.data(), entry.column);
      usage.count += entry.value * entry.value;
      if (usage.count > usage.renewal) renew(usage);
    }
    eta.for_each([&](std::size_t g) {
      eta[g] += eta_step * (rollout.signals[t * eta.size() + g] + (g == 0 ? novelty : 0) - eta[g]);
    });
    size += std::abs(error[0]);
  }
  eta.store(eta_.data());
  if (!(size < kDivergence)) report_divergence("the critic", "critic_step");
}

}  // namespace unichain
