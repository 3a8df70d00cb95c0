#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "small_chain.hpp"
#include "support/expect.hpp"
#include "support/models.hpp"
#include "unichain/exact/chain.hpp"
#include "unichain/experiments/run.hpp"
#include "unichain/formats/formats.hpp"
#include "unichain/model/catalogue.hpp"
#include "unichain/model_based/learners.hpp"

namespace unichain::testing {
namespace {

// State 0 leads for good to 1, which pays, or to 2, which does not.
constexpr std::string_view kFork = R"({
 "format": "cmdp/1", "states": 3, "actions": 2,
 "transitions": [[0, 0, 1, 1], [0, 1, 2, 1], [1, 0, 1, 1], [2, 0, 2, 1]],
 "reward": [[0, 0], [1, 0], [0, 0]]})";

/// In state 0 it takes action 1 in its even epochs and action 0 in its odd ones, and decides which
/// within advance(). Elsewhere it takes action 0.
template <PolicyTenure kTenure>
class Alternating final : public Learner {
 public:
  explicit Alternating(const LearnerContext& context)
      : context_(context), signals_(context.space.signals.size()) {}

  void advance() override {
    action_ = 1 - action_;
    for (int step = 0; step < 100; ++step)
      context_.simulator.step(context_.simulator.observe().index == 0U ? action_ : 0, signals_);
  }
  Policy policy() const override {
    Policy policy(context_.space.listed->choice_count(), 1);
    policy[1 - action_] = 0;
    return policy;
  }
  PolicyTenure policy_tenure() const override { return kTenure; }

 private:
  const LearnerContext& context_;
  std::vector<double> signals_;
  std::uint32_t action_ = 0;
};

template <PolicyTenure kTenure>
RunResult alternate_on(const Problem& problem, std::uint64_t steps) {
  const LearnerEntry entry{"alternating", "", {}, learner_type<Alternating<kTenure>>()};
  return run_cell(make_cell(make_benchmark(environment_of(problem)), entry, steps), 0);
}

/// What a run should report, found by looking at every single step.
struct StepByStep {
  const Benchmark* benchmark = nullptr;
  const Learner* learner = nullptr;
  Policy policy;
  std::vector<double> averages;
  std::array<double, 2> pseudo_sums{};
  std::array<double, 2> observed_sums{};
  double peak = 0;

  void add(std::span<const double> signals) {
    const Problem& problem = *benchmark->environment.problem;
    const double optimum = benchmark->optimum->optimal_reward;
    if (Policy present = learner->policy(); present != policy) {
      policy = std::move(present);
      averages = long_run_averages(problem, policy);
    }
    pseudo_sums[0] += optimum - averages[0];
    pseudo_sums[1] -= problem.constraints[0].margin(averages[1]);
    observed_sums[0] += benchmark->environment.space.signals[0].map.to_scaled(optimum) - signals[0];
    observed_sums[1] -= signals[1];
    peak = std::max({peak, observed_sums[0], observed_sums[1]});
  }
};

class WatchedSimulator final : public Simulator {
 public:
  WatchedSimulator(std::unique_ptr<Simulator> inner, StepByStep& watcher)
      : inner_(std::move(inner)), watcher_(watcher) {}
  Observation observe() const override { return inner_->observe(); }
  void step(std::uint32_t action, std::span<double> signals) override {
    inner_->step(action, signals);
    watcher_.add(signals);
  }

 private:
  std::unique_ptr<Simulator> inner_;
  StepByStep& watcher_;
};

RunResult run_named(const Problem& problem, std::string_view learner, std::uint64_t steps,
                    const RunOptions& options = {}) {
  return run_cell(
      make_cell(make_benchmark(environment_of(problem)), model_free_learners().at(learner), steps),
      1, options);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(pseudo_regret)

// A running pump earns 2/3 and uses 1/3 of power, and an idle one nothing. Of 250 steps it runs in
// the first epoch and in the unfinished third.
BOOST_AUTO_TEST_CASE(each_step_is_charged_to_the_policy_in_force) {
  Problem problem = parse_cmdp(kPump);
  const RunResult run = alternate_on<PolicyTenure::epoch>(problem, 250);
  BOOST_CHECK_SMALL(run.pseudo_regret.value() - (250 * 0.4 - 150 * 2.0 / 3), 1e-10);
  BOOST_CHECK_SMALL(run.pseudo_violation.at(0) - (150.0 / 3 - 250 * 0.2), 1e-10);

  problem.sense = Sense::minimize;
  for (double& value : problem.objective.values) value = 7 - 10 * value;
  const RunResult costs = alternate_on<PolicyTenure::epoch>(problem, 230);
  BOOST_CHECK_CLOSE(costs.pseudo_regret.value(), 10 * (230 * 0.4 - 130 * 2.0 / 3), 1e-9);
  BOOST_CHECK_CLOSE(costs.pseudo_violation.at(0), 130.0 / 3 - 230 * 0.2, 1e-9);
}

BOOST_AUTO_TEST_CASE(a_policy_that_comes_too_late_gets_no_credit) {
  BOOST_TEST(alternate_on<PolicyTenure::epoch>(parse_cmdp(kFork), 200).pseudo_regret.value() ==
             200);
}

BOOST_AUTO_TEST_CASE(there_is_none_without_a_promise_or_beyond_the_budget) {
  const RunResult run = alternate_on<PolicyTenure::unknown>(parse_cmdp(kPump), 250);
  BOOST_TEST((!run.pseudo_regret && run.pseudo_violation.empty() && run.peak));
  for (const char* learner : {"triple-qa", "optimistic-q"})
    BOOST_TEST(!run_named(make_model("ring"), learner, 1000).pseudo_regret);
  const Problem medium = benchmark_model("garnet100");
  BOOST_TEST(run_named(medium, "pdnac-bi", 400'000, {.trace = false}).pseudo_regret.has_value());
  BOOST_TEST(
      !run_named(make_model("network"), "pdnac-warm", 100'000, {.trace = false}).pseudo_regret);
}

BOOST_AUTO_TEST_CASE(the_optimal_control_has_exactly_none) {
  for (const char* model : {"ring", "interior", "jackpot", "jackpot:constrained=1", "queue",
                            "riverswim", "garnet:states=300", "maintenance"}) {
    const RunResult run = run_named(make_model(model), "optimal", 10'000, {.trace = false});
    BOOST_TEST_INFO_SCOPE(model);
    BOOST_TEST(run.pseudo_regret.value() == 0);
    for (const double violation : run.pseudo_violation) BOOST_TEST(violation <= 0);
  }
}

BOOST_AUTO_TEST_CASE(every_learners_sums_and_peak_match_a_count_at_each_step) {
  const Registry<LearnerType> model_free = model_free_learners();
  std::vector<LearnerEntry> learners = model_based_learners();
  // These change their policy at every step.
  std::erase_if(learners, [](const LearnerEntry& learner) {
    return learner.name == "explorer" || learner.name == "finite-horizon" ||
           learner.name == "clipped-vi";
  });
  for (const char* name :
       {"pdnac-bi", "pdnac-warm", "pdnac", "nac-b", "pdpg", "pd-exp2", "uniform"})
    learners.push_back(model_free.at(name));
  for (LearnerEntry& learner : learners) {
    StepByStep watcher;
    Environment environment = environment_of(make_model("ring"));
    environment.make_simulator = [&, inner = environment.make_simulator](std::uint64_t seed) {
      return std::make_unique<WatchedSimulator>(inner(seed), watcher);
    };
    learner.value.make = [&, inner = learner.value.make](const LearnerContext& context) {
      std::unique_ptr<Learner> made = inner(context);
      watcher.learner = made.get();
      return made;
    };
    const Cell cell = make_cell(make_benchmark(environment), learner, 5001);
    watcher.benchmark = cell.benchmark.get();
    const RunResult run = run_cell(cell, 3, {.trace = false});
    BOOST_TEST_INFO_SCOPE(learner.name);
    BOOST_CHECK_SMALL(run.pseudo_regret.value() - watcher.pseudo_sums[0], 1e-8);
    BOOST_CHECK_SMALL(run.pseudo_violation.at(0) - watcher.pseudo_sums[1], 1e-8);
    BOOST_CHECK_SMALL(run.peak.value() - watcher.peak, 1e-8);
  }
}

BOOST_AUTO_TEST_CASE(measuring_never_changes_a_run) {
  const RunResult with = run_named(make_model("queue"), "pdnac-warm", 20'000);
  const RunResult without =
      run_named(make_model("queue"), "pdnac-warm", 20'000, {.pseudo_regret = false});
  BOOST_TEST((with.pseudo_regret && !without.pseudo_regret));
  BOOST_TEST((with.last_policy == without.last_policy));
}

BOOST_AUTO_TEST_CASE(the_small_chain_agrees_with_the_general_one_or_declines) {
  Random random(5, Stream::resampling);
  for (const char* name :
       {"ring", "interior", "river", "queue", "garnet:states=12", "grid:size=3"}) {
    const Problem problem = make_model(name);
    const Model& model = *problem.model;
    const std::vector<SignalMap> maps = signal_maps(problem);
    SmallChain chain(problem);
    for (const double power : {1, 30, 300, 3000}) {
      std::vector<double> weights(model.choice_count());
      for (double& weight : weights) weight = std::pow(random.uniform(), power);
      const Policy policy = policy_from_weights(model, weights, uniform_policy(model));
      const auto found = chain.averages(policy);
      BOOST_TEST_INFO_SCOPE(name << " " << power);
      BOOST_TEST((found || power > 1));
      if (!found) continue;
      const std::vector<double> expected = long_run_averages(problem, policy);
      for (std::size_t g = 0; g < maps.size(); ++g)
        BOOST_CHECK_SMALL((*found)[g] - maps[g].to_scaled(expected[g]), 1e-12);
    }
  }
  const Problem fork = parse_cmdp(kFork);
  BOOST_TEST(!SmallChain(fork).averages(uniform_policy(*fork.model)));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
