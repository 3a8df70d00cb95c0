#include "csv_header.hpp"

#include <algorithm>

#include "checker_model.hpp"
#include "numbers.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

std::vector<std::string> keys_of(std::string_view line, char delimiter) {
  std::vector<std::string> keys = split(line, delimiter);
  for (std::string& key : keys) std::erase(key = column_key(key), '"');
  return keys;
}

bool has_column(const std::vector<std::string>& keys, CraamColumn column) {
  return std::ranges::count(keys, kCraamColumns[column]) > 0 ||
         std::ranges::find_first_of(keys, usual_names(column)) != keys.end();
}

std::optional<CsvStart> header_line(std::string_view text, bool by_usual_names) {
  for (CsvStart start; start.offset < text.size(); ++start.lines_before) {
    const std::size_t end = std::min(text.find_first_of("\r\n", start.offset), text.size());
    std::string line = column_key(text.substr(start.offset, end - start.offset));
    const std::size_t first =
        std::min(line.find(kCraamColumns[kFrom]), line.find(kCraamColumns[kTo]));
    if (const std::size_t separator = line.find_first_of(",;\t|", first);
        separator != std::string::npos) {
      start.delimiter = line[separator];
      return start;
    }
    const std::string_view whole = text.substr(start.offset, end - start.offset);
    for (const char delimiter : std::string_view(by_usual_names ? ",;\t| " : "")) {
      start.delimiter = delimiter;
      // A sentence in a title may have "from" and "to".
      const std::vector<std::string> keys = keys_of(whole, delimiter);
      if (has_column(keys, kFrom) && has_column(keys, kTo) &&
          (delimiter != ' ' || has_column(keys, kChance)))
        return start;
    }
    start.offset = end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
  }
  return std::nullopt;
}

}  // namespace

const std::vector<std::string_view>& usual_names(CraamColumn column) {
  static const std::array<std::vector<std::string_view>, 4> names{
      {{"state", "from", "fromstate", "statefrom", "source", "s"},
       {"action", "a"},
       {"nextstate", "to", "tostate", "stateto", "next", "target", "snext", "s'"},
       {"prob", "p", "rate"}}};
  return names[column];
}

std::optional<CsvStart> find_csv_header(std::string_view text) {
  std::optional<CsvStart> header = header_line(text, false);
  if (!header) header = header_line(text, true);
  if (!header) return std::nullopt;
  for_each_line(text.substr(0, header->offset), [&](std::string_view line) {
    const CsvRow title{keys_of(line, header->delimiter)};
    if (!title.is_comment() && title.has_number() &&
        title.cells.size() - std::ranges::count(title.cells, "") > 1)
      throw InputError(
          "a row with numbers stands above the header; move it below, or start it with # if it is "
          "a remark");
  });
  return header;
}

}  // namespace unichain
