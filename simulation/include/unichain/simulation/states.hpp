#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "unichain/model/scaling.hpp"

namespace unichain {

/// All that a learner sees of a state. The spans last until the simulator moves.
struct Observation {
  std::optional<std::uint64_t> index;
  std::span<const double> coordinates;
  /// The available actions, ascending.
  std::span<const std::uint32_t> actions;
};

/// Observations stored in rows. As in a model, a choice is a row with one of its actions.
class StateTable {
 public:
  std::size_t size() const { return indices_.size(); }
  std::size_t choice_count() const { return actions_.size(); }
  IndexRange choices(std::size_t row) const { return {first_choice_[row], first_choice_[row + 1]}; }
  std::uint32_t action_of(std::size_t choice) const { return actions_[choice]; }
  std::span<const std::uint32_t> actions(std::size_t row) const {
    return {actions_.data() + first_choice_[row], choices(row).size()};
  }
  Observation operator[](std::size_t row) const {
    return {indices_[row], {coordinates_.data() + row * width_, width_}, actions(row)};
  }

  /// For a table that lists every state. Throws InputError for an observation outside it.
  std::uint32_t row_of(const Observation& observation) const {
    if (!observation.index || *observation.index >= size()) reject_unlisted_state();
    return static_cast<std::uint32_t>(*observation.index);
  }
  /// Throws InputError when the action is unavailable.
  std::size_t choice_of(std::size_t row, std::uint32_t action) const {
    // Most states have every action up to this one.
    const std::size_t guess = std::size_t{first_choice_[row]} + action;
    return guess < first_choice_[row + 1] && actions_[guess] == action ? guess
                                                                       : search_choice(row, action);
  }

  void append(const Observation& observation);
  /// Keeps the memory, for reuse.
  void clear();

 private:
  [[noreturn]] static void reject_unlisted_state();
  std::size_t search_choice(std::size_t row, std::uint32_t action) const;

  std::vector<std::optional<std::uint64_t>> indices_;
  std::size_t width_ = 0;
  std::vector<double> coordinates_;
  std::vector<std::uint32_t> first_choice_{0};
  std::vector<std::uint32_t> actions_;
};

/// A signal as a simulator declares it.
struct SignalInfo {
  std::string name;
  SignalMap map;
};

/// What a learner may know before its first step. It holds no transition and no reward.
struct Space {
  std::size_t action_count = 0;
  /// The range of each coordinate.
  std::vector<Range> coordinates;
  /// Every state, in the order of its index; null when there are too many to list.
  std::shared_ptr<const StateTable> listed;
  /// The objective, then each constraint.
  std::vector<SignalInfo> signals;
  /// When the objective is a ratio. A simulator then writes the denominator, unscaled, after the
  /// other signals.
  std::optional<Range> denominator = {};
  /// The listed states that a run can reach from the start; empty if that is not known. The others,
  /// such as the holes of a lake that restarts, are no part of the problem.
  std::vector<std::size_t> reachable = {};

  std::size_t constraint_count() const { return signals.size() - 1; }
  /// Throws InputError, naming `user`, when the states are not listed.
  const StateTable& require_listed(std::string_view user) const;
};

/// From values by choice to state × action. Empty unless the states are listed and the values fit.
std::vector<std::vector<double>> table_by_state(const Space& space, std::span<const double> values,
                                                double unavailable = 0);

/// States 0, …, `states` − 1, each with every action and with its index as its coordinate.
Space numbered_space(std::size_t states, std::size_t actions, std::vector<SignalInfo> signals);

/// Rows and choices are numbered as in the model. A model without coordinates gets its index as
/// one.
Space space_of(const Problem& problem);

}  // namespace unichain
