#include "line_rewards.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "unichain/support/errors.hpp"

namespace unichain {
namespace {

/// The lines of one pair of states that have no value yet, and the values that have no line.
struct OpenPair {
  std::vector<std::size_t> lines;
  std::vector<Number> values;
};

}  // namespace

std::vector<Number> rewards_by_line(std::span<const CheckerModel::Edge> edges,
                                    std::span<const std::string_view> actions,
                                    const ListedRewards& listed) {
  std::vector<Number> rewards(edges.size());
  std::map<EdgeKey, OpenPair> open;
  for (std::size_t line = 0; line < edges.size(); ++line) {
    const EdgeKey key{edges[line].state, edges[line].choice, edges[line].next};
    if (!listed.at(key).empty()) rewards[line] = listed.at(key).back();
    if (actions.size() == edges.size()) open[key].lines.push_back(line);
  }
  std::map<std::pair<std::uint32_t, std::string_view>, double> of_action;
  const auto settle = [&](OpenPair& pair, std::size_t line, std::size_t value) {
    rewards[pair.lines[line]] = pair.values[value];
    of_action.emplace(std::pair(edges[pair.lines[line]].state, actions[pair.lines[line]]),
                      pair.values[value].value);
    pair.lines.erase(pair.lines.begin() + static_cast<std::ptrdiff_t>(line));
    pair.values.erase(pair.values.begin() + static_cast<std::ptrdiff_t>(value));
  };
  for (auto& [key, pair] : open) {
    const bool is_one_action = std::ranges::all_of(
        pair.lines,
        [&, first = pair.lines[0]](std::size_t line) { return actions[line] == actions[first]; });
    pair.values = listed.at(key);
    if (is_one_action && pair.values.size() != pair.lines.size())
      pair.values.assign(pair.lines.size(), rewards[pair.lines[0]]);
    if (pair.values.size() > pair.lines.size())
      throw InputError(
          fmt::format("the transition from {} to {} has more rewards than lines", key[0], key[2]));
    // With none left out, they are in the order of the lines.
    const bool is_complete = pair.values.size() == pair.lines.size() || pair.values.empty();
    pair.values.resize(pair.lines.size());
    while (is_complete && !pair.lines.empty()) settle(pair, 0, 0);
  }
  for (bool has_settled = true; std::exchange(has_settled, false);) {
    std::erase_if(open, [](const auto& item) { return item.second.lines.empty(); });
    for (auto& item : open) {
      OpenPair& pair = item.second;
      for (std::size_t line = pair.lines.size(); line-- > 0;) {
        const auto known =
            of_action.find({edges[pair.lines[line]].state, actions[pair.lines[line]]});
        if (known == of_action.end() && pair.lines.size() > 1) continue;
        const std::size_t value =
            known == of_action.end()
                ? 0
                : std::ranges::find(pair.values, known->second, &Number::value) -
                      pair.values.begin();
        if (value == pair.values.size()) continue;
        settle(pair, line, value);
        has_settled = true;
      }
    }
  }
  for (auto& [key, pair] : open) {
    const auto [least, most] = std::ranges::minmax(
        pair.lines, {}, [&](std::size_t line) { return edges[line].probability.value; });
    const auto [lowest, highest] = std::ranges::minmax(pair.values, {}, &Number::value);
    if (edges[least].probability.value != edges[most].probability.value &&
        lowest.value != highest.value)
      throw InputError(fmt::format(
          "several actions lead from {} to {}, and the file does not say which earns the reward; "
          "read the model's own file in its place",
          key[0], key[2]));
    while (!pair.lines.empty()) settle(pair, 0, 0);
  }
  return rewards;
}

}  // namespace unichain
