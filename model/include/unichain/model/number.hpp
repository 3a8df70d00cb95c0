#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "unichain/model/model.hpp"
#include "unichain/support/table.hpp"

namespace unichain {

class Rational;

/// A number of a model. With no fraction it stands for its shortest decimal. Arithmetic rounds
/// `value` as it would a double, and keeps a fraction if either side has one.
struct Number {
  // NOLINTNEXTLINE(google-explicit-constructor)
  Number(double decimal = 0) : value(decimal) {}

  double value;
  std::shared_ptr<const Rational> fraction;
};

std::shared_ptr<const Rational> fraction_of(const Number& left, char sign, const Number& right);

inline Number result_of(double value, const Number& left, char sign, const Number& right) {
  Number result(value);
  if (left.fraction || right.fraction) result.fraction = fraction_of(left, sign, right);
  return result;
}

inline Number operator+(const Number& left, const Number& right) {
  return result_of(left.value + right.value, left, '+', right);
}
inline Number operator-(const Number& left, const Number& right) {
  return result_of(left.value - right.value, left, '-', right);
}
inline Number operator*(const Number& left, const Number& right) {
  return result_of(left.value * right.value, left, '*', right);
}
inline Number operator/(const Number& left, const Number& right) {
  return result_of(left.value / right.value, left, '/', right);
}

using NumberTable = std::vector<std::vector<Number>>;

std::vector<double> rounded(const std::vector<Number>& numbers);
Table rounded(const NumberTable& numbers);

/// A decimal or a fraction such as "2/5", rounded, or nothing.
std::optional<double> parse_ratio(std::string_view text);

/// How a model's numbers are made. A model is built in doubles, which is quick. If its fractions
/// are ever asked for, the same code builds it again with an Arithmetic that keeps them.
class Arithmetic {
 public:
  /// In doubles alone.
  Arithmetic() = default;
  /// In doubles. `again` must build the same model with the Arithmetic that it is given.
  explicit Arithmetic(std::function<void(const Arithmetic&)> again);
  static Arithmetic exact();

  bool is_exact() const { return record_ != nullptr; }
  /// A constant or a parameter, as its shortest decimal.
  Number operator()(double decimal) const { return is_exact() ? with_fraction(decimal) : decimal; }
  /// As parse_ratio().
  std::optional<Number> parse(std::string_view text) const;

 private:
  friend class NumberBuilder;
  static Number with_fraction(double decimal);

  WrittenSource source_;
  std::shared_ptr<WrittenNumbers> record_;
};

}  // namespace unichain
