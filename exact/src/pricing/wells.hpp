#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include "chain/evaluator.hpp"
#include "pricing/end_components.hpp"
#include "solve/tolerances.hpp"

namespace unichain {

/// A well is a set of states that a policy takes exponentially long to leave. Its biases lose their
/// differences to rounding, and policy iteration then mends a few states in each round. So a well
/// is treated as the recurrent class that it nearly is: the best is kept, and all else led to it.
template <class S>
class Wells {
 public:
  Wells(const EndComponents& components, const Budget& budget, bool may_iterate)
      : components_(components),
        horizon_(static_cast<double>(components.states.of.size())),
        deep_steps_(kDeepWellSteps * horizon_),
        discounted_(budget, may_iterate) {}

  /// For a new reward.
  void forget() {
    last_gain_.reset();
    may_leave_ = true;
  }

  /// Only while leaving them has raised the gain, so that policy iteration ends.
  bool are_deep(const std::vector<S>& reward, const std::vector<S>& bias) const {
    return may_leave_ && span_of(bias) > deep_steps_ * span_of(reward);
  }

  struct Best {
    std::vector<std::size_t> states;
    /// One for each component.
    std::vector<std::size_t> heaviest;
  };

  /// The well that earns most, in each component. A discount tells each well's own
  /// gain, since the horizon is too short to leave it.
  Best best(const SparseChain<S>& chain, std::vector<S> reward) {
    const auto end = static_cast<std::uint32_t>(chain.size());
    SparseChain<S> ending;
    ending.reserve(end + 1, chain.probabilities.size() + end);
    for (std::size_t state = 0; state < end; ++state) {
      for (const std::size_t edge : chain.graph.edges(state))
        ending.add(chain.graph.targets[edge], chain.probabilities[edge]);
      ending.add(end, S(1 / horizon_));
      ending.graph.end_node();
    }
    ending.graph.end_node();
    discounted_.set_chain(std::move(ending));
    reward.emplace_back(0);
    const std::vector<std::size_t> peaks = peaks_of(components_, discounted_.poisson(reward).bias);
    std::vector<S> start(end + 1);
    for (const std::size_t peak : peaks) start[peak] = 1;
    const std::vector<S> visits = discounted_.transient_visits(start);
    std::vector<std::size_t> states;
    for (std::size_t state = 0; state < end; ++state) {
      const std::uint32_t component = components_.states.of[state];
      if (component != kNone && visits[state] >= S(kWellShare) * visits[peaks[component]])
        states.push_back(state);
    }
    return {std::move(states), peaks_of(components_, visits)};
  }

  /// Of the policy that leads to best(). Biases that are still large belong to a slow model.
  void note_result(const std::vector<S>& reward, const PoissonSolution<S>& solution) {
    const S gain = std::accumulate(solution.gains.begin(), solution.gains.end(), S(0));
    may_leave_ = !last_gain_ || gain > *last_gain_;
    last_gain_ = gain;
    if (const S span = span_of(reward); span > S(0))
      deep_steps_ = std::max(deep_steps_, S(kWellDeepening) * span_of(solution.bias) / span);
  }

 private:
  static constexpr double kWellDeepening = 100;

  static S span_of(const std::vector<S>& values) {
    const auto [low, high] = std::ranges::minmax_element(values);
    return *high - *low;
  }

  const EndComponents& components_;
  double horizon_;
  S deep_steps_;
  Evaluator<S> discounted_;
  std::optional<S> last_gain_;
  bool may_leave_ = true;
};

}  // namespace unichain
