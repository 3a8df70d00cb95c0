#include "unichain/exact/solve.hpp"

#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "solve/attempt.hpp"
#include "solve/near_optimum.hpp"
#include "solve/unscaled_margin.hpp"
#include "table/criteria.hpp"
#include "unichain/exact/chain.hpp"
#include "unichain/exact/quantities.hpp"

namespace unichain {
namespace {

/// Tries the strategies from the quickest to the surest, until one leaves no doubt.
class Solver {
 public:
  explicit Solver(const SolveJob& job) : job_(job), leads_{job.options.leads} {}

  Solution run() try {
    if (!job_.options.exact) try_guesses();
    try_more_digits();
    if (job_.options.exact) answer_ = by_elimination<Rational>(*this).solution;
    if (!answer_)
      throw NumericalError("no optimum could be certified" + best_interval() + ": " +
                           join(causes_, "; "));
    add_near_optimum(*answer_);
    answer_->ratio_is_ambiguous = has_ratio(job_.problem) && !job_.given.discount &&
                                  has_ambiguous_ratio(job_.problem, *answer_, job_.options.budget);
    answer_->leads = {std::move(leads_.safest), std::move(leads_.best)};
    return std::move(*answer_);
  } catch (const Cancelled&) {
    const auto [low, high] = job_.estimate;
    if (std::isinf(low) && std::isinf(high)) throw;
    throw Cancelled(fmt::format(
        "the search had the optimum from {:.12g} to {:.12g}, which is not yet checked", low, high));
  }

 private:
  using Strategy = Outcome (*)(Solver&);

  void try_guesses() {
    const SolveMethod method = job_.options.method;
    const bool may_guess =
        method == SolveMethod::automatic && job_.components.states.count == 1 && !job_.problem.per;
    const std::size_t bounds = job_.problem.constraints.size();
    if (may_guess && bounds > kMostExactlyMixed &&
        (bounds > kMostUnpivoted ||
         job_.problem.model->state_count() <= kPivotedStatesPerBound * bounds))
      guess("by the simplex method", [](Solver& own) { return own.in_doubles().by_pivoting(); });
    if (may_guess && leads_.best.empty() && !job_.is_small() && !has_ratio(job_.problem))
      guess("on the likely states",
            [](Solver& own) { return own.in_doubles().on_likely_states(); });
    if (method == SolveMethod::linear_program)
      guess("as one linear program",
            [](Solver& own) { return own.in_doubles().by_linear_program(); });
  }

  void try_more_digits() {
    out_of_range_ = false;
    attempt("in doubles", [](Solver& own) { return own.in_doubles().by_columns(); });
    if (!answer_ && !out_of_range_ && doubles_ && doubles_->evaluator().has_iterated())
      attempt("by elimination alone", by_elimination<double>);
    const bool masses_vanished = doubles_ && doubles_->evaluator().has_widened();
    if (!job_.is_tiny() && (out_of_range_ || masses_vanished) && !(answer_ && answer_->policy))
      attempt("with a wide exponent", by_elimination<Wide>);
    if (job_.options.exact || is_settled_) return;
    if (!job_.is_tiny() && !answer_)
      attempt("refined", [](Solver& own) {
        return Attempt<Precise>(own.job_, own.leads_, false).by_refining();
      });
    if (!job_.is_tiny() && !answer_) attempt("in 160 digits", by_elimination<Precise>);
    if (job_.is_tiny() || !answer_ || settles_edge()) attempt("in rationals", in_rationals);
  }

  /// Only the budget excuses an answer that may miss a bound. Rationals have no rounding, so their
  /// failure shows a fault in the search.
  static Outcome in_rationals(Solver& own) try {
    return by_elimination<Rational>(own);
  } catch (const CostError&) {
    throw;
  } catch (const NumericalError&) {
    if (own.answer_ && !own.answer_->proof->meets_bounds()) own.answer_.reset();
    throw;
  }

  bool settles_edge() const {
    return answer_ && !answer_->proof->meets_bounds() &&
           job_.affords_rationals(kEdgeBudgetShare * job_.options.budget.operations);
  }

  template <class S>
  static Outcome by_elimination(Solver& own) {
    return Attempt<S>(own.job_, own.leads_, false).by_columns();
  }

  /// The failure of a guess says nothing about the digits that the problem needs.
  void guess(std::string_view name, Strategy strategy) {
    if (is_settled_) return;
    Outcome outcome = guarded(strategy);
    if (outcome.solution &&
        (!answer_ || !answer_->proof->meets_bounds() || outcome.solution->proof->meets_bounds()))
      answer_ = std::move(outcome.solution);
    is_settled_ = outcome.doubt.empty();
    causes_.push_back(fmt::format("{}, {}", name, outcome.doubt));
  }
  void attempt(std::string_view name, Strategy strategy) {
    guess(name, strategy);
    lacks_digits_ = true;
  }

  std::string best_interval() const {
    if (!leads_.low && !leads_.high) return "";
    return fmt::format(", though it lies from {} to {}",
                       leads_.low ? double_below(*leads_.low) : -HUGE_VAL,
                       leads_.high ? double_above(*leads_.high) : HUGE_VAL);
  }

  Attempt<double>& in_doubles() {
    if (!doubles_) doubles_.emplace(job_, leads_, true);
    return *doubles_;
  }

  Outcome guarded(Strategy strategy) {
    try {
      return strategy(*this);
    } catch (const RangeExceeded&) {
      out_of_range_ = true;
      return {.doubt = "a value leaves their range"};
    } catch (const CostError& error) {
      // More digits only cost more, so with nothing else to report the budget is the whole cause.
      if (!answer_ && !lacks_digits_) throw;
      return {.doubt = error.what()};
    } catch (const InfeasibleError&) {
      // Rationals are still to give the exact margin.
      if (!job_.options.exact) throw;
      return {};
    } catch (const NumericalError& error) {
      return {.doubt = error.what()};
    }
  }

  void add_near_optimum(Solution& solution) const {
    if (!job_.options.within || solution.policy || job_.components.states.count > 1 ||
        has_ratio(job_.problem) || !(solution.slater_margin.value_or(0) > 0))
      return;
    double gap = *job_.options.within;
    if (gap == 0)
      gap = kUsualNearness *
            measure_averages(job_.problem, solution.mixture, job_.options.budget)[0].size;
    solution.near_optimum = near_optimum(job_, solution, leads_.safest, gap);
  }

  const SolveJob& job_;
  Leads leads_;
  std::optional<Attempt<double>> doubles_;
  bool is_settled_ = false;
  bool out_of_range_ = false;
  bool lacks_digits_ = false;
  std::optional<Solution> answer_;
  std::vector<std::string> causes_;
};

/// Infeasibility comes without the ranges.
Solution solve_tersely(const Problem& problem, const SolveOptions& options,
                       const Control& control) {
  validate(problem);
  require_ordinary(problem, "this solver");
  SolveJob job(problem, options, control);
  job.gives_ranges = false;
  return Solver(job).run();
}

}  // namespace

std::string_view to_string(StationaryOptimum answer) {
  return answer == StationaryOptimum::found  ? "found"
         : answer == StationaryOptimum::none ? "none"
                                             : "unknown";
}

Solution solve(const Problem& problem, const SolveOptions& options, const Control& control) {
  validate(problem);
  if (!(options.within.value_or(0) >= 0)) throw InputError("within must not be negative");
  return Solver({problem, options, control}).run();
}

Solution solve_nearest_feasible(const Problem& problem, const Control& control) try {
  return solve_tersely(problem, {}, control);
} catch (const ProvedInfeasible& infeasible) {
  // A hair more keeps the new bounds off the edge of reach.
  constexpr double kHair = 1e-11;
  const double margin = nearest_double(infeasible.details->slater_margin);
  const std::vector<SignalMap> maps = signal_maps(problem);
  Problem relaxed = problem;
  for (std::size_t k = 0; k < relaxed.constraints.size(); ++k) {
    double& bound = relaxed.constraints[k].bound;
    bound = maps[k + 1].to_user(margin - kHair * (1 + std::abs(bound / maps[k + 1].scale)));
  }
  Solution solution = solve_tersely(relaxed, {}, control);
  solution.slater_margin = margin;
  return solution;
}

Rational unscaled_margin(Problem problem, const SolveOptions& options) try {
  if (problem.constraints.empty()) throw UndefinedError("slater needs a constraint");
  problem.objective = {"0", std::vector<double>(problem.model->choice_count())};
  SolveOptions whole = options;
  whole.method = SolveMethod::column_generation;
  whole.keeps_units = true;
  const Solution solution = solve_tersely(problem, whole, {});
  return solution.exact ? written_fraction(solution.exact->slater_margin.value())
                        : to_rational(solution.slater_margin.value());
} catch (const ProvedInfeasible& infeasible) {
  return infeasible.details->slater_margin;
}

std::optional<std::string> miss_warning(const Problem& problem, const Solution& solution) {
  std::vector<std::string> misses;
  for (std::size_t k = 0; k < problem.constraints.size(); ++k) {
    // The factor keeps two digits from rounding downwards.
    if (const double miss = solution.possible_misses[k]; miss > 0)
      misses.push_back(fmt::format("{} by {:.1e}", to_string(problem.constraints[k]), 1.05 * miss));
  }
  if (misses.empty()) return std::nullopt;
  return "the optimal policy may miss " + join(misses, " and ") +
         ", since that lies at the very edge of reach; solve --exact settles it";
}

std::vector<double> occupancy_of(const Problem& problem, const Solution& solution,
                                 const Budget& budget) {
  const Model& model = *problem.model;
  std::vector<double> occupancy(model.choice_count());
  const auto add = [&](const Policy& policy, double weight) {
    const std::vector<double> law =
        PolicyChain(model, policy, budget).long_run_law(problem.initial);
    for (std::size_t choice = 0; choice < policy.size(); ++choice)
      occupancy[choice] += weight * law[model.state_of(choice)] * policy[choice];
  };
  if (solution.policy) add(*solution.policy, 1);
  for (const WeightedPolicy& part : solution.mixture)
    add(to_policy(model, part.choices), part.probability);
  return occupancy;
}

}  // namespace unichain
