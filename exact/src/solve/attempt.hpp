#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "pivoting/pivoting.hpp"
#include "solve/certificate.hpp"
#include "solve/core.hpp"
#include "solve/feasibility.hpp"
#include "solve/occupancy_lp.hpp"
#include "solve/stationary_form.hpp"

namespace unichain {

/// The strategies of one floating-point scalar. They share the columns that each has found, and all
/// end in certify(). Each may throw RangeExceeded or NumericalError.
template <class S>
class Attempt {
 public:
  Attempt(const SolveJob& job, Leads& leads, bool may_iterate)
      : job_(job), problem_(job.problem), leads_(leads), columns_(job, nullptr, may_iterate) {}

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
    const Policy fallback = price_at(prices);
    if (!guess->safer_occupancy.empty()) {
      witnesses_.push_back(at_least(measure_averages(
          problem_, policy_from_weights(*problem_.model, guess->safer_occupancy, fallback),
          job_.options.budget)));
    }
    return judge_guess(policy_from_weights(*problem_.model, guess->occupancy, fallback),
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
    const std::vector<Average> averages =
        measure_averages(problem_, safest->policy, job_.options.budget);
    columns_.pricer().start_from(safest->base);
    floors_ = floors_of_guess(job_, columns_, safest->multipliers, averages);
    if (!floors_) return {.doubt = "it cannot show that the bounds can be met"};
    witnesses_.push_back(at_least(averages));
    if (!pivoter.takes_all_choices() &&
        solve_master_roughly({columns_.master().columns, floors_->least}))
      start(columns_.rough_weights(floors_->least, pivoter.starting_gap()));
    const std::optional<Vertex> richest = pivoter.richest();
    if (!richest) return {.doubt = "rounding is in the way of the optimum"};
    columns_.pricer().start_from(richest->base);
    price_at(convert_all<Rational>(richest->multipliers));
    return judge_guess(richest->policy, "simplex method" + linear_solver());
  }

  Outcome by_linear_program() {
    const Model& model = *problem_.model;
    const bool multichain = job_.components.states.count > 1;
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
    Policy policy = price_at(prices);
    std::vector<double> flows = found->variables;
    for (double& flow : flows) flow = flow < kGlpkNoise ? 0 : flow;
    if (multichain)
      policy = policy_from_weights(model, std::span(flows).subspan(model.choice_count()), policy);
    return judge_guess(policy_from_weights(model, flows, policy), "linear program");
  }

  Outcome by_columns() {
    const BoundedMixture mixture = columns_.maximise_reward(floors().least, {});
    leads_.best = columns_.parts_of(mixture.master.variables);
    prices_ = mixture.master.multipliers;
    upper_bound_ = mixture.upper_bound;
    find_lower_bound();
    const Rational size = columns_.mixed_size(mixture.master.variables, 0);

    Outcome outcome;
    const auto accept = [&](const auto& candidate) {
      const Policy policy = convert_all<double>(candidate);
      if (!std::ranges::all_of(policy, [](double p) { return p >= 0; })) return false;
      const std::vector<Average> averages = measure_averages(problem_, policy, job_.options.budget);
      // It must stand for the mixture, and not only come within a wide gap of the bound.
      const double earned =
          problem_.sense == Sense::maximize ? averages[0].excess : -averages[0].excess;
      if (std::abs(earned - nearest_double(mixture.master.value)) >
          kGapTolerance * nearest_double(size) + averages[0].error + DBL_MIN)
        return false;
      outcome = judge(averages, method_of_columns());
      if (outcome.solution) outcome.solution->policy = policy;
      return outcome.solution.has_value();
    };
    if (find_stationary(mixture, accept)) return with_doubts_of_policy(std::move(outcome));

    outcome =
        judge(measure_averages(problem_, leads_.best, job_.options.budget), method_of_columns());
    if (!outcome.solution) return outcome;
    outcome.solution->mixture = leads_.best;
    outcome.solution->stationary_optimum = StationaryOptimum::unknown;
    if (outcome.doubt.empty()) outcome.doubt = "it found no stationary policy";
    return outcome;
  }

 private:
  const Floors& floors() {
    if (!floors_) floors_ = find_floors(job_, columns_, leads_, false);
    return *floors_;
  }

  template <class Accept>
  bool find_stationary(const BoundedMixture& mixture, const Accept& accept) {
    StationaryForm<S> form(columns_);
    const auto connected = [&] {
      return job_.components.states.count == 1 && form.find_connected(mixture, accept);
    };
    if constexpr (std::is_same_v<S, double>) {
      // The share of two wells is decided between them, where a double may hold no mass, and an
      // iteration only noise.
      const auto with_every_mass = [&] {
        ColumnGeneration<Wide> wide(job_, nullptr, false);
        return StationaryForm<Wide>(wide).find(wide.mix(floors().least, leads_.best), accept) ||
               connected();
      };
      const bool is_large_mixture = counts_as_large<S>(*problem_.model) && leads_.best.size() > 1;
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

  /// The averages in the solver's units, each as low as its error allows.
  std::vector<Rational> at_least(const std::vector<Average>& averages) const {
    std::vector<Rational> least;
    for (std::size_t g = 0; g < averages.size(); ++g) {
      least.push_back(to_rational(averages[g].excess) /
                          convert<Rational>(columns_.numbers().units[g]) -
                      to_rational(averages[g].error) / columns_.numbers().unit_size(g));
    }
    return least;
  }

  /// The best mixture that surely reaches the floors, of the witnesses and the columns. A column
  /// from an iterated law has no bound on its error, so it counts only once it is measured.
  void find_lower_bound() {
    MasterProblem least{witnesses_, true_floors()};
    const bool trusts_columns = !evaluator().has_iterated();
    // With many constraints, the witnesses alone make a far smaller program.
    if (trusts_columns && (witnesses_.size() < 2 || least.floors->size() <= kMostExactlyMixed)) {
      for (std::size_t j = 0; j < columns_.policies().size(); ++j)
        least.columns.push_back(columns_.at_least(j));
    }
    std::optional<MasterSolution> sure;
    for (const std::vector<WeightedPolicy>* parts : {&leads_.best, &leads_.safest}) {
      for (std::size_t j = 0; !trusts_columns && j < parts->size(); ++j) {
        least.columns.push_back(at_least(measure_averages(
            problem_, to_policy(*problem_.model, (*parts)[j].choices), job_.options.budget)));
      }
      if (!least.columns.empty()) sure = solve_master(least);
      if (sure || trusts_columns) break;
    }
    lower_bound_ = sure ? std::optional(nearest_double(sure->value)) : std::nullopt;
  }

  /// Without the room that was left for rounding.
  std::vector<Rational> true_floors() {
    return floors().replace_bounds ? floors().least : std::vector<Rational>(floors().least.size());
  }

  /// Pricing at given multipliers gives the bound, and the actions for states without flow.
  Policy price_at(const std::vector<Rational>& prices) {
    prices_ = prices;
    std::vector<Rational> weights = prices;
    weights.insert(weights.begin(), 1);
    const auto priced = columns_.add_best_column(weights);
    upper_bound_ = priced.upper_bound;
    for (std::size_t k = 0; k < prices.size(); ++k) upper_bound_ -= prices[k] * floors().least[k];
    return to_policy(*problem_.model, columns_.policies()[priced.column]);
  }

  /// For a policy that is no mixture of the columns. It joins them to give the lower bound.
  Outcome judge_guess(const Policy& policy, const std::string& method) {
    const std::vector<Average> averages = measure_averages(problem_, policy, job_.options.budget);
    witnesses_.push_back(at_least(averages));
    find_lower_bound();
    Outcome outcome = judge(averages, method);
    // Column generation is still to come, and may do better than provisional.
    if (!outcome.doubt.empty()) return {.doubt = outcome.doubt};
    outcome.solution->policy = policy;
    return with_doubts_of_policy(std::move(outcome));
  }

  Outcome judge(const std::vector<Average>& averages, const std::string& method) {
    Solution solution{.optimal_reward = averages[0].value, .method = method};
    Evidence evidence{averages, nearest_double(upper_bound_), lower_bound_};
    for (std::size_t k = 0; k < prices_.size(); ++k) {
      const Rational unit = columns_.numbers().unit_size(k + 1);
      const double room = nearest_double(-floors().least[k] * unit);
      const Average& average = averages[k + 1];
      const bool is_floor = problem_.constraints[k].relation == Relation::at_least;
      evidence.relaxations.push_back(floors().replace_bounds ? room : 0);
      const double shortfall =
          (is_floor ? -average.excess : average.excess) - evidence.relaxations[k];
      solution.constraint_values.push_back(average.value);
      solution.multipliers.push_back(nearest_double(prices_[k] / unit));
      evidence.at_stake +=
          solution.multipliers[k] *
          (std::max({0.0, shortfall, room - evidence.relaxations[k]}) + average.error);
    }
    const Certificate certificate = certify(problem_, evidence);
    if (certificate.grade == Certificate::Grade::refused) return {.doubt = certificate.reason};
    solution.duality_gap = certificate.gap;
    if (const std::optional<Rational>& margin = floors().slater_margin)
      solution.slater_margin = nearest_double(*margin);
    return {std::move(solution), certificate.reason};
  }

  /// A policy that randomises more than a vertex does may only come near an optimum.
  Outcome with_doubts_of_policy(Outcome outcome) const {
    const Policy& policy = outcome.solution.value().policy.value();
    const auto used =
        static_cast<std::size_t>(std::ranges::count_if(policy, [](double p) { return p > 0; }));
    if (outcome.doubt.empty() && used > problem_.model->state_count() + problem_.constraints.size())
      outcome.doubt = "its policy randomises more than it may need to";
    return outcome;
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
    return method;
  }

  const SolveJob& job_;
  const Problem& problem_;
  Leads& leads_;
  ColumnGeneration<S> columns_;
  std::optional<Floors> floors_;
  /// The averages of policies that are no columns, each as low as its error allows.
  std::vector<std::vector<Rational>> witnesses_;
  /// Of the strategy in hand: its multipliers, in the solver's units, and the bounds on the
  /// optimum.
  std::vector<Rational> prices_;
  Rational upper_bound_;
  std::optional<double> lower_bound_;
};

}  // namespace unichain
