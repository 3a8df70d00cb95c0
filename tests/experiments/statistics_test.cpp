#include <algorithm>
#include <cmath>
#include <vector>

#include <boost/test/unit_test.hpp>

#include "unichain/experiments/comparison.hpp"
#include "unichain/support/random.hpp"

namespace unichain::testing {

namespace {

constexpr int kRepeats = 2000;
/// Three standard errors below 95%.
constexpr double kLeastCovered = 0.935 * kRepeats;

Sampled by_seed(const std::vector<double>& values) {
  Sampled figure;
  for (const double value : values) figure.emplace(figure.size(), SeedValue{value});
  return figure;
}

bool covers(const Estimate& estimate, double truth) {
  return estimate.low.value() <= truth && truth <= estimate.high.value();
}

Sampled normal_seeds(double mean, std::uint64_t seeds, Random& random) {
  Sampled figure;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) figure[seed] = {mean + random.normal()};
  return figure;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(statistics)

// With one degree of freedom Student's law is Cauchy's, whose quantile is a tangent.
BOOST_AUTO_TEST_CASE(two_samples_have_the_widened_cauchy_interval_and_one_has_none) {
  const Estimate mean = mean_of(std::vector{1.0, 3.0});
  BOOST_TEST(mean.value == 2);
  BOOST_CHECK_CLOSE(mean.high.value() - 2, 1.46 * std::tan(0.475 * std::acos(-1)), 1e-9);
  BOOST_TEST(!mean_of(std::vector{1.0}).low);
  BOOST_TEST(!estimate_of(excess_of({{0, {1, 2}}})).low);
  // Its tail beyond t is 1/2 − atan(t)/π.
  BOOST_CHECK_CLOSE(difference_of(by_seed({1, 3}), by_seed({0, 0, 9})).value().p_value.value(),
                    1 - 2 * std::atan(2 / 1.46) / std::acos(-1), 1e-9);
}

// Student's own interval covers 89% of these at 8 seeds.
BOOST_AUTO_TEST_CASE(the_interval_covers_the_mean_of_a_skewed_law) {
  Random random(3, Stream::resampling);
  for (const std::size_t seeds : {4, 8, 32}) {
    int covered = 0;
    for (int repeat = 0; repeat < kRepeats; ++repeat) {
      std::vector<double> samples(seeds);
      for (double& sample : samples) sample = random.gamma(seeds == 4 ? 2 : 1);
      covered += covers(mean_of(samples), seeds == 4 ? 2 : 1) ? 1 : 0;
    }
    BOOST_TEST(covered > kLeastCovered);
  }
}

// The kink at 0 is the hard place, and more so with many constraints that all bind.
BOOST_AUTO_TEST_CASE(the_excess_and_its_differences_are_covered_at_the_kink) {
  Random random(4, Stream::resampling);
  for (const std::vector<double>& means :
       {std::vector{0.4, -0.4}, {0.0, 0.0}, {0.3, 0.3}, std::vector<double>(8)}) {
    for (const std::uint64_t seeds : {4, 40}) {
      const auto draw = [&] {
        SeedTotals totals;
        for (std::uint64_t seed = 0; seed < seeds; ++seed) {
          for (const double mean : means) totals[seed].push_back(mean + random.normal());
        }
        return excess_of(totals);
      };
      int covered = 0;
      int differences = 0;
      for (int repeat = 0; repeat < kRepeats; ++repeat) {
        const Sampled excess = draw();
        covered += covers(estimate_of(excess), means[0] + std::max(0.0, means[1])) ? 1 : 0;
        differences += covers(difference_of(excess, draw()).value(), 0) ? 1 : 0;
      }
      BOOST_TEST((covered > kLeastCovered && differences > kLeastCovered));
    }
  }
}

BOOST_AUTO_TEST_CASE(holms_correction_steps_down) {
  std::vector<std::optional<Estimate>> all{Estimate{.p_value = 0.04}, std::nullopt,
                                           Estimate{.p_value = 0.01}, Estimate{.p_value = 0.03}};
  correct_for_multiplicity(all);
  BOOST_TEST(all[2].value().p_value.value() == 3 * 0.01);
  BOOST_TEST(all[3].value().p_value.value() == 2 * 0.03);
  BOOST_TEST(all[0].value().p_value.value() == 2 * 0.03);
}

BOOST_AUTO_TEST_CASE(bold_marks_only_a_gap_that_the_seeds_show) {
  Random random(5, Stream::resampling);
  int marked = 0;
  for (int repeat = 0; repeat < kRepeats / 4; ++repeat) {
    std::vector<Sampled> equals(4);
    for (Sampled& figure : equals) figure = normal_seeds(0, 8, random);
    marked += std::ranges::count(shown_lowest(equals), true) > 0 ? 1 : 0;
  }
  BOOST_TEST(marked < 0.05 * kRepeats / 4);
  const Sampled low = by_seed({1, 1.1, 0.9, 1});
  const Sampled close = by_seed({1.2, 0.9, 1, 1});
  const Sampled high = by_seed({9, 9.1, 9, 9.2});
  const Sampled noisy = by_seed({0, 0, 0, 90});
  BOOST_TEST(shown_lowest(std::vector{high, low}) == (std::vector{false, true}));
  BOOST_TEST(shown_lowest(std::vector{low, high, close}) == (std::vector{true, false, true}));
  BOOST_TEST(shown_lowest(std::vector{low, high, noisy}) == std::vector(3, false));
  BOOST_TEST(shown_lowest(std::vector{by_seed({1}), by_seed({9})}) == std::vector(2, false));
}

BOOST_AUTO_TEST_CASE(quantiles_interpolate) {
  BOOST_TEST(quantile_of({4, 1, 3, 2}, 0.5) == 2.5);
  BOOST_TEST(quantile_of({4, 1, 3, 2}, 0.25) == 1.75);
  BOOST_TEST(quantile_of({4, 1, 3, 2}, 1) == 4);
}

BOOST_AUTO_TEST_CASE(excess_clips_each_mean_and_not_each_seed) {
  BOOST_TEST(estimate_of(excess_of({{0, {-5, 3, -1}}, {1, {1, -1, -1}}})).value == 1);
  BOOST_TEST(estimate_of(excess_of({{0, {5, 3, 2}}, {1, {1, -1, 2}}})).value == 6);
}

BOOST_AUTO_TEST_CASE(a_power_laws_exponent_is_covered_and_a_mean_within_noise_of_zero_has_none) {
  const std::vector<double> horizons{1e2, 1e4, 1e6};
  Random random(6, Stream::resampling);
  std::vector<Sampled> figures(3);
  int covered = 0;
  double width = 0;
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    for (std::size_t i = 0; i < 3; ++i) {
      figures[i] = normal_seeds(20, 4, random);
      for (auto& [seed, own] : figures[i]) own = {own.value * std::sqrt(horizons[i])};
    }
    const Estimate exponent = estimate_of(exponent_of(horizons, figures));
    covered += covers(exponent, 0.5) ? 1 : 0;
    width += (exponent.high.value() - exponent.value) / kRepeats;
  }
  BOOST_TEST(covered > kLeastCovered);
  // The slope is a difference of two logarithms, each good to 1/40, over ln 1e4. Student's quantile
  // is 3.182, and four samples show 0.921 of a deviation.
  BOOST_CHECK_CLOSE(width, 1.46 * 3.182 * 0.921 * std::sqrt(2) / 40 / std::log(1e4), 4);
  figures[1] = by_seed({-1, 2, 3, 4});
  BOOST_TEST(exponent_of(horizons, figures).empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
