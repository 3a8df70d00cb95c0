#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "unichain/support/settings.hpp"
#include "unichain/support/table.hpp"

// The tree of results. A command fills it once, and a writer for each medium walks it: programs get
// the fields that have a key, and readers those that have a label or no key.

namespace unichain {

struct Estimate {
  double value = 0;
  /// A 95% interval; none from a single seed.
  std::optional<double> low;
  std::optional<double> high;
  /// Of a difference, against none.
  std::optional<double> p_value;

  Estimate divided_by(double divisor) const;
  /// Whether it can be written with ±, or has no interval.
  bool is_symmetric() const;
};

inline constexpr std::size_t kLongestShownFraction = 60;

/// A number. Files get all its digits.
struct Amount {
  double value = 0;
  /// Significant ones, for readers.
  int digits = 6;
  /// Its exact value, where that is known. JSON has it under the field's key with "_exact".
  std::string fraction;
};

struct Field;
using Record = std::vector<Field>;

/// In JSON, a list of the rows that have keys. For readers, the labelled fields are the columns, so
/// every row that has any has the same.
struct DataTable {
  /// The source of its file names.
  std::string id;
  std::string title;
  std::string caption;
  std::vector<Record> rows;
};

/// An immutable value of the tree, which is cheap to copy.
class Datum {
 public:
  using List = std::vector<Datum>;
  /// Only a writer that needs it computes it. It may refer to the result that filled the tree.
  using Deferred = std::function<Datum()>;
  /// Part of a file format, as that format writes it.
  struct JsonText {
    std::string text;
  };
  /// Lists of numbers are kept whole, since they may have an entry for each state.
  using Content = std::variant<std::monostate, bool, std::uint64_t, Amount, Estimate, std::string,
                               std::vector<double>, Table, std::vector<std::size_t>, List, Record,
                               DataTable, JsonText, Deferred>;

  // NOLINTBEGIN(google-explicit-constructor): a field is written as {"key", value}.
  Datum(std::monostate none = {});
  template <std::unsigned_integral Whole>
  Datum(Whole value) : Datum(of_whole(value, std::same_as<Whole, bool>)) {}
  Datum(double number);
  Datum(const Amount& amount);
  Datum(const Estimate& estimate);
  Datum(const char* text);
  Datum(std::string_view text);
  Datum(const std::string& text);
  Datum(const std::filesystem::path& path);
  Datum(std::vector<double> numbers);
  Datum(Table rows);
  Datum(std::vector<std::size_t> counts);
  Datum(List list);
  Datum(Record record);
  Datum(DataTable table);
  Datum(JsonText json);
  template <class T>
  Datum(const std::optional<T>& value) : Datum(value ? Datum(*value) : Datum()) {}
  template <class T>
  Datum(const std::vector<T>& items) : Datum(List(items.begin(), items.end())) {}
  // NOLINTEND(google-explicit-constructor)
  static Datum deferred(Deferred compute);

  /// Null for a value of another type.
  template <class T>
  const T* as() const {
    return std::get_if<T>(&content());
  }
  const Content& content() const;
  bool is_null() const;

 private:
  static Datum of_whole(std::uint64_t value, bool is_flag);

  std::shared_ptr<const Content> content_;
};

struct Field {
  /// The name for programs.
  std::string key;
  Datum value;
  /// The name for readers. They also get a table that has none.
  std::string label;
};

/// For readers alone.
Field shown(std::string label, Datum value);
/// For readers alone: a sentence, a table, or a record as a section.
Field unnamed(Datum value);
/// For programs and readers, under one name.
Field named(const std::string& name, Datum value);

Record& operator+=(Record& record, const Record& more);
Record operator+(Record record, const Record& more);
/// Null when there is no such key.
Datum value_at(const Record& record, std::string_view key);
/// By name, and null where one is not set.
Record record_of(const Settings& settings);

struct DataColumn {
  std::string heading;
  Datum::List cells;
};
std::vector<DataColumn> columns_of(const DataTable& table);
/// Without those that are empty in every row.
std::vector<DataColumn> filled_columns_of(const DataTable& table);

// The writers. Those for HTML, LaTeX and Markdown are in `plots`.

std::string to_json(const Record& record);
/// For a terminal, in aligned columns.
std::string to_text(const Record& record);
std::string to_csv(const DataTable& table);

/// A command's result fills the tree in its overload of document_of().
template <class Result>
auto to_json(const Result& result) -> decltype(to_json(document_of(result))) {
  return to_json(document_of(result));
}

/// One value, rounded for readers; empty for none.
std::string cell_text(const Datum& cell);
/// The same, but a number is the shortest text that reads back as it.
std::string stored_text(const Datum& cell);
std::string duration_text(double seconds);
std::string number_cell(std::optional<double> value);
/// A cell that is a number stays one.
void append_csv_row(std::span<const std::string> cells, std::string& out);

}  // namespace unichain
