#pragma once

#include <vector>

#include "counts.hpp"
#include "planner.hpp"
#include "unichain/algorithm/stepper.hpp"

namespace unichain {

/// A learner that plans at the start of each episode and then follows its plan. As in UCRL2, an
/// episode ends when the choice about to be taken has doubled its visits.
class EpisodicLearner : public Learner {
 public:
  /// The departures from the papers, as episodic_settings() describes them.
  struct Options {
    bool lengthens = false;
    bool pays_back = false;
    double accuracy = 1;
    Planner::Options planner;
  };

  EpisodicLearner(const LearnerContext& context, const Options& options);

  void advance() final;
  Policy policy() const final { return actor_.policy(); }
  PolicyTenure policy_tenure() const final {
    return options_.lengthens ? PolicyTenure::epoch : PolicyTenure::episode;
  }

 protected:
  virtual Policy plan() = 0;
  /// The scaled margin that this episode aims for.
  virtual double tightening() const { return 0; }
  virtual void after_step(std::size_t /*state*/, double /*reward*/) {}

  const LearnerContext& context() const { return context_; }
  const StateTable& states() const { return stepper_.states(); }
  std::size_t state() const { return stepper_.state(); }
  double elapsed() const { return elapsed_; }
  double accuracy() const;
  TransitionCounts& counts() { return counts_; }
  double mean_reward(std::size_t choice) const {
    return reward_sums_[choice] / std::max(1.0, counts_.visits(choice));
  }

  Policy greedy_policy(std::span<const double> rewards, const KernelFor& kernel_for);
  /// For the known signals.
  Policy constrained_policy(const KernelFor& kernel_for);

 private:
  const LearnerContext& context_;
  Options options_;
  Stepper stepper_;
  Actor actor_;
  TransitionCounts counts_;
  Planner planner_;
  std::vector<double> reward_sums_;
  /// Each margin's sum so far, beyond the tightening.
  std::vector<double> surplus_;
  double elapsed_ = 0;
  double longest_episode_ = 0;
};

/// Those of every EpisodicLearner, and those of the ones that solve the occupancy LP.
std::vector<SettingSpec> episodic_settings(const std::string& episodes);
std::vector<SettingSpec> constrained_episodic_settings();
EpisodicLearner::Options episodic_options(const Settings& settings);
EpisodicLearner::Options constrained_episodic_options(const Settings& settings);

}  // namespace unichain
