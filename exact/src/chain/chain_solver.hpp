#pragma once

#include <optional>
#include <vector>

#include "chain/elimination.hpp"

namespace unichain {

/// A sum whose error does not grow with the number of terms.
template <class S>
class CompensatedSum {
 public:
  void add(const S& term) {
    const S adjusted = term - lost_;
    const S next = sum_ + adjusted;
    lost_ = (next - sum_) - adjusted;
    sum_ = next;
  }
  const S& value() const { return sum_; }

 private:
  S sum_ = 0;
  S lost_ = 0;
};

/// The long-run quantities of any chain, from one elimination with a root in each recurrent class.
template <class S>
class ChainSolver {
 public:
  /// Each class is rooted at one of the `hints` if it holds one.
  ChainSolver(SparseChain<S> chain, Partition classes, const Budget& budget,
              const std::vector<std::uint32_t>& hints = {})
      : chain_(std::move(chain)),
        classes_(std::move(classes)),
        budget_(budget),
        roots_(classes_.count) {
    for (std::uint32_t state = 0; state < chain_.size(); ++state) {
      if (is_recurrent(state)) roots_[classes_.of[state]] = state;
    }
    for (const std::uint32_t hint : hints) {
      if (hint < chain_.size() && is_recurrent(hint)) roots_[classes_.of[hint]] = hint;
    }
    factors_.emplace(chain_, roots_, budget_);
    find_stationary();
  }

  /// For the eliminations that later questions may need.
  void set_budget(const Budget& budget) { budget_ = budget; }

  const Partition& classes() const { return classes_; }
  const std::vector<std::uint32_t>& roots() const { return roots_; }
  double operations() const { return factors_->operations(); }
  /// Each class's own stationary law, side by side.
  const std::vector<S>& stationary() const { return stationary_; }

  /// The stationary mean of g in each class.
  std::vector<S> class_means(const std::vector<S>& g) const {
    return class_sums([&](std::size_t state) { return stationary_[state] * g[state]; });
  }

  /// The long-run average of g from each state.
  std::vector<S> gains(const std::vector<S>& g) const { return absorbed(class_means(g)); }

  /// The mean, from each state, of a value given to each class.
  std::vector<S> absorbed(const std::vector<S>& by_class) const {
    if (classes_.count == 1) return std::vector<S>(chain_.size(), by_class[0]);
    std::vector<S> first_step(chain_.size());
    for_each_entry([&](std::size_t state, std::size_t next, const S& chance) {
      first_step[state] += chance * by_class[classes_.of[next]];
    });
    std::vector<S> means = factors_->solve(std::move(first_step));
    for (std::size_t state = 0; state < chain_.size(); ++state) {
      if (is_recurrent(state)) means[state] = by_class[classes_.of[state]];
    }
    return means;
  }

  /// The solution of (I − P) h = g − gains that is 0 at the roots.
  std::vector<S> relative_values(std::vector<S> g, const std::vector<S>& gains) {
    root_at_heavy_states();
    for (std::size_t state = 0; state < g.size(); ++state) g[state] -= gains[state];
    return factors_->solve(std::move(g));
  }

  /// The expected number of steps before a recurrent state.
  std::vector<S> hitting_times() const {
    std::vector<S> steps(chain_.size());
    for (std::size_t state = 0; state < steps.size(); ++state)
      steps[state] = is_recurrent(state) ? 0 : 1;
    return factors_->solve(std::move(steps));
  }

  /// The expected visits to each transient state.
  std::vector<S> transient_visits(const std::vector<S>& initial) const {
    std::vector<S> visits = factors_->solve_left(initial);
    for (std::size_t state = 0; state < visits.size(); ++state) {
      if (is_recurrent(state)) visits[state] = 0;
    }
    return visits;
  }

  template <class Law>
  std::vector<S> long_run_law(const Law& initial) const {
    if (classes_.count == 1) return stationary_;
    std::vector<S> law = convert_all<S>(initial);
    const std::vector<S> visits = transient_visits(law);
    std::vector<S> masses = class_sums([&](std::size_t state) { return law[state]; });
    for_each_entry([&](std::size_t state, std::size_t next, const S& chance) {
      masses[classes_.of[next]] += visits[state] * chance;
    });
    for (std::size_t state = 0; state < law.size(); ++state) {
      law[state] = is_recurrent(state) ? stationary_[state] * masses[classes_.of[state]] : S(0);
    }
    return law;
  }

  /// The diagonal of the deviation matrix, summed over the `states`, which hold the one class.
  /// On the class it is Kemeny's constant, tr N − dᵀN1; a heavy root keeps that difference mild.
  S deviation_trace(std::span<const std::size_t> states) {
    root_at_heavy_states();
    const std::vector<S> diagonal = factors_->inverse_diagonal(budget_);
    const std::vector<S> to_root = factors_->solve(std::vector<S>(chain_.size(), S(1)));
    CompensatedSum<S> trace;
    for (const std::size_t state : states)
      trace.add(diagonal[state] - stationary_[state] * to_root[state]);
    return trace.value();
  }

 private:
  bool is_recurrent(std::size_t state) const { return classes_.of[state] != kNone; }

  template <class Term>
  std::vector<S> class_sums(const Term& term) const {
    std::vector<CompensatedSum<S>> sums(classes_.count);
    for (std::size_t state = 0; state < chain_.size(); ++state) {
      if (is_recurrent(state)) sums[classes_.of[state]].add(term(state));
    }
    std::vector<S> values;
    values.reserve(sums.size());
    for (const CompensatedSum<S>& sum : sums) values.push_back(sum.value());
    return values;
  }

  /// Visits each edge from a transient state into a recurrent one.
  template <class Visit>
  void for_each_entry(const Visit& visit) const {
    for (std::size_t state = 0; state < chain_.size(); ++state) {
      if (is_recurrent(state)) continue;
      for (const std::size_t edge : chain_.graph.edges(state)) {
        const std::size_t next = chain_.graph.targets[edge];
        if (is_recurrent(next)) visit(state, next, chain_.probabilities[edge]);
      }
    }
  }

  /// A state's mass is proportional to its visits between two visits to its root.
  void find_stationary() {
    std::vector<S> leaving_roots(chain_.size());
    for (const std::uint32_t root : roots_) {
      for (const std::size_t edge : chain_.graph.edges(root))
        leaving_roots[chain_.graph.targets[edge]] += chain_.probabilities[edge];
    }
    stationary_ = factors_->solve_left(std::move(leaving_roots));
    for (const std::uint32_t root : roots_) stationary_[root] = 1;
    const std::vector<S> totals = class_sums([&](std::size_t state) { return stationary_[state]; });
    for (std::size_t state = 0; state < chain_.size(); ++state) {
      if (is_recurrent(state)) stationary_[state] /= totals[classes_.of[state]];
    }
  }

  /// A signed sum up to a rarely visited root cancels, so such a root is replaced.
  void root_at_heavy_states() {
    if (kIsExact<S>) return;
    std::vector<std::uint32_t> heaviest = roots_;
    bool light = false;
    for (std::uint32_t state = 0; state < chain_.size(); ++state) {
      if (!is_recurrent(state)) continue;
      std::uint32_t& best = heaviest[classes_.of[state]];
      if (stationary_[state] > stationary_[best]) best = state;
      light = light || stationary_[state] > S(16) * stationary_[roots_[classes_.of[state]]];
    }
    if (!light) return;
    roots_ = std::move(heaviest);
    factors_.emplace(chain_, roots_, budget_);
  }

  SparseChain<S> chain_;
  Partition classes_;
  Budget budget_;
  std::vector<std::uint32_t> roots_;
  std::optional<Elimination<S>> factors_;
  std::vector<S> stationary_;
};

extern template class ChainSolver<double>;
extern template class ChainSolver<Wide>;
extern template class ChainSolver<Precise>;
extern template class ChainSolver<Rational>;

}  // namespace unichain
