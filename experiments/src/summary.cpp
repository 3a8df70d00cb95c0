// Groups of cells, and comparisons between them.
#include "unichain/experiments/summary.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <utility>

namespace unichain {
namespace {

constexpr std::size_t kMostLearnersInAllPairs = 12;

/// The cell's value less the baseline's, for each seed that both ran.
std::vector<double> paired_gaps(const Measure& measure, const CellResults& cell,
                                const CellResults& baseline, std::size_t constraint) {
  const std::vector<double> own = measure.by_seed(cell, constraint);
  const std::vector<double> others = measure.by_seed(baseline, constraint);
  std::map<std::uint64_t, double> by_seed;
  for (std::size_t i = 0; i < others.size(); ++i) by_seed[baseline.runs[i].seed] = others[i];
  std::vector<double> gaps;
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (const auto other = by_seed.find(cell.runs[i].seed); other != by_seed.end())
      gaps.push_back(own[i] - other->second);
  }
  return gaps;
}

PairedDifference difference_of(const CellResults& cell, const CellResults& baseline) {
  const auto mean_gap = [&](std::string_view key, std::size_t constraint) {
    const std::vector<double> gaps = paired_gaps(*find_measure(key), cell, baseline, constraint);
    return gaps.empty() ? Datum() : mean_of(gaps);
  };
  Datum::List violations;
  for (std::size_t k = 0; k + 1 < cell.model.signals.size(); ++k)
    violations.push_back(mean_gap("violation", k));
  return {&cell,
          &baseline,
          paired_gaps(*find_measure("reward"), cell, baseline, 0).size(),
          {{"reward", mean_gap("reward", 0)},
           {"regret", mean_gap("regret", 0)},
           {"violation", violations}}};
}

/// Scaled and per step; 0 without an optimum.
double excess_in(const CellResults& cell) {
  return measured("scaled_excess", cell, 0, true).value_or(Estimate()).value;
}

}  // namespace

// A margin's map has the bound as its offset, and the side as the sign of its scale.
double constraint_value(const SignalInfo& signal, double violation) {
  return signal.map.offset + (signal.map.scale < 0 ? violation : -violation);
}

std::vector<CellGroup> group_cells(const CellGroup& cells,
                                   const std::function<std::string(const CellResults&)>& key) {
  std::vector<CellGroup> groups;
  std::map<std::string, std::size_t> places;
  for (const CellResults* cell : cells) {
    const auto [place, added] = places.try_emplace(key(*cell), groups.size());
    if (added) groups.emplace_back();
    groups[place->second].push_back(cell);
  }
  return groups;
}

CellGroup cells_with_runs(const Results& results) {
  CellGroup cells;
  for (const CellResults& cell : results.cells) {
    if (!cell.runs.empty()) cells.push_back(&cell);
  }
  return cells;
}

std::vector<CellGroup> group_by_model(const CellGroup& cells) {
  return group_cells(cells, [](const CellResults& cell) { return cell.model.label; });
}

std::vector<CellGroup> group_by_learner(const CellGroup& cells) {
  std::vector<CellGroup> groups = group_cells(
      cells, [](const CellResults& cell) { return cell.model.label + '\0' + cell.label; });
  for (CellGroup& group : groups) std::ranges::sort(group, {}, &CellResults::steps);
  return groups;
}

std::vector<PairedDifference> paired_differences(const CellGroup& cells) {
  std::vector<PairedDifference> differences;
  for (const CellGroup& rivals : group_cells(cells, [](const CellResults& cell) {
         return cell.model.label + '\0' + std::to_string(cell.steps);
       })) {
    const std::size_t baselines = rivals.size() > kMostLearnersInAllPairs ? 1 : rivals.size();
    for (std::size_t first = 0; first < baselines; ++first) {
      for (std::size_t second = first + 1; second < rivals.size(); ++second) {
        PairedDifference difference = difference_of(*rivals[second], *rivals[first]);
        if (difference.seeds > 0) differences.push_back(std::move(difference));
      }
    }
  }
  return differences;
}

std::vector<bool> best_and_tied(const Measure& measure, const CellGroup& cells,
                                std::size_t constraint) {
  using Best = Measure::Best;
  const bool wants_highest =
      measure.best == Best::highest ||
      (measure.best == Best::by_sense && cells.front()->model.signals[0].map.scale > 0);
  const double sign = wants_highest ? -1 : 1;
  std::vector<double> losses;
  for (const CellResults* cell : cells) {
    const std::optional<Estimate> estimate = measured(measure.key, *cell, constraint);
    losses.push_back(estimate ? sign * estimate->value : INFINITY);
    if (measure.best == Best::least_positive) losses.back() = std::max(losses.back(), 0.0);
  }
  const std::size_t best = std::ranges::min_element(losses) - losses.begin();
  const bool is_floored = measure.best == Best::least_positive && losses[best] == 0;
  std::vector<bool> marks(cells.size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    std::vector<double> gaps = is_floored
                                   ? measure.by_seed(*cells[i], constraint)
                                   : paired_gaps(measure, *cells[i], *cells[best], constraint);
    for (double& gap : gaps) gap *= sign;
    marks[i] = std::isfinite(losses[i]) &&
               (losses[i] == losses[best] || (!gaps.empty() && mean_of(gaps).low.value_or(1) <= 0));
  }
  return marks;
}

std::vector<CellGroup> ranked_by_scaled_excess(std::vector<CellGroup> learners) {
  std::map<const CellResults*, double> excesses;
  for (const CellGroup& horizons : learners)
    excesses[horizons.back()] = excess_in(*horizons.back());
  std::ranges::stable_sort(learners, {},
                           [&](const CellGroup& horizons) { return excesses.at(horizons.back()); });
  return learners;
}

std::vector<Standing> standings_of(CellGroup cells) {
  std::erase_if(cells, [](const CellResults* cell) { return !cell->model.optimal_reward; });
  const auto learner_and_horizon = [](const CellResults& cell) {
    return std::to_string(cell.steps) + " " + cell.label;
  };
  std::vector<Standing> standings;
  for (const CellGroup& models : group_cells(cells, learner_and_horizon)) {
    if (models.size() < 3) continue;
    std::vector<double> excesses;
    for (const CellResults* cell : models) excesses.push_back(excess_in(*cell));
    const auto worst = std::ranges::max_element(excesses);
    standings.push_back(
        {models.size(), quantile_of(excesses, 0.5), *worst, models[worst - excesses.begin()]});
  }
  std::ranges::stable_sort(standings, {}, [](const Standing& standing) {
    return std::pair(standing.worst_cell->steps, standing.median);
  });
  return standings;
}

}  // namespace unichain
