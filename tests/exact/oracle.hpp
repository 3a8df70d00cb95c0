#pragma once

#include <optional>
#include <vector>

#include <boost/multiprecision/cpp_int.hpp>

#include "unichain/model/policy.hpp"
#include "unichain/model/problem.hpp"
#include "unichain/support/random.hpp"

namespace unichain::testing {

/// Boost's own arithmetic, so that the oracle shares nothing with the product's GMP.
using Fraction = boost::multiprecision::number<boost::multiprecision::cpp_rational_backend,
                                               boost::multiprecision::et_off>;
using FractionMatrix = std::vector<std::vector<Fraction>>;

/// Up to 5 states, in turn dense, deterministic, periodic, transient-heavy, and with chances near
/// 1e-14. Every number is dyadic, so that ties are common.
Problem random_problem(Random& random, std::size_t kind);

/// A double of a model stands for its shortest decimal.
Fraction decimal(double value);

/// The chance of each next state, divided by their exact sum.
std::vector<Fraction> rational_row(const Model& model, std::size_t choice);
/// A choice's objective, and then each margin.
std::vector<Fraction> rational_signals(const Problem& problem, std::size_t choice);

/// The limiting matrix P* and the deviation matrix D, from their defining equations.
struct RationalChain {
  FractionMatrix transitions;
  FractionMatrix limit;
  FractionMatrix deviation;
};
RationalChain rational_chain(const Model& model, const Policy& policy);

/// The expected steps from each state to the first one that is marked.
std::vector<Fraction> rational_hitting_times(const FractionMatrix& transitions,
                                             const std::vector<bool>& marked);

/// The long-run frequency of each choice, from the problem's start.
std::vector<Fraction> rational_occupancy(const Problem& problem, const Policy& policy);

/// The long-run objective, and then each margin, from the problem's start.
std::vector<Fraction> rational_averages(const Problem& problem, const Policy& policy);

/// Those of every deterministic policy, without repeats.
FractionMatrix deterministic_outcomes(const Problem& problem);

/// The best mixture of the outcomes whose margins are all at least `floor`.
std::optional<Fraction> best_mixture(const FractionMatrix& outcomes, const Fraction& floor);

/// Whether a stationary policy earns `optimum` and meets the bounds, by a linear program for each
/// set of choices that it could use. It starts with the set that `hint` uses.
bool has_stationary_optimum(const Problem& problem, const Fraction& optimum, const Policy& hint);

}  // namespace unichain::testing
