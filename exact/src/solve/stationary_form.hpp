#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

#include "solve/column_generation.hpp"
#include "solve/narrowing.hpp"
#include "solve/purification.hpp"
#include "solve/tour.hpp"

namespace unichain {

/// Looks for a stationary policy that earns what a mixture of deterministic ones does.
template <class S>
class StationaryForm {
 public:
  /// Re-evaluates a candidate and says whether it is optimal and feasible.
  using Judge = std::function<bool(const std::vector<S>&)>;

  /// It passes over a candidate with more than `most_surplus` needless randomisations, since each
  /// costs several evaluations to remove.
  explicit StationaryForm(ColumnGeneration<S>& columns, std::size_t most_surplus = kNone)
      : numbers_(columns.numbers()),
        model_(numbers_.model()),
        columns_(columns),
        most_surplus_(most_surplus) {}

  bool has_passed_over() const { return has_passed_over_; }

  /// Offers candidates, those with the fewest randomisations first, until one is accepted.
  bool find(const MasterSolution& mixture, const Judge& accept) {
    if constexpr (!kIsExact<S>) {
      const std::optional<std::vector<Rational>> narrow =
          counts_as_large<S>(model_) ? Narrower<S>(columns_).narrow(mixture) : std::nullopt;
      if (narrow && offer(flows_of(*narrow), *narrow, accept)) return true;
    }
    const std::vector<Rational>& weights = mixture.variables;
    std::vector<Rational> cleaned = weights;
    for (Rational& weight : cleaned) {
      if (!kIsExact<S> && weight < kNoiseWeight) weight = 0;
    }
    return (cleaned != weights && offer(flows_of(cleaned), cleaned, accept)) ||
           offer(flows_of(weights), weights, accept);
  }

  /// A mixture over several classes has no stationary form. But when choices that cost the
  /// Lagrangian nothing join those classes, a share of a tour through them makes them one. The
  /// model must have one end component, and the last pricing must have been at the mixture's
  /// multipliers.
  bool find_connected(const BoundedMixture& mixture, const Judge& accept) {
    const Rational size = columns_.lagrangian_size(mixture.master);
    const std::vector<S> roaming = tight_tour(mixture, size);
    if (roaming.empty()) return false;
    std::vector<Rational> averages;
    for (const std::vector<S>& signal : numbers_.signals)
      averages.push_back(convert<Rational>(
          S(std::inner_product(roaming.begin(), roaming.end(), signal.begin(), S(0)))));
    for (const int parts : {4, 100, 10'000}) {
      MasterProblem blended = columns_.master();
      for (std::vector<Rational>& column : blended.columns) {
        for (std::size_t g = 0; g < column.size(); ++g)
          column[g] += (averages[g] - column[g]) / parts;
      }
      const std::optional<MasterSolution> solution = solve_master(blended);
      if (!solution || solution->value < mixture.master.value - 2 * columns_.error_of(size))
        continue;
      Flows joined = flows_of(solution->variables);
      for (std::size_t choice = 0; choice < roaming.size(); ++choice)
        joined.occupancy[choice] += (roaming[choice] - joined.occupancy[choice]) / S(parts);
      if (offer(joined, solution->variables, accept)) return true;
    }
    return false;
  }

 private:
  /// By choice: the long-run occupancy, and the expected uses before the chain settles.
  struct Flows {
    std::vector<S> occupancy;
    std::vector<S> passing;
  };

  Flows flows_of(const std::vector<Rational>& weights) {
    Flows flows{std::vector<S>(model_.choice_count()), std::vector<S>(model_.choice_count())};
    Evaluator<S>& evaluator = columns_.evaluator();
    for (std::size_t j = 0; j < weights.size(); ++j) {
      if (weights[j] == 0) continue;
      const DeterministicPolicy& policy = columns_.policies()[j];
      const std::vector<S> law = columns_.pricer().law_of(policy);
      std::vector<S> visits(law.size());
      if (evaluator.classes().count > 1) visits = evaluator.transient_visits(numbers_.initial);
      const S weight = convert<S>(weights[j]);
      for (std::size_t state = 0; state < law.size(); ++state) {
        flows.occupancy[policy[state]] += weight * law[state];
        flows.passing[policy[state]] += weight * visits[state];
      }
    }
    return flows;
  }

  /// Hordijk and Kallenberg's rule: by occupancy where there is some, and else by passing flow.
  /// States with neither follow the heaviest policy, which is sound from everywhere.
  /// An occupancy below `negligible` goes to its state's main action.
  std::vector<S> policy_of(const Flows& flows, const std::vector<Rational>& weights,
                           const S& negligible) const {
    const DeterministicPolicy& heaviest =
        columns_.policies()[std::ranges::max_element(weights) - weights.begin()];
    std::vector<S> policy(model_.choice_count());
    for (std::size_t state = 0; state < model_.state_count(); ++state) {
      const IndexRange choices = model_.choices(state);
      const auto main_of = [&](const std::vector<S>& flow) -> std::size_t {
        return std::max_element(flow.data() + choices.first, flow.data() + choices.last) -
               flow.data();
      };
      const bool visited = flows.occupancy[main_of(flows.occupancy)] > S(0);
      const std::vector<S>& flow = visited ? flows.occupancy : flows.passing;
      S total = 0;
      for (const std::size_t choice : choices)
        total += policy[choice] = flow[choice] > negligible ? flow[choice] : S(0);
      if (total == S(0)) total = policy[heaviest[state]] = 1;
      for (const std::size_t choice : choices) policy[choice] /= total;
    }
    return policy;
  }

  bool offer(const Flows& flows, const std::vector<Rational>& weights, const Judge& accept) {
    Purifier<S> purifier(numbers_, columns_.evaluator());
    std::vector<S> refused;
    const auto judge = [&](std::vector<S> candidate) {
      return candidate != refused && accept(refused = std::move(candidate));
    };
    const auto judge_purified = [&](std::vector<S> candidate) {
      const std::size_t used =
          std::ranges::count_if(candidate, [](const S& p) { return p > S(0); });
      has_passed_over_ = has_passed_over_ ||
                         used > model_.state_count() + numbers_.constraint_count() + most_surplus_;
      const std::size_t solves = (used - model_.state_count()) * 2 * numbers_.signals.size();
      if (!kIsExact<S> && solves > kMostPurifyingSolves &&
          std::ranges::any_of(candidate,
                              [](const S& p) { return p > S(0) && p < S(kNoiseOccupancy); }))
        return false;
      return !has_passed_over_ && judge(purifier.purify(std::move(candidate)));
    };
    const std::vector<S> whole = policy_of(flows, weights, S(0));
    return (!kIsExact<S> && judge_purified(policy_of(flows, weights, S(kNoiseOccupancy)))) ||
           judge_purified(whole) || (!has_passed_over_ && judge(whole));
  }

  /// Through the mixture's classes, by choices that cost nothing. Empty when there is none.
  std::vector<S> tight_tour(const BoundedMixture& mixture, const Rational& size) {
    std::vector<std::size_t> stops;
    for (const WeightedPolicy& part : columns_.parts_of(mixture.master.variables)) {
      const std::vector<S> law = columns_.pricer().law_of(part.choices);
      add_stops(columns_.evaluator().classes(), law, stops);
    }
    std::vector<Rational> prices = mixture.master.multipliers;
    prices.insert(prices.begin(), 1);
    const S slack = convert<S>(size) * S(kIsExact<S> ? 0 : kTightShare);
    const EndComponents tight = end_components(
        model_, columns_.pricer().tight_choices(columns_.combined(prices),
                                                convert<S>(mixture.upper_bound), slack));
    const std::uint32_t home = tight.states.of[stops[0]];
    if (stops.size() < 2 || home == kNone ||
        std::ranges::any_of(stops, [&](std::size_t stop) { return tight.states.of[stop] != home; }))
      return {};
    return tour_frequencies(numbers_.dynamics, tight.internal, stops, columns_.evaluator());
  }

  const Numbers<S>& numbers_;
  const Model& model_;
  ColumnGeneration<S>& columns_;
  std::size_t most_surplus_;
  bool has_passed_over_ = false;
};

}  // namespace unichain
