#pragma once

#include <algorithm>
#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "unichain/claim_checker/shape.hpp"
#include "unichain/language/functions.hpp"
#include "unichain/model/rational.hpp"

namespace unichain {

struct Quantity;

/// One of the chains that a claim can name.
struct Side {
  enum class Follows { first, second, optimum };

  Follows policy = Follows::first;
  bool second_kernel = false;

  auto operator<=>(const Side&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// The language's other operators and functions are written in these.
enum class Operation {
  constant,
  free_number,
  quantity,
  /// θ of a tabular softmax.
  parameters,
  /// A primitive of the language, entry by entry.
  by_entry,
  // Over a whole array, or over each row.
  largest,
  sum,
  row_largest,
  row_sum,
  /// The largest total variation between two rows.
  row_distance,
  matrix_product,
  // These only move entries.
  spread,
  transpose,
  diagonal,
};

/// Computes one array from earlier ones.
struct Step {
  Operation operation = Operation::constant;
  /// Its axes are states, choices or constraints.
  Shape shape;
  std::vector<std::size_t> inputs;
  Primitive primitive = Primitive::none;
  Rational constant;
  double rounded_constant = 0;
  /// For the search. The checker goes by the name.
  const Quantity* quantity = nullptr;
  Side side;
  /// The signal of a quantity, or the place of a free number.
  std::size_t index = 0;
  /// How the claim spells it, when a counterexample should show it.
  std::string text;
  std::string latex;
  /// Of a quantity.
  std::string name = {};
};

/// A comparison of two steps of one shape.
struct Assertion {
  /// `order` is left = O(right).
  enum class Kind { at_most, below, equal, order };

  Kind kind = Kind::at_most;
  std::size_t left = 0;
  std::size_t right = 0;
  /// All the steps that it takes, ascending.
  std::vector<std::size_t> steps;
  std::string text;
  std::string latex;
  /// The two sides, in the order of the claim's text.
  std::vector<std::string> sides;
  std::vector<std::string> sides_latex;
  /// The text has the larger side first.
  bool is_reversed = false;

  /// Given the sign of left − right.
  bool allows(int sign) const {
    return kind == Kind::equal ? sign == 0 : kind == Kind::below ? sign < 0 : sign <= 0;
  }
};

enum class Structure { unichain, irreducible, aperiodic, reversible, communicating };

/// Of a free number. It has the ends that are plain fractions.
struct ExactRange {
  std::optional<Rational> low;
  std::optional<Rational> high;
  bool excludes_low = false;
  bool excludes_high = false;
  bool is_whole = false;
  bool by_state = false;
};

/// A claim as straight-line code, with no step twice.
struct Statement {
  std::vector<Step> steps;
  std::vector<Structure> structures;
  /// They include the ends of the ranges.
  std::vector<Assertion> hypotheses;
  std::vector<Assertion> conclusions;
  std::vector<ExactRange> ranges;
  /// The chains of which it speaks.
  std::vector<Side> sides;
  /// It names an optimum or a supremum.
  bool names_every_policy = false;
  /// Every action has a chance.
  bool is_softmax = false;
  std::size_t least_constraints = 0;
  /// It speaks of all the constraints, however many there are.
  bool sees_constraints = false;

  bool assumes(Structure structure) const { return std::ranges::count(structures, structure) > 0; }
};

}  // namespace unichain
