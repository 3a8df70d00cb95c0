#pragma once

#include <vector>

#include "kernels.hpp"

namespace unichain {

/// Critics that are never reset and learn from every sample. Each feature's step shrinks with its
/// own use, so a rarely seen state still learns quickly.
class RunningCritics {
 public:
  struct Options {
    double step = 0;
    double decay = 0;
    /// The bonus on the reward for a state seen once. It fades as the root of the visits.
    double novelty = 0;
  };

  RunningCritics(std::size_t features, std::size_t signals, const Options& options);

  /// Learns from the rollout, with `eta_step` for η, and returns each sample's TD errors.
  std::span<const double> update(const Rollout& rollout, const SparseRows* features,
                                 double eta_step);

  std::span<const double> eta() const { return eta_; }
  std::span<const double> zeta() const { return zeta_; }

 private:
  struct Usage {
    double count = 0;
    /// The count at which the two below are next recomputed.
    double renewal = 0;
    double step = 0;
    double novelty = 0;
  };

  template <std::size_t kSignals, class Rows>
  void update_with(const Rollout& rollout, const Rows& features, double eta_step);
  void renew(Usage& usage) const;

  Options options_;
  std::vector<double> eta_;
  std::vector<double> zeta_;
  std::vector<Usage> usage_;
  std::vector<double> errors_;
};

}  // namespace unichain
