#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "ratios/ratios.hpp"
#include "unichain/support/text.hpp"

namespace unichain::ratios {
namespace {

/// A probe asks for this share of the ratio's terms more than the best so far. It is the gap, and
/// may be widened up to kGapTolerance.
constexpr double kProbeShare = 1e-11;
/// Dinkelbach's iteration is Newton's, and takes some tens of rounds at worst.
constexpr int kMostProbes = 500;

struct Point {
  Solution solution;
  std::vector<Parts> parts;

  Rational ratio() const { return parts[0].top / parts[0].bottom; }
};

class RatioSolver {
 public:
  RatioSolver(const Problem& problem, const SolveOptions& options, const Control& control)
      : problem_(problem),
        options_(options),
        control_(control),
        linear_(with_linear_bounds(problem)),
        sign_(problem.sense == Sense::maximize ? 1 : -1) {
    options_.within.reset();
    linear_.per.reset();
  }

  /// None when doubles cannot certify it.
  std::optional<Solution> run() {
    std::optional<Point> best = optimum();
    if (!best) return std::nullopt;
    if (std::ranges::any_of(best->parts, [](const Parts& one) { return one.bottom <= 0; })) {
      const Solution unrestricted = best->solution;
      require_denominators(*best);
      best = optimum();
      if (!best) return std::nullopt;
      // The added bounds cost nothing, so the first multipliers stand.
      take_multipliers(unrestricted, best->solution);
    }
    return in_users_terms(std::move(*best));
  }

 private:
  Point maximum_of(const Signal& signal, Problem under) const {
    under.objective = signal;
    under.sense = Sense::maximize;
    return measured(unichain::solve(under, options_, control_));
  }

  Point measured(Solution solution) const {
    std::vector<Parts> parts = parts_under(problem_, solution, options_.budget);
    return {std::move(solution), std::move(parts)};
  }

  /// More than a bound's tolerance could have bought.
  static bool is_positive(const Solution& solution) {
    return solution.exact ? written_fraction(solution.exact->optimal_reward) > 0
                          : solution.optimal_reward > 2 * solution.duality_gap;
  }

  Point with_positive(const Signal& denominator) const {
    Point point = maximum_of(denominator, linear_);
    if (is_positive(point.solution)) return point;
    throw InfeasibleError(fmt::format(
        "the denominator {} has a long-run average of 0 under every policy{}",
        in_quotes(denominator.name), linear_.constraints.empty() ? "" : " that meets the bounds"));
  }

  /// Its long-run average is positive just when the objective is better than `level`.
  Signal lead_over(const Rational& level) const {
    const Signal one{"1", std::vector<double>(problem_.model->choice_count(), 1)};
    return weighted_sum(
        problem_.model, "lead",
        {{sign_, problem_.objective}, {-sign_ * level, problem_.per.value_or(one)}});
  }

  /// The mean magnitude of the objective's terms, for each unit of the denominator.
  double size_of_terms(const Point& point) const {
    Problem magnitudes{problem_.model, problem_.objective, Sense::maximize, {}, problem_.initial};
    for (double& value : magnitudes.objective.values) value = std::abs(value);
    Solution rounded = point.solution;
    rounded.exact.reset();
    return nearest_double(parts_under(magnitudes, rounded, options_.budget)[0].top /
                          point.parts[0].bottom);
  }

  static void take_multipliers(const Solution& from, Solution& to) {
    to.multipliers = from.multipliers;
    to.slater_margin = from.slater_margin;
    if (!from.exact || !to.exact) return;
    to.exact->multipliers = from.exact->multipliers;
    to.exact->slater_margin = from.exact->slater_margin;
  }

  /// A probe that finds no lead proves that no policy has a better ratio than its level, however
  /// small its denominator.
  std::optional<Point> optimum() const {
    if (!problem_.per) return measured(unichain::solve(linear_, options_, control_));
    Point best = with_positive(*problem_.per);
    double share = options_.exact ? 0 : kProbeShare;
    for (int round = 0; round < kMostProbes && share <= kGapTolerance; ++round) {
      const double gap = share > 0 ? share * size_of_terms(best) : 0;
      Point probe = maximum_of(lead_over(best.ratio() + sign_ * Rational(gap)), linear_);
      const Solution& found = probe.solution;
      if (is_positive(found)) {
        if (probe.parts[0].bottom == 0) refuse_as_unbounded();
        best = std::move(probe);
      } else if (options_.exact || found.optimal_reward + found.duality_gap <= 0) {
        take_multipliers(found, best.solution);
        if (probe.parts[0].bottom * 2 > best.parts[0].bottom &&
            sign_ * (probe.ratio() - best.ratio()) >= 0)
          best = std::move(probe);
        best.solution.duality_gap = gap;
        return best;
      } else {
        share *= 9;
      }
    }
    return std::nullopt;
  }

  [[noreturn]] void refuse_as_unbounded() const {
    throw InputError(
        fmt::format("the ratio is unbounded: a policy can go on {} {} in a loop where {} stays 0",
                    sign_ > 0 ? "gaining" : "losing", in_quotes(problem_.objective.name),
                    in_quotes(problem_.per.value().name)));
  }

  /// Adds bounds that keep every denominator positive, and that some optimum meets.
  void require_denominators(const Point& optimum) {
    Problem among_optima = linear_;
    among_optima.constraints.push_back({lead_over(optimum.ratio())});
    const std::size_t count = optimum.parts.size();
    for (std::size_t g = 0; g < count; ++g) {
      const std::optional<Signal>& denominator = denominator_of(problem_, g);
      if (!denominator) continue;
      const Solution most = maximum_of(*denominator, among_optima).solution;
      if (!is_positive(most) ||
          most.optimal_reward < kGapTolerance * std::ranges::max(denominator->values)) {
        with_positive(*denominator);
        throw InputError(
            fmt::format("no policy attains the optimum: {:.12g} is approached only as the "
                        "denominator {} goes to "
                        "0; keep it away from 0 with a constraint",
                        nearest_double(optimum.ratio()), in_quotes(denominator->name)));
      }
      linear_.constraints.push_back(
          {weighted_sum(problem_.model, fmt::format("denominator {}", g), {{1, *denominator}}),
           Relation::at_least, most.optimal_reward / static_cast<double>(2 * count)});
    }
  }

  Solution in_users_terms(Point point) const {
    Solution& solution = point.solution;
    const std::size_t count = problem_.constraints.size();
    std::vector<Rational> values;
    std::vector<Rational> multipliers;
    for (std::size_t k = 0; k < count; ++k) {
      const Parts& own = point.parts[k + 1];
      const Rational linear = solution.exact ? written_fraction(solution.exact->multipliers[k])
                                             : Rational(solution.multipliers[k]);
      values.push_back(own.top / own.bottom);
      multipliers.push_back(linear * own.bottom / point.parts[0].bottom);
    }
    solution.optimal_reward = nearest_double(point.ratio());
    solution.constraint_values.resize(count);
    solution.multipliers.resize(count);
    std::ranges::transform(values, solution.constraint_values.begin(), nearest_double);
    std::ranges::transform(multipliers, solution.multipliers.begin(), nearest_double);
    if (solution.exact) {
      solution.exact->optimal_reward = point.ratio().str();
      solution.exact->constraint_values = fractions_of(values);
      solution.exact->multipliers = fractions_of(multipliers);
      solution.duality_gap = 0x1p-52 * std::abs(solution.optimal_reward);
    }
    if (problem_.per) solution.method = "Dinkelbach's iteration on " + solution.method;
    solution.ratio_is_ambiguous = is_ambiguous(problem_, solution, options_.budget);
    return std::move(solution);
  }

  const Problem& problem_;
  SolveOptions options_;
  const Control& control_;
  Problem linear_;
  int sign_;
};

}  // namespace

Solution solve(const Problem& problem, const SolveOptions& options, const Control& control) {
  std::optional<Solution> solution = RatioSolver(problem, options, control).run();
  if (!solution && !options.exact) {
    solution = RatioSolver(problem, {options.method, options.budget, true}, control).run();
    if (solution) solution->exact.reset();
  }
  if (!solution) throw NumericalError("no optimal ratio could be certified");
  return std::move(*solution);
}

}  // namespace unichain::ratios
