#pragma once

// A witness in the numbers that a certificate holds.

#include "chain/scalars.hpp"
#include "unichain/verify/checker.hpp"

namespace unichain {

template <class V>
Potential<Rational> in_fractions(const Potential<V>& potential) {
  const auto sum_of = [](const std::vector<V>& values, const std::vector<V>& correction) {
    std::vector<Rational> sums = convert_all<Rational>(values);
    for (std::size_t i = 0; i < correction.size(); ++i) sums[i] += correction[i];
    return sums;
  };
  return {sum_of(potential.gain, potential.gain_correction),
          sum_of(potential.bias, potential.bias_correction)};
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
