#pragma once

#include <algorithm>
#include <vector>

#include "chain/averages.hpp"
#include "chain/sparse_chain.hpp"
#include "unichain/model/scaling.hpp"
#include "unichain/model/transforms.hpp"

namespace unichain {

/// A problem with no discount, in one scalar and as the solver sees it: maximise signal 0 and keep
/// the others at 0 or above. Each is (value − origin × denominator) / unit. A margin's unit is that
/// of the Slater margin, and the objective's is 1 or −1.
template <class S>
struct Numbers {
  /// `fractions` is for the scalars that read them. It refers to its arguments.
  Numbers(const Problem& given, const RationalProblem* fractions, bool keeps_units = false)
      : problem(given), exact(fractions), dynamics(*given.model, fractions) {
    const RangeWatch<S> watch;
    if constexpr (kReadsFractions<S>) {
      initial = convert_all<S>(exact->initial);
    } else {
      initial = convert_all<S>(problem.initial);
    }
    for (std::size_t g = 0; g <= problem.constraints.size(); ++g) {
      const std::optional<Signal>& per = denominator_of(problem, g);
      if constexpr (kReadsFractions<S>) {
        denominators.push_back(convert_all<S>(exact->denominators[g]));
        origins.push_back(g > 0 ? convert<S>(exact->bounds[g - 1]) : S(0));
      } else {
        denominators.push_back(per ? convert_all<S>(per->values) : std::vector<S>());
        origins.push_back(g == 0 && per ? 0 : origin_of(problem, g));
      }
      std::vector<S>& signal = signals.emplace_back(excesses(g));
      S unit = 0;
      for (const S& value : signal) unit = std::max(unit, magnitude(value));
      if (g == 0 || keeps_units || unit == S(0)) unit = 1;
      const bool is_mirrored = g == 0 ? problem.sense == Sense::minimize
                                      : problem.constraints[g - 1].relation == Relation::at_most;
      units.push_back(is_mirrored ? -unit : unit);
      for (S& value : signal) value /= units[g];
    }
    watch.check();
  }

  const Model& model() const { return dynamics.model(); }
  std::size_t constraint_count() const { return signals.size() - 1; }
  bool is_ratio(std::size_t g) const { return !denominators[g].empty(); }
  /// As the user gave it.
  S value(std::size_t g, std::size_t choice) const {
    if constexpr (kReadsFractions<S>) {
      return convert<S>(exact->signals[g][choice]);
    } else {
      return signal_of(problem, g).values[choice];
    }
  }
  Rational to_user(std::size_t g, const Rational& excess) const {
    return convert<Rational>(origins[g]) + excess * convert<Rational>(units[g]);
  }
  Rational unit_size(std::size_t g) const { return abs(convert<Rational>(units[g])); }

  /// The ratio that the objective is measured from.
  void set_level(const S& level) {
    const RangeWatch<S> watch;
    origins[0] = level;
    signals[0] = excesses(0);
    for (S& lead : signals[0]) lead *= units[0];
    watch.check();
  }

  /// With that signal's denominator as the objective. The present one may stay, as a last bound.
  Numbers aiming_at_denominator(std::size_t g, const std::optional<S>& least_kept) const {
    Numbers aiming = *this;
    aiming.signals[0] = denominators[g];
    if (least_kept) {
      for (S& lead : aiming.signals.emplace_back(signals[0])) lead -= *least_kept;
    }
    aiming.denominators.assign(aiming.signals.size(), {});
    return aiming;
  }

  const Problem& problem;
  const RationalProblem* exact;
  Dynamics<S> dynamics;
  std::vector<S> initial;
  /// By choice. A denominator is empty where there is none.
  std::vector<std::vector<S>> signals;
  std::vector<std::vector<S>> denominators;
  std::vector<S> origins;
  std::vector<S> units;

 private:
  std::vector<S> excesses(std::size_t g) const {
    std::vector<S> values(model().choice_count());
    for (std::size_t choice = 0; choice < values.size(); ++choice) {
      const S bound = is_ratio(g) ? origins[g] * denominators[g][choice] : origins[g];
      values[choice] = value(g, choice) - bound;
      // Choices that are exactly at a ratio must tie.
      if (is_ratio(g) && magnitude(values[choice]) <= S(2 * kRoundoff<S>) * magnitude(bound))
        values[choice] = 0;
    }
    return values;
  }
};

}  // namespace unichain
