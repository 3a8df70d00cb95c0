#pragma once

#include <span>

#include "unichain/model/rational.hpp"

namespace unichain {

/// A real number between two fractions. They are equal until something irrational is computed, and
/// then agree to about 70 digits.
struct Enclosure {
  Enclosure() = default;
  explicit Enclosure(const Rational& value) : low(value), high(value) {}
  Enclosure(Rational least, Rational most) : low(std::move(least)), high(std::move(most)) {}

  bool is_exact() const { return low == high; }

  Rational low;
  Rational high;
};

// These throw CostError for a number of millions of digits.
Enclosure operator-(const Enclosure& x);
Enclosure operator+(const Enclosure& a, const Enclosure& b);
Enclosure operator*(const Enclosure& a, const Enclosure& b);
/// It must not hold 0.
Enclosure reciprocal(const Enclosure& x);
Enclosure larger(const Enclosure& a, const Enclosure& b);
Enclosure absolute(const Enclosure& x);
Enclosure rounded_down(const Enclosure& x);
Enclosure exponential(const Enclosure& x);
// These two throw NumericalError unless all of x lies in their domain.
Enclosure square_root(const Enclosure& x);
Enclosure logarithm(const Enclosure& x);

/// The largest modulus of an eigenvalue of a square matrix, given row by row.
Enclosure enclosed_spectral_radius(std::span<const Rational> entries, std::size_t size);

}  // namespace unichain
