#pragma once

#include <cfloat>
#include <cmath>

#include "unichain/model/rational.hpp"
#include "unichain/verify/verified.hpp"

namespace unichain {

/// A real number that lies within `radius` of `centre`. Each operation widens the radius by its own
/// rounding, and by that of the radius. An exact 0 stays exact.
struct Rounded {
  Rounded() = default;
  explicit Rounded(double exact) : centre(exact) {}
  explicit Rounded(const Rational& value) : centre(nearest_double(value)) {
    if (!std::isfinite(centre) || value != centre) *this = widened(centre, DBL_MIN);
  }
  /// A double of the model, which was rounded from the user's number.
  static Rounded near(double value) {
    return value == 0 ? Rounded() : widened(value, 0x1p-49 * std::abs(value) + DBL_MIN);
  }

  bool is_zero() const { return centre == 0 && radius == 0; }

  friend Rounded operator+(const Rounded& a, const Rounded& b) {
    return widened(a.centre + b.centre, a.radius + b.radius);
  }
  friend Rounded operator-(const Rounded& a, const Rounded& b) {
    return widened(a.centre - b.centre, a.radius + b.radius);
  }
  friend Rounded operator*(const Rounded& a, const Rounded& b) {
    if (a.is_zero() || b.is_zero()) return {};
    return widened(a.centre * b.centre, std::abs(a.centre) * b.radius +
                                            a.radius * (std::abs(b.centre) + b.radius) + DBL_MIN);
  }
  /// For a divisor that is surely above a half.
  friend Rounded operator/(const Rounded& a, const Rounded& b) {
    if (!(b.centre - b.radius > 0.5)) throw Rejected("a law sums to much less than 1");
    return a * widened(1 / b.centre, 4 * b.radius + DBL_MIN);
  }
  Rounded& operator+=(const Rounded& other) { return *this = *this + other; }

  friend double upper_end(const Rounded& x) {
    const double end = x.centre + widened(x.centre, x.radius).radius;
    if (!std::isfinite(end)) throw Rejected("a number passes 1e308");
    return end;
  }

  double centre = 0;
  double radius = 0;

 private:
  static Rounded widened(double centre, double radius) {
    Rounded result(centre);
    result.radius = (radius + 0x1p-52 * std::abs(centre)) * (1 + 0x1p-48);
    return result;
  }
};

inline const Rational& upper_end(const Rational& x) { return x; }

}  // namespace unichain
