#include "check/claims.hpp"

#include <filesystem>
#include <system_error>

#include <fmt/format.h>

#include "unichain/claims/claim.hpp"
#include "unichain/support/files.hpp"

namespace unichain::api {
namespace {

StatedClaim open_claim(const std::string& given, const Registry<std::string>& lemmas,
                       const std::string& name_of_text) {
  if (const auto* lemma = lemmas.find(given)) return {lemma->name, lemma->value};
  std::error_code unusable_path;
  const std::filesystem::path path(given);
  if (std::filesystem::exists(path, unusable_path) || given.ends_with(".claim")) {
    const std::string text = read_text_file(path);
    return naming_place(given, [&] { return StatedClaim(path.stem().string(), text); });
  }
  if (given.find_first_of("<=> (≤≥\n") == std::string::npos) {
    throw InputError(in_quotes(given) +
                     " is no comparison, no file and no lemma; `unichain list lemmas` has those");
  }
  return naming_place(name_of_text, [&] { return StatedClaim(name_of_text, given); });
}

}  // namespace

std::vector<StatedClaim> open_claims(const CheckRequest& request, const Registries& registries) {
  std::vector<std::string> given;
  for (const std::string& id : request.only) {
    if (registries.lemmas.find(id) != nullptr && registries.checks.find(id) == nullptr)
      given.push_back(id);
  }
  for (const std::string& claim : request.claims) {
    const std::vector<std::string> some =
        claim == "all" ? registries.lemmas.names() : std::vector{claim};
    given.insert(given.end(), some.begin(), some.end());
  }
  std::vector<StatedClaim> claims;
  claims.reserve(given.size());
  for (const std::string& one : given) {
    const std::string name =
        given.size() == 1 ? "claim" : fmt::format("claim-{}", claims.size() + 1);
    claims.push_back(open_claim(one, registries.lemmas, name));
  }
  return claims;
}

std::vector<SettingSpec> limit_settings(bool of_proof) {
  std::vector<SettingSpec> specs{count_setting("tries", "", kNonNegative, "", ""),
                                 real_setting("seconds", "", kNonNegative, "", ""),
                                 count_setting("seed", "", kNonNegative, "", ""),
                                 count_setting("states", "", {.low = 1, .high = 200}, "", ""),
                                 count_setting("actions", "", {.low = 1, .high = 100}, "", ""),
                                 count_setting("constraints", "", {.low = 1, .high = 20}, "", "")};
  if (!of_proof) return specs;
  specs.insert(specs.end(), {count_setting("prove_states", "", {.low = 1, .high = 8}, "", ""),
                             count_setting("prove_actions", "", {.low = 1, .high = 8}, "", ""),
                             count_setting("prove_constraints", "", {.low = 1, .high = 8}, "", ""),
                             real_setting("prove_seconds", "", kPositive, "", ""),
                             real_setting("prove_megabytes", "", kPositive, "", "")});
  return specs;
}

SearchOptions with_limits(SearchOptions options, const Settings& limits) {
  if (limits.has("tries")) options.tries = limits.count("tries");
  if (limits.has("seconds")) options.seconds = limits.real("seconds");
  if (limits.has("seed")) options.seed = limits.count("seed");
  if (limits.has("states")) options.grown_states = options.states = limits.count("states");
  if (limits.has("actions")) options.grown_actions = options.actions = limits.count("actions");
  if (limits.has("constraints")) options.constraints = limits.count("constraints");
  return options;
}

ProofLimits proof_limits(const Settings& limits) {
  ProofLimits proof;
  if (limits.has("prove_states")) proof.states = limits.count("prove_states");
  if (limits.has("prove_actions")) proof.actions = limits.count("prove_actions");
  if (limits.has("prove_constraints")) proof.constraints = limits.count("prove_constraints");
  if (limits.has("prove_seconds")) proof.seconds = limits.real("prove_seconds");
  if (limits.has("prove_megabytes")) proof.megabytes = limits.real("prove_megabytes");
  return proof;
}

}  // namespace unichain::api
