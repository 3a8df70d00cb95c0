#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "numbers.hpp"
#include "readers.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

/// Whether the last rows start with the names that stand above their columns, after a corner.
bool has_row_names(const std::vector<CsvRow>& rows) {
  const std::size_t width = rows.back().cells.size();
  if (width < 2 || rows.size() < width) return false;
  const std::span table = std::span(rows).last(width);
  const std::vector<std::string>& header = table[0].cells;
  const auto starts_with = [](const CsvRow& row, const std::string& name) {
    return row.cells[0] == name;
  };
  return header.size() == width && (header[0].empty() || is_word(header[0])) &&
         std::ranges::equal(table.subspan(1), std::span(header).subspan(1), starts_with);
}

/// Leaves only the matrix in `rows`, and gives the states' names if it has any. None when the file
/// does not end in a square.
std::optional<std::vector<std::string>> cut_to_matrix(std::vector<CsvRow>& rows) {
  for (CsvRow& row : rows) {
    while (row.cells.back().empty()) row.cells.pop_back();
  }
  if (rows.empty() || is_word(rows.back().cells.back())) return std::nullopt;
  const std::size_t corner = has_row_names(rows) || is_word(rows.back().cells[0]) ? 1 : 0;
  const std::size_t size = rows.back().cells.size() - corner;
  if (rows.size() < size) return std::nullopt;
  std::span above = std::span(rows).first(rows.size() - size);
  std::vector<std::string> names;
  if (!above.empty() && above.back().cells.size() - size <= corner) {
    names.assign(above.back().cells.end() - static_cast<std::ptrdiff_t>(size),
                 above.back().cells.end());
    above = above.first(above.size() - 1);
  }
  // A row of chances above the square means that the table is not one.
  const auto is_chance = [](const std::string& name) {
    return !is_word(name) && !parse_count(name);
  };
  if (std::ranges::any_of(names, is_chance) ||
      std::set(names.begin(), names.end()).size() < names.size() ||
      !std::ranges::all_of(above, [](const CsvRow& title) { return is_word(title.cells[0]); }))
    return std::nullopt;
  rows.erase(rows.begin(), rows.end() - static_cast<std::ptrdiff_t>(size));
  for (std::size_t state = 0; corner == 1 && state < size; ++state) {
    std::vector<std::string>& cells = rows[state].cells;
    if (names.size() == state) names.push_back(cells[0]);
    if (cells[0] != names[state])
      throw InputError(fmt::format(
          "line {}: the rows are not named as the columns are, in their order", rows[state].line));
    cells.erase(cells.begin());
  }
  return names;
}

}  // namespace

std::optional<ModelFile> parse_matrix_file(std::string_view text, const ReadOptions& options) {
  CsvRows file(text);
  std::vector<CsvRow>& rows = file.rows;
  const std::optional<std::vector<std::string>> names = cut_to_matrix(rows);
  if (!names) return std::nullopt;
  NumberBuilder builder(options.arithmetic, options.name, {rows.size(), *names}, {1});
  CellReader cells(file.delimiter, options.arithmetic);
  for (std::size_t state = 0; state < rows.size(); ++state) {
    naming_place(fmt::format("line {}", rows[state].line), [&] {
      if (rows[state].cells.size() != rows.size())
        throw InputError(fmt::format("{} numbers, in a matrix of {} rows", rows[state].cells.size(),
                                     rows.size()));
      for (std::size_t next = 0; next < rows.size(); ++next) {
        const Number entry = cells.read(rows[state].cells[next]);
        options.rates ? builder.add_rate(state, 0, next, next == state ? 0 : entry)
                      : builder.add_transition(state, 0, next, entry);
      }
    });
  }
  cells.require_unambiguous();
  return ModelFile{std::move(builder).build(options.normalize)};
}

}  // namespace unichain
