#include "unichain/exact/evaluation.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "table/policy_view.hpp"
#include "unichain/model/scaling.hpp"

namespace unichain {
namespace {

/// A chance that is too small for a double stays positive, so that the graph is the same.
Policy rounded_policy(const std::vector<Rational>& exact) {
  Policy policy = convert_all<double>(exact);
  for (std::size_t choice = 0; choice < policy.size(); ++choice) {
    if (exact[choice].sign() > 0) policy[choice] = std::max(policy[choice], DBL_MIN);
  }
  return policy;
}

}  // namespace

Evaluation::Evaluation(EvaluatedPolicy evaluated, EvaluationOptions options)
    : evaluated_(std::move(evaluated)),
      options_(std::move(options)),
      structure_(chain_structure(model(), policy())),
      values_(signal_count()) {}

Evaluation::Evaluation(const Problem& problem, RationalProblem numbers,
                       std::vector<Rational> policy, const Budget& budget)
    : Evaluation({problem, rounded_policy(policy)}, {budget}) {
  fractions_ = std::make_shared<PolicyNumbers<Rational>>(
      PolicyNumbers<Rational>{std::move(policy), std::move(numbers)});
}

PolicyNumbers<Rational>& Evaluation::fractions() const {
  if (!fractions_) {
    fractions_ = std::make_shared<PolicyNumbers<Rational>>(PolicyNumbers<Rational>{
        rational_policy(model(), {policy().begin(), policy().end()}), rational_problem(problem())});
  }
  return *fractions_;
}

const Signal& Evaluation::signal(std::size_t g) const { return signal_of(problem(), g); }

double Evaluation::signal_span(std::size_t g) const {
  const Range range = range_of(signal(g).values);
  return range.high - range.low;
}

const SparseRows& Evaluation::scores() const {
  if (!evaluated_.scores) throw InputError("this policy has no parameters that are known");
  return *evaluated_.scores;
}

const FeatureTable& Evaluation::features() const {
  if (!evaluated_.features) throw InputError("no features were given for the critic");
  return *evaluated_.features;
}

const PolicyChain& Evaluation::chain() const {
  if (options_.stop.stop_requested()) throw Cancelled();
  if (!chain_) chain_.emplace(model(), policy(), options_.budget, options_.precision);
  return *chain_;
}

const Values& Evaluation::values(std::size_t g) const {
  std::optional<Values>& values = values_.at(g);
  if (!values) values = chain().values(signal(g).values);
  return *values;
}

double Evaluation::moderate_time(std::string_view name, double time) const {
  if (time < options_.largest_time) return time;
  throw NumericalError(std::isinf(options_.largest_time)
                           ? fmt::format("{} is beyond the range of a double", name)
                           : fmt::format("{} is above {}", name, options_.largest_time));
}

double Evaluation::c_hit() const {
  if (!c_hit_) c_hit_ = chain().c_hit();
  return moderate_time("C_hit", *c_hit_);
}

double Evaluation::c_tar() const {
  if (!c_tar_) c_tar_ = chain().c_tar();
  return moderate_time("C_tar", *c_tar_);
}

const Budget& Evaluation::matrix_budget() const {
  return options_.matrix_budget ? *options_.matrix_budget : options_.budget;
}

double Evaluation::g1() const {
  if (g1_) return *g1_;
  double longest = 0;
  for (std::size_t choice = 0; choice < scores().rows(); ++choice)
    longest = std::max(longest, sparse_distance(scores()[choice], {}));
  return g1_.emplace(longest);
}

const Eigenspaces& Evaluation::fisher_spectrum() const {
  if (!fisher_) fisher_ = fisher_eigenspaces(chain(), scores(), matrix_budget());
  return *fisher_;
}

const Eigenspaces& Evaluation::fisher() const {
  fisher_spectrum().require_resolved("the Fisher matrix");
  return fisher_spectrum();
}

std::vector<double> Evaluation::gradient(std::size_t g) const {
  return policy_gradient(chain(), scores(), values(g).advantage);
}

std::vector<double> Evaluation::natural_gradient(std::size_t g) const {
  return fisher().pseudo_solve(gradient(g));
}

const ExactCritic& Evaluation::critic() const {
  if (!critic_) critic_.emplace(chain(), features(), matrix_budget());
  return *critic_;
}

double Evaluation::epsilon_app(std::size_t g) const {
  return critic().approximation_error(values(g).value);
}

const Solution& Evaluation::optimum() const {
  if (!optimum_) {
    optimum_ = options_.find_optimum ? options_.find_optimum(problem())
                                     : solve(problem(), {}, {.stop = options_.stop});
  }
  return *optimum_;
}

double Evaluation::epsilon_bias(std::size_t g) const {
  const std::vector<double> omega = natural_gradient(g);
  if (!optimal_occupancy_) optimal_occupancy_ = occupancy_of(problem(), optimum(), options_.budget);
  return compatible_error(*optimal_occupancy_, scores(), values(g).advantage, omega);
}

}  // namespace unichain
