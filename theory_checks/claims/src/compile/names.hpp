#pragma once

#include <map>
#include <optional>
#include <string>

#include "compile/steps.hpp"

namespace unichain {

/// Turns expressions into steps. A name is the user's own, or else a word of the language, or else
/// a quantity.
class NameResolver {
 public:
  using Index = StepWriter::Index;

  explicit NameResolver(StepWriter& writer) : writer_(writer) {}

  void define(const Expression& name, Index step);
  /// A comparison gives 0 or 1 in each entry.
  Index step_of(const Expression& expression);
  /// Whether theta or theta2 was named, so that the policies are softmaxes.
  bool names_parameters() const { return names_parameters_; }
  /// For each step that may have no value, the hypothesis under which it has one.
  const std::map<Index, std::string>& domains() const { return domains_; }

 private:
  Index of_chain(const Expression& last);
  Index of_function(const Expression& call);
  Index of_name(const Expression& name);
  Index of_quantity(const Expression& spelling, const Quantity& quantity, Step step);
  bool selects(const Expression& word, const Quantity& quantity, Step& step);
  Index argument_of(const Quantity& quantity, const Expression& argument);
  const Quantity& quantity_called(const Expression& name) const;

  StepWriter& writer_;
  std::map<std::string, Index> own_;
  std::map<Index, std::string> domains_;
  bool names_parameters_ = false;
};

/// A comparison, or logic that joins some.
bool is_condition(const Expression& expression);

}  // namespace unichain
