#pragma once

#include <algorithm>
#include <numeric>
#include <set>
#include <vector>

#include "pricing/end_components.hpp"
#include "table/policy_view.hpp"

namespace unichain {

/// The textbook's dynamic programs, on a view's model and with no constraint. Values are in the
/// user's units, and "best" follows the problem's sense.
template <class S>
class DynamicPrograms {
 public:
  explicit DynamicPrograms(const PolicyView<S>& view)
      : view_(view),
        model_(view.model()),
        sign_(view.x.problem().sense == Sense::maximize ? 1 : -1) {}

  std::vector<S> backup(const std::vector<S>& values) const {
    std::vector<S> best(view_.size());
    for (std::size_t choice = 0; choice < model_.choice_count(); ++choice) {
      const std::size_t state = model_.state_of(choice);
      const S value = view_.signal[choice] + view_.expected(choice, values);
      if (choice == model_.choices(state).first || sign_ * value > sign_ * best[state])
        best[state] = value;
    }
    return best;
  }

  std::vector<S> over_steps() const {
    view_.afford_sweeps("V_opt_steps", static_cast<double>(view_.steps()));
    std::vector<S> values(view_.size());
    for (std::size_t step = 0; step < view_.steps(); ++step) values = backup(values);
    return values;
  }

  std::vector<S> discounted() const {
    std::vector<S> values;
    iterate(first_choices(model_), [&](const std::vector<S>& policy) {
      values = view_.discounted(policy, view_.signal);
      return std::vector{test_of(values, sign_ * view_.argument[0],
                                 [&](std::size_t choice) { return sign_ * view_.signal[choice]; })};
    });
    return values;
  }

  struct GainAndBias {
    std::vector<S> gain;
    std::vector<S> bias;
  };

  /// Veinott's iteration on three terms of the Laurent series. The third makes the bias the largest
  /// among the gain-optimal policies, and so unique.
  GainAndBias bias_optimum() const {
    GainAndBias best;
    iterate(first_choices(model_), [&](const std::vector<S>& policy) {
      ChainSolver<S> solver = solver_of(chain_of(view_.dynamics, policy), view_.x.budget());
      const std::vector<S> rewards = means_by_state<S>(model_, policy, view_.signal);
      best.gain = solver.gains(rewards);
      best.bias = centred_values(solver, rewards, best.gain);
      return std::vector{
          test_of(best.gain, sign_, kNoBonus),
          test_of(best.bias, sign_,
                  [&](std::size_t choice) { return sign_ * view_.signal[choice]; }),
          test_of(centred_values(solver, best.bias, solver.gains(best.bias)), -sign_, kNoBonus)};
    });
    return best;
  }

  S diameter() const {
    if (strong_components(chain_of(view_.dynamics, uniform_policy(model_)).graph).count > 1)
      throw InfiniteError("the diameter is infinite, since the model does not communicate");
    view_.afford_square("diameter", static_cast<double>(model_.transition_count()));
    const Graph predecessors = predecessor_choices(model_);
    S longest = 0;
    for (std::uint32_t target = 0; target < view_.size(); ++target) {
      DeterministicPolicy routed = first_choices(model_);
      route_to(model_, predecessors, std::vector<bool>(model_.choice_count(), true), {target},
               routed);
      std::vector<S> times;
      iterate(routed, [&](const std::vector<S>& policy) {
        times = view_.times_to(target, chain_of(view_.dynamics, policy));
        return std::vector{test_of(times, S(-1), kNoBonus)};
      });
      longest = std::max(longest, std::ranges::max(times));
    }
    return longest;
  }

  /// The largest measure(solver) over the deterministic policies, which must have one class each.
  template <class Measure>
  S supremum(const Measure& measure) const {
    double policies = 1;
    for (std::size_t state = 0; state < view_.size(); ++state)
      policies *= static_cast<double>(model_.choices(state).size());
    view_.afford_square("a supremum over policies", 1000 * policies);
    S largest = 0;
    DeterministicPolicy choices = first_choices(model_);
    do {
      ChainSolver<S> solver =
          solver_of(chain_of(view_.dynamics, to_policy(model_, choices)), view_.x.budget());
      if (solver.classes().count > 1)
        throw UndefinedError("a supremum needs one recurrent class under every policy");
      largest = std::max(largest, measure(solver));
    } while (next_policy(model_, choices));
    return largest;
  }

 private:
  /// What each choice scores, and the lead that rounding could explain.
  struct Test {
    std::vector<S> scores;
    S noise;
  };

  static constexpr auto kNoBonus = [](std::size_t) { return S(0); };
  /// Units of rounding, of the largest value, that an evaluation may be off by.
  static constexpr double kTieRoundings = 64;

  template <class Bonus>
  Test test_of(const std::vector<S>& values, const S& weight, const Bonus& bonus) const {
    Test test{.noise = S(0)};
    for (const S& value : values) test.noise = std::max(test.noise, magnitude(value));
    test.noise *= S(kTieRoundings * kRoundoff<S>);
    for (std::size_t choice = 0; choice < model_.choice_count(); ++choice)
      test.scores.push_back(bonus(choice) +
                            weight * expected_change(view_.dynamics, choice, values));
    return test;
  }

  static bool is_better(const std::vector<Test>& tests, std::size_t choice, std::size_t other) {
    for (const Test& test : tests) {
      const S lead = test.scores[choice] - test.scores[other];
      const S noise = test.noise + S(kTieRoundings * kRoundoff<S>) * magnitude(test.scores[other]);
      if (magnitude(lead) > noise) return lead > S(0);
    }
    return false;
  }

  /// Policy iteration, where `evaluate` gives tests in the order of their rank.
  template <class Evaluate>
  void iterate(DeterministicPolicy choices, const Evaluate& evaluate) const {
    for (std::set<DeterministicPolicy> seen; seen.insert(choices).second;) {
      const std::vector<Test> tests = evaluate(convert_all<S>(to_policy(model_, choices)));
      const DeterministicPolicy before = choices;
      for (std::size_t choice = 0; choice < model_.choice_count(); ++choice) {
        std::size_t& chosen = choices[model_.state_of(choice)];
        if (is_better(tests, choice, chosen)) chosen = choice;
      }
      if (choices == before) return;
    }
    throw NumericalError("rounding makes policy iteration cycle; --exact settles it");
  }

  const PolicyView<S>& view_;
  const Model& model_;
  S sign_;
};

}  // namespace unichain
