#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "unichain/support/control.hpp"

namespace unichain::cli {

enum ExitStatus : int {
  kDone = 0,
  kFailed = 1,
  kBadInput = 2,
  kInfeasible = 3,
  kUndecided = 4,
  kInterrupted = 130,
};

struct Option {
  enum class Kind { flag, value, repeated };

  /// "--steps" for an option, "MODEL" for a positional argument.
  std::string name;
  /// What the help calls the value, such as "T".
  std::string placeholder;
  std::string help;
  Kind kind = Kind::value;
  bool required = false;

  bool is_positional() const { return !name.starts_with('-'); }
};

/// What the user typed, by option name. The getters throw InputError naming the option.
class Arguments {
 public:
  /// Reads the words after the command. Throws InputError for one that does not fit the options.
  Arguments(std::span<const Option> options, std::span<const std::string> words);

  bool has(std::string_view name) const { return values_.contains(name); }
  std::optional<std::string> text(std::string_view name) const;
  std::vector<std::string> list(std::string_view name) const;
  /// Accepts "1e7".
  std::optional<std::uint64_t> count(std::string_view name, std::uint64_t minimum = 0) const;
  std::optional<double> real(std::string_view name) const;

 private:
  void add(const Option& option, const std::string& value);

  std::map<std::string, std::vector<std::string>, std::less<>> values_;
};

/// What a command prints on stdout, in the form that was asked for, and how it ends.
struct Outcome {
  std::string output;
  /// Each is printed as an error after the result, and makes the exit status 1.
  std::vector<std::string> failures;
  /// When there is none.
  ExitStatus status = kDone;
};

/// `run` reports progress and warnings through the control.
struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  std::vector<Option> options;
  std::function<Outcome(const Arguments&, const Control&)> run;
};

std::vector<Command> all_commands();

}  // namespace unichain::cli
