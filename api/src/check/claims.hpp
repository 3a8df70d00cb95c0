#pragma once

#include <string>
#include <vector>

#include "unichain/api/check.hpp"
#include "unichain/claims/claim.hpp"

namespace unichain::api {

/// Those of `claims`, and the lemmas that `only` names.
std::vector<StatedClaim> open_claims(const CheckRequest& request, const Registries& registries);

/// The limits of a search, and with `of_proof` those of a proof. They have no value until given.
std::vector<SettingSpec> limit_settings(bool of_proof);
SearchOptions with_limits(SearchOptions options, const Settings& limits);
ProofLimits proof_limits(const Settings& limits);

}  // namespace unichain::api
