#pragma once

#include <map>
#include <optional>
#include <vector>

#include "unichain/claim_checker/enclosure.hpp"
#include "unichain/claim_checker/quotient.hpp"
#include "unichain/claim_checker/witness.hpp"

namespace unichain {

class Deduction;

/// A polynomial in atoms, whose coefficients are quotients. An atom is a number that has no
/// formula, such as a maximum, and is known through facts.
struct Symbolic {
  /// The atoms of a product, ascending.
  using Product = std::vector<std::size_t>;

  /// Null only in a 0.
  Deduction* deduction = nullptr;
  /// No coefficient is 0.
  std::map<Product, Quotient> terms;

  /// Null when it is 0, or has an atom.
  const Quotient* as_quotient() const;
  std::optional<Rational> as_constant() const;
  bool operator==(const Symbolic& other) const;
};

Symbolic operator-(Symbolic x);
Symbolic operator+(Symbolic a, const Symbolic& b);
Symbolic operator-(const Symbolic& a, const Symbolic& b);
Symbolic operator*(const Symbolic& a, const Symbolic& b);
Symbolic larger(const Symbolic& a, const Symbolic& b);
Symbolic absolute(const Symbolic& x);
// These throw BeyondMethod where the value is not shown to exist, or has no form.
Symbolic reciprocal(const Symbolic& x);
Symbolic square_root(const Symbolic& x);
Symbolic logarithm(const Symbolic& x);
Symbolic exponential(const Symbolic& x);

/// In each case of a proof, some maxima equal one of their branches.
using Cases = std::map<std::size_t, Symbolic>;
Symbolic resolved(const Symbolic& x, const Cases& cases);
/// With a variable at 0 or at 1 in the coefficients. None unless they are affine in it.
std::optional<Symbolic> at_end(const Symbolic& x, std::size_t variable, bool at_one);

/// As Deduction reads it.
Hint hint_of(const Symbolic& x);

}  // namespace unichain
