#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "readers.hpp"

namespace unichain {

/// What the formats of PRISM and Storm share: choices numbered within each state, reward
/// structures whose state and choice parts add up, and sets of labelled states.
struct CheckerModel {
  /// A state with one of its choices or actions, in that order.
  using ChoiceKey = std::uint64_t;
  static ChoiceKey key_of(std::size_t state, std::size_t choice) {
    return state * kMaxActions + choice;
  }

  struct Edge {
    std::uint32_t state = 0;
    std::uint32_t choice = 0;
    std::uint32_t next = 0;
    /// Or its rate.
    Number probability;
  };
  struct Reward {
    std::string name;
    std::unordered_map<std::size_t, Number> by_state;
    /// The mean over its transitions. In continuous time it is earned at each of them.
    std::function<Number(std::size_t state, std::size_t choice)> by_choice;
  };

  /// Throws InputError for an index past the limits, before anything is sized by it.
  void add_edge(std::uint64_t state, std::uint64_t choice, std::uint64_t next, Number probability);
  void set_state_count(std::uint64_t count);
  /// Throws InputError saying what the model is, unless it is a chain or an MDP.
  void set_type(std::string_view type);
  void name_choice(std::size_t state, std::size_t choice, std::string_view name);
  ModelFile finish(const ReadOptions& options) &&;

  /// 0 until a header gives it.
  std::size_t state_count = 0;
  std::vector<Edge> edges;
  std::vector<Reward> rewards;
  std::map<std::string, std::vector<std::size_t>> labels;
  bool has_rates = false;
  /// The file does not say whether, or at which of a state's transitions, these are earned.
  bool choice_rewards_are_unclear = false;
  /// By state and choice, for those that have one.
  std::unordered_map<ChoiceKey, std::string> choice_names;
  std::vector<std::string> warnings;
};

/// Calls `on_line` with each line, trimmed, and names the line in any InputError that it throws.
void for_each_line(std::string_view text, const std::function<void(std::string_view)>& on_line);

/// Splits at white space. Quotation marks join words, and are dropped.
std::vector<std::string_view> words_of(std::string_view line);

std::uint64_t checker_index(std::string_view word);
/// Throws InputError saying so for an interval or a parametric expression.
Number checker_value(std::string_view word, const Arithmetic& arithmetic);
/// The same, and also −∞.
Number checker_reward(std::string_view word, const Arithmetic& arithmetic);

}  // namespace unichain
