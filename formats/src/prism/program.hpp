#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "exact_expressions.hpp"
#include "unichain/support/settings.hpp"

namespace unichain::prism {

using Handle = Expressions::Handle;

struct Variable {
  std::string name;
  double low = 0;
  double high = 1;
  double first = 0;
  bool is_truth = false;
};

struct Update {
  /// A chance or a rate.
  Handle weight = 0;
  /// Each variable's place, and its new value.
  std::vector<std::pair<std::size_t, Handle>> assignments;
};

struct Command {
  Handle guard = 0;
  std::vector<Update> updates;
  /// In the file.
  std::size_t offset = 0;
  std::size_t module = 0;
};

/// The commands of one label, for each module that has it. A command with no label is a group of
/// its own.
struct CommandGroup {
  std::string label;
  /// Of the action in an MDP.
  std::string name;
  /// Among the program's commands.
  std::vector<IndexRange> by_module;
};

struct RewardItem {
  /// None for a reward of the state.
  std::optional<std::string> label;
  Handle guard = 0;
  Handle value = 0;
  std::size_t offset = 0;
};

struct RewardStructure {
  std::string name;
  std::vector<RewardItem> items;
};

struct Condition {
  std::string name;
  Handle holds = 0;
  std::size_t offset = 0;
};

/// A file with its constants filled in, its formulas written out and its modules renamed.
struct Program {
  bool has_rates = false;
  bool has_choices = true;
  std::shared_ptr<Definitions> definitions = std::make_shared<Definitions>();
  std::unique_ptr<ExactExpressions> expressions;
  std::vector<Variable> variables;
  /// By module.
  std::vector<IndexRange> own_variables;
  std::vector<Command> commands;
  std::vector<CommandGroup> groups;
  std::vector<RewardStructure> rewards;
  std::vector<Condition> labels;
  /// The terms of `init … endinit` that must all hold; empty when each variable has a first value.
  std::vector<Handle> start_conditions;
};

/// Throws InputError past the limit, which counts the copies of modules.
void require_few_commands(std::size_t count);

/// Throws LanguageError, or InputError for a wrong constant.
Program compile(std::string_view text, const Assignments& constants);

/// Such as "q=3,up=true".
std::string state_name(const Program& program, std::span<const double> values);

}  // namespace unichain::prism
