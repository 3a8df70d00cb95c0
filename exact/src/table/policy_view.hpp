#pragma once

#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <string_view>
#include <vector>

#include "chain/values.hpp"
#include "unichain/exact/quantities.hpp"

namespace unichain {

/// A policy in one scalar, with what has been computed from it.
template <class S>
struct PolicyNumbers {
  std::vector<S> policy;
  /// These two are for rationals alone.
  RationalProblem exact = {};
  std::optional<ExactSolution> optimum = {};
  std::optional<ChainSolver<S>> solver = {};
  /// By signal.
  std::map<std::size_t, BasicValues<S>> values = {};
};

/// An Evaluation and a query in one scalar, so that a quantity is written once for them all. Square
/// matrices are stored row by row.
template <class S>
struct PolicyView {
  const Model& model() const { return x.model(); }
  std::size_t size() const { return model().state_count(); }
  std::size_t steps() const { return static_cast<std::size_t>(convert<double>(argument[0])); }
  static std::vector<S> counts(const std::vector<std::size_t>& whole) {
    return convert_all<S>(std::vector<double>(whole.begin(), whole.end()));
  }

  /// For a matrix with a row for each state, at so many operations an entry.
  void afford_square(std::string_view name, double each) const {
    const auto entries = static_cast<double>(size() * size());
    x.budget().require(name, entries * each * kOperationCost<S> / (kIsExact<S> ? 100 : 1),
                       4 * entries * sizeof(S));
  }
  void afford_sweeps(std::string_view name, double sweeps) const {
    const auto transitions = static_cast<double>(model().transition_count());
    x.budget().require(name, sweeps * transitions * cost_after(sweeps), 0);
  }
  /// Of one operation. The fractions grow in length with the steps, and each takes a gcd.
  double cost_after(double steps) const {
    if constexpr (kIsExact<S>) {
      std::vector<Rational> chances;
      for (std::size_t choice = 0; choice < policy.size(); ++choice) {
        for (const Transition& to : model().transitions(choice))
          chances.push_back(1 / (denominator(policy[choice]) * denominator(dynamics.chance(to))));
      }
      const auto bits = static_cast<double>(bit_length(common_denominator(chances)) - 2);
      return 100 + 20 * std::pow(steps * bits / 64, 1.7);
    }
    return 1;
  }

  SparseChain<S> chain() const { return chain_of(dynamics, policy); }
  ChainSolver<S>& solver() const {
    if (!numbers.solver) numbers.solver = solver_of(chain(), x.budget());
    return *numbers.solver;
  }
  std::vector<S> means() const { return means_by_state<S>(model(), policy, signal); }

  /// From the start.
  std::vector<S> law() const { return solver().long_run_law(initial); }
  S average() const {
    const std::vector<S> masses = law();
    return std::inner_product(masses.begin(), masses.end(), means().begin(), S(0));
  }
  const BasicValues<S>& values() const {
    if (!numbers.values.contains(g))
      numbers.values[g] = values_of(solver(), dynamics, policy, signal);
    return numbers.values[g];
  }
  S c_hit() const { return std::ranges::max(solver().hitting_times()); }
  S c_tar() const { return solver().deviation_trace(x.structure().recurrent_states); }

  /// E[v(s′)] after a choice.
  S expected(std::size_t choice, const std::vector<S>& v) const {
    S sum = 0;
    for (const Transition& to : model().transitions(choice))
      sum += dynamics.chance(to) * v[to.next];
    return sum;
  }

  std::vector<S> kernel() const {
    afford_square("P", 1);
    std::vector<S> entries(size() * size());
    for (std::size_t choice = 0; choice < policy.size(); ++choice) {
      for (const Transition& to : model().transitions(choice))
        entries[model().state_of(choice) * size() + to.next] +=
            policy[choice] * dynamics.chance(to);
    }
    return entries;
  }

  /// The matrix whose column j is column(j, the indicator of j).
  template <class Column>
  std::vector<S> by_columns(std::string_view name, const Column& column) const {
    afford_square(name, static_cast<double>(size()));
    std::vector<S> entries(size() * size());
    for (std::uint32_t j = 0; j < size(); ++j) {
      std::vector<S> indicator(size());
      indicator[j] = 1;
      const std::vector<S> values = column(j, indicator);
      for (std::size_t i = 0; i < size(); ++i) entries[i * size() + j] = values[i];
    }
    return entries;
  }

  std::vector<S> limit() const {
    return by_columns("the limit of P", [&](std::uint32_t, const std::vector<S>& indicator) {
      return solver().gains(indicator);
    });
  }

  /// (I − γP)⁻¹ g, as the reward of a chain that stops with chance 1 − γ, so nothing is subtracted.
  std::vector<S> discounted(const std::vector<S>& weights, const std::vector<S>& by_choice) const {
    const SparseChain<S> moves = chain_of(dynamics, weights);
    const auto stopped = static_cast<std::uint32_t>(size());
    SparseChain<S> stopping;
    for (std::size_t state = 0; state < size(); ++state) {
      for (const std::size_t edge : moves.graph.edges(state))
        stopping.add(moves.graph.targets[edge], argument[0] * moves.probabilities[edge]);
      stopping.add(stopped, S(1) - argument[0]);
      stopping.graph.end_node();
    }
    stopping.graph.end_node();
    std::vector<S> values = means_by_state<S>(model(), weights, by_choice);
    values.emplace_back(0);
    values = Elimination<S>(stopping, {stopped}, x.budget()).solve(std::move(values));
    values.pop_back();
    return values;
  }

  /// The mean time from each state to the target.
  std::vector<S> times_to(std::uint32_t target, const SparseChain<S>& moves) const {
    return Elimination<S>(moves, {target}, x.budget()).solve(std::vector<S>(size(), S(1)));
  }

  const Evaluation& x;
  PolicyNumbers<S>& numbers;
  std::size_t g;
  std::vector<S> initial;
  std::vector<S> signal;
  std::vector<S> argument;
  const std::vector<S>& policy = numbers.policy;
  Dynamics<S> dynamics{x.model(), &numbers.exact};
};

inline PolicyView<Rational> exact_view(const Evaluation& x, const Query<Rational>& query = {}) {
  PolicyNumbers<Rational>& own = x.fractions();
  return {x, own, query.signal, own.exact.initial, own.exact.signals[query.signal], query.argument};
}

/// Calls `compute` in doubles, and again with a wide exponent if that is needed.
inline std::vector<double> in_floating_point(
    const Evaluation& x, const Query<double>& query,
    std::vector<double> (*compute)(const PolicyView<double>&),
    std::vector<Wide> (*compute_widely)(const PolicyView<Wide>&)) {
  bool is_wide = false;
  return with_enough_range(is_wide, [&]<class S>(S) {
    PolicyNumbers<S> own{convert_all<S>(x.policy())};
    const auto call =
        std::get<std::vector<S> (*)(const PolicyView<S>&)>(std::pair(compute, compute_widely));
    return convert_all<double>(call(PolicyView<S>{
        x, own, query.signal, convert_all<S>(x.problem().initial),
        convert_all<S>(x.signal(query.signal).values), convert_all<S>(query.argument)}));
  });
}

}  // namespace unichain
