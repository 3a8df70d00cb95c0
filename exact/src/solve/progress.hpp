#pragma once

#include <algorithm>
#include <cmath>
#include <string>

#include <fmt/format.h>

#include "solve/job.hpp"
#include "solve/tolerances.hpp"

namespace unichain {

/// What one search tells the user as it goes. It refers to the job.
class SearchProgress {
 public:
  explicit SearchProgress(const SolveJob& job) : job_(job) {}

  /// The optimum lies between these two, in the user's units.
  void note_estimate(const Rational& one, const Rational& other) const {
    const auto [low, high] = std::minmax({nearest_double(one), nearest_double(other)});
    job_.estimate = {std::max(job_.estimate.low, low), std::min(job_.estimate.high, high)};
  }

  void note_gap(const Rational& gap, const Rational& size, bool is_of_reward) {
    if (!job_.control.on_progress || size == 0 || gap <= 0) return;
    detail_ = fmt::format(", {}gap {:.1e}", is_of_reward ? "" : "margin's ", nearest_double(gap));
    share_done_ = std::clamp(std::log(nearest_double(gap / size)) / std::log(kPricingShare<double>),
                             0.0, 1.0);
  }

  /// Throws Cancelled if the user has asked to stop.
  void note_evaluation() {
    job_.control.throw_if_stopped();
    ++evaluations_;
    if (!job_.control.on_progress) return;
    const auto [low, high] = job_.estimate;
    const std::string detail =
        fmt::format("{} evaluations{}", evaluations_,
                    std::isinf(low) ? detail_ : fmt::format(", {:.10g} to {:.10g}", low, high));
    job_.control.on_progress({"solving", share_done_, detail});
  }

 private:
  const SolveJob& job_;
  std::size_t evaluations_ = 0;
  double share_done_ = 0;
  std::string detail_;
};

}  // namespace unichain
