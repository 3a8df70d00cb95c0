#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "prism/program.hpp"

namespace unichain::prism {

/// A list of guards, in a search tree on the ranges that they leave to the variables. A state then
/// meets only the guards near it, so a file with a command for each state builds in linear time.
class GuardTable {
 public:
  GuardTable(const Program& program, std::span<const Handle> guards);

  /// The places of the guards whose ranges hold a state, in ascending order.
  std::span<const std::uint32_t> candidates(const double* values);
  /// Whether the other terms of a candidate hold too.
  bool holds(std::size_t candidate, const double* values) const {
    for (const Handle term : guards_[candidate].other_terms) {
      if (expressions_.value(term, {values}) == 0) return false;
    }
    return true;
  }

 private:
  struct Guard {
    std::vector<SlotRange> ranges;
    std::vector<Handle> other_terms;
  };
  /// A fork has the guards that need its variable below the cut, those that need it at or above the
  /// cut, and the rest. Only a leaf lists guards.
  struct Node {
    std::size_t variable = 0;
    double cut = 0;
    std::vector<Node> branches;
    std::vector<std::uint32_t> guards;
  };

  Node tree_of(std::vector<std::uint32_t> guards) const;
  void collect(const Node& node, const double* values);

  const ExactExpressions& expressions_;
  std::vector<Guard> guards_;
  Node root_;
  std::vector<std::uint32_t> found_;
};

}  // namespace unichain::prism
