#include "chain/graph.hpp"

#include <algorithm>
#include <numeric>

namespace unichain {

Distances distances_from(const Graph& graph, std::vector<std::uint32_t> sources) {
  Distances found{std::move(sources), std::vector<std::uint32_t>(graph.size(), kNone)};
  for (const std::uint32_t source : found.order) found.steps[source] = 0;
  for (std::size_t done = 0; done < found.order.size(); ++done) {
    const std::uint32_t node = found.order[done];
    for (const std::uint32_t next : graph[node]) {
      if (found.steps[next] != kNone) continue;
      found.steps[next] = found.steps[node] + 1;
      found.order.push_back(next);
    }
  }
  return found;
}

Graph members_of(const Partition& sets) {
  return graph_from_pairs(sets.count, [&](const auto& emit) {
    for (std::size_t node = 0; node < sets.of.size(); ++node) {
      if (sets.of[node] != kNone) emit(sets.of[node], node);
    }
  });
}

// Tarjan's algorithm with its own stack, since a search can be as deep as the model is large.
Partition strong_components(const Graph& graph) {
  struct Frame {
    std::uint32_t node;
    std::uint32_t edge;
    std::uint32_t lowest;
  };
  Partition components{std::vector<std::uint32_t>(graph.size(), kNone)};
  // A node's place on the stack of open nodes, counted from 1; kNone once it is assigned.
  std::vector<std::uint32_t> depth(graph.size());
  std::vector<std::uint32_t> open;
  std::vector<Frame> path;
  open.reserve(graph.size());
  path.reserve(graph.size());
  const auto visit = [&](std::uint32_t node) {
    open.push_back(node);
    depth[node] = static_cast<std::uint32_t>(open.size());
    path.push_back({node, graph.starts[node], depth[node]});
  };
  for (std::uint32_t root = 0; root < graph.size(); ++root) {
    if (depth[root] == 0) visit(root);
    while (!path.empty()) {
      Frame frame = path.back();
      const std::uint32_t end = graph.starts[frame.node + 1];
      for (; frame.edge < end && depth[graph.targets[frame.edge]] != 0; ++frame.edge) {
        frame.lowest = std::min(frame.lowest, depth[graph.targets[frame.edge]]);
      }
      if (frame.edge < end) {
        path.back() = {frame.node, frame.edge + 1, frame.lowest};
        visit(graph.targets[frame.edge]);
        continue;
      }
      path.pop_back();
      if (frame.lowest < depth[frame.node]) {
        path.back().lowest = std::min(path.back().lowest, frame.lowest);
        continue;
      }
      for (; open.size() >= frame.lowest; open.pop_back()) {
        components.of[open.back()] = static_cast<std::uint32_t>(components.count);
        depth[open.back()] = kNone;
      }
      ++components.count;
    }
  }
  return components;
}

Partition closed_classes(const Graph& graph, Partition components) {
  if (components.count == 1) return components;
  std::vector<bool> leaks(components.count);
  for (std::size_t node = 0; node < graph.size(); ++node) {
    for (const std::uint32_t target : graph[node]) {
      if (components.of[target] != components.of[node]) leaks[components.of[node]] = true;
    }
  }
  std::vector<std::uint32_t> numbers(components.count, kNone);
  Partition classes{std::move(components.of)};
  for (std::uint32_t& label : classes.of) {
    if (!leaks[label] && numbers[label] == kNone)
      numbers[label] = static_cast<std::uint32_t>(classes.count++);
    label = numbers[label];
  }
  return classes;
}

// The period is the greatest common divisor of level(from) + 1 − level(to) over a class's edges.
std::vector<std::size_t> class_periods(const Graph& graph, const Partition& classes) {
  std::vector<std::size_t> periods(classes.count);
  std::vector<std::size_t> level(graph.size());
  std::vector<std::size_t> queue;
  for (std::size_t root = 0; root < graph.size(); ++root) {
    if (classes.of[root] == kNone || level[root] != 0) continue;
    std::size_t& period = periods[classes.of[root]];
    level[root] = 1;
    queue = {root};
    for (std::size_t head = 0; head < queue.size(); ++head) {
      const std::size_t node = queue[head];
      for (const std::uint32_t target : graph[node]) {
        if (level[target] == 0) {
          level[target] = level[node] + 1;
          queue.push_back(target);
        }
        period = std::gcd(period, level[node] + 1 - level[target]);
      }
    }
  }
  return periods;
}

}  // namespace unichain
