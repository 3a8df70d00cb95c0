#pragma once

#include <optional>
#include <vector>

#include "chain/iterated_chain.hpp"

namespace unichain {

/// A chain or a strong component with fewer is quick to eliminate, however it fills in.
inline constexpr std::size_t kFewestStatesOfLargeChain = 250;

template <class S>
struct PoissonSolution {
  /// From each state.
  std::vector<S> gains;
  /// Up to a constant in each class.
  std::vector<S> bias;
  /// The size of the values behind a gain, to which its rounding is relative: the least over the
  /// classes of the mean of |g|, or for an iteration a lower bound on that.
  S size = 0;
  /// Of an iteration.
  S residual = 0;
};

struct BoundedMean {
  double value = 0;
  double error = 0;
};

/// Iterates on one chain after another, starting from the last answers. It keeps the account of
/// what that may cost before elimination is the better way. Past that, a function gives nothing.
class Iteration {
 public:
  /// It refers to the chain and its classes.
  void set_chain(const SparseChain<double>& chain, Partition components, const Partition& classes);
  /// False for a chain that hardly fills in, and for a while after elimination has won.
  bool is_ready() const { return chain_.has_value(); }
  double spent() const { return effort_.spent; }

  // As in Evaluator.
  std::optional<std::vector<double>> class_means(const std::vector<double>& g);
  std::optional<PoissonSolution<double>> poisson(const std::vector<double>& g, double accuracy);
  std::optional<std::vector<double>> absorbed(const std::vector<double>& by_class, double per_step);
  std::optional<std::vector<double>> transient_visits(const std::vector<double>& initial);
  std::optional<std::vector<double>> long_run_law(const std::vector<double>& initial);
  std::optional<BoundedMean> mean(const std::vector<double>& g, const std::vector<double>& initial);

  /// Before each question.
  void begin();
  // After a failure.
  /// Changes to the preconditioner for slow chains. It is false when that was in use already.
  bool adapt();
  bool is_hopeless() const;
  /// The operations of an elimination that is worth having in place of a further try.
  double rival_operations() const;
  void allow_more();
  /// To an elimination of this many operations.
  void give_way(double operations);

 private:
  std::optional<Iterate> class_masses(const std::vector<double>& initial);

  std::optional<IteratedChain> chain_;
  const Partition* classes_ = nullptr;
  Effort effort_;
  /// The effort of one pass over the chain, and the passes that each chain is allowed at first.
  double pass_ = 0;
  double allowed_passes_ = 0;
  bool is_slow_ = false;
  /// What had been spent when the question in hand was asked, and how often it has stalled.
  double asked_at_ = 0;
  int stalls_ = 0;
  /// The chains to leave to elimination now, and after the next defeat.
  std::size_t pause_ = 0;
  std::size_t next_pause_ = 0;
  std::vector<double> bias_;
  std::vector<double> values_;
  std::vector<double> visits_;
  std::vector<double> law_;
};

}  // namespace unichain
