#pragma once

#include <bit>
#include <memory>
#include <span>
#include <vector>

#include "unichain/simulation/policy_class.hpp"

namespace unichain {

/// A frozen policy π_θ that draws actions. Where the states are listed it computes each state's
/// probabilities on the first visit after θ changed, or all at once when nearly all get visited.
/// Otherwise it keeps the states of one block.
class Actor {
 public:
  Actor(const Space& space, std::shared_ptr<const PolicyClass> policy_class, std::uint64_t seed);

  const PolicyClass& policy_class() const { return *policy_class_; }
  std::span<const double> theta() const { return theta_; }
  /// θ, to be written before the next draw.
  std::span<double> change_theta() {
    ++version_;
    return theta_;
  }

  bool has_listed_states() const { return listed_ != nullptr; }
  /// The table that samples refer to.
  const StateTable& states() const { return listed_ ? *listed_ : block_states_; }
  PolicyBlock block() const { return {states(), inputs_, probabilities_}; }
  /// The whole policy by choice; empty unless the states are listed.
  Policy policy() const;

  /// Forgets the states of the last block.
  void begin_block();
  /// The row of states() that holds the observation.
  std::uint32_t enter(const Observation& observation);

  /// Draws one of the row's `choices`.
  std::uint32_t choose(std::uint32_t row, IndexRange choices) {
    if (versions_[row] != version_) refresh(row);
    const auto draw = std::bit_cast<std::uint64_t>(random_.uniform());
    std::size_t choice = choices.first;
    // Counting the thresholds below the draw leaves no branch to mispredict.
    for (std::size_t i = choices.first; i + 1 < choices.last; ++i)
      choice += draw >= thresholds_[i] ? 1 : 0;
    return static_cast<std::uint32_t>(choice);
  }

 private:
  void refresh(std::uint32_t row);
  void compute(std::size_t row);
  void fit_buffers();

  std::shared_ptr<const PolicyClass> policy_class_;
  std::shared_ptr<const StateTable> listed_;
  std::size_t coordinate_count_;
  std::size_t action_count_;
  StateTable block_states_;
  SparseRows inputs_;
  std::vector<double> theta_;
  std::vector<double> probabilities_;
  /// The cumulative probabilities, as bits: those keep their order, and are quicker to compare.
  std::vector<std::uint64_t> thresholds_;
  /// A row's probabilities are current when its version is.
  std::vector<std::uint64_t> versions_;
  std::uint64_t version_ = 1;
  /// The version that last needed a row, the rows computed for it, and the versions after it that
  /// will compute all rows at once.
  std::uint64_t counted_version_ = 0;
  std::size_t computed_ = 0;
  int versions_ahead_ = 0;
  Random random_;
};

}  // namespace unichain
