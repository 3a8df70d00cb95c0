#pragma once

#include <compare>
#include <concepts>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <gmp.h>

#include "unichain/model/number.hpp"
#include "unichain/model/problem.hpp"

namespace unichain {

/// GMP's fraction. Its arithmetic is out of line, since a call costs nothing beside GMP's own work,
/// and inlining it is slow to compile.
class Rational {
 public:
  Rational() noexcept { mpq_init(&value_); }
  // NOLINTBEGIN(google-explicit-constructor)
  template <std::integral Whole>
  Rational(Whole whole) : Rational() {
    std::is_signed_v<Whole> ? mpq_set_si(&value_, static_cast<long>(whole), 1)
                            : mpq_set_ui(&value_, static_cast<unsigned long>(whole), 1);
  }
  /// The binary number that it is. Throws NumericalError unless it is finite.
  Rational(double value);
  // NOLINTEND(google-explicit-constructor)
  explicit Rational(mpz_srcptr whole) : Rational() { mpq_set_z(&value_, whole); }
  Rational(const Rational& other);
  Rational(Rational&& other) noexcept;
  Rational& operator=(const Rational& other);
  Rational& operator=(Rational&& other) noexcept;
  ~Rational() { mpq_clear(&value_); }

  mpq_ptr gmp() { return &value_; }
  mpq_srcptr gmp() const { return &value_; }
  int sign() const { return mpq_sgn(&value_); }
  /// A reduced fraction, such as "25/4", or a whole number.
  std::string str() const;

  friend Rational operator+(const Rational& a, const Rational& b);
  friend Rational operator-(const Rational& a, const Rational& b);
  friend Rational operator*(const Rational& a, const Rational& b);
  /// Throws NumericalError for a division by 0.
  friend Rational operator/(const Rational& a, const Rational& b);
  Rational& operator+=(const Rational& other);
  Rational& operator-=(const Rational& other);
  Rational& operator*=(const Rational& other);
  Rational& operator/=(const Rational& other);
  friend Rational operator-(Rational x);
  friend bool operator==(const Rational& a, const Rational& b);
  friend std::strong_ordering operator<=>(const Rational& a, const Rational& b);

  friend Rational abs(Rational x);
  friend Rational floor(const Rational& x);
  friend Rational pow(Rational base, unsigned exponent);
  friend Rational denominator(const Rational& x);
  /// The binary digits of the numerator and of the denominator together.
  friend std::size_t bit_length(const Rational& x);

 private:
  __mpq_struct value_{};
};

/// The nearest double.
double nearest_double(const Rational& value);
/// The nearest double that is no smaller, or no larger.
double double_above(const Rational& value);
inline double double_below(const Rational& value) { return 0 - double_above(-value); }
/// Rounded to so many significant digits, with an exponent of any size.
std::string decimal_text(const Rational& value, int digits);
/// The shortest decimal that reads back as the value.
Rational shortest_decimal(double value);
/// The text must be one that parse_ratio() takes.
Rational written_fraction(std::string_view text);
Rational exactly(const Number& number);
Number number_of(const Rational& value);

std::vector<std::string> fractions_of(const std::vector<Rational>& values);
/// Each state's weights, by choice, over their exact sum.
std::vector<Rational> rational_policy(const Model& model, const std::vector<Number>& weights);

/// A signal that was computed from others, with the way to compute it in fractions.
Signal derived_signal(std::string name, std::vector<double> values,
                      std::function<std::vector<Rational>()> exactly);
/// As rational_problem() reads it.
std::vector<Rational> exact_values(const Model& model, const Signal& signal);
Rational exact_bound(const Constraint& constraint);

/// A problem's numbers, without rounding.
struct RationalProblem {
  /// Every transition of every choice, in the model's order. Each row sums to 1.
  std::vector<Rational> probabilities;
  /// The objective and then each constraint's signal, by choice.
  std::vector<std::vector<Rational>> signals;
  /// Likewise, and empty for a signal that has none.
  std::vector<std::vector<Rational>> denominators;
  std::vector<Rational> bounds;
  std::vector<Rational> initial;
  /// Whether every law summed to 1 as it was written.
  bool sums_were_exact = true;
};

/// The numbers as the model's file or formulas give them. Any other double stands for its shortest
/// decimal, and each law is divided by its exact sum.
RationalProblem rational_problem(const Problem& problem);

/// Whether some of its doubles were rounded from fractions that are still known.
bool has_written_numbers(const Problem& problem);
/// The same doubles, each standing for its shortest decimal. It serves where the written numbers
/// have no fractions, as a square root has none.
Problem as_decimals(Problem problem);

}  // namespace unichain
