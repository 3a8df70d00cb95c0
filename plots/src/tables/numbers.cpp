#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "tables/table.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

int exponent_of_ten(double value, int digits) {
  return std::stoi(split(fmt::format("{:.{}e}", value, digits - 1), 'e').at(1));
}

/// In LaTeX's mathematics.
struct Digits {
  std::string whole;
  std::string rest;

  Label label() const { return Label::of_latex("$" + whole + rest + "$"); }
};

/// A number with more zeros than this after its point gets a power of ten of its own.
constexpr int kMostZeros = 4;

Digits parted(const std::string& text) {
  const std::size_t point = std::min(text.find('.'), text.size());
  return {text.substr(0, point), text.substr(point)};
}

int decimals_for(double value, int digits) { return digits - 1 - exponent_of_ten(value, digits); }

Digits digits_of(double value, const NumberFormat& format) {
  if (value == 0) return {"0"};
  const int exponent = exponent_of_ten(value, format.digits);
  const bool is_long =
      exponent < -kMostZeros || exponent >= 6 || (exponent >= 4 && std::fmod(value, 1e3) == 0);
  Digits digits = parted(
      is_long ? split(fmt::format("{:.{}e}", value, format.digits - 1), 'e')[0]
              : fmt::format("{:.{}f}", value, std::max(0, decimals_for(value, format.digits))));
  if (!format.keeps_zeros) digits.rest.resize(digits.rest.find_last_not_of("0.") + 1);
  if (is_long && digits.whole + digits.rest == "1") return {"10", fmt::format("^{{{}}}", exponent)};
  if (is_long) digits.rest += fmt::format("{{\\times}}10^{{{}}}", exponent);
  return digits;
}

TableEntry entry_of(const Digits& digits, const Label& spread = {}) {
  return {Label::of_latex("$" + digits.whole + "$"),
          digits.rest.empty() ? Label() : Label::of_latex("${}" + digits.rest + "$"), spread};
}

/// A value and its half-width end at the same decimal place.
TableEntry entry_with_spread(double value, double half, const NumberFormat& format) {
  const Label sign = Label::of_latex(R"($\,{\pm}\,$)");
  const int own = value == 0 ? kMostZeros + 1 : decimals_for(value, format.digits);
  const int decimals = std::max(
      0, half == 0 ? own : std::max(decimals_for(half, 1), std::min(own, decimals_for(half, 2))));
  if (half == 0 || decimals > kMostZeros + 1 || decimals > own + 2 || std::abs(value) + half >= 1e6)
    return entry_of(digits_of(value, format),
                    sign + digits_of(half, {2, format.keeps_zeros}).label());
  const auto fixed = [&](double number) {
    const double unit = std::pow(10, -decimals);
    return parted(fmt::format("{:.{}f}", std::abs(number) < unit / 2 ? 0.0 : number, decimals));
  };
  return entry_of(fixed(value), sign + fixed(half).label());
}

/// Seeds that all agree still leave the rounding of their mean.
double beyond_rounding(double spread, double value) {
  return spread > 1e-12 * std::abs(value) ? spread : 0;
}

TableEntry entry_for(const Estimate& number, bool has_sign, const NumberFormat& format) {
  const double unit = std::pow(10, format.exponent);
  const Digits digits = digits_of(number.value / unit, format);
  if (!number.low || !number.high) return entry_of(digits);
  if (has_sign)
    return entry_with_spread(number.value / unit,
                             beyond_rounding((*number.high - *number.low) / 2, number.value) / unit,
                             format);
  return entry_of(digits, Label::of_latex(R"($\;$)") + "[" +
                              digits_of(*number.low / unit, format).label() + ", " +
                              digits_of(*number.high / unit, format).label() + "]");
}

/// A folder stores each cell as text: "x", "x ± h" or "x [a, b]".
std::optional<Estimate> estimate_in(const Datum& cell) {
  if (const auto* estimate = cell.as<Estimate>()) return *estimate;
  const std::vector<std::string> words = split(cell_text(cell), ' ');
  const std::optional<double> value = words.empty() ? std::nullopt : parse_real(words[0]);
  if (!value) return std::nullopt;
  if (words.size() == 1) return Estimate{*value};
  if (words.size() != 3 || words[1].size() < 2 || words[2].empty()) return std::nullopt;
  if (const auto half = parse_real(words[2]); half && words[1] == "±")
    return Estimate{*value, *value - *half, *value + *half};
  const auto low = parse_real(words[1].substr(1, words[1].size() - 2));
  const auto high = parse_real(words[2].substr(0, words[2].size() - 1));
  return low && high ? std::optional(Estimate{*value, low, high}) : std::nullopt;
}

TableColumn column_of(const std::string& heading, const Datum::List& cells) {
  // A name may look like a number.
  static const std::set<std::string> kNames{"model",  "learner", "baseline", "worst on",
                                            "signal", "id",      "name"};
  std::vector<std::optional<Estimate>> numbers;
  bool is_numeric = !kNames.contains(heading);
  int digits = 6;
  for (const Datum& cell : cells) {
    numbers.push_back(estimate_in(cell));
    is_numeric &= numbers.back() || cell_text(cell).empty() || cell_text(cell) == "none";
    if (cell.as<Estimate>() != nullptr) digits = 3;
  }
  TableColumn column{.entries = std::vector<TableEntry>(numbers.size())};
  const bool has_intervals =
      std::ranges::any_of(numbers, [](const auto& number) { return number && number->low; });
  if (is_numeric)
    column = number_column(numbers,
                           {has_intervals ? 2 : digits, has_intervals, common_exponent(numbers)});
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    if (!is_numeric || !numbers[row]) column.entries[row].head = cell_text(cells[row]);
  }
  // After " of " comes a constraint's name.
  const std::size_t name = std::min(heading.find(" of "), heading.size());
  column.heading = typeset(heading.substr(0, name)) + heading.substr(name);
  return column;
}

}  // namespace

int common_exponent(std::span<const std::optional<Estimate>> numbers) {
  std::vector<double> sizes;
  bool are_whole = true;
  for (const std::optional<Estimate>& number : numbers) {
    if (!number || number->value == 0) continue;
    sizes.push_back(
        std::max(std::abs(number->value), number->high.value_or(number->value) - number->value));
    are_whole &= number->value == std::round(number->value);
  }
  if (are_whole || std::ranges::max(sizes) > 1e7 * std::ranges::min(sizes)) return 0;
  const double middle = std::sqrt(std::ranges::min(sizes)) * std::sqrt(std::ranges::max(sizes));
  if (middle >= 0.02 && middle < 1e3) return 0;
  return 3 * static_cast<int>(std::floor(std::log10(middle * 40) / 3));
}

TableColumn number_column(std::span<const std::optional<Estimate>> numbers,
                          const NumberFormat& format) {
  TableColumn column{.is_numeric = true};
  const bool has_sign = std::ranges::all_of(
      numbers, [](const auto& number) { return !number || number->is_symmetric(); });
  if (format.exponent != 0)
    column.unit = Label::of_latex(fmt::format("$({{\\times}}10^{{{}}})$", format.exponent));
  for (const std::optional<Estimate>& number : numbers)
    column.entries.push_back(number ? entry_for(*number, has_sign, format) : TableEntry());
  return column;
}

TableBlock block_of(const DataTable& table) {
  TableBlock block;
  for (const auto& [heading, cells] : filled_columns_of(table)) {
    const std::size_t index = block.columns.size();
    if (index == block.key_columns &&
        (heading == "learner" || heading == "T" || heading == "baseline" || heading == "form" ||
         heading == "model"))
      ++block.key_columns;
    block.columns.push_back(column_of(heading, cells));
    // A note tells rows apart, so every part of a folded table needs it.
    if (heading == "note" && index >= block.key_columns)
      std::rotate(block.columns.begin() + block.key_columns++, block.columns.end() - 1,
                  block.columns.end());
  }
  return block;
}

PaperTable paper_table(const DataTable& table) {
  return {table.id, table.title, typeset(table.caption), {block_of(table)}};
}

}  // namespace unichain
