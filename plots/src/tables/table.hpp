#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "panels/panels.hpp"

namespace unichain {

struct TableEntry {
  /// Words, or a number up to its decimal point.
  Label head;
  /// The number's rest, and then its interval.
  Label tail;
  Label spread;
  bool is_bold = false;
};

struct TableColumn {
  /// Stands over the neighbours that share it.
  Label group;
  Label heading;
  /// A power of ten that was taken out of every number.
  Label unit;
  bool is_numeric = false;
  std::vector<TableEntry> entries;
};

/// Columns of equal length.
struct TableBlock {
  Label heading;
  std::vector<TableColumn> columns;
  /// The first ones name the row, and are repeated when the block is split.
  std::size_t key_columns = 1;
};

struct PaperTable {
  std::string name;
  Label title;
  Label caption;
  std::vector<TableBlock> blocks;
  Venue venue{kTableWidth};
};

struct NumberFormat {
  int digits = 2;
  /// Otherwise `digits` is only the most.
  bool keeps_zeros = true;
  /// The power of ten that goes to the heading.
  int exponent = 0;
};

/// One that spares most of the numbers their leading or trailing zeros.
int common_exponent(std::span<const std::optional<Estimate>> numbers);

/// Aligned on the decimal point. A missing number leaves its entry empty.
TableColumn number_column(std::span<const std::optional<Estimate>> numbers,
                          const NumberFormat& format);

/// Its filled columns, set for print.
TableBlock block_of(const DataTable& table);
PaperTable paper_table(const DataTable& table);

/// Throws InputError, naming the request's place, when the results lack what it asks for.
PaperTable make_table(const TableRequest& request, const CellGroup& cells);

/// With booktabs, for \input, and with no float around it. It is folded to fit its width, and may
/// break between pages.
std::string latex_table(const PaperTable& table);
std::string markdown_table(const PaperTable& table);
std::string html_table(const PaperTable& table);

}  // namespace unichain
