#pragma once

// A witness in the numbers that a certificate holds.

#include "chain/scalars.hpp"
#include "unichain/verify/checker.hpp"

namespace unichain {

template <class V>
Potential<Rational> in_fractions(const Potential<V>& potential) {
  std::vector<Rational> bias = convert_all<Rational>(potential.bias);
  for (std::size_t i = 0; i < potential.correction.size(); ++i) bias[i] += potential.correction[i];
  return {convert_all<Rational>(potential.gain), std::move(bias)};
}

template <class V>
Dual<Rational> in_fractions(const Dual<V>& dual) {
  return {dual.multipliers, dual.region, in_fractions(dual.potential)};
}

template <class V>
Witness<Rational> in_fractions(const Witness<V>& witness) {
  Witness<Rational> exact{witness.level, in_fractions(witness.dual)};
  for (const Part<V>& part : witness.primal) {
    exact.primal.push_back({part.weight, convert_all<Rational>(part.policy), part.region});
    for (const Potential<V>& potential : part.potentials)
      exact.primal.back().potentials.push_back(in_fractions(potential));
  }
  return exact;
}

}  // namespace unichain
