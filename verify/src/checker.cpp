#include "unichain/verify/checker.hpp"

#include <algorithm>
#include <utility>

#include "average_bound.hpp"

namespace unichain {
namespace {

using Summands = std::vector<Summand>;

/// A multiple of a signal less `level` times its denominator, mirrored where less is better.
Summands excess_over(const Problem& problem, std::size_t g, const Rational& level,
                     const Rational& times) {
  const bool is_mirrored = g == 0 ? problem.sense == Sense::minimize
                                  : problem.constraints[g - 1].relation == Relation::at_most;
  const Rational weight = is_mirrored ? -times : times;
  return {{weight, g, false}, {-weight * level, g, true}};
}

Summands margin_of(const Problem& problem, std::size_t k, const Rational& times) {
  return excess_over(problem, k + 1, exact_bound(problem.constraints[k]), times);
}

/// One upper bound for each of the sums, by its potential.
template <class V>
std::vector<Rational> upper_bounds(const Problem& problem, const RationalProblem* exact,
                                   const Region& region, const std::vector<V>* policy,
                                   const std::vector<Summands>& sums,
                                   std::span<const Potential<V>> potentials) {
  require_of_witness(potentials.size() == sums.size(), "a list has the wrong length");
  const auto all_by = [&](const auto& bound) {
    std::vector<Rational> bounds;
    for (std::size_t i = 0; i < sums.size(); ++i)
      bounds.push_back(bound.of(sums[i], potentials[i]));
    return bounds;
  };
  return exact != nullptr ? all_by(AverageBound<Rational, V>(problem, exact, region, policy))
                          : all_by(AverageBound<Rounded, V>(problem, exact, region, policy));
}

/// A policy that meets the bounds earns no more of the aim, since it adds nothing negative.
template <class V>
Rational bound_under_margins(const Problem& problem, const RationalProblem* exact, Summands aim,
                             const Dual<V>& dual) {
  require_of_witness(dual.multipliers.size() == problem.constraints.size(),
                     "a list has the wrong length");
  for (std::size_t k = 0; k < dual.multipliers.size(); ++k) {
    require_of_witness(dual.multipliers[k] >= 0, "a multiplier is negative");
    if (dual.multipliers[k] > 0)
      std::ranges::move(margin_of(problem, k, dual.multipliers[k]), std::back_inserter(aim));
  }
  return upper_bounds<V>(problem, exact, dual.region, nullptr, {aim}, {&dual.potential, 1})[0];
}

}  // namespace

bool Proved::meets_bounds() const {
  return std::ranges::all_of(misses, [](const Rational& miss) { return miss == 0; });
}

Checker::Checker(const Problem& problem, const RationalProblem* exact)
    : problem_(problem), exact_(exact) {
  validate(problem);
  for (std::size_t g = 0; exact != nullptr && g < exact->denominators.size(); ++g) {
    for (const Rational& value : exact->denominators[g])
      require_of_witness(value >= 0, "a denominator is negative");
  }
}

template <class V>
Rational Checker::ceiling(const Rational& level, const Dual<V>& dual) const {
  return bound_under_margins(problem_, exact_, excess_over(problem_, 0, level, 1), dual);
}

template <class V>
std::vector<Rational> Checker::floors(const Rational& level, const Part<V>& part) const {
  std::vector<Summands> negated{excess_over(problem_, 0, level, -1)};
  for (std::size_t k = 0; k < problem_.constraints.size(); ++k)
    negated.push_back(margin_of(problem_, k, -1));
  for (std::size_t g = 0; g <= problem_.constraints.size(); ++g) {
    if (denominator_of(problem_, g)) negated.push_back({{-1, g, true}});
  }
  std::vector<Rational> least =
      upper_bounds<V>(problem_, exact_, part.region, &part.policy, negated, part.potentials);
  for (Rational& value : least) value = -value;
  return least;
}

template <class V>
Verified Checker::optimum(const Witness<V>& witness) const {
  const std::size_t count = problem_.constraints.size() + 1;
  std::vector<Rational> least;
  Rational total;
  for (const Part<V>& part : witness.primal) {
    require_of_witness(part.weight >= 0, "a policy has a negative weight");
    total += part.weight;
    const std::vector<Rational> own = floors(witness.level, part);
    least.resize(own.size());
    for (std::size_t i = 0; i < own.size(); ++i) least[i] += part.weight * own[i];
  }
  require_of_witness(total == 1, "the weights of the policies do not sum to 1");

  // A shortfall in a ratio is at most that of its lead or margin over the least denominator.
  std::vector<Rational> shortfalls;
  for (std::size_t g = 0, next = count; g < count; ++g) {
    const Rational bottom = denominator_of(problem_, g) ? least[next++] : 1;
    require_of_witness(bottom > 0, "a denominator is not shown to be positive");
    shortfalls.push_back(std::max(Rational(), -least[g]) / bottom);
  }
  Rational most = ceiling(witness.level, witness.dual);
  if (problem_.per) {
    require_of_witness(most <= 0, "a policy may have a better ratio than the level");
    most = 0;
    least[0] = -shortfalls[0];
  }
  // Only a policy that misses a bound can pass the ceiling.
  least[0] = std::min(least[0], most);
  Proved finding{.low = witness.level + least[0],
                 .high = witness.level + most,
                 .misses = {shortfalls.begin() + 1, shortfalls.end()}};
  if (problem_.sense == Sense::minimize) {
    finding.low = witness.level - most;
    finding.high = witness.level - least[0];
  }
  return Verified(std::make_shared<const Proved>(std::move(finding)));
}

template <class V>
Verified Checker::infeasibility(const Obstacle<V>& obstacle) const {
  Summands aim;
  if (obstacle.denominator) {
    require_of_witness(*obstacle.denominator <= problem_.constraints.size(),
                       "the denominator is of no signal");
    aim.push_back({1, *obstacle.denominator, true});
  }
  const Rational most = bound_under_margins(problem_, exact_, aim, obstacle.dual);
  require_of_witness(most < 0 || (most == 0 && obstacle.denominator),
                     "a policy may meet the bounds");
  return Verified(std::make_shared<const Proved>(Proved{.is_infeasible = true}));
}

template Rational Checker::ceiling(const Rational&, const Dual<double>&) const;
template Rational Checker::ceiling(const Rational&, const Dual<Rational>&) const;
template std::vector<Rational> Checker::floors(const Rational&, const Part<double>&) const;
template std::vector<Rational> Checker::floors(const Rational&, const Part<Rational>&) const;
template Verified Checker::optimum(const Witness<double>&) const;
template Verified Checker::optimum(const Witness<Rational>&) const;
template Verified Checker::infeasibility(const Obstacle<double>&) const;
template Verified Checker::infeasibility(const Obstacle<Rational>&) const;

}  // namespace unichain
