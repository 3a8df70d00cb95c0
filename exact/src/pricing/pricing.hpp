#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "pricing/gain_bounds.hpp"
#include "pricing/improvement.hpp"
#include "pricing/numbers.hpp"
#include "pricing/stopping.hpp"
#include "pricing/wells.hpp"
#include "unichain/model/model_builder.hpp"
#include "unichain/verify/checker.hpp"

namespace unichain {

template <class S>
struct PricedPolicy {
  DeterministicPolicy policy;
  /// Its long-run law from the problem's start.
  std::vector<S> law;
  /// No policy of any kind earns more from that start.
  S upper_bound;
  /// By state, what proves that. The gain is empty where it is level.
  Potential<S> potential;
};

/// Solves the unconstrained problem for one reward after another, by policy iteration that starts
/// from the last answer.
template <class S>
class Pricer {
 public:
  Pricer(const Numbers<S>& numbers, const EndComponents& components, Evaluator<S>& evaluator,
         const Budget& budget, std::function<void()> on_round)
      : numbers_(numbers),
        model_(numbers.model()),
        components_(components),
        evaluator_(evaluator),
        on_round_(std::move(on_round)),
        // With one component the states outside it take part too, since they all lead into it.
        improver_(numbers.dynamics, components.states.count > 1 ? &components.internal : nullptr),
        wells_(components, budget, evaluator.may_iterate()),
        a_state_of_(peaks_of(components, components.states.of)) {
    if (components.states.count > 1)
      stopping_.emplace(numbers.dynamics, components, budget, evaluator.may_iterate(), on_round_);
  }

  /// The next pricing starts from this policy.
  void start_from(const DeterministicPolicy& policy) {
    if (policy_.empty()) policy_ = improver_.greedy(numbers_.signals[0]);
    for (std::size_t state = 0; state < policy.size(); ++state) {
      if (improver_.allows(policy[state])) policy_[state] = policy[state];
    }
    if (stopping_) stopping_->take_exits(policy);
  }

  /// Stops improving once the bound is within `share` of the size of the rewards in use, or within
  /// `slack`.
  PricedPolicy<S> price(const std::vector<S>& reward, double share, const S& slack) {
    if (policy_.empty()) policy_ = improver_.greedy(reward);
    const std::vector<S> bounds = iterate(reward, share, slack);
    PricedPolicy<S> priced{.policy = policy_, .upper_bound = bounds[0]};
    priced.potential.bias = std::move(proof_);
    if (stopping_) {
      ValueBound<S> bound =
          stopping_->solve(bounds, numbers_.initial, slack, improver_.predecessors());
      priced.upper_bound = bound.at_start;
      priced.potential.gain = std::move(bound.by_state);
      priced.potential.gain_correction = std::move(bound.correction);
      stopping_->apply(improver_.predecessors(), priced.policy);
      set_chain(priced.policy, false);
    }
    priced.law = evaluator_.long_run_law(numbers_.initial);
    return priced;
  }

  /// With one end component: the present policy's gain, and the bound on every policy's.
  const std::optional<Range>& gains_so_far() const { return gains_so_far_; }

  std::vector<S> law_of(const DeterministicPolicy& policy) {
    set_chain(policy, false);
    return evaluator_.long_run_law(numbers_.initial);
  }

  /// The choices that lose at most `slack` against `gain`, by the last bias.
  std::vector<bool> tight_choices(const std::vector<S>& reward, const S& gain,
                                  const S& slack) const {
    std::vector<bool> tight(reward.size());
    for (std::size_t choice = 0; choice < reward.size(); ++choice) {
      tight[choice] =
          reward[choice] + expected_change(numbers_.dynamics, choice, bias_) >= gain - slack;
    }
    return tight;
  }

 private:
  /// Returns a bound on the gain of each component.
  std::vector<S> iterate(const std::vector<S>& given, double share, const S& slack) {
    std::vector<S> reward = given;
    std::vector<S> bounds;
    std::vector<bool> was_tried(reward.size());
    S accuracy = slack / S(kResidualsInTolerance);
    S last_gap = 0;
    S last_gain = 0;
    std::size_t level_rounds = 0;
    std::size_t favours = 0;
    std::size_t cushions = 0;
    wells_.forget();
    for (std::size_t round = 0, idle = 0; idle < kIdleRounds; ++round, ++idle) {
      on_round_();
      for (const std::size_t choice : policy_) {
        if (!was_tried[choice]) idle = 0;
        was_tried[choice] = true;
      }
      PoissonSolution<S> solution = evaluate_outside_wells(reward, accuracy);
      const bool is_rough = solution.residual > S(0) && accuracy > slack;
      const S tolerance =
          std::max({S(share) * solution.size, slack, S(kResidualsInTolerance) * solution.residual});
      const std::vector<S> earlier = bounds;
      const S gap = tighten(given, solution, bounds);
      if (!stopping_ && magnitude(bounds[0]) < S(kMaxSignalValue))
        gains_so_far_ = {convert<double>(S(bounds[0] - gap)), convert<double>(bounds[0])};
      // Without rounding, every round is an improvement.
      if (kIsExact<S> || bounds != earlier) idle = 0;
      bias_ = std::move(solution.bias);
      // On a large model, rounding makes some tied action look better in every round.
      const bool is_noise = is_large() && round > 0 && S(2) * gap > last_gap &&
                            gap <= S(share * kNoisyGap) * solution.size;
      last_gap = gap;
      const bool switched =
          gap > tolerance && !is_noise && improver_.improve(reward, bias_, tolerance, policy_);
      if (!switched && !is_rough) {
        S scale = solution.size;
        for (const S& bound : bounds) scale = std::max(scale, magnitude(bound));
        if (gap <= std::max(tolerance, S(S(kLooseProof) * scale)) || cushions++ == kMostCushions)
          break;
        improver_.cushion(reward, bias_);
      }
      accuracy = slack / S(kResidualsInTolerance);
      if (switched && idle == 0) {
        accuracy = std::max(accuracy, S(kRoughShare) * std::min(gap, solution.size));
        sweep(reward, solution.gains, tolerance, round);
      }
      const bool is_level = magnitude(S(solution.gains[0] - last_gain)) <= tolerance;
      last_gain = solution.gains[0];
      level_rounds = is_level ? level_rounds + 1 : 0;
      if (may_have_wells<S>(model_) && level_rounds == kLevelRounds &&
          gap > S(kWorthFavouring) * tolerance && favours++ < kMostFavours)
        favour_peaks(std::max(slack / S(2), S(kFavourShare) * solution.size), reward);
      if (idle + 1 == kIdleRounds) set_chain(policy_, true);
    }
    return bounds;
  }

  bool is_large() const { return counts_as_large<S>(model_); }

  /// A second well with the same gain costs nothing to linger in, so policy iteration deepens it, a
  /// state at a time, until rounding makes it the better one. A small bonus settles the tie, and
  /// can only raise the bound.
  void favour_peaks(const S& bonus, std::vector<S>& reward) const {
    for (const std::size_t peak : peaks_of(components_, bias_)) {
      for (const std::size_t choice : model_.choices(peak)) reward[choice] += bonus;
    }
  }

  /// The sweeps may cost a part of what the evaluation did.
  void sweep(const std::vector<S>& reward, const std::vector<S>& gains, const S& tolerance,
             std::size_t round) {
    if (!is_large() && round < kRoundsBeforeSweeps) return;
    const auto each = static_cast<double>(model_.transition_count() + model_.choice_count());
    const double sweeps =
        is_large() ? std::clamp(kSweepShare * evaluator_.work() / each, 2.0, kMostSweeps) : 2;
    std::vector<S> raised = bias_;
    improver_.sweep(reward, gains, raised, tolerance, peaks_of(components_, bias_),
                    static_cast<std::size_t>(sweeps), policy_);
  }

  PoissonSolution<S> evaluate_outside_wells(const std::vector<S>& reward, const S& accuracy) {
    if (!may_have_wells<S>(model_)) return evaluate(reward, accuracy);
    try {
      PoissonSolution<S> solution = evaluate(reward, accuracy);
      if (!wells_.are_deep(taken_by(policy_, reward), solution.bias)) return solution;
    } catch (const RangeExceeded&) {
      // The biases of a well have overflowed.
    }
    const auto lead_to = [&](const std::vector<std::size_t>& states) {
      steer_to(model_, improver_.predecessors(), components_.internal, states, policy_);
      PoissonSolution<S> solution = evaluate(reward, accuracy);
      wells_.note_result(taken_by(policy_, reward), solution);
      return solution;
    };
    const auto well = wells_.best(evaluator_.chain(), taken_by(policy_, reward));
    try {
      return lead_to(well.states);
    } catch (const RangeExceeded&) {
      // Its peak lay between two wells.
      return lead_to(well.heaviest);
    }
  }

  void set_chain(const DeterministicPolicy& policy, bool allowed_only) {
    evaluator_.set_chain(chain_of<S>(numbers_.dynamics, policy, [&](std::size_t choice) {
      return !allowed_only || improver_.allows(choice);
    }));
  }

  /// Where the policy has several classes in a component, leads everything to the best one first.
  PoissonSolution<S> evaluate(const std::vector<S>& reward, const S& accuracy) {
    set_chain(policy_, true);
    const Partition& classes = evaluator_.classes();
    const std::vector<std::uint32_t>& component_of = components_.states.of;
    const std::size_t idle = stopping_ ? std::ranges::count(component_of, kNone) : 0;
    if (classes.count > components_.states.count + idle) {
      const std::vector<S> gains = evaluator_.class_means(taken_by(policy_, reward));
      std::vector<std::uint32_t> best(components_.states.count, kNone);
      const auto is_candidate = [&](std::size_t state) {
        return classes.of[state] != kNone && component_of[state] != kNone;
      };
      for (std::size_t state = 0; state < policy_.size(); ++state) {
        if (!is_candidate(state)) continue;
        std::uint32_t& kept = best[component_of[state]];
        if (kept == kNone || gains[classes.of[state]] > gains[kept]) kept = classes.of[state];
      }
      std::vector<std::size_t> targets;
      for (std::size_t state = 0; state < policy_.size(); ++state) {
        if (is_candidate(state) && classes.of[state] == best[component_of[state]])
          targets.push_back(state);
      }
      route_to(model_, improver_.predecessors(), components_.internal, targets, policy_);
      set_chain(policy_, true);
    }
    return evaluator_.poisson(taken_by(policy_, reward), accuracy);
  }

  /// Lowers each component's bound by this solution's, and returns the widest gap to a gain.
  S tighten(const std::vector<S>& reward, const PoissonSolution<S>& solution,
            std::vector<S>& bounds) {
    const std::vector<GainBound<S>> found =
        gain_bounds(numbers_.dynamics, components_, reward, solution);
    const bool is_first = bounds.empty();
    proof_.resize(model_.state_count());
    for (std::size_t state = 0; state < proof_.size(); ++state) {
      const std::uint32_t own = components_.states.of[state];
      if (own != kNone && (is_first || found[own].value < bounds[own]))
        proof_[state] = found[own].proof_at(solution.bias[state]);
    }
    bounds.resize(found.size());
    S gap = 0;
    for (std::size_t own = 0; own < bounds.size(); ++own) {
      if (is_first || found[own].value < bounds[own]) bounds[own] = found[own].value;
      gap = std::max(gap, S(bounds[own] - solution.gains[a_state_of_[own]]));
    }
    return gap;
  }

  const Numbers<S>& numbers_;
  const Model& model_;
  const EndComponents& components_;
  Evaluator<S>& evaluator_;
  std::function<void()> on_round_;
  Improver<S> improver_;
  Wells<S> wells_;
  std::optional<StoppingProblem<S>> stopping_;
  /// One of each component.
  std::vector<std::size_t> a_state_of_;
  /// Inside the components, whether or not it pays to stay in them.
  DeterministicPolicy policy_;
  std::vector<S> bias_;
  /// The h behind the bounds.
  std::vector<S> proof_;
  std::optional<Range> gains_so_far_;
};

extern template class Pricer<double>;

}  // namespace unichain
