#pragma once

#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "unichain/support/settings.hpp"
#include "unichain/support/table.hpp"

namespace unichain {

using Json = nlohmann::ordered_json;

inline constexpr std::size_t kMaxJsonDepth = 32;
inline constexpr std::size_t kMaxJsonKeys = 1000;

/// Throws InputError naming the line and the cause, also for a repeated key or deep nesting.
Json parse_json(std::string_view text);

struct JsonDialect {
  /// A number with more digits than a double is sure to keep becomes a string.
  bool long_numbers_as_text = false;
  /// -Infinity, which Python writes, becomes the string "-inf".
  bool minus_infinity_as_text = false;
};
Json parse_json(std::string_view text, const JsonDialect& dialect);
Json read_json_file(const std::filesystem::path& path);

/// Compact, with bytes that are not UTF-8 replaced. An `indent` above 0 spreads it over lines.
std::string dump_json(const Json& value, int indent = -1);

/// Throws InputError, naming `place`, unless the value is an object with no key but the `allowed`.
void require_known_keys(const Json& object, std::string_view place,
                        std::initializer_list<std::string_view> allowed);

/// Throws InputError, naming `place`, when the key is missing.
const Json& require_key(const Json& object, std::string_view place, const std::string& key);

/// Throws InputError unless the document's "format" is the given one.
void require_format(const Json& document, std::string_view format);

[[noreturn]] void reject_json(const Json& value, std::string_view place, std::string_view wanted);

// Each of these throws InputError, naming `place`, for a value of another type.
double json_real(const Json& value, std::string_view place);
std::uint64_t json_count(const Json& value, std::string_view place);
std::string json_text(const Json& value, std::string_view place);
const Json& json_list(const Json& value, std::string_view place);
std::vector<double> json_reals(const Json& value, std::string_view place);
Table json_table(const Json& value, std::string_view place);
/// A number or a string, as `--set` would take it.
std::string json_setting(const Json& value, std::string_view place);

/// The names or numbers under a key, as text; none if the key is missing or null.
std::vector<std::string> json_names(const Json& object, const std::string& key);

Json settings_json(const Settings& settings);

}  // namespace unichain
