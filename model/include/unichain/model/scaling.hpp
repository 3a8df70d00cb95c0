#pragma once

#include <span>
#include <vector>

#include "unichain/model/problem.hpp"

namespace unichain {

/// The share of the values in use by which an average may miss its bound, and still meet it.
inline constexpr double kMarginTolerance = 1e-12;

struct Range {
  double low = 0;
  double high = 0;
};

Range range_of(std::span<const double> values);

/// From the user's units to the learner's: scaled = (value − offset) / scale.
/// The scale is negative for a minimised objective and for an `at_most` constraint.
struct SignalMap {
  double offset = 0;
  double scale = 1;

  double to_scaled(double value) const { return (value - offset) / scale; }
  double to_user(double scaled) const { return offset + scaled * scale; }
};

/// Maps the worst value to 0 and the best to 1. A constant maps to 0.
SignalMap objective_map(Range range, Sense sense);

/// Maps a value to its margin over the largest margin in magnitude, so zero stays at zero.
SignalMap margin_map(Range range, Relation relation, double bound);

/// Signal 0 is the objective, and signal i the i-th constraint's, here and throughout.
const Signal& signal_of(const Problem& problem, std::size_t index);

/// One for each signal.
std::vector<SignalMap> signal_maps(const Problem& problem);

/// Per choice: the reward, to be maximised, then each margin, to be kept ≥ 0.
std::vector<std::vector<double>> scaled_signals(const Problem& problem);

/// The same as a learner sees them: the reward in [0, 1], and each margin in [−1, 1]. They differ
/// only in the penalties beyond a signal's `worst_shown`.
std::vector<std::vector<double>> shown_signals(const Problem& problem);

/// With each signal's `worst_shown` in place of the values beyond it.
Problem as_shown(Problem problem);

/// How far an average may miss the bound, when the values behind it lie at a mean distance of
/// `size` from the bound. It includes the rounding of the bound itself.
double margin_tolerance(double bound, double size);

/// For a value whose policy is not known, so that `size` is taken as the least that it could be.
bool is_met(const Constraint& constraint, double value);

}  // namespace unichain
