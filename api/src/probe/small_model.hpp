#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "unichain/model/problem.hpp"
#include "unichain/support/random.hpp"

namespace unichain::api {

/// A model that a person can read: each action has at most two successors, and every number is a
/// whole number of twentieths.
struct SmallModel {
  static constexpr int kWhole = 20;

  struct Action {
    std::size_t next = 0;
    /// Of `next`. The rest goes to `other`.
    int chance = kWhole;
    std::size_t other = 0;
    int reward = 0;
    int cost = 0;
    bool operator==(const Action&) const = default;
  };

  /// By state. Each has the same number.
  std::vector<std::vector<Action>> actions;
  /// On the mean cost.
  std::optional<int> bound;

  bool operator==(const SmallModel&) const = default;
  /// Otherwise one unlucky step could cost any learner a linear regret.
  bool communicates() const;
  Problem problem() const;
};

SmallModel random_small_model(std::size_t most_states, bool has_bound, Random& random);
SmallModel mutated(SmallModel model, Random& random);
/// Those that are one step simpler, the simplest first.
std::vector<SmallModel> simplifications(const SmallModel& model, bool keeps_bound);

}  // namespace unichain::api
