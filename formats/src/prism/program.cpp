#include "prism/program.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "prism/composition.hpp"
#include "readers.hpp"
#include "unichain/language/prism.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/text.hpp"

namespace unichain::prism {
namespace {

constexpr std::size_t kMostVariables = 1000;
constexpr std::size_t kMostCommands = 1'000'000;

std::string unquoted(const Expression& name) {
  return name.text.empty() ? "" : name.text.substr(1, name.text.size() - 2);
}

/// A module's own statements, or those of the one that it copies.
struct Module {
  std::string name;
  std::span<const Expression> members;
  Renaming renaming;

  const std::string& renamed(const std::string& word) const {
    return renaming.contains(word) ? renaming.at(word) : word;
  }
};

class Compiler {
 public:
  explicit Compiler(std::string_view text) : statements_(parse_prism_file(text)) {
    program_.expressions = std::make_unique<ExactExpressions>(
        *program_.definitions, [slots = slots_](const std::string& name) {
          return slots->contains(name) ? std::optional(slots->at(name)) : std::nullopt;
        });
  }

  Program run(const Assignments& constants) && {
    for_each("type", &Compiler::take_type);
    for_each("const", &Compiler::define);
    for_each("formula", &Compiler::define);
    give_constants(constants);
    for_each("module", &Compiler::name_module);
    for_each("module", &Compiler::list_module);
    if (modules_.empty()) throw InputError("there is no module");
    for_each("variable", &Compiler::declare_global);
    for (const Module& module : modules_) {
      const std::size_t first = program_.variables.size();
      for (const Expression& member : module.members) {
        if (member.text == "variable") declare(member, module);
      }
      program_.own_variables.push_back({first, program_.variables.size()});
    }
    compose();
    for_each("rewards", &Compiler::add_rewards);
    for_each("label", &Compiler::add_label);
    for_each("init", &Compiler::take_start);
    return std::move(program_);
  }

 private:
  Expressions& expressions() const { return *program_.expressions; }

  void for_each(std::string_view keyword, void (Compiler::*take)(const Expression&)) {
    for (const Expression& statement : statements_) {
      if (statement.text == keyword) (this->*take)(statement);
    }
  }

  void take_type(const Expression& statement) {
    const std::string& type = statement.operands[0].text;
    if (std::exchange(has_type_, true))
      throw LanguageError(statement.offset, "the model's type is given twice");
    program_.has_rates = type == "ctmc" || type == "stochastic" || type == "ctmdp";
    program_.has_choices = type == "mdp" || type == "nondeterministic" || type == "ctmdp";
  }

  void require_new(const std::string& name, std::size_t offset) const {
    if (program_.definitions->contains(name) || slots_->contains(name))
      throw LanguageError(offset, in_quotes(name) + " is declared twice");
  }

  void define(const Expression& statement) {
    using Kind = Definition::Kind;
    const bool is_constant = statement.text == "const";
    const std::string& type = statement.operands[0].text;
    const std::span rest = std::span(statement.operands).subspan(is_constant ? 1 : 0);
    require_new(rest[0].text, rest[0].offset);
    (*program_.definitions)[rest[0].text] = {
        !is_constant     ? Kind::formula
        : type == "int"  ? Kind::whole
        : type == "bool" ? Kind::truth
                         : Kind::real,
        rest.size() > 1 ? std::optional(rest[1]) : std::nullopt};
  }

  void give_constants(const Assignments& constants) {
    std::vector<std::string> names;
    for (const auto& [name, definition] : *program_.definitions) {
      if (definition.kind != Definition::Kind::formula) names.push_back(name);
    }
    for (const auto& [name, text] : constants) {
      if (std::ranges::count(names, name) == 0)
        throw InputError("--const: " + (names.empty()
                                            ? "the file has no constant"
                                            : unknown_name_message("constant", name, names)));
      try {
        // Alone, it can name nothing whose errors would have another text to point into.
        const Definitions alone{
            {name,
             {program_.definitions->at(name).kind, parse_prism_expression(lower_case(text))}}};
        ExactExpressions check(alone, [](const std::string&) { return std::nullopt; });
        const Expression word{Expression::Kind::name, name};
        const bool is_truth = alone.at(name).kind == Definition::Kind::truth;
        check.constant(is_truth ? check.truth(word) : check.number(word), word);
        program_.definitions->at(name) = alone.at(name);
      } catch (const LanguageError& error) {
        throw InputError(fmt::format("--const {}={}: {}", name, printable(text), error.what()));
      }
    }
  }

  void name_module(const Expression& statement) {
    const Expression& name = statement.operands[0];
    if (!module_statements_.emplace(name.text, &statement).second)
      throw LanguageError(name.offset, "two modules are called " + in_quotes(name.text));
  }

  void list_module(const Expression& statement) {
    Module module{statement.operands[0].text};
    const Expression* source = &statement;
    for (std::size_t copies = 0; is_copy(*source); ++copies) {
      const std::vector<Expression>& words = source->operands[1].operands;
      if (!module_statements_.contains(words[0].text) || copies > module_statements_.size())
        throw LanguageError(
            words[0].offset,
            "no module with commands, nor a copy of one, is called " + in_quotes(words[0].text));
      Renaming earlier;
      for (std::size_t i = 1; i < words.size(); i += 2) {
        if (!earlier.emplace(words[i].text, module.renamed(words[i + 1].text)).second)
          throw LanguageError(words[i].offset, in_quotes(words[i].text) + " is renamed twice");
      }
      require_few_commands(members_ += earlier.size());
      for (const auto& [old, name] : earlier) module.renaming[old] = name;
      source = module_statements_.at(words[0].text);
    }
    module.members = std::span(source->operands).subspan(1);
    require_few_commands(members_ += module.members.size());
    modules_.push_back(std::move(module));
  }

  static bool is_copy(const Expression& module) {
    return module.operands.size() == 2 && module.operands[1].text == "rename";
  }

  double whole_constant(const Expression& expression, const Module& module, bool is_truth) const {
    const double value =
        expressions().constant(is_truth ? expressions().truth(expression, module.renaming)
                                        : expressions().number(expression, module.renaming),
                               expression);
    if (value == std::round(value) && std::abs(value) <= kLargestVariable) return value;
    throw LanguageError(expression.offset,
                        fmt::format("{} is not a whole number within 2^31 of 0", value));
  }

  void declare_global(const Expression& statement) { declare(statement, {}); }

  void declare(const Expression& statement, const Module& module) {
    const std::vector<Expression>& parts = statement.operands;
    Variable variable{.name = module.renamed(parts[0].text), .is_truth = parts[1].text == "bool"};
    require_new(variable.name, parts[0].offset);
    if (program_.variables.size() == kMostVariables)
      throw LanguageError(parts[0].offset,
                          fmt::format("the variables are over the limit of {}", kMostVariables));
    if (parts[1].text == "int") variable.low = -(variable.high = kLargestVariable);
    if (parts[1].text == "range") {
      variable.low = whole_constant(parts[1].operands[0], module, false);
      variable.high = whole_constant(parts[1].operands[1], module, false);
    }
    has_first_values_ = has_first_values_ || parts.size() > 2;
    variable.first = parts.size() > 2         ? whole_constant(parts[2], module, variable.is_truth)
                     : parts[1].text == "int" ? 0
                                              : variable.low;
    if (variable.first < variable.low || variable.first > variable.high)
      throw LanguageError(parts[0].offset,
                          fmt::format("{} starts at {}, outside its range [{}..{}]", variable.name,
                                      variable.first, variable.low, variable.high));
    (*slots_)[variable.name] = {program_.variables.size(), variable.is_truth,
                                std::max(-variable.low, variable.high)};
    program_.variables.push_back(std::move(variable));
    owners_.push_back(module.name);
  }

  Update update_of(const Expression& node, const Module& module) {
    Update update{expressions().number(node.operands[0], module.renaming)};
    for (std::size_t i = 1; i < node.operands.size(); i += 2) {
      const std::string& name = module.renamed(node.operands[i].text);
      const auto fail = [&](const std::string& cause) {
        return LanguageError(node.operands[i].offset, cause);
      };
      if (!slots_->contains(name)) throw fail("unknown variable " + in_quotes(name));
      const Slot slot = slots_->at(name);
      const std::string& owner = owners_[slot.index];
      if (!owner.empty() && owner != module.name)
        throw fail(fmt::format("{} belongs to the module {}, so {} cannot change it", name, owner,
                               module.name));
      if (std::ranges::count(update.assignments, slot.index,
                             &std::pair<std::size_t, Handle>::first) > 0)
        throw fail(name + " is assigned twice in one update");
      const Expression& value = node.operands[i + 1];
      update.assignments.emplace_back(slot.index,
                                      slot.is_truth ? expressions().truth(value, module.renaming)
                                                    : expressions().number(value, module.renaming));
    }
    return update;
  }

  Command command_of(const Expression& member, const Module& module) {
    if (member.text == "timed" && !program_.has_rates)
      throw LanguageError(member.offset, "a command in <> has rates, so the model must be a ctmc");
    Command command{expressions().truth(member.operands[1], module.renaming),
                    {},
                    member.offset,
                    static_cast<std::size_t>(&module - modules_.data())};
    for (const Expression& update : std::span(member.operands).subspan(2))
      command.updates.push_back(update_of(update, module));
    return command;
  }

  System alone(const Module& module) {
    System system;
    std::map<std::string, std::vector<const Expression*>> by_name;
    std::size_t number = 0;
    for (const Expression& member : module.members) {
      if (member.text == "variable") continue;
      const std::string& label = module.renamed(member.operands[0].text);
      const std::string name = label.empty() ? fmt::format("{}.{}", module.name, ++number) : label;
      std::vector<const Expression*>& members = by_name[name];
      if (members.empty()) system.groups.push_back({label, name});
      if (!label.empty()) system.labels.insert(label);
      members.push_back(&member);
    }
    for (CommandGroup& group : system.groups) {
      const std::size_t first = program_.commands.size();
      for (const Expression* member : by_name.at(group.name))
        program_.commands.push_back(command_of(*member, module));
      group.by_module = {{first, program_.commands.size()}};
    }
    return system;
  }

  void require_one_writer(const CommandGroup& group) const {
    std::map<std::size_t, std::size_t> writers;
    for (const IndexRange& commands : group.by_module) {
      for (const Command& command :
           std::span(program_.commands).subspan(commands.first, commands.size())) {
        for (const Update& update : command.updates) {
          for (const auto& [variable, value] : update.assignments) {
            if (writers.try_emplace(variable, command.module).first->second == command.module)
              continue;
            throw LanguageError(
                command.offset,
                fmt::format("two modules change {} in commands that synchronise on {}",
                            program_.variables[variable].name, group.name));
          }
        }
      }
    }
  }

  void compose() {
    std::vector<System> parts;
    for (const Module& module : modules_) parts.push_back(alone(module));
    const Expression* block = nullptr;
    for (const Expression& statement : statements_) {
      if (statement.text == "system" && std::exchange(block, &statement) != nullptr)
        throw LanguageError(statement.offset, "there are two system blocks");
    }
    std::map<std::string, System> by_name;
    for (std::size_t i = 0; block != nullptr && i < parts.size(); ++i)
      by_name[modules_[i].name] = std::move(parts[i]);
    System whole = block != nullptr ? system_of(*block, std::move(by_name)) : default_system(parts);
    labels_ = std::move(whole.labels);
    program_.groups = std::move(whole.groups);
    std::map<std::string, std::size_t> uses;
    for (const CommandGroup& group : program_.groups) {
      if (group.by_module.size() > 1) require_one_writer(group);
      if (block != nullptr) ++uses[group.name];
    }
    // A system block can leave one label to several sets of modules.
    for (CommandGroup& group : program_.groups) {
      if (block == nullptr || uses.at(group.name) == 1) continue;
      for (const IndexRange& commands : group.by_module)
        group.name += "@" + modules_[program_.commands[commands.first].module].name;
      if (const std::size_t count = ++uses[group.name]; count > 1)
        group.name += fmt::format("/{}", count);
    }
  }

  void add_rewards(const Expression& statement) {
    RewardStructure structure{unquoted(statement.operands[0])};
    if (structure.name.empty())
      structure.name = program_.rewards.empty()
                           ? "reward"
                           : fmt::format("reward{}", program_.rewards.size() + 1);
    for (const Expression& item : std::span(statement.operands).subspan(1)) {
      const std::span last = std::span(item.operands).last(2);
      std::optional<std::string> label;
      if (item.text == "action") label = item.operands[0].text;
      if (label && !label->empty() && !labels_.contains(*label))
        throw LanguageError(item.operands[0].offset,
                            "no command has the label " + in_quotes(*label));
      structure.items.push_back(
          {label, expressions().truth(last[0]), expressions().number(last[1]), item.offset});
    }
    program_.rewards.push_back(std::move(structure));
  }

  void add_label(const Expression& statement) {
    program_.labels.push_back({unquoted(statement.operands[0]),
                               expressions().truth(statement.operands[1]), statement.offset});
  }

  void take_start(const Expression& statement) {
    if (has_first_values_ || !program_.start_conditions.empty())
      throw LanguageError(statement.offset, "the start is already given, by another init");
    const Expression* rest = statement.operands.data();
    for (; rest->text == "&"; rest = rest->operands.data())
      program_.start_conditions.push_back(expressions().truth(rest->operands[1]));
    program_.start_conditions.push_back(expressions().truth(*rest));
  }

  std::vector<Expression> statements_;
  Program program_;
  std::shared_ptr<std::map<std::string, Slot>> slots_ =
      std::make_shared<std::map<std::string, Slot>>();
  std::vector<Module> modules_;
  /// For each variable, its module, which is empty for a global.
  std::vector<std::string> owners_;
  std::map<std::string, const Expression*> module_statements_;
  std::size_t members_ = 0;
  std::set<std::string> labels_;
  bool has_type_ = false;
  bool has_first_values_ = false;
};

}  // namespace

void require_few_commands(std::size_t count) {
  if (count > kMostCommands)
    throw InputError(
        fmt::format("the commands, with their copies, are over the limit of {}", kMostCommands));
}

Program compile(std::string_view text, const Assignments& constants) {
  return Compiler(text).run(constants);
}

std::string state_name(const Program& program, std::span<const double> values) {
  std::string name;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Variable& variable = program.variables[i];
    if (i > 0) name += ',';
    (name += variable.name) += '=';
    name += !variable.is_truth ? fmt::format_int(static_cast<long>(values[i])).c_str()
            : values[i] != 0   ? "true"
                               : "false";
  }
  return name;
}

}  // namespace unichain::prism
