#pragma once

#include <algorithm>
#include <vector>

#include "chain/averages.hpp"
#include "chain/sparse_chain.hpp"
#include "unichain/model/scaling.hpp"

namespace unichain {

/// A problem in one scalar, as the solver sees it: maximise signal 0 and keep the others at 0 or
/// above. Each is (value − origin) / unit. A margin's unit is that of the Slater margin, and the
/// objective's is 1 or −1.
template <class S>
struct Numbers {
  /// `exact` is for rationals alone, and must outlive this.
  Numbers(const Problem& problem, const RationalProblem* exact, bool keeps_units = false)
      : dynamics(*problem.model, exact) {
    const RangeWatch<S> watch;
    if constexpr (kIsExact<S>) {
      initial = exact->initial;
      signals = exact->signals;
      origins = exact->bounds;
      origins.insert(origins.begin(), 0);
    } else {
      initial = convert_all<S>(problem.initial);
      for (std::size_t g = 0; g <= problem.constraints.size(); ++g) {
        signals.push_back(convert_all<S>(signal_of(problem, g).values));
        origins.push_back(origin_of(problem, g));
      }
    }
    for (std::size_t g = 0; g < signals.size(); ++g) {
      S unit = 0;
      for (S& value : signals[g]) unit = std::max(unit, magnitude(value -= origins[g]));
      if (g == 0 || keeps_units || unit == S(0)) unit = 1;
      const bool is_mirrored = g == 0 ? problem.sense == Sense::minimize
                                      : problem.constraints[g - 1].relation == Relation::at_most;
      units.push_back(is_mirrored ? -unit : unit);
      for (S& value : signals[g]) value /= units[g];
    }
    watch.check();
  }

  const Model& model() const { return dynamics.model(); }
  std::size_t constraint_count() const { return signals.size() - 1; }
  Rational to_user(std::size_t g, const Rational& value) const {
    return convert<Rational>(origins[g]) + value * convert<Rational>(units[g]);
  }
  Rational unit_size(std::size_t g) const { return abs(convert<Rational>(units[g])); }

  Dynamics<S> dynamics;
  std::vector<S> initial;
  /// By choice.
  std::vector<std::vector<S>> signals;
  std::vector<S> origins;
  std::vector<S> units;
};

}  // namespace unichain
