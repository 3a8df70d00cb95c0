#pragma once

#include <optional>
#include <vector>

#include "solve/simplex.hpp"

namespace unichain {

/// The small program of column generation: the best mixture of the policies found so far.
struct MasterProblem {
  /// Each policy's reward and then its margins.
  std::vector<std::vector<Rational>> columns;
  /// The least that each mixed margin may be, none positive. Without them, the aim is the largest
  /// least margin.
  std::optional<std::vector<Rational>> floors;
};

/// Its variables are the weights of the columns.
using MasterSolution = RationalOptimum;

/// Without rounding. Nothing when no mixture reaches the floors.
std::optional<MasterSolution> solve_master(const MasterProblem& master);
/// In doubles, which is quicker with many constraints. Nothing also when rounding is in the way.
std::optional<MasterSolution> solve_master_roughly(const MasterProblem& master);

}  // namespace unichain
