#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "unichain/algorithm/batches.hpp"
#include "unichain/simulation/simulator.hpp"

namespace unichain {

/// Consecutive batches, and their transitions.
struct BatchBlock {
  std::span<const Batch> batches;
  const Rollout& rollout;
  /// φ for the rows that the samples name; null for one-hot features.
  const SparseRows* features = nullptr;
  /// Whether this is part of one long batch, which must see the estimate as freeze() left it.
  bool partial = false;
};

/// One vector for each signal, stored side by side so that an update touches one place for all.
/// When few entries are used between two resets, it lists them and visits only those.
class SignalWeights {
 public:
  SignalWeights(std::size_t size, std::size_t signals, bool sparse)
      : signals_(signals), sparse_(sparse), values_(size * signals) {}

  std::size_t signals() const { return signals_; }
  std::span<double> values() { return values_; }
  std::span<const double> values() const { return values_; }
  void freeze() { frozen_ = values_; }
  const double* source(bool partial) const { return partial ? frozen_.data() : values_.data(); }

  bool is_sparse() const { return sparse_; }
  void note_use(std::size_t index) { used_.push_back(static_cast<std::uint32_t>(index)); }

  /// Calls visit(index, its value for each signal) and then zeroes the entry.
  template <class Visit>
  void drain(const Visit& visit) {
    const auto take = [&](std::size_t index) { visit(index, values_.data() + index * signals_); };
    if (!sparse_) {
      for (std::size_t index = 0, size = values_.size() / signals_; index < size; ++index)
        take(index);
      std::ranges::fill(values_, 0);
    }
    for (const std::uint32_t index : used_) {
      take(index);
      std::fill_n(values_.data() + index * signals_, signals_, 0);
    }
    used_.clear();
  }

 private:
  std::size_t signals_;
  bool sparse_;
  std::vector<double> values_;
  std::vector<double> frozen_;
  std::vector<std::uint32_t> used_;
};

/// Throws NumericalError, naming the `setting` to lower.
[[noreturn]] void report_divergence(std::string_view estimate, std::string_view setting);

/// Signals lie in [−1, 1], so no estimate of a stable run comes near this.
inline constexpr double kDivergence = 1e12;

struct CriticOptions {
  std::size_t features = 0;
  std::size_t signals = 1;
  /// γ_ξ and c_γ.
  double step = 0;
  double c_gamma = 1;
  bool sparse = false;
};

/// The critics of all signals, which share their samples: ξ ← ξ − γ_ξ v̂, by eq. 28 to 32.
class Critics {
 public:
  explicit Critics(const CriticOptions& options);

  /// One update for each batch.
  void update(const BatchBlock& block);
  void freeze();
  void reset();

  std::span<double> eta() { return eta_; }
  std::span<const double> eta() const { return eta_; }
  std::span<double> zeta() { return zeta_.values(); }
  std::span<const double> zeta() const { return zeta_.values(); }

 private:
  template <std::size_t kSignals, class Rows>
  void update_with(const BatchBlock& block, const Rows& features);

  CriticOptions options_;
  std::vector<double> eta_;
  std::vector<double> frozen_eta_;
  SignalWeights zeta_;
  std::vector<double> scratch_;
};

/// The natural gradients of all signals: ω ← ω − γ_ω ∇̂f, by eq. 33 to 39.
class NaturalGradients {
 public:
  NaturalGradients(std::size_t parameters, std::size_t signals, double step, bool sparse = false);

  /// One update for each batch, given a row of `scores` for each sample.
  void update(const BatchBlock& block, const Critics& critics, const SparseRows& scores);
  /// The same under the actor's policy. A table's scores are never written out.
  void update(const BatchBlock& block, const Critics& critics, const Actor& actor);
  void freeze() { omega_.freeze(); }

  SignalWeights& omega() { return omega_; }

 private:
  template <class Scores>
  void update_for(const BatchBlock& block, const Critics& critics, const Scores& scores);
  void update_in_lanes(const BatchBlock& block, const Critics& critics);
  template <class Kernel>
  void update_by(const BatchBlock& block, const Critics& critics, const Kernel& kernel);
  template <std::size_t kSignals, class Rows, class Kernel>
  void update_with(const BatchBlock& block, const Critics& critics, const Rows& features,
                   const Kernel& kernel);

  double step_;
  SignalWeights omega_;
  SparseRows scores_;
  DenseScores dense_scores_;
  std::vector<double> planes_;
  std::vector<double> scratch_;
};

}  // namespace unichain
