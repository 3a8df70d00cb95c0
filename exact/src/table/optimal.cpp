#include <algorithm>
#include <numeric>

#include "solve/unscaled_margin.hpp"
#include "table/control.hpp"
#include "table/table.hpp"

namespace unichain::table {
namespace {

constexpr Dependence kOnDynamics{.policy = false, .every_policy = true, .actions = true};
constexpr Dependence kOnTheMdp{
    .policy = false, .every_policy = true, .actions = true, .reward = true};
constexpr Dependence kOnTheCmdp{
    .policy = false, .every_policy = true, .actions = true, .reward = true, .constraints = true};

[[noreturn]] void refuse_without_optimum() {
  throw UndefinedError("there is no constrained optimum, since the bounds cannot be met");
}

/// A check's subject answers with the nearest feasible problem, which is not what was asked.
const Solution& feasible_optimum(X x) try {
  if (x.optimum().slater_margin.value_or(0) < 0) refuse_without_optimum();
  return x.optimum();
} catch (const InfeasibleError&) {
  refuse_without_optimum();
}

const ExactSolution& exact_optimum(X x) try {
  std::optional<ExactSolution>& optimum = x.fractions().optimum;
  if (!optimum) optimum = solve(x.problem(), {.budget = x.budget(), .exact = true}).exact;
  return optimum.value();
} catch (const InfeasibleError&) {
  refuse_without_optimum();
}

template <class Scalar>
std::vector<Scalar> stationary_or_undefined(std::vector<Scalar> policy) {
  if (policy.empty()) throw UndefinedError("no stationary policy attains the optimum");
  return policy;
}

std::vector<Rational> read_fractions(const std::vector<std::string>& texts) {
  std::vector<Rational> fractions;
  fractions.reserve(texts.size());
  for (const std::string& text : texts) fractions.push_back(written_fraction(text));
  return fractions;
}

std::vector<double> free_optimum(X x, In /*in*/) {
  Problem free = x.problem();
  free.constraints.clear();
  return std::vector{solve(free, {.budget = x.budget()}).optimal_reward};
}

template <class S>
std::vector<S> optimal_gain(const PolicyView<S>& v) {
  const std::vector<S> gain = DynamicPrograms(v).bias_optimum().gain;
  return {std::inner_product(gain.begin(), gain.end(), v.initial.begin(), S(0))};
}

template <class S>
std::vector<S> largest_hitting_time(const PolicyView<S>& v) {
  return {DynamicPrograms(v).supremum(
      [](ChainSolver<S>& solver) { return std::ranges::max(solver.hitting_times()); })};
}

template <class S>
std::vector<S> largest_trace(const PolicyView<S>& v, const std::vector<std::size_t>& states) {
  return {DynamicPrograms(v).supremum(
      [&](ChainSolver<S>& solver) { return solver.deviation_trace(states); })};
}

std::vector<std::size_t> every_state(const Model& model) {
  std::vector<std::size_t> states(model.state_count());
  std::iota(states.begin(), states.end(), 0);
  return states;
}

std::vector<std::size_t> recurrent_under_softmax(const Model& model) {
  return chain_structure(model, uniform_policy(model)).recurrent_states;
}

}  // namespace

std::vector<Quantity> optimal_quantities() {
  return {
      in_any_scalar({.name = "J_opt",
                     .depends_on = kOnTheMdp,
                     .definition = "The optimal gain from the start, with no constraint",
                     .method = "One solve",
                     .accuracy = accuracy::kOfAnOptimum,
                     .evaluate = free_optimum},
                    [](const auto& v) { return optimal_gain(v); }),
      in_any_scalar({.name = "h_opt",
                     .shape = {Axis::state},
                     .depends_on = kOnTheMdp,
                     .counts_steps = true,
                     .definition = "The optimal bias, with no constraint: the best V of a policy "
                                   "whose gain is optimal",
                     .method = "Veinott's policy iteration: E a round",
                     .accuracy = accuracy::kUnknown},
                    [](const auto& v) { return DynamicPrograms(v).bias_optimum().bias; }),
      in_any_scalar({.name = "V_opt_discounted",
                     .shape = {Axis::state},
                     .argument = discount(),
                     .depends_on = kOnTheMdp,
                     .definition = "The optimal discounted values, with no constraint",
                     .method = "Policy iteration: E a round",
                     .accuracy = accuracy::kOfDiscountedValues},
                    [](const auto& v) { return DynamicPrograms(v).discounted(); }),
      in_any_scalar({.name = "bellman",
                     .shape = {Axis::state},
                     .argument = QuantityArgument{"v", QuantityArgument::Kind::by_state},
                     .depends_on = kOnTheMdp,
                     .definition = "The Bellman operator Lv: the best r + Pv over the actions",
                     .method = "A sum: m",
                     .accuracy = accuracy::kOfABackup},
                    [](const auto& v) { return DynamicPrograms(v).backup(v.argument); }),
      in_any_scalar({.name = "V_opt_steps",
                     .shape = {Axis::state},
                     .argument = step_count(),
                     .depends_on = kOnTheMdp,
                     .definition = "Lᵗ0, the optimal sum over t steps",
                     .method = "t m",
                     .accuracy = accuracy::kOfSums},
                    [](const auto& v) { return DynamicPrograms(v).over_steps(); }),
      in_any_scalar({.name = "diameter",
                     .depends_on = kOnDynamics,
                     .counts_steps = true,
                     .definition = "The longest mean time from one state to another, under the "
                                   "quickest policy for that target",
                     .method = "Policy iteration for each target: nE a round",
                     .accuracy = accuracy::kUnknown},
                    [](const auto& v) { return std::vector{DynamicPrograms(v).diameter()}; }),
      {.name = "J_constrained",
       .depends_on = kOnTheCmdp,
       .on_request = true,
       .definition = "The optimum under the constraints, from the start",
       .method = "One solve",
       .accuracy = accuracy::kOfAnOptimum,
       .evaluate = [](X x, In) { return std::vector{feasible_optimum(x).optimal_reward}; },
       .evaluate_exactly =
           [](X x, ExactIn) { return read_fractions({exact_optimum(x).optimal_reward}); }},
      {.name = "pi_opt",
       .shape = {Axis::choice},
       .depends_on = kOnTheCmdp,
       .on_request = true,
       .definition = "The stationary policy that `solve` gives, where several may be optimal",
       .method = "One solve",
       .accuracy = accuracy::kUnknown,
       .evaluate =
           [](X x, In) {
             return stationary_or_undefined(feasible_optimum(x).policy.value_or(Policy()));
           },
       .evaluate_exactly =
           [](X x, ExactIn) {
             return stationary_or_undefined(read_fractions(exact_optimum(x).policy));
           }},
      {.name = "lambda_opt",
       .shape = {Axis::constraint},
       .depends_on = kOnTheCmdp,
       .on_request = true,
       .definition = "The multipliers that `solve` gives, unscaled",
       .method = "One solve",
       .accuracy = accuracy::kUnknown,
       .evaluate = [](X x, In) { return feasible_optimum(x).multipliers; },
       .evaluate_exactly = [](X x,
                              ExactIn) { return read_fractions(exact_optimum(x).multipliers); }},
      {.name = "slater",
       .depends_on = kOnTheCmdp,
       .on_request = true,
       .definition = "The largest least margin that a policy reaches, unscaled. It is negative "
                     "when the bounds cannot be met",
       .method = "One solve",
       .accuracy = accuracy::kUnknown,
       .evaluate =
           [](X x, In) {
             return std::vector{
                 nearest_double(unscaled_margin(x.problem(), {.budget = x.budget()}))};
           },
       .evaluate_exactly =
           [](X x, ExactIn) {
             return std::vector{
                 unscaled_margin(x.problem(), {.budget = x.budget(), .exact = true})};
           }},
      in_any_scalar({.name = "sup_C_hit",
                     .depends_on = kOnDynamics,
                     .counts_steps = true,
                     .definition = "The supremum of C_hit over policies, when each has one class",
                     .method = "E for each deterministic policy",
                     .accuracy = accuracy::kRelative},
                    [](const auto& v) { return largest_hitting_time(v); }),
      in_any_scalar(
          {.name = "sup_C_tar",
           .depends_on = kOnDynamics,
           .counts_steps = true,
           .definition = "The same for C_tar, over the policies that give every action a chance",
           .method = "E for each deterministic policy",
           .accuracy = accuracy::kRelative},
          [](const auto& v) { return largest_trace(v, recurrent_under_softmax(v.model())); }),
      in_any_scalar({.name = "sup_kemeny",
                     .depends_on = kOnDynamics,
                     .counts_steps = true,
                     .definition = "The same for kemeny, over all policies",
                     .method = "E for each deterministic policy",
                     .accuracy = accuracy::kRelative},
                    [](const auto& v) { return largest_trace(v, every_state(v.model())); }),
  };
}

}  // namespace unichain::table
