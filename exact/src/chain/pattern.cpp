#include "chain/pattern.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace unichain {
namespace {

/// A blocked dense operation takes about this share of the time of a sparse one.
constexpr double kDenseDiscount = 0.2;
/// A shorter dense end is not worth the blocked kernel.
constexpr std::size_t kShortestDenseEnd = 48;
constexpr std::size_t kAlwaysNarrow = 64;
/// A hub is led to from at least one node in this many.
constexpr std::size_t kNodesPerEntry = 4;

/// The graph on the `nodes`, which `place` numbers from `first` on.
Graph part_of(const Graph& graph, std::span<const std::uint32_t> nodes,
              const std::vector<std::uint32_t>& place, std::uint32_t first) {
  Graph part;
  for (const std::uint32_t node : nodes) {
    for (const std::uint32_t target : graph[node]) {
      if (place[target] - first < nodes.size()) part.targets.push_back(place[target] - first);
    }
    part.end_node();
  }
  return part;
}

/// The nodes to which very many edges lead, such as a state in which every run starts again.
std::vector<bool> hubs_of(const Graph& graph) {
  std::vector<std::uint32_t> entries(graph.size());
  std::vector<bool> is_hub(graph.size());
  for (const std::uint32_t target : graph.targets) {
    if (++entries[target] == kAlwaysNarrow + graph.size() / kNodesPerEntry) is_hub[target] = true;
  }
  return is_hub;
}

bool is_narrow_without(const std::vector<bool>& is_hub, const Graph& graph) {
  const std::size_t size = graph.size();
  if (size <= kAlwaysNarrow || 8 * graph.targets.size() >= size * size) return true;
  std::vector<std::uint32_t> reach(size);
  for (std::uint32_t node = 0; node < size; ++node) {
    if (is_hub[node]) reach[node] = static_cast<std::uint32_t>(size);
    for (const std::uint32_t target : graph[node]) {
      if (is_hub[node] || is_hub[target]) continue;
      const auto [low, high] = std::minmax(node, target);
      reach[high] = std::max(reach[high], high - low);
    }
  }
  return std::accumulate(reach.begin(), reach.end(), std::size_t{0}) <=
         3 * (graph.targets.size() + size);
}

/// A hub fills in only its own row when it comes last. `states` are the graph's nodes, in order.
/// They stay as they are, and it is false, unless that leaves a narrow envelope.
bool order_narrowly(const Graph& graph, std::span<std::uint32_t> states) {
  const std::vector<bool> is_hub = hubs_of(graph);
  if (!is_narrow_without(is_hub, graph)) return false;
  std::vector<std::uint32_t> hubs;
  std::size_t others = 0;
  for (std::size_t node = 0; node < states.size(); ++node)
    (is_hub[node] ? hubs.emplace_back() : states[others++]) = states[node];
  std::ranges::copy(hubs, states.data() + others);
  return true;
}

void number_positions(Pattern& pattern) {
  for (std::uint32_t k = 0; k < pattern.size(); ++k) pattern.position[pattern.order[k]] = k;
}

void order_by_blocks(const Graph& graph, Pattern& pattern) {
  Graph blocks = members_of(strong_components(part_of(graph, pattern.order, pattern.position, 0)));
  for (std::uint32_t& member : blocks.targets) member = pattern.order[member];
  pattern.order = std::move(blocks.targets);
  pattern.block_starts = std::move(blocks.starts);
  number_positions(pattern);
  for (std::size_t index = 0; index < pattern.block_count(); ++index) {
    const IndexRange block = pattern.block(index);
    if (block.size() <= kAlwaysNarrow) continue;
    const std::span<std::uint32_t> states =
        std::span(pattern.order).subspan(block.first, block.size());
    const Graph part = part_of(graph, states, pattern.position, pattern.block_starts[index]);
    if (order_narrowly(part, states)) continue;
    std::vector<std::uint32_t> ordered = minimum_degree_order(part);
    for (std::uint32_t& node : ordered) node = states[node];
    std::ranges::copy(ordered, states.begin());
  }
  number_positions(pattern);
}

void choose_order(const Graph& graph, const std::vector<std::uint32_t>& roots, Pattern& pattern) {
  pattern.position.assign(graph.size(), 0);
  for (const std::uint32_t root : roots) pattern.position[root] = kNone;
  pattern.order.resize(graph.size());
  std::iota(pattern.order.begin(), pattern.order.end(), 0);
  const bool is_narrow = order_narrowly(graph, pattern.order);
  std::erase_if(pattern.order,
                [&](std::uint32_t state) { return pattern.position[state] == kNone; });
  number_positions(pattern);
  if (!is_narrow) return order_by_blocks(graph, pattern);
  pattern.block_starts.push_back(static_cast<std::uint32_t>(pattern.size()));
}

/// Whether all is one block whose first state is joined to all others, which makes it dense.
bool starts_dense(const Graph& graph, const Pattern& pattern) {
  if (pattern.block_count() != 1 || pattern.size() == 0 ||
      graph[pattern.order[0]].size() + 1 < pattern.size())
    return false;
  std::vector<bool> joined(pattern.size());
  for (const std::uint32_t target : graph[pattern.order[0]]) {
    if (pattern.position[target] != kNone) joined[pattern.position[target]] = true;
  }
  return std::count(joined.begin() + 1, joined.end(), false) == 0;
}

/// Works out the slots, block by block, and stops as soon as they are over the budget.
class Filler {
 public:
  Filler(Pattern& pattern, const Budget& budget, double cost_per_operation, double bytes_per_value)
      : pattern_(pattern),
        later_(pattern.later),
        budget_(budget),
        cost_per_operation_(cost_per_operation),
        bytes_per_slot_(2 * bytes_per_value + 4) {}

  void fill(const Graph& graph) {
    later_.starts.reserve(pattern_.size() + 1);
    if (starts_dense(graph, pattern_)) return fill_dense_end(pattern_.size());
    find_neighbours(graph);
    tree_.resize(pattern_.size());
    later_.targets.reserve(neighbours_.targets.size());
    for (std::size_t index = 0; index < pattern_.block_count(); ++index) {
      const IndexRange block = pattern_.block(index);
      if (block.size() > 1) fill_sparse_part(block);
      fill_dense_end(block.last);
    }
    charge(0);
  }

 private:
  struct Family {
    std::uint32_t marked_by = kNone;
    std::uint32_t first_child = kNone;
    std::uint32_t next_sibling = kNone;
  };

  void find_neighbours(const Graph& graph) {
    neighbours_ = graph_from_pairs(pattern_.size(), [&](const auto& emit) {
      for (std::size_t index = 0; index < pattern_.block_count(); ++index) {
        const IndexRange block = pattern_.block(index);
        for (std::size_t k = block.first; block.size() > 1 && k < block.last; ++k) {
          for (const std::uint32_t target : graph[pattern_.order[k]]) {
            const std::size_t j = pattern_.position[target];
            if (j != kNone && j >= block.first) emit(std::min(j, k), std::max(j, k));
          }
        }
      }
    });
  }

  /// Eliminating a state joins all its later neighbours, so the first of them inherits the rest.
  void fill_sparse_part(IndexRange block) {
    for (auto k = static_cast<std::uint32_t>(block.first); k < block.last; ++k) {
      const std::size_t first = later_.targets.size();
      const auto include = [&](std::uint32_t j) {
        if (j > k && std::exchange(tree_[j].marked_by, k) != k) later_.targets.push_back(j);
      };
      for (std::uint32_t child = tree_[k].first_child; child != kNone;
           child = tree_[child].next_sibling) {
        for (const std::size_t slot : later_.edges(child)) include(later_.targets[slot]);
      }
      for (const std::uint32_t j : neighbours_[k]) include(j);
      const std::span<std::uint32_t> joined = std::span(later_.targets).subspan(first);
      // A row that is mostly full is cheaper as part of the dense end.
      if (4 * joined.size() >= 3 * (block.last - 1 - k)) return later_.targets.resize(first);
      if (!std::ranges::is_sorted(joined)) std::ranges::sort(joined);
      later_.end_node();
      if (!joined.empty())
        tree_[k].next_sibling = std::exchange(tree_[joined.front()].first_child, k);
      pattern_.operations += static_cast<double>(joined.size() * joined.size() + 1);
      if (k % 256 == 0) charge(0);
    }
  }

  void fill_dense_end(std::size_t last) {
    const IndexRange end{later_.size(), last};
    const auto size = static_cast<double>(end.size());
    pattern_.operations += size * size * size / 3 * (cost_per_operation_ > 1 ? 1 : kDenseDiscount);
    if (end.size() > 1) charge(size);
    if (end.size() >= kShortestDenseEnd) pattern_.dense_ends.push_back(end);
    if (last == pattern_.size())
      later_.targets.reserve(later_.targets.size() + end.size() * end.size() / 2);
    for (const std::size_t k : end) {
      later_.targets.resize(later_.targets.size() + last - 1 - k);
      std::iota(later_.targets.begin() + later_.starts.back(), later_.targets.end(),
                static_cast<std::uint32_t>(k + 1));
      later_.end_node();
    }
  }

  /// `dense` is the size of a dense end whose slots are still to come.
  void charge(double dense) const {
    const double slots = static_cast<double>(later_.targets.size()) + dense * dense / 2;
    const double bytes = slots * bytes_per_slot_ + dense * dense * 8;
    budget_.require("eliminating the chain's states", pattern_.operations * cost_per_operation_,
                    bytes);
    // Slots are 32-bit, whatever the budget.
    Budget{1e300, 4e9 * bytes_per_slot_}.require("this elimination, even if forced,",
                                                 pattern_.operations, bytes);
  }

  Pattern& pattern_;
  Graph& later_;
  const Budget& budget_;
  double cost_per_operation_;
  double bytes_per_slot_;
  Graph neighbours_;
  std::vector<Family> tree_;
};

}  // namespace

bool has_narrow_envelope(const Graph& graph) { return is_narrow_without(hubs_of(graph), graph); }

Pattern elimination_pattern(const Graph& graph, const std::vector<std::uint32_t>& roots,
                            const Budget& budget, double cost_per_operation,
                            double bytes_per_value) {
  Pattern pattern;
  choose_order(graph, roots, pattern);
  Filler(pattern, budget, cost_per_operation, bytes_per_value).fill(graph);
  return pattern;
}

}  // namespace unichain
