#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "pivoting/pivoting.hpp"
#include "solve/advocate.hpp"
#include "solve/core.hpp"
#include "solve/occupancy_lp.hpp"
#include "solve/ratios.hpp"
#include "solve/stationary_form.hpp"
#include "solve/supports.hpp"

namespace unichain {

/// The strategies of one scalar. They share the columns that each has found, and all end before the
/// checker. Each may throw RangeExceeded or NumericalError.
template <class S>
class Attempt {
 public:
  Attempt(const SolveJob& job, Leads& leads, bool may_iterate)
      : job_(job), problem_(job.problem), leads_(leads), columns_(job, may_iterate) {}

  Outcome by_refining() {
    columns_.be_coarse();
    return by_columns();
  }

  const Evaluator<S>& evaluator() { return columns_.evaluator(); }

  /// For masses beyond a double's range: certifies, on the whole model, the optimum of the states
  /// that the unconstrained optimum visits. That takes a few evaluations in place of dozens.
  Outcome on_likely_states() {
    floors();
    columns_.add_richest_column();
    if (!columns_.evaluator().has_widened()) return {.doubt = "no state is unlikely enough"};
    const std::optional<CoreGuess> guess =
        solve_on_core(problem_, columns_.evaluator().long_run_law(columns_.numbers().initial),
                      job_.options.budget, job_.control);
    if (!guess) return {.doubt = "the optimum does not keep to a few states"};
    std::vector<Rational> prices = convert_all<Rational>(guess->multipliers);
    for (std::size_t k = 0; k < prices.size(); ++k)
      prices[k] *= columns_.numbers().unit_size(k + 1);
    DeterministicPolicy start = columns_.policies().back();
    for (std::size_t choice = 0; choice < guess->occupancy.size(); ++choice) {
      std::size_t& main = start[problem_.model->state_of(choice)];
      if (guess->occupancy[choice] > guess->occupancy[main]) main = choice;
    }
    columns_.pricer().start_from(start);
    const Priced priced = price_at(prices);
    const auto policy_of = [&](const std::vector<double>& flows) {
      return flows.empty() ? Policy()
                           : policy_from_weights(*problem_.model, flows, best_of(priced));
    };
    return judge_guess(priced, policy_of(guess->occupancy), policy_of(guess->safer_occupancy),
                       "column generation on the likely states, GTH, wide exponent");
  }

  /// For many constraints, where column generation needs many rounds and a large master.
  Outcome by_pivoting() {
    const std::size_t count = problem_.constraints.size();
    Pivoter pivoter(job_, columns_.numbers());
    const auto start = [&](const std::vector<Rational>& weights) {
      const std::size_t column = columns_.add_best_column(weights).column;
      pivoter.start_from(columns_.policies()[column], convert_all<double>(weights));
    };
    std::vector<Rational> even(count + 1, 1);
    even[0] = 0;
    start(pivoter.takes_all_choices()
              ? even
              : columns_.rough_weights(std::nullopt, pivoter.starting_gap()));
    const std::optional<Vertex> safest = pivoter.safest();
    if (!safest) return {.doubt = "rounding is in the way of the Slater margin"};
    columns_.pricer().start_from(safest->base);
    set_floors_by(*safest);
    if (!pivoter.takes_all_choices() &&
        solve_master_roughly({columns_.master().columns, floors_->least}))
      start(columns_.rough_weights(floors_->least, pivoter.starting_gap()));
    const std::optional<Vertex> richest = pivoter.richest();
    if (!richest) return {.doubt = "rounding is in the way of the optimum"};
    columns_.pricer().start_from(richest->base);
    const Priced priced = price_at(convert_all<Rational>(richest->multipliers));
    return judge_guess(priced, richest->policy, safest->policy, "simplex method" + linear_solver());
  }

  Outcome by_linear_program() {
    const Model& model = *problem_.model;
    const bool multichain = job_.components.states.count > 1;
    if (problem_.per) RatioSearch<S>(job_, columns_, floors(), leads_).best_mixture();
    Table signals;
    for (const std::vector<S>& signal : columns_.numbers().signals)
      signals.push_back(convert_all<double>(signal));
    const Range range = range_of(signals[0]);
    const double unit = range.low == range.high ? 1 : std::max(-range.low, range.high);
    for (double& reward : signals[0]) reward /= unit;
    const std::optional<LinearSolution> found = solve_with_glpk(
        occupancy_program(problem_, signals, convert_all<double>(floors().least), multichain),
        job_.control);
    if (!found) return {.doubt = "GLPK found no optimum"};
    std::vector<Rational> prices = convert_all<Rational>(found->multipliers);
    for (Rational& price : prices) price = std::max(Rational(), price * to_rational(unit));
    const Priced priced = price_at(prices);
    Policy policy = best_of(priced);
    std::vector<double> flows = found->variables;
    for (double& flow : flows) flow = flow < kGlpkNoise ? 0 : flow;
    if (multichain)
      policy = policy_from_weights(model, std::span(flows).subspan(model.choice_count()), policy);
    return judge_guess(priced, policy_from_weights(model, flows, policy), {}, "linear program");
  }

  Outcome by_columns() {
    // A guess may have set the floors without a mixture of the columns that reaches them.
    if (floors_ && !floors_->least.empty() && !columns_.reaches(floors_->least, {}))
      floors_.reset();
    const BoundedMixture mixture = RatioSearch<S>(job_, columns_, floors(), leads_).best_mixture();
    leads_.best = columns_.parts_of(mixture.master.variables);
    // An exact answer needs the other scalars only for their leads.
    if (job_.options.exact && !kIsExact<S>) return {};
    Advocate<S> advocate(job_, columns_, leads_, columns_.dual_of(columns_.tightest()),
                         mixture.master.value);
    const auto lottery = advocate.lottery_of(mixture.master.variables);
    std::optional<Solution> of_mixture;
    const auto mixed = [&] {
      if (!of_mixture) of_mixture = advocate.solution_by(lottery);
      return *of_mixture;
    };

    std::optional<Solution> solution;
    bool is_too_rare = false;
    const auto accept = [&](const auto& candidate) {
      const std::vector<S> policy = convert_all<S>(candidate);
      if (!std::ranges::all_of(policy, [](const S& p) { return p >= S(0); })) return false;
      solution = unless_rejected([&] { return advocate.solution_by({{1, policy}}); });
      if (!solution && advocate.seemed_optimal()) {
        const Solution proved = mixed();
        solution = unless_rejected([&] { return advocate.solution_beside(proved, policy); });
      }
      if (!solution) return false;
      // A probability that doubles cannot hold would change the chain.
      is_too_rare =
          std::ranges::any_of(policy, [](const S& p) { return p > S(0) && p < S(DBL_MIN); });
      solution->policy = convert_all<double>(policy);
      if constexpr (kIsExact<S>) {
        if (solution->exact) solution->exact->policy = fractions_of(policy);
      }
      return true;
    };
    const StationaryOptimum stationary = find_stationary(mixture, accept)
                                             ? StationaryOptimum::found
                                             : search_classes(mixture, accept);
    if (!solution || is_too_rare) {
      solution = mixed();
      solution->mixture = leads_.best;
      for (std::size_t j = 0; solution->exact && j < lottery.size(); ++j)
        solution->exact->mixture.push_back(lottery[j].first.str());
    }
    solution->stationary_optimum = stationary;
    return outcome_of(std::move(*solution), method_of_columns());
  }

 private:
  using Priced = typename ColumnGeneration<S>::Priced;

  const Floors& floors() {
    if (!floors_) floors_ = find_floors(job_, columns_, leads_);
    return *floors_;
  }

  /// From a guess at the safest policy. Column generation takes over unless the bounds are clearly
  /// within reach.
  void set_floors_by(const Vertex& safest) {
    std::vector<Rational> weights = convert_all<Rational>(safest.multipliers);
    weights.insert(weights.begin(), 0);
    const Rational total = std::accumulate(weights.begin(), weights.end(), Rational());
    const Priced priced = columns_.add_best_column(weights);
    const double gap = nearest_double(priced.upper_bound / total) - safest.value;
    if (!(safest.value > kGapTolerance && std::abs(gap) <= kGapTolerance))
      throw NumericalError("it cannot show that the bounds can be met");
    floors_ = {std::vector<Rational>(safest.multipliers.size()), to_rational(safest.value)};
  }

  template <class Judge>
  static std::optional<Solution> unless_rejected(const Judge& judge) {
    try {
      return judge();
    } catch (const Rejected&) {
      return std::nullopt;
    } catch (const RangeExceeded&) {
      return std::nullopt;
    }
  }

  /// Only rationals can try every way to form recurrent classes.
  template <class Accept>
  StationaryOptimum search_classes(const BoundedMixture& mixture, const Accept& accept) {
    if constexpr (kIsExact<S>) {
      return search_supports(columns_.numbers(), floors().least, mixture.master.value, accept,
                             job_.control);
    }
    return StationaryOptimum::unknown;
  }

  template <class Accept>
  bool find_stationary(const BoundedMixture& mixture, const Accept& accept) {
    StationaryForm<S> form(columns_);
    const auto connected = [&] {
      return job_.components.states.count == 1 && form.find_connected(mixture, accept);
    };
    const auto found_in_wide = [&] {
      ColumnGeneration<Wide> wide(job_, false);
      if (problem_.per) wide.set_level(convert<Rational>(columns_.numbers().origins[0]));
      return StationaryForm<Wide>(wide).find(wide.mix(floors().least, leads_.best), accept);
    };
    if constexpr (std::is_same_v<S, Precise>) {
      // The policy is given in doubles, so only its proof needs these digits.
      try {
        if (columns_.is_coarse() && leads_.best.size() > 1 && found_in_wide()) return true;
      } catch (const NumericalError&) {
        // Rounding has put the bounds out of the mixture's reach.
      }
    }
    if constexpr (std::is_same_v<S, double>) {
      // The share of two wells is decided between them, where a double may hold no mass, and an
      // iteration only noise.
      const auto with_every_mass = [&] { return found_in_wide() || connected(); };
      // Nothing narrows or purifies a mixture that ends in several components.
      const bool is_large_mixture = counts_as_large<S>(*problem_.model) && leads_.best.size() > 1 &&
                                    job_.components.states.count == 1;
      if (is_large_mixture && masses_vanish()) return with_every_mass();
      if (is_large_mixture && evaluator().has_iterated()) {
        StationaryForm<S> quick(columns_, kMostIteratedSurplus);
        if (quick.find(mixture.master, accept)) return true;
        if (!quick.has_passed_over()) return connected();
        try {
          return with_every_mass();
        } catch (const CostError&) {
          // Only the long way is left.
        }
      }
    }
    return form.find(mixture.master, accept) || connected();
  }

  bool masses_vanish() {
    if (!evaluator().has_widened()) return false;
    const std::vector<S> law = columns_.pricer().law_of(leads_.best[0].choices);
    for (std::size_t state = 0; !evaluator().is_iterating() && state < law.size(); ++state) {
      if (law[state] < DBL_MIN && evaluator().classes().of[state] != kNone) return true;
    }
    return false;
  }

  /// Pricing at given multipliers gives the bound, and the actions for states without flow.
  Priced price_at(std::vector<Rational> prices) {
    prices.insert(prices.begin(), 1);
    return columns_.add_best_column(prices);
  }
  Policy best_of(const Priced& priced) const {
    return to_policy(*problem_.model, columns_.policies()[priced.column]);
  }

  /// For a policy that is no mixture of the columns. `safer` may be empty.
  Outcome judge_guess(const Priced& priced, const Policy& policy, const Policy& safer,
                      const std::string& method) {
    Advocate<S> advocate(job_, columns_, leads_, columns_.dual_of(priced), priced.upper_bound);
    if (!safer.empty()) advocate.set_safer(safer);
    Solution solution = advocate.solution_by({{1, policy}});
    solution.policy = policy;
    return outcome_of(std::move(solution), method);
  }

  Outcome outcome_of(Solution solution, const std::string& method) {
    solution.method = (problem_.per ? "Dinkelbach's iteration on " : "") + method;
    if (const std::optional<Rational>& margin = floors().slater_margin) {
      solution.slater_margin = nearest_double(*margin);
      if (solution.exact) solution.exact->slater_margin = margin->str();
    }
    std::string doubt = kIsExact<S> ? "" : doubt_about(solution);
    return {std::move(solution), std::move(doubt)};
  }

  std::string doubt_about(const Solution& solution) {
    if (!solution.proof->meets_bounds()) return "a bound lies within rounding of the edge of reach";
    // More digits seldom find a better form of the policy, and only rationals settle it.
    if (!job_.is_tiny() && (solution.stationary_optimum == StationaryOptimum::found ||
                            !columns_.evaluator().has_widened()))
      return "";
    if (!solution.policy) return "it found no stationary policy";
    if (!solution.proves_policy) return "only a mixture is proved";
    // A policy that randomises more than a vertex does may only come near an optimum.
    const std::size_t used =
        std::ranges::count_if(*solution.policy, [](double p) { return p > 0; });
    return used > problem_.model->state_count() + problem_.constraints.size()
               ? "its policy randomises more than it may need to"
               : "";
  }

  std::string method_of_columns() {
    const std::string method = job_.options.method == SolveMethod::linear_program
                                   ? "linear program refined by column generation"
                                   : "column generation";
    return method + linear_solver();
  }

  std::string linear_solver() {
    std::string method = evaluator().has_iterated() ? ", BiCGSTAB" : ", GTH";
    if (std::is_same_v<S, Wide> || evaluator().has_widened()) method += ", wide exponent";
    if (std::is_same_v<S, Precise>) method += ", 160 digits";
    if (kIsExact<S>) method += ", rationals";
    return method;
  }

  const SolveJob& job_;
  const Problem& problem_;
  Leads& leads_;
  ColumnGeneration<S> columns_;
  std::optional<Floors> floors_;
};

}  // namespace unichain
