#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace unichain {

/// What the user asked for, by setting: `--set KEY=VALUE`.
using Assignments = std::map<std::string, std::string>;

/// The values that a formula may name, such as the horizon T.
using Variables = std::map<std::string, double, std::less<>>;

/// The numbers that a setting accepts.
struct Interval {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool excludes_low = false;
};

inline constexpr Interval kPositive{.low = 0, .excludes_low = true};
inline constexpr Interval kNonNegative{.low = 0};
inline constexpr Interval kAtLeastOne{.low = 1};
inline constexpr Interval kProbability{.low = 0, .high = 1};

/// δ, λ and μ of Assumptions 2, 3 and 5, and C_hit and C_tar of eq. 5 and 6.
enum class ModelConstant {
  none,
  slater_margin,
  critic_curvature,
  fisher_bound,
  hitting_time,
  target_time
};

/// The one declaration of a setting, which `--set`, `list`, sweep files and manifests all read.
struct SettingSpec {
  enum class Kind {
    real,
    /// A whole number, below 2^53 unless the range has an end of its own. A formula is rounded up;
    /// a plain number must be whole.
    count,
    /// One of `choices`, or any text when there are none.
    text,
  };
  /// Another default, which applies when an earlier text setting has the given value.
  struct Alternative {
    std::string setting;
    std::string value;
    std::string default_value;
  };

  std::string name;
  /// The paper's symbol, such as "H": a second name for `--set` and for formulas.
  std::string symbol;
  Kind kind = Kind::real;
  Interval range;
  std::vector<std::string> choices;
  /// For a number, a formula in the variables and the other settings, such as "2*ln(T)^2".
  /// The user may give one too. When it is empty, the setting has no value unless it is given.
  std::string default_value;
  std::vector<Alternative> alternatives;
  std::string help;
  /// The constant that fills it in when the user does not.
  ModelConstant stands_for = ModelConstant::none;
  /// Its text is a path. A sweep file gives it relative to itself, and a run is known by its
  /// contents.
  bool names_file = false;
  /// It has no effect but through the formulas that name it.
  bool only_in_formulas = false;
  /// False for one that only trades time for accuracy, which `tune` leaves alone.
  bool is_tuned = true;
  /// It is the half-width of the box Θ, over which the constants of the model are taken.
  bool bounds_theta = false;
};

/// Sets the fields that two spellings stand for: a name that ends in "_file", and "slater_margin".
/// A registry does this to each of its entries, and nothing else reads a name's spelling.
SettingSpec with_spelt_fields(SettingSpec spec);

SettingSpec real_setting(std::string name, std::string symbol, Interval range,
                         std::string default_value, std::string help);
SettingSpec count_setting(std::string name, std::string symbol, Interval range,
                          std::string default_value, std::string help);
SettingSpec text_setting(std::string name, std::vector<std::string> choices,
                         std::string default_value, std::string help);

SettingSpec file_setting(std::string name, std::string help);

inline SettingSpec untuned(SettingSpec spec) {
  spec.is_tuned = false;
  return spec;
}

/// By name or symbol; null when there is none.
const SettingSpec* find_setting(std::span<const SettingSpec> specs, std::string_view name);

/// Resolved settings, in the order of their declaration.
class Settings {
 public:
  using Value = std::variant<std::monostate, double, std::string>;
  struct Item {
    std::string name;
    Value value;
    bool operator==(const Item&) const = default;
  };

  /// Whether the setting is declared and has a value.
  bool has(std::string_view name) const;
  double real(std::string_view name) const;
  std::uint64_t count(std::string_view name) const;
  const std::string& text(std::string_view name) const;

  /// Replaces the value, or appends the setting.
  void set(std::string_view name, Value value);
  const std::vector<Item>& items() const { return items_; }
  /// Compares the values alone.
  bool operator==(const Settings& other) const { return items_ == other.items_; }

  /// What is known of a setting beside its value. Stored results do not keep it.
  struct Facts {
    bool names_file = false;
    /// The settings whose formulas name it.
    std::vector<std::string> named_by;
    /// When it has no effect in this run: the reason, such as "there is no constraint".
    std::string why_idle;
    /// The text that gave its value: the user's, or the default in force.
    std::string formula;
  };
  const Facts& facts(std::string_view name) const;
  void set_facts(std::string_view name, Facts facts);
  /// Notes that these have no effect. A setting keeps the first reason that it is given.
  void mark_idle(std::initializer_list<std::string_view> names, std::string_view reason);

  /// What a user should know of these settings as a whole. Stored results do not keep it.
  std::string remark;

 private:
  const Value* find(std::string_view name) const;

  std::vector<Item> items_;
  std::map<std::string, Facts, std::less<>> facts_;
};

/// Gives each setting the user's value or its default. `constant_of` is asked for each constant of
/// the model that a formula names. Throws InputError, naming `owner`, for an unknown name or a
/// value out of range.
Settings resolve_settings(std::string_view owner, std::span<const SettingSpec> specs,
                          const Assignments& assignments, const Variables& variables = {},
                          const std::function<double(ModelConstant)>& constant_of = {});

/// Throws InputError naming the column and the cause.
double evaluate_formula(std::string_view formula, const Variables& variables);

/// The assignments that name one of the specs.
Assignments declared_part(const Assignments& assignments, std::span<const SettingSpec> specs);

/// Reads "KEY=VALUE" items. A key given twice is an error.
Assignments parse_assignments(std::span<const std::string> items);

/// The accepted values in words, such as "a whole number of at least 1".
std::string describe_range(const SettingSpec& spec);

/// The shortest text that reads back as the value; empty when there is none.
std::string to_string(const Settings::Value& value);

}  // namespace unichain
