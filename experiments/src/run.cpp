#include "unichain/experiments/run.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>

#include "multiplier_meter.hpp"
#include "pseudo_meter.hpp"
#include "ratio_rewards.hpp"
#include "tracer.hpp"

namespace unichain {
namespace {

Policy optimal_policy_for(const Benchmark& benchmark, std::uint64_t seed) {
  const Solution& optimum = *benchmark.optimum;
  if (optimum.policy) return *optimum.policy;
  std::vector<double> chances(optimum.mixture.size());
  std::ranges::transform(optimum.mixture, chances.begin(), &WeightedPolicy::probability);
  return to_policy(*benchmark.environment.problem->model,
                   optimum.mixture[Random(seed, Stream::initialisation).pick(chances)].choices);
}

std::optional<KeptPolicy> kept_policy_of(const Cell& cell, const LearnedParameters& learned) {
  const Representation& classes = cell.representation;
  if (!classes.policy || learned.theta.empty()) return std::nullopt;
  const Space& space = cell.benchmark->environment.space;
  return KeptPolicy{.settings = classes.policy_settings,
                    .action_count = space.action_count,
                    .coordinates = space.coordinates,
                    .theta = {learned.theta.begin(), learned.theta.end()},
                    .multipliers = {learned.multipliers.begin(), learned.multipliers.end()},
                    .steps = cell.steps + (classes.start ? classes.start->steps : 0)};
}

RunResult run_once(const Cell& cell, std::uint64_t seed, const RunOptions& options,
                   const Control& control) {
  const auto start = std::chrono::steady_clock::now();
  const Environment& environment = cell.benchmark->environment;
  const LearnerNeeds& needs = cell.type.needs;
  Ledger ledger(cell, seed, control);
  std::optional<RatioRewards> of_ratio;
  Table signals = needs.signals ? shown_signals(*environment.problem) : Table();
  if (environment.space.denominator) of_ratio.emplace(ledger, environment, signals);
  Simulator& simulator = of_ratio ? static_cast<Simulator&>(*of_ratio) : ledger;
  // Both value a policy by its average reward, which is not what a ratio asks for.
  Tracer tracer(cell, ledger, options.trace && !of_ratio);
  PseudoMeter pseudo(cell, ledger, options.pseudo_regret && !of_ratio);
  MultiplierMeter multipliers(cell);

  const Policy optimal =
      needs.optimal_policy ? optimal_policy_for(*cell.benchmark, seed) : Policy();
  const LearnerContext context{simulator, environment.space,   cell.settings, tracer, cell.steps,
                               seed,      cell.representation, signals,       optimal};

  std::unique_ptr<Learner> learner;
  try {
    learner = cell.type.make(context);
    tracer.follow(*learner);
    while (ledger.steps_taken() < cell.steps) {
      const std::uint64_t before = ledger.steps_taken();
      pseudo.before_epoch(*learner);
      if (options.trace && !of_ratio)
        multipliers.change(before, learner->learned_parameters().multipliers);
      learner->advance();
      if (ledger.steps_taken() == before)
        throw InputError(cell.learner + ": advance() must take at least one step");
      tracer.after_epoch();
    }
  } catch (const RunEnded&) {
    // The last epoch stays unfinished.
  }

  const std::chrono::duration<double> time =
      std::chrono::steady_clock::now() - start - tracer.time_spent() - pseudo.time_spent();
  const Policy last = learner ? learner->policy() : Policy();
  RunResult result{.seed = seed,
                   .curve = ledger.curve(),
                   .trace = tracer.trace(),
                   .last_policy = table_by_state(environment.space, last),
                   .seconds = time.count(),
                   .peak = ledger.peak(),
                   .multipliers = multipliers.finish()};
  pseudo.report(result);
  if (learner) result.learned = kept_policy_of(cell, learner->learned_parameters());
  if (environment.problem) {
    const Model& model = *environment.problem->model;
    result.averaged_policy = to_table(
        model, policy_from_weights(model, ledger.visits(),
                                   result.last_policy.empty() ? uniform_policy(model) : last));
  }
  return result;
}

}  // namespace

RunResult run_cell(const Cell& cell, std::uint64_t seed, const RunOptions& options,
                   const Control& control) try {
  return run_once(cell, seed, options, control);
} catch (const RunAgain&) {
  return run_once(cell, seed, options, control);
}

}  // namespace unichain
