#pragma once

// The C library picks its code by the processor, and then about one result in a thousand differs in
// its last bit. These give the same bits everywhere, within a few roundings of the true value.

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "unichain/support/lanes.hpp"

namespace unichain::portable {
namespace detail {

using Bits [[gnu::vector_size(sizeof(Lanes))]] = std::uint64_t;

/// Added to a small double, it leaves the nearest whole number in the lowest bits.
inline constexpr double kRounder = 0x1.8p52;
/// ln 2 in two parts, of which the first times an exponent is exact.
inline constexpr double kLn2High = 0x1.62e42feep-1;
inline constexpr double kLn2Low = 0x1.a39ef35793c76p-33;

inline constexpr std::array<double, 20> kInverseFactorials = [] {
  std::array<double, 20> inverses{1};
  double factorial = 1;
  for (std::size_t n = 1; n < inverses.size(); ++n)
    inverses[n] = 1 / (factorial *= static_cast<double>(n));
  return inverses;
}();

}  // namespace detail

/// In place. It gives 0 below −708, and stops growing at 709.
[[gnu::always_inline]] inline void exp(Lanes& x) {
  using namespace detail;
  constexpr double kLowest = -708;
  constexpr double kHighest = 709;
  const Lanes capped = x > kHighest ? kHighest : x;
  const Lanes rounded = capped * std::numbers::log2e + kRounder;
  const Lanes exponent = rounded - kRounder;
  const Lanes r = (capped - exponent * kLn2High) - exponent * kLn2Low;
  // Taylor's series to r¹³, grouped so that few operations wait on one another.
  const std::array<double, 20>& c = kInverseFactorials;
  const Lanes r2 = r * r;
  const Lanes r4 = r2 * r2;
  const Lanes low =
      (r + r2 * (c[2] + c[3] * r)) + r4 * ((c[4] + c[5] * r) + r2 * (c[6] + c[7] * r));
  const Lanes high = ((c[8] + c[9] * r) + r2 * (c[10] + c[11] * r)) + r4 * (c[12] + c[13] * r);
  const auto power = reinterpret_cast<Lanes>((reinterpret_cast<Bits>(rounded) + 1023) << 52);
  x = x < kLowest ? 0.0 : power + power * (low + r4 * r4 * high);
}

/// In place, for positive normal numbers.
[[gnu::always_inline]] inline void log(Lanes& x) {
  using namespace detail;
  // x = 2^exponent × m, with m within a factor √2 of 1.
  const Bits field = reinterpret_cast<Bits>(x * std::numbers::sqrt2) >> 52;
  const auto m = reinterpret_cast<Lanes>(reinterpret_cast<Bits>(x) - ((field - 1023) << 52));
  const Lanes exponent =
      reinterpret_cast<Lanes>(reinterpret_cast<Bits>(Lanes{} + kRounder) + field) -
      (kRounder + 1023);
  // ln m = 2 artanh s.
  const Lanes s = (m - 1) / (m + 1);
  const Lanes square = s * s;
  Lanes series{};
#pragma GCC unroll 10
  for (int odd = 21; odd > 1; odd -= 2) series = (series + 2.0 / odd) * square;
  x = exponent * kLn2High + (2 * s + (s * series + exponent * kLn2Low));
}

inline double log(double x) {
  Lanes lanes = Lanes{} + x;
  log(lanes);
  return lanes[0];
}

/// For a positive base. Its error grows with the size of the result's logarithm.
inline double pow(double base, double exponent) {
  Lanes lanes = Lanes{} + exponent * log(base);
  exp(lanes);
  return lanes[0];
}

/// cos(πx).
inline double cos_pi(double x) {
  const double quarters = (2 * x + detail::kRounder) - detail::kRounder;
  const double angle = std::numbers::pi * (x - quarters / 2);
  const auto quarter = static_cast<std::uint64_t>(static_cast<std::int64_t>(quarters)) % 4;
  // Taylor's series of the cosine in an even quarter, and of the sine in an odd one.
  double series = 0;
  for (std::size_t n = 20 + quarter % 2; n > 1;)
    series = detail::kInverseFactorials[n -= 2] - series * (angle * angle);
  if (quarter % 2 == 1) series *= angle;
  return quarter == 1 || quarter == 2 ? -series : series;
}

}  // namespace unichain::portable
