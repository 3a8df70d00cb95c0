#include "selection.hpp"

#include <algorithm>
#include <tuple>

#include "unichain/support/text.hpp"

namespace unichain {
namespace {

/// Keeps the cells whose keys are `wanted`, or all when none is. Gives the keys in their order.
std::vector<std::string> keep_among(CellGroup& cells, std::string_view kind,
                                    std::span<const Named> wanted,
                                    std::string (*key_of)(const CellResults*)) {
  std::vector<std::string> known;
  for (const CellResults* cell : cells) add_once(known, key_of(cell));
  if (wanted.empty()) return known;
  std::vector<std::string> keys;
  for (const Named& one : wanted) require_among(kind, keys.emplace_back(one.label), known);
  std::erase_if(
      cells, [&](const CellResults* cell) { return std::ranges::count(keys, key_of(cell)) == 0; });
  return keys;
}

}  // namespace

void add_once(std::vector<std::string>& list, const std::string& item) {
  if (std::ranges::find(list, item) == list.end()) list.push_back(item);
}

void require_among(std::string_view kind, const std::string& name,
                   std::span<const std::string> known) {
  if (std::ranges::find(known, name) == known.end())
    throw InputError(unknown_name_message(kind, name, known));
}

std::string one_among(std::string_view kind, const std::optional<std::string>& wanted,
                      std::span<const std::string> known) {
  if (!wanted && known.size() > 1)
    throw InputError("it needs one " + in_quotes(kind) + "; choose from " + join(known));
  if (wanted) require_among(kind, *wanted, known);
  return wanted.value_or(known.front());
}

CellGroup select_cells(CellGroup cells, const Selection& selection) {
  if (cells.empty()) throw InputError("the folder has no finished run");
  using Member = const CellResults*;
  const auto models =
      keep_among(cells, "model", selection.models, [](Member cell) { return cell->model.label; });
  const auto learners =
      keep_among(cells, "learner", selection.learners, [](Member cell) { return cell->label; });
  std::vector<Named> horizons;
  for (const std::uint64_t steps : selection.steps) horizons.push_back({std::to_string(steps)});
  keep_among(cells, "horizon", horizons, [](Member cell) { return std::to_string(cell->steps); });
  std::ranges::sort(cells, {}, [&](Member cell) {
    return std::tuple(std::ranges::find(models, cell->model.label),
                      std::ranges::find(learners, cell->label), cell->steps);
  });
  return cells;
}

CellGroup at_longest_horizon(CellGroup cells) {
  const std::uint64_t steps = std::ranges::max(cells, {}, &CellResults::steps)->steps;
  std::erase_if(cells, [&](const CellResults* cell) { return cell->steps != steps; });
  return cells;
}

Label shown_name(std::span<const Named> names, const std::string& label) {
  const auto named = std::ranges::find(names, label, &Named::label);
  return named == names.end() || named->shown.empty() ? Label(label) : named->shown;
}

Label heading_of(const Measure& measure, bool per_step) {
  return typeset(measure.name) + Label::of_latex(per_step && measure.is_sum ? "$/T$" : "");
}

Label horizon_label(std::uint64_t steps) {
  const std::string number = number_label(static_cast<double>(steps), 16).latex();
  // Without its braces and dollars.
  return Label::of_latex("$T = " + number.substr(2, number.size() - 4) + "$");
}

std::size_t constraint_index(const ModelRecord& model, const std::string& name) {
  std::vector<std::string> names;
  for (std::size_t g = 1; g < model.signals.size(); ++g) names.push_back(model.signals[g].name);
  if (names.empty()) throw InputError(in_quotes(model.label) + " has no constraint");
  require_among("constraint", name, names);
  return std::ranges::find(names, name) - names.begin();
}

}  // namespace unichain
