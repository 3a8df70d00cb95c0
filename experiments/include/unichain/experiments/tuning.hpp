#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "unichain/model/scaling.hpp"

namespace unichain {

/// The factors by which a search may multiply one setting.
struct FactorRange {
  Range searched{1.0 / 8, 8};
  /// Beyond these the setting has no meaning, so the search is never widened past them.
  Range allowed{0, std::numeric_limits<double>::infinity()};
  bool was_widened = false;

  /// Whether the factor lies at an end of the search that could move further: −1, 0 or +1.
  int edge_at(double factor) const;
};

struct TuningTrial {
  /// One for each setting, with two significant digits.
  std::vector<double> factors;
  /// Lower is better, and a trial that failed has infinity.
  double score = 0;
};

/// Tries `count` points, the first of which has every factor at 1, and gives them in that order.
/// `score` fills in one round at a time. A range whose edge wins is widened.
std::vector<TuningTrial> search_factors(std::span<FactorRange> ranges, std::size_t count,
                                        const std::function<void(std::span<TuningTrial>)>& score);

}  // namespace unichain
