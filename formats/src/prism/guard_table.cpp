#include "prism/guard_table.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

namespace unichain::prism {
namespace {

/// A fork must spare a state some guards, and a share of them, so that the tree stays shallow.
constexpr std::size_t kLeastSpared = 3;
constexpr std::size_t kGuardsPerSpared = 256;

}  // namespace

GuardTable::GuardTable(const Program& program, std::span<const Handle> guards)
    : expressions_(*program.expressions) {
  for (const Handle whole : guards) {
    Guard& guard = guards_.emplace_back();
    for (const Handle term : expressions_.conjuncts(whole)) {
      const std::optional<SlotRange> range = expressions_.as_range(term);
      range ? guard.ranges.push_back(*range) : guard.other_terms.push_back(term);
    }
  }
  std::vector<std::uint32_t> all(guards.size());
  std::iota(all.begin(), all.end(), 0);
  root_ = tree_of(std::move(all));
}

GuardTable::Node GuardTable::tree_of(std::vector<std::uint32_t> guards) const {
  std::map<std::size_t, std::vector<SlotRange>> by_variable;
  for (const std::uint32_t guard : guards) {
    for (const SlotRange& range : guards_[guard].ranges) by_variable[range.slot].push_back(range);
  }
  Node node;
  std::size_t most_spared = 0;
  for (auto& [variable, ranges] : by_variable) {
    std::erase_if(ranges, [](const SlotRange& range) { return range.low > range.high; });
    std::vector<double> cuts;
    for (const SlotRange& range : ranges)
      cuts.push_back(std::isfinite(range.low) ? range.low : range.high + 1);
    if (cuts.empty()) continue;
    const auto middle = cuts.begin() + std::ssize(cuts) / 2;
    std::ranges::nth_element(cuts, middle);
    for (const double cut : {*middle, *middle + 1}) {
      const std::size_t spared = std::min(
          std::ranges::count_if(ranges, [&](const SlotRange& range) { return range.high < cut; }),
          std::ranges::count_if(ranges, [&](const SlotRange& range) { return range.low >= cut; }));
      if (spared > most_spared) most_spared = spared, node = {variable, cut};
    }
  }
  std::array<std::vector<std::uint32_t>, 3> parts;
  for (const std::uint32_t guard : guards) {
    std::size_t part = 2;
    for (const SlotRange& range : guards_[guard].ranges) {
      if (range.slot == node.variable && part == 2)
        part = range.high < node.cut ? 0 : range.low >= node.cut ? 1 : 2;
    }
    parts[part].push_back(guard);
  }
  if (std::min(parts[0].size(), parts[1].size()) < kLeastSpared + guards.size() / kGuardsPerSpared)
    return {.guards = std::move(guards)};
  for (std::vector<std::uint32_t>& part : parts) node.branches.push_back(tree_of(std::move(part)));
  return node;
}

void GuardTable::collect(const Node& node, const double* values) {
  const Node* at = &node;
  for (; !at->branches.empty(); at = &at->branches[2])
    collect(at->branches[values[at->variable] < at->cut ? 0 : 1], values);
  const auto has_state = [&](const SlotRange& range) {
    return values[range.slot] >= range.low && values[range.slot] <= range.high;
  };
  for (const std::uint32_t guard : at->guards) {
    if (std::ranges::all_of(guards_[guard].ranges, has_state)) found_.push_back(guard);
  }
}

std::span<const std::uint32_t> GuardTable::candidates(const double* values) {
  found_.clear();
  collect(root_, values);
  std::ranges::sort(found_);
  return found_;
}

}  // namespace unichain::prism
