#include "chain/precise.hpp"

#include <cmath>

#include "unichain/support/errors.hpp"

namespace unichain {

__mpf_struct Precise::view() const { return {kLimbs, size_, exponent_, limbs_.data()}; }

void Precise::take(const __mpf_struct& written) {
  size_ = written._mp_size;
  exponent_ = written._mp_exp;
}

Precise::Precise(double value) {
  if (!std::isfinite(value)) throw NumericalError("a number passes 1e308");
  __mpf_struct own = view();
  mpf_set_d(&own, value);
  take(own);
}

Precise::Precise(const Rational& value) {
  __mpf_struct own = view();
  mpf_set_q(&own, value.gmp());
  take(own);
}

Rational Precise::fraction() const {
  const __mpf_struct own = view();
  Rational value;
  mpq_set_f(value.gmp(), &own);
  return value;
}

// GMP rounds towards 0, so what it cut off is added back.
Precise::operator double() const {
  const __mpf_struct own = view();
  const double head = mpf_get_d(&own);
  if (!std::isfinite(head)) return head;
  const Precise rest = *this - head;
  const __mpf_struct tail = rest.view();
  return head + mpf_get_d(&tail);
}

Precise Precise::apply(void (*operation)(mpf_ptr, mpf_srcptr, mpf_srcptr), const Precise& a,
                       const Precise& b) {
  Precise result;
  __mpf_struct out = result.view();
  const __mpf_struct left = a.view();
  const __mpf_struct right = b.view();
  operation(&out, &left, &right);
  result.take(out);
  return result;
}

Precise operator/(const Precise& a, const Precise& b) {
  if (b.size_ == 0) throw NumericalError("a number is divided by 0");
  return Precise::apply(mpf_div, a, b);
}

std::strong_ordering operator<=>(const Precise& a, const Precise& b) {
  const __mpf_struct left = a.view();
  const __mpf_struct right = b.view();
  return mpf_cmp(&left, &right) <=> 0;
}

}  // namespace unichain
