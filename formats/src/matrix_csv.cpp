#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "numbers.hpp"
#include "readers.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

using Names = std::vector<std::string>;

/// One way to see a square matrix in the rows of a file.
struct MatrixReading {
  std::span<const CsvRow> body;
  /// Either may be empty.
  Names above;
  Names beside;

  std::span<const std::string> entries(const CsvRow& row) const {
    return std::span(row.cells).subspan(beside.empty() ? 0 : 1, body.size());
  }
  bool has_blank() const {
    return std::ranges::any_of(
        body, [&](const CsvRow& row) { return std::ranges::count(entries(row), "") > 0; });
  }
};

Names filled_part(Names cells) {
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

/// Such as 0, 1, 2 from pandas, or V1, V2, V3 from R.
bool are_serial(const Names& names, std::string_view prefix = "") {
  const std::size_t first = names[0] == fmt::format("{}0", prefix) ? 0 : 1;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] != fmt::format("{}{}", prefix, first + i)) return false;
  }
  return true;
}

bool are_same_names(const Names& one, const Names& other) {
  return std::set(one.begin(), one.end()) == std::set(other.begin(), other.end());
}

/// `header` may be null.
std::optional<MatrixReading> reading_of(const CsvRow* header, std::span<const CsvRow> body,
                                        bool has_row_names) {
  const std::size_t width = body.size() + (has_row_names ? 1 : 0);
  MatrixReading reading{body};
  for (const CsvRow& row : body) {
    if (row.cells.size() < width || filled_part(row.cells).size() > width ||
        (has_row_names ? row.cells[0].empty() : is_word(row.cells[0])))
      return std::nullopt;
    if (has_row_names) reading.beside.push_back(row.cells[0]);
  }
  if (body.empty()) return std::nullopt;
  const bool has_words_beside = std::ranges::any_of(reading.beside, is_word);
  if (header == nullptr)
    return !has_row_names || has_words_beside || are_serial(reading.beside) ? std::optional(reading)
                                                                            : std::nullopt;
  Names& above = reading.above = filled_part(header->cells);
  if (has_row_names && above.size() == width && (above[0].empty() || is_word(above[0])))
    above.erase(above.begin());
  if (above.size() != body.size() || std::ranges::count(above, "") > 0) return std::nullopt;
  // Numbers are a header only where they are plainly names.
  const bool is_named = has_row_names && are_same_names(above, reading.beside);
  const bool is_serial =
      are_serial(above) && (!has_row_names || (has_words_beside && header->cells[0].empty()));
  return is_named || is_serial || !header->has_number() ? std::optional(reading) : std::nullopt;
}

std::optional<MatrixReading> reading_of(const CsvRow* header, std::span<const CsvRow> body) {
  const std::optional<MatrixReading> plain = reading_of(header, body, false);
  return plain ? plain : reading_of(header, body, true);
}

/// Only rows without a number are taken as a title.
std::optional<MatrixReading> find_matrix(std::span<const CsvRow> rows, bool takes_any_sums) {
  const std::size_t first = std::ranges::find_if(rows, &CsvRow::has_number) - rows.begin();
  if (first == rows.size()) return std::nullopt;
  // With blank cells for its zeros, a named row of rates may have no number.
  for (std::size_t body = first; body > 0; --body) {
    const CsvRow& text = rows[body - 1];
    const bool is_lone = filled_part(text.cells).size() == 1;
    std::optional<MatrixReading> named = reading_of(&text, rows.subspan(body));
    if (named && (!is_lone || named->beside.empty() || named->beside == named->above)) return named;
    if (!is_lone) break;
  }
  std::optional<MatrixReading> numbered = reading_of(&rows[first], rows.subspan(first + 1));
  const std::optional<MatrixReading> bare = reading_of(nullptr, rows.subspan(first));
  if (numbered && bare && (numbered->beside.empty() || (takes_any_sums && numbered->has_blank())))
    throw InputError(
        fmt::format("line {} may be the states' numbers, or the first row of the matrix; "
                    "write each 0, and leave no column empty",
                    rows[first].line));
  if (numbered) return numbered;
  // Names that do not fit, above blank cells that do, mean that a row is missing.
  const bool lacks_a_row =
      bare && first > 0 && filled_part(rows[first - 1].cells).size() > 1 &&
      rows.back().cells.size() > bare->body.size() + (bare->beside.empty() ? 0 : 1);
  return lacks_a_row ? std::nullopt : bare;
}

/// For each column, its state.
std::vector<std::size_t> states_of_columns(const MatrixReading& matrix) {
  std::map<std::string, std::size_t> rows;
  for (const std::string& name : matrix.beside) rows.emplace(name, rows.size());
  const bool goes_by_name =
      !matrix.above.empty() && !matrix.beside.empty() &&
      (are_same_names(matrix.above, matrix.beside) ||
       !(are_serial(matrix.above, "V") || are_serial(matrix.above, "X") ||
         (are_serial(matrix.above) && std::ranges::all_of(matrix.beside, is_word)) ||
         (are_serial(matrix.beside) && std::ranges::all_of(matrix.above, is_word))));
  std::vector<std::size_t> states;
  for (std::size_t column = 0; column < matrix.body.size(); ++column) {
    if (!goes_by_name) {
      states.push_back(column);
    } else if (const auto row = rows.extract(matrix.above[column])) {
      states.push_back(row.mapped());
    } else {
      throw InputError(fmt::format("the column {} has no row of that name, or comes twice",
                                   in_quotes(matrix.above[column])));
    }
  }
  return states;
}

/// A program's own numbering gives way to the user's names.
Names names_of(const MatrixReading& matrix) {
  const bool is_numbering = !matrix.beside.empty() && !matrix.above.empty() &&
                            are_serial(matrix.beside) && is_word(matrix.above[0]) &&
                            !are_serial(matrix.above, "V") && !are_serial(matrix.above, "X");
  return matrix.beside.empty() || is_numbering ? matrix.above : matrix.beside;
}

}  // namespace

std::optional<ModelFile> parse_matrix_file(std::string_view text, const ReadOptions& options) {
  CsvRows file(text);
  // NumPy puts # before its header. Between spaces, names could not be told from a title.
  for (CsvRow& row : file.rows) {
    if (row.is_comment() && file.delimiter != ' ' && !row.has_number() &&
        &row == file.rows.data() && row.cells.size() > 1)
      row.cells[0] = trim(row.cells[0].substr(1));
  }
  std::erase_if(file.rows, [](const CsvRow& row) { return row.is_comment(); });
  const std::optional<MatrixReading> matrix =
      find_matrix(file.rows, options.rates || options.normalize);
  if (!matrix) return std::nullopt;
  const std::vector<std::size_t> targets = states_of_columns(*matrix);
  NumberBuilder builder(options.arithmetic, options.name, {targets.size(), names_of(*matrix)}, {1});
  CellReader cells(file.delimiter, options.arithmetic);
  for (std::size_t state = 0; state < targets.size(); ++state) {
    const CsvRow& row = matrix->body[state];
    naming_place(fmt::format("line {}", row.line), [&] {
      for (std::size_t column = 0; column < targets.size(); ++column) {
        const std::string& cell = matrix->entries(row)[column];
        const Number entry = cells.read(cell.empty() ? "0" : cell);
        options.rates ? builder.add_rate(state, 0, targets[column], entry)
                      : builder.add_transition(state, 0, targets[column], entry);
      }
    });
  }
  cells.require_unambiguous();
  return ModelFile{std::move(builder).build(options.normalize)};
}

}  // namespace unichain
