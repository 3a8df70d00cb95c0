#include "unichain/exact/frontier.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "solve/tolerances.hpp"
#include "table/criteria.hpp"
#include "unichain/model/transforms.hpp"
#include "unichain/support/text.hpp"
#include "unichain/verify/checker.hpp"

namespace unichain {
namespace {

/// A curved frontier is sampled until its chords miss it by less than this share of its rise.
constexpr double kChordShare = 1e-4;
constexpr int kMostHalvings = 14;
constexpr int kLeastHalvings = 2;

/// A point, mirrored so that the frontier rises to the right, with a line that lies above it all.
struct Tangent {
  double x = 0;
  double y = 0;
  double slope = 0;
  FrontierPoint point;

  double noise() const {
    return kCornerShare * std::abs(y) + point.optimum_interval[1] - point.optimum_interval[0];
  }
};

/// Each point is the checked optimum at its bound.
class FrontierTracer {
 public:
  FrontierTracer(const Problem& problem, std::size_t index, const Budget& budget,
                 const Control& control)
      : problem_(problem), index_(index), budget_(budget), control_(control), others_(problem) {
    others_.constraints.erase(others_.constraints.begin() + static_cast<std::ptrdiff_t>(index));
  }

  std::vector<FrontierPoint> run() {
    const Tangent first = tightest();
    const double free = loosening() * value_without_bound();
    points_ = {first};
    if (free > first.x) {
      Tangent last = at(free);
      last.slope = 0;
      rise_ = last.y - first.y;
      if (is_polygonal_frontier(problem_, index_)) {
        add_corners(first, last);
      } else if (rise_ > last.noise()) {
        add_samples(first, last, 0);
      }
    }
    // Past the first bound that costs nothing, it is level.
    while (points_.size() > 1 && points_.back().y - points_.end()[-2].y <= points_.back().noise())
      points_.pop_back();
    std::vector<FrontierPoint> found;
    for (Tangent& tangent : points_) found.push_back(std::move(tangent.point));
    return found;
  }

 private:
  const Constraint& bounded() const { return problem_.constraints[index_]; }
  int loosening() const { return bounded().relation == Relation::at_most ? 1 : -1; }

  Solution solved(const Problem& problem) {
    budget_.require("the frontier", 1e7 * static_cast<double>(++solves_) / 2, 0);
    return solve(problem, {.budget = budget_}, control_);
  }

  Tangent tightest() {
    Problem safest = others_;
    safest.objective = bounded().signal;
    safest.per = bounded().per;
    safest.sense = loosening() > 0 ? Sense::minimize : Sense::maximize;
    const Verified edge = solved(safest).proof;
    const Rational within = loosening() > 0 ? edge->high : -edge->low;
    const double nearest = nearest_double(within);
    return at(shortest_decimal(nearest) >= within ? nearest : std::nextafter(nearest, HUGE_VAL));
  }

  double value_without_bound() {
    const double value =
        ratios_under(without_discount(problem_), solved(others_), budget_)[index_ + 1];
    if (std::isnan(value))
      throw InputError("the frontier has no end, since without its bound the optimum leaves " +
                       in_quotes(bounded().signal.name) + " with no value");
    return value;
  }

  Tangent at(double x) {
    Problem moved = problem_;
    Constraint& constraint = moved.constraints[index_];
    constraint.bound = loosening() * x + 0.0;
    constraint.written_bound.clear();
    Solution solution = solved(moved);
    FrontierPoint point{constraint.bound, solution.optimal_reward, solution.optimum_interval,
                        std::ranges::max(solution.possible_misses)};
    if (solves_ * problem_.model->choice_count() < kMostFrontierEntries) {
      point.policy = std::move(solution.policy);
      point.mixture = std::move(solution.mixture);
    }
    return {x, (problem_.sense == Sense::maximize ? 1 : -1) * solution.optimal_reward,
            solution.multipliers[index_], std::move(point)};
  }

  /// Measured from the end nearer in value, since the other may be an outlier.
  static bool is_above_chord(double x, double y, const Tangent& from, const Tangent& to) {
    const Tangent& end = std::abs(y - from.y) < std::abs(y - to.y) ? from : to;
    const double slope = (to.y - from.y) / (to.x - from.x);
    return y - end.y - slope * (x - end.x) >
           2 * end.noise() + kCornerShare * (std::abs(y) + std::abs(slope * x));
  }

  /// Where two tangents cross lies a corner, or a point with a new tangent.
  void add_corners(const Tangent& from, const Tangent& to) {
    const double x =
        from.x + (to.y - from.y - to.slope * (to.x - from.x)) / (from.slope - to.slope);
    if (from.x < x && x < to.x && is_above_chord(x, to.y - to.slope * (to.x - x), from, to)) {
      const Tangent middle = at(x);
      add_corners(from, middle);
      return add_corners(middle, to);
    }
    while (points_.size() > 1 &&
           !is_above_chord(points_.back().x, points_.back().y, points_.end()[-2], to))
      points_.pop_back();
    points_.push_back(to);
  }

  void add_samples(const Tangent& from, const Tangent& to, int halvings) {
    const Tangent middle = at(std::midpoint(from.x, to.x));
    const double lead = std::abs(middle.y - std::midpoint(from.y, to.y));
    if (halvings >= kLeastHalvings &&
        (halvings == kMostHalvings || lead <= kChordShare * rise_ / 2))
      return points_.push_back(to);
    add_samples(from, middle, halvings + 1);
    add_samples(middle, to, halvings + 1);
  }

  const Problem& problem_;
  std::size_t index_;
  const Budget& budget_;
  const Control& control_;
  Problem others_;
  std::vector<Tangent> points_;
  double rise_ = 0;
  std::size_t solves_ = 0;
};

}  // namespace

bool is_polygonal_frontier(const Problem& problem, std::size_t constraint) {
  const Signal one{"1", std::vector<double>(problem.model->choice_count(), 1)};
  const std::vector<double> own = problem.constraints.at(constraint).per.value_or(one).values;
  const std::vector<double> common = problem.per.value_or(one).values;
  const double proportion = std::ranges::max(own) / std::ranges::max(common);
  return std::ranges::equal(
      own, common, [&](double a, double b) { return std::abs(a - proportion * b) <= 1e-15 * a; });
}

std::vector<FrontierPoint> frontier(const Problem& problem, std::string_view constraint,
                                    const Budget& budget, const Control& control) {
  std::vector<std::string> names;
  for (const Constraint& known : problem.constraints) names.push_back(known.signal.name);
  const std::size_t index = std::ranges::find(names, constraint) - names.begin();
  if (index == names.size())
    throw InputError(unknown_name_message("constraint", constraint, names));
  return FrontierTracer(problem, index, budget, control).run();
}

}  // namespace unichain
