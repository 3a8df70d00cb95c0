#include "prism/composition.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "unichain/support/errors.hpp"
#include "unichain/support/text.hpp"

namespace unichain::prism {
namespace {

std::size_t command_count(const CommandGroup& group) {
  std::size_t count = 0;
  for (const IndexRange& commands : group.by_module) count += commands.size();
  return count;
}

/// A shared label moves on both sides at once, and is blocked if one side lacks it.
System in_parallel(System left, System right, const std::set<std::string>& shared) {
  std::multimap<std::string, const CommandGroup*> partners;
  for (const CommandGroup& group : right.groups) {
    if (shared.contains(group.label)) partners.emplace(group.label, &group);
  }
  System both{.labels = std::move(left.labels)};
  both.labels.merge(right.labels);
  std::size_t commands = 0;
  for (CommandGroup& group : left.groups) {
    for (auto [partner, last] = partners.equal_range(group.label); partner != last; ++partner) {
      CommandGroup& joined = both.groups.emplace_back(group);
      std::ranges::copy(partner->second->by_module, std::back_inserter(joined.by_module));
      require_few_commands(commands += command_count(joined));
    }
    if (!shared.contains(group.label)) both.groups.push_back(std::move(group));
  }
  for (CommandGroup& group : right.groups) {
    if (!shared.contains(group.label)) both.groups.push_back(std::move(group));
  }
  return both;
}

System on_common_labels(System left, System right) {
  std::set<std::string> common;
  std::ranges::set_intersection(left.labels, right.labels, std::inserter(common, common.end()));
  return in_parallel(std::move(left), std::move(right), common);
}

/// A hidden label becomes empty, and its action keeps the name.
System relabelled(System system, const Renaming& renaming) {
  const auto renamed = [&](const std::string& label) {
    return renaming.contains(label) ? renaming.at(label) : label;
  };
  for (CommandGroup& group : system.groups) {
    group.label = renamed(group.label);
    if (!group.label.empty()) group.name = group.label;
  }
  for (const std::string& label : std::exchange(system.labels, {}))
    system.labels.insert(renamed(label));
  system.labels.erase("");
  return system;
}

System composed(const Expression& part, std::map<std::string, System>& unused,
                std::set<std::string>& labels) {
  if (part.kind == Expression::Kind::name) {
    auto module = unused.extract(part.text);
    if (!module)
      throw LanguageError(part.offset, in_quotes(part.text) + " is no module, or comes twice");
    return std::move(module.mapped());
  }
  const auto label_at = [&](std::size_t i) -> const std::string& {
    const Expression& word = part.operands[i];
    if (labels.contains(word.text)) return word.text;
    throw LanguageError(word.offset, "no command has the label " + in_quotes(word.text));
  };
  System first = composed(part.operands[0], unused, labels);
  if (part.text == "hide" || part.text == "rename") {
    Renaming renaming;
    for (std::size_t i = 1; i < part.operands.size(); ++i) {
      std::string& label = renaming[label_at(i)];
      if (part.text == "rename") labels.insert(label = part.operands[++i].text);
    }
    return relabelled(std::move(first), renaming);
  }
  System second = composed(part.operands[1], unused, labels);
  if (part.text == "common") return on_common_labels(std::move(first), std::move(second));
  std::set<std::string> shared;
  for (std::size_t i = 2; i < part.operands.size(); ++i) shared.insert(label_at(i));
  return in_parallel(std::move(first), std::move(second), shared);
}

}  // namespace

// By halves, so that no group is moved once for each module.
System default_system(std::span<System> modules) {
  if (modules.size() == 1) return std::move(modules[0]);
  const std::size_t half = modules.size() / 2;
  return on_common_labels(default_system(modules.first(half)),
                          default_system(modules.subspan(half)));
}

System system_of(const Expression& block, std::map<std::string, System> modules) {
  std::set<std::string> labels;
  for (const auto& [name, module] : modules)
    labels.insert(module.labels.begin(), module.labels.end());
  System whole = composed(block.operands[0], modules, labels);
  if (!modules.empty())
    throw LanguageError(block.offset, "the system leaves out " + in_quotes(modules.begin()->first));
  return whole;
}

}  // namespace unichain::prism
