#include "compile/names.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "unichain/support/text.hpp"

namespace unichain {
namespace {

/// 0 for r, 1 for c, 2 for c2, and so on.
std::optional<std::size_t> signal_called(const std::string& name) {
  if (name == "r" || name == "c") return name == "r" ? 0 : 1;
  if (name.size() != 2 || name[0] != 'c' || name[1] < '1' || name[1] > '9') return std::nullopt;
  return name[1] - '0';
}

std::optional<Side::Follows> policy_called(const std::string& name) {
  if (name == "pi" || name == "theta") return Side::Follows::first;
  if (name == "pi2" || name == "theta2") return Side::Follows::second;
  return name == "pi_opt" ? std::optional(Side::Follows::optimum) : std::nullopt;
}

bool has_exact_form(const Quantity& quantity) {
  return quantity.evaluate_exactly || quantity.enclose;
}

/// The tabular softmax has a parameter for each choice.
Shape shape_in_claims(Shape shape) {
  std::ranges::replace(shape, Axis::parameter, Axis::choice);
  return shape;
}

std::string_view hint_for(const std::string& name) {
  static const std::map<std::string, std::string_view> hints{
      {"A", "; the advantage is Adv"},
      {"S", "; the number of states is states"},
      {"n", "; the number of states is states"},
      {"gamma", "; declare it first, as in: for gamma in (0, 1)"},
      {"t", "; declare it first, as in: for t in 1..20"},
      {"model2", "; it goes in a quantity's brackets, as in P(model2)"},
      {"O", "; it may stand once, as a term of the right side of a comparison"}};
  return hints.contains(name) ? hints.at(name) : "";
}

/// Empty for a function that always has a value.
std::string domain_of(const Expression& call) {
  const auto compared = [&](std::size_t index, const std::string& relation,
                            const char* number = "0") {
    return to_text(
        {Expression::Kind::operation, relation, 0, {call.operands[index], {.text = number}}});
  };
  const std::string& name = call.text;
  if (name == "/" || name == "mod") return compared(1, "!=");
  if (name == "sqrt") return compared(0, ">=");
  if (name == "log")
    return compared(0, ">") + ", " + compared(1, ">") + ", " + compared(1, "!=", "1");
  const bool is_power = name == "^" || name == "pow" || name == "entry_pow";
  return is_power || name == "ln" || name == "log2" ? compared(0, ">") : "";
}

std::string domain_of(QuantityArgument::Kind kind, const std::string& argument) {
  using enum QuantityArgument::Kind;
  if (kind == discount) return fmt::format("0 <= {} < 1", argument);
  if (kind == steps) return fmt::format("0 <= {0} == floor({0})", argument);
  return kind == level ? argument + " > 0" : "";
}

}  // namespace

bool is_condition(const Expression& expression) {
  return std::ranges::any_of(all_functions(), [&](const Function& function) {
    return function.name == expression.text && function.gives_truth();
  });
}

void NameResolver::define(const Expression& name, Index step) {
  if (!own_.emplace(name.text, step).second)
    throw LanguageError(name.offset, in_quotes(name.text) + " is defined twice");
}

NameResolver::Index NameResolver::step_of(const Expression& expression) {
  using Kind = Expression::Kind;
  if (expression.kind == Kind::number) {
    if (!parse_ratio(expression.text))
      throw LanguageError(expression.offset, "this number is beyond the range of a double");
    return writer_.constant(written_fraction(expression.text));
  }
  if (expression.is_chained) return of_chain(expression);
  const bool is_name = expression.kind == Kind::name ||
                       (expression.kind == Kind::call &&
                        std::ranges::count(StepWriter::function_names(), expression.text) == 0);
  return is_name ? of_name(expression) : of_function(expression);
}

// Each operand is compiled once, or nested chains would take exponential time.
NameResolver::Index NameResolver::of_chain(const Expression& last) {
  std::vector<const Expression*> links{&last};
  while (links.back()->is_chained) links.push_back(links.back()->operands.data());
  std::ranges::reverse(links);
  Index left = step_of(links[0]->operands[0]);
  std::optional<Index> all;
  for (const Expression* link : links) {
    const Index right = step_of(link->operands[1]);
    const Index holds = writer_.called(*link, {std::exchange(left, right), right});
    all = all ? writer_.binary(Primitive::multiply, *all, holds, *link) : holds;
  }
  return all.value();
}

NameResolver::Index NameResolver::of_function(const Expression& call) {
  const auto is_number = [&](const Expression& operand) {
    return !is_condition(operand) && !own_.contains(operand.text);
  };
  if (call.text == "count" && is_number(call.operands[0]))
    throw LanguageError(call.offset, "count takes a comparison, as in count(d > 0)");
  if (call.text == "=>" && std::ranges::any_of(call.operands, is_number))
    throw LanguageError(call.offset, "=> joins two comparisons; at least is written >=");
  const auto is_bare_comparison = [](const Expression& operand) {
    return !operand.is_bracketed && (operand.is_comparison() || operand.text == "!=");
  };
  if (call.text == "!=" && std::ranges::any_of(call.operands, is_bare_comparison))
    throw LanguageError(call.offset, "!= makes no chain; write a < b & b != c, or (a < b) != c");
  std::vector<Index> arguments;
  arguments.reserve(call.operands.size());
  for (const Expression& operand : call.operands) arguments.push_back(step_of(operand));
  const Index step = writer_.called(call, arguments);
  if (std::string domain = domain_of(call); !domain.empty())
    domains_.emplace(step, std::move(domain));
  return step;
}

NameResolver::Index NameResolver::of_name(const Expression& name) {
  const std::string& word = name.text;
  const bool is_parameter = word == "theta" || word == "theta2";
  if (own_.contains(word) || is_parameter || word == "I") {
    if (!name.operands.empty())
      throw LanguageError(name.offset,
                          in_quotes(word) + " takes no argument; a product is written with *");
    if (own_.contains(word)) return own_.at(word);
    if (word == "I") return writer_.identity_matrix();
    names_parameters_ = true;
    return writer_.named(writer_.add({.operation = Operation::parameters,
                                      .shape = {Axis::choice},
                                      .side = {policy_called(word).value()}}),
                         name);
  }
  if (name.operands.empty() && (word == "true" || word == "false"))
    return writer_.constant(word == "true" ? 1 : 0);
  if (word == "pi2")
    return of_quantity(name, find_quantity("pi"), {.side = {Side::Follows::second}});
  if (const auto signal = signal_called(word))
    return of_quantity(name, find_quantity("r"), {.index = *signal});
  return of_quantity(name, quantity_called(name), {});
}

const Quantity& NameResolver::quantity_called(const Expression& name) const {
  const auto fail = [&](const std::string& cause) {
    return LanguageError(name.offset, cause + std::string(hint_for(name.text)));
  };
  if (std::ranges::count(StepWriter::function_names(), name.text) > 0)
    throw fail(fmt::format("{0} is a function: write {0}(…)", name.text));
  std::string near;
  for (const Quantity& quantity : quantities()) {
    if (lower_case(quantity.name) == lower_case(name.text)) near = quantity.name;
    if (quantity.name != name.text && quantity.alias != name.text) continue;
    if (has_exact_form(quantity)) return quantity;
    throw fail(name.text + " has no exact form, so only a conjecture in C++ or Python can name it");
  }
  const std::string unknown = "unknown name " + in_quotes(name.text);
  if (!hint_for(name.text).empty()) throw fail(unknown);
  if (!near.empty()) throw fail(fmt::format("{}; it is spelt {}", unknown, near));
  throw fail(unknown + "; `unichain list quantities` has the quantities" +
             (name.operands.empty()
                  ? ", and `for` declares a number"
                  : ", and the functions are " + join(StepWriter::function_names())));
}

/// Whether the word chooses the quantity's policy, kernel or signal.
bool NameResolver::selects(const Expression& word, const Quantity& quantity, Step& step) {
  if (word.kind != Expression::Kind::name || own_.contains(word.text)) return false;
  const auto require = [&](bool depends, std::string_view on) {
    if (!depends)
      throw LanguageError(word.offset, fmt::format("{} does not depend on {}", quantity.name, on));
  };
  if (const auto policy = policy_called(word.text)) {
    require(quantity.depends_on.policy, "a policy");
    names_parameters_ = names_parameters_ || word.text.starts_with("theta");
    step.side.policy = *policy;
  } else if (const auto signal = signal_called(word.text)) {
    require(quantity.of_signal, "a choice of signal");
    step.index = *signal;
  } else if (word.text == "model2" || word.text == "model") {
    step.side.second_kernel = word.text == "model2";
  } else {
    return false;
  }
  return true;
}

NameResolver::Index NameResolver::argument_of(const Quantity& quantity,
                                              const Expression& argument) {
  const Index step = step_of(argument);
  const bool is_vector = quantity.argument.value().kind == QuantityArgument::Kind::by_state;
  const Shape wanted = is_vector ? Shape{Axis::state} : Shape{};
  if (writer_[step].shape == wanted) return step;
  throw LanguageError(argument.offset,
                      fmt::format("{} needs {}, and got {}", signature(quantity),
                                  shape_words(wanted), shape_words(writer_[step].shape)));
}

NameResolver::Index NameResolver::of_quantity(const Expression& spelling, const Quantity& quantity,
                                              Step step) {
  step.operation = Operation::quantity;
  step.quantity = &quantity;
  step.shape = shape_in_claims(quantity.shape);
  std::string domain;
  for (const Expression& argument : spelling.operands) {
    if (selects(argument, quantity, step)) continue;
    if (!quantity.argument || !step.inputs.empty()) {
      throw LanguageError(argument.offset,
                          fmt::format("{} cannot take {}; its brackets may also name pi2, theta2, "
                                      "pi_opt, model2 or a signal such as c",
                                      signature(quantity), in_quotes(to_text(argument))));
    }
    step.inputs = {argument_of(quantity, argument)};
    domain = domain_of(quantity.argument->kind, to_text(argument));
  }
  if (quantity.argument && step.inputs.empty()) {
    if (!quantity.argument->usual)
      throw LanguageError(spelling.offset, "an argument is missing: write " + signature(quantity));
    step.inputs = {writer_.constant(shortest_decimal(*quantity.argument->usual))};
  }
  const Index index = writer_.add(std::move(step));
  if (!domain.empty()) domains_.emplace(index, domain);
  return writer_.named(index, spelling);
}

}  // namespace unichain
