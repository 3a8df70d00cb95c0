#pragma once

#include <set>
#include <string>

#include "unichain/claim_checker/deduction.hpp"

namespace unichain::coq {

/// Writes the forms of one cell as terms of R, and collects what they take to be positive.
class Formulas {
 public:
  explicit Formulas(Deduction& known)
      : known_(known), ring_(known.number(1).as_quotient()->top.ring()) {}

  std::string text(const Symbolic& x);
  /// A form whose sign is evident, as a quotient of sums and products that show it.
  std::string evident(const Symbolic& x, Sign sign);
  std::string unit_variable(std::size_t place) const { return variable(unit_index(place)); }
  std::size_t unit_index(std::size_t place) const { return ring_.unit_variables()[place]; }
  /// The quantifier over the unknowns with its hypotheses, and the tactics that get past it.
  std::pair<std::string, std::string> unknowns() const;

 private:
  std::string variable(std::size_t index) const;
  std::string nested(const Polynomial& polynomial, std::size_t first = 0) const;
  std::string bernstein(const Polynomial& polynomial, std::size_t unit = 0) const;
  std::string positive(const Polynomial& polynomial);
  std::string bottom(const Quotient& x);

  Deduction& known_;
  PolynomialRing& ring_;
  std::set<std::string> positives_;
};

}  // namespace unichain::coq
