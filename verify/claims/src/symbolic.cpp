#include "unichain/claim_checker/symbolic.hpp"

#include <algorithm>

#include "unichain/claim_checker/deduction.hpp"

namespace unichain {
namespace {

void add_term(Symbolic& sum, const Symbolic::Product& product, const Quotient& factor) {
  const auto [term, is_new] = sum.terms.try_emplace(product, factor);
  if (!is_new) term->second = term->second + factor;
  if (term->second.top.is_zero()) sum.terms.erase(term);
}

Symbolic of_constant(const Symbolic& x, Enclosure (*function)(const Enclosure&),
                     const char* otherwise) {
  const std::optional<Enclosure> value =
      x.deduction != nullptr ? x.deduction->enclosure(x) : std::nullopt;
  if (!value) throw BeyondMethod(otherwise);
  return x.deduction->constant(function(*value));
}

}  // namespace

const Quotient* Symbolic::as_quotient() const {
  return terms.size() == 1 && terms.begin()->first.empty() ? &terms.begin()->second : nullptr;
}

std::optional<Rational> Symbolic::as_constant() const {
  if (terms.empty()) return 0;
  return as_quotient() != nullptr ? as_quotient()->as_constant() : std::nullopt;
}

bool Symbolic::operator==(const Symbolic& other) const {
  return std::ranges::equal(terms, other.terms, [](const auto& a, const auto& b) {
    return a.first == b.first && a.second.bottom == b.second.bottom && a.second.top == b.second.top;
  });
}

Symbolic operator-(Symbolic x) {
  for (auto& [product, factor] : x.terms) factor = -factor;
  return x;
}

Symbolic operator+(Symbolic a, const Symbolic& b) {
  if (a.deduction == nullptr) a.deduction = b.deduction;
  for (const auto& [product, factor] : b.terms) add_term(a, product, factor);
  return a;
}

Symbolic operator-(const Symbolic& a, const Symbolic& b) { return a + -b; }

Symbolic operator*(const Symbolic& a, const Symbolic& b) {
  Symbolic sum{a.deduction != nullptr ? a.deduction : b.deduction};
  for (const auto& [first, x] : a.terms) {
    for (const auto& [second, y] : b.terms) {
      Symbolic::Product product;
      std::ranges::merge(first, second, std::back_inserter(product));
      add_term(sum, product, x * y);
    }
  }
  return sum;
}

Symbolic larger(const Symbolic& a, const Symbolic& b) {
  return a == b ? a : (a.deduction != nullptr ? a : b).deduction->maximum(a, b);
}
Symbolic absolute(const Symbolic& x) { return larger(x, -x); }
Symbolic reciprocal(const Symbolic& x) { return x.deduction->inverse_of(x); }
Symbolic square_root(const Symbolic& x) {
  return of_constant(x, square_root, "a root is no polynomial");
}
Symbolic logarithm(const Symbolic& x) { return of_constant(x, logarithm, "ln is no polynomial"); }
Symbolic exponential(const Symbolic& x) {
  return of_constant(x, exponential, "exp is no polynomial");
}

Symbolic resolved(const Symbolic& x, const Cases& cases) {
  Symbolic sum{x.deduction};
  for (const auto& [product, factor] : x.terms) {
    Symbolic::Product kept = product;
    std::erase_if(kept, [&](std::size_t atom) { return cases.contains(atom); });
    Symbolic term{x.deduction, {{kept, factor}}};
    for (const std::size_t atom : product) {
      if (cases.contains(atom)) term = term * resolved(cases.at(atom), cases);
    }
    sum = std::move(sum) + term;
  }
  return sum;
}

std::optional<Symbolic> at_end(const Symbolic& x, std::size_t variable, bool at_one) {
  Symbolic end{x.deduction};
  for (const auto& [product, factor] : x.terms) {
    const auto has_it = [&, &top = factor.top](const auto& power) {
      return top.ring().factor(power.first).degree_in(variable) > 0;
    };
    if (factor.top.degree_in(variable) > 1 || std::ranges::any_of(factor.bottom, has_it))
      return std::nullopt;
    const Polynomial level = factor.top.coefficient(variable, 0);
    add_term(end, product,
             {at_one ? level + factor.top.coefficient(variable, 1) : level, factor.bottom});
  }
  return end;
}

// Each term is the count and the list of its atoms, and then of its polynomials with their powers.
Hint hint_of(const Symbolic& x) {
  Hint hint;
  const auto write = [&](const Polynomial& polynomial) {
    hint.emplace_back(polynomial.length());
    PolynomialRing::write_terms(polynomial, hint);
  };
  for (const auto& [product, factor] : x.terms) {
    hint.emplace_back(product.size());
    hint.insert(hint.end(), product.begin(), product.end());
    write(factor.top);
    hint.emplace_back(factor.bottom.size());
    for (const auto& [place, power] : factor.bottom) {
      write(factor.top.ring().factor(place));
      hint.emplace_back(power);
    }
  }
  return hint;
}

}  // namespace unichain
