#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "unichain/language/syntax.hpp"
#include "unichain/model/number.hpp"

namespace unichain {

/// A constant or a formula.
struct Definition {
  enum class Kind { formula, whole, real, truth };

  Kind kind = Kind::formula;
  /// None for a constant that the file leaves open.
  std::optional<Expression> value;
};
using Definitions = std::map<std::string, Definition>;
using Renaming = std::map<std::string, std::string>;

/// A place among the values that an expression is evaluated on.
struct Slot {
  std::size_t index = 0;
  bool is_truth = false;
};

/// Expressions of the PRISM language, compiled. Truth is 1 or 0.
class Expressions {
 public:
  using Handle = std::uint32_t;
  using SlotLookup = std::function<std::optional<Slot>(const std::string&)>;

  /// A slot hides a definition of its name. With `mixes_types`, a truth may be used as a number and
  /// a number as a truth. It refers to the definitions.
  Expressions(const Definitions& definitions, SlotLookup slots, bool mixes_types = false);

  /// Constants are folded without rounding. These throw LanguageError.
  Handle number(const Expression& expression, const Renaming& renaming = {});
  Handle truth(const Expression& expression, const Renaming& renaming = {});
  /// Throws unless it names no slot.
  double constant(Handle handle, const Expression& at) const;
  /// One more than the highest slot that it reads.
  std::size_t slots_needed(Handle handle) const { return nodes_[handle].slots_needed; }
  /// The slot that it reads, if it reads exactly one.
  std::optional<std::size_t> only_slot(Handle handle) const;
  /// The terms that a condition joins with &.
  std::vector<Handle> conjuncts(Handle handle) const;

  /// For a double or a Number. Fractions that meet a logarithm or a root throw InputError.
  template <class Value>
  Value evaluate(Handle handle, const Value* slots) const;

 private:
  enum class Operator : std::uint8_t {
    constant,
    slot,
    negate,
    deny,
    add,
    subtract,
    multiply,
    divide,
    less,
    at_most,
    equal,
    unequal,
    both,
    either,
    choose,
    least,
    most,
    floor,
    ceil,
    round,
    power,
    modulo,
    logarithm,
  };
  struct Node {
    Operator op = Operator::constant;
    bool is_truth = false;
    std::array<Handle, 3> operands{};
    Number value;
    std::size_t slots_needed = 0;
    std::size_t lowest_slot = SIZE_MAX;
    /// Of the tree that it stands for, with its formulas written out.
    double size = 1;
    std::size_t depth = 1;
  };

  Handle compile(const Expression& expression, const Renaming& renaming);
  Handle typed(const Expression& expression, const Renaming& renaming, bool is_truth);
  Handle of_name(const Expression& name, const Renaming& renaming);
  Handle of_definition(const std::string& name, const Expression& at, const Renaming& renaming);
  Handle of_call(const Expression& call, const Renaming& renaming);
  Handle of_operation(const Expression& operation, const Renaming& renaming);
  Handle add_constant(const Number& value, bool is_truth);
  Handle add(Operator op, bool is_truth, const std::vector<Handle>& operands, const Expression& at);

  const Definitions& definitions_;
  SlotLookup slots_;
  bool mixes_types_;
  std::vector<Node> nodes_;
  std::map<std::pair<std::string, Renaming>, Handle> expanded_;
  std::set<std::string> expanding_;
  std::size_t nesting_ = 0;
};

}  // namespace unichain
