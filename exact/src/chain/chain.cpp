#include "unichain/exact/chain.hpp"

#include <algorithm>
#include <optional>
#include <tuple>

#include "chain/band.hpp"
#include "chain/values.hpp"
#include "unichain/support/errors.hpp"

namespace unichain {
namespace {

template <class S>
ChainSolver<S> solver_for(const Model& model, const Policy& policy, const Budget& budget) {
  const RangeWatch<S> watch;
  ChainSolver<S> solver = solver_of(chain_of<S>(model, policy), budget);
  watch.check();
  return solver;
}

}  // namespace

ChainStructure chain_structure(const Model& model, const Policy& policy) {
  Graph graph;
  for (std::size_t state = 0; state < model.state_count(); ++state) {
    for (const std::size_t choice : model.choices(state)) {
      if (policy[choice] == 0) continue;
      for (const Transition& to : model.transitions(choice)) graph.targets.push_back(to.next);
    }
    graph.end_node();
  }
  const Partition classes = closed_classes(graph);
  ChainStructure structure{.classes = std::vector<std::vector<std::size_t>>(classes.count),
                           .periods = class_periods(graph, classes)};
  for (std::size_t state = 0; state < model.state_count(); ++state) {
    structure.is_recurrent.push_back(classes.of[state] != kNone);
    if (classes.of[state] == kNone) continue;
    structure.classes[classes.of[state]].push_back(state);
    structure.recurrent_states.push_back(state);
  }
  return structure;
}

std::vector<std::size_t> reachable_states(const Model& model, const Policy& policy,
                                          std::span<const double> initial) {
  std::vector<bool> is_reached(model.state_count());
  std::vector<std::size_t> reached;
  const auto reach = [&](std::size_t state) {
    if (!is_reached[state]) reached.push_back(state);
    is_reached[state] = true;
  };
  for (std::size_t state = 0; state < initial.size(); ++state) {
    if (initial[state] > 0) reach(state);
  }
  for (std::size_t done = 0; done < reached.size();) {
    for (const std::size_t choice : model.choices(reached[done++])) {
      if (policy[choice] == 0) continue;
      for (const Transition& to : model.transitions(choice)) reach(to.next);
    }
  }
  return reached;
}

struct PolicyChain::State {
  const Model& model;
  Policy policy;
  Budget budget;
  Precision precision;
  std::optional<ChainStructure> structure;
  std::optional<ChainSolver<double>> fast;
  std::optional<ChainSolver<Wide>> wide;
  std::optional<ChainSolver<Precise>> precise;
  bool is_wide = false;
  /// Finding that an elimination is too dear takes an ordering, which is not done twice.
  std::optional<CostError> refusal = {};

  /// Only for a chain with one class, and only until a general elimination exists.
  std::optional<std::vector<double>> banded_law() const {
    if (precision == Precision::high || fast || wide) return std::nullopt;
    return banded_stationary(model, policy);
  }

  template <class Compute>
  auto with_solver(const Compute& compute) {
    if (precision == Precision::high) {
      if (!precise) precise = solver_for<Precise>(model, policy, budget);
      return compute(*precise);
    }
    return with_enough_range(is_wide, [&]<class S>(S) {
      auto& solver = std::get<std::optional<ChainSolver<S>>&>(std::tie(fast, wide));
      if (is_wide) fast.reset();
      if (refusal) throw CostError(*refusal);
      try {
        if (!solver) solver = solver_for<S>(model, policy, budget);
      } catch (const CostError& error) {
        refusal = error;
        throw;
      }
      return compute(*solver);
    });
  }
};

PolicyChain::PolicyChain(const Model& model, Policy policy, const Budget& budget,
                         Precision precision)
    : state_(std::make_unique<State>(State{model, std::move(policy), budget, precision})) {
  if (state_->policy.size() != model.choice_count())
    throw InputError("a policy needs one probability for each choice");
}
PolicyChain::PolicyChain(PolicyChain&&) noexcept = default;
PolicyChain& PolicyChain::operator=(PolicyChain&&) noexcept = default;
PolicyChain::~PolicyChain() = default;

const Model& PolicyChain::model() const { return state_->model; }
const Policy& PolicyChain::policy() const { return state_->policy; }

const ChainStructure& PolicyChain::structure() const {
  if (!state_->structure) state_->structure = chain_structure(model(), policy());
  return *state_->structure;
}

std::vector<double> PolicyChain::stationary() const {
  if (auto law = state_->banded_law()) return std::move(*law);
  return state_->with_solver([](auto& solver) { return convert_all<double>(solver.stationary()); });
}

std::vector<double> PolicyChain::long_run_law(std::span<const double> initial) const {
  if (auto law = state_->banded_law()) return std::move(*law);
  return state_->with_solver(
      [&](auto& solver) { return convert_all<double>(solver.long_run_law(initial)); });
}

Values PolicyChain::values(std::span<const double> signal) const {
  return state_->with_solver(
      [&](auto& solver) { return values_of(solver, model(), policy(), signal); });
}

std::vector<double> PolicyChain::deviation(std::span<const double> by_state) const {
  return state_->with_solver([&]<class S>(ChainSolver<S>& solver) {
    const std::vector<S> g = convert_all<S>(by_state);
    return convert_all<double>(centred_values(solver, g, solver.gains(g)));
  });
}

std::vector<double> PolicyChain::hitting_times() const {
  if (structure().recurrent_states.size() == model().state_count())
    return std::vector<double>(model().state_count());
  return state_->with_solver(
      [](auto& solver) { return convert_all<double>(solver.hitting_times()); });
}

double PolicyChain::c_hit() const { return std::ranges::max(hitting_times()); }

double PolicyChain::c_tar() const { return deviation_trace(structure().recurrent_states); }

double PolicyChain::deviation_trace(std::span<const std::size_t> states) const {
  if (structure().classes.size() != 1) throw InputError("C_tar needs a single recurrent class");
  // A vector is stored before the flags are read, where a lone double might be computed after.
  return state_->with_solver([&](auto& solver) {
    return std::vector{static_cast<double>(solver.deviation_trace(states))};
  })[0];
}

}  // namespace unichain
