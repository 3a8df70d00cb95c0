#include "unichain/exact/solve.hpp"

#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "ratios/ratios.hpp"
#include "solve/attempt.hpp"
#include "solve/in_rationals.hpp"
#include "solve/near_optimum.hpp"
#include "solve/unscaled_margin.hpp"
#include "unichain/exact/chain.hpp"
#include "unichain/exact/quantities.hpp"

namespace unichain {
namespace {

/// Tries the strategies from the quickest to the surest, until one leaves no doubt.
class Solver {
 public:
  explicit Solver(const SolveJob& job) : job_(job), model_(*job.problem.model) {}

  Solution run() {
    try_guesses();
    try_more_digits();
    if (job_.options.exact)
      answer_ = solve_in_rationals(job_, rational_problem(job_.problem), leads_);
    if (!answer_) throw NumericalError("no optimum could be certified: " + join(causes_, "; "));
    add_near_optimum(*answer_);
    return std::move(*answer_);
  }

 private:
  using Strategy = Outcome (*)(Solver&);

  void try_guesses() {
    const SolveMethod method = job_.options.method;
    const bool may_guess = method == SolveMethod::automatic && job_.components.states.count == 1;
    if (may_guess && !job_.options.exact && job_.problem.constraints.size() > kMostExactlyMixed)
      guess("by the simplex method", [](Solver& own) { return own.in_doubles().by_pivoting(); });
    if (may_guess && !is_small())
      guess("on the likely states",
            [](Solver& own) { return own.in_doubles().on_likely_states(); });
    if (method == SolveMethod::linear_program)
      guess("as one linear program",
            [](Solver& own) { return own.in_doubles().by_linear_program(); });
  }

  void try_more_digits() {
    if (!out_of_range_)
      attempt("in doubles", [](Solver& own) { return own.in_doubles().by_columns(); });
    if (!answer_ && doubles_ && doubles_->evaluator().has_iterated())
      attempt("by elimination alone", by_elimination<double>);
    const bool masses_vanished = doubles_ && doubles_->evaluator().has_widened();
    if (!is_tiny() && (out_of_range_ || masses_vanished) && !(answer_ && answer_->policy))
      attempt("with a wide exponent", by_elimination<Wide>);
    // An exact answer needs the earlier strategies only for their leads.
    if (job_.options.exact) return;
    if (!is_tiny() && (is_small() || !answer_)) attempt("in 160 digits", by_elimination<Precise>);
    if (is_tiny() || !answer_) attempt("in rationals", in_rationals);
  }

  template <class S>
  static Outcome by_elimination(Solver& own) {
    return Attempt<S>(own.job_, own.leads_, false).by_columns();
  }
  static Outcome in_rationals(Solver& own) {
    return {solve_in_rationals(own.job_, likeliest_rational_problem(own.job_.problem), own.leads_)};
  }

  /// The failure of a guess says nothing about the digits that the problem needs.
  void guess(std::string_view name, Strategy strategy) {
    if (is_settled_) return;
    Outcome outcome = guarded(strategy);
    if (outcome.solution) answer_ = std::move(outcome.solution);
    is_settled_ = outcome.doubt.empty();
    causes_.push_back(fmt::format("{}, {}", name, outcome.doubt));
  }
  void attempt(std::string_view name, Strategy strategy) {
    guess(name, strategy);
    lacks_digits_ = true;
  }

  bool is_small() const { return model_.transition_count() <= kMostRecheckedTransitions; }
  bool is_tiny() const { return is_small() && model_.state_count() <= kMostRecheckedStates; }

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
      // Within rounding of the edge, the exact numbers may differ, and give an exact range.
      if (!job_.options.exact) throw;
      return {};
    } catch (const NumericalError& error) {
      return {.doubt = error.what()};
    }
  }

  void add_near_optimum(Solution& solution) const {
    if (!job_.options.within || solution.policy || job_.components.states.count > 1 ||
        !(solution.slater_margin.value_or(0) > 0))
      return;
    double gap = *job_.options.within;
    if (gap == 0)
      gap = kUsualNearness *
            measure_averages(job_.problem, solution.mixture, job_.options.budget)[0].size;
    solution.near_optimum = near_optimum(job_, solution, leads_.safest, gap);
  }

  const SolveJob& job_;
  const Model& model_;
  Leads leads_;
  std::optional<Attempt<double>> doubles_;
  bool is_settled_ = false;
  bool out_of_range_ = false;
  bool lacks_digits_ = false;
  std::optional<Solution> answer_;
  std::vector<std::string> causes_;
};

Solution solve_job(const Problem& problem, const SolveOptions& options, const Control& control,
                   bool relax, bool keeps_units = false) {
  validate(problem);
  require_ordinary(problem, "this solver");
  if (!(options.within.value_or(0) >= 0)) throw InputError("within must not be negative");
  const Model& model = *problem.model;
  const SolveJob job{problem, options,
                     control, end_components(model, std::vector<bool>(model.choice_count(), true)),
                     relax,   keeps_units};
  return Solver(job).run();
}

}  // namespace

std::string_view to_string(StationaryOptimum answer) {
  return answer == StationaryOptimum::found  ? "found"
         : answer == StationaryOptimum::none ? "none"
                                             : "unknown";
}

Solution solve(const Problem& problem, const SolveOptions& options, const Control& control) {
  if (is_ordinary(problem)) return solve_job(problem, options, control, false);
  validate(problem);
  if (problem.discount) return solve(without_discount(problem), options, control);
  return ratios::solve(problem, options, control);
}

Solution solve_nearest_feasible(const Problem& problem, const Control& control) {
  return solve_job(problem, {}, control, true);
}

Rational unscaled_margin(const Problem& problem, const SolveOptions& options) {
  if (problem.constraints.empty()) throw UndefinedError("slater needs a constraint");
  SolveOptions whole = options;
  whole.method = SolveMethod::column_generation;
  const Solution solution = solve_job(problem, whole, {}, true, true);
  return solution.exact ? written_fraction(solution.exact->slater_margin.value())
                        : to_rational(solution.slater_margin.value());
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
