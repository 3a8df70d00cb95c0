#include "id_column.hpp"

#include <algorithm>
#include <limits>

#include "unichain/support/csv.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

/// Spreadsheets and data frames may write the id 3 as "3.0" or "3,0".
std::optional<std::uint64_t> whole_id(std::string cell) {
  if (cell.ends_with(",0") || cell.ends_with(",00")) cell.resize(cell.rfind(','));
  return parse_count(cell);
}

}  // namespace

std::uint32_t IdColumn::token(const std::string& cell) {
  if (cell.empty()) throw InputError("the cell is empty");
  const auto [entry, added] = tokens_.try_emplace(cell, cells_.size());
  if (added) cells_.emplace_back(csv_unguard(cell));
  return entry->second;
}

IdColumn::Numbering IdColumn::number(const std::vector<std::uint32_t>& tokens) const {
  constexpr auto kUnnumbered = std::numeric_limits<std::uint32_t>::max();
  Numbering result{.indices = std::vector<std::uint32_t>(cells_.size(), kUnnumbered)};
  Labels& labels = result.labels;
  std::vector<std::uint64_t> ids;
  for (const std::string& cell : cells_) {
    if (const std::optional<std::uint64_t> id = whole_id(cell)) ids.push_back(*id);
  }
  if (ids.size() < cells_.size()) {
    for (const std::uint32_t token : tokens) {
      if (result.indices[token] != kUnnumbered) continue;
      result.indices[token] = static_cast<std::uint32_t>(labels.count++);
      labels.names.push_back(cells_[token]);
    }
    labels.order_is_incidental = true;
    return result;
  }
  std::vector<std::uint64_t> sorted = ids;
  std::ranges::sort(sorted);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  for (std::size_t token = 0; token < ids.size(); ++token) {
    result.indices[token] =
        static_cast<std::uint32_t>(std::ranges::lower_bound(sorted, ids[token]) - sorted.begin());
  }
  labels.count = sorted.size();
  result.has_gaps = sorted.back() - sorted.front() + 1 != sorted.size();
  if (result.has_gaps) {
    for (const std::uint64_t id : sorted) labels.names.push_back(std::to_string(id));
  } else {
    labels.first_id = sorted.front();
  }
  return result;
}

}  // namespace unichain
