#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "unichain/exact/budget.hpp"
#include "unichain/model/policy.hpp"
#include "unichain/model/problem.hpp"
#include "unichain/support/control.hpp"
#include "unichain/verify/verified.hpp"

namespace unichain {

class Rational;
template <class V>
struct Witness;

/// The interval that is proved to hold the optimum is at most this share of the optimum's size.
inline constexpr double kGapTolerance = 1e-9;
/// The share of the rewards in use that a NearOptimum may lose, unless that was chosen.
inline constexpr double kUsualNearness = 1e-3;

enum class SolveMethod {
  /// Column generation, first on the likely states alone where the rest have next to no mass.
  automatic,
  column_generation,
  /// GLPK on the whole occupancy LP. Column generation refines an answer that cannot be certified.
  linear_program,
};

struct WeightedPolicy {
  double probability = 0;
  DeterministicPolicy choices;
};

/// The mixtures that a search has found: with the largest least margin, and with the largest
/// reward.
struct SolveLeads {
  std::vector<WeightedPolicy> safest;
  std::vector<WeightedPolicy> best;
};

struct SolveOptions {
  SolveMethod method = SolveMethod::automatic;
  Budget budget;
  /// Verifies the answer in rationals, and gives it as fractions too.
  bool exact = false;
  /// Asks for a NearOptimum with this gap, in the objective's units. 0 takes kUsualNearness.
  std::optional<double> within;
  /// Checks in fractions, and keeps the witness for a certificate.
  bool keeps_witness = false;
  /// Divides no margin by its own size, so that the Slater margin is in the user's units.
  bool keeps_units = false;
  /// Of a problem with the same states and actions. They change only the time that it takes.
  SolveLeads leads = {};
};

/// Whether a stationary policy reaches the optimum from the start.
enum class StationaryOptimum { found, none, unknown };
std::string_view to_string(StationaryOptimum answer);

/// A stationary policy with one recurrent class, so that it meets the bounds on a single
/// trajectory.
struct NearOptimum {
  Policy policy;
  double reward = 0;
  std::vector<double> constraint_values;
  /// Its distance from the optimum.
  double gap = 0;
};

/// A solution's numbers as reduced fractions, such as "25/4".
struct ExactSolution {
  std::string optimal_reward;
  /// By choice; empty when no stationary policy was found.
  std::vector<std::string> policy;
  /// The chance of each part of the mixture.
  std::vector<std::string> mixture;
  std::vector<std::string> constraint_values;
  std::vector<std::string> multipliers;
  std::optional<std::string> slater_margin;
};

/// The constrained optimum, in the user's units.
struct Solution {
  /// Only the checker can make this, and so a Solution.
  Verified proof;
  double optimal_reward = 0;
  /// Both the optimum and `optimal_reward` lie in it.
  std::array<double, 2> optimum_interval{};
  /// By how much the policy may miss each bound. They are 0 unless a bound is at the very edge of
  /// reach, and fractions are beyond the budget.
  std::vector<double> possible_misses;
  /// Set when a stationary policy was found that reaches the optimum, feasibly, from the start.
  std::optional<Policy> policy;
  /// Otherwise: the policies to choose among, once, at the start.
  std::vector<WeightedPolicy> mixture;
  std::vector<double> constraint_values;
  /// What the optimum gains for each unit by which a bound is relaxed.
  std::vector<double> multipliers;
  /// In scaled units; none without constraints.
  std::optional<double> slater_margin;
  /// The length of the interval.
  double duality_gap = 0;
  /// The algorithm, the linear solver and the arithmetic that gave the answer.
  std::string method;
  StationaryOptimum stationary_optimum = StationaryOptimum::found;
  /// When it was asked for, there is no `policy`, the model communicates and the Slater margin is
  /// positive.
  std::optional<NearOptimum> near_optimum;
  /// When it was asked for.
  std::optional<ExactSolution> exact;
  /// For the solve of a problem like this one.
  SolveLeads leads;
  /// It has several recurrent classes with different ratios. The answer is then the ratio of the
  /// expected averages, which no one run need reach.
  bool ratio_is_ambiguous = false;
  /// False when the proof is of a mixture, and `policy` was only evaluated to earn the same.
  bool proves_policy = true;
  /// When it was asked for.
  std::shared_ptr<const Witness<Rational>> witness;
};

/// Throws InfeasibleError with how far the bounds must be relaxed, or NumericalError with the best
/// interval and the reason why each strategy failed.
Solution solve(const Problem& problem, const SolveOptions& options = {},
               const Control& control = {});

/// The same, but bounds that cannot be met are first relaxed, each by the same scaled amount, until
/// they can. `slater_margin` is then negative.
Solution solve_nearest_feasible(const Problem& problem, const Control& control = {});

/// By how much the policy may miss which bounds. None when it is proved to meet them.
std::optional<std::string> miss_warning(const Problem& problem, const Solution& solution);

/// The long-run frequency of each choice under the solution.
std::vector<double> occupancy_of(const Problem& problem, const Solution& solution,
                                 const Budget& budget = {});

/// The occupancy LP in CPLEX's LP format, in the user's units and at full precision.
std::string occupancy_lp_text(const Problem& problem);

}  // namespace unichain
