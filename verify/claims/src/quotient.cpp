#include "unichain/claim_checker/quotient.hpp"

#include <algorithm>
#include <utility>

namespace unichain {
namespace {

using Powers = std::map<std::size_t, int>;

void cancel(Polynomial& top, Powers& bottom) {
  for (auto& [place, power] : bottom) {
    for (; power > 0; --power) {
      std::optional<Polynomial> smaller = top.over(top.ring().factor(place));
      if (!smaller) break;
      top = std::move(*smaller);
    }
  }
  std::erase_if(bottom, [](const auto& item) { return item.second == 0; });
}

void widen(Powers& common, const Powers& other) {
  for (const auto& [place, power] : other) common[place] = std::max(common[place], power);
}

}  // namespace

Polynomial top_over(const Quotient& x, const Powers& bottom) {
  Polynomial top = x.top;
  for (const auto& [place, power] : bottom) {
    for (int i = x.bottom.contains(place) ? x.bottom.at(place) : 0; i < power; ++i)
      top = top * top.ring().factor(place);
  }
  return top;
}

std::optional<Rational> Quotient::as_constant() const {
  return bottom.empty() ? top.as_constant() : std::nullopt;
}

Quotient operator-(const Quotient& x) { return {-x.top, x.bottom}; }
Quotient operator-(const Quotient& a, const Quotient& b) { return a + -b; }

Quotient operator+(const Quotient& a, const Quotient& b) {
  if (a.top.is_zero() || b.top.is_zero()) return a.top.is_zero() ? b : a;
  Powers bottom = a.bottom;
  widen(bottom, b.bottom);
  Polynomial top = top_over(a, bottom) + top_over(b, bottom);
  cancel(top, bottom);
  return {std::move(top), std::move(bottom)};
}

Quotient operator*(const Quotient& a, const Quotient& b) {
  Quotient first{a.top, b.bottom};
  Quotient second{b.top, a.bottom};
  cancel(first.top, first.bottom);
  cancel(second.top, second.bottom);
  for (const auto& [place, power] : second.bottom) first.bottom[place] += power;
  first.top = first.top * second.top;
  if (first.top.is_zero()) first.bottom.clear();
  return first;
}

}  // namespace unichain
