#include "solve/certificate.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include <fmt/format.h>

#include "solve/tolerances.hpp"
#include "unichain/exact/solve.hpp"

namespace unichain {
namespace {

/// For an optimum far below the rewards behind it, as the chance of a rare event is. It stays near
/// the smallest reward, so that no outlier can widen it.
double wider_scale(const Problem& problem, const Average& reward) {
  constexpr double kNear = 1e3;
  const double origin = origin_of(problem, 0);
  double smallest = DBL_MAX / kNear;
  for (const double value : problem.objective.values) {
    if (value != origin) smallest = std::min(smallest, std::abs(value - origin));
  }
  const double used = reward.largest > 0 ? std::min(reward.largest, kNear * smallest)
                                         : std::min(1.0, smallest) / kNear;
  return std::max(reward.size, used);
}

}  // namespace

Certificate certify(const Problem& problem, const Evidence& evidence) {
  using enum Certificate::Grade;
  for (std::size_t k = 0; k < problem.constraints.size(); ++k) {
    if (!meets_bound(problem.constraints[k], evidence.averages[k + 1], evidence.relaxations[k]))
      return {refused, 0, "its policy misses " + to_string(problem.constraints[k])};
  }
  const Average& reward = evidence.averages[0];
  const double earned = problem.sense == Sense::maximize ? reward.excess : -reward.excess;
  const double top = std::max(evidence.upper_bound, earned + reward.error);
  const auto gap_above = [&](double bottom) {
    return top - std::min(bottom, earned - reward.error) + DBL_EPSILON * std::abs(reward.value);
  };
  const double allowed = kGapTolerance * reward.size + 2 * DBL_EPSILON * std::abs(reward.value);
  if (evidence.lower_bound && gap_above(*evidence.lower_bound) <= allowed)
    return {proven, gap_above(*evidence.lower_bound)};

  const double scale = wider_scale(problem, reward);
  const double open = std::abs(evidence.upper_bound - earned);
  const double rounding = reward.error + evidence.at_stake;
  if (!(open <= kGapTolerance * scale + 2 * rounding))
    return {refused, 0,
            fmt::format("it leaves a gap of {:.2g} on rewards of size {:.2g}", open, scale)};
  if (!(rounding <= kLargestRounding * scale))
    return {refused, 0,
            fmt::format("its rounding could be worth {:.2g} on rewards of size {:.2g}", rounding,
                        scale)};
  const double first_order = std::min(evidence.upper_bound, earned) - rounding;
  if (evidence.lower_bound && gap_above(*evidence.lower_bound) <= kLargestRounding * scale)
    return {provisional, gap_above(*evidence.lower_bound),
            "the gap is wide for an optimum this small"};
  return {provisional, gap_above(first_order),
          "a bound lies within rounding of what can be reached"};
}

}  // namespace unichain
