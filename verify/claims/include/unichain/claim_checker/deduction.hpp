#pragma once

#include <functional>
#include <set>
#include <vector>

#include "unichain/claim_checker/chain.hpp"
#include "unichain/claim_checker/symbolic.hpp"

namespace unichain {

struct ModelCell;
class CellWorld;

struct Atom {
  /// For a maximum. Its facts, from `first_fact` on, say that it is at least each of them.
  std::vector<Symbolic> branches;
  std::size_t first_fact = 0;
  /// For an irrational constant.
  std::optional<Enclosure> value;
  /// For a reciprocal: of what.
  std::optional<Symbolic> divisor;
};

/// What is known of a form, or is to be shown of it.
enum class Sign { at_least_zero, positive, zero };

struct Fact {
  Symbolic form;
  Sign sign = Sign::at_least_zero;
};

/// The first number of a proof's hint. The proofs that a rule needs follow it, in this order.
enum class Rule {
  /// The goal has no atom, and no negative coefficient.
  evident,
  /// atom: the goal holds in the case of each branch of this maximum.
  split,
  /// fact, whether it makes the goal strict; a multiplier. The multiplier has the right sign,
  /// unless
  /// the fact is an equation, and the goal less their product holds.
  use_fact,
  /// A base, and a multiplier that is not negative. The goal less multiplier × base² holds.
  use_square,
  /// variable: the goal is affine in it, and holds at both its ends.
  ends,
  /// fact: the goal times this positive form holds.
  scale,
};

/// Finds the hints for a proof. It may throw BeyondMethod or CostError.
class ProofSearch {
 public:
  virtual ~ProofSearch() = default;

  /// A cell is about to be checked. It says whether the unknowns are V and J, in place of the
  /// rewards.
  virtual Hint unknowns(const ModelCell& cell, const CellWorld& world) = 0;
  /// An entry of the inverse, row by row.
  virtual Hint inverse_entry(const Rows<Symbolic>& matrix, std::size_t entry) = 0;
  /// How to divide by it: 0 for not at all, 1 and the quotient, or else 2 or 3 and a proof that it
  /// is positive or negative.
  virtual Hint way_to_divide(const Symbolic& divisor) = 0;
  /// 1 and then a proof, or 0.
  virtual Hint attempt(const Symbolic& goal, Sign sign) = 0;
  /// What was to follow.
  virtual Hint continuation() = 0;
};
using ProofHints = Hints<ProofSearch>;

/// Atoms, facts and the rules of inference, for the models of one cell. Every denominator is
/// positive on all of them, so each step holds at every one, also where a chance is 0.
class Deduction {
 public:
  /// `can_vanish` is given a polynomial with no negative coefficient.
  Deduction(PolynomialRing& ring, ProofHints& hints,
            std::function<bool(const Polynomial&)> can_vanish)
      : ring_(ring), hints_(hints), can_vanish_(std::move(can_vanish)) {}
  Deduction(const Deduction&) = delete;
  Deduction& operator=(const Deduction&) = delete;

  const std::vector<Atom>& atoms() const { return atoms_; }
  const std::vector<Fact>& facts() const { return facts_; }
  /// By its coefficients alone.
  bool is_evident(const Symbolic& goal, Sign sign) const;
  bool is_positive(const Polynomial& polynomial) const;
  /// None unless it is a constant.
  std::optional<Enclosure> enclosure(const Symbolic& x) const;

  Symbolic form(Quotient quotient);
  Symbolic number(const Rational& value) { return form({ring_.constant(value)}); }
  Symbolic constant(const Enclosure& value);
  Symbolic unknown();
  Symbolic maximum(const Symbolic& a, const Symbolic& b);
  Symbolic inverse_of(const Symbolic& x);
  /// The caller answers for its truth.
  void add_fact(Symbolic form, Sign sign) { facts_.push_back({std::move(form), sign}); }
  /// Reads a hint, and tests that its denominators are positive.
  Symbolic read(const Hint& hint);
  /// Whether the witness proves it. Throws Rejected for a proof that is wrong.
  bool proves(const Symbolic& goal, Sign sign);

 private:
  Symbolic add_atom(Atom atom);
  Hint next() {
    return hints_.next([](ProofSearch& search) { return search.continuation(); });
  }
  void check(Symbolic goal, Sign sign, const Cases& cases, std::size_t depth);

  PolynomialRing& ring_;
  ProofHints& hints_;
  std::function<bool(const Polynomial&)> can_vanish_;
  std::vector<Atom> atoms_;
  std::vector<Fact> facts_;
  std::set<std::size_t> positive_factors_;
};

}  // namespace unichain
