#pragma once

#include <string>
#include <vector>

#include <fmt/format.h>

#include "solve/column_generation.hpp"
#include "unichain/support/text.hpp"

namespace unichain {

/// The margins that the search for the reward must keep.
struct Floors {
  /// In the solver's units. They are 0 unless a bound is at the edge of reach, or past it.
  std::vector<Rational> least;
  /// Whether they stand in for bounds that cannot be met, even within the tolerance.
  bool replace_bounds = false;
  std::optional<Rational> slater_margin;
};

/// Throws InfeasibleError with the range that each constraint can reach.
template <class S>
[[noreturn]] void refuse_as_infeasible(const Problem& problem, ColumnGeneration<S>& columns) {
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
      if (priced.upper_bound - priced.value > size * to_rational(kGapTolerance))
        throw NumericalError("it cannot find how far " + to_string(problem.constraints[g - 1]) +
                             " is out of reach");
      each_alone = each_alone && (direction < 0 || priced.value >= -columns.error_of(size));
      const Rational end = columns.numbers().to_user(g, priced.value * direction);
      const bool is_noise = abs(end) < columns.error_of(size) * columns.numbers().unit_size(g);
      ends.push_back(is_noise ? 0 : nearest_double(end));
    }
    const Constraint& constraint = problem.constraints[g - 1];
    ranges.push_back(fmt::format("{} must be at {} {} and can reach {:.12g} to {:.12g}",
                                 in_quotes(constraint.signal.name),
                                 constraint.relation == Relation::at_most ? "most" : "least",
                                 constraint.bound, std::ranges::min(ends), std::ranges::max(ends)));
  }
  throw InfeasibleError(fmt::format("the constraints are infeasible{}: {}",
                                    each_alone ? " together, though each can be met alone" : "",
                                    join(ranges, "; ")));
}

/// Finds the Slater margin, and from it the floors. Throws InfeasibleError when that is proven, and
/// NumericalError when this scalar cannot tell.
template <class S>
Floors find_floors(const SolveJob& job, ColumnGeneration<S>& columns, Leads& leads,
                   bool follows_leads) {
  const std::size_t count = job.problem.constraints.size();
  Floors floors{std::vector<Rational>(count)};
  if (count == 0) return floors;
  const BoundedMixture safest =
      columns.maximise_margin(follows_leads ? leads.safest : std::vector<WeightedPolicy>());
  const std::vector<Rational>& mixture = safest.master.variables;
  leads.safest = columns.parts_of(mixture);

  bool is_sure = true;
  bool is_met = true;
  Rational size;
  for (std::size_t k = 0; k < count; ++k) {
    const Rational margin = columns.mixed(mixture, k + 1);
    const Rational own_size = columns.mixed_size(mixture, k + 1);
    const Rational unit = columns.numbers().unit_size(k + 1);
    const Rational error = columns.error_of(own_size);
    const double tolerance =
        margin_tolerance(job.problem.constraints[k].bound, nearest_double(own_size * unit));
    is_sure = is_sure && margin > error;
    is_met = is_met &&
             margin + error >= (job.options.exact ? Rational() : -to_rational(tolerance) / unit);
    // Policies that tie at the edge differ by their rounding, and all must count.
    floors.least[k] = std::min(Rational(), margin - 2 * error);
    size += safest.master.multipliers[k] * own_size;
  }
  if (safest.gap() > to_rational(kGapTolerance) * std::max(size, abs(safest.master.value)) &&
      !(is_sure && safest.gap() <= kGapTolerance)) {
    throw NumericalError(fmt::format("it leaves a gap of {:.2g} in the Slater margin",
                                     nearest_double(safest.gap())));
  }
  floors.slater_margin = is_sure || !is_met ? safest.master.value : Rational();
  if (is_sure) floors.least.assign(count, 0);
  if (is_met) return floors;
  if (safest.upper_bound >= 0) throw NumericalError("it cannot tell whether the bounds can be met");
  if (!job.relax_if_infeasible) refuse_as_infeasible(job.problem, columns);
  floors.replace_bounds = true;
  for (Rational& least : floors.least) least = std::min(least, safest.master.value);
  return floors;
}

/// The same from a guess at the safest policy, with its multipliers and its measured averages.
/// Nothing unless the bounds are clearly within reach or clearly out of it.
template <class S>
std::optional<Floors> floors_of_guess(const SolveJob& job, ColumnGeneration<S>& columns,
                                      const std::vector<double>& multipliers,
                                      const std::vector<Average>& averages) {
  std::vector<Rational> weights = convert_all<Rational>(multipliers);
  weights.insert(weights.begin(), 0);
  const Rational total = std::accumulate(weights.begin(), weights.end(), Rational());
  if (total == 0) return std::nullopt;
  const double bound = nearest_double(columns.add_best_column(weights).upper_bound / total);
  double least = INFINITY;
  double error = 0;
  double tolerance = 0;
  for (std::size_t g = 1; g < averages.size(); ++g) {
    const auto unit = static_cast<double>(columns.numbers().units[g]);
    least = std::min(least, averages[g].excess / unit);
    error = std::max(error, averages[g].error / std::abs(unit));
    tolerance =
        std::max(tolerance, margin_tolerance(job.problem.constraints[g - 1].bound / unit, 1));
  }
  if (bound < -2 * tolerance && !job.relax_if_infeasible)
    refuse_as_infeasible(job.problem, columns);
  if (!(least > 2 * error && bound - least <= kGapTolerance)) return std::nullopt;
  return Floors{.least = std::vector<Rational>(multipliers.size()),
                .slater_margin = to_rational(least)};
}

}  // namespace unichain
