#include "unichain/language/expressions.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include <fmt/format.h>

namespace unichain {
namespace {

constexpr std::size_t kMostTerms = 8'000'000;
constexpr std::size_t kMostExpandedTerms = 100'000;
constexpr std::size_t kMostExpandedDepth = 2100;

const Function& operator_called(std::string_view name) {
  return *std::ranges::find(all_functions(), name, &Function::name);
}

}  // namespace

Expressions::Expressions(const Definitions& definitions, SlotLookup slots, bool mixes_types)
    : definitions_(definitions), slots_(std::move(slots)), mixes_types_(mixes_types) {}

double Expressions::evaluate(Handle handle, const double* slots) const {
  const Node& own = nodes_[handle];
  // Most operands are leaves, which are worth a call less.
  const auto value = [&](std::size_t which) {
    const Node& operand = nodes_[own.operands[which]];
    if (operand.kind == Node::Kind::constant) return operand.value;
    return operand.kind == Node::Kind::slot ? slots[operand.operands[0]]
                                            : evaluate(own.operands[which], slots);
  };
  switch (own.kind) {
    case Node::Kind::constant:
      return own.value;
    case Node::Kind::slot:
      return slots[own.operands[0]];
    case Node::Kind::unary:
      return own.function->in_doubles(value(0), 0);
    case Node::Kind::binary:
      return own.function->in_doubles(value(0), value(1));
    case Node::Kind::both:
      return value(0) != 0 && value(1) != 0 ? 1 : 0;
    case Node::Kind::either:
      return value(0) != 0 || value(1) != 0 ? 1 : 0;
    default:
      return value(value(0) != 0 ? 1 : 2);
  }
}

std::optional<SlotRange> Expressions::as_range(Handle condition) const {
  const Node& test = nodes_[condition];
  if (test.kind == Node::Kind::slot) return SlotRange{test.lowest_slot, 1, 1};
  const Node& left = nodes_[test.operands[0]];
  if (test.kind == Node::Kind::unary && left.kind == Node::Kind::slot)
    return SlotRange{left.lowest_slot, 0, 0};
  const Node& right = nodes_[test.operands[1]];
  const bool is_left = left.kind == Node::Kind::slot;
  const Node& bound = is_left ? right : left;
  if (test.kind != Node::Kind::binary || !std::isfinite(test.largest_whole) ||
      bound.kind != Node::Kind::constant || (is_left ? left : right).kind != Node::Kind::slot)
    return std::nullopt;
  const auto holds = [&](double step) {
    return (is_left ? test.function->in_doubles(bound.value + step, bound.value)
                    : test.function->in_doubles(bound.value, bound.value + step)) != 0;
  };
  if (test.function->type == Function::Type::logic || (holds(-1) && holds(1))) return std::nullopt;
  const double gap = holds(0) ? 0 : 1;
  return SlotRange{test.lowest_slot, holds(-1) ? -HUGE_VAL : bound.value + gap,
                   holds(1) ? HUGE_VAL : bound.value - gap};
}

std::vector<Expressions::Handle> Expressions::conjuncts(Handle handle) const {
  std::vector<Handle> terms;
  for (std::vector<Handle> open{handle}; !open.empty();) {
    const Node& node = nodes_[handle = open.back()];
    open.pop_back();
    if (node.kind == Node::Kind::both) {
      open.insert(open.end(), {node.operands[1], node.operands[0]});
    } else {
      terms.push_back(handle);
    }
  }
  return terms;
}

double Expressions::fold(Handle handle, const Expression& /*at*/) {
  return evaluate(handle, nullptr);
}

/// A node that reads no slot becomes a constant.
Expressions::Handle Expressions::append(const Node& node, const Expression& at) {
  if (nodes_.size() == kMostTerms)
    throw LanguageError(at.offset, fmt::format("there are over {} terms in all", kMostTerms));
  nodes_.push_back(node);
  const auto handle = static_cast<Handle>(nodes_.size() - 1);
  if (node.slots_needed > 0) return handle;
  const bool is_plain = std::isfinite(node.largest_whole);
  const double value = is_plain ? evaluate(handle, nullptr) : fold(handle, at);
  if (std::isfinite(value)) {
    nodes_[handle] = {.is_truth = node.is_truth, .value = value};
    if (is_plain || is_whole(handle)) nodes_[handle].largest_whole = std::abs(value);
  }
  return handle;
}

Expressions::Handle Expressions::add_numeral(const Expression& numeral, bool is_truth) {
  const std::string& digits = numeral.text;
  if (const auto known = numerals_.find(digits); known != numerals_.end()) return known->second;
  Node node{.is_truth = is_truth};
  if (std::from_chars(digits.data(), digits.data() + digits.size(), node.value).ec != std::errc())
    throw LanguageError(numeral.offset, "this number is beyond the range of a double");
  if (digits.find_first_of(".eE") == std::string::npos && node.value <= kLargestExactWhole)
    node.largest_whole = node.value;
  // Only one that must be folded is worth remembering.
  const Handle handle = append(node, numeral);
  if (!std::isfinite(node.largest_whole)) numerals_[digits] = handle;
  return handle;
}

Expressions::Handle Expressions::add(const Function& function, const std::vector<Handle>& operands,
                                     const Expression& at) {
  // The conclusion needs no value where the premise fails.
  if (function.name == "=>")
    return add(operator_called("|"), {add(operator_called("!"), {operands[0]}, at), operands[1]},
               at);
  const bool chooses = function.type == Function::Type::choice;
  Node node{.kind = chooses                ? Node::Kind::choice
                    : function.name == "&" ? Node::Kind::both
                    : function.name == "|" ? Node::Kind::either
                    : operands.size() == 1 ? Node::Kind::unary
                                           : Node::Kind::binary,
            .is_truth = chooses ? nodes_[operands[1]].is_truth : function.gives_truth(),
            .function = &function};
  std::ranges::copy(operands, node.operands.begin());
  const bool multiplies = function.primitive == Primitive::multiply;
  double largest = multiplies ? 1 : 0;
  for (const Handle operand : operands) {
    const Node& own = nodes_[operand];
    node.slots_needed = std::max(node.slots_needed, own.slots_needed);
    node.lowest_slot = std::min(node.lowest_slot, own.lowest_slot);
    node.size += own.size;
    node.depth = std::max(node.depth, own.depth + 1);
    largest = multiplies ? largest * std::max(own.largest_whole, 1.0) : largest + own.largest_whole;
  }
  if (largest <= kLargestExactWhole && function.rounding <= Function::Rounding::steps)
    node.largest_whole = function.gives_truth() ? 1 : largest;
  if (node.size > kMostExpandedTerms || node.depth > kMostExpandedDepth) {
    throw LanguageError(at.offset,
                        fmt::format("with its formulas written out, this has over {} terms "
                                    "or nests over {} deep",
                                    kMostExpandedTerms, kMostExpandedDepth));
  }
  return append(node, at);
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
  if (nodes_[handle].kind != Node::Kind::constant)
    throw LanguageError(at.offset, "this is undefined, or too close to a jump to be decided");
  return nodes_[handle].value;
}

Expressions::Handle Expressions::compile(const Expression& expression, const Renaming& renaming) {
  using Kind = Expression::Kind;
  if (expression.kind == Kind::number) return add_numeral(expression, false);
  if (++nesting_ > kMostExpandedDepth)
    throw LanguageError(expression.offset, "its formulas nest too deep");
  const Handle handle = expression.kind == Kind::name ? of_name(expression, renaming)
                                                      : of_function(expression, renaming);
  --nesting_;
  return handle;
}

// A formula is written out before its module is renamed.
Expressions::Handle Expressions::of_name(const Expression& name, const Renaming& renaming) {
  if (name.text == "true" || name.text == "false")
    return add_numeral({Expression::Kind::number, name.text == "true" ? "1" : "0"}, true);
  const auto own = definitions_.find(name.text);
  const bool is_formula =
      own != definitions_.end() && own->second.kind == Definition::Kind::formula;
  const std::string& meant =
      !is_formula && renaming.contains(name.text) ? renaming.at(name.text) : name.text;
  if (const std::optional<Slot> slot = slots_(meant)) {
    return append({.kind = Node::Kind::slot,
                   .is_truth = slot->is_truth,
                   .operands = {static_cast<Handle>(slot->index)},
                   .slots_needed = slot->index + 1,
                   .lowest_slot = slot->index,
                   .largest_whole = slot->largest_whole},
                  name);
  }
  if (!definitions_.contains(meant))
    throw LanguageError(name.offset, fmt::format("unknown name {:?}", meant.substr(0, 80)));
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
  // A real constant such as 1/N may be undefined where nothing uses it.
  if (definition.kind != Kind::formula &&
      (definition.kind != Kind::real || slots_needed(handle) > 0)) {
    const double value = constant(handle, *definition.value);
    if (definition.kind == Kind::whole && !std::isfinite(nodes_[handle].largest_whole))
      throw LanguageError(
          definition.value->offset,
          fmt::format("{} is an int, and {} is not whole, or too large", name, value));
  }
  return expanded_[{name, renaming}] = handle;
}

Expressions::Handle Expressions::of_function(const Expression& use, const Renaming& renaming) {
  using Type = Function::Type;
  const Function& function = function_of(use);
  if (use.is_chained && mixes_types_) return of_chain(use, renaming);
  for (const Expression& part : use.operands) {
    const bool compares = part.is_comparison() || part.text == "!=";
    if (mixes_types_ && function.type == Type::equality && compares && !part.is_bracketed)
      throw LanguageError(part.offset, "these comparisons can be read in two ways; add brackets");
  }
  std::vector<Handle> operands;
  for (const Expression& part : use.operands) {
    const bool is_condition =
        function.type == Type::logic || (function.type == Type::choice && operands.empty());
    if (is_condition || function.type == Type::arithmetic || function.type == Type::order) {
      operands.push_back(typed(part, renaming, is_condition));
    } else if (&part != &use.operands.back()) {
      operands.push_back(compile(part, renaming));
    } else {
      operands.push_back(typed(part, renaming, nodes_[operands.back()].is_truth));
    }
  }
  if (function.arguments != Function::kAnyCount) return add(function, operands, use);
  Handle result = operands[0];
  for (const Handle next : std::span(operands).subspan(1))
    result = add(function, {result, next}, use);
  return result;
}

// a < b < c is a < b & b < c, with b compiled once.
Expressions::Handle Expressions::of_chain(const Expression& last, const Renaming& renaming) {
  const Function& both = operator_called("&");
  Handle all = add_numeral({Expression::Kind::number, "1"}, true);
  Handle right = compile(last.operands[1], renaming);
  for (const Expression* link = &last;; link = link->operands.data()) {
    const Expression& before = link->operands[0];
    const Handle left = compile(link->is_chained ? before.operands[1] : before, renaming);
    all = add(both, {add(function_of(*link), {left, right}, *link), all}, *link);
    if (!link->is_chained) return all;
    right = left;
  }
}

double formula_value(const Expression& formula, const VariableLookup& lookup) {
  std::vector<double> values;
  const auto slot_of = [&](const std::string& name) -> std::optional<Slot> {
    const std::optional<double> value = lookup(name);
    if (!value) return std::nullopt;
    values.push_back(*value);
    return Slot{values.size() - 1};
  };
  const Definitions none;
  Expressions expressions(none, slot_of, true);
  const Expressions::Handle root = expressions.number(formula);
  return expressions.evaluate(root, values.data());
}

}  // namespace unichain
