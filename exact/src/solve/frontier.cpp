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

bool is_polygonal_frontier(const Problem& problem, std::size_t constraint) {
  const Signal one{"1", std::vector<double>(problem.model->choice_count(), 1)};
  const std::vector<double> own = problem.constraints.at(constraint).per.value_or(one).values;
  const std::vector<double> common = problem.per.value_or(one).values;
  const double proportion = std::ranges::max(own) / std::ranges::max(common);
  return std::ranges::equal(
      own, common, [&](double a, double b) { return std::abs(a - proportion * b) <= 1e-15 * a; });
}

/// A point, mirrored so that the frontier rises to the right, with a line that lies above it all.
struct Tangent {
  double x = 0;
  double y = 0;
  double slope = 0;
  FrontierPoint point;
  SolveLeads leads;
  /// How many points were solved before it.
  std::size_t age = 0;
  /// On a curve: how far it is likely to lie from the chord to the next point.
  double bend = HUGE_VAL;

  double noise() const {
    return kCornerShare * std::abs(y) + point.optimum_interval[1] - point.optimum_interval[0];
  }
};

/// Each point is the checked optimum at its bound. A frontier that is not curved is concave, so it
/// lies above each chord and below each tangent.
class FrontierTracer {
 public:
  FrontierTracer(const Problem& problem, std::size_t index, const Budget& budget,
                 const Control& control)
      : problem_(problem),
        index_(index),
        budget_(budget),
        control_(control),
        others_(problem),
        is_curved_(!is_polygonal_frontier(problem, index)) {
    others_.constraints.erase(others_.constraints.begin() + static_cast<std::ptrdiff_t>(index));
  }

  Frontier run(std::size_t most_points, const SolveLeads& leads) {
    add_ends(leads);
    while (points_.size() < most_points && split_widest())
      control_.report("frontier",
                      static_cast<double>(points_.size()) / static_cast<double>(most_points));
    // A corner takes two solves, so a frontier whose corners are few may need more to be listed.
    while (points_.size() < 2 * most_points && may_have_few_corners() && split_widest()) {
    }
    Frontier found{.is_curved = is_curved_};
    std::vector<Tangent> kept = without_needless(points_);
    found.is_complete =
        !is_curved_ && closed_segments() + 1 == points_.size() && kept.size() <= most_points;
    if (!found.is_complete) {
      std::erase_if(points_, [&](const Tangent& one) { return one.age >= most_points; });
      kept = without_needless(points_);
    }
    for (std::size_t i = 0; i < points_.size(); ++i)
      found.error = std::max(
          found.error, 3 * points_[i].noise() + (i + 1 < points_.size() ? error_after(i) : 0));
    for (Tangent& tangent : kept) found.points.push_back(std::move(tangent.point));
    return found;
  }

 private:
  const Constraint& bounded() const { return problem_.constraints[index_]; }
  int loosening() const { return bounded().relation == Relation::at_most ? 1 : -1; }

  Solution solved(const Problem& problem, SolveLeads leads) const {
    return solve(problem, {.budget = budget_, .leads = std::move(leads)}, {.stop = control_.stop});
  }

  void add_ends(const SolveLeads& leads) {
    Problem safest = others_;
    safest.objective = bounded().signal;
    safest.per = bounded().per;
    safest.sense = loosening() > 0 ? Sense::minimize : Sense::maximize;
    const Solution edge = solved(safest, {leads.safest});
    const Rational within = loosening() > 0 ? edge.proof->high : -edge.proof->low;
    const double nearest = nearest_double(within);
    points_.push_back(
        at(shortest_decimal(nearest) >= within ? nearest : std::nextafter(nearest, HUGE_VAL),
           {edge.leads.best, edge.leads.best}));

    const Solution free = solved(others_, leads);
    const double value = ratios_under(without_discount(problem_), free, budget_)[index_ + 1];
    if (std::isnan(value))
      throw InputError("the frontier has no end, since without its bound the optimum leaves " +
                       in_quotes(bounded().signal.name) + " with no value");
    if (loosening() * value <= points_[0].x) return;
    points_.push_back(at(loosening() * value, {leads.safest, free.leads.best}));
    points_.back().slope = 0;
  }

  Tangent at(double x, SolveLeads leads) const {
    Problem moved = problem_;
    Constraint& constraint = moved.constraints[index_];
    constraint.bound = loosening() * x + 0.0;
    constraint.written_bound.clear();
    Solution solution = solved(moved, std::move(leads));
    FrontierPoint point{constraint.bound, solution.optimal_reward, solution.optimum_interval,
                        std::ranges::max(solution.possible_misses)};
    const bool has_room = points_.size() * problem_.model->choice_count() < kMostFrontierEntries;
    if (has_room) {
      point.policy = std::move(solution.policy);
      point.mixture = std::move(solution.mixture);
    }
    return {x,
            (problem_.sense == Sense::maximize ? 1 : -1) * solution.optimal_reward,
            solution.multipliers[index_],
            std::move(point),
            has_room ? std::move(solution.leads) : SolveLeads(),
            points_.size()};
  }

  /// Measured from the end nearer in value, since the other may be an outlier.
  static double height_above_chord(double x, double y, const Tangent& from, const Tangent& to) {
    const Tangent& end = std::abs(y - from.y) < std::abs(y - to.y) ? from : to;
    const double slope = (to.y - from.y) / (to.x - from.x);
    const double height = y - end.y - slope * (x - end.x);
    return height > 2 * end.noise() + kCornerShare * (std::abs(y) + std::abs(slope * x)) ? height
                                                                                         : 0;
  }

  /// Where the tangents of a point and the next cross lies a corner, or a point with a new tangent.
  double crossing_after(std::size_t i) const {
    const Tangent& from = points_[i];
    const Tangent& to = points_[i + 1];
    return from.x + (to.y - from.y - to.slope * (to.x - from.x)) / (from.slope - to.slope);
  }

  /// Of the chord from a point to the next. Of a curve it is known only that it never falls.
  double error_after(std::size_t i) const {
    const Tangent& from = points_[i];
    const Tangent& to = points_[i + 1];
    if (is_curved_) return to.y - from.y > to.noise() ? to.y - from.y : 0;
    const double x = crossing_after(i);
    return from.x < x && x < to.x ? height_above_chord(x, to.y - to.slope * (to.x - x), from, to)
                                  : 0;
  }

  std::size_t closed_segments() const {
    std::size_t closed = 0;
    for (std::size_t i = 0; i + 1 < points_.size(); ++i) closed += error_after(i) == 0 ? 1 : 0;
    return closed;
  }

  bool may_have_few_corners() const {
    return !is_curved_ && (problem_.model->transition_count() <= kMostRecheckedTransitions ||
                           6 * closed_segments() >= points_.size());
  }

  /// Adds a point, from its neighbours' solutions, where the chord may be furthest off.
  bool split_widest() {
    std::vector<double> doubts;
    for (std::size_t i = 0; i + 1 < points_.size(); ++i)
      doubts.push_back(std::min(error_after(i), points_[i].bend));
    if (doubts.empty() || std::ranges::max(doubts) == 0) return false;
    const auto i = static_cast<std::size_t>(std::ranges::max_element(doubts) - doubts.begin());
    Tangent& from = points_[i];
    const Tangent& to = points_[i + 1];
    SolveLeads leads = from.leads;
    leads.safest.insert(leads.safest.end(), to.leads.safest.begin(), to.leads.safest.end());
    leads.best.insert(leads.best.end(), to.leads.best.begin(), to.leads.best.end());
    Tangent middle =
        at(is_curved_ ? std::midpoint(from.x, to.x) : crossing_after(i), std::move(leads));
    // Halving a smooth arc quarters its bend. The second term keeps an S from passing for a line.
    if (is_curved_)
      from.bend = middle.bend = std::abs(middle.y - std::midpoint(from.y, to.y)) / 4 +
                                std::pow(to.x - from.x, 2) /
                                    std::pow(points_.back().x - points_[0].x, 2) *
                                    (points_.back().y - points_[0].y) / 100;
    points_.insert(points_.begin() + static_cast<std::ptrdiff_t>(i + 1), std::move(middle));
    return true;
  }

  /// Those on a straight line, and those past the first bound that costs nothing.
  std::vector<Tangent> without_needless(const std::vector<Tangent>& all) const {
    std::vector<Tangent> kept;
    for (const Tangent& next : all) {
      while (!is_curved_ && kept.size() > 1 &&
             height_above_chord(kept.back().x, kept.back().y, kept.end()[-2], next) == 0)
        kept.pop_back();
      kept.push_back(next);
    }
    while (kept.size() > 1 && kept.back().y - kept.end()[-2].y <= kept.back().noise())
      kept.pop_back();
    return kept;
  }

  const Problem& problem_;
  std::size_t index_;
  const Budget& budget_;
  const Control& control_;
  Problem others_;
  bool is_curved_;
  /// From left to right.
  std::vector<Tangent> points_;
};

}  // namespace

Frontier frontier(const Problem& problem, std::string_view constraint, std::size_t most_points,
                  const Budget& budget, const Control& control, const SolveLeads& leads) {
  std::vector<std::string> names;
  for (const Constraint& known : problem.constraints) names.push_back(known.signal.name);
  const std::size_t index = std::ranges::find(names, constraint) - names.begin();
  if (index == names.size())
    throw InputError(unknown_name_message("constraint", constraint, names));
  return FrontierTracer(problem, index, budget, control).run(most_points, leads);
}

}  // namespace unichain
