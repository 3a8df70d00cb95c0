#pragma once

#include <vector>

#include "chain/graph.hpp"
#include "chain/scalars.hpp"
#include "unichain/model/policy.hpp"

namespace unichain {

/// A Markov chain without its diagonal, which the other entries imply.
template <class S>
struct SparseChain {
  Graph graph;
  /// One for each edge.
  std::vector<S> probabilities;

  std::size_t size() const { return graph.size(); }
  void reserve(std::size_t states, std::size_t edges) {
    graph.starts.reserve(states + 1);
    graph.targets.reserve(edges);
    probabilities.reserve(edges);
  }
  /// Adds to the state being filled.
  void add(std::uint32_t next, const S& probability) {
    if (next == size()) return;
    graph.targets.push_back(next);
    probabilities.push_back(probability);
  }
};

/// A model with its probabilities as S. Fractions come from a table beside it.
template <class S>
class Dynamics {
 public:
  Dynamics(const Model& model, const RationalProblem* exact = nullptr)
      : model_(model), exact_(exact) {
    if constexpr (std::is_same_v<S, Precise>) {
      if (exact != nullptr) rounded_ = convert_all<S>(exact->probabilities);
    }
  }

  const Model& model() const { return model_; }
  [[gnu::always_inline]] decltype(auto) chance(const Transition& to) const {
    if constexpr (kIsExact<S>) {
      return (exact_->probabilities[&to - model_.transitions(0).data()]);
    } else if constexpr (std::is_same_v<S, Precise>) {
      return S(exact_ != nullptr ? rounded_[&to - model_.transitions(0).data()] : to.probability);
    } else {
      return S(to.probability);
    }
  }

 private:
  const Model& model_;
  const RationalProblem* exact_;
  std::vector<S> rounded_;
};

template <class S, class Weight>
SparseChain<S> chain_of(const Dynamics<S>& dynamics, const std::vector<Weight>& policy) {
  const Model& model = dynamics.model();
  SparseChain<S> chain;
  chain.reserve(model.state_count(), model.transition_count());
  for (std::size_t state = 0; state < model.state_count(); ++state) {
    for (const std::size_t choice : model.choices(state)) {
      if (policy[choice] == Weight(0)) continue;
      const S weight = convert<S>(policy[choice]);
      for (const Transition& to : model.transitions(choice))
        chain.add(to.next, weight * dynamics.chance(to));
    }
    chain.graph.end_node();
  }
  return chain;
}

/// A state whose choice is not `taken` gets no edges.
template <class S, class Taken>
SparseChain<S> chain_of(const Dynamics<S>& dynamics, const DeterministicPolicy& policy,
                        const Taken& taken) {
  const Model& model = dynamics.model();
  SparseChain<S> chain;
  chain.reserve(policy.size(),
                (model.transition_count() / model.choice_count() + 1) * policy.size());
  for (const std::size_t choice : policy) {
    if (taken(choice)) {
      for (const Transition& to : model.transitions(choice))
        chain.add(to.next, dynamics.chance(to));
    }
    chain.graph.end_node();
  }
  return chain;
}

/// Σ_a π(a|s) g(s, a) for each state.
template <class S, class Weight, class Values>
std::vector<S> means_by_state(const Model& model, const std::vector<Weight>& policy,
                              const Values& per_choice) {
  std::vector<S> means(model.state_count());
  for (std::size_t choice = 0; choice < policy.size(); ++choice) {
    if (policy[choice] != Weight(0))
      means[model.state_of(choice)] += convert<S>(policy[choice]) * convert<S>(per_choice[choice]);
  }
  return means;
}

/// E[h(s′) − h(s)] after a choice. Summing differences keeps its digits when h is large.
template <class S>
[[gnu::always_inline]] inline S expected_change(const std::type_identity_t<Dynamics<S>>& dynamics,
                                                std::size_t choice, const std::vector<S>& h) {
  const Model& model = dynamics.model();
  const S& here = h[model.state_of(choice)];
  S sum = 0;
  for (const Transition& to : model.transitions(choice))
    sum += dynamics.chance(to) * (h[to.next] - here);
  return sum;
}

}  // namespace unichain
