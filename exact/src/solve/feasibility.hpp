#pragma once

#include <string>
#include <vector>

#include <fmt/format.h>

#include "solve/column_generation.hpp"
#include "solve/witnesses.hpp"
#include "unichain/exact/infeasible.hpp"
#include "unichain/support/text.hpp"

namespace unichain {

/// The margins that the search for the reward must keep.
struct Floors {
  /// In the solver's units. They are 0 unless a bound is within rounding of the edge of reach.
  std::vector<Rational> least;
  std::optional<Rational> slater_margin;
};

/// Throws ProvedInfeasible, with what `explain` says, if the checker accepts the obstacle.
template <class V, class Explain>
void refuse_if_proved(const SolveJob& job, const Obstacle<V>& obstacle, const Rational& margin,
                      const Explain& explain) {
  std::optional<Verified> proof;
  try {
    proof = job.checker(kIsExact<V>).infeasibility(obstacle);
  } catch (const Rejected&) {
    return;
  }
  ProvedInfeasible::Details details{*proof, margin};
  if (job.options.keeps_witness)
    details.witness = {obstacle.denominator, in_fractions(obstacle.dual)};
  throw ProvedInfeasible(explain(), std::move(details));
}

/// The range that each constraint can reach, but for ratios.
template <class S>
std::string ranges_text(const Problem& problem, ColumnGeneration<S>& columns) {
  std::vector<std::string> ranges;
  bool each_alone = true;
  for (std::size_t g = 1; g <= problem.constraints.size(); ++g) {
    std::vector<double> ends;
    for (const int direction : {1, -1}) {
      std::vector<Rational> weights(problem.constraints.size() + 1);
      weights[g] = direction;
      const auto priced = columns.add_best_column(weights);
      std::vector<Rational> alone(priced.column + 1);
      alone.back() = 1;
      const Rational size = columns.mixed_size(alone, g);
      each_alone = each_alone && (direction < 0 || priced.value >= -columns.error_of(size));
      if (columns.numbers().is_ratio(g) ||
          priced.upper_bound - priced.value > size * to_rational(kGapTolerance))
        break;
      const Rational end = columns.numbers().to_user(g, priced.value * direction);
      const bool is_noise = abs(end) < columns.error_of(size) * columns.numbers().unit_size(g);
      ends.push_back(is_noise ? 0 : nearest_double(end));
    }
    const Constraint& constraint = problem.constraints[g - 1];
    if (ends.size() < 2) continue;
    ranges.push_back(fmt::format("{} must be at {} {} and can reach {:.12g} to {:.12g}",
                                 in_quotes(constraint.signal.name),
                                 constraint.relation == Relation::at_most ? "most" : "least",
                                 constraint.bound, std::ranges::min(ends), std::ranges::max(ends)));
  }
  const bool together = each_alone && problem.constraints.size() > 1;
  return std::string(together ? " together, though each can be met alone" : "") +
         (ranges.empty() ? "" : ": " + join(ranges, "; "));
}

/// By how much the safest mixture misses each bound, rounded upwards.
template <class S>
std::string relaxations_text(const Problem& problem, const ColumnGeneration<S>& columns,
                             const std::vector<Rational>& safest) {
  constexpr int kDigits = 6;
  std::vector<std::string> steps;
  for (std::size_t g = 1; g <= problem.constraints.size(); ++g) {
    const Rational margin = columns.mixed(safest, g) * columns.numbers().unit_size(g);
    const Rational bottom = columns.mixed_denominator(safest, g);
    if (bottom == 0) return "";
    if (margin >= 0) continue;
    const Rational miss = written_fraction(decimal_text(-margin / bottom, 2 * kDigits));
    const bool is_short = written_fraction(decimal_text(miss, kDigits)) < miss;
    steps.push_back(to_string(problem.constraints[g - 1]) + " by " +
                    decimal_text(is_short ? miss * Rational(1 + 1e-5) : miss, kDigits));
  }
  return ". It is enough to relax " + join(steps, " and ");
}

/// Finds the Slater margin, and from it the floors. Throws ProvedInfeasible, and NumericalError
/// when this scalar cannot tell.
template <class S>
Floors find_floors(const SolveJob& job, ColumnGeneration<S>& columns, Leads& leads) {
  const std::size_t count = job.problem.constraints.size();
  Floors floors{std::vector<Rational>(count)};
  if (count == 0) return floors;
  if (!kIsExact<S> && leads.slater_margin && columns.reaches(floors.least, leads.safest))
    return {floors.least, leads.slater_margin};
  const BoundedMixture safest = columns.maximise_margin(leads.safest);
  const std::vector<Rational>& mixture = safest.master.variables;
  leads.safest = columns.parts_of(mixture);

  bool is_sure = true;
  Rational size;
  for (std::size_t k = 0; k < count; ++k) {
    const Rational margin = columns.mixed(mixture, k + 1);
    const Rational own_size = columns.mixed_size(mixture, k + 1);
    const Rational error = columns.error_of(own_size);
    is_sure = is_sure && margin > error;
    // Policies that tie at the edge differ by their rounding, and all must count.
    floors.least[k] = std::min(Rational(), margin - 2 * error);
    size += safest.master.multipliers[k] * own_size;
  }
  if (safest.gap() > to_rational(kGapTolerance) * std::max(size, abs(safest.master.value)) &&
      !(is_sure && safest.gap() <= kGapTolerance)) {
    throw NumericalError(fmt::format("it leaves a gap of {:.2g} in the Slater margin",
                                     nearest_double(safest.gap())));
  }
  if (safest.upper_bound < 0) {
    const Obstacle<Held<S>> obstacle{.dual = columns.dual_of(columns.tightest())};
    refuse_if_proved(job, obstacle, safest.master.value, [&] {
      return "the constraints are infeasible" +
             (job.gives_ranges ? ranges_text(job.problem, columns) : "") +
             relaxations_text(job.problem, columns, mixture);
    });
  }
  floors.slater_margin = is_sure ? safest.master.value : Rational();
  if (is_sure) floors.least.assign(count, 0);
  if (is_sure) leads.slater_margin = floors.slater_margin;
  return floors;
}

}  // namespace unichain
