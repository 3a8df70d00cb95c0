#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "unichain/model/number.hpp"

namespace unichain {

/// As Arithmetic::parse(), and also −∞, which marks an unavailable action.
std::optional<Number> parse_reward(std::string_view text, const Arithmetic& arithmetic);

/// A pipe has no extension to tell it by.
bool is_json(std::string_view text);
/// A list of rows, alone or under `key`. A flat list is one row.
NumberTable parse_json_numbers(std::string_view text, const std::string& key,
                               const Arithmetic& arithmetic);
/// As read_numbers(), from the text.
NumberTable parse_numbers(std::string_view text, const std::string& key,
                          const Arithmetic& arithmetic);

/// Ignores case, and the spaces and underscores that people put in a header.
std::string column_key(std::string_view name);

/// It cannot be meant as a number.
bool is_word(std::string_view cell);

struct CsvRow {
  std::vector<std::string> cells;
  std::size_t line = 0;

  bool has_number() const;
  bool is_comment() const { return cells[0].starts_with('#'); }
};

/// A small file with no known header, whose delimiter may also be spaces. Empty rows are left out.
struct CsvRows {
  explicit CsvRows(std::string_view text);

  char delimiter = ',';
  std::vector<CsvRow> rows;
};

/// Reads the cells of one spreadsheet, whose decimal mark may be a point or a comma but not both.
class CellReader {
 public:
  /// A file separated by commas can hold a decimal comma only inside quotes.
  CellReader(char delimiter, Arithmetic arithmetic)
      : delimiter_(delimiter), arithmetic_(std::move(arithmetic)) {}

  /// Throws InputError naming the cell's text and the cause.
  Number read(std::string_view cell, bool is_reward = false);
  /// Throws InputError when, in the whole file, a mark could also separate thousands.
  void require_unambiguous() const;

 private:
  /// The first cell that holds the mark, and whether any proves it to be decimal.
  struct Mark {
    std::string example;
    bool certain = false;
  };

  char delimiter_;
  Arithmetic arithmetic_;
  Mark point_;
  Mark comma_;
};

}  // namespace unichain
