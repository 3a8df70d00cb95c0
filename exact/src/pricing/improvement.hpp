#pragma once

#include <algorithm>
#include <vector>

#include "chain/sparse_chain.hpp"
#include "pricing/end_components.hpp"
#include "solve/tolerances.hpp"

namespace unichain {

/// The ways in which policy iteration picks its next policy. None of them lowers the gain.
template <class S>
class Improver {
 public:
  /// It refers to its arguments. A null `allowed` allows every choice.
  Improver(const Dynamics<S>& dynamics, const std::vector<bool>* allowed)
      : dynamics_(dynamics), model_(dynamics.model()), allowed_(allowed) {}

  bool allows(std::size_t choice) const { return allowed_ == nullptr || (*allowed_)[choice]; }

  const Graph& predecessors() {
    if (predecessors_.size() == 0) predecessors_ = predecessor_choices(model_);
    return predecessors_;
  }

  DeterministicPolicy greedy(const std::vector<S>& reward) const {
    DeterministicPolicy policy(model_.state_count());
    for (std::size_t state = 0; state < policy.size(); ++state) {
      std::size_t& best = policy[state] = model_.choices(state).first;
      for (const std::size_t choice : model_.choices(state)) {
        if (allows(choice) && (!allows(best) || reward[choice] > reward[best])) best = choice;
      }
    }
    return policy;
  }

  /// Returns whether any state switched.
  bool improve(const std::vector<S>& reward, const std::vector<S>& bias, const S& tolerance,
               DeterministicPolicy& policy) const {
    bool switched = false;
    for (std::size_t state = 0; state < policy.size(); ++state) {
      const std::size_t present = policy[state];
      if (allows(present)) improve_at(reward, bias, tolerance, state, policy[state]);
      switched = switched || policy[state] != present;
    }
    return switched;
  }

  /// Adds to each reward what the rounding of the bias could hide there. The bias of that reward
  /// has room for its rounding in every state, and costs the gain only the mean of what was added.
  void cushion(std::vector<S>& reward, const std::vector<S>& bias) const {
    for (std::size_t choice = 0; choice < reward.size(); ++choice) {
      const double roundings = checker_roundings(model_.transitions(choice).size());
      reward[choice] += S(roundings / 2) * noise(reward, choice, bias);
    }
  }

  /// Gauss-Seidel sweeps, which raise each state's bias as they go, outwards from the `peaks` and
  /// back. In a corridor, one sweep does the work of as many rounds as there are states.
  void sweep(const std::vector<S>& reward, const std::vector<S>& gains, std::vector<S>& bias,
             const S& tolerance, const std::vector<std::size_t>& peaks, std::size_t most_sweeps,
             DeterministicPolicy& policy) {
    order_from(peaks);
    // It ends once a sweep in each direction has switched nothing.
    for (std::size_t pass = 0, end = 2; pass < std::min(most_sweeps, end); ++pass) {
      for (std::size_t i = 0; i < order_.size(); ++i) {
        const std::size_t state = order_[pass % 2 == 0 ? i : order_.size() - 1 - i];
        const std::size_t present = policy[state];
        const S rise = improve_at(reward, bias, tolerance, state, policy[state]) - gains[state];
        if (policy[state] != present) end = pass + 3;
        S leaving = 0;
        for (const Transition& to : model_.transitions(policy[state]))
          leaving += to.next == state ? S(0) : dynamics_.chance(to);
        if (rise > S(0)) bias[state] += leaving > S(0) ? rise / leaving : rise;
      }
    }
  }

 private:
  /// Where every state is this near, the states' own order does as well, and suits the cache.
  static constexpr std::uint32_t kShallow = 30;

  void order_from(const std::vector<std::size_t>& peaks) {
    if (is_shallow_ || peaks == peaks_) return;
    Distances distances = distances_to(model_, predecessors(), allowed_, peaks_ = peaks);
    order_ = std::move(distances.order);
    is_shallow_ = distances.steps[order_.back()] <= kShallow + order_.size() / 10'000;
    if (is_shallow_) std::ranges::sort(order_);
  }

  /// Switches only where the advantage is above what rounding could fake. Returns the reward and
  /// the expected change of the bias under the choice that it leaves.
  [[gnu::always_inline]] S improve_at(const std::vector<S>& reward, const std::vector<S>& bias,
                                      const S& tolerance, std::size_t state,
                                      std::size_t& taken) const {
    const std::size_t present = taken;
    S best = reward[present] + expected_change(dynamics_, present, bias);
    S to_beat = best + tolerance / S(2);
    for (const std::size_t choice : model_.choices(state)) {
      if (choice == present || !allows(choice)) continue;
      const S value = reward[choice] + expected_change(dynamics_, choice, bias);
      if (!(value > to_beat) ||
          !(value > to_beat + noise(reward, choice, bias) + noise(reward, present, bias)))
        continue;
      best = to_beat = value;
      taken = choice;
    }
    return best;
  }

  S noise(const std::vector<S>& reward, std::size_t choice, const std::vector<S>& bias) const {
    if (kIsExact<S>) return 0;
    const std::size_t state = model_.state_of(choice);
    S size = magnitude(reward[choice]);
    for (const Transition& to : model_.transitions(choice)) {
      if (to.next != state)
        size += dynamics_.chance(to) * (magnitude(bias[to.next]) + magnitude(bias[state]));
    }
    return S(2 * kRoundoff<S>) * size;
  }

  const Dynamics<S>& dynamics_;
  const Model& model_;
  const std::vector<bool>* allowed_;
  Graph predecessors_;
  /// The states that have an allowed choice, by their distance from the peaks.
  std::vector<std::uint32_t> order_;
  std::vector<std::size_t> peaks_;
  bool is_shallow_ = false;
};

}  // namespace unichain
