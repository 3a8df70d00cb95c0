#include "unichain/language/expressions.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include <fmt/format.h>

namespace unichain {
namespace {

constexpr double kMostExpandedTerms = 1e5;
constexpr std::size_t kMostExpandedDepth = 2100;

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

Expressions::Handle Expressions::add_numeral(const Expression& numeral, bool is_truth) {
  const std::string& digits = numeral.text;
  double value = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc())
    throw LanguageError(numeral.offset, "this number is beyond the range of a double");
  nodes_.push_back({.is_truth = is_truth, .value = value});
  const auto handle = static_cast<Handle>(nodes_.size() - 1);
  nodes_[handle].value = fold(handle, numeral);
  return handle;
}

Expressions::Handle Expressions::add(const Function& function, const std::vector<Handle>& operands,
                                     const Expression& at) {
  const bool chooses = function.type == Function::Type::choice;
  Node node{.kind = chooses                ? Node::Kind::choice
                    : function.name == "&" ? Node::Kind::both
                    : function.name == "|" ? Node::Kind::either
                    : operands.size() == 1 ? Node::Kind::unary
                                           : Node::Kind::binary,
            .is_truth = chooses ? nodes_[operands[1]].is_truth : function.gives_truth(),
            .function = &function};
  std::ranges::copy(operands, node.operands.begin());
  bool is_foldable = true;
  for (const Handle operand : operands) {
    const Node& own = nodes_[operand];
    node.slots_needed = std::max(node.slots_needed, own.slots_needed);
    node.lowest_slot = std::min(node.lowest_slot, own.lowest_slot);
    node.size += own.size;
    node.depth = std::max(node.depth, own.depth + 1);
    is_foldable = is_foldable && own.kind == Node::Kind::constant;
  }
  if (node.size > kMostExpandedTerms || node.depth > kMostExpandedDepth) {
    throw LanguageError(at.offset,
                        fmt::format("with its formulas written out, this has over {} terms "
                                    "or nests over {} deep",
                                    kMostExpandedTerms, kMostExpandedDepth));
  }
  nodes_.push_back(node);
  const auto handle = static_cast<Handle>(nodes_.size() - 1);
  if (is_foldable) nodes_[handle] = {.is_truth = node.is_truth, .value = fold(handle, at)};
  return handle;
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
  return evaluate(handle, nullptr);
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
    nodes_.push_back({.kind = Node::Kind::slot,
                      .is_truth = slot->is_truth,
                      .operands = {static_cast<Handle>(slot->index)},
                      .slots_needed = slot->index + 1,
                      .lowest_slot = slot->index});
    return static_cast<Handle>(nodes_.size() - 1);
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
  if (definition.kind != Kind::formula) {
    const double value = constant(handle, *definition.value);
    if (definition.kind == Kind::whole && value != std::round(value))
      throw LanguageError(definition.value->offset,
                          fmt::format("{} is an int, and {} is not whole", name, value));
  }
  return expanded_[{name, renaming}] = handle;
}

Expressions::Handle Expressions::of_function(const Expression& use, const Renaming& renaming) {
  using Type = Function::Type;
  const Function& function = function_of(use);
  if (use.is_chained && mixes_types_) return of_chain(use, renaming);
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
  const Function& both = *std::ranges::find(all_functions(), "&", &Function::name);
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
