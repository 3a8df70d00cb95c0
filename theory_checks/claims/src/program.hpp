#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "unichain/engine/search.hpp"
#include "unichain/exact/quantities.hpp"
#include "unichain/language/functions.hpp"

namespace unichain {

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
  const Quantity* quantity = nullptr;
  Side side;
  /// The signal of a quantity, or the place of a free number.
  std::size_t index = 0;
  /// How the claim spells it, when a counterexample should show it.
  std::string text;
  std::string latex;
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

std::string_view to_string(Structure structure);

/// The ends of a free number's range, where they are plain fractions.
struct ExactRange {
  std::optional<Rational> low;
  std::optional<Rational> high;
};

/// A claim as straight-line code, with no step twice.
struct Program {
  std::vector<Step> steps;
  std::vector<Structure> structures;
  /// They include the ends of the ranges, which `space` holds only as doubles.
  std::vector<Assertion> hypotheses;
  std::vector<Assertion> conclusions;
  SearchSpace space;
  /// One for each of the space's numbers.
  std::vector<ExactRange> ranges;
  /// The chains of which it speaks.
  std::vector<Side> sides;
  /// It names an optimum or a supremum.
  bool names_every_policy = false;
  std::string source;

  bool assumes(Structure structure) const;
};

/// Throws LanguageError.
Program compile_claim(std::string_view text);

}  // namespace unichain
