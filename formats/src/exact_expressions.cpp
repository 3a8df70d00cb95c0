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
/// As shares of a value: the error of one function, that of a signal, and the widest interval that
/// is taken as it is.
constexpr double kFunctionError = 0x1p-52;
constexpr double kSignalError = 0x1p-49;
constexpr double kWidestInterval = 0x1p-46;

bool is_small_whole(double x) {
  return std::abs(x) <= kLargestExactWhole &&
         x == static_cast<double>(static_cast<std::int64_t>(x));
}

std::string use_text(const Function& function, double x, double y) {
  if (function.arguments == 1) return fmt::format("{}({})", function.name, x);
  return function.name[0] < 'a' || function.name == "|"
             ? fmt::format("{} {} {}", x, function.name, y)
             : fmt::format("{}({}, {})", function.name, x, y);
}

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
      if (!std::isfinite(rounded)) return std::nullopt;
      return only_if(exact_power(y, std::round(rounded)) == x, std::round(rounded));
    default:
      return std::nullopt;
  }
}

struct FractionRules {
  static Rational numeral(std::string_view text) { return written_fraction(text); }

  static Rational primitive(const Function& function, const std::vector<Rational>& arguments) {
    if (function.primitive == Primitive::choose) return arguments[arguments[0] != 0 ? 1 : 2];
    const double x = nearest_double(arguments.front());
    const double y = nearest_double(arguments.back());
    if (std::optional<Rational> exact = in_fractions(function.primitive, arguments.front(),
                                                     arguments.back(), function.in_doubles(x, y)))
      return std::move(*exact);
    throw InputError(use_text(function, x, y) +
                     " is no fraction, or too long a one, so there is no exact answer");
  }
};

}  // namespace

ExactExpressions::Interval ExactExpressions::interval_of(const Rational& exact) {
  const double value = nearest_double(exact);
  if (!std::isfinite(value)) throw InputError("a value is beyond the range of a double");
  return {value, double_below(exact), double_above(exact)};
}

// No interval holds both signs. So each function is monotone on them, but for = and mod.
ExactExpressions::Interval ExactExpressions::applied(const Function& function, const Interval& x,
                                                     const Interval& y) {
  Interval result{function.in_doubles(x.value, y.value)};
  const Interval unknown{result.value, -HUGE_VAL, HUGE_VAL};
  const bool are_points = x.low == x.high && y.low == y.high;
  if (are_points && function.rounding != Function::Rounding::transcendental &&
      is_small_whole(result.value) && is_small_whole(x.value) && is_small_whole(y.value))
    return result;
  if (function.name == "mod") return unknown;
  if (function.type == Function::Type::equality)
    return are_points || x.high < y.low || y.high < x.low ? result : unknown;
  for (int i = 0; i < (x.low == x.high ? 1 : 2) && !are_points; ++i) {
    for (int j = 0; j < (y.low == y.high ? 1 : 2); ++j) {
      const double corner = function.in_doubles(i == 0 ? x.low : x.high, j == 0 ? y.low : y.high);
      if (std::isnan(corner)) return unknown;
      result.low = std::min(result.low, corner);
      result.high = std::max(result.high, corner);
    }
  }
  if (function.rounding == Function::Rounding::steps)
    return result.low == result.high && is_small_whole(result.value) ? result : unknown;
  return {result.value, result.low - kFunctionError * std::abs(result.low),
          result.high + kFunctionError * std::abs(result.high)};
}

ExactExpressions::Interval ExactExpressions::enclosed(Handle handle, Slots slots) const {
  const Node& own = node(handle);
  if (std::isfinite(own.largest_whole)) return {evaluate(handle, slots.rounded)};
  const auto holds = [&](std::size_t which) { return value(own.operands[which], slots) != 0; };
  switch (own.kind) {
    case Node::Kind::constant:
      return constants_.at(handle).interval;
    case Node::Kind::slot: {
      const double signal = slots.rounded[own.operands[0]];
      const double error = is_small_whole(signal) ? 0 : kSignalError * std::abs(signal);
      return {signal, signal - error, signal + error};
    }
    case Node::Kind::both:
      return {holds(0) && holds(1) ? 1.0 : 0.0};
    case Node::Kind::either:
      return {holds(0) || holds(1) ? 1.0 : 0.0};
    case Node::Kind::choice:
      return enclosed(own.operands[holds(0) ? 1 : 2], slots);
    default:
      break;
  }
  const Interval x = enclosed(own.operands[0], slots);
  const Interval y = own.kind == Node::Kind::unary ? Interval() : enclosed(own.operands[1], slots);
  const Interval result = applied(*own.function, x, y);
  if (std::isfinite(result.value) &&
      result.high - result.low <= kWidestInterval * std::abs(result.value))
    return result;
  try {
    return interval_of(by_operands(own, slots));
  } catch (const InputError&) {
    const std::string use = use_text(*own.function, x.value, y.value);
    if (!std::isfinite(result.value)) throw InputError(use + " is undefined, or too large");
    if (result.low > 0 || result.high < 0) return result;
    throw InputError(use +
                     " cannot be decided: it is within rounding of a jump or of 0, and its "
                     "terms are no fractions");
  }
}

double ExactExpressions::if_whole(Handle handle, Slots slots) const {
  Interval found = enclosed(handle, slots);
  if (found.low < found.high && std::ceil(found.low) <= found.high)
    found = interval_of(fraction(handle, slots));
  if (found.low == found.high && found.value == std::floor(found.value)) return found.value;
  throw InputError(fmt::format("a variable would become {}, which is not whole", found.value));
}

Rational ExactExpressions::by_operands(const Node& own, Slots slots) const {
  std::vector<Rational> arguments{fraction(own.operands[0], slots)};
  if (own.kind == Node::Kind::binary) arguments.push_back(fraction(own.operands[1], slots));
  return value_by_primitives(*own.function, arguments, FractionRules());
}

Rational ExactExpressions::fraction(Handle handle, Slots slots) const {
  const Node& own = node(handle);
  if (std::isfinite(own.largest_whole)) return evaluate(handle, slots.rounded);
  if (own.kind == Node::Kind::slot) return (*slots.exact)(own.operands[0]);
  if (own.kind == Node::Kind::constant) {
    const Constant& known = constants_.at(handle);
    if (!known.fraction) throw InputError(known.why_no_fraction);
    return *known.fraction;
  }
  if (own.kind == Node::Kind::choice)
    return fraction(own.operands[value(own.operands[0], slots) != 0 ? 1 : 2], slots);
  // The floor of a root is a fraction, though the root is none.
  if (own.function->rounding == Function::Rounding::steps) {
    if (const double step = value(handle, slots); is_small_whole(step)) return step;
  }
  return by_operands(own, slots);
}

double ExactExpressions::fold(Handle handle, const Expression& at) try {
  const bool is_numeral = node(handle).kind == Node::Kind::constant;
  Constant folded{is_numeral ? interval_of(written_fraction(at.text)) : enclosed(handle, {})};
  try {
    folded.fraction = is_numeral ? written_fraction(at.text) : fraction(handle, {});
    folded.interval = interval_of(*folded.fraction);
    if (bit_length(*folded.fraction) > kMostFoldedBits)
      throw InputError("a constant is too long a fraction, so there is no exact answer");
  } catch (const InputError& error) {
    folded.fraction.reset();
    folded.why_no_fraction = error.what();
  }
  const auto [rounded, low, high] = folded.interval;
  if (low < high || !folded.fraction || !is_small_whole(rounded))
    constants_[handle] = std::move(folded);
  return rounded;
} catch (const InputError&) {
  return NAN;
}

}  // namespace unichain
