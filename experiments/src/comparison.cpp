#include "unichain/experiments/comparison.hpp"

#include <algorithm>
#include <string>
#include <utility>

namespace unichain {
namespace {

constexpr std::size_t kMostLearnersInAllPairs = 12;
/// The pairs of more would take long, and no table holds so many.
constexpr std::size_t kMostRanked = 200;
constexpr double kLevel = 0.05;

/// Indices of a figure and of its baseline.
using Pairs = std::vector<std::pair<std::size_t, std::size_t>>;

Pairs pairs_among(std::size_t count, std::size_t baselines) {
  Pairs pairs;
  for (std::size_t first = 0; first < baselines; ++first) {
    for (std::size_t second = first + 1; second < count; ++second)
      pairs.emplace_back(second, first);
  }
  return pairs;
}

std::vector<std::optional<Estimate>> corrected_differences(std::span<const Sampled> figures,
                                                           const Pairs& pairs) {
  std::vector<std::optional<Estimate>> differences;
  differences.reserve(pairs.size());
  for (const auto& [one, other] : pairs)
    differences.push_back(difference_of(figures[one], figures[other]));
  correct_for_multiplicity(differences);
  return differences;
}

void add_differences(const CellGroup& rivals, std::vector<PairedDifference>& all) {
  const Pairs pairs =
      pairs_among(rivals.size(), rivals.size() > kMostLearnersInAllPairs ? 1 : rivals.size());
  std::vector<PairedDifference> differences;
  for (const auto& [one, other] : pairs) {
    const Sampled own = find_measure("reward")->by_seed(*rivals[one], 0);
    const auto shared = std::ranges::count_if(
        rivals[other]->runs, [&](const RunResult& run) { return own.contains(run.seed); });
    differences.push_back({rivals[one], rivals[other], static_cast<std::size_t>(shared)});
  }
  for (const char* key : {"reward", "regret", "violation", "scaled_excess"}) {
    const Measure& measure = *find_measure(key);
    const std::size_t count = measure.is_by_constraint ? rivals[0]->model.signals.size() - 1 : 1;
    std::vector<Datum::List> lists(pairs.size());
    for (std::size_t k = 0; k < count; ++k) {
      std::vector<Sampled> figures;
      for (const CellResults* cell : rivals) figures.push_back(measure.by_seed(*cell, k));
      const auto gaps = corrected_differences(figures, pairs);
      for (std::size_t i = 0; i < pairs.size(); ++i) lists[i].emplace_back(gaps[i]);
    }
    for (std::size_t i = 0; i < pairs.size(); ++i)
      differences[i].means.push_back({key, measure.is_by_constraint ? lists[i] : lists[i][0]});
  }
  std::ranges::copy_if(differences, std::back_inserter(all),
                       [](const PairedDifference& pair) { return pair.seeds > 0; });
}

/// The measure, turned so that less is better.
Sampled losses_of(const Measure& measure, const CellResults& cell, std::size_t constraint) {
  using Best = Measure::Best;
  Sampled losses = measure.by_seed(cell, constraint);
  if (measure.best == Best::by_sense && cell.model.signals[0].map.scale > 0) {
    for (auto& [seed, loss] : losses) loss = {-loss.value, -loss.most, -loss.least};
  }
  if (measure.best != Best::least_positive || losses.empty()) return losses;
  SeedTotals totals;
  for (const auto& [seed, loss] : losses) totals[seed] = {loss.value};
  return excess_of(totals);
}

}  // namespace

std::optional<double> PairedDifference::p_value() const {
  const Datum main = value_at(means, learner->model.optimal_reward ? "scaled_excess" : "reward");
  return main.as<Estimate>()->p_value;
}

std::vector<PairedDifference> paired_differences(const CellGroup& cells) {
  std::vector<PairedDifference> differences;
  for (const CellGroup& rivals : group_cells(cells, [](const CellResults& cell) {
         return cell.model.label + '\0' + std::to_string(cell.steps);
       }))
    add_differences(rivals, differences);
  return differences;
}

std::vector<bool> shown_lowest(std::span<const Sampled> losses) {
  std::vector<bool> marks(losses.size());
  std::vector<std::pair<double, std::size_t>> order;
  for (std::size_t i = 0; i < losses.size(); ++i) {
    if (!losses[i].empty()) order.emplace_back(estimate_of(losses[i]).value, i);
  }
  if (order.size() > kMostRanked) return marks;
  std::ranges::sort(order);
  std::vector<Sampled> ranked;
  ranked.reserve(order.size());
  for (const auto& [value, index] : order) ranked.push_back(losses[index]);
  const Pairs pairs = pairs_among(ranked.size(), ranked.size());
  const auto gaps = corrected_differences(ranked, pairs);
  // The pairs come by the rank of their leader, so one pass takes in all that cannot be told apart.
  std::size_t leaders = 1;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const Estimate gap = gaps[i].value_or(Estimate());
    const bool is_shown = gap.value > 0 && gap.p_value.value_or(1) < kLevel;
    if (pairs[i].second < leaders && !is_shown) leaders = std::max(leaders, pairs[i].first + 1);
  }
  for (std::size_t i = 0; leaders < order.size() && i < leaders; ++i) marks[order[i].second] = true;
  return marks;
}

std::vector<bool> shown_best(const Measure& measure, const CellGroup& cells,
                             std::size_t constraint) {
  const bool ranks =
      !measure.is_share && cells[0]->model.signals.size() - 1 <= measure.most_ranked_constraints;
  std::vector<Sampled> losses;
  for (const CellResults* cell : cells)
    losses.push_back(ranks ? losses_of(measure, *cell, constraint) : Sampled());
  std::vector<bool> marks = shown_lowest(losses);
  // The mean of the runs that survived shows nothing in a learner's favour.
  for (std::size_t i = 0; i < cells.size(); ++i) marks[i] = marks[i] && cells[i]->failures.empty();
  return marks;
}

}  // namespace unichain
