#include "unichain/model/tables.hpp"

#include <fmt/format.h>

#include "unichain/support/errors.hpp"

namespace unichain {

SparseRows sparse_rows(const Table& table, double factor) {
  SparseRows rows(table.empty() ? 0 : table.front().size());
  for (const std::vector<double>& row : table) {
    if (row.size() != rows.columns()) {
      throw InputError(fmt::format("row {} has {} entries, but the first has {}", rows.rows() + 1,
                                   row.size(), rows.columns()));
    }
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (row[column] != 0) rows.add(column, factor * row[column]);
    }
    rows.end_row();
  }
  return rows;
}

std::vector<double> dense_row(const SparseRows& rows, std::size_t row) {
  std::vector<double> values(rows.columns());
  for (const SparseEntry& entry : rows[row]) values[entry.column] = entry.value;
  return values;
}

}  // namespace unichain
