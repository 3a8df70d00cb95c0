#pragma once

#include <vector>

#include "chain/graph.hpp"
#include "unichain/model/policy.hpp"

namespace unichain {

/// The maximal sets of states within which some policy stays for ever and visits everything.
/// Every recurrent class of every policy lies in one of them.
struct EndComponents {
  Partition states;
  /// For each choice, whether it keeps the chain inside its state's component.
  std::vector<bool> internal;
};

/// The value of each state's choice.
template <class S>
std::vector<S> taken_by(const DeterministicPolicy& policy, const std::vector<S>& by_choice) {
  std::vector<S> values;
  values.reserve(policy.size());
  for (const std::size_t choice : policy) values.push_back(by_choice[choice]);
  return values;
}

/// For each component, its state of the highest value.
template <class S>
std::vector<std::size_t> peaks_of(const EndComponents& components, const std::vector<S>& values) {
  std::vector<std::size_t> peaks(components.states.count, kNone);
  for (std::size_t state = 0; state < components.states.of.size(); ++state) {
    if (components.states.of[state] == kNone) continue;
    std::size_t& peak = peaks[components.states.of[state]];
    if (peak == kNone || values[state] > values[peak]) peak = state;
  }
  return peaks;
}

DeterministicPolicy first_choices(const Model& model);
/// Steps through the deterministic policies from first_choices(). It is false after the last.
bool next_policy(const Model& model, DeterministicPolicy& policy);

/// For each state, the choices that may lead to it.
Graph predecessor_choices(const Model& model);

/// Uses only the `allowed` choices.
/// `free_moves` may give each state one more successor, or kNone. They must form round trips.
EndComponents end_components(const Model& model, std::vector<bool> allowed,
                             std::span<const std::uint32_t> free_moves = {});

/// A rank for each state, level in a component, that each other choice can lower.
std::vector<std::uint32_t> ranks_of(const Model& model, const EndComponents& components);

/// Changes the policy, as little as a search can, so that every state with a path of `allowed`
/// choices to a target takes one. The targets keep their choices.
void route_to(const Model& model, const Graph& predecessors, const std::vector<bool>& allowed,
              const std::vector<std::size_t>& targets, DeterministicPolicy& policy);

/// The least steps to a target, from the targets on. A null `allowed` allows every choice.
Distances distances_to(const Model& model, const Graph& predecessors,
                       const std::vector<bool>* allowed, const std::vector<std::size_t>& targets);

/// As route_to(), but each state takes the choice that comes nearest on average. A path that only
/// exists may take exponentially long to follow.
void steer_to(const Model& model, const Graph& predecessors, const std::vector<bool>& allowed,
              const std::vector<std::size_t>& targets, DeterministicPolicy& policy);

}  // namespace unichain
