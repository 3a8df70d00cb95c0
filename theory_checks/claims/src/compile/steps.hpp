#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "program.hpp"
#include "unichain/language/syntax.hpp"

namespace unichain {

/// Appends steps to a program, and checks their shapes. `at` is the operator or the function that
/// an error points to.
class StepWriter {
 public:
  using Index = std::size_t;

  explicit StepWriter(std::vector<Step>& steps) : steps_(steps) {}

  const Step& operator[](Index index) const { return steps_[index]; }
  /// An equal step that is already there is used again.
  Index add(Step step);
  /// Has a counterexample show it, under the first name that it is given.
  Index named(Index index, const Expression& spelling);
  std::vector<Index> ancestry(Index left, Index right) const;

  Index constant(const Rational& value);
  Index unary(Primitive primitive, Index input);
  Index negated(Index input);
  Index binary(Primitive primitive, Index left, Index right, const Expression& at);
  /// The two, spread to one shape.
  std::pair<Index, Index> matched(Index left, Index right, const Expression& at);
  Index identity_matrix();

  static const std::vector<std::string>& function_names();
  /// An operator or a function.
  Index called(const Expression& at, const std::vector<Index>& arguments);

 private:
  struct Rules;

  Shape common_shape(const std::vector<Index>& inputs, const Expression& at) const;
  void require_one_reading(const std::vector<Index>& arguments, const Expression& at) const;
  Index total_variation(Index left, Index right, const Expression& at);
  Index by_entry(Primitive primitive, std::vector<Index> inputs, const Expression& at);
  Index of_numbers(const Expression& at, const std::vector<Index>& arguments);
  Index spread(Index input, const Shape& shape);
  Index matrix_product(Index left, Index right, const Expression& at);
  Index over_all(Operation operation, Index input);
  Index over_rows(Operation operation, Index input, const Expression& at);
  Index largest(Index input);
  Index least(Index input);
  Index of_signal(std::string_view quantity, const Step& signal);
  Index of_square(Operation operation, Index input, const Expression& at);
  Index of_array(const Expression& at, Index x);

  std::vector<Step>& steps_;
  std::map<std::string, Index> known_;
};

/// Such as "an array by state × action".
std::string shape_words(const Shape& shape);

}  // namespace unichain
