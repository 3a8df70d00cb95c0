#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "chain/evaluator.hpp"
#include "pricing/numbers.hpp"

namespace unichain {

/// A non-zero y with A y = 0, for a matrix with more columns than rows.
template <class S>
std::vector<S> null_vector(std::vector<std::vector<S>> a, std::size_t columns) {
  std::vector<std::optional<std::size_t>> row_of(columns);
  for (std::size_t row = 0; row < a.size(); ++row) {
    const auto largest =
        std::ranges::max_element(a[row], {}, [](const S& x) { return magnitude(x); });
    const std::size_t column = largest - a[row].begin();
    const S pivot = *largest;
    if (pivot == S(0)) continue;
    row_of[column] = row;
    for (S& entry : a[row]) entry /= pivot;
    for (std::size_t other = 0; other < a.size(); ++other) {
      const S factor = a[other][column];
      for (std::size_t j = 0; other != row && j < columns; ++j) a[other][j] -= factor * a[row][j];
    }
  }
  const std::size_t free = std::ranges::find(row_of, std::optional<std::size_t>()) - row_of.begin();
  std::vector<S> y(columns);
  for (std::size_t j = 0; j < columns; ++j)
    y[j] = j == free ? S(1) : row_of[j] ? -a[*row_of[j]][free] : S(0);
  return y;
}

/// Removes randomisations from a policy with one recurrent class until no more are left than there
/// are constraints, keeping every margin and never lowering the reward.
///
/// Moving occupancy y from one action to another changes a signal's average by exactly y times the
/// difference of their Q-values. So K + 1 such moves have a combination that changes no margin, and
/// it can be followed until some action's occupancy is 0.
template <class S>
class Purifier {
 public:
  Purifier(const Numbers<S>& numbers, Evaluator<S>& evaluator)
      : numbers_(numbers),
        model_(numbers.model()),
        signals_(numbers.signals),
        evaluator_(evaluator) {}

  std::vector<S> purify(std::vector<S> policy) {
    // Each step removes a choice for good.
    while (true) {
      const std::vector<Move> moves = first_moves(policy);
      if (moves.size() < signals_.size()) break;
      evaluator_.set_chain(chain_of<S>(numbers_.dynamics, policy));
      if (evaluator_.classes().count != 1 || !follow(moves, policy)) break;
    }
    return policy;
  }

 private:
  /// From one choice to its state's likeliest.
  struct Move {
    std::size_t state;
    std::size_t from;
    std::size_t to;
  };

  std::vector<Move> first_moves(const std::vector<S>& policy) const {
    std::vector<Move> moves;
    for (std::size_t state = 0; state < model_.state_count(); ++state) {
      const IndexRange choices = model_.choices(state);
      const std::size_t main =
          std::max_element(policy.data() + choices.first, policy.data() + choices.last) -
          policy.data();
      for (const std::size_t choice : choices) {
        if (choice != main && policy[choice] > S(0) && moves.size() < signals_.size())
          moves.push_back({state, choice, main});
      }
    }
    return moves;
  }

  /// What one unit of each move adds to the signal's average.
  std::vector<S> effects(const std::vector<Move>& moves, const std::vector<S>& policy,
                         const std::vector<S>& signal) {
    const std::vector<S> bias = evaluator_.poisson(means_by_state<S>(model_, policy, signal)).bias;
    const auto q = [&](std::size_t choice) {
      return signal[choice] + expected_change(numbers_.dynamics, choice, bias);
    };
    std::vector<S> result;
    result.reserve(moves.size());
    for (const Move& move : moves) result.push_back(q(move.to) - q(move.from));
    return result;
  }

  static S inner(const std::vector<S>& a, const std::vector<S>& b) {
    S sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
    return sum;
  }

  bool follow(const std::vector<Move>& moves, std::vector<S>& policy) {
    std::vector<std::vector<S>> on_margins;
    for (std::size_t g = 1; g < signals_.size(); ++g)
      on_margins.push_back(effects(moves, policy, signals_[g]));
    std::vector<S> amounts = null_vector(std::move(on_margins), moves.size());
    if (inner(amounts, effects(moves, policy, signals_[0])) < S(0)) {
      for (S& amount : amounts) amount = -amount;
    }

    // The rate at which the occupancy of each choice in the moves' states changes.
    const std::vector<S> law = evaluator_.long_run_law(numbers_.initial);
    std::vector<S> rates(policy.size());
    std::vector<std::size_t> states;
    for (std::size_t i = 0; i < moves.size(); ++i) {
      rates[moves[i].to] += amounts[i];
      rates[moves[i].from] -= amounts[i];
      if (!states.empty() && states.back() == moves[i].state) continue;
      states.push_back(moves[i].state);
      std::vector<S> indicator(policy.size());
      for (const std::size_t choice : model_.choices(states.back())) indicator[choice] = 1;
      const S mass_rate = inner(amounts, effects(moves, policy, indicator));
      for (const std::size_t choice : model_.choices(states.back()))
        rates[choice] += mass_rate * policy[choice];
    }

    std::optional<S> distance;
    std::size_t emptied = 0;
    for (std::size_t choice = 0; choice < policy.size(); ++choice) {
      if (!(rates[choice] < S(0))) continue;
      const S room = law[model_.state_of(choice)] * policy[choice] / -rates[choice];
      if (distance && *distance <= room) continue;
      distance = room;
      emptied = choice;
    }
    if (!distance) return false;
    for (const std::size_t state : states)
      advance(state, law[state], *distance, rates, emptied, policy);
    return true;
  }

  void advance(std::size_t state, const S& mass, const S& distance, const std::vector<S>& rates,
               std::size_t emptied, std::vector<S>& policy) const {
    const auto occupancy = [&](std::size_t choice) {
      return choice == emptied ? S(0)
                               : std::max(S(0), mass * policy[choice] + distance * rates[choice]);
    };
    S total = 0;
    for (const std::size_t choice : model_.choices(state)) total += occupancy(choice);
    if (total > S(0)) {
      for (const std::size_t choice : model_.choices(state))
        policy[choice] = occupancy(choice) / total;
      return;
    }
    // The state is no longer visited, so any of its other actions will do.
    bool kept = false;
    for (const std::size_t choice : model_.choices(state)) {
      const bool keep = !kept && choice != emptied && policy[choice] > S(0);
      policy[choice] = keep ? 1 : 0;
      kept = kept || keep;
    }
  }

  const Numbers<S>& numbers_;
  const Model& model_;
  const std::vector<std::vector<S>>& signals_;
  Evaluator<S>& evaluator_;
};

}  // namespace unichain
