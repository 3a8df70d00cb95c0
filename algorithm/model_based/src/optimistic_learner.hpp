#pragma once

#include <vector>

#include "episodic_learner.hpp"

namespace unichain {

/// Plans with the best kernel in a ball about the empirical one.
class OptimisticLearner : public EpisodicLearner {
 public:
  OptimisticLearner(const LearnerContext& context, const Options& options);

 protected:
  /// UCRL2's upper bounds on the mean rewards.
  std::vector<double> optimistic_rewards(double confidence);
  /// In theory, within √(14 S ln(2At / confidence) / n) of the empirical rows, in the 1-norm.
  KernelFor optimistic_kernels(double confidence);

 private:
  /// By choice, for a radius of √(width / visits) in theory.
  std::vector<double> radii_for(double width);
  const SparseRows& best_for(std::span<const double> values);

  std::vector<double> radii_;
  SparseRows kernel_;
};

}  // namespace unichain
