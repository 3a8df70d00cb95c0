#include "compile/steps.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace unichain {
namespace {

constexpr auto kArrayFunctions = std::to_array<std::string_view>(
    {"span", "sum", "norm1", "norm2", "tv", "count", "row_sum", "row_max", "row_min", "transpose",
     "trace", "diag", "tau", "each_row", "each_column", "entry_pow"});

/// A number spreads over anything, and a vector over a table's rows.
bool spreads_to(const Shape& from, const Shape& to) {
  if (from.empty() || from == to) return true;
  if (from.size() > 1 || to.empty()) return false;
  return from[0] == to[0] || (from[0] == Axis::state && to[0] == Axis::choice);
}

bool is_square(const Shape& shape) { return shape.size() == 2 && shape[0] == shape[1]; }

/// The vector would spread over the table's rows, and could as well be meant for its columns.
bool fits_both_ways(const Shape& vector, const Shape& table) {
  return vector.size() == 1 && table.size() == 2 && spreads_to(vector, table) &&
         spreads_to(vector, {table[1]});
}

bool is_a_signal(const Step& step) {
  return step.quantity != nullptr && step.quantity->name == "r";
}

}  // namespace

std::string shape_words(const Shape& shape) {
  if (shape.empty()) return "a number";
  return (shape.size() == 1 ? "an array by " : "a matrix by ") + to_string(shape);
}

StepWriter::Index StepWriter::add(Step step) {
  const std::string key =
      fmt::format("{} {} {} {} {} {} {} {} {}", static_cast<int>(step.operation),
                  static_cast<int>(step.primitive), to_string(step.shape),
                  fmt::join(step.inputs, ","), step.constant.str(), fmt::ptr(step.quantity),
                  static_cast<int>(step.side.policy), step.side.second_kernel, step.index);
  const auto [place, is_new] = known_.try_emplace(key, steps_.size());
  if (is_new) steps_.push_back(std::move(step));
  return place->second;
}

StepWriter::Index StepWriter::named(Index index, const Expression& spelling) {
  if (Step& step = steps_[index]; step.text.empty() && step.operation != Operation::constant) {
    step.text = to_text(spelling);
    step.latex = to_latex(spelling);
  }
  return index;
}

std::vector<StepWriter::Index> StepWriter::ancestry(Index left, Index right) const {
  std::vector<bool> is_needed(std::max(left, right) + 1);
  is_needed[left] = is_needed[right] = true;
  std::vector<Index> needed;
  for (Index index = is_needed.size(); index-- > 0;) {
    if (!is_needed[index]) continue;
    needed.push_back(index);
    for (const Index input : steps_[index].inputs) is_needed[input] = true;
  }
  std::ranges::reverse(needed);
  return needed;
}

StepWriter::Index StepWriter::constant(const Rational& value) {
  return add({.constant = value, .rounded_constant = nearest_double(value)});
}

StepWriter::Index StepWriter::unary(Primitive primitive, Index input) {
  return add({Operation::by_entry, steps_[input].shape, {input}, primitive});
}

StepWriter::Index StepWriter::negated(Index input) {
  return steps_[input].primitive == Primitive::negate ? steps_[input].inputs[0]
                                                      : unary(Primitive::negate, input);
}

StepWriter::Index StepWriter::spread(Index input, const Shape& shape) {
  return steps_[input].shape == shape ? input : add({Operation::spread, shape, {input}});
}

Shape StepWriter::common_shape(const std::vector<Index>& inputs, const Expression& at) const {
  Shape common;
  for (const Index input : inputs) {
    const Shape& own = steps_[input].shape;
    if (spreads_to(common, own)) {
      common = own;
    } else if (!spreads_to(own, common)) {
      throw LanguageError(
          at.offset,
          fmt::format("the shapes do not fit: {} has {} on the left, and {} on the right", at.text,
                      shape_words(common), shape_words(own)));
    }
  }
  for (const Index input : inputs) {
    if (!fits_both_ways(steps_[input].shape, common) || (at.text == "*" && input == inputs[0]))
      continue;
    throw LanguageError(
        at.offset,
        fmt::format("{} has a vector v and {}, so v could go with its rows or its columns; {}{}",
                    at.text, shape_words(common),
                    is_square(common)
                        ? "write each_row(v) for v(j) at (i, j), or each_column(v) for v(i)"
                        : "write P_sa @ each_row(v) for v at the next state, or v + 0 * pi for v "
                          "at this one",
                    at.text == "*" ? "; v * A scales the rows, and A @ v is the product" : ""));
  }
  return common;
}

/// Refuses what mathematics reads as a function of a matrix, and not of its entries.
void StepWriter::require_one_reading(const std::vector<Index>& arguments,
                                     const Expression& at) const {
  const std::string& name = at.text;
  const auto is_matrix = [&](Index input) { return is_square(steps_[input].shape); };
  const auto refuse = [&](std::string_view advice) {
    throw LanguageError(at.offset,
                        fmt::format("{} of a matrix could mean two things: {}", name, advice));
  };
  if ((name == "^" || name == "pow") && std::ranges::any_of(arguments, is_matrix))
    refuse(
        "write P_t(t) or A @ A for a power of the matrix, and entry_pow(A, k) for that of each "
        "entry; there is no inverse yet");
  if (name == "/" && steps_[arguments[0]].shape.empty() && is_matrix(arguments[1]))
    refuse("write entry_pow(A, -1) for the reciprocal of each entry; there is no inverse yet");
  if (name == "exp" && is_matrix(arguments[0]))
    refuse("write entry_pow(exp(1), A) for each entry; there is no matrix exponential");
  if ((name == "norm1" || name == "norm2") && steps_[arguments[0]].shape.size() == 2)
    refuse(
        "write max(row_sum(abs(A))) for the largest row, and sum(abs(A)) or sqrt(sum(A * A)) over "
        "all entries");
}

std::pair<StepWriter::Index, StepWriter::Index> StepWriter::matched(Index left, Index right,
                                                                    const Expression& at) {
  const Shape shape = common_shape({left, right}, at);
  return {spread(left, shape), spread(right, shape)};
}

StepWriter::Index StepWriter::by_entry(Primitive primitive, std::vector<Index> inputs,
                                       const Expression& at) {
  const Shape shape = common_shape(inputs, at);
  for (Index& input : inputs) input = spread(input, shape);
  return add({Operation::by_entry, shape, std::move(inputs), primitive});
}

StepWriter::Index StepWriter::binary(Primitive primitive, Index left, Index right,
                                     const Expression& at) {
  return by_entry(primitive, {left, right}, at);
}

StepWriter::Index StepWriter::matrix_product(Index left, Index right, const Expression& at) {
  Shape shape = steps_[left].shape;
  const Shape second = steps_[right].shape;
  if (shape.empty() || second.empty() || shape.back() != second.front()) {
    throw LanguageError(at.offset,
                        fmt::format("the shapes do not fit: @ cannot multiply {} with {}; for a "
                                    "mean over the actions, write row_sum(pi * x)",
                                    shape_words(shape), shape_words(second)));
  }
  shape.pop_back();
  shape.insert(shape.end(), second.begin() + 1, second.end());
  return add({Operation::matrix_product, shape, {left, right}});
}

StepWriter::Index StepWriter::identity_matrix() {
  return add(
      {Operation::diagonal, {Axis::state, Axis::state}, {spread(constant(1), {Axis::state})}});
}

StepWriter::Index StepWriter::over_all(Operation operation, Index input) {
  return steps_[input].shape.empty() ? input : add({operation, {}, {input}});
}

StepWriter::Index StepWriter::over_rows(Operation operation, Index input, const Expression& at) {
  const Shape shape = steps_[input].shape;
  if (shape.size() == 2) return add({operation, {shape[0]}, {input}});
  if (shape == Shape{Axis::choice}) return add({operation, {Axis::state}, {input}});
  throw LanguageError(at.offset, fmt::format("{} needs a table with rows, and got {}", at.text,
                                             shape_words(shape)));
}

StepWriter::Index StepWriter::of_signal(std::string_view quantity, const Step& signal) {
  return add({.operation = Operation::quantity,
              .quantity = &find_quantity(quantity),
              .index = signal.index});
}

// A signal's extremes become quantities, which a proof can treat for any number of actions.
StepWriter::Index StepWriter::largest(Index input) {
  if (is_a_signal(steps_[input])) return of_signal("max_r", steps_[input]);
  if (steps_[input].primitive != Primitive::absolute ||
      !is_a_signal(steps_[steps_[input].inputs[0]]))
    return over_all(Operation::largest, input);
  const Index signal = steps_[input].inputs[0];
  const Index high = largest(signal);
  return add({Operation::by_entry, {}, {high, negated(least(signal))}, Primitive::larger});
}

StepWriter::Index StepWriter::least(Index input) {
  if (is_a_signal(steps_[input])) return of_signal("min_r", steps_[input]);
  return negated(over_all(Operation::largest, negated(input)));
}

StepWriter::Index StepWriter::of_square(Operation operation, Index input, const Expression& at) {
  const Shape shape = steps_[input].shape;
  if (shape.size() != 2 || shape[0] != shape[1]) {
    throw LanguageError(at.offset, fmt::format("{} needs a square matrix, and got {}", at.text,
                                               shape_words(shape)));
  }
  return add({operation,
              Shape(operation == Operation::transpose  ? 2
                    : operation == Operation::diagonal ? 1
                                                       : 0,
                    shape[0]),
              {input}});
}

const std::vector<std::string>& StepWriter::function_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all = unichain::function_names();
    all.insert(all.end(), kArrayFunctions.begin(), kArrayFunctions.end());
    return all;
  }();
  return names;
}

struct StepWriter::Rules {
  Index numeral(std::string_view text) const { return writer.constant(written_fraction(text)); }

  Index primitive(const Function& function, const std::vector<Index>& inputs) const {
    if (function.primitive == Primitive::negate) return writer.negated(inputs[0]);
    if (function.primitive != Primitive::logarithm_to_base)
      return writer.by_entry(function.primitive, inputs, at);
    const Index of_base = writer.unary(Primitive::logarithm, inputs[1]);
    return writer.binary(Primitive::divide, writer.unary(Primitive::logarithm, inputs[0]), of_base,
                         at);
  }

  StepWriter& writer;
  const Expression& at;
};

StepWriter::Index StepWriter::of_numbers(const Expression& at,
                                         const std::vector<Index>& arguments) {
  const Function& function = function_of(at);
  // A definition may swap the sides, which an error must not.
  common_shape(arguments, at);
  if (function.arguments != Function::kAnyCount)
    return value_by_primitives(function, arguments, Rules{*this, at});
  Index result = arguments[0];
  for (const Index next : std::span(arguments).subspan(1))
    result = value_by_primitives(function, std::vector{result, next}, Rules{*this, at});
  return result;
}

StepWriter::Index StepWriter::of_array(const Expression& at, Index x) {
  const std::string& name = at.text;
  const Shape shape = steps_[x].shape;
  if (name == "max") return largest(x);
  if (name == "min") return least(x);
  if (name == "span" && is_a_signal(steps_[x])) return of_signal("span_r", steps_[x]);
  if (name == "span") {
    const Index high = largest(x);
    return binary(Primitive::add, high, negated(least(x)), at);
  }
  if (name == "sum" || name == "count") return over_all(Operation::sum, x);
  if (name == "norm1") return over_all(Operation::sum, unary(Primitive::absolute, x));
  if (name == "norm2")
    return unary(Primitive::square_root,
                 over_all(Operation::sum, binary(Primitive::power, x, constant(2), at)));
  if (name == "tv") {
    const bool has_rows = shape.size() == 2 || shape == Shape{Axis::choice};
    const Index gaps = unary(Primitive::absolute, x);
    const Index total =
        has_rows ? over_rows(Operation::row_sum, gaps, at) : over_all(Operation::sum, gaps);
    return binary(Primitive::divide, total, constant(2), at);
  }
  if (name == "each_row" || name == "each_column") {
    if (shape.size() != 1)
      throw LanguageError(at.offset,
                          fmt::format("{} needs a vector, and got {}", name, shape_words(shape)));
    const Index columns = spread(x, {shape[0], shape[0]});
    return name == "each_row" ? of_square(Operation::transpose, columns, at) : columns;
  }
  if (name == "row_sum") return over_rows(Operation::row_sum, x, at);
  if (name == "row_max") return over_rows(Operation::row_largest, x, at);
  if (name == "row_min") return negated(over_rows(Operation::row_largest, negated(x), at));
  if (name == "transpose") return of_square(Operation::transpose, x, at);
  if (name == "tau") return of_square(Operation::row_distance, x, at);
  if (name == "trace") return over_all(Operation::sum, of_square(Operation::diagonal, x, at));
  return shape.size() == 1 ? add({Operation::diagonal, {shape[0], shape[0]}, {x}})
                           : of_square(Operation::diagonal, x, at);
}

/// A law is held against each row of a table.
StepWriter::Index StepWriter::total_variation(Index left, Index right, const Expression& at) {
  if (steps_[left].shape.size() < steps_[right].shape.size()) std::swap(left, right);
  const Shape table = steps_[left].shape;
  const Shape law = steps_[right].shape;
  if (table.size() == 2 && law == Shape{table[1]}) {
    right = is_square(table)
                ? of_square(Operation::transpose, spread(right, table), at)
                : matrix_product(spread(constant(1), table),
                                 add({Operation::diagonal, {law[0], law[0]}, {right}}), at);
  } else if (!law.empty() && law != table) {
    throw LanguageError(
        at.offset,
        fmt::format("the shapes do not fit: tv needs laws over one set, and got {} and {}",
                    shape_words(table), shape_words(law)));
  }
  return of_array(at, binary(Primitive::add, left, negated(right), at));
}

StepWriter::Index StepWriter::called(const Expression& at, const std::vector<Index>& arguments) {
  require_one_reading(arguments, at);
  if (at.text == "@") return matrix_product(arguments[0], arguments[1], at);
  const bool is_extreme = (at.text == "min" || at.text == "max") && arguments.size() == 1;
  if (!is_extreme && std::ranges::count(kArrayFunctions, at.text) == 0)
    return of_numbers(at, arguments);
  const bool takes_two = at.text == "tv" || at.text == "entry_pow";
  if (arguments.size() != (takes_two ? 2U : 1U))
    throw LanguageError(at.offset, fmt::format("{} takes {}", at.text,
                                               takes_two ? "two arguments" : "one argument"));
  if (at.text == "tv") return total_variation(arguments[0], arguments[1], at);
  if (takes_two) return by_entry(Primitive::power, arguments, at);
  const Index result = of_array(at, arguments[0]);
  return steps_[result].operation == Operation::quantity ? named(result, at) : result;
}

}  // namespace unichain
