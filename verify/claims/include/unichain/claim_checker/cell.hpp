#pragma once

#include <bitset>
#include <map>
#include <vector>

#include "unichain/claim_checker/deduction.hpp"
#include "unichain/claim_checker/interpreter.hpp"

namespace unichain {

/// The models and policies of one size that have one pattern of recurrent classes.
struct ModelCell {
  /// With the first two, the labels are all 1 and say nothing more.
  enum class Pattern { any, one_class, as_labelled };

  Pattern pattern = Pattern::any;
  ClassLabels labels;
  std::size_t start = 0;
  /// With 0 there may be any number, since only each policy's chain and mean rewards are unknowns.
  std::size_t actions = 0;
  std::size_t constraints = 0;
  /// For each state, how many of the first actions may have a chance.
  std::vector<std::size_t> used;
  /// The value of each free number that is whole.
  std::map<std::size_t, Rational> whole_numbers;
};

/// The quantities that a cell gives only if it fixes the number of classes, the transient states or
/// the number of actions. An array by action needs the last too.
inline constexpr std::string_view kNeedClasses =
    "classes d P_limit J J_c V Q Adv grad_J F D kemeny";
inline constexpr std::string_view kNeedTransientStates = "recurrent T_hit C_hit C_tar C hitting";
inline constexpr std::string_view kNeedActions =
    "actions bellman V_opt_steps V_opt_discounted J_opt h_opt";

/// Up to the order of states and actions, every model of that size lies in one of them, unless the
/// statement's structures exclude it. Throws BeyondMethod or CostError.
std::vector<ModelCell> cells_covering(const Statement& statement, std::size_t states,
                                      std::size_t actions, std::size_t constraints);
/// Whether its conclusions tell one action from another.
bool sees_actions(const Statement& statement);

/// A whole cell at once, for the Interpreter. Each transition has an unknown weight that may be 0,
/// and its chance is its share of the row. What it cannot express throws BeyondMethod.
class CellWorld {
 public:
  using Scalar = Symbolic;
  using Number = Symbolic;

  CellWorld(const Statement& statement, const ModelCell& cell, ProofHints& hints,
            const ProofBudget& budget);

  Deduction& deduction() { return deduction_; }
  const Layout& layout() const { return layout_; }
  void afford(std::size_t /*operations*/) const { ring_.afford(0); }
  Symbolic whole(int value) { return number(value); }
  Symbolic constant(const Step& step) { return number(step.constant); }
  /// The same on the whole cell.
  int sign(const Symbolic& x) const;
  static bool is_zero(const Symbolic& x) { return x.terms.empty(); }
  Symbolic floor(const Symbolic& x);
  static std::optional<std::int64_t> as_whole(const Symbolic& x);
  std::vector<Symbolic> free_number(std::size_t index);
  [[noreturn]] static std::vector<Symbolic> parameters(const Side& side);
  std::vector<Extended<Symbolic>> quantity(const Step& step, const std::vector<Symbolic>& argument);

  // For a Chain.
  Symbolic number(const Rational& value) { return deduction_.number(value); }
  const Symbolic& discount(const Symbolic& gamma);
  static std::size_t step_count(const Symbolic& steps);
  void spend(const std::vector<Symbolic>& /*computed*/) const { ring_.afford(0); }
  std::vector<Symbolic> solution(const Rows<Symbolic>& matrix, const std::vector<Symbolic>& right,
                                 bool is_transposed);

  /// Each of the laws that the cell's unknowns make up, for a search to mix by.
  std::vector<std::vector<Symbolic>> laws() const;

 private:
  using Variables = std::bitset<kMostUnknowns>;
  /// For each term of a polynomial, the variables in it.
  using Support = std::vector<Variables>;
  using Symbolics = std::vector<Symbolic>;

  Symbolic weight(bool may_be_zero = true);
  Symbolic between(const Symbolic& low, const Symbolic& high, bool excludes_low = false,
                   bool excludes_high = false);
  Symbolics in_proportion(Symbolics weights);
  const Rows<Symbolic>& moves(Side side);
  const Symbolics& policy(Side::Follows which);
  /// Only of such a chain are the structures assumed.
  bool is_named(const Side& side) const;
  void add_chain(const Side& side);
  Chain<CellWorld>& chain(const Side& side);
  const Symbolics& extremes(std::size_t g);
  const Symbolics& signal(const Side& side, std::size_t g);

  static Support support_of(const Polynomial& polynomial);
  bool allows(const Variables& zeros) const;
  bool can_vanish(const Polynomial& polynomial, std::size_t unit = 0) const;
  bool can_lose_all(const Support& terms, const Variables& zeros, Variables kept) const;

  std::optional<Symbolics> optimum(const Step& step, const Symbolics& argument);
  Symbolics discounted_optimum(const Side& side, const Symbolic& gamma);
  const Symbolics& gain_and_bias(const Side& side);
  const Symbolics& constrained_optimum(bool second_kernel);
  const Symbolic& slater_margin(bool second_kernel);
  Symbolics margins(const Side& side);
  /// The chains on that kernel whose averages the cell gives.
  std::vector<Side> named_with(bool second_kernel) const;

  const Statement& statement_;
  const ModelCell& cell_;
  ProofHints& hints_;
  PolynomialRing ring_;
  Deduction deduction_;
  Layout layout_;
  bool by_values_ = false;

  Variables never_zero_;
  /// For each variable in [0, 1], whether it excludes 0 and whether it excludes 1.
  std::vector<std::pair<bool, bool>> excluded_ends_;
  /// Each of these sums of weights is positive.
  std::vector<Support> totals_;
  /// Each graph has a support for each pair of states, which is empty where there is no edge.
  std::vector<std::vector<Support>> chain_graphs_;
  std::vector<std::vector<Support>> communicating_graphs_;

  std::map<Side, Rows<Symbolic>> moves_;
  /// Of the first kernel's weights, by choice.
  Symbolics row_totals_;
  std::map<Side::Follows, Symbolics> policies_;
  std::map<Side, Chain<CellWorld>> chains_;
  std::map<std::size_t, Symbolics> extremes_;
  std::map<std::pair<Side::Follows, std::size_t>, Symbolics> signals_;
  std::vector<std::pair<Rows<Symbolic>, Symbolics>> inverses_;
  std::map<bool, Symbolics> free_optima_;
  std::map<bool, Symbolic> slater_margins_;
  std::map<bool, Symbolics> constrained_optima_;
};

}  // namespace unichain
