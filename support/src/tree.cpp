#include "unichain/support/tree.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace unichain {
namespace {

template <class T>
std::shared_ptr<const Datum::Content> content_of(T value) {
  return std::make_shared<const Datum::Content>(Datum::Content(std::move(value)));
}

}  // namespace

Estimate Estimate::divided_by(double divisor) const {
  if (!low || !high) return {value / divisor};
  return {value / divisor, *low / divisor, *high / divisor, p_value};
}

bool Estimate::is_symmetric() const {
  if (!low || !high) return true;
  const double half = (*high - *low) / 2;
  return std::abs(*high - half - value) <= 1e-9 * (half + std::abs(value));
}

Datum::Datum(std::monostate none) : content_(content_of(none)) {}
Datum::Datum(double number) : Datum(Amount{number}) {}
Datum::Datum(const Amount& amount) : content_(content_of(amount)) {}
Datum::Datum(const Estimate& estimate) : content_(content_of(estimate)) {}
Datum::Datum(const char* text) : Datum(std::string(text)) {}
Datum::Datum(std::string_view text) : Datum(std::string(text)) {}
Datum::Datum(const std::string& text) : content_(content_of(text)) {}
Datum::Datum(const std::filesystem::path& path) : Datum(path.string()) {}
Datum::Datum(std::vector<double> numbers) : content_(content_of(std::move(numbers))) {}
Datum::Datum(Table rows) : content_(content_of(std::move(rows))) {}
Datum::Datum(std::vector<std::size_t> counts) : content_(content_of(std::move(counts))) {}
Datum::Datum(List list) : content_(content_of(std::move(list))) {}
Datum::Datum(Record record) : content_(content_of(std::move(record))) {}
Datum::Datum(DataTable table) : content_(content_of(std::move(table))) {}
Datum::Datum(JsonText json) : content_(content_of(std::move(json))) {}

Datum Datum::of_whole(std::uint64_t value, bool is_flag) {
  Datum datum;
  datum.content_ = is_flag ? content_of(value != 0) : content_of(value);
  return datum;
}

Datum Datum::deferred(Deferred compute) {
  Datum datum;
  datum.content_ = content_of(std::move(compute));
  return datum;
}

const Datum::Content& Datum::content() const { return *content_; }
bool Datum::is_null() const { return as<std::monostate>() != nullptr; }

Field shown(std::string label, Datum value) { return {"", std::move(value), std::move(label)}; }
Field unnamed(Datum value) { return {"", std::move(value)}; }
Field named(const std::string& name, Datum value) { return {name, std::move(value), name}; }

Record& operator+=(Record& record, const Record& more) {
  record.insert(record.end(), more.begin(), more.end());
  return record;
}

Record operator+(Record record, const Record& more) { return std::move(record += more); }

Datum value_at(const Record& record, std::string_view key) {
  const auto found = std::ranges::find(record, key, &Field::key);
  return found == record.end() ? Datum() : found->value;
}

Record record_of(const Settings& settings) {
  Record record;
  for (const auto& [name, value] : settings.items()) {
    Datum& datum = record.emplace_back(Field{name}).value;
    if (const auto* text = std::get_if<std::string>(&value)) datum = *text;
    if (const auto* number = std::get_if<double>(&value)) {
      const bool is_count = *number == std::floor(*number) && *number >= 0 && *number < 0x1p53;
      datum = is_count ? Datum(static_cast<std::uint64_t>(*number)) : Datum(*number);
    }
  }
  return record;
}

std::vector<DataColumn> columns_of(const DataTable& table) {
  std::vector<DataColumn> columns;
  for (const Record& row : table.rows) {
    std::size_t index = 0;
    for (const Field& field : row) {
      if (field.label.empty()) continue;
      if (index == columns.size()) columns.push_back({field.label});
      columns[index++].cells.push_back(field.value);
    }
  }
  return columns;
}

std::vector<DataColumn> filled_columns_of(const DataTable& table) {
  std::vector<DataColumn> columns = columns_of(table);
  std::erase_if(columns, [](const DataColumn& column) {
    return std::ranges::all_of(column.cells, &std::string::empty, cell_text);
  });
  return columns;
}

}  // namespace unichain
