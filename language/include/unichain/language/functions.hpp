#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "unichain/language/syntax.hpp"

namespace unichain {

/// What an arithmetic without rounding must supply. All other functions are defined by these.
enum class Primitive {
  none,
  negate,
  add,
  multiply,
  divide,
  power,
  is_less,
  is_equal,
  larger,
  choose,
  absolute,
  round_down,
  square_root,
  exponential,
  logarithm,
  logarithm_to_base,
};

/// An operator or a function of numbers, in any expression that a user can type. True is 1.
struct Function {
  enum class Type {
    /// From numbers to a number, and to a truth.
    arithmetic,
    order,
    /// From two of one type to a truth.
    equality,
    /// From truths to a truth.
    logic,
    /// From a truth and two of one type to that type.
    choice,
  };
  /// How far doubles can be trusted with it.
  enum class Rounding {
    /// It takes whole numbers to whole numbers, without rounding.
    keeps_whole,
    /// Likewise, and every value is whole, so a small error in an argument may make a large one.
    steps,
    /// On whole numbers, a whole value is exact.
    algebraic,
    transcendental,
  };
  /// One or more arguments, which are taken in pairs from the left.
  static constexpr std::size_t kAnyCount = 0;

  std::string_view name;
  std::size_t arguments = 1;
  Type type = Type::arithmetic;
  double (*in_doubles)(double x, double y) = nullptr;
  Primitive primitive = Primitive::none;
  /// Unless it is a primitive: a formula in its arguments x and y.
  std::string_view definition = {};
  Rounding rounding = gives_truth() ? Rounding::steps : Rounding::keeps_whole;

  constexpr bool gives_truth() const { return type != Type::arithmetic && type != Type::choice; }
};

std::span<const Function> all_functions();
/// Without the operators.
std::vector<std::string> function_names();
/// Of a call, a negation or an operation. Throws LanguageError for an unknown one, or a wrong count
/// of arguments.
const Function& function_of(const Expression& use);
const Expression& definition_of(const Function& function);

/// A function's value in an arithmetic that has `numeral(text)` and `primitive(function, values)`.
template <class Value, class Rules>
Value value_by_primitives(const Function& function, const std::vector<Value>& arguments,
                          const Rules& rules) {
  if (function.primitive != Primitive::none) return rules.primitive(function, arguments);
  const auto value_of = [&](const Expression& part, const auto& recurse) -> Value {
    if (part.kind == Expression::Kind::number) return rules.numeral(part.text);
    if (part.kind == Expression::Kind::name) return arguments[part.text == "x" ? 0 : 1];
    std::vector<Value> values;
    values.reserve(part.operands.size());
    for (const Expression& operand : part.operands) values.push_back(recurse(operand, recurse));
    return value_by_primitives(function_of(part), values, rules);
  };
  return value_of(definition_of(function), value_of);
}

}  // namespace unichain
