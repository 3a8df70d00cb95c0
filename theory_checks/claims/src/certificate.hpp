#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "judge/judge.hpp"
#include "proof/prover.hpp"

namespace unichain {

struct ClaimCertificate {
  StatedClaim claim;
  std::variant<Refutation, Proof> evidence;
};

std::string certificate_text(const ClaimCertificate& certificate);
/// Throws InputError for a damaged one. It checks no witness.
ClaimCertificate parse_claim_certificate(std::string_view text);

}  // namespace unichain
