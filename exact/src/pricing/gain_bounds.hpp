#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "chain/evaluator.hpp"
#include "pricing/end_components.hpp"
#include "solve/tolerances.hpp"

namespace unichain {

/// A bound on a component's gain, and the h that proves it: slope × bias + bend × bias².
template <class S>
struct GainBound {
  S value;
  S slope;
  S bend;

  S proof_at(const S& bias) const { return slope * bias + bend * bias * bias; }
};

/// For any h, no policy inside an end component earns more than the largest r + E[h(s′) − h(s)]
/// over its choices. This gives that bound for each component, rounded upwards, with the best of
/// four h: the bias, the bias shrunk, the bias plus a little of its square, and 0.
template <class S>
std::vector<GainBound<S>> gain_bounds(const Dynamics<S>& dynamics, const EndComponents& components,
                                      const std::vector<S>& reward,
                                      const PoissonSolution<S>& solution) {
  const Model& model = dynamics.model();
  const std::vector<S>& bias = solution.bias;
  // Where the bend is this slight, the allowance for rounding covers that of its own term.
  constexpr double kSteepestBend = 1e-2;
  S bend = solution.size > S(0) ? S(kBendRoundings * kRoundoff<S>) / solution.size : S(0);
  if (!may_have_wells<S>(model) || !std::ranges::all_of(bias, [&](const S& h) {
        return bend * magnitude(h) < S(kSteepestBend);
      }))
    bend = 0;
  std::vector<std::optional<std::array<S, 4>>> largest(components.states.count);
  for (std::size_t state = 0; state < model.state_count(); ++state) {
    for (const std::size_t choice : model.choices(state)) {
      if (!components.internal[choice]) continue;
      const std::span<const Transition> row = model.transitions(choice);
      S change = 0;
      S size = 0;
      S square = 0;
      for (const Transition& to : row) {
        const S term = dynamics.chance(to) * (bias[to.next] - bias[state]);
        change += term;
        size += magnitude(term);
        if constexpr (!kIsExact<S>) square += term * (bend * (bias[to.next] + bias[state]));
      }
      const S rounding = S(kRoundoff<S> * static_cast<double>(row.size() + 6) / 2) * size;
      const S bound = reward[choice] + change + rounding;
      const std::array<S, 4> own{bound, bound - S(kIsExact<S> ? 0 : kShrinkage) * change,
                                 bound + square + rounding, reward[choice]};
      std::optional<std::array<S, 4>>& kept = largest[components.states.of[state]];
      if (!kept) kept = own;
      for (std::size_t way = 0; way < own.size(); ++way)
        (*kept)[way] = std::max((*kept)[way], own[way]);
    }
  }
  std::vector<GainBound<S>> bounds;
  bounds.reserve(largest.size());
  for (const auto& ways : largest) {
    const std::size_t way = std::ranges::min_element(ways.value()) - ways->begin();
    bounds.push_back({(*ways)[way],
                      S(way == 1   ? 1 - kShrinkage
                        : way == 3 ? 0
                                   : 1),
                      way == 2 ? bend : S(0)});
  }
  return bounds;
}

}  // namespace unichain
