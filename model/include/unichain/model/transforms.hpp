#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "unichain/model/rational.hpp"

namespace unichain {

/// Whether the objective or a constraint has a denominator.
bool has_ratio(const Problem& problem);
/// It has no ratio and no discount.
bool is_ordinary(const Problem& problem);
/// Throws InputError, naming `user`, for any other.
void require_ordinary(const Problem& problem, std::string_view user);

/// The objective's denominator for 0, and otherwise that constraint's.
const std::optional<Signal>& denominator_of(const Problem& problem, std::size_t signal);

struct WeightedSignal {
  Rational weight;
  Signal signal;
};

/// Their sum, which keeps its fractions. What cancels to within its rounding is 0.
Signal weighted_sum(const std::shared_ptr<const Model>& model, std::string name,
                    std::vector<WeightedSignal> terms);

/// Each a/b ≤ x becomes a − x·b ≤ 0, under that name.
Problem with_linear_bounds(Problem problem);

/// Every signal and denominator times the factor. The bounds stay.
Problem scaled_by(Problem problem, const Rational& factor);

/// The chance of going on for another step, and what a signal is worth at each. In continuous time
/// they rest on the double nearest to the discount's logarithm.
struct StepDiscount {
  Rational factor = 1;
  Rational worth = 1;
};
StepDiscount step_discount(const Problem& problem);
/// Throws InputError for a discount in continuous time.
void require_exact_discount(const Problem& problem);

/// A chain that starts again with chance 1 − γ at each step visits the states as the discount
/// weighs them. Its signals are scaled so that their long-run averages are the discounted sums. In
/// continuous time the discount is per unit of time.
Problem without_discount(Problem problem);

}  // namespace unichain
