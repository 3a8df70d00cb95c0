#include "chain/scalars.hpp"

namespace unichain {
namespace {

Rational times_power_of_two(Rational value, std::int64_t exponent) {
  (exponent < 0 ? mpq_div_2exp : mpq_mul_2exp)(value.gmp(), value.gmp(), std::abs(exponent));
  return value;
}

/// Within 1 of log₂|value|.
std::int64_t binary_exponent(const Rational& value) {
  return static_cast<std::int64_t>(mpz_sizeinbase(mpq_numref(value.gmp()), 2)) -
         static_cast<std::int64_t>(mpz_sizeinbase(mpq_denref(value.gmp()), 2));
}

}  // namespace

Rational to_rational(double value) {
  if (!std::isfinite(value)) throw RangeExceeded();
  return value;
}

Rational to_rational(const Wide& value) {
  return times_power_of_two(to_rational(value.mantissa()), value.exponent());
}

Wide to_wide(const Rational& value) {
  const std::int64_t exponent = binary_exponent(value);
  return Wide::from_parts(nearest_double(times_power_of_two(value, -exponent)), exponent);
}

Rational common_denominator(std::span<const Rational> values) {
  Rational common = 1;
  mpz_ptr whole = mpq_numref(common.gmp());
  for (const Rational& value : values) mpz_lcm(whole, whole, mpq_denref(value.gmp()));
  return common;
}

}  // namespace unichain
