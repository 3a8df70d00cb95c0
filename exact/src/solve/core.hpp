#pragma once

#include <optional>
#include <span>
#include <vector>

#include "unichain/exact/solve.hpp"

namespace unichain {

/// A guess at a large model's optimum, which the caller must certify.
struct CoreGuess {
  /// By choice of the whole model.
  std::vector<double> occupancy;
  /// The same with slightly stricter bounds; empty when those cannot be met.
  std::vector<double> safer_occupancy;
  /// In the user's units.
  std::vector<double> multipliers;
};

/// Solves the problem on the few states that hold nearly all of `law`, as the short queues do in a
/// long buffer. Nothing when they are not few, or when the optimum reaches their edge.
std::optional<CoreGuess> solve_on_core(const Problem& problem, std::span<const double> law,
                                       const Budget& budget, const Control& control);

}  // namespace unichain
