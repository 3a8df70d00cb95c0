#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace unichain {

/// The integers [first, last), for a range-based loop.
struct IndexRange {
  struct Iterator {
    std::size_t index;
    std::size_t operator*() const { return index; }
    Iterator& operator++() {
      ++index;
      return *this;
    }
    bool operator==(const Iterator&) const = default;
  };

  std::size_t first = 0;
  std::size_t last = 0;

  Iterator begin() const { return {first}; }
  Iterator end() const { return {last}; }
  std::size_t size() const { return last - first; }
};

struct Transition {
  std::uint32_t next = 0;
  double probability = 0;
};

struct Derivation;

/// A named quantity earned or spent on each step, in the user's units: one value per choice.
struct Signal {
  std::string name;
  std::vector<double> values;
  /// For one that was computed from others: how to do that without rounding.
  std::shared_ptr<const Derivation> derivation = {};
  /// The worst value that a learner is shown, in place of any penalty beyond it.
  std::optional<double> worst_shown = {};
};

/// The states or the actions of a model, as the user calls them.
struct Labels {
  std::size_t count = 0;
  /// Empty when they are only numbered.
  std::vector<std::string> names;
  /// The number that the user's file gives the first one.
  std::size_t first_id = 0;
  /// The same model, written in another order, would number them otherwise.
  bool order_is_incidental = false;

  /// The name, or else the user's number.
  std::string operator[](std::size_t index) const;
  std::vector<std::string> all() const;
  /// For a message: a name comes in quotes.
  std::string quoted(std::size_t index) const;
  /// The inverse of operator[].
  std::optional<std::size_t> find(std::string_view label) const;
};

struct WrittenNumbers;
/// Gives the fractions that a model's doubles were rounded from.
using WrittenSource = std::function<std::shared_ptr<const WrittenNumbers>()>;

/// Immutable sparse dynamics with named signals. ModelBuilder makes one.
///
/// A *choice* is a state with an action that is available there. Choices are numbered by state and
/// then by action, and signals, policies and Q-values are all indexed by choice.
class Model {
 public:
  const std::string& name() const { return name_; }
  const Labels& state_labels() const { return state_labels_; }
  const Labels& action_labels() const { return action_labels_; }

  std::size_t state_count() const { return state_labels_.count; }
  std::size_t action_count() const { return action_labels_.count; }
  std::size_t choice_count() const { return actions_.size(); }
  std::size_t transition_count() const { return transitions_.size(); }

  /// Never empty.
  IndexRange choices(std::size_t state) const {
    return {first_choice_[state], first_choice_[state + 1]};
  }
  /// The available actions, ascending, in the order of choices(state).
  std::span<const std::uint32_t> actions(std::size_t state) const {
    return {actions_.data() + first_choice_[state], choices(state).size()};
  }
  std::size_t state_of(std::size_t choice) const { return states_[choice]; }
  std::size_t action_of(std::size_t choice) const { return actions_[choice]; }
  std::optional<std::size_t> find_choice(std::size_t state, std::size_t action) const;

  /// Distinct successors in ascending order, with positive probabilities that sum to 1 up to
  /// rounding. Take the chance of leaving a state as the sum of the other entries, never as 1 minus
  /// the self-loop.
  std::span<const Transition> transitions(std::size_t choice) const {
    return {transitions_.data() + first_transition_[choice],
            first_transition_[choice + 1] - first_transition_[choice]};
  }

  const std::vector<Signal>& signals() const { return signals_; }
  /// Null when there is none of that name.
  const Signal* find_signal(std::string_view name) const;

  /// The length of each state's coordinates; 0 when the model has none.
  std::size_t coordinate_count() const { return coordinate_count_; }
  std::span<const double> coordinates(std::size_t state) const {
    return {coordinates_.data() + state * coordinate_count_, coordinate_count_};
  }

  /// For a model that was given by rates, the steps of its uniformised chain in a unit of time. Its
  /// signals, and so their averages, are per unit of time.
  std::optional<double> steps_per_time() const { return steps_per_time_; }

  /// Empty when every double stands for its shortest decimal.
  const WrittenSource& written_source() const { return written_source_; }
  /// A copy whose doubles stand for other fractions.
  std::shared_ptr<const Model> with_written_source(WrittenSource source) const;

 private:
  friend class ModelBuilder;
  Model() = default;

  std::string name_;
  Labels state_labels_;
  Labels action_labels_;
  std::vector<std::size_t> first_choice_;
  std::vector<std::uint32_t> states_;
  std::vector<std::uint32_t> actions_;
  std::vector<std::size_t> first_transition_;
  std::vector<Transition> transitions_;
  std::vector<Signal> signals_;
  std::size_t coordinate_count_ = 0;
  std::vector<double> coordinates_;
  WrittenSource written_source_;
  std::optional<double> steps_per_time_;
};

}  // namespace unichain
