#include "exact_expressions.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <fmt/format.h>

#include "unichain/model/rational.hpp"
#include "unichain/support/errors.hpp"

namespace unichain {
namespace {

/// Limits on a folded constant and on a power.
constexpr std::size_t kMostFoldedBits = 20'000;
constexpr double kMostPowerBits = 1e6;
constexpr double kLargestExponent = 1100;

std::optional<Rational> exact_power(Rational base, const Rational& exponent) {
  if (base == 1 || (base == 0 && exponent > 0)) return base;
  const double degree = nearest_double(denominator(exponent));
  const double times = nearest_double(abs(exponent) * denominator(exponent));
  if (std::max(degree, times) > kLargestExponent || (base < 0 && degree > 1) ||
      (base == 0 && times > 0) || static_cast<double>(bit_length(base)) * times > kMostPowerBits)
    return std::nullopt;
  // The roots of coprime numbers are coprime, so the fraction stays reduced.
  for (mpz_ptr part : {mpq_numref(base.gmp()), mpq_denref(base.gmp())}) {
    if (mpz_root(part, part, static_cast<unsigned>(degree)) == 0) return std::nullopt;
  }
  const Rational power = pow(base, static_cast<unsigned>(times));
  return exponent < 0 ? 1 / power : power;
}

/// None when the value is no fraction. `rounded` is the value in doubles.
std::optional<Rational> in_fractions(Primitive primitive, const Rational& x, const Rational& y,
                                     double rounded) {
  const auto only_if = [](bool holds, const Rational& value) {
    return holds ? std::optional(value) : std::nullopt;
  };
  switch (primitive) {
    case Primitive::negate:
      return -x;
    case Primitive::add:
      return x + y;
    case Primitive::multiply:
      return x * y;
    case Primitive::divide:
      return y == 0 ? std::nullopt : std::optional(x / y);
    case Primitive::power:
      return exact_power(x, y);
    case Primitive::is_less:
      return Rational(x < y ? 1 : 0);
    case Primitive::is_equal:
      return Rational(x == y ? 1 : 0);
    case Primitive::larger:
      return std::max(x, y);
    case Primitive::absolute:
      return abs(x);
    case Primitive::round_down:
      return floor(x);
    case Primitive::square_root:
      return exact_power(x, Rational(1) / 2);
    case Primitive::exponential:
      return only_if(x == 0, 1);
    case Primitive::logarithm:
      return only_if(x == 1, 0);
    case Primitive::logarithm_to_base:
      return only_if(y != 1 && exact_power(y, Rational(std::round(rounded))) == x,
                     Rational(std::round(rounded)));
    default:
      return std::nullopt;
  }
}

/// A Number that is not finite has no fraction.
struct FractionRules {
  static Number numeral(std::string_view text) { return number_of(written_fraction(text)); }

  static Number primitive(const Function& function, const std::vector<Number>& arguments) {
    if (function.primitive == Primitive::choose) return arguments[arguments[0].value != 0 ? 1 : 2];
    const Number& x = arguments.front();
    const Number& y = arguments.back();
    const double rounded = function.in_doubles(x.value, y.value);
    if (!std::isfinite(rounded)) return rounded;
    const auto refusal = [&](std::string_view cause) {
      return InputError(fmt::format("{} {}, so there is no exact answer",
                                    function.name[0] < 'a'
                                        ? fmt::format("{} {} {}", x.value, function.name, y.value)
                                        : fmt::format("{} of {}", function.name, x.value),
                                    cause));
    };
    if (!std::isfinite(x.value) || !std::isfinite(y.value)) {
      if (function.primitive == Primitive::larger) return x.value < y.value ? y : x;
      if (!function.gives_truth()) throw refusal("is no fraction");
      return whole_number(rounded);
    }
    const std::optional<Rational> exact =
        in_fractions(function.primitive, exactly(x), exactly(y), rounded);
    if (!exact) throw refusal("is no fraction, or too long a one");
    // The model in doubles would then be another model.
    const bool jumps = function.gives_truth() || function.primitive == Primitive::round_down;
    if (jumps && nearest_double(*exact) != rounded) throw refusal("is decided by rounding");
    Number result = number_of(*exact);
    result.value = rounded;
    return result;
  }
};

}  // namespace

Number whole_number(double value) { return number_of(Rational(value)); }

Number ExactExpressions::evaluate(Handle handle, const Number* slots) const {
  const Node& own = node(handle);
  if (own.kind == Node::Kind::slot) return slots[own.operands[0]];
  if (own.kind == Node::Kind::constant) {
    if (refusals_.contains(handle)) throw InputError(refusals_.at(handle));
    return constants_.at(handle);
  }
  const auto value = [&](std::size_t which) { return evaluate(own.operands[which], slots); };
  std::vector<Number> arguments{value(0)};
  const bool is_true = arguments[0].value != 0;
  if (own.kind == Node::Kind::choice) return value(is_true ? 1 : 2);
  if (own.kind == (is_true ? Node::Kind::either : Node::Kind::both))
    return whole_number(is_true ? 1 : 0);
  if (own.kind != Node::Kind::unary) arguments.push_back(value(1));
  Number result = value_by_primitives(*own.function, arguments, FractionRules());
  result.value = own.function->in_doubles(arguments.front().value, arguments.back().value);
  return result;
}

double ExactExpressions::fold(Handle handle, const Expression& at) {
  const double rounded = Expressions::fold(handle, at);
  try {
    const Number folded = node(handle).kind == Node::Kind::constant
                              ? FractionRules::numeral(at.text)
                              : evaluate(handle, static_cast<const Number*>(nullptr));
    if (!std::isfinite(folded.value)) return (constants_[handle] = rounded).value;
    const Rational exact = exactly(folded);
    if (bit_length(exact) <= kMostFoldedBits) return (constants_[handle] = number_of(exact)).value;
    refusals_[handle] = "a constant is too long a fraction, so there is no exact answer";
  } catch (const InputError& error) {
    // Only a run in fractions meets the error.
    refusals_[handle] = error.what();
  }
  return rounded;
}

}  // namespace unichain
