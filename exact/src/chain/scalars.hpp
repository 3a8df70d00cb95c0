#pragma once

#include <cfenv>
#include <cmath>
#include <span>
#include <type_traits>
#include <vector>

#include "chain/precise.hpp"
#include "chain/wide.hpp"
#include "unichain/model/rational.hpp"

namespace unichain {

template <class S>
inline constexpr bool kIsExact = std::is_same_v<S, Rational>;
/// These have the digits to start from the model's fractions.
template <class S>
inline constexpr bool kReadsFractions = kIsExact<S> || std::is_same_v<S, Precise>;
template <class S>
inline constexpr double kRoundoff = kIsExact<S>                  ? 0
                                    : std::is_same_v<S, Precise> ? 1e-158
                                                                 : 0x1p-52;
/// The time of one operation, with a double's as the unit.
template <class S>
inline constexpr double kOperationCost = kIsExact<S>                  ? 1e4
                                         : std::is_same_v<S, Precise> ? 300
                                         : std::is_same_v<S, Wide>    ? 4
                                                                      : 1;

template <class S>
S magnitude(const S& value) {
  using std::abs;
  return abs(value);
}

/// Thrown when doubles overflowed or underflowed, so that the work is done again in Wide.
struct RangeExceeded {};

/// Without rounding. Throws RangeExceeded for a value that is not finite.
Rational to_rational(double value);
Rational to_rational(const Wide& value);
inline Rational to_rational(const Precise& value) { return value.fraction(); }
Wide to_wide(const Rational& value);
/// The least one.
Rational common_denominator(std::span<const Rational> values);

template <class To, class From>
To convert(const From& value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (kIsExact<To>) {
    return to_rational(value);
  } else if constexpr (kIsExact<From> && std::is_same_v<To, Precise>) {
    return Precise(value);
  } else if constexpr (kIsExact<From> && std::is_same_v<To, Wide>) {
    return to_wide(value);
  } else if constexpr (kIsExact<From>) {
    return nearest_double(value);
  } else {
    return To(static_cast<double>(value));
  }
}

template <class To, class Values>
std::vector<To> convert_all(const Values& values) {
  std::vector<To> result;
  result.reserve(values.size());
  for (const auto& value : values) result.push_back(convert<To>(value));
  return result;
}

/// Reads the processor's overflow and underflow flags, which costs the inner loops nothing.
template <class S>
class RangeWatch {
 public:
  RangeWatch() { std::feclearexcept(kFlags); }
  static bool is_exceeded() { return std::is_same_v<S, double> && std::fetestexcept(kFlags) != 0; }
  static bool has_overflowed() { return std::fetestexcept(kFlags & ~FE_UNDERFLOW) != 0; }
  void check() const {
    if (is_exceeded()) throw RangeExceeded();
  }

 private:
  static constexpr int kFlags = FE_OVERFLOW | FE_UNDERFLOW | FE_DIVBYZERO | FE_INVALID;
};

/// The one fall-back to a wider scalar. It calls compute(double()), and when that overflows or
/// underflows, compute(Wide()). `is_wide` keeps the outcome, so that later calls start there.
template <class Compute>
auto with_enough_range(bool& is_wide, const Compute& compute) {
  if (!is_wide) {
    try {
      const RangeWatch<double> watch;
      auto result = compute(double());
      watch.check();
      return result;
    } catch (const RangeExceeded&) {
      is_wide = true;
    }
  }
  return compute(Wide());
}

}  // namespace unichain
