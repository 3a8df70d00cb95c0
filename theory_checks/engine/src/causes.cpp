#include "unichain/engine/causes.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <fmt/format.h>

namespace unichain {

std::vector<Cause> causes_of(std::span<const Finding> findings) {
  std::vector<Cause> causes;
  for (const Finding& finding : findings) {
    if (!finding.flaw) continue;
    auto cause = std::ranges::find(causes, *finding.flaw, &Cause::flaw);
    if (cause == causes.end()) cause = causes.insert(causes.end(), {*finding.flaw});
    if (std::ranges::find(cause->ids, finding.id) == cause->ids.end())
      cause->ids.push_back(finding.id);
  }
  std::ranges::stable_sort(causes, {}, [](const Cause& cause) {
    return std::pair(-cause.flaw.weight, cause.flaw.kind);
  });
  return causes;
}

std::string causes_headline(std::span<const Cause> causes) {
  constexpr std::array kOne{"of substance",  "gap in a proof", "omitted hypothesis",
                            "needless step", "constant",       "corner case",
                            "typo"};
  constexpr std::array kSeveral{"of substance",   "gaps in proofs", "omitted hypotheses",
                                "needless steps", "constants",      "corner cases",
                                "typos"};
  std::map<std::size_t, std::size_t> counts;
  for (const Cause& cause : causes) ++counts[static_cast<std::size_t>(cause.flaw.kind)];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [kind, count] : counts)
    parts.push_back(fmt::format("{} {}", count, (count == 1 ? kOne : kSeveral).at(kind)));
  return fmt::format(
      "In all, with each cause counted once, the printed statements have these slips: {}.",
      parts.empty() ? "none found" : join(parts, ", "));
}

}  // namespace unichain
