#pragma once

#include <map>
#include <optional>

#include "unichain/claim_checker/polynomial.hpp"

namespace unichain {

/// A polynomial over a product of positive ones, so its sign is that of its numerator.
struct Quotient {
  Polynomial top;
  /// Powers, by the factor's place in the ring.
  std::map<std::size_t, int> bottom = {};

  std::optional<Rational> as_constant() const;
  bool is_surely_nonnegative() const { return top.has_no_negative_coefficient(); }
};

Quotient operator-(const Quotient& x);
Quotient operator+(const Quotient& a, const Quotient& b);
Quotient operator-(const Quotient& a, const Quotient& b);
Quotient operator*(const Quotient& a, const Quotient& b);
/// The numerator of x over a denominator that its own divides.
Polynomial top_over(const Quotient& x, const std::map<std::size_t, int>& bottom);

}  // namespace unichain
