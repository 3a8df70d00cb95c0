#pragma once

#include <optional>
#include <vector>

#include <fmt/format.h>

#include "solve/feasibility.hpp"

namespace unichain {

/// Finds the best mixture under which every denominator is positive. A ratio in the objective is
/// found by Dinkelbach's iteration: each round maximises the lead over the best ratio so far.
template <class S>
class RatioSearch {
 public:
  RatioSearch(const SolveJob& job, ColumnGeneration<S>& columns, const Floors& floors, Leads& leads)
      : job_(job), columns_(columns), numbers_(columns.numbers()), floors_(floors), leads_(leads) {}

  BoundedMixture best_mixture() {
    BoundedMixture best =
        numbers_.is_ratio(0) ? best_ratio() : columns_.maximise_reward(floors_.least, leads_.best);
    std::vector<Rational>& weights = best.master.variables;
    for (std::size_t g = 1; g < numbers_.signals.size(); ++g) {
      if (columns_.mixed_denominator(weights, g) > 0) continue;
      if (!kIsExact<S>) throw NumericalError("its optimum leaves a denominator at 0");
      const std::vector<Rational> other = optimum_with_denominator(g, best.master);
      weights.resize(other.size());
      for (std::size_t j = 0; j < other.size(); ++j) weights[j] = (weights[j] + other[j]) / 2;
    }
    return best;
  }

 private:
  BoundedMixture best_ratio() {
    std::vector<Rational> best = with_denominator(0);
    const int sign = job_.problem.sense == Sense::maximize ? 1 : -1;
    for (const double share : kProbeShares) {
      BoundedMixture probe;
      do {
        job_.control.throw_if_stopped();
        const Rational ratio = value_of(best);
        leads_.best = columns_.parts_of(best);
        if (sign * ratio > Rational(DBL_MAX) * 4 && !columns_.evaluator().has_iterated())
          throw InputError("the ratio is too large for a double: it passes " +
                           decimal_text(ratio, 3));
        // A short level keeps the master's fractions short.
        columns_.set_level(kIsExact<S> ? ratio
                                       : to_rational(to_wide(ratio + sign * share * abs(ratio))));
        probe.master = columns_.mix(floors_.least, {});
        if (probe.master.value <= 0) probe = columns_.maximise_reward(floors_.least, {});
        const bool has_value = columns_.mixed_denominator(probe.master.variables, 0) > 0;
        if (!has_value && probe.master.value > 0) refuse_as_unbounded(probe.master);
        if (has_value && sign * (value_of(probe.master.variables) - ratio) > 0)
          best = probe.master.variables;
      } while (probe.master.value > 0);
      const Rational level = convert<Rational>(numbers_.origins[0]);
      if (!kIsExact<S> && !job_.options.exact &&
          job_.checker(kIsExact<Held<S>>).ceiling(level, columns_.dual_of(columns_.tightest())) > 0)
        continue;
      best.resize(columns_.policies().size());
      probe.master.value = columns_.mixed(best, 0);
      probe.master.variables = best;
      return probe;
    }
    throw NumericalError("it cannot show that no ratio is better");
  }

  Rational value_of(const std::vector<Rational>& mixture) const {
    return numbers_.to_user(0, columns_.mixed(mixture, 0) / columns_.mixed_denominator(mixture, 0));
  }

  std::string denominator_name(std::size_t g) const {
    return in_quotes(denominator_of(job_.problem, g).value().name);
  }

  /// The same mixture, of our own columns.
  std::vector<Rational> adopted(const ColumnGeneration<S>& other, const MasterSolution& mixture) {
    std::vector<Rational> weights;
    for (std::size_t j = 0; j < mixture.variables.size(); ++j) {
      if (mixture.variables[j] == 0) continue;
      const DeterministicPolicy& policy = other.policies()[j];
      const std::size_t column = columns_.add_column(policy, columns_.pricer().law_of(policy));
      weights.resize(columns_.policies().size());
      weights[column] = mixture.variables[j];
    }
    return weights;
  }

  /// A mixture within the bounds that makes it positive. Throws ProvedInfeasible if none does.
  std::vector<Rational> with_denominator(std::size_t g) {
    ColumnGeneration<S> own(job_, numbers_.aiming_at_denominator(g, std::nullopt),
                            columns_.evaluator().may_iterate());
    if (columns_.is_coarse()) own.be_coarse();
    if (!leads_.best.empty()) {
      std::vector<WeightedPolicy> known = leads_.safest;
      known.insert(known.end(), leads_.best.begin(), leads_.best.end());
      columns_.mix(floors_.least, known);
      if (const MasterSolution some = own.mix(floors_.least, known); some.value > 0)
        return adopted(own, some);
    }
    const BoundedMixture most = own.maximise_reward(floors_.least, leads_.safest);
    if (most.master.value > 0) return adopted(own, most.master);
    const Obstacle<Held<S>> obstacle{g, own.dual_of(own.tightest())};
    refuse_if_proved(job_, obstacle, 0, [&] {
      return fmt::format("the denominator {} has a long-run average of 0 under every policy{}",
                         denominator_name(g),
                         floors_.least.empty() ? "" : " that meets the bounds");
    });
    throw NumericalError("it cannot tell whether a denominator can be positive");
  }

  std::vector<Rational> optimum_with_denominator(std::size_t g, const MasterSolution& optimum) {
    ColumnGeneration<S> own(job_, numbers_.aiming_at_denominator(g, convert<S>(optimum.value)),
                            false);
    const BoundedMixture most = own.maximise_reward(std::vector<Rational>(floors_.least.size() + 1),
                                                    columns_.parts_of(optimum.variables));
    if (most.master.value > 0) return adopted(own, most.master);
    require_denominators();
    throw InputError(fmt::format(
        "no policy attains the optimum: {} is approached only as the denominator {} goes to 0; "
        "keep it away from 0 with a constraint",
        decimal_text(value_of(optimum.variables), 12), denominator_name(g)));
  }

  void require_denominators() {
    for (std::size_t g = 1; g < numbers_.signals.size(); ++g) {
      if (numbers_.is_ratio(g)) with_denominator(g);
    }
  }

  /// Only elimination is sure that a mass is 0, and only while none has underflowed.
  [[noreturn]] void refuse_as_unbounded(const MasterSolution& loop) {
    const bool is_clear = !job_.is_small() && !job_.options.exact &&
                          !columns_.evaluator().has_iterated() &&
                          !columns_.evaluator().has_widened() && floors_.slater_margin != 0 &&
                          loop.value > columns_.error_of(columns_.mixed_size(loop.variables, 0));
    if (!kIsExact<S> && !is_clear) throw NumericalError("the ratio seems to be unbounded");
    require_denominators();
    throw InputError(
        fmt::format("the ratio is unbounded: a policy can go on {} {} in a loop where {} stays 0",
                    job_.problem.sense == Sense::maximize ? "gaining" : "losing",
                    in_quotes(job_.problem.objective.name), denominator_name(0)));
  }

  const SolveJob& job_;
  ColumnGeneration<S>& columns_;
  const Numbers<S>& numbers_;
  const Floors& floors_;
  Leads& leads_;
};

}  // namespace unichain
