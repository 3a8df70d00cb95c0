#pragma once

#include <memory>
#include <span>
#include <vector>

#include "unichain/exact/budget.hpp"
#include "unichain/model/policy.hpp"
#include "unichain/model/problem.hpp"

namespace unichain {

/// What the graph of a policy's chain decides, with no threshold.
struct ChainStructure {
  /// In the order of their first states.
  std::vector<std::vector<std::size_t>> classes;
  std::vector<std::size_t> periods;
  /// Ascending.
  std::vector<std::size_t> recurrent_states;
  std::vector<bool> is_recurrent;
};

ChainStructure chain_structure(const Model& model, const Policy& policy);

/// The states that the policy can reach from those where `initial` is positive.
std::vector<std::size_t> reachable_states(const Model& model, const Policy& policy,
                                          std::span<const double> initial);

/// The solution of eq. 7 to 10 for one signal.
template <class Scalar>
struct BasicValues {
  /// J from each state. They are all equal when there is one recurrent class.
  std::vector<Scalar> gain;
  /// V by state, with mean 0 in each class.
  std::vector<Scalar> value;
  /// Q and the advantage, by choice.
  std::vector<Scalar> q;
  std::vector<Scalar> advantage;
};
using Values = BasicValues<double>;

/// The Markov chain that a policy induces, eliminated without subtraction. Masses and times are
/// accurate in every entry. It refers to the model, and is not for use from two threads at once.
/// Every method may throw CostError.
class PolicyChain {
 public:
  PolicyChain(const Model& model, Policy policy, const Budget& budget = {},
              Precision precision = Precision::standard);
  PolicyChain(PolicyChain&&) noexcept;
  PolicyChain& operator=(PolicyChain&&) noexcept;
  ~PolicyChain();

  const Model& model() const;
  const Policy& policy() const;
  const ChainStructure& structure() const;

  /// The stationary law, or with several classes the law of each side by side.
  std::vector<double> stationary() const;
  /// The long-run law from a start distribution.
  std::vector<double> long_run_law(std::span<const double> initial) const;
  /// `signal` has one value per choice.
  Values values(std::span<const double> signal) const;
  /// D g, the deviation matrix times a function of the state.
  std::vector<double> deviation(std::span<const double> by_state) const;

  /// The expected steps from each state to the first recurrent one.
  std::vector<double> hitting_times() const;
  /// Eq. 5.
  double c_hit() const;
  /// Eq. 6, from a recurrent start. It needs a single class.
  double c_tar() const;
  /// The trace of D over a closed set of states that holds the single class.
  double deviation_trace(std::span<const std::size_t> states) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The long-run average of the objective and then of each constraint's signal, from the problem's
/// start and in the user's units. Each is accurate relative to the values that the policy uses.
/// Where elimination would fill in, it takes a Krylov solution whose residual proves its accuracy.
std::vector<double> long_run_averages(const Problem& problem, const Policy& policy,
                                      const Budget& budget = {});

struct JudgedAverage {
  double value = 0;
  /// For a constraint: whether it meets its bound, to within margin_tolerance() and its rounding.
  bool met = true;
};

/// The same, with each constraint judged. Both give a ratio or a discounted sum where the problem
/// asks for one, and NaN for a ratio whose denominator is 0.
std::vector<JudgedAverage> judged_averages(const Problem& problem, const Policy& policy,
                                           const Budget& budget = {});

}  // namespace unichain
