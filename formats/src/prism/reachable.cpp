#include "prism/reachable.hpp"

#include <algorithm>

#include "prism/moves.hpp"

namespace unichain::prism {
namespace {

constexpr std::size_t kTransitionsPerState = 5;
/// Each state keeps a name and a coordinate for each variable.
constexpr std::size_t kValuesPerState = 20;

void require_within(std::size_t count, std::size_t limit, std::string_view what) {
  if (count > limit)
    throw InputError(fmt::format("the model is over the limit of {} {}; give it smaller constants",
                                 limit, what));
}

/// Tries each value of each variable in turn, and tests a condition once its variables are set.
class StartFinder {
 public:
  StartFinder(const Program& program, std::size_t limit, StateSet& states)
      : program_(program), limit_(limit), states_(states), values_(program.variables.size()) {
    for (const Variable& variable : program.variables) {
      const bool is_free = !program.start_conditions.empty();
      ranges_.push_back(is_free ? SlotRange{0, variable.low, variable.high}
                                : SlotRange{0, variable.first, variable.first});
    }
    for (const Handle condition : program.start_conditions) {
      if (const std::optional<SlotRange> range = program.expressions->as_range(condition)) {
        SlotRange& own = ranges_[range->slot];
        own = {0, std::max(own.low, range->low), std::min(own.high, range->high)};
      }
    }
  }

  void extend(std::size_t set) {
    require_within(++tried_, kTransitionsPerState * limit_, "valuations to try for init");
    for (const Handle condition : program_.start_conditions) {
      if (program_.expressions->slots_needed(condition) == set &&
          program_.expressions->value(condition, {values_.data()}) == 0)
        return;
    }
    if (set == values_.size()) return require_within(states_.insert(values_), limit_, "states");
    for (values_[set] = ranges_[set].low; values_[set] <= ranges_[set].high; ++values_[set]) {
      extend(set + 1);
    }
  }

 private:
  const Program& program_;
  std::size_t limit_;
  StateSet& states_;
  std::vector<double> values_;
  std::vector<SlotRange> ranges_;
  std::size_t tried_ = 0;
};

/// By module, the commands that wait for no other module, and touch only its own variables.
std::vector<std::vector<CommandGroup>> private_commands(const Program& program) {
  std::vector<std::vector<CommandGroup>> groups(program.own_variables.size());
  for (const CommandGroup& group : program.groups) {
    for (const std::size_t index :
         group.by_module.size() == 1 ? group.by_module[0] : IndexRange()) {
      const Command& command = program.commands[index];
      const IndexRange own = program.own_variables[command.module];
      const auto is_own = [&](Handle handle) {
        return program.expressions->lowest_slot(handle) >= own.first &&
               program.expressions->slots_needed(handle) <= own.last;
      };
      bool is_private = is_own(command.guard);
      for (const Update& update : command.updates) {
        is_private = is_private && is_own(update.weight);
        for (const auto& [variable, value] : update.assignments)
          is_private = is_private && variable >= own.first && is_own(value);
      }
      if (is_private) groups[command.module].push_back({.by_module = {{index, index + 1}}});
    }
  }
  return groups;
}

/// Whatever each module reaches by itself is reached in every combination. That refuses a product
/// of many modules at once, where listing its states would take minutes.
void require_small_product(const Program& program, const StateSet& starts,
                           const ReadOptions& options) {
  constexpr std::size_t kMostCounted = 10'000;
  if (program.own_variables.size() == 1) return;
  std::size_t product = 1;
  for (const std::vector<CommandGroup>& groups : private_commands(program)) {
    StateSet own(program.variables);
    own.insert_packed(starts.packed(0));
    Moves<double> moves(program, groups, own, options.normalize, most_branches(options));
    for (std::size_t state = 0; state < own.size() && own.size() < kMostCounted; ++state)
      moves.find(state);
    require_within(product *= own.size(), options.most_explored_states, "states");
  }
}

}  // namespace

Reachable explore(const Program& program, const ReadOptions& options) {
  const std::size_t limit = options.most_explored_states;
  Reachable found{StateSet(program.variables), {}, std::vector<std::size_t>(program.groups.size())};
  StartFinder(program, limit, found.states).extend(0);
  if (found.states.size() == 0) throw InputError("no state meets the condition of init");
  const StateSet starts = found.states;
  require_small_product(program, starts, options);
  Moves<double> moves(program, program.groups, found.states, options.normalize,
                      most_branches(options));
  for (std::size_t state = 0, transitions = 0; state < found.states.size(); ++state) {
    moves.find(state);
    for (const auto& move : moves.moves())
      found.repeats[move.group] = std::max(found.repeats[move.group], move.repeat + 1);
    found.branches += std::max<std::size_t>(moves.branches().size(), 1);
    found.has_deadlock = found.has_deadlock || moves.moves().empty();
    require_within(found.states.size(), limit, "states");
    require_within(transitions += std::max(moves.branches().size(), moves.moves().size()),
                   kTransitionsPerState * limit, "transitions");
    require_within(found.states.size() * program.variables.size(), kValuesPerState * limit,
                   "states × variables");
  }
  found.states.sort();
  std::vector<double> values(program.variables.size());
  for (std::size_t start = 0; start < starts.size(); ++start) {
    starts.unpack(start, values);
    found.starts.push_back(found.states.insert(values));
  }
  return found;
}

}  // namespace unichain::prism
