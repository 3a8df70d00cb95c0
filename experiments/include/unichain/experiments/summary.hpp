#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "unichain/experiments/results.hpp"
#include "unichain/experiments/statistics.hpp"

namespace unichain {

/// A figure of a cell, from one value for each seed. Summaries, panels and tables all show these.
struct Measure {
  enum class Best {
    lowest,
    /// All that are not positive are as good.
    least_positive,
    /// Highest or lowest, as the model's objective is maximised or minimised.
    by_sense,
  };

  std::string key;
  std::string name;
  /// Empty unless every run has the figure.
  std::function<Sampled(const CellResults&, std::size_t constraint)> by_seed;
  /// A sum over the run, which may be divided by T.
  bool is_sum = true;
  bool is_by_constraint = false;
  Best best = Best::lowest;
  /// A share of the seeds, which has no interval and ranks nothing.
  bool is_share = false;
  /// With more constraints than this it adds unlike units, and has no rank and no slope.
  std::size_t most_ranked_constraints = SIZE_MAX;
};

const std::vector<Measure>& measures();
/// Null when there is none.
const Measure* find_measure(std::string_view key);
/// In the user's units, but for the peak and the scaled excess.
std::optional<Estimate> measured(std::string_view key, const CellResults& cell,
                                 std::size_t constraint = 0, bool per_step = false);

/// The regret, and then each violation.
std::vector<double> observed_sums(const RunResult& run);
/// The same for each step and in scaled units, between two shares of the run.
std::vector<double> scaled_rates(const ModelRecord& model, const RunResult& run, double from,
                                 double to);
/// The scaled excess per step of their last quarter, or of the whole if that is less: a learner may
/// end by paying back what it gained earlier.
double lasting_excess(const ModelRecord& model, std::span<const RunResult> runs);
/// The lasting excess beyond which so many steps end far from the optimum, and not by chance.
double far_excess(double steps);

/// Each measure that the seeds determine, as an estimate or a list of one for each constraint, and
/// `regret_quantiles`. The cell must have a run.
Record summary_of(const CellResults& cell);
inline constexpr std::array kSummaryQuantiles{0.05, 0.25, 0.5, 0.75, 0.95};

/// The cells with runs that share a key, in the order of the first of each.
using CellGroup = std::vector<const CellResults*>;
std::vector<CellGroup> group_cells(const CellGroup& cells,
                                   const std::function<std::string(const CellResults&)>& key);
CellGroup cells_with_runs(const Results& results);
std::vector<CellGroup> group_by_model(const CellGroup& cells);
/// Each group is one learner on one model, by ascending horizon.
std::vector<CellGroup> group_by_learner(const CellGroup& cells);

/// Slopes against ln T. Each is missing unless its mean lies above 0, beyond noise, at every
/// horizon.
struct Exponents {
  std::optional<Estimate> excess;
  std::optional<Estimate> regret;
  std::vector<std::optional<Estimate>> violation;
  std::optional<Estimate> peak;
  /// Whether `regret` and `violation` are fitted to the pseudo-regret and the pseudo-violation.
  bool noise_free = false;
};

/// Of one group from group_by_learner().
Exponents exponents_of(const CellGroup& horizons);
Record record_of(const Exponents& exponents);

struct ExponentMeasure {
  const char* key;
  const char* name;
};
inline constexpr std::array<ExponentMeasure, 4> kExponentMeasures{
    {{"exponent", "Exponent"},
     {"regret_exponent", "Regret's exponent"},
     {"violation_exponent", "Violation's exponent"},
     {"peak_exponent", "Peak's exponent"}}};
/// Null when there is none.
const ExponentMeasure* find_exponent(std::string_view key);
/// One of them, by seed. The first is that of the scaled excess.
Sampled exponent_of(const CellGroup& horizons, std::string_view key = "exponent",
                    std::size_t constraint = 0);

/// One learner at one horizon, over all the models with an optimum: its scaled excess per step.
struct Standing {
  std::size_t models = 0;
  double median = 0;
  double worst = 0;
  const CellResults* worst_cell = nullptr;
};

/// Of the learners that ran on at least three models, the best median first.
std::vector<Standing> standings_of(CellGroup cells);

/// Groups from group_by_learner(), the least scaled excess per step at the longest horizon first.
std::vector<CellGroup> ranked_by_scaled_excess(std::vector<CellGroup> learners);

/// The mean of a constraint's signal, from its violation per step.
double constraint_value(const SignalInfo& signal, double violation);

/// For reading: the main figures, and then the other tables that have rows. Learners are
/// ranked by scaled excess. With one model, each constraint has its own columns.
std::vector<DataTable> summary_tables(const CellGroup& cells);
/// Of standings_of(). It may have no rows.
DataTable overall_table(const CellGroup& cells);

}  // namespace unichain
