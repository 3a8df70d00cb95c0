// A table in LaTeX. Words are broken into lines here, so that its width is known.
#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "drawing/layout.hpp"
#include "tables/table.hpp"
#include "text/escape.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

/// Of Computer Modern's width to that of DejaVu Sans, in which labels are measured.
constexpr double kTypeShare = 0.9;
/// In ems, as are the next two.
constexpr double kBetweenColumns = 1.1;
constexpr double kNarrowestWords = 11;
constexpr double kNarrowestHeading = 6.5;
constexpr double kPagePoints = 500;
constexpr std::size_t kMostLines = 40;

/// With its width.
using SizedColumn = std::pair<const TableColumn*, double>;

double widest(const TableColumn& column, Label TableEntry::*part) {
  double width = 0;
  for (const TableEntry& entry : column.entries)
    width = std::max(
        width, (entry.*part).width() * (entry.is_bold && part != &TableEntry::spread ? 1.15 : 1));
  return width;
}

/// A heading may be broken, and so may a column of words, down to a least width.
double width_of(const TableColumn& column, bool is_tight) {
  const double body = widest(column, &TableEntry::head) + widest(column, &TableEntry::tail) +
                      widest(column, &TableEntry::spread);
  const double heading = column.heading.width();
  if (!is_tight) return std::max({body, heading, column.unit.width()});
  double word = 0;
  for (const std::string& part : split(column.heading.plain(), ' '))
    word = std::max(word, Label(part).width() + 0.3);
  return std::max({column.is_numeric ? body : std::min(body, kNarrowestWords),
                   std::min(heading, kNarrowestHeading), std::min({heading, word, kNarrowestWords}),
                   column.unit.width()});
}

double total_width(std::span<const SizedColumn> columns) {
  return std::accumulate(
      columns.begin(), columns.end(), -kBetweenColumns,
      [](double sum, const SizedColumn& column) { return sum + column.second + kBetweenColumns; });
}

/// Gives spare room to the columns that would be broken, the least needy first.
void loosen(std::vector<SizedColumn>& columns, double room) {
  std::vector<SizedColumn*> order;
  order.reserve(columns.size());
  for (SizedColumn& column : columns) order.push_back(&column);
  const auto need = [](const SizedColumn* column) {
    return width_of(*column->first, false) - column->second;
  };
  std::ranges::sort(order, {}, need);
  for (std::size_t i = 0; i < order.size(); ++i) {
    const double share =
        std::max(0.0, room - total_width(columns)) / static_cast<double>(order.size() - i);
    if (!order[i]->first->is_numeric || need(order[i]) <= share)
      order[i]->second += std::min(need(order[i]), share);
  }
}

/// Each part repeats the key columns, and keeps a group whole where it can.
std::vector<std::vector<SizedColumn>> parts_of(const TableBlock& block, double room) {
  std::vector<SizedColumn> all;
  for (const TableColumn& column : block.columns) all.emplace_back(&column, width_of(column, true));
  const auto first =
      all.begin() + static_cast<std::ptrdiff_t>(std::min(block.key_columns, all.size()));
  const std::vector<SizedColumn> keys(all.begin(), first);
  std::vector<std::vector<SizedColumn>> parts{keys};
  for (auto column = first; column != all.end(); ++column) {
    const Label& group = column->first->group;
    auto end = column + 1;
    if (!group.empty() && (column - 1)->first->group != group)
      end = std::find_if(column, all.end(),
                         [&](const SizedColumn& other) { return other.first->group != group; });
    if (parts.back().size() > keys.size() &&
        total_width(parts.back()) + kBetweenColumns + total_width({column, end}) > room)
      parts.push_back(keys);
    parts.back().push_back(*column);
  }
  for (std::vector<SizedColumn>& part : parts) loosen(part, room);
  return parts;
}

std::string stacked(const std::vector<Label>& lines, std::string_view place, char alignment) {
  std::vector<std::string> texts(lines.size());
  std::ranges::transform(lines, texts.begin(), &Label::latex);
  if (lines.size() < 2) return join(texts);
  return fmt::format("\\begin{{tabular}}[{}]{{@{{}}{}@{{}}}}{}\\end{{tabular}}", place, alignment,
                     join(texts, "\\\\"));
}

struct Lines {
  std::string text;
  std::size_t count = 0;
};

std::size_t span_of(const TableColumn& column) { return column.is_numeric ? 3 : 1; }

Lines group_row(std::span<const SizedColumn> columns) {
  std::vector<std::string> cells;
  std::string rules;
  std::size_t count = 0;
  std::size_t before = 0;
  for (auto first = columns.begin(); first != columns.end();) {
    const Label& group = first->first->group;
    const auto end = std::find_if(first, columns.end(), [&](const SizedColumn& other) {
      return other.first->group != group;
    });
    const std::size_t span = std::accumulate(
        first, end, std::size_t{0},
        [](std::size_t sum, const SizedColumn& column) { return sum + span_of(*column.first); });
    const std::vector<Label> lines = group.lines(total_width({first, end}), 4);
    cells.push_back(fmt::format("\\multicolumn{{{}}}{{c{}}}{{{}}}", span,
                                end == columns.end() ? "@{}" : "", stacked(lines, "b", 'c')));
    if (!group.empty())
      rules += fmt::format("\\cmidrule({}){{{}-{}}}", end == columns.end() ? "l" : "lr", before + 1,
                           before + span);
    count = std::max(count, lines.size());
    before += span;
    first = end;
  }
  return count == 0 ? Lines() : Lines{join(cells, " & ") + " \\\\\n" + rules + "\n", count};
}

Lines opening(const TableBlock& block, std::span<const SizedColumn> columns, double room) {
  std::string layout;
  std::vector<std::string> cells;
  std::size_t count = 0;
  for (const auto& [column, width] : columns) {
    layout += column->is_numeric ? "r@{}l@{}l" : "l";
    std::vector<Label> lines = column->heading.lines(width, 4);
    if (!column->unit.empty()) lines.push_back(column->unit);
    count = std::max(count, lines.size());
    cells.push_back(
        column->is_numeric
            ? fmt::format("\\multicolumn{{3}}{{{}c{}}}{{{}}}", cells.empty() ? "@{}" : "",
                          column == columns.back().first ? "@{}" : "", stacked(lines, "b", 'c'))
            : stacked(lines, "b", 'l'));
  }
  const Lines groups = group_row(columns);
  const std::vector<Label> heading = block.heading.lines(room / 1.15, 3);
  return {(heading.empty() ? "" : "\\bfseries " + stacked(heading, "b", 'c') + "\\\\\n") +
              "\\begin{tabular}{@{}" + layout + "@{}}\n\\toprule\n" + groups.text +
              join(cells, " & ") + " \\\\\n\\midrule\n",
          heading.size() + groups.count + count + 2};
}

Lines row_of(std::span<const SizedColumn> columns, std::size_t row) {
  std::vector<std::string> cells;
  std::size_t count = 1;
  for (const auto& [column, width] : columns) {
    const TableEntry& entry = column->entries[row];
    const auto marked = [&](const Label& label) {
      return entry.is_bold && !label.empty() ? "\\textbf{\\boldmath" + label.latex() + "}"
                                             : label.latex();
    };
    if (column->is_numeric) {
      cells.push_back(marked(entry.head) + "&" + marked(entry.tail) + "&" + entry.spread.latex());
      continue;
    }
    const std::vector<Label> lines = entry.head.lines(width, kMostLines);
    count = std::max(count, lines.size());
    cells.push_back(stacked(lines, "t", 'l'));
  }
  return {join(cells, " & ") + " \\\\\n", count};
}

}  // namespace

std::string latex_table(const PaperTable& table) {
  constexpr std::string_view kClosing = "\\bottomrule\n\\end{tabular}";
  const double room = table.venue.width * kPointsPerInch / table.venue.font_size / kTypeShare;
  const auto page_lines = static_cast<std::size_t>(kPagePoints / (1.2 * table.venue.font_size));
  std::vector<std::vector<std::string>> pages(1);
  std::size_t used = 0;
  for (const TableBlock& block : table.blocks) {
    for (const std::vector<SizedColumn>& columns : parts_of(block, room)) {
      const Lines head = opening(block, columns, room);
      const std::size_t rows = columns.empty() ? 0 : columns[0].first->entries.size();
      for (std::size_t row = 0; row < rows; ++row) {
        const Lines line = row_of(columns, row);
        // A block that would fit a page starts a new one when this one is too full.
        const std::size_t needed = row == 0 ? head.count + std::max(rows, line.count) : line.count;
        const bool breaks = used > 0 && used + needed > page_lines;
        if (breaks) {
          pages.emplace_back();
          used = 0;
        }
        if (breaks || row == 0) {
          pages.back().push_back(head.text);
          used += head.count;
        }
        pages.back().back() += line.text;
        used += line.count;
      }
    }
  }
  std::string text = fmt::format(
      "% {}. {}\n\\begingroup{}\\setlength{{\\tabcolsep}}{{0.45em}}%\n"
      "\\setlength{{\\lightrulewidth}}{{0.55pt}}\\setlength{{\\cmidrulewidth}}{{0.55pt}}%\n",
      table.title.latex(), table.caption.latex(), latex_setup(table.venue));
  for (const std::vector<std::string>& page : pages) {
    text += fmt::format("{}\\noindent\\begin{{tabular}}{{@{{}}c@{{}}}}\n{}{}\n\\end{{tabular}}%\n",
                        &page == pages.data() ? "" : "\\par",
                        join(page, std::string(kClosing) + "\\\\\\noalign{\\medskip}\n"),
                        page.empty() ? "" : kClosing);
  }
  return text + "\\endgroup\n";
}

}  // namespace unichain
