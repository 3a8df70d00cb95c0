#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include "unichain/exact/critic.hpp"
#include "unichain/exact/solve.hpp"

namespace unichain {

class Rational;
struct RationalProblem;
template <class Scalar>
struct PolicyNumbers;

/// A policy on a problem, with what is known of its class and its critic.
struct EvaluatedPolicy {
  Problem problem;
  Policy policy;
  /// ∇log π by choice; none when the policy is not known to be in a class.
  std::optional<SparseRows> scores;
  std::optional<FeatureTable> features;
};

struct EvaluationOptions {
  Budget budget;
  /// For the dense matrices of the actor and the critic, when it differs from `budget`.
  std::optional<Budget> matrix_budget;
  Precision precision = Precision::standard;
  /// The weight of η in A and b.
  double c_gamma = 1;
  /// A C_hit or C_tar from this size on is a NumericalError.
  double largest_time = std::numeric_limits<double>::infinity();
  /// Gives the optimum, in place of solve().
  std::function<Solution(const Problem&)> find_optimum;
  std::stop_token stop;
};

/// The exact quantities of one policy, each computed when it is first asked for. Signal 0 is the
/// objective, and signal i the i-th constraint's. Most need one recurrent class. It is not for use
/// from two threads at once.
class Evaluation {
 public:
  explicit Evaluation(EvaluatedPolicy evaluated, EvaluationOptions options = {});
  /// For quantities without rounding. Each state's part of the policy must sum to 1.
  Evaluation(const Problem& problem, RationalProblem numbers, std::vector<Rational> policy,
             const Budget& budget = {});
  Evaluation(const Evaluation&) = delete;
  Evaluation& operator=(const Evaluation&) = delete;

  const Problem& problem() const { return evaluated_.problem; }
  const Model& model() const { return *problem().model; }
  std::size_t signal_count() const { return 1 + problem().constraints.size(); }
  const Signal& signal(std::size_t g) const;
  /// Δ: the largest value less the smallest.
  double signal_span(std::size_t g) const;

  const Policy& policy() const { return evaluated_.policy; }
  bool has_scores() const { return evaluated_.scores.has_value(); }
  bool has_features() const { return evaluated_.features.has_value(); }
  /// These two throw InputError when there are none.
  const SparseRows& scores() const;
  const FeatureTable& features() const;

  const ChainStructure& structure() const { return structure_; }
  const PolicyChain& chain() const;
  const Values& values(std::size_t g) const;
  double c_hit() const;
  double c_tar() const;
  double c() const { return c_hit() + c_tar(); }

  const Budget& budget() const { return options_.budget; }
  const Budget& matrix_budget() const;
  /// G₁ at this θ: the longest score.
  double g1() const;
  /// The Fisher matrix's. Its rank is right even when its eigenvalues cannot be resolved.
  const Eigenspaces& fisher_spectrum() const;
  /// The same, but it throws NumericalError unless they are resolved.
  const Eigenspaces& fisher() const;
  std::vector<double> gradient(std::size_t g) const;
  /// ω* = F⁺ ∇J.
  std::vector<double> natural_gradient(std::size_t g) const;

  const ExactCritic& critic() const;
  double c_gamma() const { return options_.c_gamma; }
  double epsilon_app(std::size_t g) const;

  const Solution& optimum() const;
  double epsilon_bias(std::size_t g) const;

  /// What the table's exact forms work on. Where no fractions were given, the problem is as it was
  /// written, and each chance is its shortest decimal.
  PolicyNumbers<Rational>& fractions() const;

 private:
  double moderate_time(std::string_view name, double time) const;

  EvaluatedPolicy evaluated_;
  EvaluationOptions options_;
  ChainStructure structure_;
  mutable std::optional<PolicyChain> chain_;
  mutable std::vector<std::optional<Values>> values_;
  mutable std::optional<double> c_hit_;
  mutable std::optional<double> c_tar_;
  mutable std::optional<double> g1_;
  mutable std::optional<Eigenspaces> fisher_;
  mutable std::optional<ExactCritic> critic_;
  mutable std::optional<Solution> optimum_;
  mutable std::optional<std::vector<double>> optimal_occupancy_;
  mutable std::shared_ptr<PolicyNumbers<Rational>> fractions_;
};

}  // namespace unichain
