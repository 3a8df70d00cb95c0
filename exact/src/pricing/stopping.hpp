#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "chain/evaluator.hpp"
#include "pricing/end_components.hpp"
#include "pricing/plateaus.hpp"
#include "solve/tolerances.hpp"
#include "unichain/support/restore.hpp"

namespace unichain {

template <class S>
struct ValueBound {
  S at_start;
  /// No move raises its mean. It is empty when the bound is just the largest gain.
  std::vector<S> by_state;
  /// To be added to those, unless it is empty.
  std::vector<S> correction = {};
};

/// With several end components, decides which to settle in and how to get there. Each component
/// is one node that may stop and earn its gain, and each other state is a node too. No policy of
/// this quotient runs for ever, so policy iteration applies as it is.
///
/// Every move earns a bonus larger than rounding. The values then lie strictly above their own
/// successors' mean, which proves them upper bounds however long the passage takes.
template <class S>
class StoppingProblem {
 public:
  StoppingProblem(const Dynamics<S>& dynamics, const EndComponents& components,
                  const Budget& budget, bool may_iterate, std::function<void()> on_round)
      : dynamics_(dynamics),
        model_(dynamics.model()),
        components_(components),
        budget_(budget),
        evaluator_(budget, may_iterate),
        on_round_(std::move(on_round)),
        node_of_(components.states.of) {
    const Model& model = model_;
    auto nodes = static_cast<std::uint32_t>(components.states.count);
    for (std::uint32_t& node : node_of_) node = node == kNone ? nodes++ : node;
    moves_.assign(nodes, kNone);
    for (std::uint32_t choice = 0; choice < model.choice_count(); ++choice) {
      longest_row_ = std::max(longest_row_, model.transitions(choice).size());
      add_arrivals(choice);
      if (components.states.of[model.state_of(choice)] == kNone)
        moves_[node_of_[model.state_of(choice)]] = choice;
    }
    exits_ = graph_from_pairs(nodes, [&](const auto& emit) {
      for (std::size_t choice = 0; choice < model.choice_count(); ++choice) {
        if (!components.internal[choice]) emit(node_of_[model.state_of(choice)], choice);
      }
    });
  }

  /// The next search starts from those of the `choices` that leave their node.
  template <class Choices>
  void take_exits(const Choices& choices) {
    std::fill_n(moves_.begin(), components_.states.count, kNone);
    for (const std::size_t choice : choices) {
      if (choice != kNone && !components_.internal[choice])
        moves_[node_of_[model_.state_of(choice)]] = static_cast<std::uint32_t>(choice);
    }
  }

  /// An upper bound on the best expected gain from `initial`, given one on each component's gain.
  /// It need not be nearer than `slack`.
  ValueBound<S> solve(const std::vector<S>& gains, const std::vector<S>& initial, const S& slack,
                      const Graph& predecessors) {
    S largest = 0;
    for (const S& gain : gains) largest = std::max(largest, magnitude(gain));
    // A move's excess is a sum over its row, of differences of values no larger than this.
    const S bonus = S(4 * checker_roundings(longest_row_) * kRoundoff<S>) * largest;
    top_ = std::ranges::max(gains);
    predecessors_ = &predecessors;
    ValueBound<S> bound{top_};
    if (kIsExact<S>) {
      iterate({gains, initial, 0, 0, top_, &bound});
      return bound;
    }
    // Some policies linger so long that the bonus outweighs the gains. So the
    // answer is found without it, and kept while the bound is sought.
    const S enough = top_ - std::max(slack, S(kNoisyGap * kPricingShare<S>) * magnitude(top_));
    const std::optional<S> reached = iterate({gains, initial, 0, S(kNoisyBonuses) * bonus, enough});
    if (reached && *reached >= enough) return bound;
    const S value = reached.value_or(top_);
    const S near = value + std::max(slack, S(S(kCorrectedShare) * largest));
    bound_near({gains, initial, bonus, bonus / S(2), std::min(top_, near), &bound}, value, slack);
    return bound;
  }

  /// Sets the choices outside the components, and leads each component that is left to its exit.
  void apply(const Graph& predecessors, DeterministicPolicy& policy) const {
    std::vector<std::size_t> exits;
    for (const std::uint32_t choice : moves_) {
      if (choice == kNone) continue;
      policy[model_.state_of(choice)] = choice;
      exits.push_back(model_.state_of(choice));
    }
    (is_large() ? steer_to : route_to)(model_, predecessors, components_.internal, exits, policy);
  }

 private:
  struct Task {
    const std::vector<S>& gains;
    const std::vector<S>& initial;
    S bonus;
    /// A move replaces another only with an excess above this.
    S least_excess;
    /// The value from the start at which to stop.
    S enough;
    /// Lowered by values that are proved.
    ValueBound<S>* bound = nullptr;
    /// A move also needs an excess of this share of the values about it.
    S least_share = 0;
    /// With these, the values are their correction, and `gains` are as well. The bonus for a bound
    /// is then twice the `least_share` of what is rounded.
    const std::vector<S>* base = nullptr;
  };
  struct Improvement {
    bool changed = false;
    bool proven = true;
  };

  /// The value from the start, up to the largest gain, once it is enough or no move has an excess.
  std::optional<S> iterate(const Task& task) {
    // Only rounding can bring a policy back.
    for (std::unordered_set<std::size_t> seen; seen.insert(hash_of_moves()).second;) {
      on_round_();
      evaluate(task);
      CompensatedSum<S> start;
      for (std::size_t state = 0; state < task.initial.size(); ++state)
        start.add(task.initial[state] * whole_value(node_of_[state], values_, task));
      const S value = std::min(
          S(start.value() + task.bonus + task.least_share * magnitude(start.value())), top_);
      if (!kIsExact<S> && value >= task.enough) return value;
      const Improvement improvement = improve(values_, task);
      if (improvement.proven && task.bound != nullptr && value < task.bound->at_start) {
        *task.bound = bound_of(value, task);
      }
      if (!improvement.changed) return improvement.proven ? std::optional(value) : std::nullopt;
      if (is_large() || seen.size() > kRoundsBeforeSweeps) sweep(values_, task);
    }
    return std::nullopt;
  }

  static S whole_value(std::size_t node, const std::vector<S>& values, const Task& task) {
    return task.base != nullptr ? S((*task.base)[node] + values[node]) : values[node];
  }

  bool is_at_top(std::size_t node, const std::vector<S>& values, const Task& task) const {
    return values[node] >= (task.base != nullptr ? S(top_ - (*task.base)[node]) : top_);
  }

  ValueBound<S> bound_of(const S& at_start, const Task& task) const {
    ValueBound<S> bound{at_start};
    for (const std::uint32_t node : node_of_) {
      const bool is_cut = is_at_top(node, values_, task);
      bound.by_state.push_back(is_cut                 ? top_
                               : task.base != nullptr ? (*task.base)[node]
                                                      : values_[node]);
      if (task.base != nullptr) bound.correction.push_back(is_cut ? S(0) : values_[node]);
    }
    return bound;
  }

  /// One bonus for all moves is too coarse where the passage is long, or the answer is far below
  /// the largest gain, as the chance of a rare event is. So the values are found to their own last
  /// digits, which it returns, and then corrected by what their residuals and their rounding need.
  std::vector<S> bound_by_correction(const Task& task) {
    const S share = S(checker_roundings(longest_row_) * kRoundoff<S>);
    std::vector<S> gains = task.gains;
    for (S& gain : gains) gain += share * magnitude(gain);
    const Restore<S> top(top_, std::ranges::max(gains));
    iterate({gains, task.initial, 0, 0, top_, nullptr, share});
    std::vector<S> base = values_;
    const auto correct = [&](const S& enough, ValueBound<S>* bound) {
      std::vector<S> rest = gains;
      for (std::size_t node = 0; node < rest.size(); ++node) rest[node] -= base[node];
      iterate({rest, task.initial, 0, 0, enough, bound, share, &base});
    };
    // An excess below the rounding of the values counts when it is earned very often.
    correct(top_, nullptr);
    for (std::size_t node = 0; node < base.size(); ++node) base[node] += values_[node];
    const Restore<std::vector<std::uint32_t>> answer(moves_, moves_);
    correct(task.bound->at_start, task.bound);
    return base;
  }

  /// Tries a few bounds, until one is near the `value`.
  void bound_near(const Task& task, const S& value, const S& slack) {
    {
      const Restore<std::vector<std::uint32_t>> answer(moves_, moves_);
      iterate(task);
    }
    const auto is_near = [&](const S& to) {
      return task.bound->at_start <= to + std::max(slack, S(S(kCorrectedShare) * magnitude(to)));
    };
    if (is_near(value)) return;
    const std::vector<S> values = bound_by_correction(task);
    std::vector<S> by_state;
    for (const std::uint32_t node : node_of_) by_state.push_back(values[node]);
    const S corrected =
        std::inner_product(by_state.begin(), by_state.end(), task.initial.begin(), S(0));
    for (const double share : kPlateauShares) {
      if (is_near(corrected)) return;
      bound_merged(task, round_trips_on_plateaus(by_state, S(share)));
    }
  }

  /// Free passage can only raise the value. On a plateau it hardly does, and leaves nowhere to
  /// linger.
  void bound_merged(const Task& task, const std::vector<std::uint32_t>& free_moves) const {
    const EndComponents merged =
        end_components(model_, std::vector<bool>(model_.choice_count(), true), free_moves);
    StoppingProblem coarse(dynamics_, merged, budget_, evaluator_.may_iterate(), on_round_);
    coarse.predecessors_ = predecessors_;
    coarse.take_exits(moves_);
    std::vector<S> gains(merged.states.count, std::ranges::min(task.gains));
    for (std::size_t state = 0; state < node_of_.size(); ++state) {
      const std::uint32_t own = coarse.node_of_[state];
      if (node_of_[state] < task.gains.size())
        gains[own] = std::max(gains[own], task.gains[node_of_[state]]);
    }
    coarse.bound_by_correction({gains, task.initial, 0, 0, top_, task.bound});
  }

  void add_arrivals(std::size_t choice) {
    const std::uint32_t node = node_of_[model_.state_of(choice)];
    S leaving = 0;
    for (const Transition& to : model_.transitions(choice)) {
      if (node_of_[to.next] == node) continue;
      arrivals_.targets.push_back(node_of_[to.next]);
      leaving += chances_.emplace_back(dynamics_.chance(to));
    }
    arrivals_.end_node();
    for (const std::size_t edge : arrivals_.edges(choice)) chances_[edge] /= leaving;
  }

  template <class Visit>
  [[gnu::always_inline]] void for_each_arrival(std::size_t choice, const Visit& visit) const {
    for (const std::size_t edge : arrivals_.edges(choice))
      visit(arrivals_.targets[edge], chances_[edge]);
  }

  void evaluate(const Task& task) {
    SparseChain<S> chain;
    std::vector<S> stopped;
    for (std::size_t node = 0; node < moves_.size(); ++node) {
      if (moves_[node] == kNone) {
        stopped.push_back(task.gains[node]);
      } else {
        for_each_arrival(moves_[node],
                         [&](std::uint32_t next, const S& chance) { chain.add(next, chance); });
      }
      chain.graph.end_node();
    }
    evaluator_.set_chain(std::move(chain));
    const S share = task.bound != nullptr ? S(2) * task.least_share : S(0);
    values_ = task.base != nullptr ? evaluator_.correction_of(*task.base, stopped, share)
                                   : evaluator_.absorbed(std::move(stopped), task.bonus);
  }

  /// Takes the move of the largest excess over the node's value, if that is large enough.
  std::optional<S> improve_at(std::size_t node, const std::vector<S>& values, const Task& task) {
    std::optional<S> best;
    // The largest gain is a bound as it is. Beyond it, a move could only collect more bonus.
    if (is_at_top(node, values, task)) return best;
    const auto offer = [&](std::uint32_t move, const S& excess) {
      if (!(excess > best.value_or(task.least_excess))) return;
      best = excess;
      moves_[node] = move;
    };
    if (node < task.gains.size()) offer(kNone, task.gains[node] - values[node]);
    for (const std::uint32_t choice : exits_[node]) {
      S excess = task.bonus;
      S allowance = 0;
      for_each_arrival(choice, [&](std::uint32_t next, const S& chance) {
        excess += chance * (values[next] - values[node]);
        if (task.base != nullptr) {
          const std::vector<S>& base = *task.base;
          excess += chance * (base[next] - base[node]);
          allowance += chance * rounded_size(base, values, node, next, S(2 * task.least_share));
        } else if (task.least_share > S(0)) {
          allowance += chance * (magnitude(values[next]) + magnitude(values[node]));
        }
      });
      // A bound needs room for rounding, and an answer must not follow it.
      offer(choice,
            excess + (task.bound != nullptr ? task.least_share : -task.least_share) * allowance);
    }
    return best;
  }

  Improvement improve(const std::vector<S>& values, const Task& task) {
    Improvement result;
    for (std::size_t node = 0; node < values.size(); ++node) {
      const std::uint32_t present = moves_[node];
      if (improve_at(node, values, task)) result.proven = false;
      result.changed = result.changed || moves_[node] != present;
    }
    return result;
  }

  /// Gauss-Seidel sweeps, with the components of the quotient from the last to the first. One sweep
  /// settles a quotient without cycles.
  void sweep(std::vector<S> values, const Task& task) {
    if (order_.empty()) order_ = sweep_order(task.gains);
    const auto each = static_cast<double>(model_.transition_count());
    const double sweeps =
        kIsExact<S> ? 1 : std::clamp(kSweepShare * evaluator_.work() / each, 2.0, kMostSweeps);
    bool changed = true;
    for (int pass = 0; changed && pass < sweeps; ++pass) {
      changed = false;
      for (const std::uint32_t node : order_) {
        const std::uint32_t present = moves_[node];
        values[node] += improve_at(node, values, task).value_or(S(0));
        changed = changed || moves_[node] != present;
      }
    }
  }

  /// Within a component, outwards from the best gain.
  std::vector<std::uint32_t> sweep_order(const std::vector<S>& gains) const {
    Graph quotient;
    for (std::size_t node = 0; node < moves_.size(); ++node) {
      for (const std::uint32_t choice : exits_[node])
        std::ranges::copy(arrivals_[choice], std::back_inserter(quotient.targets));
      quotient.end_node();
    }
    const auto best = static_cast<std::uint32_t>(std::ranges::max_element(gains) - gains.begin());
    const std::size_t peak = std::ranges::find(node_of_, best) - node_of_.begin();
    const Distances distances = distances_to(model_, *predecessors_, nullptr, {peak});
    std::vector<std::uint32_t> steps(moves_.size(), kNone);
    for (const std::uint32_t state : distances.order)
      steps[node_of_[state]] = std::min(steps[node_of_[state]], distances.steps[state]);
    const Partition parts = strong_components(quotient);
    std::vector<std::uint32_t> order = members_of(parts).targets;
    std::ranges::stable_sort(
        order, {}, [&](std::uint32_t node) { return std::pair(parts.of[node], steps[node]); });
    return order;
  }

  std::size_t hash_of_moves() const {
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(moves_.data()), std::span(moves_).size_bytes()});
  }

  bool is_large() const { return counts_as_large<S>(model_); }

  const Dynamics<S>& dynamics_;
  const Model& model_;
  const EndComponents& components_;
  Budget budget_;
  Evaluator<S> evaluator_;
  std::function<void()> on_round_;
  const Graph* predecessors_ = nullptr;
  std::size_t longest_row_ = 0;
  S top_ = 0;
  std::vector<std::uint32_t> node_of_;
  /// For each node, the choices that may leave it.
  Graph exits_;
  /// For each choice, the other nodes that it leads to; and their chances, given that it leaves.
  Graph arrivals_;
  std::vector<S> chances_;
  std::vector<std::uint32_t> order_;
  /// The choice by which each node moves on, or kNone to stop.
  std::vector<std::uint32_t> moves_;
  std::vector<S> values_;
};

}  // namespace unichain
