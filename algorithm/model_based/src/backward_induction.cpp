#include "backward_induction.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace unichain {

BackwardInduction::BackwardInduction(const StateTable& states,
                                     std::span<const std::vector<double>> signals,
                                     TransitionCounts counts, const Radii& radii)
    : states_(states),
      signals_(signals),
      counts_(std::move(counts)),
      radii_(radii),
      order_(states.size()),
      ranks_(states.size()),
      leading_(signals.size() + 1, std::vector<double>(states.size() + 2)) {
  std::iota(order_.begin(), order_.end(), 0);
}

void BackwardInduction::rank_states() {
  std::ranges::sort(order_, [&](std::size_t one, std::size_t other) {
    return TransitionCounts::ranks_ahead(next_.back(), one, other);
  });
  for (std::size_t rank = 0; rank < order_.size(); ++rank) {
    ranks_[order_[rank]] = rank;
    for (std::size_t column = 0; column < next_.size(); ++column)
      leading_[column][rank + 1] = leading_[column][rank] + next_[column][order_[rank]];
  }
}

double BackwardInduction::leading_sum(double count, std::size_t column) const {
  const std::vector<double>& sums = leading_[column];
  const auto whole = static_cast<std::size_t>(count);
  return sums[whole] + (count - static_cast<double>(whole)) * (sums[whole + 1] - sums[whole]);
}

// Each entry starts at its least, and the rest of the mass fills the entries from the best state
// down. The states between two seen successors all have the same room, so they are filled at once.
double BackwardInduction::expected(std::size_t choice, std::size_t column) {
  const std::vector<double>& values = next_[column];
  const double visits = counts_.visits(choice);
  if (visits == 0) return values[order_[0]];
  const double share = radii_.width / visits;
  const double unseen_room = radii_.rule(28 * share, visits);
  const auto radius = [&](double chance) {
    return radii_.rule.scale * 4 * std::sqrt(chance * share) + unseen_room;
  };
  const std::span<const SparseEntry> successors = counts_.ranked_successors(choice, next_.back());
  double mean = 0;
  double rest = 1;
  for (const SparseEntry& seen : successors) {
    const double least = std::max(0.0, seen.value / visits - radius(seen.value / visits));
    mean += least * values[seen.column];
    rest -= least;
  }
  double filled = 0;
  for (const SparseEntry& seen : successors) {
    if (rest <= 0) break;
    const auto rank = static_cast<double>(ranks_[seen.column]);
    const double unseen = std::min(rank - filled, rest / unseen_room);
    mean += unseen_room * (leading_sum(filled + unseen, column) - leading_sum(filled, column));
    rest = std::max(0.0, rest - unseen_room * unseen);
    const double chance = seen.value / visits;
    const double added = std::min(rest, radius(chance) + std::min(chance, radius(chance)));
    mean += added * values[seen.column];
    rest -= added;
    filled = rank + 1;
  }
  return mean;
}

StagedPlan BackwardInduction::best_plan(std::span<const double> rewards, std::size_t steps) {
  StagedPlan plan{std::vector<std::uint32_t>(steps * states_.size())};
  next_.assign(signals_.size() + 1, std::vector<double>(states_.size()));
  Table present = next_;
  for (std::size_t step = steps; step-- > 0;) {
    rank_states();
    for (std::size_t state = 0; state < states_.size(); ++state) {
      std::uint32_t& best = plan.choices[step * states_.size() + state];
      double& highest = present.back()[state] = -std::numeric_limits<double>::infinity();
      for (const std::size_t choice : states_.choices(state)) {
        const double value = rewards[choice] + expected(choice, signals_.size());
        if (value <= highest) continue;
        highest = value;
        best = static_cast<std::uint32_t>(choice);
      }
      for (std::size_t g = 0; g < signals_.size(); ++g)
        present[g][state] = signals_[g][best] + expected(best, g);
    }
    next_.swap(present);
  }
  for (std::size_t state = 0; state < states_.size(); ++state) {
    for (std::size_t g = 0; g < signals_.size(); ++g) plan.totals.push_back(next_[g][state]);
  }
  return plan;
}

}  // namespace unichain
