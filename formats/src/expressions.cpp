#include "expressions.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "unichain/model/rational.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

constexpr double kMostExpandedTerms = 1e5;
constexpr std::size_t kMostExpandedDepth = 2100;
/// A folded constant that is longer is rounded, and a larger power is not taken in fractions.
constexpr std::size_t kMostFoldedBits = 20'000;
constexpr double kLargestExactPower = 1100;

double double_of(double value) { return value; }
double double_of(const Number& number) { return number.value; }

/// A whole number, which keeps its fraction so that quotients of it do too.
template <class Value>
Value whole(double value) {
  if constexpr (std::is_same_v<Value, Number>) {
    if (std::isfinite(value)) return number_of(Rational(value));
  }
  return value;
}

double irrational(double value, double /*among*/) { return value; }
Number irrational(double value, const Number& /*among*/) {
  if (value == std::round(value) || !std::isfinite(value)) return whole<Number>(value);
  throw InputError(
      "a logarithm or a power of the model is no fraction, so there is no exact answer");
}

double raised(double base, double exponent) { return std::pow(base, exponent); }
Number raised(const Number& base, const Number& exponent) {
  const double value = std::pow(base.value, exponent.value);
  const double count = std::abs(exponent.value);
  if (count != std::round(count) || count > kLargestExactPower || !std::isfinite(value) ||
      !std::isfinite(base.value) ||
      exactly(base).str().size() * static_cast<std::size_t>(count) > 10 * kMostFoldedBits)
    return irrational(value, base);
  const Rational exact = exactly(base);
  const auto times = static_cast<unsigned>(count);
  const Rational power = Rational(Integer(pow(Integer(numerator(exact)), times))) /
                         Rational(Integer(pow(Integer(denominator(exact)), times)));
  Number result = number_of(exponent.value < 0 ? 1 / power : power);
  result.value = value;
  return result;
}

}  // namespace

Expressions::Expressions(const Definitions& definitions, SlotLookup slots, bool mixes_types)
    : definitions_(definitions), slots_(std::move(slots)), mixes_types_(mixes_types) {}

template <class Value>
Value Expressions::evaluate(Handle handle, const Value* slots) const {
  const Node& node = nodes_[handle];
  const auto value = [&](std::size_t which) { return evaluate(node.operands[which], slots); };
  const auto plain = [&](std::size_t which) { return double_of(value(which)); };
  const auto flag = [](bool is_true) { return whole<Value>(is_true ? 1 : 0); };
  switch (node.op) {
    case Operator::constant:
      if constexpr (std::is_same_v<Value, Number>) return node.value;
      return node.value.value;
    case Operator::slot:
      return slots[node.operands[0]];
    case Operator::negate:
      return Value(0) - value(0);
    case Operator::deny:
      return flag(plain(0) == 0);
    case Operator::add:
      return value(0) + value(1);
    case Operator::subtract:
      return value(0) - value(1);
    case Operator::multiply:
      return value(0) * value(1);
    case Operator::divide:
      return value(0) / value(1);
    case Operator::less:
      return flag(plain(0) < plain(1));
    case Operator::at_most:
      return flag(plain(0) <= plain(1));
    case Operator::equal:
      return flag(plain(0) == plain(1));
    case Operator::unequal:
      return flag(plain(0) != plain(1));
    case Operator::both:
      return flag(plain(0) != 0 && plain(1) != 0);
    case Operator::either:
      return flag(plain(0) != 0 || plain(1) != 0);
    case Operator::choose:
      return value(plain(0) != 0 ? 1 : 2);
    case Operator::floor:
      return whole<Value>(std::floor(plain(0)));
    case Operator::ceil:
      return whole<Value>(std::ceil(plain(0)));
    case Operator::round:
      return whole<Value>(std::floor(plain(0) + 0.5));
    default:
      break;
  }
  const Value first = value(0);
  const Value second = value(1);
  const double a = double_of(first);
  const double b = double_of(second);
  if (node.op == Operator::power) return raised(first, second);
  if (node.op == Operator::modulo) return first - second * whole<Value>(std::floor(a / b));
  if (node.op == Operator::logarithm) return irrational(std::log(a) / std::log(b), first);
  return (a < b) == (node.op == Operator::least) ? first : second;
}

template double Expressions::evaluate(Handle, const double*) const;
template Number Expressions::evaluate(Handle, const Number*) const;

std::optional<std::size_t> Expressions::only_slot(Handle handle) const {
  const Node& node = nodes_[handle];
  const bool is_one = node.slots_needed > 0 && node.lowest_slot == node.slots_needed - 1;
  return is_one ? std::optional(node.lowest_slot) : std::nullopt;
}

std::vector<Expressions::Handle> Expressions::conjuncts(Handle handle) const {
  std::vector<Handle> terms;
  for (std::vector<Handle> open{handle}; !open.empty();) {
    const Node& node = nodes_[handle = open.back()];
    open.pop_back();
    if (node.op == Operator::both) {
      open.insert(open.end(), {node.operands[1], node.operands[0]});
    } else {
      terms.push_back(handle);
    }
  }
  return terms;
}

Expressions::Handle Expressions::add_constant(const Number& value, bool is_truth) {
  nodes_.push_back({.is_truth = is_truth, .value = value});
  return static_cast<Handle>(nodes_.size() - 1);
}

Expressions::Handle Expressions::add(Operator op, bool is_truth,
                                     const std::vector<Handle>& operands, const Expression& at) {
  Node node{op, is_truth};
  std::ranges::copy(operands, node.operands.begin());
  bool is_foldable = true;
  for (const Handle operand : operands) {
    const Node& own = nodes_[operand];
    node.slots_needed = std::max(node.slots_needed, own.slots_needed);
    node.lowest_slot = std::min(node.lowest_slot, own.lowest_slot);
    node.size += own.size;
    node.depth = std::max(node.depth, own.depth + 1);
    is_foldable = is_foldable && own.op == Operator::constant;
  }
  if (node.size > kMostExpandedTerms || node.depth > kMostExpandedDepth) {
    throw LanguageError(at.offset,
                        fmt::format("with its formulas written out, this has over {} terms "
                                    "or nests over {} deep",
                                    kMostExpandedTerms, kMostExpandedDepth));
  }
  nodes_.push_back(node);
  const auto handle = static_cast<Handle>(nodes_.size() - 1);
  if (!is_foldable) return handle;
  try {
    const auto folded = evaluate<Number>(handle, nullptr);
    if (!folded.fraction) return add_constant(folded, is_truth);
    const Rational exact = exactly(folded);
    // 1 − 0.9 − 0.1 must be 0, and no small negative chance.
    if (exact == 0 || msb(Integer(abs(numerator(exact)) * denominator(exact))) < kMostFoldedBits)
      return add_constant(std::isfinite(folded.value) ? number_of(exact) : folded.value, is_truth);
    return add_constant(folded.value, is_truth);
  } catch (const InputError&) {
    // It stays as it is, so that only a run in fractions meets the error.
    return handle;
  }
}

Expressions::Handle Expressions::typed(const Expression& expression, const Renaming& renaming,
                                       bool is_truth) {
  const Handle handle = compile(expression, renaming);
  if (nodes_[handle].is_truth == is_truth || mixes_types_) return handle;
  throw LanguageError(expression.offset, is_truth
                                             ? "this is a number, where true or false is needed"
                                             : "this is true or false, where a number is needed");
}

Expressions::Handle Expressions::number(const Expression& expression, const Renaming& renaming) {
  return typed(expression, renaming, false);
}

Expressions::Handle Expressions::truth(const Expression& expression, const Renaming& renaming) {
  return typed(expression, renaming, true);
}

double Expressions::constant(Handle handle, const Expression& at) const {
  if (slots_needed(handle) > 0)
    throw LanguageError(at.offset, "this must not depend on a variable");
  return evaluate<double>(handle, nullptr);
}

Expressions::Handle Expressions::compile(const Expression& expression, const Renaming& renaming) {
  using Kind = Expression::Kind;
  if (expression.kind == Kind::number) {
    const std::optional<Number> value = Arithmetic::exact().parse(expression.text);
    if (!value)
      throw LanguageError(expression.offset, "this number is beyond the range of a double");
    return add_constant(*value, false);
  }
  if (++nesting_ > kMostExpandedDepth)
    throw LanguageError(expression.offset, "its formulas nest too deep");
  const bool denies = expression.text == "!";
  const Handle handle = expression.kind == Kind::name   ? of_name(expression, renaming)
                        : expression.kind == Kind::call ? of_call(expression, renaming)
                        : expression.kind == Kind::operation
                            ? of_operation(expression, renaming)
                            : add(denies ? Operator::deny : Operator::negate, denies,
                                  {typed(expression.operands[0], renaming, denies)}, expression);
  --nesting_;
  return handle;
}

// A formula is written out before its module is renamed.
Expressions::Handle Expressions::of_name(const Expression& name, const Renaming& renaming) {
  if (name.text == "true" || name.text == "false")
    return add_constant(whole<Number>(name.text == "true" ? 1 : 0), true);
  const auto own = definitions_.find(name.text);
  const bool is_formula =
      own != definitions_.end() && own->second.kind == Definition::Kind::formula;
  const std::string& meant =
      !is_formula && renaming.contains(name.text) ? renaming.at(name.text) : name.text;
  if (const std::optional<Slot> slot = slots_(meant)) {
    nodes_.push_back({.op = Operator::slot,
                      .is_truth = slot->is_truth,
                      .operands = {static_cast<Handle>(slot->index)},
                      .slots_needed = slot->index + 1,
                      .lowest_slot = slot->index});
    return static_cast<Handle>(nodes_.size() - 1);
  }
  if (!definitions_.contains(meant))
    throw LanguageError(name.offset, "unknown name " + in_quotes(meant));
  return of_definition(meant, name, is_formula ? renaming : Renaming());
}

Expressions::Handle Expressions::of_definition(const std::string& name, const Expression& at,
                                               const Renaming& renaming) {
  if (const auto known = expanded_.find({name, renaming}); known != expanded_.end())
    return known->second;
  const Definition& definition = definitions_.at(name);
  if (!definition.value)
    throw LanguageError(
        at.offset, fmt::format("the constant {0} has no value; give it with --const {0}=X", name));
  if (!expanding_.insert(name).second)
    throw LanguageError(at.offset, name + " is defined through itself");
  using Kind = Definition::Kind;
  const Handle handle = definition.kind == Kind::formula
                            ? compile(*definition.value, renaming)
                            : typed(*definition.value, {}, definition.kind == Kind::truth);
  expanding_.erase(name);
  if (definition.kind != Kind::formula) {
    const double value = constant(handle, *definition.value);
    if (definition.kind == Kind::whole && value != std::round(value))
      throw LanguageError(definition.value->offset,
                          fmt::format("{} is an int, and {} is not whole", name, value));
  }
  return expanded_[{name, renaming}] = handle;
}

Expressions::Handle Expressions::of_call(const Expression& call, const Renaming& renaming) {
  static const std::map<std::string, Operator> functions{
      {"min", Operator::least},  {"max", Operator::most},     {"floor", Operator::floor},
      {"ceil", Operator::ceil},  {"round", Operator::round},  {"pow", Operator::power},
      {"mod", Operator::modulo}, {"log", Operator::logarithm}};
  // Older files write func(min, a, b).
  const bool is_old = call.text == "func";
  const std::string& name = is_old ? call.operands[0].text : call.text;
  if (!functions.contains(name))
    throw LanguageError(call.offset,
                        "unknown function " + in_quotes(name) +
                            "; choose from min, max, floor, ceil, round, pow, mod, log");
  std::vector<Handle> operands;
  for (const Expression& operand : std::span(call.operands).subspan(is_old ? 1 : 0))
    operands.push_back(number(operand, renaming));
  const Operator op = functions.at(name);
  const bool rounds = op == Operator::floor || op == Operator::ceil || op == Operator::round;
  const bool is_extreme = op == Operator::least || op == Operator::most;
  if (is_extreme ? operands.empty() : operands.size() != (rounds ? 1U : 2U))
    throw LanguageError(call.offset, name + (rounds ? " takes one number" : " takes two numbers"));
  if (!is_extreme) return add(op, false, operands, call);
  Handle best = operands[0];
  for (const Handle other : std::span(operands).subspan(1))
    best = add(op, false, {best, other}, call);
  return best;
}

Expressions::Handle Expressions::of_operation(const Expression& operation,
                                              const Renaming& renaming) {
  static const std::map<std::string, Operator> arithmetic{{"+", Operator::add},
                                                          {"-", Operator::subtract},
                                                          {"*", Operator::multiply},
                                                          {"/", Operator::divide},
                                                          {"^", Operator::power}};
  const std::string& sign = operation.text;
  const std::vector<Expression>& parts = operation.operands;
  const bool is_logic = sign == "&" || sign == "|" || sign == "=>" || sign == "<=>" || sign == "?";
  const bool is_equality = sign == "=" || sign == "!=";
  const Handle first =
      is_equality ? compile(parts[0], renaming) : typed(parts[0], renaming, is_logic);
  const Handle second =
      sign == "?" ? compile(parts[1], renaming) : typed(parts[1], renaming, nodes_[first].is_truth);
  if (sign == "?") {
    const bool is_truth = nodes_[second].is_truth;
    return add(Operator::choose, is_truth, {first, second, typed(parts[2], renaming, is_truth)},
               operation);
  }
  if (arithmetic.contains(sign)) return add(arithmetic.at(sign), false, {first, second}, operation);
  const auto test = [&](Operator op, Handle a, Handle b) {
    return add(op, true, {a, b}, operation);
  };
  if (sign == "&" || sign == "|")
    return test(sign == "&" ? Operator::both : Operator::either, first, second);
  if (sign == "=>")
    return test(Operator::either, add(Operator::deny, true, {first}, operation), second);
  if (is_logic || is_equality)
    return test(sign == "!=" ? Operator::unequal : Operator::equal, first, second);
  const Operator order = sign.size() == 1 ? Operator::less : Operator::at_most;
  return sign[0] == '<' ? test(order, first, second) : test(order, second, first);
}

}  // namespace unichain
