#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "chain/graph.hpp"
#include "chain/scalars.hpp"

namespace unichain {

/// A plateau is a set of states whose values differ by at most `share` of their size. This gives
/// each state the next on a round trip of its own, or kNone.
template <class S>
std::vector<std::uint32_t> round_trips_on_plateaus(const std::vector<S>& values, const S& share) {
  std::vector<std::uint32_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) { return values[a] > values[b]; });
  std::vector<std::uint32_t> next(values.size(), kNone);
  for (std::size_t first = 0, last = 1; first < order.size(); first = last++) {
    const S least = values[order[first]] - share * magnitude(values[order[first]]);
    for (; last < order.size() && values[order[last]] >= least; ++last) {
      next[order[last - 1]] = order[last];
      next[order[last]] = order[first];
    }
  }
  return next;
}

}  // namespace unichain
