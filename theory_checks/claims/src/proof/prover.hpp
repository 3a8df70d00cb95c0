#pragma once

#include <string>

#include "program.hpp"
#include "unichain/claim_checker/witness.hpp"
#include "unichain/claims/claim.hpp"

namespace unichain {

struct Proof {
  /// It has no states when nothing was proved.
  ProvedRange range;
  /// Why it went no further, unless it reached the limit.
  std::string obstacle;
  /// For each number of states, if they were to be kept.
  std::vector<std::vector<Hint>> witnesses = {};
};

/// For one state, for two, and so on, as far as the checker accepts. docs/claims.md has the method.
Proof prove(const Program& program, const ProofLimits& limits, const std::stop_token& stop);

}  // namespace unichain
