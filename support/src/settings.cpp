#include "unichain/support/settings.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "unichain/support/errors.hpp"
#include "unichain/support/text.hpp"

namespace unichain {

SettingSpec real_setting(std::string name, std::string symbol, Interval range,
                         std::string default_value, std::string help) {
  return {.name = std::move(name),
          .symbol = std::move(symbol),
          .range = range,
          .default_value = std::move(default_value),
          .help = std::move(help)};
}

SettingSpec count_setting(std::string name, std::string symbol, Interval range,
                          std::string default_value, std::string help) {
  SettingSpec spec = real_setting(std::move(name), std::move(symbol), range,
                                  std::move(default_value), std::move(help));
  spec.kind = SettingSpec::Kind::count;
  return spec;
}

SettingSpec text_setting(std::string name, std::vector<std::string> choices,
                         std::string default_value, std::string help) {
  return {.name = std::move(name),
          .kind = SettingSpec::Kind::text,
          .choices = std::move(choices),
          .default_value = std::move(default_value),
          .help = std::move(help)};
}

SettingSpec file_setting(std::string name, std::string help) {
  SettingSpec spec = text_setting(std::move(name), {}, "", std::move(help));
  spec.names_file = true;
  return spec;
}

SettingSpec with_spelt_fields(SettingSpec spec) {
  if (spec.name.ends_with("_file")) spec.names_file = true;
  if (spec.name == "slater_margin") spec.stands_for = ModelConstant::slater_margin;
  return spec;
}

const SettingSpec* find_setting(std::span<const SettingSpec> specs, std::string_view name) {
  for (const SettingSpec& spec : specs) {
    if (spec.name == name || (!name.empty() && spec.symbol == name)) return &spec;
  }
  return nullptr;
}

const Settings::Value* Settings::find(std::string_view name) const {
  const auto item = std::ranges::find(items_, name, &Item::name);
  return item == items_.end() ? nullptr : &item->value;
}

bool Settings::has(std::string_view name) const {
  const Value* value = find(name);
  return value != nullptr && !std::holds_alternative<std::monostate>(*value);
}

double Settings::real(std::string_view name) const {
  if (const auto* number = std::get_if<double>(find(name))) return *number;
  throw InputError(fmt::format("the setting {} needs a number: give it with --set", name));
}

std::uint64_t Settings::count(std::string_view name) const {
  return static_cast<std::uint64_t>(real(name));
}

const std::string& Settings::text(std::string_view name) const {
  if (const auto* value = std::get_if<std::string>(find(name))) return *value;
  throw InputError(fmt::format("the setting {} needs a value: give it with --set", name));
}

void Settings::set(std::string_view name, Value value) {
  const auto item = std::ranges::find(items_, name, &Item::name);
  if (item == items_.end()) {
    items_.push_back({std::string(name), std::move(value)});
  } else {
    item->value = std::move(value);
  }
}

const Settings::Facts& Settings::facts(std::string_view name) const {
  static const Facts kNone;
  const auto known = facts_.find(name);
  return known == facts_.end() ? kNone : known->second;
}

void Settings::set_facts(std::string_view name, Facts facts) {
  facts_[std::string(name)] = std::move(facts);
}

void Settings::mark_idle(std::initializer_list<std::string_view> names, std::string_view reason) {
  for (const std::string_view name : names) {
    std::string& known = facts_[std::string(name)].why_idle;
    if (known.empty()) known = reason;
  }
}

Assignments declared_part(const Assignments& assignments, std::span<const SettingSpec> specs) {
  Assignments part = assignments;
  std::erase_if(part, [&](const auto& item) { return find_setting(specs, item.first) == nullptr; });
  return part;
}

Assignments parse_assignments(std::span<const std::string> items) {
  Assignments assignments;
  for (const std::string_view item : items) {
    const std::size_t equals = item.find('=');
    if (equals == std::string_view::npos) throw InputError(in_quotes(item) + " is not KEY=VALUE");
    const std::string key(trim(item.substr(0, equals)));
    if (!assignments.emplace(key, trim(item.substr(equals + 1))).second) {
      throw InputError("the setting " + in_quotes(key) + " is given twice");
    }
  }
  return assignments;
}

std::string describe_range(const SettingSpec& spec) {
  if (spec.kind == SettingSpec::Kind::text) {
    return spec.choices.empty() ? "any text" : "one of " + join(spec.choices);
  }
  std::string words = spec.kind == SettingSpec::Kind::count ? "a whole number" : "a number";
  const Interval& range = spec.range;
  if (std::isfinite(range.low)) {
    words += fmt::format(" {} {}", range.excludes_low ? "above" : "of at least", range.low);
  }
  if (std::isfinite(range.high)) {
    words += fmt::format(" {} at most {}", std::isfinite(range.low) ? "and" : "of", range.high);
  }
  return words;
}

std::string to_string(const Settings::Value& value) {
  if (const auto* number = std::get_if<double>(&value)) return fmt::format("{}", *number);
  const auto* text = std::get_if<std::string>(&value);
  return text != nullptr ? *text : "";
}

}  // namespace unichain
