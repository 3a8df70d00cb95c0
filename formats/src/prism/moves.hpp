#pragma once

#include <cmath>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "prism/guard_table.hpp"
#include "prism/state_set.hpp"
#include "unichain/model/model_builder.hpp"
#include "unichain/support/errors.hpp"

namespace unichain::prism {

/// What one state can do. A move is an enabled command, or one from each module that shares a
/// label. Its weights are doubles or Numbers.
template <class Weight>
class Moves {
 public:
  struct Move {
    std::size_t group = 0;
    /// Among the moves of its group in this state, from 0.
    std::size_t repeat = 0;
    /// Its branches.
    IndexRange branches;
  };
  struct Branch {
    std::uint32_t next = 0;
    Weight weight;
  };

  /// It adds the states that it reaches. It throws InputError past `most_branches` in one state.
  Moves(const Program& program, StateSet& states, bool normalize, std::size_t most_branches)
      : program_(program),
        states_(states),
        normalize_(normalize),
        most_branches_(most_branches),
        guards_(program),
        values_(program.variables.size()) {
    for (std::size_t group = 0; group < program.groups.size(); ++group) {
      first_commands_.push_back(group_of_.size());
      for (const std::vector<Command>& commands : program.groups[group].by_module)
        group_of_.insert(group_of_.end(), commands.size(), group);
    }
    first_commands_.push_back(group_of_.size());
  }

  const std::vector<Move>& moves() const { return moves_; }
  const std::vector<Branch>& branches() const { return branches_; }
  bool holds(Handle guard) const {
    return program_.expressions->evaluate(guard, values_.data()) != 0;
  }
  Weight value_of(Handle handle) const {
    if constexpr (std::is_same_v<Weight, Number>) {
      return program_.expressions->evaluate(handle, fractions_.data());
    } else {
      return program_.expressions->evaluate(handle, values_.data());
    }
  }

  /// Throws LanguageError naming the command and the state.
  void find(std::size_t state) {
    states_.unpack(state, values_);
    next_.assign(states_.packed(state).begin(), states_.packed(state).end());
    if constexpr (std::is_same_v<Weight, Number>) {
      fractions_.clear();
      for (const double value : values_) fractions_.push_back(whole_number(value));
    }
    moves_.clear();
    branches_.clear();
    guards_.enter(values_);
    for (std::size_t command = guards_.next_enabled(0, guards_.size()); command < guards_.size();
         command = guards_.next_enabled(first_commands_[group_ + 1], guards_.size())) {
      group_ = group_of_[command];
      repeat_ = 0;
      if (enable(program_.groups[group_], command)) choose_command(0);
    }
  }

 private:
  struct Enabled {
    const Command* command = nullptr;
    /// Its first in `weights_`.
    std::size_t weights = 0;
  };

  /// A chance that should be 0 may be this far below it.
  static constexpr double kRounding = 1e-14;

  static double plain(double weight) { return weight; }
  static double plain(const Number& weight) { return weight.value; }

  [[noreturn]] void fail(const Command& command, const std::string& cause) const {
    throw LanguageError(command.offset,
                        fmt::format("in the state {}, {}", state_name(program_, values_), cause));
  }

  /// A label is blocked unless every module that has it can take it. `command` is the first of
  /// the group whose guard holds.
  bool enable(const CommandGroup& group, std::size_t command) {
    modules_ = group.by_module.size();
    if (enabled_.size() < modules_) enabled_.resize(modules_), chosen_.resize(modules_);
    std::size_t first = first_commands_[group_];
    for (std::size_t module = 0; module < modules_; ++module) {
      const std::size_t last = first + group.by_module[module].size();
      enabled_[module].clear();
      if (module > 0) command = guards_.next_enabled(first, last);
      for (; command < last; command = guards_.next_enabled(command + 1, last))
        enabled_[module].push_back({&group.by_module[module][command - first]});
      if (enabled_[module].empty()) return false;
      first = last;
    }
    weights_.clear();
    for (std::size_t module = 0; module < modules_; ++module) {
      for (Enabled& one : enabled_[module]) weigh(one);
    }
    return true;
  }

  void weigh(Enabled& one) {
    one.weights = weights_.size();
    Weight total = 0;
    for (const Update& update : one.command->updates) {
      const Weight weight = value_of(update.weight);
      if (!(plain(weight) >= (program_.has_rates ? 0 : -kRounding)) ||
          plain(weight) > kMaxSignalValue)
        fail(*one.command,
             fmt::format("a {} is {}", program_.has_rates ? "rate" : "probability", plain(weight)));
      weights_.push_back(weight);
      total = total + weight;
    }
    if (program_.has_rates) return;
    if (plain(total) <= 0 || (!normalize_ && std::abs(plain(total) - 1) > kRowSumTolerance))
      fail(*one.command, fmt::format("the probabilities sum to {:.12g}, not 1", plain(total)));
    for (Weight& weight : std::span(weights_).subspan(one.weights)) weight = weight / total;
  }

  void choose_command(std::size_t module) {
    if (module == modules_) {
      const std::size_t first = branches_.size();
      choose_update(0, Weight(1));
      return moves_.push_back({group_, repeat_++, {first, branches_.size()}});
    }
    for (const Enabled& one : enabled_[module]) {
      if (moves_.size() + branches_.size() > most_branches_) refuse();
      chosen_[module] = one;
      choose_command(module + 1);
    }
  }

  void choose_update(std::size_t module, const Weight& weight) {
    if (branches_.size() > most_branches_) refuse();
    if (module == modules_) return branches_.push_back({states_.insert_packed(next_), weight});
    const Command& command = *chosen_[module].command;
    for (std::size_t i = 0; i < command.updates.size(); ++i) {
      const Weight& own = weights_[chosen_[module].weights + i];
      if (plain(own) <= 0) continue;
      for (const auto& [place, handle] : command.updates[i].assignments) {
        const Variable& variable = program_.variables[place];
        const double value = program_.expressions->evaluate(handle, values_.data());
        if (!(value >= variable.low && value <= variable.high) || value != std::floor(value))
          fail(command, fmt::format("{} would become {}, outside its range [{}..{}]", variable.name,
                                    value, variable.low, variable.high));
        states_.pack(place, value, next_);
      }
      choose_update(module + 1, weight * own);
      for (const auto& assignment : command.updates[i].assignments)
        states_.pack(assignment.first, values_[assignment.first], next_);
    }
  }

  [[noreturn]] void refuse() const {
    throw InputError(fmt::format("the state {} is over the limit of {} transitions from one state",
                                 state_name(program_, values_), most_branches_));
  }

  const Program& program_;
  StateSet& states_;
  bool normalize_;
  std::size_t most_branches_;
  GuardTable guards_;
  /// By command, and by group.
  std::vector<std::size_t> group_of_;
  std::vector<std::size_t> first_commands_;
  std::vector<double> values_;
  std::vector<Number> fractions_;
  std::vector<std::uint64_t> next_;
  std::vector<Move> moves_;
  std::vector<Branch> branches_;
  // Of the group in hand.
  std::size_t group_ = 0;
  std::size_t repeat_ = 0;
  std::size_t modules_ = 0;
  std::vector<std::vector<Enabled>> enabled_;
  std::vector<Enabled> chosen_;
  std::vector<Weight> weights_;
};

}  // namespace unichain::prism
