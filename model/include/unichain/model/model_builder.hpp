#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "unichain/model/model.hpp"

namespace unichain {

inline constexpr std::size_t kMaxStates = 50'000'000;
inline constexpr std::size_t kMaxActions = 1'000'000;
inline constexpr std::size_t kMaxTransitions = 200'000'000;
inline constexpr std::size_t kMaxSignals = 1000;
inline constexpr double kMaxSignalValue = 1e100;
/// A row of probabilities whose sum is this close to 1 is rescaled without a word.
inline constexpr double kRowSumTolerance = 1e-5;

/// Collects a model in any order and validates it. Every method throws InputError naming the state
/// and the action at fault, in the user's labels. Memory follows the transitions added, never the
/// counts claimed.
class ModelBuilder {
 public:
  using SignalFunction = std::function<double(std::size_t state, std::size_t action)>;

  ModelBuilder(std::string name, Labels states, Labels actions);
  ModelBuilder(std::string name, std::size_t states, std::size_t actions);

  /// Makes room, which saves copying them as they grow.
  void reserve(std::size_t transitions);
  /// Repeats add up, and a zero is not an edge. An action with no transitions is unavailable.
  void add_transition(std::size_t state, std::size_t action, std::size_t next, double probability);
  /// build() calls `value` once for each available action. The signal "reward" is added as by
  /// add_reward().
  void add_signal(std::string name, SignalFunction value);
  /// A signal whose value −∞ makes an action unavailable, whatever its transitions are.
  void add_reward(std::string name, SignalFunction value);
  /// `per_state` numbers for each state in turn.
  void set_coordinates(std::size_t per_state, std::vector<double> coordinates);
  void set_written_source(WrittenSource source);
  /// Says that the transitions are those of a uniformised chain.
  void set_steps_per_time(double rate);

  /// For a message.
  std::string place(std::size_t state, std::size_t action) const;

  /// With `normalize`, every row is rescaled to sum to 1, however far off it is.
  std::shared_ptr<const Model> build(bool normalize = false) &&;

 private:
  struct SignalSource {
    std::string name;
    SignalFunction value;
    bool is_reward = false;
  };

  std::span<Transition> row(std::size_t choice);
  void keep_rows(const std::vector<std::uint32_t>& rows);
  void sort_rows();
  std::vector<bool> build_signals();
  void drop_choices(const std::vector<bool>& unavailable);
  void index_states(bool normalize);
  void merge_repeats();
  std::string likely_cause_of_sums() const;
  void require_finite_signals() const;

  /// Until build(), a choice is any run of transitions that were added with one state and action.
  Model model_;
  std::vector<SignalSource> signals_;
};

}  // namespace unichain
