#pragma once

#include <algorithm>
#include <map>
#include <memory>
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
    seemed_optimal_ = true;
    // These were rejected before their proof, and hold much memory.
    std::erase_if(studied_, [](const Studied& own) { return own.witness != nullptr; });
    Shares shares = shares_of(answer);
    const std::vector<Earning> earnings = earnings_of(shares);
    const bool has_iterated = std::ranges::any_of(
        shares, [&](const auto& share) { return studied_[share.first].has_iterated; });
    if (!has_iterated) require_optimal(earnings, {});
    const std::vector<Rational> least = kIsExact<S> ? std::vector<Rational>() : floors_of(shares);
    if (has_iterated) require_optimal(earnings, least);
    make_up_shortfalls(least, shares);
    witness_.primal.clear();
    for (const auto& [index, weight] : shares)
      witness_.primal.emplace_back(part_of(studied_[index])).weight = weight;
    Solution solution{.proof = closed(checker_.optimum(witness_))};
    if (job_.options.keeps_witness)
      solution.witness = std::make_shared<const Witness<Rational>>(in_fractions(witness_));
    return with_values(std::move(solution), earnings);
  }

  /// For a policy that passes so rarely between two sets of states that no bias of this many digits
  /// bounds it. Elimination evaluates it, and must agree with what was proved of a mixture.
  Solution solution_beside(Solution of_mixture, const std::vector<S>& policy) {
    const std::vector<Earning> earnings =
        PolicyWitness<S>(numbers_, policy, job_.options.budget, false).earnings();
    require_optimal(earnings, {});
    of_mixture.proves_policy = false;
    return with_values(std::move(of_mixture), earnings);
  }

  /// Whether the last call failed only for want of a proof.
  bool seemed_optimal() const { return seemed_optimal_; }

 private:
  /// The candidates and their safer neighbours share most of their policies, so each is kept.
  struct Studied {
    std::vector<S> policy;
    /// Until it has given the part.
    std::unique_ptr<PolicyWitness<S>> witness;
    bool has_iterated = false;
    std::vector<Earning> earnings = {};
    Part<V> part = {};
    std::vector<Rational> floors = {};
  };
  /// The weight of each studied policy.
  using Shares = std::map<std::size_t, Rational>;

  Shares shares_of(const Lottery& lottery) {
    Shares shares;
    for (const auto& [weight, policy] : lottery) {
      job_.control.throw_if_stopped();
      const std::size_t index =
          std::ranges::find(studied_, policy, &Studied::policy) - studied_.begin();
      shares[index] += weight;
      if (index < studied_.size()) continue;
      Studied own{policy, std::make_unique<PolicyWitness<S>>(numbers_, policy, job_.options.budget,
                                                             columns_.evaluator().may_iterate())};
      own.has_iterated = own.witness->has_iterated();
      own.earnings = own.witness->earnings();
      studied_.push_back(std::move(own));
    }
    return shares;
  }

  std::vector<Earning> earnings_of(const Shares& shares) const {
    std::vector<Earning> all(numbers_.signals.size());
    for (const auto& [index, weight] : shares) {
      for (std::size_t g = 0; g < all.size(); ++g) {
        for (const auto field :
             {&Earning::value, &Earning::denominator, &Earning::excess, &Earning::size})
          all[g].*field += weight * studied_[index].earnings[g].*field;
      }
    }
    return all;
  }

  static const Part<V>& part_of(Studied& own) {
    if (own.witness) own.part = own.witness->part();
    own.witness.reset();
    return own.part;
  }

  std::vector<Rational> floors_of(const Shares& shares) {
    std::vector<Rational> least(numbers_.signals.size());
    for (const auto& [index, weight] : shares) {
      Studied& own = studied_[index];
      if (own.floors.empty()) own.floors = checker_.floors(witness_.level, part_of(own));
      for (std::size_t g = 0; g < least.size(); ++g) least[g] += weight * own.floors[g];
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
  bool mix_in(const Lottery& safer, const std::vector<Rational>& least, Shares& shares) {
    if (safer.empty()) return false;
    const Shares others = shares_of(safer);
    const std::vector<Rational> room = floors_of(others);
    Rational share;
    for (std::size_t g = 1; g < numbers_.signals.size(); ++g) {
      if (least[g] >= 0) continue;
      if (room[g] <= -4 * least[g]) return false;
      share = std::max(share, to_rational(to_wide(-least[g] / room[g] * 9 / 8)));
    }
    for (auto& [index, weight] : shares) weight *= 1 - share;
    for (const auto& [index, weight] : others) shares[index] += share * weight;
    return true;
  }

  /// Rounding leaves an active bound just out of proof, and a little of a safer policy restores it.
  /// At the edge of reach there is none.
  void make_up_shortfalls(const std::vector<Rational>& least, Shares& shares) {
    const auto is_met = [](const Rational& margin) { return margin >= 0; };
    if (kIsExact<S> ||
        std::all_of(least.data() + 1, least.data() + numbers_.signals.size(), is_met) ||
        mix_in(safer_, least, shares))
      return;
    bool has_room = false;
    for (const double spare : kSpareShortfalls) {
      const Lottery safer = safer_by(spare, least);
      if (mix_in(safer, least, shares)) return;
      has_room = has_room || !safer.empty();
    }
    // The best of those may need a policy with two wells, whose margins no bias in doubles proves.
    if (has_room) mix_in(safest(), least, shares);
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
  std::vector<Studied> studied_;
  bool seemed_optimal_ = false;
};

}  // namespace unichain
