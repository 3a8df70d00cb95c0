#pragma once

#include <algorithm>
#include <cfloat>
#include <numeric>
#include <optional>
#include <vector>

#include "pricing/pricing.hpp"
#include "solve/job.hpp"
#include "solve/master.hpp"
#include "solve/progress.hpp"
#include "unichain/model/model_builder.hpp"

namespace unichain {

/// A mixture, and the bound that its multipliers prove on any policy's value.
struct BoundedMixture {
  MasterSolution master;
  Rational upper_bound;

  Rational gap() const { return upper_bound - master.value; }
};

/// Dantzig and Wolfe's decomposition of the occupancy LP. A column is a deterministic policy with
/// its long-run averages; the master mixes them, and pricing finds the best policy for its duals.
template <class S>
class ColumnGeneration {
 public:
  ColumnGeneration(const SolveJob& job, bool may_iterate)
      : ColumnGeneration(job,
                         {job.problem, kReadsFractions<S> ? &job.searched_fractions() : nullptr,
                          job.options.keeps_units},
                         may_iterate) {
    has_own_objective_ = true;
  }
  ColumnGeneration(const SolveJob& job, Numbers<S> numbers, bool may_iterate)
      : progress_(job),
        numbers_(std::move(numbers)),
        ranks_(job.ranks),
        evaluator_(job.options.budget, may_iterate),
        pricer_(numbers_, job.components, evaluator_, job.options.budget, [this] { report(); }) {
    for (const std::vector<S>& signal : numbers_.signals) typical_.push_back(typical_size(signal));
  }

  /// For refining an answer: it prices to kRefinedShare, whatever digits it has.
  void be_coarse() { share_ = std::max(share_, kRefinedShare); }
  bool is_coarse() const { return share_ > kPricingShare<S>; }

  const Numbers<S>& numbers() const { return numbers_; }
  Evaluator<S>& evaluator() { return evaluator_; }
  Pricer<S>& pricer() { return pricer_; }
  const std::vector<DeterministicPolicy>& policies() const { return policies_; }
  const MasterProblem& master() const { return master_; }

  /// The signals' sum with these weights, by choice, rounded upwards. The margin covers the
  /// rounding of the signals themselves, and of the sums that a bound takes of this.
  std::vector<S> combined(const std::vector<Rational>& weights) const {
    const RangeWatch<S> watch;
    const S roundings = kRoundoff<S> * (static_cast<double>(weights.size()) + 6) / 2;
    std::vector<S> reward(numbers_.signals[0].size());
    for (std::size_t g = 0; g < weights.size(); ++g) {
      if (weights[g] == 0) continue;
      const S weight = convert<S>(weights[g]);
      for (std::size_t choice = 0; choice < reward.size(); ++choice) {
        const S term = weight * numbers_.signals[g][choice];
        reward[choice] += term + roundings * magnitude(term);
      }
    }
    watch.check();
    return reward;
  }

  struct Priced {
    Rational value;
    Rational upper_bound;
    std::size_t column = 0;
    bool is_new = false;
    /// What proves the bound.
    std::vector<Rational> weights;
    std::shared_ptr<const Potential<S>> potential;
  };

  /// The pricing that gave the last search its best bound.
  const Priced& tightest() const { return tightest_; }

  /// In the user's units.
  Dual<Held<S>> dual_of(const Priced& priced) const {
    Dual<Held<S>> dual{.region = {std::vector<std::uint32_t>(ranks_.size()), ranks_},
                       .potential = {convert_all<Held<S>>(priced.potential->gain),
                                     convert_all<Held<S>>(priced.potential->bias),
                                     convert_all<Held<S>>(priced.potential->gain_correction)}};
    std::iota(dual.region.states.begin(), dual.region.states.end(), 0);
    dual.potential.gain.resize(ranks_.size());
    for (std::size_t g = 1; g <= numbers_.problem.constraints.size(); ++g)
      dual.multipliers.push_back(convert<Rational>(convert<S>(priced.weights[g])) /
                                 numbers_.unit_size(g));
    return dual;
  }

  /// Measures a ratio from this level, in the columns too.
  void set_level(const Rational& level) {
    numbers_.set_level(convert<S>(level));
    typical_[0] = typical_size(numbers_.signals[0]);
    for (std::size_t column = 0; column < policies_.size(); ++column) measure_from_level(column);
  }

  /// Adds the best policy for the weighted sum of the signals.
  Priced add_best_column(const std::vector<Rational>& weights, std::optional<double> share = {},
                         const Rational& slack = 0) {
    PricedPolicy<S> priced = price(weights, share.value_or(share_), convert<S>(slack));
    const std::size_t known = policies_.size();
    Priced result{0, convert<Rational>(priced.upper_bound),
                  add_column(std::move(priced.policy), priced.law)};
    result.is_new = policies_.size() > known;
    result.value = value_at(weights, result.column);
    result.weights = weights;
    result.potential = std::make_shared<const Potential<S>>(std::move(priced.potential));
    return result;
  }

  /// Adds the best policy without constraints. The search for the reward starts from it.
  void add_richest_column() {
    std::vector<Rational> weights(numbers_.signals.size());
    weights[0] = 1;
    richest_ = add_best_column(weights);
  }

  /// `law` is the policy's long-run law. A policy that is a column already keeps its index.
  std::size_t add_column(DeterministicPolicy policy, const std::vector<S>& law) {
    const std::size_t index = std::ranges::find(policies_, policy) - policies_.begin();
    if (index < policies_.size()) return index;
    const auto mean_of = [&](const auto& value_at_choice) {
      CompensatedSum<S> sum;
      S size = 0;
      for (std::size_t state = 0; state < law.size(); ++state) {
        const S term = law[state] * value_at_choice(policy[state]);
        sum.add(term);
        size += magnitude(term);
      }
      return Mean{shortened(convert<Rational>(sum.value())), to_wide(convert<Rational>(size))};
    };
    master_.columns.emplace_back();
    sizes_.emplace_back();
    bottoms_.emplace_back();
    for (std::size_t g = 0; g < numbers_.signals.size(); ++g) {
      const Mean mean = mean_of([&](std::size_t choice) { return numbers_.signals[g][choice]; });
      const auto bottom = [&](std::size_t choice) { return numbers_.denominators[g][choice]; };
      master_.columns[index].push_back(mean.value);
      sizes_[index].push_back(mean.size);
      bottoms_[index].push_back(numbers_.is_ratio(g) ? mean_of(bottom).value : 1);
    }
    if (numbers_.is_ratio(0)) {
      tops_.push_back(mean_of([&](std::size_t choice) { return numbers_.value(0, choice); }));
      measure_from_level(index);
    }
    policies_.push_back(std::move(policy));
    return index;
  }

  /// The largest least margin. `leads` are policies that are likely to be in it.
  BoundedMixture maximise_margin(const std::vector<WeightedPolicy>& leads) {
    master_.floors.reset();
    return generate(kMarginLooseness * share_, leads);
  }

  /// The largest reward with every margin at its floor or above, which the columns so far must
  /// allow.
  BoundedMixture maximise_reward(const std::vector<Rational>& floors,
                                 const std::vector<WeightedPolicy>& leads) {
    master_.floors = floors;
    return generate(share_, leads);
  }

  /// Weights of the signals within this share of the best bound, for the reward when there are
  /// `floors` and else for the least margin.
  std::vector<Rational> rough_weights(const std::optional<std::vector<Rational>>& floors,
                                      double gap) {
    master_.floors = floors;
    generate(share_, {}, gap);
    return tightest_.weights;
  }

  /// Whether some mixture of the columns and these policies keeps the floors.
  bool reaches(const std::vector<Rational>& floors, const std::vector<WeightedPolicy>& leads) {
    add_leads(leads);
    return solve_master({master_.columns, floors}).has_value();
  }

  /// The best mixture of these policies, with no search for others.
  MasterSolution mix(const std::vector<Rational>& floors,
                     const std::vector<WeightedPolicy>& leads) {
    master_.floors = floors;
    add_leads(leads);
    return exact_master();
  }

  /// A signal's average under a mixture of the columns, and the mean of its magnitude.
  Rational mixed(const std::vector<Rational>& mixture, std::size_t g) const {
    return weighted_sum(mixture, master_.columns, g);
  }
  Rational mixed_size(const std::vector<Rational>& mixture, std::size_t g) const {
    std::vector<Rational> alone(g + 1);
    alone[g] = 1;
    return weighted_size(mixture, alone);
  }
  /// It is 1 for a signal that is no ratio.
  Rational mixed_denominator(const std::vector<Rational>& mixture, std::size_t g) const {
    return weighted_sum(mixture, bottoms_, g);
  }
  Rational lagrangian_size(const MasterSolution& mixture) const {
    std::vector<Rational> weights = mixture.multipliers;
    weights.insert(weights.begin(), 1);
    return weighted_size(mixture.variables, weights);
  }
  /// The rounding that an average of this size may carry.
  Rational error_of(const Rational& size) const {
    if (kIsExact<S>) return 0;
    const double share = elimination_roundings(numbers_.model()) * kRoundoff<S> +
                         (is_coarse() ? std::ldexp(4, -kRefinedBits) : 0) +
                         (evaluator_.has_iterated() ? kIteratedLawShare : 0);
    // A mass that was found in Wide may have underflowed since.
    return size * to_rational(share) + (evaluator_.has_widened() ? Rational(DBL_MIN) : Rational());
  }

  std::vector<WeightedPolicy> parts_of(const std::vector<Rational>& mixture) const {
    std::vector<WeightedPolicy> parts;
    for (std::size_t j = 0; j < mixture.size(); ++j) {
      if (mixture[j] > 0) parts.push_back({nearest_double(mixture[j]), policies_[j]});
    }
    return parts;
  }

 private:
  /// Of a signal, and of its magnitude.
  struct Mean {
    Rational value;
    Wide size;
  };

  Rational shortened(const Rational& value) const {
    if (!is_coarse()) return value;
    const Rational head = to_rational(to_wide(value));
    return head + to_rational(to_wide(value - head));
  }

  void measure_from_level(std::size_t column) {
    const Rational paid = convert<Rational>(numbers_.origins[0]) * bottoms_[column][0];
    master_.columns[column][0] =
        (tops_[column].value - paid) * convert<Rational>(numbers_.units[0]);
    sizes_[column][0] = tops_[column].size + to_wide(abs(paid));
  }

  static Rational weighted_sum(const std::vector<Rational>& mixture,
                               const std::vector<std::vector<Rational>>& columns, std::size_t g) {
    Rational sum;
    for (std::size_t j = 0; j < mixture.size(); ++j) {
      if (mixture[j] != 0) sum += mixture[j] * columns[j][g];
    }
    return sum;
  }

  /// A size only scales a tolerance, so it needs no more digits than a double has.
  Rational weighted_size(const std::vector<Rational>& mixture,
                         const std::vector<Rational>& weights) const {
    const std::vector<Wide> rough = convert_all<Wide>(weights);
    Wide size;
    for (std::size_t j = 0; j < mixture.size(); ++j) {
      if (mixture[j].sign() != 0)
        size += to_wide(mixture[j]) *
                std::inner_product(rough.begin(), rough.end(), sizes_[j].begin(), Wide());
    }
    return to_rational(size);
  }

  /// The lower quartile of a sample of the magnitudes that are not 0.
  static S typical_size(const std::vector<S>& signal) {
    constexpr std::size_t kSample = 251;
    std::vector<S> sizes;
    for (std::size_t i = 0; i < std::min(kSample, signal.size()); ++i) {
      const S& value = signal[signal.size() > kSample ? i * signal.size() / kSample : i];
      if (value != S(0)) sizes.push_back(magnitude(value));
    }
    if (sizes.empty()) return 0;
    std::nth_element(sizes.begin(), sizes.begin() + sizes.size() / 4, sizes.end());
    return sizes[sizes.size() / 4];
  }

  PricedPolicy<S> price(const std::vector<Rational>& weights, double share, const S& slack) {
    const std::vector<S> reward = combined(weights);
    S lowest = 0;
    for (std::size_t g = 0; g < weights.size(); ++g)
      lowest -= S(penalty_ceiling_) * magnitude(convert<S>(weights[g])) * typical_[g];
    if (!kIsExact<S> && lowest < S(0) && std::ranges::min(reward) < lowest) {
      std::vector<S> raised = reward;
      for (S& value : raised) value = std::max(value, lowest);
      PricedPolicy<S> priced = pricer_.price(raised, share, slack);
      bool pays_penalty = false;
      for (std::size_t state = 0; state < priced.law.size(); ++state)
        pays_penalty |= priced.law[state] > S(0) && reward[priced.policy[state]] < lowest;
      if (!pays_penalty) return priced;
      penalty_ceiling_ = std::min(penalty_ceiling_ * kPenaltyCeiling, kMaxSignalValue);
    }
    return pricer_.price(reward, share, slack);
  }

  void add_leads(const std::vector<WeightedPolicy>& leads) {
    for (const WeightedPolicy& lead : leads) {
      report();
      add_column(lead.choices, pricer_.law_of(lead.choices));
      pricer_.start_from(lead.choices);
    }
  }

  /// What the weights pay for the margins to be only at their floors.
  Rational relief_of(const std::vector<Rational>& weights) const {
    Rational relief;
    for (std::size_t k = 0; master_.floors && k < master_.floors->size(); ++k)
      relief += weights[k + 1] * (*master_.floors)[k];
    return relief;
  }

  Rational value_at(const std::vector<Rational>& weights, std::size_t column) const {
    return std::inner_product(weights.begin(), weights.end(), master_.columns[column].begin(),
                              Rational());
  }

  /// A rough master's multipliers of the margins sum to 1 only roughly.
  Rational bound_at(const std::vector<Rational>& weights, const Priced& priced) const {
    return master_.floors
               ? Rational(priced.upper_bound - relief_of(weights))
               : priced.upper_bound / std::accumulate(weights.begin(), weights.end(), Rational());
  }

  MasterSolution exact_master() const {
    std::optional<MasterSolution> solution = solve_master(master_);
    if (!solution) throw NumericalError("no mixture of the policies found meets the bounds");
    return std::move(*solution);
  }

  std::vector<Rational> first_weights() const {
    std::vector<Rational> weights(
        numbers_.signals.size(),
        master_.floors ? Rational() : Rational(1) / numbers_.constraint_count());
    weights[0] = master_.floors ? 1 : 0;
    return weights;
  }

  /// Wentges's smoothing. With many constraints the master's multipliers swing from round to round,
  /// and pricing at them finds policies far from any that the optimum uses.
  std::vector<Rational> smoothed(std::vector<Rational> weights) const {
    for (std::size_t g = 1; g < weights.size(); ++g) {
      weights[g] = to_rational(kSmoothing * nearest_double(tightest_.weights[g]) +
                               (1 - kSmoothing) * nearest_double(weights[g]));
    }
    return weights;
  }

  /// It may stop at a gap of `enough` of the size.
  BoundedMixture generate(double share, const std::vector<WeightedPolicy>& leads,
                          double enough = 0) {
    std::vector<Rational> weights = first_weights();
    const bool has_many = numbers_.constraint_count() > kMostExactlyMixed;
    bool may_smooth = true;
    // With a single signal in play there is nothing to mix, and one pricing settles it.
    const bool single = numbers_.constraint_count() == (master_.floors ? 0 : 1);
    std::optional<MasterSolution> master;
    add_leads(leads);
    const bool resumes = !leads.empty() || (master_.floors && numbers_.is_ratio(0));
    if (resumes && !single) master = exact_master();
    std::optional<Rational> bound;
    bool loose = !single && !kIsExact<S> && leads.empty();
    for (std::size_t idle = 0;; ++idle) {
      Rational size;
      if (master) {
        std::ranges::copy(master->multipliers, weights.begin() + 1);
        size = weighted_size(master->variables, weights);
      }
      const Rational gap = master && bound ? *bound - master->value : Rational();
      if (master && bound && enough > 0 && gap <= size * to_rational(enough))
        return {*master, *bound};
      const bool is_smoothed =
          has_many && loose && master && may_smooth && !tightest_.weights.empty();
      const std::vector<Rational> asked = is_smoothed ? smoothed(weights) : weights;
      const Priced priced =
          !master && richest_ && master_.floors
              ? *richest_
              : add_best_column(asked, share,
                                loose ? gap * to_rational(kLoosePricing) : Rational());
      if (const Rational found = bound_at(asked, priced); !bound || found <= *bound) {
        if (found != bound) idle = 0;
        bound = found;
        tightest_ = priced;
      }
      if (single) return {exact_master(), *bound};

      const double noise = std::max(share, evaluator_.has_iterated() ? kIteratedLawShare : 0);
      const bool is_useless =
          master && (!priced.is_new || value_at(weights, priced.column) - relief_of(weights) <=
                                           master->value + size * to_rational(noise));
      const bool stalled =
          (is_useless && !is_smoothed) || (master && idle >= kIdleRounds * weights.size());
      may_smooth = !is_useless;
      if (stalled && (!loose || enough > 0)) {
        master->variables.resize(policies_.size());
        return {std::move(*master), *bound};
      }
      loose =
          loose && !stalled && (!master || *bound - master->value > size * to_rational(kLooseGap));
      std::optional<MasterSolution> next =
          loose && has_many ? solve_master_roughly(master_) : std::nullopt;
      if (!next) next = exact_master();
      if (master && next->value > master->value) idle = 0;
      master = std::move(next);
      progress_.note_gap(*bound - master->value, size, master_.floors.has_value());
      if (!master_.floors) continue;
      if (!numbers_.is_ratio(0)) note_estimate(master->value, *bound);
      // Dinkelbach's iteration moves on to a better ratio, and needs no proof at this one.
      if (!kIsExact<S> && numbers_.is_ratio(0) && master->value > 0 &&
          *bound - master->value < master->value / 2)
        return {exact_master(), *bound};
    }
  }

  /// The optimum is at least `reached` and at most `bound`, in the solver's units.
  void note_estimate(const Rational& reached, const Rational& bound) const {
    if (has_own_objective_)
      progress_.note_estimate(numbers_.to_user(0, reached), numbers_.to_user(0, bound));
  }

  void report() {
    const std::optional<Range>& gains = pricer_.gains_so_far();
    if (gains && numbers_.constraint_count() == 0 && !numbers_.is_ratio(0))
      note_estimate(to_rational(gains->low), to_rational(gains->high));
    progress_.note_evaluation();
  }

  SearchProgress progress_;
  Numbers<S> numbers_;
  const std::vector<std::uint32_t>& ranks_;
  Evaluator<S> evaluator_;
  Pricer<S> pricer_;
  std::vector<S> typical_;
  double share_ = kPricingShare<S>;
  bool has_own_objective_ = false;
  double penalty_ceiling_ = kPenaltyCeiling;
  std::vector<DeterministicPolicy> policies_;
  MasterProblem master_;
  std::optional<Priced> richest_;
  Priced tightest_;
  /// For each column, the mean magnitude of each signal.
  std::vector<std::vector<Wide>> sizes_;
  /// For each column, the mean of each denominator; and of a ratio's numerator, with its size.
  std::vector<std::vector<Rational>> bottoms_;
  std::vector<Mean> tops_;
};

}  // namespace unichain
