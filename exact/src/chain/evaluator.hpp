#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "chain/chain_solver.hpp"
#include "chain/iteration.hpp"
#include "unichain/support/errors.hpp"

namespace unichain {

/// The size of what is rounded in a step of values + correction. It is never less than what the
/// checker allows for an underflow.
template <class S>
S rounded_size(const std::vector<S>& values, const std::vector<S>& correction, std::size_t state,
               std::size_t next, const S& share) {
  return magnitude(S(values[next] - values[state])) + share * magnitude(values[state]) +
         magnitude(correction[state]) + magnitude(correction[next]) +
         S(std::is_same_v<S, double> ? 1e-291 : 0);
}

/// Evaluates one chain after another, by elimination or by an Iteration, whichever costs less.
/// Doubles that leave their range are eliminated in Wide from then on, and only the answers are
/// rounded. A mass may then underflow, but an answer that overflows throws RangeExceeded.
template <class S>
class Evaluator {
 public:
  Evaluator(const Budget& budget, bool may_iterate)
      : budget_(budget), may_iterate_(may_iterate && std::is_same_v<S, double>) {}

  void set_chain(SparseChain<S> chain) {
    const bool is_held = solver_ || wide_solver_ || iteration_.is_ready();
    if (is_held && chain.graph.targets == chain_.graph.targets &&
        chain.graph.starts == chain_.graph.starts && chain.probabilities == chain_.probabilities)
      return;
    if (solver_) hints_ = solver_->roots();
    if (wide_solver_) hints_ = wide_solver_->roots();
    solver_.reset();
    wide_solver_.reset();
    chain_ = std::move(chain);
    Partition components = strong_components(chain_.graph);
    classes_ = closed_classes(chain_.graph, components);
    if constexpr (std::is_same_v<S, double>) {
      if (may_iterate_) iteration_.set_chain(chain_, std::move(components), classes_);
    }
  }

  /// A state that is likely to be heavy, which saves eliminating twice.
  void root_at(std::uint32_t state) { hints_ = {state}; }

  const SparseChain<S>& chain() const { return chain_; }
  const Partition& classes() const { return classes_; }
  bool may_iterate() const { return may_iterate_; }
  bool has_iterated() const { return has_iterated_; }
  bool is_iterating() const { return iteration_.is_ready(); }
  bool has_widened() const { return is_wide_; }
  /// About how many entries of a sparse matrix could be read in the time that this chain has taken.
  double work() const {
    constexpr double kSetUpPasses = 8;
    const double operations = solver_        ? solver_->operations()
                              : wide_solver_ ? wide_solver_->operations() * kOperationCost<Wide>
                                             : 0;
    return kSetUpPasses * static_cast<double>(chain_.probabilities.size() + chain_.size()) +
           operations + iteration_.spent();
  }

  std::vector<S> class_means(const std::vector<S>& g) {
    if constexpr (std::is_same_v<S, double>) {
      if (auto means = iterated([&] { return iteration_.class_means(g); })) return *means;
    }
    return values_from(g,
                       [](auto& solver, const auto& values) { return solver.class_means(values); });
  }

  /// An iteration stops at a residual of `accuracy`, or else at the level of rounding.
  PoissonSolution<S> poisson(const std::vector<S>& g, [[maybe_unused]] const S& accuracy = 0) {
    if constexpr (std::is_same_v<S, double>) {
      if (auto found = iterated([&] { return iteration_.poisson(g, accuracy); }))
        return std::move(*found);
    }
    PoissonSolution<S> solution;
    solution.bias = values_from(g, [&](auto& solver, const auto& values) {
      const auto gains = solver.gains(values);
      solution.gains = convert_all<S>(gains);
      auto sizes = values;
      for (auto& size : sizes) size = magnitude(size);
      solution.size = convert<S>(std::ranges::min(solver.class_means(sizes)));
      return solver.relative_values(values, gains);
    });
    return solution;
  }

  /// From each state, the mean of the value of the class that it ends in, and `per_step` for each
  /// step until then.
  std::vector<S> absorbed(std::vector<S> by_class, const S& per_step) {
    if constexpr (std::is_same_v<S, double>) {
      if (auto values = iterated([&] { return iteration_.absorbed(by_class, per_step); }))
        return std::move(*values);
    }
    by_class.push_back(per_step);
    return values_from(by_class, [](auto& solver, const auto& earned) {
      auto values = solver.absorbed(earned);
      if (earned.back() == 0) return values;
      const auto steps = solver.hitting_times();
      for (std::size_t node = 0; node < values.size(); ++node)
        values[node] += earned.back() * steps[node];
      return values;
    });
  }

  /// What to add to such `values`, as a second term, so that they fall along every step by a
  /// `share` of all that the checker rounds there. It starts from their residuals, which keep their
  /// digits as sums of differences. `by_class` is the term for each class.
  std::vector<S> correction_of(const std::vector<S>& values, const std::vector<S>& by_class,
                               const S& share) {
    const std::vector<S> stopped = absorbed(by_class, 0);
    std::vector<S> correction = stopped;
    // Each round leaves room for the rounding of the one before.
    for (int round = 0; round < 3; ++round) {
      std::vector<S> earned(values.size());
      for (std::size_t state = 0; state < values.size(); ++state) {
        for (const std::size_t edge : chain_.graph.edges(state)) {
          const std::size_t next = chain_.graph.targets[edge];
          earned[state] += chain_.probabilities[edge] *
                           (values[next] - values[state] +
                            share * rounded_size(values, correction, state, next, share));
        }
      }
      correction = poisson(earned).bias;
      for (std::size_t state = 0; state < values.size(); ++state)
        correction[state] += stopped[state];
    }
    return correction;
  }

  std::vector<S> transient_visits(const std::vector<S>& initial) {
    if constexpr (std::is_same_v<S, double>) {
      if (auto visits = iterated([&] { return iteration_.transient_visits(initial); }))
        return std::move(*visits);
    }
    return eliminated(initial,
                      [](auto& solver, const auto& law) { return solver.transient_visits(law); });
  }

  std::vector<S> long_run_law(const std::vector<S>& initial) {
    if constexpr (std::is_same_v<S, double>) {
      if (auto law = iterated([&] { return iteration_.long_run_law(initial); }))
        return std::move(*law);
    }
    // One class needs no start, and a long one is dear to widen.
    return eliminated(classes_.count == 1 ? std::vector<S>() : initial,
                      [](auto& solver, const auto& law) { return solver.long_run_law(law); });
  }

  /// The long-run average of g with a bound on its error, unless the chain is better eliminated.
  std::optional<BoundedMean> iterated_mean(const std::vector<double>& g,
                                           const std::vector<double>& initial) {
    return iterated([&] { return iteration_.mean(g, initial); });
  }

 private:
  /// The vector that compute(solver, input) gives, with the chain eliminated in a scalar that holds
  /// it.
  template <class Compute>
  std::vector<S> eliminated(const std::vector<S>& input, const Compute& compute) {
    if constexpr (std::is_same_v<S, double>) {
      return with_enough_range(is_wide_, [&]<class T>(T) {
        if constexpr (std::is_same_v<T, double>) {
          return compute(own_solver(), input);
        } else {
          return narrowed(compute(wide_solver(budget_), convert_all<Wide>(input)));
        }
      });
    } else {
      return compute(own_solver(), input);
    }
  }

  /// The same for values, which are checked by their residuals. On a long chain some masses always
  /// underflow, and one that mattered would make a bias overflow.
  template <class Compute>
  std::vector<S> values_from(const std::vector<S>& input, const Compute& compute) {
    if constexpr (std::is_same_v<S, double>) {
      if (may_iterate_ && chain_.size() >= kFewestStatesOfLargeChain &&
          eliminate_leniently(budget_)) {
        const RangeWatch<S> watch;
        std::vector<S> values = compute(*solver_, input);
        if (!RangeWatch<S>::has_overflowed()) return values;
        is_wide_ = true;
      }
    }
    return eliminated(input, compute);
  }

  /// Whether the chain is now eliminated in doubles, with no worse than an underflow.
  bool eliminate_leniently(const Budget& budget) {
    if (wide_solver_) return false;
    if (solver_) return true;
    const RangeWatch<S> watch;
    solver_.emplace(chain_, classes_, budget, hints_).set_budget(budget_);
    is_wide_ = is_wide_ || RangeWatch<S>::is_exceeded();
    if (RangeWatch<S>::has_overflowed()) solver_.reset();
    return solver_.has_value();
  }

  ChainSolver<S>& own_solver() {
    if (!solver_) {
      solver_.emplace(chain_, classes_, budget_, hints_);
      if (RangeWatch<S>::is_exceeded()) throw RangeExceeded();
    }
    return *solver_;
  }

  ChainSolver<Wide>& wide_solver(const Budget& budget) {
    solver_.reset();
    if (!wide_solver_) {
      wide_solver_.emplace(SparseChain<Wide>{chain_.graph, convert_all<Wide>(chain_.probabilities)},
                           classes_, budget, hints_);
      wide_solver_->set_budget(budget_);
    }
    return *wide_solver_;
  }

  static std::vector<double> narrowed(const std::vector<Wide>& values) {
    // This leaves room for the sums that are taken of them.
    constexpr double kLargest = 1e290;
    std::vector<double> narrow = convert_all<double>(values);
    if (!std::ranges::all_of(narrow, [](double value) { return std::abs(value) < kLargest; }))
      throw RangeExceeded();
    return narrow;
  }

  /// Whenever the iteration has used up its allowance, elimination gets as much, and then both get
  /// more. So the cost is a small multiple of the better one's. Nothing when elimination wins.
  template <class Attempt>
  auto iterated(const Attempt& attempt) -> decltype(attempt()) {
    for (iteration_.begin(); iteration_.is_ready();) {
      if (auto found = attempt()) {
        has_iterated_ = true;
        return found;
      }
      if (iteration_.adapt()) continue;
      const bool is_last = iteration_.is_hopeless();
      const double operations = is_last ? budget_.operations : iteration_.rival_operations();
      const Budget allowed{std::min(operations, budget_.operations), budget_.bytes};
      try {
        iteration_.give_way(eliminate_leniently(allowed)
                                ? solver_->operations()
                                : wide_solver(allowed).operations() * kOperationCost<Wide>);
      } catch (const CostError&) {
        if (is_last) throw;
        iteration_.allow_more();
      }
    }
    return std::nullopt;
  }

  Budget budget_;
  bool may_iterate_;
  bool is_wide_ = false;
  bool has_iterated_ = false;
  SparseChain<S> chain_;
  Partition classes_;
  std::optional<ChainSolver<S>> solver_;
  std::optional<ChainSolver<Wide>> wide_solver_;
  std::vector<std::uint32_t> hints_;
  Iteration iteration_;
};

extern template class Evaluator<double>;

}  // namespace unichain
