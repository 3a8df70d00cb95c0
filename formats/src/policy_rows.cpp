#include <algorithm>
#include <unordered_map>

#include <fmt/format.h>

#include "numbers.hpp"
#include "unichain/formats/number_table.hpp"
#include "unichain/model/policy.hpp"
#include "unichain/support/csv.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/files.hpp"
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

std::optional<NumberTable> parse_policy_rows(std::string_view text, const Model& model,
                                             const Arithmetic& arithmetic) {
  const CsvRows file(text);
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

}  // namespace

NumberTable read_policy_table(const std::filesystem::path& path, const Model& model,
                              const Arithmetic& arithmetic) {
  const std::string text = read_text_file(path);
  return naming_place(path.string(), [&] {
    std::optional<NumberTable> rows =
        is_json(text) ? std::nullopt : parse_policy_rows(text, model, arithmetic);
    return rows ? std::move(*rows) : parse_numbers(text, "policy", arithmetic);
  });
}

}  // namespace unichain
