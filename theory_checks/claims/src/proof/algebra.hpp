#pragma once

#include <optional>

#include "unichain/claim_checker/deduction.hpp"

namespace unichain {

/// None unless each of its factors is positive on the whole cell, or negative.
std::optional<Symbolic> safe_reciprocal(const Symbolic& x);
/// By Cramer's rule, row by row. Throws BeyondMethod where the determinant may be 0.
std::vector<Symbolic> inverse_by_minors(const Rows<Symbolic>& matrix);
/// None when there is a remainder, or an atom.
std::optional<Symbolic> exact_quotient(const Symbolic& x, const Symbolic& divisor);

/// The c with x = c × atom + terms without it.
Symbolic slope_in_atom(const Symbolic& x, std::size_t atom);
/// For a form with no atom: what multiplies that power of a variable. None if a denominator has it.
std::optional<Symbolic> power_in_variable(const Symbolic& x, std::size_t variable,
                                          unsigned long power);
bool has_variable(const Symbolic& x, std::size_t variable);

}  // namespace unichain
