#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "unichain/language/functions.hpp"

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

/// Doubles hold every whole number up to twice this.
inline constexpr double kLargestExactWhole = 0x1p52;

/// A place among the values that an expression is evaluated on.
struct Slot {
  std::size_t index = 0;
  bool is_truth = false;
  /// For one that holds only whole numbers: their largest size.
  double largest_whole = HUGE_VAL;
};

/// The whole values that a condition leaves to one slot.
struct SlotRange {
  std::size_t slot = 0;
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
};

/// Expressions in numbers, compiled: those of the PRISM language, of signals and of settings.
class Expressions {
 public:
  using Handle = std::uint32_t;
  using SlotLookup = std::function<std::optional<Slot>(const std::string&)>;

  /// A slot hides a definition of its name. With `mixes_types`, a truth may be used as a number and
  /// a number as a truth, and comparisons may form a chain. It refers to the definitions.
  Expressions(const Definitions& definitions, SlotLookup slots, bool mixes_types = false);
  virtual ~Expressions() = default;

  // These throw LanguageError.
  Handle number(const Expression& expression, const Renaming& renaming = {});
  Handle truth(const Expression& expression, const Renaming& renaming = {});
  /// Throws unless it names no slot and has a value.
  double constant(Handle handle, const Expression& at) const;
  /// One more than the highest slot that it reads.
  std::size_t slots_needed(Handle handle) const { return nodes_[handle].slots_needed; }
  std::size_t lowest_slot(Handle handle) const { return nodes_[handle].lowest_slot; }
  /// For a condition such as x=3, x<N or !up.
  std::optional<SlotRange> as_range(Handle condition) const;
  /// The terms that a condition joins with &.
  std::vector<Handle> conjuncts(Handle handle) const;

  double evaluate(Handle handle, const double* slots) const;

 protected:
  struct Node {
    /// The last three may leave an operand out.
    enum class Kind : std::uint8_t { constant, slot, unary, binary, both, either, choice };

    Kind kind = Kind::constant;
    bool is_truth = false;
    std::array<Handle, 3> operands{};
    const Function* function = nullptr;
    double value = 0;
    std::size_t slots_needed = 0;
    std::size_t lowest_slot = SIZE_MAX;
    /// Of the tree that it stands for, with its formulas written out.
    std::uint32_t size = 1;
    std::uint32_t depth = 1;
    /// Finite only if its value is always whole, and doubles give it without rounding.
    double largest_whole = HUGE_VAL;
  };

  const Node& node(Handle handle) const { return nodes_[handle]; }
  /// The value of the numeral `at`, or of a new node whose operands are all constants, unless it is
  /// plainly whole. One that is not finite is left to fail where it is used.
  virtual double fold(Handle handle, const Expression& at);
  /// Whether a folded value is exactly that whole number.
  virtual bool is_whole(Handle /*folded*/) const { return false; }

 private:
  Handle compile(const Expression& expression, const Renaming& renaming);
  Handle typed(const Expression& expression, const Renaming& renaming, bool is_truth);
  Handle of_name(const Expression& name, const Renaming& renaming);
  Handle of_definition(const std::string& name, const Expression& at, const Renaming& renaming);
  Handle of_function(const Expression& use, const Renaming& renaming);
  Handle of_chain(const Expression& last, const Renaming& renaming);
  Handle append(const Node& node, const Expression& at);
  Handle add_numeral(const Expression& numeral, bool is_truth);
  Handle add(const Function& function, const std::vector<Handle>& operands, const Expression& at);

  const Definitions& definitions_;
  SlotLookup slots_;
  bool mixes_types_;
  std::vector<Node> nodes_;
  std::map<std::pair<std::string, Renaming>, Handle> expanded_;
  std::map<std::string, Handle> numerals_;
  std::set<std::string> expanding_;
  std::size_t nesting_ = 0;
};

/// A variable's value, or nothing for an unknown name.
using VariableLookup = std::function<std::optional<double>(const std::string&)>;
/// It asks only for the variables that the formula names. Throws LanguageError.
double formula_value(const Expression& formula, const VariableLookup& lookup);

}  // namespace unichain
