#pragma once

// What policies earn under a problem with ratios and no discount.

#include <vector>

#include "unichain/exact/chain.hpp"
#include "unichain/exact/solve.hpp"

namespace unichain {

/// A ratio whose denominator is 0 is NaN, and its bound is not met.
std::vector<JudgedAverage> judged_ratios(const Problem& problem, const Policy& policy,
                                         const Budget& budget);

/// The objective's and each constraint's, under a solution of another problem on the same model.
std::vector<double> ratios_under(const Problem& problem, const Solution& solution,
                                 const Budget& budget);

/// Whether two runs under the solution may tend to different ratios.
bool has_ambiguous_ratio(const Problem& problem, const Solution& solution, const Budget& budget);

}  // namespace unichain
