#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "pricing/end_components.hpp"
#include "solve/tolerances.hpp"

namespace unichain {

/// The sets of many nodes whose values lie within `width` of one another. Others have kNone.
template <class S>
Partition plateaus_of(const std::vector<S>& values, const S& width) {
  std::vector<std::uint32_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) { return values[a] > values[b]; });
  Partition plateaus{.of = std::vector<std::uint32_t>(values.size(), kNone)};
  for (std::size_t first = 0, last = 0; first < order.size();) {
    while (last < order.size() && values[order[last]] >= values[order[first]] - width) ++last;
    if (last - first < kFewestNodesOfPlateau) {
      ++first;
      continue;
    }
    for (; first < last; ++first)
      plateaus.of[order[first]] = static_cast<std::uint32_t>(plateaus.count);
    ++plateaus.count;
  }
  return plateaus;
}

/// Treats each of the `groups` of nodes as one more end component. The first `components` nodes are
/// end components already.
inline EndComponents with_groups_merged(const Model& model,
                                        const std::vector<std::uint32_t>& node_of,
                                        std::size_t components, Partition groups) {
  for (std::size_t node = 0; node < components; ++node) {
    if (groups.of[node] == kNone) groups.of[node] = static_cast<std::uint32_t>(groups.count++);
  }
  EndComponents merged;
  merged.states.count = groups.count;
  for (const std::uint32_t node : node_of) merged.states.of.push_back(groups.of[node]);
  for (std::size_t choice = 0; choice < model.choice_count(); ++choice) {
    const std::uint32_t own = merged.states.of[model.state_of(choice)];
    merged.internal.push_back(own != kNone &&
                              std::ranges::all_of(model.transitions(choice), [&](const auto& to) {
                                return merged.states.of[to.next] == own;
                              }));
  }
  return merged;
}

}  // namespace unichain
