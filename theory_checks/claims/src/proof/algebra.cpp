#include "proof/algebra.hpp"

#include <algorithm>
#include <bit>

namespace unichain {
namespace {

/// Of the rows and the columns whose bits are set.
Polynomial minor_of(const std::vector<Polynomial>& matrix, std::size_t size, unsigned rows,
                    unsigned columns) {
  Polynomial sum = matrix[0].ring().constant(rows == 0 ? 1 : 0);
  bool is_odd = false;
  for (std::size_t j = 0; j < size; ++j) {
    if ((columns >> j) % 2 == 0) continue;
    const Polynomial& entry = matrix[std::countr_zero(rows) * size + j];
    if (!entry.is_zero())
      sum = sum + (is_odd ? -entry : entry) *
                      minor_of(matrix, size, rows & (rows - 1), columns ^ (1U << j));
    is_odd = !is_odd;
  }
  return sum;
}

bool denominator_has(const Quotient& x, std::size_t variable) {
  return std::ranges::any_of(x.bottom, [&](const auto& power) {
    return x.top.ring().factor(power.first).degree_in(variable) > 0;
  });
}

}  // namespace

std::optional<Symbolic> safe_reciprocal(const Symbolic& x) {
  const Quotient* plain = x.as_quotient();
  if (plain == nullptr) return std::nullopt;
  PolynomialRing& ring = plain->top.ring();
  const std::vector<Polynomial> factors = plain->top.factors();
  Quotient inverse{top_over({ring.constant(1 / factors[0].as_constant().value())}, plain->bottom)};
  for (Polynomial factor : std::span(factors).subspan(1)) {
    if (!factor.has_no_negative_coefficient()) factor = -factor, inverse.top = -inverse.top;
    if (!x.deduction->is_positive(factor)) return std::nullopt;
    ++inverse.bottom[ring.place_of_factor(factor)];
  }
  return x.deduction->form(std::move(inverse));
}

std::vector<Symbolic> inverse_by_minors(const Rows<Symbolic>& matrix) {
  const std::size_t size = matrix.size();
  Deduction& known = *matrix[0].begin()->second.deduction;
  const Polynomial one = known.number(1).as_quotient()->top;
  // Each row is cleared of its denominators.
  std::vector<Polynomial> entries(size * size, one + -one);
  std::vector<Polynomial> scales;
  for (std::size_t i = 0; i < size; ++i) {
    std::map<std::size_t, int> common;
    for (const auto& [j, entry] : matrix[i]) {
      if (entry.terms.empty()) continue;
      for (const auto& [place, power] : entry.as_quotient()->bottom)
        common[place] = std::max(common[place], power);
    }
    for (const auto& [j, entry] : matrix[i]) {
      if (!entry.terms.empty()) entries[i * size + j] = top_over(*entry.as_quotient(), common);
    }
    scales.push_back(top_over({one}, common));
  }
  const unsigned all = (1U << size) - 1;
  const std::optional<Symbolic> share =
      safe_reciprocal(known.form({minor_of(entries, size, all, all)}));
  if (!share) throw BeyondMethod("a linear system may have no solution");
  std::vector<Symbolic> inverse;
  for (std::size_t entry = 0; entry < size * size; ++entry) {
    const std::size_t i = entry / size;
    const std::size_t j = entry % size;
    const Polynomial minor = minor_of(entries, size, all ^ (1U << j), all ^ (1U << i));
    inverse.push_back(known.form({(i + j) % 2 == 0 ? minor : -minor}) * *share *
                      known.form({scales[j]}));
  }
  return inverse;
}

std::optional<Symbolic> exact_quotient(const Symbolic& x, const Symbolic& divisor) {
  const Quotient* above = x.as_quotient();
  const Quotient* below = divisor.as_quotient();
  const std::optional<Polynomial> top =
      above != nullptr && below != nullptr ? above->top.over(below->top) : std::nullopt;
  if (!top) return std::nullopt;
  return x.deduction->form({*top, above->bottom}) *
         x.deduction->form({top_over({top->ring().constant(1)}, below->bottom)});
}

Symbolic slope_in_atom(const Symbolic& x, std::size_t atom) {
  Symbolic slope{x.deduction};
  for (const auto& [product, factor] : x.terms) {
    Symbolic::Product rest = product;
    if (const auto place = std::ranges::find(rest, atom); place != rest.end()) {
      rest.erase(place);
      slope.terms.emplace(std::move(rest), factor);
    }
  }
  return slope;
}

std::optional<Symbolic> power_in_variable(const Symbolic& x, std::size_t variable,
                                          unsigned long power) {
  const Quotient* plain = x.as_quotient();
  if (plain == nullptr || denominator_has(*plain, variable)) return std::nullopt;
  return x.deduction->form({plain->top.coefficient(variable, power)}) *
         x.deduction->form({plain->top.ring().constant(1), plain->bottom});
}

bool has_variable(const Symbolic& x, std::size_t variable) {
  return std::ranges::any_of(x.terms, [&](const auto& term) {
    const auto is_behind = [&](std::size_t atom) {
      return std::ranges::any_of(x.deduction->atoms()[atom].branches, [&](const Symbolic& branch) {
        return has_variable(branch, variable);
      });
    };
    return term.second.top.degree_in(variable) > 0 || denominator_has(term.second, variable) ||
           std::ranges::any_of(term.first, is_behind);
  });
}

}  // namespace unichain
