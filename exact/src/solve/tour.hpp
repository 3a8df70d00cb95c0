#pragma once

#include <vector>

#include "chain/evaluator.hpp"
#include "pricing/end_components.hpp"

namespace unichain {

/// Adds the heaviest state of each class that the `law` gives some mass, unless it is listed.
template <class S>
void add_stops(const Partition& classes, const std::vector<S>& law,
               std::vector<std::size_t>& stops) {
  const Graph members = members_of(classes);
  for (std::size_t own = 0; own < classes.count; ++own) {
    const std::size_t heaviest =
        std::ranges::max(members[own], {}, [&](std::size_t state) { return law[state]; });
    if (law[heaviest] > S(0) && std::ranges::count(stops, heaviest) == 0) stops.push_back(heaviest);
  }
}

/// The long-run frequency of each choice on a round trip through the `stops`, which the `allowed`
/// choices must join. Each leg is a deterministic policy, so that a share of this joins recurrent
/// classes with few randomisations. It is all 0 for a single stop.
template <class S>
std::vector<S> tour_frequencies(const Dynamics<S>& dynamics, const std::vector<bool>& allowed,
                                const std::vector<std::size_t>& stops, Evaluator<S>& evaluator) {
  const Model& model = dynamics.model();
  std::vector<S> frequencies(model.choice_count());
  if (stops.size() < 2) return frequencies;
  const Graph predecessors = predecessor_choices(model);
  S steps = 0;
  for (std::size_t leg = 0; leg < stops.size(); ++leg) {
    DeterministicPolicy policy(model.state_count(), kNone);
    steer_to(model, predecessors, allowed, {stops[(leg + 1) % stops.size()]}, policy);
    evaluator.set_chain(
        chain_of<S>(dynamics, policy, [](std::size_t choice) { return choice != kNone; }));
    std::vector<S> start(policy.size());
    start[stops[leg]] = 1;
    const std::vector<S> visits = evaluator.transient_visits(start);
    for (std::size_t state = 0; state < policy.size(); ++state) {
      if (policy[state] == kNone) continue;
      frequencies[policy[state]] += visits[state];
      steps += visits[state];
    }
  }
  for (S& frequency : frequencies) frequency /= steps;
  return frequencies;
}

}  // namespace unichain
