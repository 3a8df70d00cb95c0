#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

namespace unichain {

inline constexpr std::array<std::string_view, 4> kCraamColumns{"idstatefrom", "idaction",
                                                               "idstateto", "probability"};
enum CraamColumn : std::size_t { kFrom, kAction, kTo, kChance };

/// The other names that people give that column, as column_key() spells them.
const std::vector<std::string_view>& usual_names(CraamColumn column);

struct CsvStart {
  std::size_t offset = 0;
  std::size_t lines_before = 0;
  char delimiter = ',';
};

/// The first line that names the columns of both states. Throws InputError if a row of numbers
/// stands above it.
std::optional<CsvStart> find_csv_header(std::string_view text);

}  // namespace unichain
