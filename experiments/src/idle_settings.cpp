#include "idle_settings.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

namespace unichain {
namespace {

void mark_idle_sizes(const Representation& representation, Settings& settings) {
  constexpr std::string_view kReason = "those features have no size";
  if (!representation.critic->has_resolution()) settings.mark_idle({"critic_size"}, kReason);
  const Features* inputs = representation.policy->features();
  if (inputs != nullptr && !inputs->has_resolution()) settings.mark_idle({"policy_size"}, kReason);
}

}  // namespace

void review_settings(std::span<const SettingSpec> specs, const Assignments& assignments,
                     Cell& cell) {
  Settings& settings = cell.settings;
  if (cell.type.review)
    cell.type.review(cell.benchmark->environment.space, cell.representation, settings);
  if (cell.type.needs.representation) mark_idle_sizes(cell.representation, settings);

  std::set<std::string> given;
  for (const auto& assignment : assignments)
    given.insert(find_setting(specs, assignment.first)->name);
  for (const SettingSpec& spec : specs) {
    if (spec.only_in_formulas) settings.mark_idle({spec.name}, "no formula in use names it");
  }
  // A formula in use gives an effect to what it names. A default formula may name a setting of the
  // learner only to multiply it by 0, so that does not count.
  for (bool revived = true; revived;) {
    revived = false;
    for (const SettingSpec& spec : specs) {
      Settings::Facts facts = settings.facts(spec.name);
      const auto gives_effect = [&](const std::string& asker) {
        return settings.facts(asker).why_idle.empty() &&
               (spec.only_in_formulas || given.contains(asker));
      };
      if (facts.why_idle.empty() || std::ranges::none_of(facts.named_by, gives_effect)) continue;
      facts.why_idle.clear();
      settings.set_facts(spec.name, std::move(facts));
      revived = true;
    }
  }
  for (const std::string& name : given) {
    if (const std::string& reason = settings.facts(name).why_idle; !reason.empty())
      cell.warnings.push_back(fmt::format("{} has no effect, since {}", name, reason));
  }
}

}  // namespace unichain
