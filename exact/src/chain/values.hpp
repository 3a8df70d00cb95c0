#pragma once

#include <vector>

#include "chain/chain_solver.hpp"
#include "unichain/exact/chain.hpp"

namespace unichain {

template <class S>
ChainSolver<S> solver_of(SparseChain<S> chain, const Budget& budget) {
  Partition classes = closed_classes(chain.graph);
  return {std::move(chain), std::move(classes), budget};
}

/// D g, given g's gains.
template <class S>
std::vector<S> centred_values(ChainSolver<S>& solver, const std::vector<S>& g,
                              const std::vector<S>& gains) {
  std::vector<S> values = solver.relative_values(g, gains);
  const std::vector<S> offsets = solver.gains(values);
  for (std::size_t state = 0; state < values.size(); ++state) values[state] -= offsets[state];
  return values;
}

/// Eq. 7 to 10, computed in S.
template <class S, class Weight, class Signal>
BasicValues<Weight> values_of(ChainSolver<S>& solver,
                              const std::type_identity_t<Dynamics<S>>& dynamics,
                              const std::vector<Weight>& policy, const Signal& signal) {
  const Model& model = dynamics.model();
  const std::vector<S> g = means_by_state<S>(model, policy, signal);
  const std::vector<S> gains = solver.gains(g);
  const std::vector<S> value = centred_values(solver, g, gains);
  BasicValues<Weight> result{convert_all<Weight>(gains), convert_all<Weight>(value)};
  for (std::size_t choice = 0; choice < signal.size(); ++choice) {
    const std::size_t state = model.state_of(choice);
    const S advantage = S(signal[choice]) - gains[state] + expected_change(dynamics, choice, value);
    result.advantage.push_back(convert<Weight>(advantage));
    result.q.push_back(convert<Weight>(S(advantage + value[state])));
  }
  return result;
}

}  // namespace unichain
