#pragma once

#include <algorithm>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "solve/feasibility.hpp"
#include "solve/policy_witness.hpp"

namespace unichain {

/// Puts the search's answers before the checker, with the witness that each needs, and makes a
/// Solution of one that it accepts. Each function throws Rejected with the reason otherwise.
template <class S>
class Advocate {
 public:
  using V = Held<S>;
  /// Stationary policies, with the chance of picking each at the start.
  using Lottery = std::vector<std::pair<Rational, std::vector<S>>>;

  /// `aim` is what the search takes the best lead to be. It refers to the first three arguments.
  Advocate(const SolveJob& job, ColumnGeneration<S>& columns, Leads& leads, Dual<V> dual,
           const Rational& aim)
      : job_(job),
        columns_(columns),
        numbers_(columns.numbers()),
        leads_(leads),
        checker_(job.checker(kIsExact<V>)),
        witness_{convert<Rational>(numbers_.origins[0]), std::move(dual)},
        optimum_(numbers_.to_user(0, numbers_.is_ratio(0) ? Rational() : aim)) {}

  /// A policy with room in every margin, for when the columns have none.
  void set_safer(std::vector<S> policy) { safer_ = {{1, std::move(policy)}}; }

  Lottery lottery_of(const std::vector<Rational>& mixture) const {
    Lottery lottery;
    for (std::size_t j = 0; j < mixture.size(); ++j) {
      if (mixture[j] > 0)
        lottery.emplace_back(mixture[j],
                             convert_all<S>(to_policy(numbers_.model(), columns_.policies()[j])));
    }
    return lottery;
  }

  /// The answer is itself the witness.
  Solution solution_by(const Lottery& answer) {
    Evaluated evaluated = evaluate(answer, columns_.evaluator().may_iterate());
    if (!evaluated.has_iterated) require_optimal(evaluated.earnings, {});
    witness_.primal = parts_of(answer, evaluated);
    const std::vector<Rational> least =
        kIsExact<S> ? std::vector<Rational>() : floors_of(witness_.primal);
    if (evaluated.has_iterated) require_optimal(evaluated.earnings, least);
    make_up_shortfalls(least, witness_.primal);
    Solution solution{.proof = closed(checker_.optimum(witness_))};
    if (job_.options.keeps_witness)
      solution.witness = std::make_shared<const Witness<Rational>>(in_fractions(witness_));
    return with_values(std::move(solution), evaluated.earnings);
  }

  /// For a policy that passes so rarely between two sets of states that no bias of this many digits
  /// bounds it. Elimination evaluates it, and must agree with what was proved of a mixture.
  Solution solution_beside(Solution of_mixture, const std::vector<S>& policy) {
    const std::vector<Earning> earnings = evaluate({{1, policy}}, false).earnings;
    require_optimal(earnings, {});
    of_mixture.proves_policy = false;
    return with_values(std::move(of_mixture), earnings);
  }

  /// Whether the last call failed only for want of a proof.
  bool seemed_optimal() const { return seemed_optimal_; }

 private:
  struct Evaluated {
    std::deque<PolicyWitness<S>> policies;
    std::vector<Earning> earnings;
    bool has_iterated = false;
  };

  Evaluated evaluate(const Lottery& lottery, bool may_iterate) {
    seemed_optimal_ = true;
    Evaluated all{.earnings = std::vector<Earning>(numbers_.signals.size())};
    for (const auto& [weight, policy] : lottery) {
      job_.control.throw_if_stopped();
      const auto& own =
          all.policies.emplace_back(numbers_, policy, job_.options.budget, may_iterate);
      all.has_iterated = all.has_iterated || own.has_iterated();
      const std::vector<Earning> earnings = own.earnings();
      for (std::size_t g = 0; g < earnings.size(); ++g) {
        for (const auto field :
             {&Earning::value, &Earning::denominator, &Earning::excess, &Earning::size})
          all.earnings[g].*field += weight * earnings[g].*field;
      }
    }
    return all;
  }

  static std::vector<Part<V>> parts_of(const Lottery& lottery, Evaluated& evaluated) {
    std::vector<Part<V>> parts;
    for (std::size_t j = 0; j < lottery.size(); ++j)
      parts.push_back(evaluated.policies[j].part(lottery[j].first));
    return parts;
  }

  std::vector<Rational> floors_of(const std::vector<Part<V>>& parts) const {
    std::vector<Rational> least(parts[0].potentials.size());
    for (const Part<V>& part : parts) {
      const std::vector<Rational> own = checker_.floors(witness_.level, part);
      for (std::size_t i = 0; i < own.size(); ++i) least[i] += part.weight * own[i];
    }
    return least;
  }

  /// The estimates of an iteration count only as far as the proved `least` bear them out.
  void require_optimal(const std::vector<Earning>& earnings, const std::vector<Rational>& least) {
    seemed_optimal_ = !least.empty();
    for (std::size_t g = 0; g < earnings.size(); ++g) {
      const Earning& own = earnings[g];
      if (own.denominator <= 0) throw Rejected("its policy leaves a denominator at 0");
      if (g == 0) continue;
      const Constraint& constraint = job_.problem.constraints[g - 1];
      const double bound = constraint.bound * nearest_double(own.denominator);
      const Rational error =
          least.empty() ? columns_.error_of(own.size)
                        : std::min(abs(own.excess - least[g]), own.size * Rational(kGapTolerance));
      const Rational tolerance(kIsExact<S> ? 0
                                           : margin_tolerance(2 * bound, nearest_double(own.size)));
      if (own.excess < -(tolerance + error))
        throw Rejected("its policy misses " + to_string(constraint));
    }
    const Rational gap = abs(earnings[0].value / earnings[0].denominator - optimum_);
    if (gap > Rational(kIsExact<S> ? 0 : kGapTolerance) * abs(optimum_))
      throw Rejected("its policy is " + decimal_text(gap, 2) + " from the optimum");
    seemed_optimal_ = true;
  }

  /// The best mixture of the columns that has so many times each shortfall to spare, if any has.
  Lottery safer_by(double spare, const std::vector<Rational>& least) const {
    MasterProblem master{columns_.master().columns,
                         std::vector<Rational>(numbers_.constraint_count())};
    for (std::size_t g = 1; g < numbers_.signals.size(); ++g) {
      if (least[g] >= 0) continue;
      const Rational room = to_rational(to_wide(spare * least[g] / numbers_.unit_size(g)));
      for (std::vector<Rational>& column : master.columns) column[g] += room;
    }
    const std::optional<MasterSolution> found = solve_master(master);
    return found ? lottery_of(found->variables) : Lottery();
  }

  /// The mixture of the columns with the largest least margin.
  Lottery safest() const {
    const std::optional<MasterSolution> found = solve_master({columns_.master().columns});
    return found ? lottery_of(found->variables) : Lottery();
  }

  /// Mixes in as little of `safer` as makes up every shortfall. It is false when none does.
  bool mix_in(const Lottery& safer, const std::vector<Rational>& least,
              std::vector<Part<V>>& parts) {
    if (safer.empty()) return false;
    Evaluated evaluated = evaluate(safer, columns_.evaluator().may_iterate());
    std::vector<Part<V>> others = parts_of(safer, evaluated);
    const std::vector<Rational> room = floors_of(others);
    Rational share;
    for (std::size_t g = 1; g < numbers_.signals.size(); ++g) {
      if (least[g] >= 0) continue;
      if (room[g] <= -4 * least[g]) return false;
      share = std::max(share, to_rational(to_wide(-least[g] / room[g] * 9 / 8)));
    }
    for (Part<V>& part : parts) part.weight *= 1 - share;
    for (Part<V>& other : others) {
      other.weight *= share;
      parts.push_back(std::move(other));
    }
    return true;
  }

  /// Rounding leaves an active bound just out of proof, and a little of a safer policy restores it.
  /// At the edge of reach there is none.
  void make_up_shortfalls(const std::vector<Rational>& least, std::vector<Part<V>>& parts) {
    const auto is_met = [](const Rational& margin) { return margin >= 0; };
    if (kIsExact<S> ||
        std::all_of(least.data() + 1, least.data() + numbers_.signals.size(), is_met) ||
        mix_in(safer_, least, parts))
      return;
    bool has_room = false;
    for (const double spare : kSpareShortfalls) {
      const Lottery safer = safer_by(spare, least);
      if (mix_in(safer, least, parts)) return;
      has_room = has_room || !safer.empty();
    }
    // The best of those may need a policy with two wells, whose margins no bias in doubles proves.
    if (has_room) mix_in(safest(), least, parts);
  }

  Verified closed(Verified proof) {
    const bool maximises = job_.problem.sense == Sense::maximize;
    if (proof->meets_bounds() || !maximises) leads_.low = std::max(leads_.low, {proof->low});
    if (proof->meets_bounds() || maximises)
      leads_.high = std::min(leads_.high.value_or(proof->high), proof->high);
    // The factor leaves room for rounding the ends to doubles.
    const Rational allowed = Rational(kIsExact<S> ? 0 : 0.999 * kGapTolerance) *
                             std::min(abs(proof->low), abs(proof->high));
    const Rational width = std::max(proof->high, optimum_) - std::min(proof->low, optimum_);
    if (width > allowed) throw Rejected("it leaves a gap of " + decimal_text(width, 2));
    if (!proof->meets_bounds() && (kIsExact<S> || job_.options.keeps_witness))
      throw Rejected("it cannot show that the bounds are met");
    return proof;
  }

  Solution with_values(Solution solution, const std::vector<Earning>& earnings) const {
    const Proved& proved = *solution.proof;
    const Rational optimum =
        std::clamp(earnings[0].value / earnings[0].denominator, proved.low, proved.high);
    if (abs(optimum) > DBL_MAX / 2)
      throw InputError("the ratio is too large for a double: it is " + decimal_text(optimum, 9));
    std::vector<Rational> values;
    std::vector<Rational> multipliers = witness_.dual.multipliers;
    for (std::size_t g = 1; g < earnings.size(); ++g) {
      const Earning& own = earnings[g];
      const bool is_at_bound = abs(own.excess) < columns_.error_of(own.size);
      values.push_back(is_at_bound ? numbers_.to_user(g, 0) : own.value / own.denominator);
      multipliers[g - 1] *= own.denominator / earnings[0].denominator;
      if (proved.misses[g - 1] >
          Rational(kGapTolerance) * (abs(values.back()) + own.size / own.denominator))
        throw Rejected("its policy may miss " + to_string(job_.problem.constraints[g - 1]));
    }
    solution.optimal_reward = nearest_double(optimum);
    solution.optimum_interval = {double_below(proved.low), double_above(proved.high)};
    solution.duality_gap =
        job_.options.exact ? 0 : solution.optimum_interval[1] - solution.optimum_interval[0];
    solution.constraint_values = convert_all<double>(values);
    solution.multipliers = convert_all<double>(multipliers);
    solution.possible_misses.resize(values.size());
    std::ranges::transform(proved.misses, solution.possible_misses.begin(), double_above);
    if (job_.options.exact)
      solution.exact = {optimum.str(), {}, {}, fractions_of(values), fractions_of(multipliers)};
    return solution;
  }

  const SolveJob& job_;
  ColumnGeneration<S>& columns_;
  const Numbers<S>& numbers_;
  Leads& leads_;
  Checker checker_;
  Witness<V> witness_;
  /// As the search has it.
  Rational optimum_;
  Lottery safer_;
  bool seemed_optimal_ = false;
};

}  // namespace unichain
