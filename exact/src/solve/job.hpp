#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "chain/scalars.hpp"
#include "pricing/end_components.hpp"
#include "unichain/exact/solve.hpp"
#include "unichain/model/scaling.hpp"
#include "unichain/verify/checker.hpp"

namespace unichain {

/// The numbers of a witness that was found in S.
template <class S>
using Held = std::conditional_t<std::is_same_v<S, double>, double, Rational>;

/// What every strategy works on. It refers to its arguments.
class SolveJob {
 public:
  SolveJob(const Problem& as_given, const SolveOptions& asked, const Control& watcher);

  bool is_small() const;
  bool is_tiny() const;
  /// Of the given problem. It is in fractions when they are needed, asked for or cheap.
  Checker checker(bool needs_fractions) const;
  /// Those of `problem`. Throws CostError.
  const RationalProblem& searched_fractions() const;
  /// Whether a search in rationals is likely to take no more than this.
  bool affords_rationals(double operations) const;

  const Problem& given;
  /// The same without its discount.
  const Problem& problem;
  const SolveOptions& options;
  const Control& control;
  EndComponents components;
  std::vector<std::uint32_t> ranks;
  /// Whether infeasibility comes with the range of each constraint, which costs two pricings each.
  bool gives_ranges = true;
  /// Where the search has the optimum so far, in the user's units. The checker has not seen it.
  mutable Range estimate{-HUGE_VAL, HUGE_VAL};

 private:
  SolveJob(const Problem& as_given, std::unique_ptr<const Problem> restarting,
           const SolveOptions& asked, const Control& watcher);
  const RationalProblem& given_fractions() const;

  std::unique_ptr<const Problem> restarting_;
  /// In place of `given`, when its written numbers have no fractions.
  mutable std::optional<Problem> decimals_;
  mutable std::optional<RationalProblem> given_fractions_;
  mutable std::optional<RationalProblem> restarting_fractions_;
};

/// What a strategy leaves for those after it.
struct Leads : SolveLeads {
  /// Once it is known to be positive.
  std::optional<Rational> slater_margin;
  /// The nearest bounds on the optimum that have been proved.
  std::optional<Rational> low;
  std::optional<Rational> high;
};

/// What one strategy came to. Infeasibility, once it is proved, is thrown instead.
struct Outcome {
  std::optional<Solution> solution;
  /// Why there is no solution, or what more digits might still improve in it. Empty when it is
  /// final.
  std::string doubt;
};

}  // namespace unichain
