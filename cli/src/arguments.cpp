#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "command.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/text.hpp"

namespace unichain::cli {

Arguments::Arguments(std::span<const Option> options, std::span<const std::string> words) {
  const auto option_in = [&](const std::string& word) {
    const std::string name = word.starts_with("--") ? word.substr(0, word.find('=')) : "";
    return std::ranges::find(options, name, &Option::name);
  };
  bool has_more_options = true;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (has_more_options && word == "--") {
      has_more_options = false;
      continue;
    }
    const bool is_option = has_more_options && word.starts_with('-');
    const auto is_open = [&](const Option& one) { return one.is_positional() && !has(one.name); };
    const auto option = is_option ? option_in(word) : std::ranges::find_if(options, is_open);
    if (option == options.end())
      throw InputError(in_quotes(word) + " was not expected; see --help");
    if (!is_option) {
      add(*option, word);
    } else if (word != option->name) {
      add(*option, word.substr(option->name.size() + 1));
    } else if (option->kind == Option::Kind::flag) {
      add(*option, "true");
    } else {
      // The next word is no value when it is an option itself.
      const bool has_value = i + 1 < words.size() && option_in(words[i + 1]) == options.end();
      add(*option, has_value ? words[++i] : "");
    }
  }
  for (const Option& option : options) {
    if (option.required && !has(option.name))
      throw InputError(option.name + " is required; see --help");
  }
}

void Arguments::add(const Option& option, const std::string& value) {
  if (value.empty()) throw InputError(option.name + " has no value");
  if (option.kind == Option::Kind::value && has(option.name))
    throw InputError(option.name + " is given more than once");
  values_[option.name].push_back(value);
  if (option.kind != Option::Kind::flag || value == "true" || value == "1") return;
  if (value != "false" && value != "0")
    throw InputError(
        fmt::format("{} is {}, but must be true or false", option.name, in_quotes(value)));
  values_.erase(option.name);
}

std::vector<std::string> Arguments::list(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::vector<std::string>() : found->second;
}

std::optional<std::string> Arguments::text(std::string_view name) const {
  const std::vector<std::string> values = list(name);
  return values.empty() ? std::nullopt : std::optional(values[0]);
}

std::optional<std::uint64_t> Arguments::count(std::string_view name, std::uint64_t minimum) const {
  const std::optional<std::string> typed = text(name);
  if (!typed) return std::nullopt;
  const std::optional<std::uint64_t> value = parse_count(*typed);
  if (!value || *value < minimum) {
    throw InputError(fmt::format("{} is {}, but must be a whole number from {} to 9e15", name,
                                 in_quotes(*typed), minimum));
  }
  return value;
}

std::optional<double> Arguments::real(std::string_view name) const {
  const std::optional<std::string> typed = text(name);
  if (!typed) return std::nullopt;
  const std::optional<double> value = parse_real(*typed);
  if (!value)
    throw InputError(fmt::format("{} is {}, but must be a number", name, in_quotes(*typed)));
  return value;
}

}  // namespace unichain::cli
