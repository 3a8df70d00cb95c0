#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "sections.hpp"
#include "unichain/experiments/comparison.hpp"

namespace unichain {
namespace {

constexpr std::size_t kMostModelsToldApart = 4;
constexpr std::size_t kMostNames = 4;

Label listed(const std::vector<std::string>& names) {
  const std::size_t shown = std::min(names.size(), kMostNames);
  std::string text;
  for (std::size_t i = 0; i < shown; ++i)
    text += (i == 0 ? "" : i + 1 == names.size() ? " and " : ", ") + names[i];
  return shown < names.size() ? fmt::format("{} and {} more", text, names.size() - shown) : text;
}

/// Only those whose 95% interval lies above 0.
Label violators_sentence(const CellGroup& cells) {
  std::vector<std::string> names;
  for (const CellResults* cell : cells) {
    for (std::size_t k = 0; k + 1 < cell->model.signals.size(); ++k) {
      if (measured("violation", *cell, k).value().low.value_or(0) > 0) add_once(names, cell->label);
    }
  }
  if (names.empty()) return {};
  return " A bound is broken, beyond noise, by " + listed(names) + ".";
}

Label model_sentence(const CellGroup& model) {
  const CellGroup cells = at_longest_horizon(model);
  const bool has_optimum = cells.front()->model.optimal_reward.has_value();
  const Measure& measure = *find_measure(has_optimum ? "scaled_excess" : "reward");
  const double sign = !has_optimum && cells.front()->model.signals[0].map.scale > 0 ? -1 : 1;
  const auto value_of = [&](const CellResults* cell) {
    return measured(measure.key, *cell, 0, true).value().value;
  };
  CellGroup ranked = cells;
  std::ranges::stable_sort(ranked, {},
                           [&](const CellResults* cell) { return sign * value_of(cell); });
  const CellResults* const best = ranked[0];
  const std::string quantity = has_optimum ? "scaled excess" : cells.front()->model.signals[0].name;
  const Label opening =
      "On " + best->model.label + " at " + horizon_label(best->steps) + ", " + best->label;
  const Label value = number_label(value_of(best), has_optimum ? 2 : 4) + " a step";
  if (cells.size() == 1)
    return opening + " has a " + quantity + " of " + value + "." + violators_sentence(cells);

  std::vector<std::string> tied;
  const std::vector<bool> marks = shown_best(measure, cells, 0);
  const bool shows_gap = std::ranges::count(marks, true) > 0;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if ((marks[i] || !shows_gap) && cells[i] != best) tied.push_back(cells[i]->label);
  }
  return opening + (has_optimum ? " has the least " : " has the best ") + quantity + ", " + value +
         (tied.empty() || best->runs.size() == 1
              ? ""
              : ", but the seeds do not set it apart from " + listed(tied)) +
         ". Next is " + ranked[1]->label + ", with " +
         number_label(value_of(ranked[1]), has_optimum ? 2 : 4) + "." + violators_sentence(cells) +
         (best->runs.size() == 1 ? " One seed cannot tell this from chance." : "");
}

Label standing_sentence(const Standing& standing, bool is_best_of_several) {
  const CellResults& worst = *standing.worst_cell;
  return fmt::format("Over {} models at ", standing.models) + horizon_label(worst.steps) + ", " +
         worst.label +
         (is_best_of_several ? " has the least median scaled excess, "
                             : " has a median scaled excess of ") +
         number_label(standing.median, 2) + " a step. Its worst is " +
         number_label(standing.worst, 2) + ", on " + worst.model.label + ".";
}

}  // namespace

std::vector<Label> findings_of(const CellGroup& cells) {
  std::vector<Label> sentences;
  const std::vector<CellGroup> models = group_by_model(cells);
  std::vector<Standing> standings = standings_of(cells);
  if (models.size() > kMostModelsToldApart && !standings.empty()) {
    const std::uint64_t longest = standings.back().worst_cell->steps;
    std::erase_if(standings,
                  [&](const Standing& standing) { return standing.worst_cell->steps != longest; });
    sentences.push_back(standing_sentence(standings.front(), standings.size() > 1));
    if (standings.size() > 1) sentences.push_back(standing_sentence(standings[1], false));
  } else {
    for (const CellGroup& model :
         std::span(models).first(std::min(models.size(), kMostModelsToldApart)))
      sentences.push_back(model_sentence(model));
  }

  return sentences;
}

}  // namespace unichain
