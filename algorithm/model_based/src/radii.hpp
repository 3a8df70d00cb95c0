#pragma once

#include <algorithm>
#include <cmath>

#include "unichain/algorithm/learner.hpp"

namespace unichain {

inline SettingSpec radius_setting(const std::string& default_value) {
  return real_setting("radius_scale", "", kNonNegative, default_value,
                      "multiplies the confidence radii; 1 is the theory's");
}

inline SettingSpec patience_setting(const std::string& default_value) {
  return real_setting("patience", "", kNonNegative, default_value,
                      "gives a radius back this times sqrt(t)/(pairs*visits), up to the theory's");
}

inline SettingSpec confidence_setting() {
  return untuned(real_setting("confidence", "", {.low = 0, .high = 1, .excludes_low = true}, "0.05",
                              "the chance that the radii fail"));
}

/// The theory's radii are far too wide in practice. A fixed share of them is no confidence bound,
/// though: after a few unlucky tries an action would be dropped for good. So a pair whose visits
/// fall behind √t regains its width.
struct RadiusRule {
  RadiusRule(const LearnerContext& context, double elapsed)
      : scale(context.settings.real("radius_scale")),
        regained(context.settings.real("patience") * std::sqrt(elapsed) /
                 static_cast<double>(context.space.listed->choice_count())) {}

  double operator()(double in_theory, double visits) const {
    const double scaled = scale * in_theory;
    return std::max(scaled, std::min(in_theory, scaled + regained / visits));
  }

  double scale;
  double regained;
};

}  // namespace unichain
