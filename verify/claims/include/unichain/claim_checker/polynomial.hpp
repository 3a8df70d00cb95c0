#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <stop_token>
#include <utility>
#include <vector>

#include "unichain/model/rational.hpp"

namespace unichain {

/// The method does not reach this far. It says nothing against the claim.
class BeyondMethod : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What one proof may spend.
struct ProofBudget {
  std::chrono::steady_clock::time_point deadline;
  double bytes = 0;
  std::stop_token stop;
};

inline constexpr std::size_t kMostUnknowns = 256;

class PolynomialRing;

/// In the variables of a ring, which must outlive it. Arithmetic throws CostError past the budget.
class Polynomial {
 public:
  PolynomialRing& ring() const;
  bool is_zero() const;
  std::optional<Rational> as_constant() const;
  bool operator==(const Polynomial& other) const;

  Polynomial operator-() const;
  Polynomial operator+(const Polynomial& other) const;
  Polynomial operator*(const Polynomial& other) const;
  /// None when there is a remainder.
  std::optional<Polynomial> over(const Polynomial& divisor) const;
  /// Their product is the polynomial. The first is a constant, and a power is repeated.
  std::vector<Polynomial> factors() const;

  /// A sufficient test: no coefficient is negative, in the Bernstein basis of the variables that
  /// lie in [0, 1].
  bool has_no_negative_coefficient() const { return passes_from(0); }
  long degree_in(std::size_t variable) const;
  /// What multiplies that power of the variable.
  Polynomial coefficient(std::size_t variable, unsigned long power) const;
  /// Of a variable in [0, 1]. Each is scaled by its binomial coefficient.
  std::vector<Polynomial> bernstein_coefficients(std::size_t variable) const;
  /// Calls `visit` with each coefficient and the power of each variable.
  void for_each_term(
      const std::function<void(const Rational&, std::span<const unsigned long>)>& visit) const;
  double length() const;

 private:
  friend class PolynomialRing;
  struct Terms;

  /// `fill` writes at most so many terms.
  template <class Fill>
  static Polynomial made(PolynomialRing& ring, double most_terms, const Fill& fill);
  bool passes_from(std::size_t unit_variable) const;

  std::shared_ptr<const Terms> terms_;
};

/// Hands out variables, and keeps the accounts of time and memory.
class PolynomialRing {
 public:
  PolynomialRing(std::size_t most_variables, ProofBudget budget);
  PolynomialRing(const PolynomialRing&) = delete;
  PolynomialRing& operator=(const PolynomialRing&) = delete;
  ~PolynomialRing();

  Polynomial constant(const Rational& value);
  /// It is never negative.
  Polynomial positive_variable();
  Polynomial unit_variable();
  Polynomial variable(std::size_t index);
  /// From pairs of a coefficient and a whole number whose digits in base 256 are the powers.
  Polynomial from_terms(std::span<const Rational> pairs);
  static void write_terms(const Polynomial& polynomial, std::vector<Rational>& pairs);
  std::size_t variable_count() const { return variables_; }
  const std::vector<std::size_t>& unit_variables() const { return unit_variables_; }
  /// Throws CostError when the time is up, or so many more terms would not fit.
  void afford(double terms) const;

  /// The place of a positive polynomial among those that stand in denominators.
  std::size_t place_of_factor(const Polynomial& positive);
  const Polynomial& factor(std::size_t place) const { return factors_[place]; }

 private:
  friend class Polynomial;
  struct Context;

  std::unique_ptr<Context> context_;
  ProofBudget budget_;
  std::size_t most_variables_;
  std::size_t variables_ = 0;
  std::vector<std::size_t> unit_variables_;
  double live_terms_ = 0;
  std::vector<Polynomial> factors_;
};

}  // namespace unichain
