#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "solve/column_generation.hpp"

namespace unichain {

/// Finds an optimal mixture whose policies disagree in few states, by bisection. A policy that
/// takes each of its actions from one of two optimal ones is optimal for the Lagrangian too, and so
/// it can stand in for a policy of the mixture. That costs an evaluation for each halving, where
/// purification costs several for each state.
template <class S>
class Narrower {
 public:
  explicit Narrower(ColumnGeneration<S>& columns)
      : columns_(columns), model_(columns.numbers().model()) {}

  /// The new weights of the columns, or nothing when it found no better ones.
  std::optional<std::vector<Rational>> narrow(const MasterSolution& mixture) {
    for (std::size_t column = 0; column < mixture.variables.size(); ++column) {
      if (mixture.variables[column] == 0) continue;
      parts_.push_back({column, mixture.variables[column],
                        columns_.pricer().law_of(columns_.policies()[column])});
      if (columns_.evaluator().classes().count > 1) return std::nullopt;
    }
    const Rational size = columns_.lagrangian_size(mixture);
    least_value_ = mixture.value - columns_.error_of(size) - size * to_rational(kNarrowingLoss);
    clear_loss_ = size * to_rational(kGapTolerance);
    const auto count = static_cast<double>(parts_.size());
    const auto most_steps = static_cast<std::size_t>(
        count * count * std::log2(static_cast<double>(model_.state_count())));
    bool has_narrowed = false;
    for (std::size_t step = 0, failures = 0; step < most_steps && failures < kCuts.size(); ++step) {
      const Dispute widest = widest_dispute();
      if (widest.states.size() < std::max<std::size_t>(parts_.size(), 2)) break;
      const bool has_moved = take_in(hybrid_of(widest, kCuts[failures]), widest);
      failures = has_moved ? 0 : failures + 1;
      has_narrowed = has_narrowed || has_moved;
    }
    if (!has_narrowed) return std::nullopt;
    std::vector<Rational> weights(columns_.policies().size());
    for (const Part& part : parts_) weights[part.column] = part.weight;
    return weights;
  }

 private:
  /// Where to cut a dispute, when the cuts before it have failed.
  static constexpr std::array kCuts{0.5, 0.25, 0.75, 0.1, 0.9};

  struct Part {
    std::size_t column = 0;
    Rational weight;
    std::vector<S> law;
  };
  /// The states that two parts both visit, with different actions.
  struct Dispute {
    std::size_t first = 0;
    std::size_t second = 0;
    std::vector<std::size_t> states;
  };

  const DeterministicPolicy& policy_of(const Part& part) const {
    return columns_.policies()[part.column];
  }

  Dispute widest_dispute() const {
    Dispute widest;
    for (std::size_t first = 0; first < parts_.size(); ++first) {
      for (std::size_t second = 0; second < first; ++second) {
        Dispute own{first, second};
        const Part& a = parts_[first];
        const Part& b = parts_[second];
        for (std::size_t state = 0; state < a.law.size(); ++state) {
          if (policy_of(a)[state] != policy_of(b)[state] && a.law[state] > S(0) &&
              b.law[state] > S(0))
            own.states.push_back(state);
        }
        if (own.states.size() > widest.states.size()) widest = std::move(own);
      }
    }
    return widest;
  }

  /// Each part keeps the states where its mass is greater in proportion. Between two wells, that
  /// puts one watershed and no third well.
  Part hybrid_of(Dispute dispute, double cut) {
    const Part& a = parts_[dispute.first];
    const Part& b = parts_[dispute.second];
    std::ranges::stable_sort(dispute.states, {},
                             [&](std::size_t state) -> S { return a.law[state] / b.law[state]; });
    const auto yielded = static_cast<std::size_t>(cut * static_cast<double>(dispute.states.size()));
    dispute.states.resize(std::max<std::size_t>(yielded, 1));
    DeterministicPolicy policy = policy_of(a);
    for (std::size_t state = 0; state < policy.size(); ++state) {
      if (a.law[state] == S(0) && b.law[state] > S(0)) dispute.states.push_back(state);
    }
    for (const std::size_t state : dispute.states) policy[state] = policy_of(b)[state];
    Part hybrid{.law = columns_.pricer().law_of(policy)};
    hybrid.column = columns_.add_column(std::move(policy), hybrid.law);
    return hybrid;
  }

  /// In place of one of its parents, or else of another part.
  bool take_in(const Part& hybrid, const Dispute& parents) {
    if (columns_.evaluator().classes().count > 1) return false;
    std::vector<std::size_t> leavers{parents.first, parents.second};
    for (std::size_t other = 0; other < parts_.size(); ++other) {
      if (parts_[other].column == hybrid.column) return false;
      if (other != parents.first && other != parents.second) leavers.push_back(other);
    }
    return std::ranges::any_of(leavers, [&](std::size_t part) { return replace(part, hybrid); });
  }

  bool replace(std::size_t leaver, const Part& hybrid) {
    MasterProblem master{.floors = columns_.master().floors};
    for (std::size_t part = 0; part < parts_.size(); ++part)
      master.columns.push_back(
          columns_.master().columns[(part == leaver ? hybrid : parts_[part]).column]);
    // Most tries fail by far, which doubles see at a hundredth of the cost.
    const std::optional<MasterSolution> rough = solve_master_roughly(master);
    if (!rough || rough->value < least_value_ - clear_loss_) return false;
    const std::optional<MasterSolution> solution = solve_master(master);
    if (!solution || solution->value < least_value_) return false;
    std::vector<Part> next = parts_;
    next[leaver] = hybrid;
    for (std::size_t part = 0; part < next.size(); ++part)
      next[part].weight = solution->variables[part];
    std::erase_if(next, [](const Part& part) { return part.weight == 0; });
    if (!share_a_state(next)) return false;
    parts_ = std::move(next);
    return true;
  }

  /// Then their mixture has one recurrent class.
  bool share_a_state(const std::vector<Part>& parts) const {
    for (std::size_t state = 0; state < model_.state_count(); ++state) {
      if (std::ranges::all_of(parts, [&](const Part& part) { return part.law[state] > S(0); }))
        return true;
    }
    return false;
  }

  ColumnGeneration<S>& columns_;
  const Model& model_;
  std::vector<Part> parts_;
  Rational least_value_;
  Rational clear_loss_;
};

}  // namespace unichain
