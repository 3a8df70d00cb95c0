#pragma once

#include <vector>

#include "unichain/verify/verified.hpp"
#include "unichain/verify/witness.hpp"

namespace unichain {

inline void require_of_witness(bool holds, const char* otherwise) {
  if (!holds) throw Rejected(otherwise);
}

struct Proved {
  bool is_infeasible = false;
  /// No policy that meets the bounds does better than the better end. Some policy that misses them
  /// by at most `misses` does as well as the worse end.
  Rational low;
  Rational high;
  /// For each constraint, in its own units.
  std::vector<Rational> misses;

  /// Then the optimum lies from `low` to `high`.
  bool meets_bounds() const;
  bool implies(const Rational& at_least, const Rational& at_most) const {
    return !is_infeasible && meets_bounds() && at_least <= low && high <= at_most;
  }
};

/// Checks witnesses against a problem as the user gave it. It solves nothing, and takes time in
/// proportion to the transitions. Each function throws Rejected for a witness that proves nothing.
class Checker {
 public:
  /// With `exact` it works in fractions. Without, it rounds outwards, and its findings hold for
  /// every problem whose numbers lie within 2⁻⁴⁹ of the doubles, as a share of each. It refers to
  /// both arguments.
  Checker(const Problem& problem, const RationalProblem* exact);

  /// No policy that meets the bounds has a lead above this.
  template <class V>
  Rational ceiling(const Rational& level, const Dual<V>& dual) const;
  /// The least that the part earns, in the order of its potentials.
  template <class V>
  std::vector<Rational> floors(const Rational& level, const Part<V>& part) const;

  template <class V>
  Verified optimum(const Witness<V>& witness) const;
  template <class V>
  Verified infeasibility(const Obstacle<V>& obstacle) const;

 private:
  const Problem& problem_;
  const RationalProblem* exact_;
};

}  // namespace unichain
