#include "unichain/simulation/representation.hpp"

#include <filesystem>

#include <fmt/format.h>

#include "unichain/simulation/kept_policy.hpp"

namespace unichain {
namespace {

Assignments settings_of_class(const std::vector<SettingSpec>& specs, const Settings& resolved) {
  Assignments own{{"policy", resolved.text("policy")}};
  for (const SettingSpec& spec : specs) {
    if (!resolved.has(spec.name)) continue;
    const std::string text =
        to_string(std::ranges::find(resolved.items(), spec.name, &Settings::Item::name)->value);
    own[spec.name] = spec.names_file ? std::filesystem::absolute(text).string() : text;
  }
  return own;
}

/// θ means nothing in another class, even one of the same size. A file of features may have moved.
void require_same_class(const Assignments& own, const Assignments& kept, const Settings& resolved) {
  for (const auto& [name, value] : own) {
    const auto other = kept.find(name);
    if (resolved.facts(name).names_file || (other != kept.end() && other->second == value))
      continue;
    throw InputError(fmt::format("it was learned with {}, and not with {}={}",
                                 other == kept.end() ? "no " + name : name + "=" + other->second,
                                 name, value));
  }
}

}  // namespace

std::vector<SettingSpec> Representations::settings(bool listed,
                                                   const Assignments& assignments) const {
  const auto start = assignments.find("start_file");
  const Assignments defaults = start != assignments.end()
                                   ? read_kept_policy(start->second).settings
                                   : Assignments{{"policy", listed ? "tabular" : "log-linear"}};
  const std::string default_critic = assignments.contains("critic_file") ? "table"
                                     : listed                            ? "one-hot"
                                                                         : "fourier";
  std::vector<SettingSpec> specs{
      text_setting("policy", policy_classes.names(), defaults.at("policy"), "the policy class"),
      text_setting("critic", features.names(), default_critic, "the critics' features"),
      count_setting("critic_size", "", {.low = 1, .high = 1e7}, "", "their resolution"),
      file_setting("critic_file", "their file, for critic=table"),
      file_setting("start_file", "an earlier run's last policy, which gives the class and theta")};
  const Assignments& choosing = assignments.contains("policy") ? assignments : defaults;
  for (SettingSpec spec : policy_classes.at(choosing.at("policy")).settings) {
    if (defaults.contains(spec.name)) spec.default_value = defaults.at(spec.name);
    specs.push_back(std::move(spec));
  }
  return specs;
}

Representation Representations::make(const Space& space, const Settings& resolved) const {
  const FeatureOptions options{resolved.has("critic_size") ? resolved.count("critic_size") : 0,
                               resolved.has("critic_file") ? resolved.text("critic_file") : ""};
  const std::string& critic = resolved.text("critic");
  if (!options.file.empty() && critic != "table")
    throw InputError("critic_file needs critic=table");
  const auto& entry = policy_classes.at(resolved.text("policy"));
  Representation made{entry.value(space, resolved, features),
                      features.at(critic).value(space, options),
                      settings_of_class(entry.settings, resolved)};
  if (!resolved.has("start_file")) return made;
  made.start = std::make_shared<const KeptPolicy>(read_kept_policy(resolved.text("start_file")));
  naming_place(resolved.text("start_file"), [&] {
    require_same_class(made.policy_settings, made.start->settings, resolved);
    if (made.start->action_count != space.action_count) {
      throw InputError(fmt::format("it was learned with {} actions, and here there are {}",
                                   made.start->action_count, space.action_count));
    }
    made.policy = starting_at(made.policy, made.start->theta);
  });
  return made;
}

}  // namespace unichain
