#pragma once

#include <algorithm>
#include <vector>

#include "chain/graph.hpp"
#include "unichain/exact/budget.hpp"

namespace unichain {

/// The order in which a chain's states are eliminated, and the entries that this fills in.
/// The pattern is symmetric: a slot stands for an entry and for its transpose. An edge between two
/// blocks has no slot, and fills nothing in.
struct Pattern {
  /// The state at each position, and the position of each state (kNone for a root).
  std::vector<std::uint32_t> order;
  std::vector<std::uint32_t> position;
  /// For each position, the later positions joined to it, ascending. Its edges are the slots.
  Graph later;
  /// Where each block of positions starts, and then their count. No edge leads to a later block.
  std::vector<std::uint32_t> block_starts{0};
  /// The long ends of blocks in which every pair of positions is joined.
  std::vector<IndexRange> dense_ends;
  double operations = 0;

  std::size_t size() const { return order.size(); }
  std::size_t block_count() const { return block_starts.size() - 1; }
  IndexRange block(std::size_t index) const {
    return {block_starts[index], block_starts[index + 1]};
  }

  /// The slot that joins positions `first` < `second`.
  std::size_t slot(std::size_t first, std::uint32_t second) const {
    const std::span<const std::uint32_t> joined = later[first];
    const std::size_t guess = second - joined.front();
    if (guess < joined.size() && joined[guess] == second) return later.starts[first] + guess;
    return later.starts[first] + (std::ranges::lower_bound(joined, second) - joined.begin());
  }

  /// Whether each of `count` positions from `first` is joined to just the next and to what that is.
  bool is_nested(std::size_t first, std::size_t count) const {
    for (std::size_t k = first; k + 1 < first + count; ++k) {
      if (later[k].size() != later[k + 1].size() + 1 || later[k].front() != k + 1) return false;
    }
    return true;
  }

  /// For each slot `other` in (own, end) of one position, calls visit(other, joint), where `joint`
  /// is the slot that joins the positions which `own` and `other` lead to.
  template <class Visit>
  void for_each_joint(std::size_t own, std::size_t end, const Visit& visit) const {
    if (own + 1 == end) return;
    std::size_t joint = slot(later.targets[own], later.targets[own + 1]);
    const std::size_t last_joint = joint + (end - own - 2);
    if (later.targets[last_joint] == later.targets[end - 1]) {
      for (std::size_t i = 0; own + 1 + i < end; ++i) visit(own + 1 + i, joint + i);
      return;
    }
    for (std::size_t other = own + 1; other < end; ++other, ++joint) {
      while (later.targets[joint] != later.targets[other]) ++joint;
      visit(other, joint);
    }
  }
};

/// Whether eliminating in the states' own order, with any hubs last, fills in little: a band, an
/// arrow or a dense chain.
bool has_narrow_envelope(const Graph& graph);

/// One block in the states' own order when the envelope is narrow. Otherwise each strong component
/// of the chain without its roots is a block, in its own order or by approximate minimum degree.
/// Throws CostError as soon as the fill is known to be over the budget.
Pattern elimination_pattern(const Graph& graph, const std::vector<std::uint32_t>& roots,
                            const Budget& budget, double cost_per_operation,
                            double bytes_per_value);

std::vector<std::uint32_t> minimum_degree_order(const Graph& graph);

}  // namespace unichain
