#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "unichain/support/json.hpp"
#include "unichain/support/text_parts.hpp"

namespace unichain {

/// A JSON list of rows, in eight bytes for each cell.
class JsonRows {
 public:
  using Visitor = std::function<void(std::size_t index, const Json& row)>;

  void add_cell(double cell);
  void add_cell(const Json& cell);
  /// A row that is no list is one cell.
  void end_row(bool is_list);

  std::size_t size() const { return size_; }
  /// The first row that is not a list of `width` cells, or else size().
  std::size_t first_not_of_width(std::size_t width) const;
  Json row(std::size_t index) const;
  /// The cells are numbered through all the rows.
  Json cell(std::size_t index) const;
  bool operator==(const JsonRows& other) const;
  /// Visits each row in turn, and gives back the memory as it goes.
  void drain(const Visitor& visit) &&;

 private:
  /// Consecutive rows of one shape.
  struct Run {
    bool is_list = true;
    std::size_t width = 0;
    std::size_t rows = 0;
  };

  void fill(const Run& run, std::size_t first, Json& row) const;

  std::size_t size_ = 0;
  std::size_t open_cells_ = 0;
  std::vector<Run> runs_;
  /// A cell that no double can stand for is a NaN, which holds its place in `others_`.
  std::vector<std::vector<double>> blocks_;
  std::vector<Json> others_;
  std::unordered_map<std::string, std::size_t> places_;
};

/// A document whose tables are kept beside its tree.
// NOLINTNEXTLINE(bugprone-exception-escape): the library's destructor allocates.
struct TabledJson {
  /// Null unless the value, which is from `root`, stands for a table.
  JsonRows* table(const Json& value);

  Json root;
  std::vector<JsonRows> tables;
};

/// As parse_json(), holding one part of the text at a time. Each list under one of the `table_keys`
/// becomes a table.
TabledJson parse_json(const TextParts& parts, const JsonDialect& dialect,
                      std::span<const std::string_view> table_keys);

}  // namespace unichain
