#pragma once

#include <vector>

#include "unichain/exact/solve.hpp"
#include "unichain/model/policy.hpp"
#include "unichain/model/problem.hpp"

namespace unichain {

/// What a signal is measured from: a constraint's bound, or the point of the objective's range that
/// is nearest to 0. No value that a policy avoids can then take digits from those that it uses.
double origin_of(const Problem& problem, std::size_t signal);

/// The relative rounding allowed for a mass that elimination gives, in units of the roundoff.
/// Nothing is subtracted, so it grows by about one with each state that is passed.
inline double elimination_roundings(const Model& model) {
  return 16 + static_cast<double>(model.state_count());
}

/// One signal's long-run average, with what it takes to judge it.
struct Average {
  double value = 0;
  /// The value less the signal's origin, which keeps digits that `value` may not.
  double excess = 0;
  /// A bound on the error of `excess`.
  double error = 0;
  /// The mean distance from the origin.
  double size = 0;
};

/// The objective's and then each constraint's.
std::vector<Average> measure_averages(const Problem& problem, const Policy& policy,
                                      const Budget& budget);

std::vector<Average> measure_averages(const Problem& problem,
                                      const std::vector<WeightedPolicy>& mixture,
                                      const Budget& budget);

}  // namespace unichain
