#include "unichain/experiments/forecast.hpp"

#include <cmath>

#include "forecast/epoch_clock.hpp"
#include "forecast/epoch_moments.hpp"
#include "forecast/lazy_grid.hpp"
#include "support/expect.hpp"
#include "unichain/experiments/statistics.hpp"
#include "unichain/formats/formats.hpp"
#include "unichain/model/catalogue.hpp"

namespace unichain::testing {
namespace {

Assignments in_a_box(Assignments settings) {
  settings.insert({{"policy", "reduced"}, {"theta_bound", "3"}});
  return settings;
}

HorizonForecast quick_forecast(const Problem& problem, double steps, const Assignments& settings) {
  return forecast_horizon(benchmark_of(problem), steps, in_a_box(settings), {}, {.effort = 0.25});
}

/// Within the forecast's own error, four standard errors of the runs, and 2%.
void expect_like_runs(const Problem& problem, std::uint64_t steps, const Assignments& settings) {
  constexpr std::uint64_t kSeeds = 64;
  const ForecastSums sums =
      quick_forecast(problem, static_cast<double>(steps), settings).sums.value();
  const Cell cell = make_cell(benchmark_of(problem), model_free_learners().at("pdnac-bi"), steps,
                              in_a_box(settings));
  Table samples(3);
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    const RunResult run = run_cell(cell, seed, {.trace = false, .pseudo_regret = false});
    samples[0].push_back(run.total().regret.value());
    samples[1].push_back(run.total().violation[0]);
    samples[2].push_back(run.peak.value());
  }
  const std::vector forecasts{sums.regret, sums.violation[0], sums.peak};
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const Estimate real = mean_of(samples[i]);
    BOOST_CHECK_SMALL(
        forecasts[i].value - real.value,
        forecasts[i].error + 2 * (real.high.value() - real.value) + 0.02 * std::abs(real.value));
  }
  // The standard deviation of 64 samples is itself off by 9%, and 4 times that is allowed.
  const Estimate regret = mean_of(samples[0]);
  BOOST_CHECK_SMALL(sums.deviation / ((regret.high.value() - regret.value) * 4) - 1, 0.36);
}

/// One state. The first action pays 1 and the second 0.
Problem paying_bandit() {
  return parse_cmdp(R"({"format": "cmdp/1", "states": 1, "actions": 2,
      "transitions": [[0, 0, 0, 1], [0, 1, 0, 1]], "reward": [[1, 0]]})");
}

}  // namespace

BOOST_AUTO_TEST_SUITE(forecasts)

BOOST_AUTO_TEST_CASE(a_grid_is_exact_for_a_linear_function) {
  LazyGrid grid({0.5, 0.25, 1}, [](std::span<const double> x) {
    return std::vector{1 + 2 * x[0] - 3 * x[1] + 5 * x[2]};
  });
  Random random(1, Stream::search);
  std::vector<double> value;
  for (int trial = 0; trial < 100; ++trial) {
    const std::vector x{random.normal(), random.normal(), random.normal()};
    grid.interpolate(x, 1 + trial % 2, value);
    BOOST_CHECK_SMALL(value[0] - (1 + 2 * x[0] - 3 * x[1] + 5 * x[2]), 1e-11);
  }
}

// With 10 levels, a batch has a mean of 10 + 2^-10 and a variance below 2^11.
BOOST_AUTO_TEST_CASE(the_clock_has_the_mean_of_the_batches) {
  const EpochClock clock({.burn_in = 7, .inner_steps = 20, .t_max = 1024});
  const double mean = 7 + 40 * (10 + 0x1p-10);
  BOOST_CHECK_SMALL(clock.mean_epoch() - mean, 1e-9);
  Random random(2, Stream::search);
  constexpr int kDraws = 100'000;
  double total = 0;
  for (int i = 0; i < kDraws; ++i) total += clock.draw(1, 1e9, random).drawn;
  BOOST_CHECK_SMALL(total / kDraws - mean, 4 * std::sqrt(40 * 2048.0 / kDraws));
}

// On a bandit at θ = 0, with one update of step 1 in each loop: η = r′, and ω = ψ (r − r′), where
// ψ = ±1/2 as r is 1 or 0. So ω is 1/2 or 0 with equal chances.
BOOST_AUTO_TEST_CASE(one_epoch_has_its_closed_form) {
  const Cell cell = make_cell(benchmark_of(paying_bandit()), model_free_learners().at("pdnac-bi"),
                              1000, in_a_box({}));
  const EpochMoments moments(cell,
                             {.inner_steps = 1, .critic_step = 1, .c_gamma = 1, .npg_step = 1}, 1);
  const std::vector theta{0.0};
  BOOST_CHECK_SMALL(moments.means(theta, 0)[0] * moments.directions()(0, 0) - 0.25, 1e-14);
  BOOST_CHECK_SMALL(moments.covariance(theta, 0)[0] - 0.0625, 1e-14);
}

BOOST_AUTO_TEST_CASE(it_agrees_with_real_runs) {
  expect_like_runs(make_model("interior"), 100'000, {});
  expect_like_runs(make_model("jackpot:constrained=1"), 100'000, {{"t_max", "64"}});
  expect_like_runs(make_model("interior"), 200'000,
                   {{"schedule", "repaired"},
                    {"H", "300"},
                    {"critic_step", "0.02"},
                    {"npg_step", "0.05"},
                    {"alpha", "0.5"},
                    {"beta", "0.5"}});
  expect_like_runs(make_model("garnet:states=3,actions=2,branching=2,budget=0.5"), 100'000, {});
}

// With single samples and an even burn-in, every epoch starts in the same phase of the cycle.
BOOST_AUTO_TEST_CASE(it_follows_the_phase_of_a_periodic_chain) {
  const Problem phase = parse_cmdp(R"({"format": "cmdp/1", "states": 3, "actions": 2,
      "transitions": [[0, 0, 1, 1], [0, 1, 2, 1], [1, 0, 0, 1], [2, 0, 0, 1]],
      "reward": [[1, 0], [0, 0], [0, 0]],
      "constraints": [{"name": "c", "values": [[0.8, 1], [-1, 0], [-0.2, 0]], "at_least": 0}]})");
  for (const char* burn_in : {"33", "34"})
    expect_like_runs(phase, 300'000, {{"t_max", "1"}, {"B", burn_in}, {"c_gamma", "2"}});
}

// ω* is 1 at every θ, so θ climbs at α per epoch until it meets the box. The regret against the
// box's best policy is then (ℓ/α) ∫₀³ (σ(3) − σ(θ)) dθ, for the logistic function σ.
BOOST_AUTO_TEST_CASE(a_long_run_has_the_regret_of_the_exact_gradient_flow) {
  const HorizonForecast horizon = quick_forecast(paying_bandit(), 1e20, {{"schedule", "repaired"}});
  const double best = 1 / (1 + std::exp(-3));
  const double integral = 3 * best - std::log((1 + std::exp(3)) / 2);
  const double regret = horizon.sums.value().regret.value - (1 - best) * 1e20;
  BOOST_CHECK_CLOSE(regret, integral * horizon.epoch_length * 1e10, 2);
}

BOOST_AUTO_TEST_CASE(the_repaired_schedule_has_a_smoothed_peak_of_order_root_t) {
  const auto peak = [](double steps) {
    return quick_forecast(make_model("interior"), steps, {{"schedule", "repaired"}})
        .sums.value()
        .smoothed_peak.value()
        .value;
  };
  BOOST_CHECK_SMALL(std::log10(peak(1e22) / peak(1e16)) / 6 - 0.55, 0.05);
}

// The margin's sum is λ's rise times ℓ/β, and λ goes round λ* = 0.74. It starts to rise only once
// the policy is infeasible, and by then the sum is ∫ J_c dθ/ω ahead, where ω = 0.8 and
// J_c = (0.8 − σ(θ)) 0.4/0.74.
BOOST_AUTO_TEST_CASE(an_extrapolated_cycle_has_its_mean) {
  const HorizonForecast horizon =
      quick_forecast(make_model("interior"), 1e30, {{"schedule", "repaired"}});
  const double ahead = (0.8 * std::log(4.0) - std::log(2.5)) * 0.4 / 0.74 / 0.8;
  const double expected = 0.74 * (0.74 - ahead) * horizon.epoch_length * 1e15;
  const Forecasted violation = horizon.sums.value().violation[0];
  BOOST_TEST(horizon.extrapolated);
  BOOST_CHECK_SMALL(violation.value - expected, 2 * violation.error);
  BOOST_TEST(violation.error < 0.2 * expected);
}

// On a bandit at θ = 0, ψ² is the constant 1/4, so ω's error shrinks exactly for steps below 8.
BOOST_AUTO_TEST_CASE(it_says_when_a_loop_is_unstable) {
  const auto with_step = [](const char* step) {
    return quick_forecast(paying_bandit(), 1e4, {{"npg_step", step}, {"alpha", "0"}});
  };
  BOOST_TEST(with_step("7.9").unstable_loop.empty());
  BOOST_TEST(with_step("8.1").unstable_loop == "natural gradient");
  BOOST_TEST(!with_step("8.1").sums.has_value());
}

BOOST_AUTO_TEST_CASE(it_refuses_what_it_cannot_follow) {
  BOOST_CHECK_THROW(quick_forecast(make_model("garnet:states=20"), 1e6, {}), CostError);
  expect_error([] { quick_forecast(make_model("interior"), 1e31, {}); }, {"1e+30"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
