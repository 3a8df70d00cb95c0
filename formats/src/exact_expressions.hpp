#pragma once

#include <string>
#include <unordered_map>

#include "unichain/language/expressions.hpp"
#include "unichain/model/number.hpp"

namespace unichain {

/// The expressions of a model. Their constants are folded without rounding, so that 1 − 0.9 − 0.1
/// is 0, and they can be evaluated in fractions.
class ExactExpressions final : public Expressions {
 public:
  using Expressions::evaluate;
  using Expressions::Expressions;

  /// Throws InputError for a value that is no fraction, or that rounding would change abruptly.
  Number evaluate(Handle handle, const Number* slots) const;

 private:
  double fold(Handle handle, const Expression& at) override;

  std::unordered_map<Handle, Number> constants_;
  /// For each other constant, why it has no fraction.
  std::unordered_map<Handle, std::string> refusals_;
};

/// With its fraction, so that quotients of it keep theirs.
Number whole_number(double value);

}  // namespace unichain
