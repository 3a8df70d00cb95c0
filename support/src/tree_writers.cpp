// The tree of results as JSON, as text for a terminal, and as CSV.
#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "unichain/support/csv.hpp"
#include "unichain/support/json.hpp"
#include "unichain/support/text.hpp"
#include "unichain/support/tree.hpp"

namespace unichain {
namespace {

Json json_of_datum(const Datum& datum) {
  if (const auto* compute = datum.as<Datum::Deferred>()) return json_of_datum((*compute)());
  if (const auto* flag = datum.as<bool>()) return *flag;
  if (const auto* count = datum.as<std::uint64_t>()) return *count;
  if (const auto* amount = datum.as<Amount>()) return amount->value;
  if (const auto* text = datum.as<std::string>()) return *text;
  if (const auto* numbers = datum.as<std::vector<double>>()) return *numbers;
  if (const auto* rows = datum.as<Table>()) return *rows;
  if (const auto* counts = datum.as<std::vector<std::size_t>>()) return *counts;
  if (const auto* json = datum.as<Datum::JsonText>()) return parse_json(json->text);
  if (const auto* mean = datum.as<Estimate>()) {
    Record fields{{"value", mean->value}, {"low", mean->low}, {"high", mean->high}};
    if (mean->p_value) fields.push_back({"p_value", mean->p_value});
    return json_of_datum(fields);
  }
  Json json;
  if (const auto* list = datum.as<Datum::List>()) {
    json = Json::array();
    for (const Datum& item : *list) json.push_back(json_of_datum(item));
  } else if (const auto* table = datum.as<DataTable>()) {
    json = Json::array();
    for (const Record& row : table->rows) {
      if (Json object = json_of_datum(row); !object.empty()) json.push_back(std::move(object));
    }
  } else if (const auto* record = datum.as<Record>()) {
    json = Json::object();
    for (const Field& field : *record) {
      if (field.key.empty()) continue;
      json[field.key] = json_of_datum(field.value);
      if (const auto* amount = field.value.as<Amount>(); amount && !amount->fraction.empty())
        json[field.key + "_exact"] = amount->fraction;
    }
  }
  return json;
}

std::string amount_text(const Amount& amount) {
  const double value = amount.value + 0.0;
  std::string rounded = value == std::round(value) && std::abs(value) < 1e15
                            ? fmt::format("{:.0f}", value)
                            : fmt::format("{:.{}g}", value, amount.digits);
  const std::string& fraction = amount.fraction;
  if (fraction.empty() || fraction == rounded) return rounded;
  return fraction.size() <= kLongestShownFraction
             ? rounded + " = " + fraction
             : fmt::format("{} = a fraction of {} characters, in --json", rounded, fraction.size());
}

std::string estimate_text(const Estimate& mean) {
  if (!mean.low || !mean.high) return fmt::format("{:.4g}", mean.value);
  // Quantiles that coincide are no error of 0.
  return mean.is_symmetric() && *mean.low < *mean.high
             ? fmt::format("{:.4g} ± {:.2g}", mean.value, *mean.high - mean.value)
             : fmt::format("{:.3g} [{:.3g}, {:.3g}]", mean.value, *mean.low, *mean.high);
}

using TextRow = std::vector<std::string>;

TextRow texts_of(const Datum::List& cells) {
  TextRow texts(cells.size());
  std::ranges::transform(cells, texts.begin(), cell_text);
  return texts;
}

/// The headings, and then the cells.
std::vector<TextRow> rows_of(const std::vector<DataColumn>& columns,
                             std::string (*text_of)(const Datum&)) {
  std::vector<TextRow> rows(columns.empty() ? 0 : 1 + columns[0].cells.size());
  for (const auto& [heading, cells] : columns) {
    for (std::size_t i = 0; i < rows.size(); ++i)
      rows[i].push_back(i == 0 ? heading : text_of(cells.at(i - 1)));
  }
  return rows;
}

/// In left-aligned columns.
std::vector<std::string> aligned_lines(const std::vector<TextRow>& rows) {
  // UTF-8 continuation bytes take no room.
  const auto width_of = [](const std::string& cell) -> std::size_t {
    return std::ranges::count_if(printable(cell), [](char byte) { return (byte & 0xc0) != 0x80; });
  };
  std::vector<std::size_t> widths;
  for (const TextRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::vector<std::string> lines;
  for (const TextRow& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i)
      line += printable(row[i]) + std::string(widths[i] + 2 - width_of(row[i]), ' ');
    lines.push_back(line.substr(0, line.find_last_not_of(' ') + 1));
  }
  return lines;
}

/// Neighbouring labels are aligned. Blank lines set off a section, and come before a table.
class TextWriter {
 public:
  void add(const Record& record) {
    for (const Field& field : record) {
      if (field.key.empty() || !field.label.empty() || field.value.as<DataTable>() != nullptr)
        add(field.label, field.value);
    }
    end_labelled();
  }

  std::string text() const { return text_.substr(0, text_.find_last_not_of('\n') + 1) + '\n'; }

 private:
  void add(const std::string& label, const Datum& value) {
    if (const auto* compute = value.as<Datum::Deferred>()) {
      add(label, (*compute)());
    } else if (const auto* table = value.as<DataTable>()) {
      add_table(*table);
    } else if (const auto* section = value.as<Record>()) {
      leave_gap();
      add_line(label);
      add(*section);
      leave_gap();
    } else if (!label.empty()) {
      add_labelled(label, value);
    } else {
      add_line(cell_text(value));
    }
  }

  /// A list of lists is a matrix, and takes a line for each row.
  void add_labelled(std::string label, const Datum& value) {
    const auto* list = value.as<Datum::List>();
    if (list == nullptr || list->empty() || list->front().as<Datum::List>() == nullptr)
      return labelled_.push_back({label, value.is_null() ? "-" : cell_text(value)});
    std::vector<TextRow> rows;
    for (const Datum& row : *list) rows.push_back(texts_of(*row.as<Datum::List>()));
    for (const std::string& line : aligned_lines(rows))
      labelled_.push_back({std::exchange(label, ""), line});
  }

  void add_table(const DataTable& table) {
    const std::vector<TextRow> rows = rows_of(filled_columns_of(table), cell_text);
    if (rows.empty()) return;
    leave_gap();
    add_line(table.title.empty() ? table.caption : table.title + ". " + table.caption);
    for (const std::string& line : aligned_lines(rows)) add_line(line);
  }

  void add_line(const std::string& line) {
    if (line.empty()) return;
    end_labelled();
    text_ += printable(line) + '\n';
  }

  void end_labelled() {
    for (const std::string& line : aligned_lines(std::exchange(labelled_, {})))
      text_ += line + '\n';
  }

  void leave_gap() {
    end_labelled();
    if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
  }

  std::string text_;
  std::vector<TextRow> labelled_;
};

}  // namespace

Json settings_json(const Settings& settings) { return json_of_datum(record_of(settings)); }

std::string to_json(const Record& record) { return dump_json(json_of_datum(record)); }

std::string to_text(const Record& record) {
  TextWriter writer;
  writer.add(record);
  return writer.text();
}

std::string to_csv(const DataTable& table) {
  std::string text;
  for (const TextRow& row : rows_of(columns_of(table), stored_text)) append_csv_row(row, text);
  return text;
}

std::string cell_text(const Datum& cell) {
  if (const auto* flag = cell.as<bool>()) return *flag ? "yes" : "no";
  if (const auto* count = cell.as<std::uint64_t>()) return std::to_string(*count);
  if (const auto* amount = cell.as<Amount>()) return amount_text(*amount);
  if (const auto* mean = cell.as<Estimate>()) return estimate_text(*mean);
  if (const auto* text = cell.as<std::string>()) return *text;
  TextRow items = cell.as<Datum::List>() ? texts_of(*cell.as<Datum::List>()) : TextRow();
  std::erase(items, "");
  return join(items, "; ");
}

std::string stored_text(const Datum& cell) {
  const auto* amount = cell.as<Amount>();
  return amount != nullptr ? number_cell(amount->value) : cell_text(cell);
}

std::string duration_text(double seconds) {
  if (seconds < 10) return fmt::format("{:.1f} s", seconds);
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  return seconds < 7200 ? fmt::format("{:.0f} min", seconds / 60)
                        : fmt::format("{:.1f} h", seconds / 3600);
}

std::string number_cell(std::optional<double> value) {
  return value ? fmt::format("{}", *value) : std::string();
}

void append_csv_row(std::span<const std::string> cells, std::string& out) {
  for (const std::string& cell : cells) {
    out += cell.empty() || parse_real(cell) ? cell : csv_text_field(cell);
    out += &cell == &cells.back() ? '\n' : ',';
  }
}

}  // namespace unichain
