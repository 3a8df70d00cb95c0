#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

#include <fmt/format.h>

#include "numbers.hpp"
#include "unichain/formats/number_table.hpp"
#include "unichain/model/policy.hpp"
#include "unichain/support/csv.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/files.hpp"
#include "unichain/support/json.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

std::optional<std::size_t> column_called(const CsvRow& header,
                                         std::initializer_list<std::string_view> names) {
  for (std::size_t column = 0; column < header.cells.size(); ++column) {
    if (std::ranges::count(names, column_key(header.cells[column])) > 0) return column;
  }
  return std::nullopt;
}

class LabelIndex {
 public:
  LabelIndex(const Labels& labels, std::string kind) : kind_(std::move(kind)) {
    for (std::size_t i = 0; i < labels.count; ++i) indices_[labels[i]] = i;
  }

  std::size_t at(const std::string& cell) const {
    auto found = indices_.find(std::string(csv_unguard(cell)));
    if (const auto id = parse_count(cell); id && found == indices_.end())
      found = indices_.find(std::to_string(*id));
    if (found == indices_.end())
      throw InputError(fmt::format("the model has no {} {}", kind_, in_quotes(cell)));
    return found->second;
  }

 private:
  std::string kind_;
  std::unordered_map<std::string, std::size_t> indices_;
};

/// A row for each state and action.
std::optional<NumberTable> parse_policy_rows(const CsvRows& file, const Model& model,
                                             const Arithmetic& arithmetic) {
  const auto state_column = [](const CsvRow& row) {
    return column_called(row, {"state", "idstate", "idstatefrom"});
  };
  const auto action_column = [](const CsvRow& row) {
    return column_called(row, {"action", "idaction"});
  };
  const auto header = std::ranges::find_if(
      file.rows, [&](const CsvRow& row) { return state_column(row) && action_column(row); });
  if (header == file.rows.end()) return std::nullopt;
  const std::optional<std::size_t> chances = column_called(*header, {"probability", "prob"});
  for (const CsvRow& title : std::span(file.rows.begin(), header)) {
    if (title.has_number() && !title.is_comment() &&
        title.cells.size() - std::ranges::count(title.cells, "") > 1)
      throw InputError(
          fmt::format("line {}: a row with numbers stands above the header", title.line));
  }
  const LabelIndex states(model.state_labels(), "state");
  const LabelIndex actions(model.action_labels(), "action");
  CellReader cells(file.delimiter, arithmetic);
  NumberTable table;
  for (const std::vector<double>& zeros :
       to_table(model, std::vector<double>(model.choice_count())))
    table.emplace_back(zeros.size());
  std::vector<bool> is_listed(table.size());
  for (const CsvRow& row : std::span(header + 1, file.rows.end())) {
    if (row.cells == header->cells) continue;
    naming_place(fmt::format("line {}", row.line), [&] {
      const auto cell = [&](std::size_t column) {
        return column < row.cells.size() ? row.cells[column] : "";
      };
      const std::size_t state = states.at(cell(state_column(*header).value()));
      if (is_listed[state] && !chances)
        throw InputError("the state is listed twice, and there is no probability column");
      is_listed[state] = true;
      Number& entry = table[state][actions.at(cell(action_column(*header).value()))];
      entry = entry + (chances ? cells.read(cell(*chances)) : 1);
    });
  }
  cells.require_unambiguous();
  for (std::size_t state = 0; state < table.size(); ++state) {
    if (is_listed[state]) continue;
    if (model.choices(state).size() > 1)
      throw InputError("no row gives an action for state " + model.state_labels().quoted(state));
    table[state][model.actions(state)[0]] = 1;
  }
  return table;
}

/// States by actions, with the names that the file gives them. Either list may be empty.
struct NamedTable {
  NumberTable chances;
  std::vector<std::string> states;
  std::vector<std::string> actions;
};

NamedTable parse_wide_table(const CsvRows& file, const Model& model, const Arithmetic& arithmetic) {
  NamedTable table;
  CellReader cells(file.delimiter, arithmetic);
  std::vector<std::string> header;
  const auto is_data = [](const CsvRow& row) { return row.has_number() && !row.is_comment(); };
  std::size_t spare_rows = std::ranges::count_if(file.rows, is_data) - model.state_count();
  for (const CsvRow& row : file.rows) {
    if (row.is_comment()) continue;
    // A data frame numbers its columns.
    const bool is_numbered =
        spare_rows == 1 && row.cells.back() == model.action_labels()[model.action_count() - 1];
    if (table.chances.empty() && (!row.has_number() || is_numbered)) {
      header = row.cells;
      spare_rows -= is_numbered ? 1 : 0;
      continue;
    }
    const bool is_named = row.cells.size() == model.action_count() + 1;
    if (is_named) table.states.push_back(row.cells[0]);
    naming_place(fmt::format("line {}", row.line), [&] {
      table.chances.emplace_back();
      for (const std::string& cell : std::span(row.cells).subspan(is_named ? 1 : 0))
        table.chances.back().push_back(cells.read(cell));
    });
  }
  cells.require_unambiguous();
  if (header.size() < model.action_count()) return table;
  table.actions.assign(header.end() - static_cast<std::ptrdiff_t>(model.action_count()),
                       header.end());
  if (model.action_labels().names.empty() && std::ranges::all_of(table.actions, is_word))
    table.actions.clear();
  return table;
}

NamedTable parse_json_policy(std::string_view text, const Model& model,
                             const Arithmetic& arithmetic) {
  NamedTable table{parse_json_numbers(text, "policy", arithmetic)};
  const Json document = parse_json(text);
  if (!document.is_object()) return table;
  table.states = json_names(document, "states");
  table.actions = json_names(document, "actions");
  // An earlier release named the states of a PRISM file only by their variables.
  const std::vector<std::string> axes = json_names(document, "axes");
  if (!table.states.empty() || axes.empty() || !model.state_labels().order_is_incidental ||
      axes.size() != model.coordinate_count())
    return table;
  std::map<std::map<std::string, double>, std::size_t> states;
  const auto point_of = [](const std::vector<std::string>& names, std::span<const double> values) {
    std::map<std::string, double> point;
    for (std::size_t i = 0; i < std::min(names.size(), values.size()); ++i)
      point[names[i].substr(0, names[i].find('='))] = values[i];
    return point;
  };
  for (std::size_t state = 0; state < model.state_count(); ++state)
    states[point_of(split(model.state_labels()[state], ','), model.coordinates(state))] = state;
  for (const std::vector<double>& row :
       json_table(require_key(document, "the file", "coordinates"), "coordinates")) {
    const auto found = states.find(point_of(axes, row));
    if (found == states.end()) throw InputError("it has a state that the model lacks");
    table.states.push_back(model.state_labels()[found->second]);
  }
  return table;
}

/// The model's index of each name, or each index itself where there are no names.
std::vector<std::size_t> places_of(const std::vector<std::string>& names, std::size_t count,
                                   const Labels& labels, const std::string& kind) {
  if (count != labels.count || (!names.empty() && names.size() != count))
    throw InputError(fmt::format("the policy has {} {}s, but the model has {}",
                                 count != labels.count ? count : names.size(), kind, labels.count));
  std::vector<std::size_t> places(count);
  std::iota(places.begin(), places.end(), 0);
  const LabelIndex index(labels, kind);
  std::vector<bool> is_taken(count);
  for (std::size_t i = 0; i < names.size(); ++i) {
    places[i] = index.at(names[i]);
    if (is_taken[places[i]])
      throw InputError(fmt::format("the {} {} comes twice", kind, in_quotes(names[i])));
    is_taken[places[i]] = true;
  }
  return places;
}

/// Whether some columns could change places, and give another policy of the model.
bool fits_in_another_order(const Table& policy, const Model& model) {
  const std::size_t count = model.action_count();
  const auto could_move = [&](std::size_t from, std::size_t to) {
    bool differs = false;
    for (std::size_t state = 0; state < policy.size(); ++state) {
      if (policy[state][from] > 0 && !model.find_choice(state, to)) return false;
      differs = differs || policy[state][from] != policy[state][to];
    }
    return differs;
  };
  // A cycle of such moves is what remains when the columns that cannot move are taken out.
  std::vector<std::size_t> movable(count);
  std::iota(movable.begin(), movable.end(), 0);
  for (std::size_t before = 0; before != movable.size();) {
    before = movable.size();
    std::erase_if(movable, [&, all = movable](std::size_t from) {
      return std::ranges::none_of(all, [&](std::size_t to) { return could_move(from, to); });
    });
  }
  return !movable.empty();
}

NumberTable in_model_order(const NamedTable& table, const Model& model) {
  const auto rows = places_of(table.states, table.chances.size(), model.state_labels(), "state");
  const auto columns =
      places_of(table.actions, table.chances[0].size(), model.action_labels(), "action");
  NumberTable ordered(rows.size(), std::vector<Number>(columns.size()));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (table.chances[row].size() != columns.size())
      throw InputError(fmt::format("row {} of the policy has {} entries for {} actions", row + 1,
                                   table.chances[row].size(), columns.size()));
    for (std::size_t column = 0; column < columns.size(); ++column)
      ordered[rows[row]][columns[column]] = table.chances[row][column];
  }
  const Table policy = rounded(ordered);
  const bool states_are_unclear = table.states.empty() &&
                                  model.state_labels().order_is_incidental &&
                                  std::ranges::count(policy, policy[0]) < std::ssize(policy);
  if (states_are_unclear || (table.actions.empty() && model.action_labels().order_is_incidental &&
                             fits_in_another_order(policy, model))) {
    throw InputError(fmt::format(
        "it does not name its {}, whose order changes with the order of the model's file. Give it "
        "the keys \"states\" and \"actions\" as "
        "solve --json has them, or write it with the columns state, action and probability",
        states_are_unclear ? "states" : "actions"));
  }
  return ordered;
}

}  // namespace

NumberTable read_policy_table(const std::filesystem::path& path, const Model& model,
                              const Arithmetic& arithmetic) {
  const std::string text = read_text_file(path);
  return naming_place(path.string(), [&] {
    if (is_json(text)) return in_model_order(parse_json_policy(text, model, arithmetic), model);
    const CsvRows file(text);
    std::optional<NumberTable> rows = parse_policy_rows(file, model, arithmetic);
    return rows ? std::move(*rows)
                : in_model_order(parse_wide_table(file, model, arithmetic), model);
  });
}

}  // namespace unichain
