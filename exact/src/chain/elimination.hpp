#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "chain/dense_gth.hpp"
#include "chain/dense_rational.hpp"
#include "chain/pattern.hpp"
#include "chain/sparse_chain.hpp"

namespace unichain {

/// Factors I − P over all states but the roots, by the elimination of Grassmann, Taksar and Heyman.
/// Each pivot is a sum of the probabilities of leaving, so nothing is ever subtracted, and the
/// inverse N, which counts visits before a root is reached, is accurate in every entry.
/// Vectors are indexed by state; roots are ignored on input and 0 on output.
template <class S>
class Elimination {
 public:
  Elimination(const SparseChain<S>& chain, const std::vector<std::uint32_t>& roots,
              const Budget& budget)
      : pattern_(elimination_pattern(chain.graph, roots, budget, kOperationCost<S>, sizeof(S))),
        upper_(pattern_.later.targets.size()),
        lower_(upper_.size()),
        pivots_(pattern_.size()) {
    if constexpr (kIsExact<S>) {
      constexpr double kFewestLifted = 12;
      const auto size = static_cast<double>(pattern_.size());
      if (size >= kFewestLifted && operations() > size * size) {
        lifted_.emplace(chain, pattern_.position, pattern_.size());
        return;
      }
    }
    std::vector<S> exits = scatter(chain);
    std::size_t done = 0;
    if constexpr (std::is_same_v<S, double>) {
      for (const IndexRange& dense : pattern_.dense_ends) {
        eliminate_sparse({std::exchange(done, dense.last), dense.first}, exits);
        const std::size_t slot = pattern_.later.starts[dense.first];
        eliminate_dense({std::span(upper_).subspan(slot), std::span(lower_).subspan(slot),
                         std::span(exits).subspan(dense.first, dense.size()),
                         std::span(pivots_).subspan(dense.first, dense.size())});
      }
    }
    eliminate_sparse({done, pattern_.size()}, exits);
  }

  double operations() const { return pattern_.operations; }

  /// N b.
  std::vector<S> solve(std::vector<S> b) const {
    if constexpr (kIsExact<S>) {
      if (lifted_) return lifted_->solve(b);
    }
    for (std::size_t index = 0; index < pattern_.block_count(); ++index) {
      const IndexRange block = pattern_.block(index);
      for (const std::size_t k : block) {
        S& value = b[pattern_.order[k]];
        for (const std::size_t edge : onward_edges(k))
          value += onward_.probabilities[edge] * b[onward_.graph.targets[edge]];
        spread(k, value /= pivots_[k], lower_, b);
      }
      for (std::size_t k = block.last; k-- > block.first;)
        b[pattern_.order[k]] += gather(k, upper_, b);
    }
    return without_roots(std::move(b));
  }

  /// bᵀ N.
  std::vector<S> solve_left(std::vector<S> b) const {
    if constexpr (kIsExact<S>) {
      if (lifted_) return lifted_->solve_left(b);
    }
    for (std::size_t index = pattern_.block_count(); index-- > 0;) {
      const IndexRange block = pattern_.block(index);
      for (const std::size_t k : block) spread(k, b[pattern_.order[k]], upper_, b);
      for (std::size_t k = block.last; k-- > block.first;) {
        S& value = b[pattern_.order[k]];
        value = (value + gather(k, lower_, b)) / pivots_[k];
        for (const std::size_t edge : onward_edges(k))
          b[onward_.graph.targets[edge]] += value * onward_.probabilities[edge];
      }
    }
    return without_roots(std::move(b));
  }

  /// The diagonal of N, by Takahashi's recurrence, which needs N only within the pattern.
  std::vector<S> inverse_diagonal(const Budget& budget) const {
    double needed = operations();
    for (const IndexRange& dense : pattern_.dense_ends) needed += std::pow(dense.size(), 3) / 3;
    budget.require("C_tar", 2 * needed * kOperationCost<S>,
                   4.0 * sizeof(S) * static_cast<double>(upper_.size()));
    if constexpr (kIsExact<S>) {
      if (lifted_) return lifted_->inverse_diagonal();
    }
    std::vector<S> above(upper_.size());
    std::vector<S> below(upper_.size());
    std::vector<S> diagonal(pattern_.position.size());
    for (std::size_t k = pattern_.size(); k-- > 0;) {
      const IndexRange slots = pattern_.later.edges(k);
      for (const std::size_t own : slots) {
        const S& middle = diagonal[state_at(own)];
        S into = upper_[own] * middle;
        S from = middle * lower_[own];
        pattern_.for_each_joint(own, slots.last, [&](std::size_t other, std::size_t joint) {
          above[other] += upper_[own] * above[joint];
          into += upper_[other] * below[joint];
          below[other] += below[joint] * lower_[own];
          from += above[joint] * lower_[other];
        });
        above[own] += into;
        below[own] += from;
      }
      S visits = S(1) / pivots_[k];
      for (const std::size_t own : slots) visits += upper_[own] * (below[own] /= pivots_[k]);
      diagonal[pattern_.order[k]] = visits;
    }
    return diagonal;
  }

 private:
  static constexpr std::size_t kGroup = 4;

  std::size_t state_at(std::size_t slot) const {
    return pattern_.order[pattern_.later.targets[slot]];
  }

  IndexRange onward_edges(std::size_t k) const {
    return pattern_.block_count() > 1 ? onward_.graph.edges(k) : IndexRange();
  }

  /// Places the chain in the slots, and returns each position's chance of leaving its block.
  std::vector<S> scatter(const SparseChain<S>& chain) {
    std::vector<S> exits(pattern_.size());
    for (std::size_t index = 0; index < pattern_.block_count(); ++index) {
      const IndexRange block = pattern_.block(index);
      for (auto k = static_cast<std::uint32_t>(block.first); k < block.last; ++k) {
        for (const std::size_t edge : chain.graph.edges(pattern_.order[k])) {
          const std::uint32_t j = pattern_.position[chain.graph.targets[edge]];
          S& entry = j == kNone || j < block.first ? exits[k]
                     : j > k                       ? upper_[pattern_.slot(k, j)]
                                                   : lower_[pattern_.slot(j, k)];
          entry += chain.probabilities[edge];
          if (j >= block.first) continue;
          onward_.graph.targets.push_back(chain.graph.targets[edge]);
          onward_.probabilities.push_back(chain.probabilities[edge]);
        }
        if (pattern_.block_count() > 1) onward_.graph.end_node();
      }
    }
    return exits;
  }

  void eliminate_sparse(IndexRange positions, std::vector<S>& exits) {
    for (std::size_t k = positions.first; k < positions.last; ++k) {
      if constexpr (std::is_same_v<S, double>) {
        for (; k + kGroup < positions.last && pattern_.is_nested(k, kGroup); k += kGroup)
          eliminate_group(k, exits);
      }
      eliminate(k, pattern_.later[k].size(), exits);
    }
  }

  /// Of the positions joined to k, only the first `updated` get their new entries.
  void eliminate(std::size_t k, std::size_t updated, std::vector<S>& exits) {
    const IndexRange slots = pattern_.later.edges(k);
    S pivot = exits[k];
    for (const std::size_t own : slots) pivot += upper_[own];
    for (const std::size_t own : slots) upper_[own] /= pivot;
    const S exit = exits[k] / pivot;
    for (const std::size_t own : slots) {
      const S entering = lower_[own];
      const S leaving = upper_[own];
      exits[pattern_.later.targets[own]] += entering * exit;
      if (own >= slots.first + updated) continue;
      pattern_.for_each_joint(own, slots.last, [&](std::size_t other, std::size_t joint) {
        upper_[joint] += entering * upper_[other];
        lower_[joint] += lower_[other] * leaving;
      });
    }
    pivots_[k] = pivot;
  }

  /// Nested positions update the same later entries, which are then found and written only once.
  [[gnu::flatten]] void eliminate_group(std::size_t first,
                                        std::vector<S>& exits) requires std::is_same_v<S, double> {
    const IndexRange shared = pattern_.later.edges(first + kGroup - 1);
    std::array<std::size_t, kGroup> back{};
    for (std::size_t i = 0; i < kGroup; ++i) {
      eliminate(first + i, kGroup - 1 - i, exits);
      back[i] = shared.last - pattern_.later.edges(first + i).last;
    }
    const auto across = [&](const std::vector<S>& factor, std::size_t slot) {
      return std::array{factor[slot - back[0]], factor[slot - back[1]], factor[slot - back[2]],
                        factor[slot - back[3]]};
    };
    const auto product = [](const std::array<S, kGroup>& a, const std::array<S, kGroup>& b) -> S {
      return (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]);
    };
    for (const std::size_t own : shared) {
      const std::array entering = across(lower_, own);
      const std::array leaving = across(upper_, own);
      pattern_.for_each_joint(own, shared.last, [&](std::size_t other, std::size_t joint) {
        upper_[joint] += product(entering, across(upper_, other));
        lower_[joint] += product(across(lower_, other), leaving);
      });
    }
  }

  void spread(std::size_t k, const S& value, const std::vector<S>& factor,
              std::vector<S>& b) const {
    if (value == S(0)) return;
    for (const std::size_t slot : pattern_.later.edges(k))
      b[state_at(slot)] += factor[slot] * value;
  }

  S gather(std::size_t k, const std::vector<S>& factor, const std::vector<S>& b) const {
    S sum = 0;
    for (const std::size_t slot : pattern_.later.edges(k)) sum += factor[slot] * b[state_at(slot)];
    return sum;
  }

  std::vector<S> without_roots(std::vector<S> b) const {
    for (std::size_t state = 0; state < b.size(); ++state) {
      if (pattern_.position[state] == kNone) b[state] = 0;
    }
    return b;
  }

  Pattern pattern_;
  /// For a slot that joins k to a later j: P(k → j) over k's pivot, and P(j → k).
  std::vector<S> upper_;
  std::vector<S> lower_;
  std::vector<S> pivots_;
  /// By position, the edges to states of earlier blocks.
  SparseChain<S> onward_;
  /// In place of the factors.
  std::optional<DenseRationalSystem> lifted_;
};

extern template class Elimination<double>;
extern template class Elimination<Wide>;

}  // namespace unichain
