#pragma once

#include <vector>

#include "unichain/simulation/simulator.hpp"

namespace unichain {

/// Shows a learner the reward numerator − ρ·denominator, scaled to [0, 1], where ρ is the ratio
/// that it has earned of late. Improving on that reward improves the ratio, as in Dinkelbach's
/// iteration.
class RatioRewards final : public Simulator {
 public:
  /// `inner` writes the denominator after the space's signals. The reward among the `known`
  /// signals, if a learner is told those, is kept up to date.
  RatioRewards(Simulator& inner, const Environment& environment, Table& known);

  Observation observe() const override { return inner_.observe(); }
  void step(std::uint32_t action, std::span<double> signals) override;
  void rollout(Actor& actor, Rollout& out) override;

 private:
  /// Takes the steps in `raw_`.
  void convert(std::span<double> signals);
  void renew_ratio();
  double shown(double numerator, double denominator) const {
    return (numerator + ratio_ * (dearest_ - denominator)) / range_;
  }

  Simulator& inner_;
  std::size_t width_;
  Range denominator_;
  /// What the scaled numerator is short of a multiple of the user's.
  double shift_;
  Rollout raw_;
  double steps_ = 0;
  /// Step t weighs t, so that the first, poor steps are forgotten.
  double numerators_ = 0;
  double denominators_ = 0;
  double ratio_ = 0;
  double dearest_ = 0;
  double range_ = 1;
  /// By choice, and empty unless the learner is told them.
  std::span<double> known_rewards_;
  std::vector<double> known_numerators_;
  std::span<const double> known_denominators_;
  double next_renewal_ = 0;
};

}  // namespace unichain
