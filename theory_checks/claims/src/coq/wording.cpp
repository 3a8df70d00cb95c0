#include "coq/wording.hpp"

#include <cctype>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "coq/definitions.hpp"
#include "coq/files.hpp"

namespace unichain::coq {
namespace {

constexpr int kLargestCount = 1000;
/// A longer term gets a name, or a step that is used twice would double the text.
constexpr std::size_t kLongestTerm = 120;

bool is_in_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

}  // namespace

void Wording::require_words_for(const Step& step) const {
  if (step.side.policy == Side::Follows::optimum) refuse("pi_opt");
  if (!setting_.given.contains(step.name) &&
      std::ranges::count(kDefinitions, step.name, &Definition::name) == 0)
    refuse(step.name);
}

std::string Wording::relation(const Assertion& assertion) {
  using enum Assertion::Kind;
  const std::string left = operand(assertion.left, Level::sum);
  const std::string right = operand(assertion.right, Level::sum);
  if (assertion.kind == order) return fmt::format("equal ({}) 0 * ({}) <= 0", right, left);
  return left +
         (assertion.kind == equal   ? " == "
          : assertion.kind == below ? " < "
                                    : " <= ") +
         right;
}

std::string Wording::operand(std::size_t index, Level loosest) {
  if (!terms_.contains(index)) {
    const Step& step = program_.steps[index];
    Term own = term(step);
    const bool is_named = !step.text.empty() || step.operation == Operation::free_number;
    if (step.operation != Operation::quantity && (is_named || own.text.size() > kLongestTerm))
      own = {let(name_for(step), own.text)};
    terms_[index] = own;
  }
  const Term& own = terms_.at(index);
  return own.level > loosest ? "(" + own.text + ")" : own.text;
}

/// The input of a step of that kind.
std::optional<std::size_t> Wording::inside(std::size_t index, Operation operation,
                                           Primitive primitive) const {
  const Step& step = program_.steps[index];
  if (step.operation != operation || step.primitive != primitive) return std::nullopt;
  return step.inputs[0];
}

Wording::Term Wording::term(const Step& step) {
  using enum Operation;
  const auto call = [&](const std::string& function) {
    return Term{function + " " + operand(step.inputs[0]), Level::application};
  };
  const Shape from = step.inputs.empty() ? Shape() : program_.steps[step.inputs[0]].shape;
  switch (step.operation) {
    case constant:
      return {step.constant.str(), denominator(step.constant) == 1 ? Level::name : Level::product};
    case free_number:
      return {table(step)};
    case quantity:
      return {this->quantity(step)};
    case by_entry:
      return this->by_entry(step);
    case largest:
      return call("max");
    case sum:
      return call("sum");
    case row_largest:
    case row_sum: {
      const std::string function = step.operation == row_sum ? "row_sum" : "row_max";
      if (from.size() == 2) return call(function);
      return {function + " (" + call(word("by_state", step)).text + ")", Level::application};
    }
    case row_distance:
      return call("tau");
    case matrix_product: {
      const std::string left = operand(step.inputs[0], Level::product);
      return {left + " @ " + operand(step.inputs[1], Level::application), Level::product};
    }
    case spread:
      if (!from.empty() && from[0] != step.shape[0]) return call(word("by_choice", step));
      operand(step.inputs[0]);
      return terms_.at(step.inputs[0]);
    case transpose:
      return call("transpose");
    case diagonal:
      if (inside(step.inputs[0], spread)) return {word("I", step)};
      return call(from.size() == 2 ? "diagonal" : "diag");
    default:
      refuse("theta, which is a logarithm");
  }
}

Wording::Term Wording::by_entry(const Step& step) {
  using enum Primitive;
  const std::size_t first = step.inputs[0];
  const std::size_t last = step.inputs.back();
  const auto negated = [&](std::size_t index) {
    return inside(index, Operation::by_entry, negate);
  };
  const auto largest_of = [&](std::size_t index) { return inside(index, Operation::largest); };
  const auto least_of = [&](std::size_t index) {
    return largest_of(index) ? negated(*largest_of(index)) : std::nullopt;
  };
  const auto infix = [&](const char* sign, std::size_t right, Level level) {
    const std::string left = operand(first, level);
    return Term{
        left + sign + operand(right, level == Level::sum ? Level::product : Level::application),
        level};
  };
  const auto call = [&](std::string text, const std::vector<std::size_t>& inputs) {
    for (const std::size_t input : inputs) text += " " + operand(input);
    return Term{text, Level::application};
  };
  switch (step.primitive) {
    case negate:
      return least_of(first) ? call("min", {*least_of(first)})
                             : Term{"- " + operand(first), Level::sum};
    case add: {
      if (least_of(last) && least_of(last) == largest_of(first))
        return call("span", {*least_of(last)});
      const std::optional<std::size_t> less =
          negated(inside(last, Operation::spread).value_or(last));
      const bool is_plain = less && (program_.steps[*less].shape.empty() || negated(last));
      return is_plain ? infix(" - ", *less, Level::sum) : infix(" + ", last, Level::sum);
    }
    case multiply:
      return infix(" * ", last, Level::product);
    case divide:
      return infix(" / ", last, Level::product);
    case power: {
      const std::string base = call("power", {first}).text;
      return {base + " " + count(inside(last, Operation::spread).value_or(last)),
              Level::application};
    }
    case larger:
      return call("maximum", step.inputs);
    case absolute:
      return call("abs", step.inputs);
    default:
      static const std::map<Primitive, std::string> tests{
          {is_less, "less"}, {is_equal, "equal"}, {choose, "choose"}, {round_down, "floor"}};
      if (!tests.contains(step.primitive)) refuse("a root, a logarithm or an exponential");
      if (setting_.scope == "R")
        refuse("a proof that rounds, or has a comparison inside a formula");
      return call(tests.at(step.primitive), step.inputs);
  }
}

std::string Wording::numeral(const Step& step) {
  const std::optional<Rational> value = step.shape.empty() ? setting_.constant(step) : std::nullopt;
  if (!value || denominator(*value) != 1 || abs(*value) > kLargestCount)
    refuse(fmt::format("a power or a number of steps that is not one whole number up to {}",
                       kLargestCount));
  return *value < 0 ? "(" + value->str() + ")" : value->str();
}

/// Coq recurs on a numeral, so the statement also says that the step equals it.
std::string Wording::count(std::size_t index) {
  std::string text = numeral(program_.steps[index]);
  const std::string own = operand(index);
  if (own.find_first_not_of("(- 0123456789)") != std::string::npos &&
      names_.insert(own + " ==").second) {
    lines_ += fmt::format("  {} == {} /\\\n", own, text);
    tactics_ += "split; [check |].\n";
  }
  return text;
}

std::string Wording::filled(std::string_view text, const Step& about, const std::string& own_name) {
  std::string whole;
  for (std::size_t place = 0; place < text.size();) {
    std::string name;
    if (text[place++] != '$') {
      whole += text[place - 1];
      continue;
    }
    while (place < text.size() && is_in_name(text[place])) name += text[place++];
    whole += name == "X" ? own_name : word(name, about);
  }
  return whole;
}

std::string Wording::word(const std::string& name, const Step& about) {
  if (name == "A") return operand(about.inputs[0]);
  if (name == "N") return count(about.inputs[0]);
  if (name == "T") return numeral(about);
  if (name == "start") return quantity({.shape = {Axis::state}, .name = name});
  if (name != "I" && name != "by_state" && name != "by_choice") {
    Shape shape = find_quantity(name).shape;
    std::ranges::replace(shape, Axis::parameter, Axis::choice);
    return quantity({.operation = Operation::quantity,
                     .shape = shape,
                     .side = about.side,
                     .index = about.index,
                     .name = name});
  }
  if (!names_.insert(name).second) return name;
  if (name == "I") return let(name, fmt::format("identity {}", setting_.layout.states));
  std::vector<std::size_t> counts(setting_.layout.states);
  for (const std::size_t state : setting_.layout.state_of) ++counts[state];
  return let(name, fmt::format("{} [{}]%nat", name == "by_state" ? "grouped" : "repeated",
                               fmt::join(counts, "; ")));
}

std::string Wording::quantity(const Step& asked) {
  Step step = asked;
  const Quantity* known = step.name == "start" ? nullptr : &find_quantity(step.name);
  if (known == nullptr || !known->of_signal) step.index = 0;
  if (known == nullptr || !known->depends_on.policy) step.side.policy = Side::Follows::first;
  if (step.name == "pi" || step.name == "r" || step.name == "r_pi") step.side.second_kernel = false;
  if (quantities_.contains(key_of(step))) return quantities_.at(key_of(step));
  require_words_for(step);
  std::string name = quantities_[key_of(step)] = name_for(step);
  if (setting_.given.contains(step.name)) return let(name, table(step));

  const auto* definition = std::ranges::find(kDefinitions, step.name, &Definition::name);
  const bool is_simple = setting_.has_one_class && !definition->with_one_class.empty();
  const std::string equations =
      filled(is_simple ? definition->with_one_class : definition->equations, step, name);
  std::vector<std::size_t> size;
  for (const Axis axis : step.shape) size.push_back(setting_.layout.length(axis));
  lines_ +=
      fmt::format("  there_is {} of_size [{}] with {},\n", name, fmt::join(size, "; "), equations);
  tactics_ += fmt::format("exists ({}). split; [check | split; [check |]].\n", table(step));
  return name;
}

/// A name of the user's ends in a prime, so it is never a keyword and hides nothing.
std::string Wording::name_for(const Step& step) {
  std::string name = step.name;
  if (name.empty()) {
    name = step.operation == Operation::free_number ? program_.space.numbers[step.index].name
                                                    : step.text;
    std::erase_if(name, [](char letter) { return !is_in_name(letter); });
    name = (name.empty() || std::isalpha(name[0]) == 0 ? "term" : "") + name + "'";
  } else {
    const std::string margin = step.index == 1 ? "c" : fmt::format("c{}", step.index);
    if (step.index > 0) name = name == "r" ? margin : name + "_" + margin;
    if (step.side.policy == Side::Follows::second) name += name == "pi" ? "2" : "_pi2";
    if (step.side.second_kernel) name += "_model2";
  }
  const std::string stem = name;
  for (int copy = 2; !names_.insert(name).second; ++copy) name = fmt::format("{}_{}", stem, copy);
  return name;
}

std::string Wording::table(const Step& step) const {
  const std::vector<std::string> entries = setting_.entries(step);
  if (step.shape.empty()) return fmt::format("Number ({})%{}", entries[0], setting_.scope);
  if (step.shape.size() == 1)
    return fmt::format("vector [{}]%{}", fmt::join(entries, "; "), setting_.scope);
  std::vector<std::string> rows;
  const std::size_t width = setting_.layout.length(step.shape[1]);
  for (std::size_t first = 0; first < entries.size(); first += width)
    rows.push_back(fmt::format("[{}]", fmt::join(std::span(entries).subspan(first, width), "; ")));
  return fmt::format("matrix [\n    {}]%{}", fmt::join(rows, ";\n    "), setting_.scope);
}

std::string Wording::let(const std::string& name, const std::string& value) {
  lines_ += fmt::format("  let {} := {} in\n", name, value);
  tactics_ += "intro.\n";
  return name;
}

}  // namespace unichain::coq
