#include <numeric>

#include "table/table.hpp"

namespace unichain::table {
namespace {

template <class S>
std::vector<S> recurrence(const PolicyView<S>& v) {
  const std::vector<bool> is_recurrent = v.x.structure().is_recurrent;
  return v.counts({is_recurrent.begin(), is_recurrent.end()});
}

template <class S>
std::vector<S> kernel_by_choice(const PolicyView<S>& v) {
  v.afford_square("P_sa", static_cast<double>(v.model().action_count()));
  std::vector<S> entries(v.policy.size() * v.size());
  for (std::size_t choice = 0; choice < v.policy.size(); ++choice) {
    for (const Transition& to : v.model().transitions(choice))
      entries[choice * v.size() + to.next] = v.dynamics.chance(to);
  }
  return entries;
}

template <class S>
std::vector<S> deviation_matrix(const PolicyView<S>& v) {
  ChainSolver<S>& solver = v.solver();
  return v.by_columns("D", [&](std::uint32_t, const std::vector<S>& indicator) {
    return centred_values(solver, indicator, solver.gains(indicator));
  });
}

template <class S>
std::vector<S> kemeny_constant(const PolicyView<S>& v) {
  std::vector<std::size_t> states(v.size());
  std::iota(states.begin(), states.end(), 0);
  return {v.solver().deviation_trace(states)};
}

template <class S>
std::vector<S> hitting_matrix(const PolicyView<S>& v) {
  const SparseChain<S> chain = v.chain();
  if (strong_components(chain.graph).count > 1)
    throw InfiniteError("hitting is infinite, since the chain is not irreducible");
  v.afford_square("hitting", static_cast<double>(chain.probabilities.size()) / 3);
  return v.by_columns("hitting", [&](std::uint32_t target, const std::vector<S>&) {
    return v.times_to(target, chain);
  });
}

template <class S>
std::vector<S> sums_over_steps(const PolicyView<S>& v) {
  v.afford_sweeps("V_steps", static_cast<double>(v.steps()));
  std::vector<S> sums(v.size());
  std::vector<S> by_choice(v.signal.size());
  for (std::size_t step = 0; step < v.steps(); ++step) {
    for (std::size_t choice = 0; choice < by_choice.size(); ++choice)
      by_choice[choice] = v.signal[choice] + v.expected(choice, sums);
    sums = means_by_state<S>(v.model(), v.policy, by_choice);
  }
  return sums;
}

}  // namespace

std::vector<Quantity> kernel_quantities() {
  const Shape square{Axis::state, Axis::state};
  return {
      in_any_scalar({.name = "recurrent",
                     .shape = {Axis::state},
                     .definition = "1 for a recurrent state, and 0 for a transient one",
                     .method = "The graph: m",
                     .accuracy = accuracy::kNoRounding},
                    [](const auto& v) { return recurrence(v); }),
      in_any_scalar({.name = "classes",
                     .definition = "The number of recurrent classes",
                     .method = "The graph: m",
                     .accuracy = accuracy::kNoRounding},
                    [](const auto& v) { return v.counts({v.x.structure().classes.size()}); }),
      in_any_scalar({.name = "period",
                     .needs = kOneClass,
                     .definition = "The period of the recurrent class",
                     .method = "The graph: m",
                     .accuracy = accuracy::kNoRounding},
                    [](const auto& v) { return v.counts(v.x.structure().periods); }),
      in_any_scalar({.name = "P_sa",
                     .shape = {Axis::choice, Axis::state},
                     .depends_on = {.policy = false},
                     .definition = "The chance of each next state, after a state and an action",
                     .method = "Given",
                     .accuracy = accuracy::kRelative},
                    [](const auto& v) { return kernel_by_choice(v); }),
      in_any_scalar({.name = "P",
                     .shape = square,
                     .definition = "The policy's kernel",
                     .method = "A sum: m",
                     .accuracy = accuracy::kRelative},
                    [](const auto& v) { return v.kernel(); }),
      in_any_scalar({.name = "r_pi",
                     .shape = {Axis::state},
                     .of_signal = true,
                     .definition = "The policy's mean of g in each state",
                     .method = "A sum",
                     .accuracy = accuracy::kOfAMean},
                    [](const auto& v) { return v.means(); }),
      in_any_scalar({.name = "P_limit",
                     .shape = square,
                     .definition = "The mean of Pᵗ in the long run. With one class, each row is d",
                     .method = "GTH, and a solve for each state",
                     .accuracy = accuracy::kRelative},
                    [](const auto& v) { return v.limit(); }),
      in_any_scalar({.name = "D",
                     .alias = "deviation",
                     .shape = square,
                     .counts_steps = true,
                     .definition = "The deviation matrix (I − P + P_limit)⁻¹ − P_limit",
                     .method = "GTH, and a solve for each state",
                     .accuracy = accuracy::kOfDeviations},
                    [](const auto& v) { return deviation_matrix(v); }),
      in_any_scalar({.name = "kemeny",
                     .needs = kOneClass,
                     .counts_steps = true,
                     .definition = "Kemeny's constant, the trace of D",
                     .method = "As C_tar",
                     .accuracy = accuracy::kRelative},
                    [](const auto& v) { return kemeny_constant(v); }),
      in_any_scalar({.name = "hitting",
                     .shape = square,
                     .counts_steps = true,
                     .definition = "The mean time from one state to another, with a zero diagonal. "
                                   "It is finite when the chain is irreducible",
                     .method = "GTH for each target: nE",
                     .accuracy = accuracy::kRelative},
                    [](const auto& v) { return hitting_matrix(v); }),
      in_any_scalar({.name = "V_discounted",
                     .shape = {Axis::state},
                     .of_signal = true,
                     .argument = discount(),
                     .definition = "The expected sum of γᵗ g over t ≥ 0",
                     .method = "GTH on the chain that stops with chance 1 − γ: E",
                     .accuracy = accuracy::kOfDiscountedValues},
                    [](const auto& v) { return v.discounted(v.policy, v.signal); }),
      in_any_scalar({.name = "V_steps",
                     .shape = {Axis::state},
                     .of_signal = true,
                     .argument = step_count(),
                     .definition = "The expected sum of g over the first t steps",
                     .method = "t m",
                     .accuracy = accuracy::kOfSums},
                    [](const auto& v) { return sums_over_steps(v); }),
  };
}

}  // namespace unichain::table
