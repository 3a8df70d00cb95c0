#include <algorithm>
#include <cmath>
#include <filesystem>
#include <optional>

#include <fmt/format.h>

#include "unichain/language/expressions.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/settings.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

constexpr std::size_t kMaxFormulaLength = 500;

double value_of_formula(std::string_view formula, const VariableLookup& lookup) {
  if (formula.size() > kMaxFormulaLength)
    throw InputError(fmt::format("a formula is limited to {} characters", kMaxFormulaLength));
  try {
    return formula_value(parse_expression(formula), lookup);
  } catch (const LanguageError& error) {
    throw InputError(error.located_in(formula));
  }
}

void require_declared(std::span<const SettingSpec> specs, const Assignments& assignments) {
  for (const auto& assignment : assignments) {
    if (find_setting(specs, assignment.first) != nullptr) continue;
    std::vector<std::string> names;
    for (const SettingSpec& spec : specs) names.push_back(spec.name);
    throw InputError(unknown_name_message("setting", assignment.first, names));
  }
}

std::optional<std::string> assigned_text(const SettingSpec& spec, const Assignments& assignments) {
  const auto by_name = assignments.find(spec.name);
  const auto by_symbol = assignments.find(spec.symbol);
  if (by_name == assignments.end()) {
    return by_symbol == assignments.end() ? std::nullopt : std::optional(by_symbol->second);
  }
  if (by_symbol != assignments.end()) {
    throw InputError(fmt::format("{} and {} are one setting, given twice", spec.name, spec.symbol));
  }
  return by_name->second;
}

Settings::Value setting_value(const SettingSpec& spec, const std::string& text,
                              const VariableLookup& lookup) {
  const std::string place = spec.name + "=" + in_quotes(text);
  const auto reject = [&] { return InputError(place + " must be " + describe_range(spec)); };
  if (spec.kind == SettingSpec::Kind::text) {
    if (!spec.choices.empty() && std::ranges::count(spec.choices, text) == 0) throw reject();
    std::error_code ignored;
    if (spec.names_file && std::filesystem::is_other(text, ignored))
      throw InputError(place + " is read more than once, so it must be a file and not a pipe");
    return text;
  }
  double value = naming_place(place, [&] { return value_of_formula(text, lookup); });
  const Interval& range = spec.range;
  if (spec.kind == SettingSpec::Kind::count) {
    if (!parse_real(text)) value = std::ceil(value - 1e-9);
    if (value != std::floor(value) || value < 0 || (value >= 0x1p53 && std::isinf(range.high)))
      throw reject();
  }
  const bool above = range.excludes_low ? value > range.low : value >= range.low;
  if (!std::isfinite(value) || !above || value > range.high) throw reject();
  return value + 0.0;  // Rounding up may give a negative zero.
}

/// Works each setting out when it is first needed, so a formula may name any other.
class SettingResolver {
 public:
  SettingResolver(std::span<const SettingSpec> specs, const Assignments& assignments,
                  const Variables& variables,
                  const std::function<double(ModelConstant)>& constant_of)
      : specs_(specs),
        assignments_(assignments),
        variables_(variables),
        constant_of_(constant_of),
        slots_(specs.size()) {}

  Settings resolve_all() {
    for (const SettingSpec& spec : specs_) resolve(spec);
    Settings settings;
    for (const SettingSpec& spec : specs_) {
      settings.set(spec.name, slot_of(spec).value);
      settings.set_facts(spec.name, {.names_file = spec.names_file,
                                     .named_by = slot_of(spec).named_by,
                                     .formula = slot_of(spec).formula});
    }
    return settings;
  }

 private:
  struct Slot {
    enum class State { waiting, resolving, resolved };
    State state = State::waiting;
    Settings::Value value;
    std::string formula;
    std::vector<std::string> named_by;
  };

  Slot& slot_of(const SettingSpec& spec) { return slots_[&spec - specs_.data()]; }

  Settings::Value& resolve(const SettingSpec& spec) {
    Slot& slot = slot_of(spec);
    if (slot.state == Slot::State::resolved) return slot.value;
    if (slot.state == Slot::State::resolving) throw InputError(spec.name + " depends on itself");
    slot.state = Slot::State::resolving;
    const std::optional<std::string> given = assigned_text(spec, assignments_);
    const std::string& text = slot.formula = given ? *given : default_text(spec);
    if (given || !text.empty()) {
      slot.value =
          setting_value(spec, text, [&](const std::string& name) { return look_up(name, spec); });
    }
    slot.state = Slot::State::resolved;
    return slot.value;
  }

  std::string default_text(const SettingSpec& spec) {
    for (const SettingSpec::Alternative& other : spec.alternatives) {
      const SettingSpec* chooser = find_setting(specs_, other.setting);
      if (chooser != nullptr && to_string(resolve(*chooser)) == other.value)
        return other.default_value;
    }
    return spec.default_value;
  }

  /// A setting hides a variable of its name only from the settings after it.
  std::optional<double> look_up(const std::string& name, const SettingSpec& asker) {
    const SettingSpec* named = find_setting(specs_, name);
    const auto variable = variables_.find(name);
    const bool is_variable = variable != variables_.end();
    if (named != nullptr && (named < &asker || !is_variable)) {
      Settings::Value& value = resolve(*named);
      slot_of(*named).named_by.push_back(asker.name);
      if (value == Settings::Value() && named->stands_for != ModelConstant::none && constant_of_)
        value = constant_of_(named->stands_for);
      if (const auto* number = std::get_if<double>(&value)) return *number;
    }
    return is_variable ? std::optional(variable->second) : std::nullopt;
  }

  std::span<const SettingSpec> specs_;
  const Assignments& assignments_;
  const Variables& variables_;
  const std::function<double(ModelConstant)>& constant_of_;
  std::vector<Slot> slots_;
};

}  // namespace

double evaluate_formula(std::string_view formula, const Variables& variables) {
  return value_of_formula(formula, [&](const std::string& name) {
    return variables.contains(name) ? std::optional(variables.at(name)) : std::nullopt;
  });
}

Settings resolve_settings(std::string_view owner, std::span<const SettingSpec> specs,
                          const Assignments& assignments, const Variables& variables,
                          const std::function<double(ModelConstant)>& constant_of) {
  return naming_place(owner, [&] {
    require_declared(specs, assignments);
    return SettingResolver(specs, assignments, variables, constant_of).resolve_all();
  });
}

}  // namespace unichain
