#include "coq/formulas.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace unichain::coq {
namespace {

std::string as_factor(const std::string& text) {
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    depth += text[i] == '(' ? 1 : text[i] == ')' ? -1 : 0;
    if (depth == 0 && i > 0 && (text[i] == '+' || text[i] == '-')) return "(" + text + ")";
  }
  return text;
}

std::string times(const std::string& a, const std::string& b) {
  if (a == "1" || b == "1") return a == "1" ? b : a;
  if (a == "-1") return "-" + as_factor(b);
  return as_factor(a) + " * " + as_factor(b);
}

std::string raised(const std::string& base, std::size_t power) {
  return power == 0 ? "1" : power == 1 ? base : fmt::format("{} ^ {}", base, power);
}

void add_to(std::string& sum, const std::string& term) {
  sum += sum.empty() ? term : term[0] == '-' ? " - " + term.substr(1) : " + " + term;
}

}  // namespace

std::string Formulas::variable(std::size_t index) const {
  return fmt::format("{}{}", std::ranges::count(ring_.unit_variables(), index) > 0 ? 'u' : 'w',
                     index);
}

/// Coq's time goes with the length of the text, which nesting shortens.
std::string Formulas::nested(const Polynomial& polynomial, std::size_t first) const {
  if (const std::optional<Rational> value = polynomial.as_constant()) return value->str();
  while (polynomial.degree_in(first) == 0) ++first;
  std::string sum;
  for (std::size_t power = 0; std::cmp_less_equal(power, polynomial.degree_in(first)); ++power) {
    const Polynomial part = polynomial.coefficient(first, power);
    if (!part.is_zero())
      add_to(sum, times(nested(part, first + 1), raised(variable(first), power)));
  }
  return sum;
}

std::string Formulas::bernstein(const Polynomial& polynomial, std::size_t unit) const {
  bool has_negative = false;
  polynomial.for_each_term(
      [&](const Rational& factor, auto /*powers*/) { has_negative |= factor < 0; });
  if (!has_negative) return nested(polynomial);
  const std::vector<Polynomial> parts = polynomial.bernstein_coefficients(unit_index(unit));
  std::string sum;
  for (std::size_t k = 0; k < parts.size(); ++k) {
    if (parts[k].is_zero()) continue;
    const std::string rising = times(bernstein(parts[k], unit + 1), raised(unit_variable(unit), k));
    add_to(sum, times(rising, raised("(1 - " + unit_variable(unit) + ")", parts.size() - 1 - k)));
  }
  return sum;
}

std::string Formulas::positive(const Polynomial& polynomial) {
  const std::string own = nested(polynomial);
  if (!polynomial.as_constant()) positives_.insert(own);
  return "(" + own + ")";
}

std::string Formulas::bottom(const Quotient& x) {
  std::string product = "1";
  for (const auto& [place, power] : x.bottom)
    product = times(product, raised(positive(ring_.factor(place)), power));
  return x.bottom.size() > 1 ? "(" + product + ")" : product;
}

std::string Formulas::text(const Symbolic& x) {
  std::string sum;
  for (const auto& [atoms, factor] : x.terms) {
    std::string term = "1";
    for (const Polynomial& part : factor.top.factors()) term = times(term, nested(part));
    if (!factor.bottom.empty()) term = as_factor(term) + " / " + bottom(factor);
    for (const std::size_t atom : atoms) term = times(term, fmt::format("atom{}", atom));
    add_to(sum, term);
  }
  return sum.empty() ? "0" : sum;
}

std::string Formulas::evident(const Symbolic& x, Sign sign) {
  if (x.terms.empty()) return "0 / 1";
  const Quotient& plain = *x.as_quotient();
  const bool is_strict = sign == Sign::positive;
  // Factors are shorter, and to assume that the whole is positive comes closer to assuming the
  // goal.
  std::vector<Polynomial> factors = plain.top.factors();
  for (Polynomial& factor : factors)
    factor = factor.has_no_negative_coefficient() ? factor : -factor;
  const auto has_sign = [&](const Polynomial& one) {
    return is_strict ? known_.is_positive(one) : one.has_no_negative_coefficient();
  };
  if (!std::ranges::all_of(factors, has_sign)) factors = {plain.top};
  std::string product = "1";
  for (const Polynomial& factor : factors)
    product = times(product, is_strict ? positive(factor) : bernstein(factor));
  return "(" + product + ") / " + bottom(plain);
}

std::pair<std::string, std::string> Formulas::unknowns() const {
  std::vector<std::string> names;
  std::string bounds;
  for (std::size_t index = 0; index < ring_.variable_count(); ++index) {
    const std::string name = names.emplace_back(variable(index));
    bounds += fmt::format("{} (0 <= {})%R ->", index % 4 == 0 ? "\n " : "", name);
    if (name[0] == 'u') bounds += fmt::format(" (0 <= 1 - {})%R ->", name);
  }
  for (const std::string& one : positives_) bounds += fmt::format("\n  (0 < {})%R ->", one);
  const std::size_t count =
      ring_.variable_count() + ring_.unit_variables().size() + positives_.size();
  return {fmt::format("  forall {} : R,{}\n", fmt::join(names, " "), bounds),
          fmt::format("intros {}. do {} intro. pose proof (Unknowns [{}]).\n",
                      fmt::join(names, " "), count, fmt::join(names, "; "))};
}

}  // namespace unichain::coq
