#include "pricing/end_components.hpp"

#include <algorithm>
#include <cmath>

namespace unichain {
namespace {

bool has_free_move(std::span<const std::uint32_t> free_moves, std::size_t state) {
  return !free_moves.empty() && free_moves[state] != kNone;
}

Graph allowed_graph(const Model& model, const std::vector<bool>& allowed,
                    std::span<const std::uint32_t> free_moves) {
  Graph graph;
  graph.targets.reserve(model.transition_count());
  for (std::size_t state = 0; state < model.state_count(); ++state) {
    for (const std::size_t choice : model.choices(state)) {
      if (!allowed[choice]) continue;
      for (const Transition& to : model.transitions(choice)) graph.targets.push_back(to.next);
    }
    if (has_free_move(free_moves, state)) graph.targets.push_back(free_moves[state]);
    graph.end_node();
  }
  return graph;
}

/// Forbids the `doomed` choices, and then all that lead to a state left with no way to move.
/// Following that at once spares a long chain one round of strong components for each state.
void forbid_choices(const Model& model, const Graph& predecessors, std::vector<std::size_t> doomed,
                    std::span<const std::uint32_t> free_moves, std::vector<bool>& allowed) {
  const auto can_move = [&](std::size_t state) {
    for (const std::size_t choice : model.choices(state)) {
      const std::span<const Transition> row = model.transitions(choice);
      if (allowed[choice] && (row.size() > 1 || row[0].next != state)) return true;
    }
    return false;
  };
  while (!doomed.empty()) {
    const std::size_t choice = doomed.back();
    doomed.pop_back();
    if (!allowed[choice]) continue;
    allowed[choice] = false;
    const std::size_t state = model.state_of(choice);
    if (can_move(state) || has_free_move(free_moves, state)) continue;
    for (const std::uint32_t entering : predecessors[state]) {
      if (model.state_of(entering) != state) doomed.push_back(entering);
    }
  }
}

}  // namespace

DeterministicPolicy first_choices(const Model& model) {
  DeterministicPolicy policy;
  for (std::size_t state = 0; state < model.state_count(); ++state)
    policy.push_back(model.choices(state).first);
  return policy;
}

bool next_policy(const Model& model, DeterministicPolicy& policy) {
  for (std::size_t state = 0; state < policy.size(); ++state) {
    if (++policy[state] < model.choices(state).last) return true;
    policy[state] = model.choices(state).first;
  }
  return false;
}

Graph predecessor_choices(const Model& model) {
  return graph_from_pairs(model.state_count(), [&](const auto& emit) {
    for (std::size_t choice = 0; choice < model.choice_count(); ++choice) {
      for (const Transition& to : model.transitions(choice)) emit(to.next, choice);
    }
  });
}

EndComponents end_components(const Model& model, std::vector<bool> allowed,
                             std::span<const std::uint32_t> free_moves) {
  Graph predecessors;
  Partition strong;
  while (true) {
    strong = strong_components(allowed_graph(model, allowed, free_moves));
    std::vector<std::size_t> leaving;
    for (std::size_t choice = 0; strong.count > 1 && choice < model.choice_count(); ++choice) {
      const auto leaves = [&](const Transition& to) {
        return strong.of[to.next] != strong.of[model.state_of(choice)];
      };
      if (allowed[choice] && std::ranges::any_of(model.transitions(choice), leaves))
        leaving.push_back(choice);
    }
    if (leaving.empty()) break;
    if (predecessors.size() == 0) predecessors = predecessor_choices(model);
    forbid_choices(model, predecessors, std::move(leaving), free_moves, allowed);
  }
  EndComponents components{{std::vector<std::uint32_t>(model.state_count(), kNone)},
                           std::move(allowed)};
  std::vector<std::uint32_t> numbers(strong.count, kNone);
  for (std::size_t choice = 0; choice < model.choice_count(); ++choice) {
    if (!components.internal[choice] && !has_free_move(free_moves, model.state_of(choice)))
      continue;
    std::uint32_t& number = numbers[strong.of[model.state_of(choice)]];
    if (number == kNone) number = static_cast<std::uint32_t>(components.states.count++);
    components.states.of[model.state_of(choice)] = number;
  }
  return components;
}

// A component, or a state outside them, is ranked once each of its exits can reach a ranked one.
std::vector<std::uint32_t> ranks_of(const Model& model, const EndComponents& components) {
  std::vector<std::uint32_t> ranks(model.state_count());
  Partition nodes = components.states;
  for (std::uint32_t& node : nodes.of)
    node = node == kNone ? static_cast<std::uint32_t>(nodes.count++) : node;
  if (nodes.count == 1) return ranks;
  std::vector<bool> is_done = components.internal;
  std::vector<std::size_t> exits(nodes.count);
  for (std::size_t choice = 0; choice < is_done.size(); ++choice)
    exits[nodes.of[model.state_of(choice)]] += is_done[choice] ? 0 : 1;
  std::vector<std::uint32_t> order;
  for (std::uint32_t node = 0; node < nodes.count; ++node) {
    if (exits[node] == 0) order.push_back(node);
  }
  const Graph members = members_of(nodes);
  const Graph predecessors = predecessor_choices(model);
  for (std::uint32_t rank = 0; rank < order.size(); ++rank) {
    for (const std::uint32_t state : members[order[rank]]) {
      ranks[state] = rank;
      for (const std::uint32_t choice : predecessors[state]) {
        const std::uint32_t node = nodes.of[model.state_of(choice)];
        if (!is_done[choice] && --exits[node] == 0) order.push_back(node);
        is_done[choice] = true;
      }
    }
  }
  return ranks;
}

void route_to(const Model& model, const Graph& predecessors, const std::vector<bool>& allowed,
              const std::vector<std::size_t>& targets, DeterministicPolicy& policy) {
  std::vector<bool> reached(model.state_count());
  for (const std::size_t target : targets) reached[target] = true;
  std::vector<std::size_t> queue = targets;
  const auto admit = [&](std::size_t from, bool may_change) {
    for (const std::uint32_t choice : predecessors[queue[from]]) {
      const std::size_t state = model.state_of(choice);
      if (reached[state] || !allowed[choice] || (!may_change && policy[state] != choice)) continue;
      reached[state] = true;
      policy[state] = choice;
      queue.push_back(state);
    }
  };
  // States whose present choice already leads to a reached one go first.
  for (std::size_t kept = 0, changed = 0; changed < queue.size();) {
    if (kept < queue.size()) {
      admit(kept++, false);
    } else {
      admit(changed++, true);
    }
  }
}

Distances distances_to(const Model& model, const Graph& predecessors,
                       const std::vector<bool>* allowed, const std::vector<std::size_t>& targets) {
  Distances found{{targets.begin(), targets.end()},
                  std::vector<std::uint32_t>(model.state_count(), kNone)};
  for (const std::size_t target : targets) found.steps[target] = 0;
  for (std::size_t done = 0; done < found.order.size(); ++done) {
    const std::uint32_t next = found.order[done];
    for (const std::uint32_t choice : predecessors[next]) {
      const auto state = static_cast<std::uint32_t>(model.state_of(choice));
      if (found.steps[state] != kNone || (allowed != nullptr && !(*allowed)[choice])) continue;
      found.steps[state] = found.steps[next] + 1;
      found.order.push_back(state);
    }
  }
  return found;
}

void steer_to(const Model& model, const Graph& predecessors, const std::vector<bool>& allowed,
              const std::vector<std::size_t>& targets, DeterministicPolicy& policy) {
  const std::vector<std::uint32_t> steps =
      distances_to(model, predecessors, &allowed, targets).steps;
  for (std::size_t state = 0; state < policy.size(); ++state) {
    if (steps[state] == 0 || steps[state] == kNone) continue;
    double least = INFINITY;
    for (const std::size_t choice : model.choices(state)) {
      double drift = 0;
      bool comes_nearer = false;
      for (const Transition& to : model.transitions(choice)) {
        drift += to.probability * (static_cast<double>(steps[to.next]) - steps[state]);
        comes_nearer = comes_nearer || steps[to.next] < steps[state];
      }
      if (!allowed[choice] || !comes_nearer || drift >= least) continue;
      least = drift;
      policy[state] = choice;
    }
  }
}

}  // namespace unichain
