#include "solve/near_optimum.hpp"

#include <algorithm>
#include <numeric>

#include "chain/evaluator.hpp"
#include "pricing/numbers.hpp"
#include "solve/tolerances.hpp"
#include "solve/tour.hpp"
#include "unichain/exact/chain.hpp"

namespace unichain {
namespace {

/// A little of a tour joins the optimum's classes into one, and a little more of the safest mixture
/// makes up for what that costs in the margins.
template <class S>
class Blender {
 public:
  explicit Blender(const SolveJob& job)
      : job_(job),
        model_(*job.problem.model),
        numbers_(job.problem, nullptr),
        evaluator_(job.options.budget, true) {}

  Policy blend(const std::vector<WeightedPolicy>& optimum,
               const std::vector<WeightedPolicy>& safest, double gap) {
    const std::vector<S> best = flows_of(optimum);
    const std::vector<S> safe = flows_of(safest);
    const std::vector<S> tour =
        tour_frequencies(numbers_.dynamics, job_.components.internal, stops_, evaluator_);
    S tour_share = stops_.size() > 1 ? 1 : 0;
    for (std::size_t g = 1; g < numbers_.signals.size(); ++g) {
      if (const S margin = average(tour, g); margin < S(0))
        tour_share = std::min(tour_share, average(safe, g) / (S(-2) * margin));
    }
    const S loss = magnitude(average(best, 0) - average(safe, 0)) +
                   tour_share * magnitude(average(best, 0) - average(tour, 0));
    constexpr double kLargestShare = 0.25;
    constexpr double kSpentGap = 0.9;
    const S safe_share =
        loss * kLargestShare <= S(kSpentGap * gap) ? S(kLargestShare) : S(kSpentGap * gap) / loss;
    tour_share *= safe_share;
    std::vector<S> flows(best.size());
    for (std::size_t choice = 0; choice < flows.size(); ++choice) {
      flows[choice] = (S(1) - safe_share - tour_share) * best[choice] + safe_share * safe[choice] +
                      tour_share * tour[choice];
    }
    return policy_of(flows, optimum[0].choices);
  }

 private:
  std::vector<S> flows_of(const std::vector<WeightedPolicy>& mixture) {
    std::vector<S> flows(model_.choice_count());
    for (const WeightedPolicy& part : mixture) {
      evaluator_.set_chain(
          chain_of<S>(numbers_.dynamics, part.choices, [](std::size_t) { return true; }));
      const std::vector<S> law = evaluator_.long_run_law(numbers_.initial);
      add_stops(evaluator_.classes(), law, stops_);
      for (std::size_t state = 0; state < law.size(); ++state)
        flows[part.choices[state]] += S(part.probability) * law[state];
    }
    return flows;
  }

  S average(const std::vector<S>& flows, std::size_t g) const {
    return std::inner_product(flows.begin(), flows.end(), numbers_.signals[g].begin(), S(0));
  }

  /// A state without flow is led to the first stop.
  Policy policy_of(const std::vector<S>& flows, DeterministicPolicy elsewhere) const {
    steer_to(model_, predecessor_choices(model_), job_.components.internal, {stops_[0]}, elsewhere);
    Policy policy = to_policy(model_, elsewhere);
    for (std::size_t state = 0; state < model_.state_count(); ++state) {
      S total = 0;
      for (const std::size_t choice : model_.choices(state)) total += flows[choice];
      if (total == S(0)) continue;
      for (const std::size_t choice : model_.choices(state))
        policy[choice] = static_cast<double>(flows[choice] / total);
    }
    return policy;
  }

  const SolveJob& job_;
  const Model& model_;
  Numbers<S> numbers_;
  Evaluator<S> evaluator_;
  std::vector<std::size_t> stops_;
};

std::optional<NearOptimum> checked(const SolveJob& job, const Solution& solution,
                                   const Policy& policy, double gap) {
  const Problem& problem = job.problem;
  const Model& model = *problem.model;
  const std::vector<JudgedAverage> averages = judged_averages(problem, policy, job.options.budget);
  NearOptimum near{
      policy, averages[0].value, {}, std::abs(averages[0].value - solution.optimal_reward)};
  if (near.gap > gap || !std::ranges::all_of(averages, &JudgedAverage::met) ||
      chain_structure(model, policy).classes.size() != 1)
    return std::nullopt;
  for (std::size_t g = 1; g < averages.size(); ++g)
    near.constraint_values.push_back(averages[g].value);
  return near;
}

}  // namespace

std::optional<NearOptimum> near_optimum(const SolveJob& job, const Solution& solution,
                                        const std::vector<WeightedPolicy>& safest, double gap) {
  // Only doubles can iterate, and only Wide keeps every mass.
  try {
    if (counts_as_large<double>(*job.problem.model)) {
      const Policy policy = Blender<double>(job).blend(solution.mixture, safest, gap);
      if (std::optional<NearOptimum> near = checked(job, solution, policy, gap)) return near;
    }
  } catch (const RangeExceeded&) {
  }
  return checked(job, solution, Blender<Wide>(job).blend(solution.mixture, safest, gap), gap);
}

}  // namespace unichain
