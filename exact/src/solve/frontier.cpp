#include "unichain/exact/frontier.hpp"

#include <algorithm>

#include "pricing/numbers.hpp"
#include "ratios/ratios.hpp"
#include "solve/tolerances.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

/// In the solver's units.
struct TradeOff {
  double margin = 0;
  double reward = 0;
  /// Of the values behind each.
  double margin_size = 0;
  double reward_size = 0;
  std::shared_ptr<const Solution> solution;
};

/// Maximises weighted sums of the reward and one margin, under the other constraints.
class TradeOffOracle {
 public:
  TradeOffOracle(const Problem& problem, std::size_t index, const Budget& budget,
                 const Control& control)
      : problem_(problem),
        signal_(index + 1),
        numbers_(problem, nullptr),
        others_(problem),
        budget_(budget),
        control_(control) {
    others_.constraints.erase(others_.constraints.begin() + static_cast<std::ptrdiff_t>(index));
    others_.sense = Sense::maximize;
  }

  TradeOff best(double reward_weight, double margin_weight) {
    budget_.require("the frontier", 1e7 * static_cast<double>(++calls_) / 2, 0);
    for (std::size_t choice = 0; choice < others_.objective.values.size(); ++choice) {
      others_.objective.values[choice] = reward_weight * numbers_.signals[0][choice] +
                                         margin_weight * numbers_.signals[signal_][choice];
    }
    const Solution solution = solve(others_, {.budget = budget_}, control_);
    const std::vector<Average> averages =
        solution.policy ? measure_averages(problem_, *solution.policy, budget_)
                        : measure_averages(problem_, solution.mixture, budget_);
    TradeOff point{.margin = averages[signal_].excess / numbers_.units[signal_],
                   .reward = averages[0].excess / numbers_.units[0],
                   .margin_size = averages[signal_].size / std::abs(numbers_.units[signal_]),
                   .reward_size = averages[0].size};
    if (calls_ * problem_.model->choice_count() < kMostFrontierEntries)
      point.solution = std::make_shared<const Solution>(solution);
    return point;
  }

  FrontierPoint in_user_units(const TradeOff& point) const {
    const Solution kept = point.solution ? *point.solution : Solution();
    return {numbers_.origins[signal_] + point.margin * numbers_.units[signal_],
            numbers_.origins[0] + point.reward * numbers_.units[0], kept.policy, kept.mixture};
  }

 private:
  const Problem& problem_;
  std::size_t signal_;
  Numbers<double> numbers_;
  Problem others_;
  Budget budget_;
  const Control& control_;
  std::size_t calls_ = 0;
};

/// The unit normal, in the 1-norm, of the chord from a safer point to a better-paid one.
TradeOff chord_normal(const TradeOff& safer, const TradeOff& richer) {
  const double margin = std::max(0.0, richer.reward - safer.reward);
  const double reward = std::max(0.0, safer.margin - richer.margin);
  return margin + reward > 0 ? TradeOff{margin / (margin + reward), reward / (margin + reward)}
                             : TradeOff{};
}

bool lies_beyond(const TradeOff& point, const TradeOff& safer, const TradeOff& richer) {
  const TradeOff normal = chord_normal(safer, richer);
  // Measured from the nearer end, since the other may be an outlier.
  const auto size_with = [&](const TradeOff& end) {
    return normal.margin * (point.margin_size + end.margin_size) +
           normal.reward * (point.reward_size + end.reward_size);
  };
  const TradeOff& end = size_with(safer) < size_with(richer) ? safer : richer;
  return normal.margin * (point.margin - end.margin) + normal.reward * (point.reward - end.reward) >
         kCornerShare * size_with(end);
}

}  // namespace

bool is_polygonal_frontier(const Problem& problem, std::size_t constraint) {
  return ratios::proportion_of_denominators(problem, constraint).has_value();
}

// Between two known points, the best answer to their chord's normal is a new point or proves that
// the chord is a piece of the frontier.
std::vector<FrontierPoint> frontier(const Problem& problem, std::string_view constraint,
                                    const Budget& budget, const Control& control) {
  std::vector<std::string> names;
  for (const Constraint& known : problem.constraints) names.push_back(known.signal.name);
  const std::size_t index = std::ranges::find(names, constraint) - names.begin();
  if (index == names.size())
    throw InputError(unknown_name_message("constraint", constraint, names));

  if (problem.discount) return frontier(without_discount(problem), constraint, budget, control);
  if (problem.per || problem.constraints[index].per)
    return ratios::frontier(problem, index, budget, control);
  if (has_ratio(problem)) return frontier(with_linear_bounds(problem), constraint, budget, control);

  TradeOffOracle oracle(problem, index, budget, control);
  std::vector<TradeOff> corners{oracle.best(0, 1)};
  std::vector<TradeOff> pending{oracle.best(1, 0)};
  while (!pending.empty()) {
    const TradeOff normal = chord_normal(corners.back(), pending.back());
    const TradeOff found = oracle.best(normal.reward, normal.margin);
    if (lies_beyond(found, corners.back(), pending.back())) {
      pending.push_back(found);
      continue;
    }
    if (corners.size() > 1 &&
        !lies_beyond(corners.back(), corners[corners.size() - 2], pending.back()))
      corners.pop_back();
    corners.push_back(pending.back());
    pending.pop_back();
  }
  // Each end was found for one aim alone, so its neighbour may be as good in it and better in the
  // other.
  if (corners.size() > 1 &&
      corners[0].margin - corners[1].margin <= kTieShare * corners[1].margin_size)
    corners.erase(corners.begin());
  if (corners.size() > 1 && corners.back().reward - corners[corners.size() - 2].reward <=
                                kTieShare * corners.back().reward_size)
    corners.pop_back();
  std::vector<FrontierPoint> points;
  points.reserve(corners.size());
  for (const TradeOff& corner : corners) points.push_back(oracle.in_user_units(corner));
  return points;
}

}  // namespace unichain
