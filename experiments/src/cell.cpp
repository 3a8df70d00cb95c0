#include "cell.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "idle_settings.hpp"
#include "unichain/exact/chain.hpp"
#include "unichain/exact/critic.hpp"
#include "unichain/exact/gradients.hpp"
#include "unichain/simulation/kept_policy.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

/// Whether a learner that tries every action can end where it cannot return to the optimum's
/// states.
bool has_reachable_trap(const Problem& problem, const Solution& optimum) {
  const Model& model = *problem.model;
  const Policy uniform = uniform_policy(model);
  const ChainStructure open = chain_structure(model, uniform);
  std::vector<bool> is_reached(model.state_count());
  for (const std::size_t state : reachable_states(model, uniform, problem.initial))
    is_reached[state] = true;
  const auto ends = std::ranges::count_if(
      open.classes, [&](const std::vector<std::size_t>& states) { return is_reached[states[0]]; });
  const auto stays_outside = [&](const Policy& policy) {
    const ChainStructure own = chain_structure(model, policy);
    return std::ranges::any_of(
        reachable_states(model, policy, problem.initial),
        [&](std::size_t state) { return own.is_recurrent[state] && !open.is_recurrent[state]; });
  };
  return ends > 1 || (optimum.policy && stays_outside(*optimum.policy)) ||
         std::ranges::any_of(optimum.mixture, [&](const WeightedPolicy& part) {
           return stays_outside(to_policy(model, part.choices));
         });
}

std::vector<std::string> model_warnings(const Problem& problem, const Solution& optimum) {
  std::vector<std::string> warnings;
  if (const auto misses = miss_warning(problem, optimum)) warnings.push_back(*misses);
  if (has_reachable_trap(problem, optimum)) {
    warnings.emplace_back(
        "the model has several recurrent classes: the optimum is an expectation from the start, "
        "and "
        "one trajectory can be trapped where it is out of reach");
  }
  return warnings;
}

double slater_margin_of(const Benchmark& benchmark) {
  if (benchmark.environment.space.constraint_count() == 0)
    throw InputError("there is no constraint, and so no Slater margin");
  const double margin = benchmark.optimum ? benchmark.optimum->slater_margin.value_or(0) : 0;
  if (margin > kMarginTolerance) return margin;
  throw InputError(
      fmt::format("it needs a positive Slater margin, and {}; give one with --set slater_margin=X",
                  benchmark.optimum ? "no policy meets these bounds with room to spare"
                                    : "none can be computed without the model"));
}

/// None where the chain does not give it.
std::optional<double> constant_at(ModelConstant constant, const Environment& environment,
                                  const Representation& representation,
                                  std::span<const double> theta) try {
  const StateTable& states = *environment.space.listed;
  const PolicyTables tables = policy_tables(*representation.policy, theta, states);
  const PolicyChain chain(*environment.problem.value().model, tables.policy);
  if (chain.structure().classes.size() != 1) return std::nullopt;
  if (constant == ModelConstant::hitting_time) return chain.c_hit();
  if (constant == ModelConstant::target_time) return chain.c_tar();
  // Where the matrix is 0, any value will do.
  if (constant == ModelConstant::fisher_bound)
    return fisher_eigenspaces(chain, tables.scores).smallest_positive().value_or(1);
  const FeatureTable features = feature_table(*representation.critic, states);
  return ExactCritic(chain, features).lambda().value_or(1);
} catch (const NumericalError&) {
  return std::nullopt;
}

/// The paper takes each constant's worst over Θ. This takes it over the first policy and, where Θ
/// is a box, its corners: all of them for up to 6 parameters, and otherwise 64 at random.
std::optional<double> worst_constant(ModelConstant constant, const Environment& environment,
                                     const Representation& representation,
                                     std::optional<double> theta_bound) {
  constexpr std::size_t kMostBits = 6;
  if (!environment.problem) return std::nullopt;
  Random random(0, Stream::initialisation);
  std::vector<double> theta = representation.policy->initial_parameters(random);
  std::optional<double> worst = constant_at(constant, environment, representation, theta);
  const bool is_time =
      constant == ModelConstant::hitting_time || constant == ModelConstant::target_time;
  for (std::uint64_t corner = 0;
       worst && theta_bound && corner >> std::min(theta.size(), kMostBits) == 0; ++corner) {
    for (std::size_t i = 0; i < theta.size(); ++i)
      theta[i] = ((theta.size() > kMostBits ? random.bits() : corner >> i) & 1) != 0
                     ? *theta_bound
                     : -*theta_bound;
    const double value = constant_at(constant, environment, representation, theta).value_or(*worst);
    worst = is_time ? std::max(*worst, value) : std::min(*worst, value);
  }
  return worst;
}

std::optional<double> given_theta_bound(std::span<const SettingSpec> specs,
                                        const Assignments& assignments,
                                        const Variables& variables) {
  const auto spec = std::ranges::find(specs, true, &SettingSpec::bounds_theta);
  if (spec == specs.end() || !assignments.contains(spec->name)) return std::nullopt;
  return evaluate_formula(assignments.at(spec->name), variables);
}

Representation representation_from(const Space& space, const Assignments& assignments,
                                   const Representations& known, const Variables& variables) {
  const std::vector<SettingSpec> specs = known.settings(space.listed != nullptr, assignments);
  return known.make(space, resolve_settings("the policy class", specs,
                                            declared_part(assignments, specs), variables));
}

}  // namespace

std::shared_ptr<const Benchmark> make_benchmark(Environment environment, const Control& control) {
  Benchmark benchmark{.environment = std::move(environment)};
  if (benchmark.environment.space.signals.empty() || !benchmark.environment.make_simulator)
    throw InputError("an environment needs an objective and make_simulator");
  if (const std::optional<Problem>& problem = benchmark.environment.problem) {
    const auto& listed = benchmark.environment.space.listed;
    if (!listed || listed->choice_count() != problem->model->choice_count())
      throw InputError("an environment with a known model must list that model's states");
    benchmark.environment.space.reachable =
        reachable_states(*problem->model, uniform_policy(*problem->model), problem->initial);
    std::ranges::sort(benchmark.environment.space.reachable);
    benchmark.optimum = solve(*problem, {}, control);
    benchmark.warnings = model_warnings(*problem, *benchmark.optimum);
  }
  return std::make_shared<const Benchmark>(std::move(benchmark));
}

Cell resolve_cell(std::shared_ptr<const Benchmark> benchmark, const LearnerEntry& learner,
                  double horizon, const Assignments& assignments,
                  const Representations& representations) {
  // Past this, or its inverse, a constant demands an epoch of over 1e9 steps. H must stay
  // countable.
  constexpr double kLargestConstant = 5e5;
  const Space& space = benchmark->environment.space;
  const LearnerNeeds& needs = learner.value.needs;

  if (needs.listed_states) space.require_listed(learner.name);
  if ((needs.signals || needs.optimal_policy) && !benchmark->optimum)
    throw InputError(learner.name + " needs a known model, and this is only a simulator");

  // An entry may come here without having been in a registry.
  std::vector<SettingSpec> specs = learner.settings;
  std::ranges::transform(specs, specs.begin(), with_spelt_fields);
  if (needs.representation) {
    const auto more = representations.settings(space.listed != nullptr, assignments);
    specs.insert(specs.end(), more.begin(), more.end());
  }
  // Formulas divide by ln T, so the shortest runs borrow the settings of T = 3.
  Variables variables{{"T", std::max(3.0, horizon)}, {"A", space.action_count}};
  if (space.listed) variables["S"] = static_cast<double>(space.listed->size());
  Cell cell{.benchmark = std::move(benchmark), .learner = learner.name, .type = learner.value};
  const auto constant_of = [&](ModelConstant constant) {
    if (constant == ModelConstant::slater_margin) return slater_margin_of(*cell.benchmark);
    const std::optional<double> value =
        worst_constant(constant, cell.benchmark->environment,
                       representation_from(space, assignments, representations, variables),
                       given_theta_bound(specs, assignments, variables));
    if (!value) {
      cell.warnings.push_back(std::ranges::find(specs, constant, &SettingSpec::stands_for)->name +
                              " cannot be computed here, so it is 1; give it with --set");
    }
    return std::clamp(value.value_or(1),
                      constant == ModelConstant::hitting_time ? 0 : 1 / kLargestConstant,
                      kLargestConstant);
  };
  cell.settings = resolve_settings(learner.name, specs, assignments, variables, constant_of);
  naming_place(learner.name, [&] {
    for (const SettingSpec& spec : specs) {
      const bool is_needed =
          spec.stands_for != ModelConstant::none && !spec.only_in_formulas &&
          (spec.stands_for != ModelConstant::slater_margin || space.constraint_count() > 0);
      if (is_needed && !cell.settings.has(spec.name))
        cell.settings.set(spec.name, constant_of(spec.stands_for));
    }
    if (needs.representation) cell.representation = representations.make(space, cell.settings);
    if (const std::optional<Problem>& known = cell.benchmark->environment.problem; known)
      require_same_order(cell.representation, *known->model);
    review_settings(specs, assignments, cell);
  });
  return cell;
}

Cell make_cell(std::shared_ptr<const Benchmark> benchmark, const LearnerEntry& learner,
               std::uint64_t steps, const Assignments& assignments,
               const Representations& representations) {
  if (steps == 0) throw InputError("steps must be at least 1");
  Cell cell = resolve_cell(std::move(benchmark), learner, static_cast<double>(steps), assignments,
                           representations);
  cell.steps = steps;
  return cell;
}

}  // namespace unichain
