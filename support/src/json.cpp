#include "unichain/support/json.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/format.h>

#include "unichain/support/errors.hpp"
#include "unichain/support/files.hpp"
#include "unichain/support/json_node.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

void require_object(const Json& value, std::string_view place) {
  if (!value.is_object()) reject_json(value, place, "an object");
}

void require_keys_among(const Json& object, std::string_view place,
                        const std::vector<std::string>& known) {
  require_object(object, place);
  for (const auto& item : object.items()) {
    if (std::ranges::find(known, item.key()) == known.end())
      throw InputError(
          fmt::format("{}: {}", place, unknown_name_message("key", item.key(), known)));
  }
}

}  // namespace

Json read_json_file(const std::filesystem::path& path) {
  const std::string text = read_text_file(path);
  return naming_place(path.string(), [&] { return parse_json(text); });
}

void require_utf8(std::string_view name, std::string_view kind) try {
  if (std::ranges::any_of(name, [](char byte) { return (byte & 0x80) != 0; })) Json(name).dump();
} catch (const Json::type_error&) {
  throw InputError(
      fmt::format("the {} {:?} is not in UTF-8; save the file as UTF-8", kind, name.substr(0, 80)));
}

std::string dump_json(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

void reject_json(const Json& value, std::string_view place, std::string_view wanted) {
  const std::string found = value.is_array()    ? fmt::format("a list of {}", value.size())
                            : value.is_object() ? "an object"
                            : value.is_string() ? in_quotes(value.get<std::string>())
                                                : dump_json(value);
  throw InputError(fmt::format("{} must be {}, not {}", place, wanted, found));
}

void require_known_keys(const Json& object, std::string_view place,
                        std::initializer_list<std::string_view> allowed) {
  require_keys_among(object, place, {allowed.begin(), allowed.end()});
}

const Json& require_key(const Json& object, std::string_view place, const std::string& key) {
  require_object(object, place);
  if (!object.contains(key)) throw InputError(fmt::format("{} lacks the key \"{}\"", place, key));
  return object[key];
}

void require_format(const Json& document, std::string_view format) {
  const Json& found = require_key(document, "the file", "format");
  if (found != format) reject_json(found, "\"format\"", in_quotes(format));
}

double json_real(const Json& value, std::string_view place) {
  if (!value.is_number()) reject_json(value, place, "a finite number");
  return value.get<double>();
}

std::uint64_t json_count(const Json& value, std::string_view place) {
  const auto* const whole = value.get_ptr<const Json::number_integer_t*>();
  if (whole != nullptr && *whole >= 0 && *whole < std::int64_t{1} << 53) return *whole;
  const double number = value.is_number() ? value.get<double>() : -1;
  if (number < 0 || number >= 0x1p53 || number != std::floor(number)) {
    reject_json(value, place, "a whole number of at least 0");
  }
  return static_cast<std::uint64_t>(number);
}

std::string json_text(const Json& value, std::string_view place) {
  if (!value.is_string()) reject_json(value, place, "a string");
  return value.get<std::string>();
}

const Json& json_list(const Json& value, std::string_view place) {
  if (!value.is_array()) reject_json(value, place, "a list");
  return value;
}

std::vector<double> json_reals(const Json& value, std::string_view place) {
  std::vector<double> result;
  result.reserve(json_list(value, place).size());
  for (const Json& item : value) {
    if (!item.is_number()) {
      reject_json(item, fmt::format("{}[{}]", place, result.size()), "a finite number");
    }
    result.push_back(item.get<double>());
  }
  return result;
}

Table json_table(const Json& value, std::string_view place) {
  Table table;
  for (const Json& row : json_list(value, place)) {
    table.push_back(json_reals(row, fmt::format("{}[{}]", place, table.size())));
  }
  return table;
}

std::vector<std::string> json_names(const Json& object, const std::string& key) {
  std::vector<std::string> names;
  if (!object.contains(key) || object[key].is_null()) return names;
  for (const Json& name : json_list(object[key], key))
    names.push_back(name.is_number_integer() ? name.dump() : json_text(name, key));
  return names;
}

std::string json_setting(const Json& value, std::string_view place) {
  if (value.is_number()) return fmt::format("{}", value.get<double>());
  if (!value.is_string()) reject_json(value, place, "a number or a string");
  return value.get<std::string>();
}

std::optional<JsonNode> JsonNode::find(const std::string& key) const {
  if (!json.contains(key)) return std::nullopt;
  return JsonNode{json[key], place.empty() ? key : place + "." + key};
}

JsonNode JsonNode::at(const std::string& key) const {
  require_key(json, name(), key);
  return find(key).value();
}

void JsonNode::allow_keys(std::string_view keys) const {
  require_keys_among(json, name(), split(keys, ' '));
}

std::vector<JsonNode> JsonNode::items(std::size_t most) const {
  if (!json.is_array()) return {*this};
  if (json.empty()) throw InputError(place + " is an empty list");
  if (json.size() > most)
    throw InputError(
        fmt::format("{} has {} entries, over the limit of {}", place, json.size(), most));
  std::vector<JsonNode> nodes;
  for (const Json& item : json) nodes.push_back({item, fmt::format("{}[{}]", place, nodes.size())});
  return nodes;
}

std::vector<std::uint64_t> JsonNode::counts(std::size_t most) const {
  std::vector<std::uint64_t> all;
  for (const JsonNode& item : items(most)) all.push_back(item.count());
  return all;
}

bool JsonNode::flag() const {
  if (!json.is_boolean()) reject_json(json, place, "true or false");
  return json.get<bool>();
}

double JsonNode::real(double low, double high) const {
  const double value = json_real(json, place);
  if (value < low || value > high)
    reject_json(json, place, fmt::format("from {} to {}", low, high));
  return value;
}

}  // namespace unichain
