#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "unichain/model/model.hpp"

namespace unichain {

inline constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();

/// A directed graph filled node by node. An edge may repeat.
struct Graph {
  std::vector<std::uint32_t> starts{0};
  std::vector<std::uint32_t> targets;

  std::size_t size() const { return starts.size() - 1; }
  IndexRange edges(std::size_t node) const { return {starts[node], starts[node + 1]}; }
  std::span<const std::uint32_t> operator[](std::size_t node) const {
    return {targets.data() + starts[node], edges(node).size()};
  }
  void end_node() { starts.push_back(static_cast<std::uint32_t>(targets.size())); }
};

/// Groups the pairs that `for_each_pair(emit)` passes to emit(node, target). It is called twice.
template <class ForEachPair>
Graph graph_from_pairs(std::size_t nodes, const ForEachPair& for_each_pair) {
  Graph graph{.starts = std::vector<std::uint32_t>(nodes + 2)};
  for_each_pair([&](std::size_t node, std::size_t) { ++graph.starts[node + 2]; });
  for (std::size_t i = 2; i < nodes + 2; ++i) graph.starts[i] += graph.starts[i - 1];
  graph.targets.resize(graph.starts.back());
  for_each_pair([&](std::size_t node, std::size_t target) {
    graph.targets[graph.starts[node + 1]++] = static_cast<std::uint32_t>(target);
  });
  graph.starts.pop_back();
  return graph;
}

/// Nodes by their least number of steps from some sources.
struct Distances {
  std::vector<std::uint32_t> order;
  /// By node; kNone where there is no path.
  std::vector<std::uint32_t> steps;
};
Distances distances_from(const Graph& graph, std::vector<std::uint32_t> sources);

/// Disjoint sets of nodes. A node in none of them has kNone.
struct Partition {
  std::vector<std::uint32_t> of;
  std::size_t count = 0;
};

/// For each set, its nodes, ascending.
Graph members_of(const Partition& sets);

/// No edge leads to a component of a higher number.
Partition strong_components(const Graph& graph);

/// The strong components that no edge leaves, in the order of their first nodes.
Partition closed_classes(const Graph& graph, Partition components);
inline Partition closed_classes(const Graph& graph) {
  return closed_classes(graph, strong_components(graph));
}

/// The period of each class, for a graph that includes its self-loops.
std::vector<std::size_t> class_periods(const Graph& graph, const Partition& classes);

}  // namespace unichain
