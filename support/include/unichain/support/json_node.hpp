#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "unichain/support/json.hpp"

namespace unichain {

/// A value of a user's file, with its place. Each reader throws InputError naming that place.
struct JsonNode {
  const Json& json;
  /// Empty for the whole file.
  std::string place;

  std::string name() const { return place.empty() ? "the file" : place; }
  std::optional<JsonNode> find(const std::string& key) const;
  JsonNode at(const std::string& key) const;
  /// It must be an object with no key but these, which spaces separate.
  void allow_keys(std::string_view keys) const;
  /// From one to `most`. One value stands for a list of one.
  std::vector<JsonNode> items(std::size_t most) const;

  std::string text() const { return json_text(json, place); }
  std::string setting() const { return json_setting(json, place); }
  std::uint64_t count() const { return json_count(json, place); }
  std::vector<std::uint64_t> counts(std::size_t most) const;
  bool flag() const;
  double real(double low = -1e100, double high = 1e100) const;
};

}  // namespace unichain
