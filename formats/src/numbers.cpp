#include "numbers.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "unichain/formats/formats.hpp"
#include "unichain/formats/number_table.hpp"
#include "unichain/support/csv.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/files.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

bool could_group_thousands(std::string_view cell, std::size_t mark) {
  const std::size_t first = cell.find_first_not_of("+-");
  return cell.size() - mark == 4 && mark - first >= 1 && mark - first <= 3 && cell[first] != '0' &&
         cell.find_first_not_of("0123456789", mark + 1) == std::string_view::npos;
}

NumberTable parse_number_table(std::string_view text, const Arithmetic& arithmetic) {
  const CsvRows file(text);
  CellReader cells(file.delimiter, arithmetic);
  NumberTable table;
  for (const CsvRow& row : file.rows) {
    if (row.is_comment() || (table.empty() && !row.has_number())) continue;
    naming_place("line " + std::to_string(row.line), [&] {
      table.emplace_back();
      for (const std::string& cell : row.cells) table.back().push_back(cells.read(cell));
    });
  }
  cells.require_unambiguous();
  return table;
}

}  // namespace

std::string column_key(std::string_view name) {
  std::string key = lower_case(name);
  std::erase_if(key, [](char c) { return c == ' ' || c == '_'; });
  return key;
}

bool is_word(std::string_view cell) {
  if (!cell.empty() && cell.find_first_of("0123456789") == std::string_view::npos)
    return lower_case(cell) != "nan";
  if (cell.starts_with('e') || cell.starts_with('E')) return true;
  const std::size_t first = cell.starts_with("−") ? 3 : 0;
  return cell.find_first_not_of("0123456789+-.,/eE% ", first) != std::string::npos;
}

bool CsvRow::has_number() const {
  return std::ranges::any_of(
      cells, [](const std::string& cell) { return !cell.empty() && !is_word(cell); });
}

CsvRows::CsvRows(std::string_view text) {
  // A title or a comment may hold any mark, so the last line of data decides.
  std::string_view last;
  for (std::string_view rest = trim(text); !rest.empty() && (last.empty() || last[0] == '#');) {
    const std::size_t start = rest.find_last_of("\r\n") + 1;
    last = rest.substr(start);
    rest = trim(rest.substr(0, start));
  }
  std::string marks;
  bool is_quoted = false;
  for (const char mark : last) {
    is_quoted = is_quoted != (mark == '"');
    if (!is_quoted) marks += mark;
  }
  for (const char mark : std::string_view(" ,\t;")) {
    if (marks.find(mark) != std::string::npos) delimiter = mark;
  }
  // A row that ends in blank cells has lost its tabs to trim().
  if (!last.empty() && delimiter != ';' &&
      text.substr(last.data() - text.data() + last.size()).starts_with('\t') &&
      marks.find(',') == std::string::npos)
    delimiter = '\t';
  parse_csv(text, delimiter, [&](std::span<const std::string> cells, std::size_t line) {
    if (!std::ranges::all_of(cells, &std::string::empty))
      rows.push_back({{cells.begin(), cells.end()}, line});
  });
}

std::optional<Number> parse_reward(std::string_view text, const Arithmetic& arithmetic) {
  if (std::optional<Number> number = arithmetic.parse(text)) return number;
  const std::string word = lower_case(text);
  if (word != "-inf" && word != "-infinity") return std::nullopt;
  return -std::numeric_limits<double>::infinity();
}

Number CellReader::read(std::string_view cell, bool is_reward) {
  std::string text(trim(cell));
  if (text.empty()) throw InputError("the cell is empty");
  constexpr std::string_view kMinusSign = "\xe2\x88\x92";
  if (text.starts_with(kMinusSign)) text.replace(0, kMinusSign.size(), "-");
  const bool percent = text.ends_with('%');
  if (percent) text = std::string(trim(std::string_view(text).substr(0, text.size() - 1))) + "e-2";
  if (const std::size_t at = text.find_first_of(".,"); at != std::string::npos) {
    Mark& mark = text[at] == '.' ? point_ : comma_;
    if (mark.example.empty()) mark.example = cell;
    mark.certain = mark.certain || !could_group_thousands(text, at);
    text[at] = '.';
  }
  std::optional<Number> value =
      is_reward ? parse_reward(text, arithmetic_) : arithmetic_.parse(text);
  if (!value) {
    throw InputError(in_quotes(cell) +
                     " is not a finite number (write it with no unit and no thousands separator)");
  }
  return std::move(*value);
}

void CellReader::require_unambiguous() const {
  if (!comma_.example.empty() && !point_.example.empty()) {
    throw InputError("the file holds both " + in_quotes(point_.example) + " and " +
                     in_quotes(comma_.example) +
                     ", so its decimal mark is ambiguous; use one mark and no thousands separator");
  }
  const bool doubtful_comma = !comma_.example.empty() && !comma_.certain;
  const bool doubtful_point = !point_.example.empty() && !point_.certain && delimiter_ == ';';
  if (doubtful_comma || doubtful_point) {
    throw InputError(in_quotes(comma_.example + point_.example) +
                     " is ambiguous: its mark may be decimal or may separate thousands; drop the "
                     "separator or add a digit");
  }
}

NumberTable read_numbers(const std::filesystem::path& path, const std::string& key,
                         const Arithmetic& arithmetic) {
  const std::string text = read_text_file(path);
  return naming_place(path.string(), [&] { return parse_numbers(text, key, arithmetic); });
}

bool is_json(std::string_view text) {
  return trim(text).starts_with('[') || trim(text).starts_with('{');
}

NumberTable parse_numbers(std::string_view text, const std::string& key,
                          const Arithmetic& arithmetic) {
  return is_json(text) ? parse_json_numbers(text, key, arithmetic)
                       : parse_number_table(text, arithmetic);
}

Table read_number_table(const std::filesystem::path& path, const std::string& key) {
  return rounded(read_numbers(path, key, {}));
}

}  // namespace unichain
