#include <bit>
#include <cmath>
#include <utility>

#include "unichain/support/json_stream.hpp"

namespace unichain {
namespace {

/// An allocator returns a block this large to the system as soon as it is freed.
constexpr std::size_t kBlockCells = 1 << 22;
constexpr std::uint64_t kQuietNan = 0x7FF8'0000'0000'0000;

bool is_exact_integer(double value) {
  return std::abs(value) < 0x1p53 && value == static_cast<double>(static_cast<std::int64_t>(value));
}

}  // namespace

void JsonRows::end_row(bool is_list) {
  const std::size_t width = std::exchange(open_cells_, 0);
  if (runs_.empty() || runs_.back().is_list != is_list || runs_.back().width != width)
    runs_.push_back({is_list, width});
  ++runs_.back().rows;
  ++size_;
}

void JsonRows::add_cell(double cell) {
  if (blocks_.empty()) blocks_.emplace_back();
  if (blocks_.back().size() == kBlockCells) blocks_.emplace_back().reserve(kBlockCells);
  blocks_.back().push_back(cell);
  ++open_cells_;
}

void JsonRows::add_cell(const Json& cell) {
  if (cell.is_number_float() || (cell.is_number() && is_exact_integer(cell.get<double>())))
    return add_cell(cell.get<double>());
  const std::size_t place =
      cell.is_string()
          ? places_.try_emplace(cell.get_ref<const std::string&>(), others_.size()).first->second
          : others_.size();
  if (place == others_.size()) others_.push_back(cell);
  add_cell(std::bit_cast<double>(kQuietNan | place));
}

std::size_t JsonRows::first_not_of_width(std::size_t width) const {
  return !runs_.empty() && runs_[0].is_list && runs_[0].width == width ? runs_[0].rows : 0;
}

Json JsonRows::cell(std::size_t index) const {
  const double value = blocks_[index / kBlockCells][index % kBlockCells];
  if (std::isnan(value)) return others_[std::bit_cast<std::uint64_t>(value) & ~kQuietNan];
  const bool is_whole = is_exact_integer(value) && !(value == 0 && std::signbit(value));
  return is_whole ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

void JsonRows::fill(const Run& run, std::size_t first, Json& row) const {
  if (!run.is_list) {
    row = cell(first);
    return;
  }
  if (!row.is_array()) row = Json::array();
  auto& cells = row.get_ref<Json::array_t&>();
  cells.resize(run.width);
  for (std::size_t i = 0; i < run.width; ++i) cells[i] = cell(first + i);
}

Json JsonRows::row(std::size_t index) const {
  std::size_t first = 0;
  auto run = runs_.begin();
  for (; index >= run->rows; index -= run++->rows) first += run->rows * run->width;
  Json found;
  fill(*run, first + index * run->width, found);
  return found;
}

bool JsonRows::operator==(const JsonRows& other) const {
  bool is_equal = size_ == other.size_;
  JsonRows(*this).drain(
      [&](std::size_t index, const Json& own) { is_equal = is_equal && own == other.row(index); });
  return is_equal;
}

void JsonRows::drain(const Visitor& visit) && {
  Json row;
  std::size_t index = 0;
  std::size_t first = 0;
  std::size_t freed = 0;
  for (const Run& run : runs_) {
    for (std::size_t i = 0; i < run.rows; ++i, first += run.width) {
      for (; freed < first / kBlockCells; ++freed) blocks_[freed] = std::vector<double>();
      fill(run, first, row);
      visit(index++, row);
    }
  }
  *this = {};
}

JsonRows* TabledJson::table(const Json& value) {
  return value.is_binary() ? &tables[value.get_binary().subtype()] : nullptr;
}

}  // namespace unichain
