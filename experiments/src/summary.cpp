// Groups of cells, and their ranks.
#include "unichain/experiments/summary.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <utility>

namespace unichain {
namespace {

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
