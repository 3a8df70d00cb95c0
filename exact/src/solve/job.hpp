#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pricing/end_components.hpp"
#include "unichain/exact/solve.hpp"

namespace unichain {

struct SolveJob {
  const Problem& problem;
  const SolveOptions& options;
  const Control& control;
  EndComponents components;
  bool relax_if_infeasible = false;
  /// Divides no margin by its own size, so that the Slater margin is in the user's units.
  bool keeps_units = false;
};

/// What a strategy leaves for those after it.
struct Leads {
  /// The mixtures with the largest least margin, and with the largest reward.
  std::vector<WeightedPolicy> safest;
  std::vector<WeightedPolicy> best;
};

/// What one strategy came to. Infeasibility, once it is proven, is thrown instead.
struct Outcome {
  /// Only with a certificate.
  std::optional<Solution> solution;
  /// Why there is no solution, or what more digits might still improve in it. Empty when it is
  /// final.
  std::string doubt;
};

}  // namespace unichain
