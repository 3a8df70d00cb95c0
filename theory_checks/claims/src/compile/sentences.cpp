#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compile/names.hpp"
#include "compile/wording.hpp"
#include "unichain/language/expressions.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

constexpr std::array<std::string_view, 5> kStructureNames{"unichain", "irreducible", "aperiodic",
                                                          "reversible", "communicating"};
constexpr std::size_t kMostConclusions = 32;
constexpr double kEndless = std::numeric_limits<double>::infinity();

/// The O(b) among the terms of a sum, which is replaced by 0.
std::optional<Expression> take_order(Expression& sum) {
  if (sum.kind == Expression::Kind::call && sum.text == "O" && sum.operands.size() == 1)
    return std::exchange(sum, {Expression::Kind::number, "0", sum.offset}).operands[0];
  if (sum.text != "+" && sum.text != "-") return std::nullopt;
  for (Expression& term : sum.operands) {
    if (std::optional<Expression> order = take_order(term)) return order;
  }
  return std::nullopt;
}

/// None when it names a quantity.
std::optional<double> constant_end(const Expression& end) {
  try {
    return formula_value(end, [](const std::string& name) {
      return name == "inf" ? std::optional(kEndless) : std::nullopt;
    });
  } catch (const LanguageError&) {
    return std::nullopt;
  }
}

std::optional<Rational> fraction_end(const Expression& end) {
  if (end.kind == Expression::Kind::number)
    return parse_ratio(end.text) ? std::optional(written_fraction(end.text)) : std::nullopt;
  if (end.text != "+" && end.text != "-" && end.text != "*" && end.text != "/") return std::nullopt;
  const std::optional<Rational> first = fraction_end(end.operands.front());
  if (!first || end.kind == Expression::Kind::negation) return first ? -*first : first;
  const std::optional<Rational> second = fraction_end(end.operands.back());
  if (!second || (end.text == "/" && *second == 0)) return std::nullopt;
  if (end.text == "+" || end.text == "*")
    return end.text == "+" ? *first + *second : *first * *second;
  return end.text == "/" ? *first / *second : *first - *second;
}

class ClaimCompiler {
 public:
  Program compile(std::string_view text) {
    for (const Sentence& sentence : parse_sentences(text)) {
      if (sentence.kind == Sentence::Kind::source) {
        program_.source = trim(sentence.names[0].text);
      } else if (sentence.kind == Sentence::Kind::range) {
        for (const Expression& name : sentence.names) declare(name, sentence);
      } else if (sentence.kind == Sentence::Kind::definition) {
        define(sentence.names[0], sentence.expressions[0]);
      } else if (sentence.kind == Sentence::Kind::assumption) {
        for (const Expression& hypothesis : sentence.expressions) assume(hypothesis);
      } else {
        conclude(sentence.expressions[0]);
      }
    }
    if (program_.conclusions.empty())
      throw LanguageError(text.size(),
                          "there is nothing to check: add a comparison, such as J <= 1");
    find_space();
    return std::move(program_);
  }

  const NameResolver& names() const { return names_; }

 private:
  using Index = StepWriter::Index;

  void define(const Expression& name, const Expression& value) {
    if (!name.operands.empty()) throw LanguageError(name.offset, "let takes a name with no index");
    names_.define(name, writer_.named(names_.step_of(value), name));
  }

  void declare(const Expression& name, const Sentence& range) {
    if (!name.operands.empty() && name.operands[0].text != "state")
      throw LanguageError(name.operands[0].offset, "the only index is [state]");
    const std::optional<double> low = constant_end(range.expressions[0]);
    const std::optional<double> high = constant_end(range.expressions[1]);
    FreeNumber number{
        name.text,           low.value_or(-kEndless), high.value_or(kEndless), range.excludes_low,
        range.excludes_high, range.is_whole,          !name.operands.empty()};
    const ExactRange ends{fraction_end(range.expressions[0]), fraction_end(range.expressions[1])};
    const auto sharpen = [&](const std::optional<Rational>& end, double& value, auto& exact) {
      if (!end || !std::isfinite(nearest_double(*end))) return;
      value = nearest_double(*end);
      if (!range.is_whole && shortest_decimal(value) != *end) exact = end;
    };
    sharpen(ends.low, number.low, number.exact_low);
    sharpen(ends.high, number.high, number.exact_high);
    if (range.is_whole) number.low = std::ceil(number.low), number.high = std::floor(number.high);
    if (!(number.low < number.high) && !number.holds(number.low))
      throw LanguageError(range.expressions[0].offset, "this range is empty");
    const Expression bare{Expression::Kind::name, name.text, name.offset};
    names_.define(bare, writer_.add({.operation = Operation::free_number,
                                     .shape = number.by_state ? Shape{Axis::state} : Shape{},
                                     .index = program_.space.numbers.size()}));
    program_.space.numbers.push_back(number);
    program_.ranges.push_back(ends);
    const auto bound = [&](const Expression& below, bool is_strict, const Expression& above) {
      add_links({Expression::Kind::operation, is_strict ? "<" : "<=", name.offset, {below, above}},
                program_.hypotheses);
    };
    if (!low || std::isfinite(*low)) bound(range.expressions[0], range.excludes_low, bare);
    if (!high || std::isfinite(*high)) bound(bare, range.excludes_high, range.expressions[1]);
  }

  void assume(const Expression& hypothesis) {
    const auto* structure = std::ranges::find(kStructureNames, hypothesis.text);
    if (hypothesis.kind == Expression::Kind::name && structure != kStructureNames.end()) {
      program_.structures.push_back(static_cast<Structure>(structure - kStructureNames.begin()));
      return;
    }
    if (!is_condition(hypothesis)) {
      throw LanguageError(hypothesis.offset, fmt::format("assume takes a comparison, or one of {}",
                                                         fmt::join(kStructureNames, ", ")));
    }
    if (hypothesis.is_comparison()) return add_links(hypothesis, program_.hypotheses);
    const Expression truth{Expression::Kind::number, "1", hypothesis.offset};
    add_links({Expression::Kind::operation, "==", hypothesis.offset, {hypothesis, truth}},
              program_.hypotheses);
  }

  void conclude(const Expression& comparison) {
    if (!comparison.is_comparison()) {
      const bool is_structure = std::ranges::count(kStructureNames, comparison.text) > 0;
      throw LanguageError(comparison.offset, is_structure
                                                 ? "write: assume " + comparison.text
                                                 : "expected a comparison, with <=, >= or ==");
    }
    add_links(comparison, program_.conclusions);
    if (program_.conclusions.size() > kMostConclusions)
      throw LanguageError(comparison.offset,
                          fmt::format("a claim makes at most {} comparisons", kMostConclusions));
  }

  /// a <= b <= c is two comparisons.
  void add_links(Expression link, std::vector<Assertion>& assertions) {
    if (std::exchange(link.is_chained, false)) {
      add_links(link.operands[0], assertions);
      link.operands[0] = Expression(link.operands[0].operands[1]);
    }
    Assertion assertion{
        .text = to_text(link), .latex = to_latex(link), .is_reversed = link.text[0] == '>'};
    for (const Expression& side : link.operands) {
      assertion.sides.push_back(to_text(side));
      assertion.sides_latex.push_back(to_latex(side));
    }
    const std::optional<Expression> order =
        &assertions == &program_.conclusions ? take_order(link.operands[1]) : std::nullopt;
    const Index left = names_.step_of(link.operands[0]);
    std::tie(assertion.left, assertion.right) =
        writer_.matched(left, names_.step_of(link.operands[1]), link);
    if (assertion.is_reversed) std::swap(assertion.left, assertion.right);
    assertion.kind = link.text == "=="       ? Assertion::Kind::equal
                     : link.text.size() == 1 ? Assertion::Kind::below
                                             : Assertion::Kind::at_most;
    if (order) make_order(assertion, link, *order);
    assertion.steps = writer_.ancestry(assertion.left, assertion.right);
    assertions.push_back(std::move(assertion));
  }

  /// a <= b + O(c) says that a − b is at most a constant times |c|.
  void make_order(Assertion& assertion, const Expression& link, const Expression& order) {
    if (assertion.is_reversed && assertion.sides[1].starts_with("O("))
      throw LanguageError(link.offset, "O(…) bounds from above; write b <= O(a) for a >= Ω(b)");
    Index excess =
        writer_.binary(Primitive::add, assertion.left, writer_.negated(assertion.right), link);
    if (assertion.kind == Assertion::Kind::equal)
      excess = writer_.unary(Primitive::absolute, excess);
    std::tie(assertion.left, assertion.right) =
        writer_.matched(excess, writer_.unary(Primitive::absolute, names_.step_of(order)), link);
    assertion.kind = Assertion::Kind::order;
    assertion.is_reversed = false;
    if (!assertion.sides[1].starts_with("O(")) {
      assertion.sides[0] = "the excess";
      assertion.sides_latex[0] = R"(\mbox{the excess})";
    }
    assertion.sides[1] = to_text(order);
    assertion.sides_latex[1] = to_latex(order);
  }

  void cover(const Step& step) {
    SearchSpace& space = program_.space;
    const Dependence on = step.quantity != nullptr ? step.quantity->depends_on : Dependence();
    const bool of_signal = step.quantity != nullptr && step.quantity->of_signal;
    const bool of_optimum = step.side.policy == Side::Follows::optimum;
    space.actions |= on.actions || step.side.policy != Side::Follows::first ||
                     std::ranges::count(step.shape, Axis::choice) > 0 ||
                     (step.quantity != nullptr && step.quantity->needs.scores);
    space.reward |= on.reward || of_optimum || (of_signal && step.index == 0);
    space.constraints |= on.constraints || of_optimum;
    space.least_constraints =
        std::max<std::size_t>({space.least_constraints, step.index, space.constraints ? 1U : 0U});
    space.full_support |= step.quantity != nullptr && step.quantity->needs.scores;
    space.second_policy |= step.side.policy == Side::Follows::second;
    space.second_kernel |= step.side.second_kernel;
    program_.names_every_policy |= on.every_policy;
    const bool is_of_model = !on.policy && !on.every_policy && !step.side.second_kernel;
    if (!is_of_model && std::ranges::count(program_.sides, step.side) == 0)
      program_.sides.push_back(step.side);
  }

  void find_space() {
    program_.space.full_support = names_.names_parameters();
    program_.space.reversible = program_.assumes(Structure::reversible);
    for (const auto* assertions : {&program_.hypotheses, &program_.conclusions}) {
      for (const Assertion& assertion : *assertions) {
        for (const Index index : assertion.steps) {
          const Step& step = program_.steps[index];
          if (step.quantity != nullptr || step.operation == Operation::parameters) cover(step);
        }
      }
    }
    // A model can communicate while a policy's chain does not.
    program_.space.actions |= program_.assumes(Structure::communicating);
    if (program_.sides.empty()) program_.sides.emplace_back();
  }

  Program program_{.space = {.features = false,
                             .actions = false,
                             .reward = false,
                             .least_constraints = 0,
                             .constraints = false}};
  StepWriter writer_{program_.steps};
  NameResolver names_{writer_};
};

}  // namespace

std::string_view to_string(Structure structure) {
  return kStructureNames.at(static_cast<std::size_t>(structure));
}

Program compile_claim(std::string_view text) {
  Program program = ClaimCompiler().compile(text);
  const SearchSpace& space = program.space;
  for (Step& step : program.steps) {
    if (step.quantity != nullptr) step.name = step.quantity->name;
  }
  for (std::size_t i = 0; i < space.numbers.size(); ++i) {
    const FreeNumber& number = space.numbers[i];
    ExactRange& range = program.ranges[i];
    range = {range.low,       range.high,     number.excludes_low, number.excludes_high,
             number.is_whole, number.by_state};
  }
  program.is_softmax = space.full_support;
  program.least_constraints = space.least_constraints;
  program.sees_constraints = space.constraints;
  return program;
}

std::map<std::size_t, std::string> domains_of_steps(std::string_view text) {
  ClaimCompiler compiler;
  compiler.compile(text);
  return compiler.names().domains();
}

}  // namespace unichain
