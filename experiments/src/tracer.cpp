#include "tracer.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "unichain/exact/evaluation.hpp"

namespace unichain {
namespace {

constexpr std::uint64_t kTracePoints = 50;

/// One signal's entries, from a vector that holds the signals side by side.
std::vector<double> entries_of(std::span<const double> all, std::size_t signal, std::size_t count) {
  std::vector<double> entries;
  for (std::size_t i = signal; i < all.size(); i += count) entries.push_back(all[i]);
  return entries;
}

/// In the learner's units.
Problem scaled_problem(Problem problem) {
  std::vector<std::vector<double>> signals = shown_signals(problem);
  problem.sense = Sense::maximize;
  problem.objective.values = std::move(signals[0]);
  for (std::size_t k = 0; k < problem.constraints.size(); ++k)
    problem.constraints[k] = {{problem.constraints[k].signal.name, std::move(signals[k + 1])}};
  return problem;
}

}  // namespace

Tracer::Tracer(const Cell& cell, const Ledger& ledger, bool enabled)
    : cell_(cell), ledger_(ledger), due_(enabled ? 0 : std::numeric_limits<std::uint64_t>::max()) {}

// A learned policy is often so nearly deterministic that its Fisher matrix cannot be resolved, so
// the first policy is measured too, unless both classes are complete and the errors are 0.
bool Tracer::measures_approximation() const {
  const Representation& classes = cell_.representation;
  return is_last_point() || (trace_.empty() && classes.policy &&
                             (classes.policy->form() < PolicyClass::Form::free_logits ||
                              !classes.critic->is_one_hot()));
}

void Tracer::observe(const EpochView& view) {
  offered_views_ = true;
  if (is_due()) record(view);
}

void Tracer::after_epoch() {
  if (!offered_views_ && is_due()) record({});
}

void Tracer::record(const EpochView& view) {
  const auto start = std::chrono::steady_clock::now();
  const Environment& environment = cell_.benchmark->environment;
  const std::vector<SignalInfo>& signals = environment.space.signals;
  TracePoint point{.step = ledger_.steps_taken()};
  const std::uint64_t spacing = cell_.steps / kTracePoints + 1;
  due_ = (point.step / spacing + 1) * spacing;
  // In proportion to T, so that the trace never costs much more than the run.
  budget_.operations = std::max(1e7, static_cast<double>(cell_.steps));
  if (measures_approximation()) {
    budget_.operations *= 2 * kTracePoints;
    affords_values_ = affords_errors_ = true;
  }

  for (std::size_t k = 0; k < view.multipliers.size() && k + 1 < signals.size(); ++k) {
    point.multipliers.push_back(view.multipliers[k] *
                                std::abs(signals[0].map.scale / signals[k + 1].map.scale));
  }
  for (std::size_t g = 0; g < view.eta.size() && g < signals.size(); ++g)
    point.eta.push_back(signals[g].map.to_user(view.eta[g]));

  // What cannot be computed is left out of the trace, and never fails the run.
  const auto attempt = [](bool& affordable, const auto& compute) {
    try {
      if (affordable) compute();
    } catch (const CostError&) {
      affordable = false;
    } catch (const NumericalError&) {
      return;
    }
  };
  if (environment.problem && learner_ != nullptr) {
    attempt(affords_values_, [&] {
      const Policy policy = learner_->policy();
      if (policy.size() == environment.problem->model->choice_count())
        point.exact = long_run_averages(*environment.problem, policy, budget_);
    });
    attempt(affords_errors_, [&] { add_errors(*environment.problem, view, point); });
  }
  trace_.push_back(std::move(point));
  time_spent_ += std::chrono::steady_clock::now() - start;
}

void Tracer::add_errors(const Problem& problem, const EpochView& view, TracePoint& point) const {
  const Representation& representation = cell_.representation;
  if (!representation.policy || view.theta.empty()) return;
  const StateTable& states = *cell_.benchmark->environment.space.listed;
  const std::size_t count = 1 + problem.constraints.size();
  PolicyTables tables = policy_tables(*representation.policy, view.theta, states);
  EvaluatedPolicy evaluated{scaled_problem(problem), std::move(tables.policy),
                            std::move(tables.scores)};
  if (view.eta.size() == count && view.zeta.size() == count * representation.critic->dimension())
    evaluated.features = feature_table(*representation.critic, states);
  const Evaluation exact(std::move(evaluated),
                         {.budget = budget_, .find_optimum = [this](const Problem&) {
                            return *cell_.benchmark->optimum;
                          }});
  if (exact.structure().classes.size() != 1) return;

  if (exact.has_features()) {
    double error = 0;
    for (std::size_t g = 0; g < count; ++g) {
      std::vector<double> xi = entries_of(view.zeta, g, count);
      xi.insert(xi.begin(), view.eta[g]);
      error = std::hypot(error, distance(exact.critic().project(xi),
                                         exact.critic().fixed_point(exact.signal(g).values)));
      if (measures_approximation())
        point.epsilon_app = std::max(point.epsilon_app.value_or(0), exact.epsilon_app(g));
    }
    point.critic_error = error;
  }
  if (view.omega.size() == count * view.theta.size()) {
    double error = 0;
    for (std::size_t g = 0; g < count; ++g) {
      error = std::hypot(error, distance(exact.fisher().project(entries_of(view.omega, g, count)),
                                         exact.natural_gradient(g)));
      if (measures_approximation())
        point.epsilon_bias = std::max(point.epsilon_bias.value_or(0), exact.epsilon_bias(g));
    }
    if (std::isfinite(error)) point.gradient_error = error;
  }
}

}  // namespace unichain
