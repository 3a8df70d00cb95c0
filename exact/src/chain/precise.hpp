#pragma once

#include <array>
#include <compare>

#include "unichain/model/rational.hpp"

namespace unichain {

/// Over 160 digits, with an exponent that does not overflow: enough for the biases that a chain of
/// ten transitions of 1e-14 produces. It is GMP's float with its limbs in place, so that nothing is
/// allocated. There is no infinity, so a division by 0 throws NumericalError.
class Precise {
 public:
  Precise() = default;
  Precise(double value);
  explicit Precise(const Rational& value);
  Rational fraction() const;
  explicit operator double() const;

  friend Precise operator+(const Precise& a, const Precise& b) { return apply(mpf_add, a, b); }
  friend Precise operator-(const Precise& a, const Precise& b) { return apply(mpf_sub, a, b); }
  friend Precise operator*(const Precise& a, const Precise& b) { return apply(mpf_mul, a, b); }
  friend Precise operator/(const Precise& a, const Precise& b);
  friend Precise operator-(const Precise& x) { return Precise() - x; }
  Precise& operator+=(const Precise& other) { return *this = *this + other; }
  Precise& operator-=(const Precise& other) { return *this = *this - other; }
  Precise& operator*=(const Precise& other) { return *this = *this * other; }
  Precise& operator/=(const Precise& other) { return *this = *this / other; }

  friend std::strong_ordering operator<=>(const Precise& a, const Precise& b);
  friend bool operator==(const Precise& a, const Precise& b) { return std::is_eq(a <=> b); }
  friend Precise abs(const Precise& x) { return x.size_ < 0 ? -x : x; }

 private:
  /// The leading limb may hold a single bit.
  static constexpr int kLimbs = 576 / GMP_NUMB_BITS + 1;

  static Precise apply(void (*operation)(mpf_ptr, mpf_srcptr, mpf_srcptr), const Precise& a,
                       const Precise& b);
  /// It points into this. After GMP has written to it, take() completes the change.
  __mpf_struct view() const;
  void take(const __mpf_struct& written);

  int size_ = 0;
  mp_exp_t exponent_ = 0;
  mutable std::array<mp_limb_t, kLimbs + 1> limbs_{};
};

}  // namespace unichain
