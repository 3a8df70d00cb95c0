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

  /// It adds the states that these groups reach. It throws InputError past `most_branches` in one
  /// state.
  Moves(const Program& program, std::span<const CommandGroup> groups, StateSet& states,
        bool normalize, std::size_t most_branches)
      : program_(program),
        groups_(groups),
        states_(states),
        normalize_(normalize),
        most_branches_(most_branches),
        guards_(program, list_commands()),
        values_(program.variables.size()) {}

  const std::vector<Move>& moves() const { return moves_; }
  const std::vector<Branch>& branches() const { return branches_; }
  const double* values() const { return values_.data(); }
  Weight value_of(Handle handle) const {
    Weight weight = program_.expressions->value(handle, {values()});
    if constexpr (std::is_same_v<Weight, Number>)
      weight.fraction = number_of(program_.expressions->fraction(handle, {values()})).fraction;
    return weight;
  }

  /// Runs `compute`, and gives its errors the state and a place in the file.
  template <class Compute>
  auto at(std::size_t offset, const Compute& compute) const {
    try {
      return compute();
    } catch (const InputError& error) {
      fail(offset, error.what());
    }
  }

  /// Throws LanguageError naming the command and the state.
  void find(std::size_t state) {
    states_.unpack(state, values_);
    next_.assign(states_.packed(state).begin(), states_.packed(state).end());
    moves_.clear();
    branches_.clear();
    for (std::span rest = guards_.candidates(values()); !rest.empty();) {
      group_ = listed_[rest[0]].group;
      repeat_ = 0;
      std::size_t count = 1;
      while (count < rest.size() && listed_[rest[count]].group == group_) ++count;
      if (enable(rest.first(count))) choose_command(0);
      rest = rest.subspan(count);
    }
  }

 private:
  struct Enabled {
    const Command* command = nullptr;
    /// Its first in `weights_`.
    std::size_t weights = 0;
  };

  struct Listed {
    const Command* command = nullptr;
    std::size_t group = 0;
    /// Among those of its group.
    std::size_t module = 0;
  };

  std::vector<Handle> list_commands() {
    std::vector<Handle> guards;
    for (std::size_t group = 0; group < groups_.size(); ++group) {
      for (std::size_t module = 0; module < groups_[group].by_module.size(); ++module) {
        for (const std::size_t command : groups_[group].by_module[module]) {
          listed_.push_back({&program_.commands[command], group, module});
          guards.push_back(program_.commands[command].guard);
        }
      }
    }
    return guards;
  }

  static double plain(double weight) { return weight; }
  static double plain(const Number& weight) { return weight.value; }

  [[noreturn]] void fail(std::size_t offset, const std::string& cause) const {
    throw LanguageError(offset,
                        fmt::format("in the state {}, {}", state_name(program_, values_), cause));
  }

  /// A label is blocked unless every module that has it can take it.
  bool enable(std::span<const std::uint32_t> candidates) {
    modules_ = groups_[group_].by_module.size();
    if (candidates.size() < modules_) return false;
    if (enabled_.size() < modules_) enabled_.resize(modules_), chosen_.resize(modules_);
    auto candidate = candidates.begin();
    for (std::size_t module = 0; module < modules_; ++module) {
      enabled_[module].clear();
      for (; candidate != candidates.end() && listed_[*candidate].module == module; ++candidate) {
        const Command* command = listed_[*candidate].command;
        if (at(command->offset, [&] { return guards_.holds(*candidate, values()); }))
          enabled_[module].push_back({command});
      }
      if (enabled_[module].empty()) return false;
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
      const Weight weight = at(one.command->offset, [&] { return value_of(update.weight); });
      if (plain(weight) < 0 || plain(weight) > kMaxSignalValue)
        fail(one.command->offset,
             fmt::format("a {} is {}", program_.has_rates ? "rate" : "probability", plain(weight)));
      weights_.push_back(weight);
      total = total + weight;
    }
    if (program_.has_rates) return;
    if (plain(total) <= 0 || (!normalize_ && std::abs(plain(total) - 1) > kRowSumTolerance))
      fail(one.command->offset,
           fmt::format("the probabilities sum to {:.12g}, not 1", plain(total)));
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
      for (const auto& assignment : command.updates[i].assignments) {
        const Variable& variable = program_.variables[assignment.first];
        const double value = at(command.offset, [&] {
          return program_.expressions->whole_value(assignment.second, {values()});
        });
        if (value < variable.low || value > variable.high)
          fail(command.offset, fmt::format("{} would become {}, outside its range [{}..{}]",
                                           variable.name, value, variable.low, variable.high));
        states_.pack(assignment.first, value, next_);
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
  std::span<const CommandGroup> groups_;
  StateSet& states_;
  bool normalize_;
  std::size_t most_branches_;
  std::vector<Listed> listed_;
  GuardTable guards_;
  std::vector<double> values_;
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
