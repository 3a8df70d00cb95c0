#pragma once

#include <string>

#include "support/expect.hpp"
#include "unichain/claims/claim.hpp"

namespace unichain::testing {

/// The clock ends nothing, so that a slow machine finds the same.
inline constexpr double kNoHurry = 1e6;

inline SearchResult searched(const std::string& text, std::uint64_t tries = 3000,
                             std::uint64_t seed = 0) {
  return check_claim(
      {"claim", text},
      {.search = {.seed = seed, .tries = tries, .seconds = kNoHurry, .grown_states = 48}});
}

inline std::string verdict_on(const std::string& text, std::uint64_t tries = 3000) {
  return std::string(to_string(searched(text, tries).finding.verdict));
}

/// With the search switched off.
inline Finding proof_of(const std::string& text, std::size_t states) {
  return check_claim({"claim", text}, {.search = {.tries = 0},
                                       .proof = ProofLimits{.states = states, .seconds = kNoHurry}})
      .finding;
}

inline std::size_t proved_states(const std::string& text, std::size_t states) {
  return proof_of(text, states).proved.value_or(ProvedRange()).states;
}

/// Equations that define the quantities, and known identities.
inline const std::vector<std::string>& identities() {
  static const std::vector<std::string> all{
      "row_sum(pi * Adv) == 0",
      "assume unichain; J(pi2) - J == sum(d(pi2) * pi2 * Adv)",
      "assume unichain; d(model2) - d == d(model2) @ (P(model2) - P) @ D",
      "assume irreducible; hitting @ d == kemeny; hitting == (1 - I) * (1 + P @ hitting)",
      "d @ P == d; sum(d) == 1; J == d @ r_pi; d * (1 - recurrent) == 0",
      "V + P_limit @ r_pi == r_pi + P @ V; P_limit @ V == 0",
      "(I - P) @ D == I - P_limit; P_limit @ D == 0; trace(P_limit) == classes",
      "P @ P_limit == P_limit",
      "assume unichain; Q == r - J + P_sa @ V; Adv == Q - V; grad_J == d * pi * Adv",
      "r_pi == row_sum(pi * r); P @ r_pi == row_sum(pi * (P_sa @ r_pi)); row_sum(pi) == 1",
      "for gamma in [0, 1); V_discounted(gamma) == r_pi + gamma * P @ V_discounted(gamma)",
      "for t in 0..2; P_t(t + 1) == P @ P_t(t); V_steps(t + 1) == V_steps(t) + P_t(t) @ r_pi",
      "T_hit == (1 - recurrent) * (1 + P @ T_hit)",
      "assume unichain; kemeny == trace(D)",
      "C_tar == recurrent @ diag(D); C - C_tar <= C_hit; T_hit <= C_hit",
      "assume unichain; J(c) == sum(d * pi * c); V(c) == D @ r_pi(c)"};
  return all;
}

}  // namespace unichain::testing
