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
      : program_(program), limit_(limit), states_(states), values_(program.variables.size()) {}

  void extend(std::size_t set) {
    require_within(++tried_, kTransitionsPerState * limit_, "valuations to try for init");
    for (const Handle condition : program_.start_conditions) {
      if (program_.expressions->slots_needed(condition) == set &&
          program_.expressions->evaluate(condition, values_.data()) == 0)
        return;
    }
    if (set == values_.size()) return require_within(states_.insert(values_), limit_, "states");
    const Variable& variable = program_.variables[set];
    const bool is_free = !program_.start_conditions.empty();
    for (auto step = 0L; step <= (is_free ? static_cast<long>(variable.high - variable.low) : 0);
         ++step) {
      values_[set] = variable.first + static_cast<double>(step);
      extend(set + 1);
    }
  }

 private:
  const Program& program_;
  std::size_t limit_;
  StateSet& states_;
  std::vector<double> values_;
  std::size_t tried_ = 0;
};

}  // namespace

Reachable explore(const Program& program, const ReadOptions& options) {
  const std::size_t limit = options.most_explored_states;
  Reachable found{StateSet(program.variables), {}, std::vector<std::size_t>(program.groups.size())};
  StartFinder(program, limit, found.states).extend(0);
  if (found.states.size() == 0) throw InputError("no state meets the condition of init");
  const StateSet starts = found.states;
  Moves<double> moves(program, found.states, options.normalize, most_branches(options));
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
