#include <cmath>
#include <cstdint>
#include <vector>

#include <boost/test/unit_test.hpp>

#include "unichain/experiments/summary.hpp"

namespace unichain::testing {

/// Four seeds at three horizons, whose figures are powers of T.
struct PowerLaws {
  std::vector<CellResults> cells;
  CellGroup group;

  PowerLaws() {
    for (const std::uint64_t steps : {100, 10'000, 1'000'000}) {
      CellResults& cell = cells.emplace_back(CellResults{
          .model = {.signals = {{"r"}, {"a"}, {"b"}}, .optimal_reward = 1}, .steps = steps});
      for (const double factor : {0.9, 1.0, 1.0, 1.1}) {
        const auto power = [&](double exponent) { return factor * std::pow(steps, exponent); };
        cell.runs.push_back({.seed = cell.runs.size(),
                             .curve = {{steps, 0, power(0.6), {power(0.6), -power(1)}}},
                             .pseudo_regret = power(0.5),
                             .pseudo_violation = {power(0.25), -power(1)},
                             .peak = power(0.75)});
      }
    }
    for (const CellResults& cell : cells) group.push_back(&cell);
  }
};

BOOST_FIXTURE_TEST_SUITE(exponents, PowerLaws)

BOOST_AUTO_TEST_CASE(each_figure_has_its_own) {
  const Exponents found = exponents_of(group);
  BOOST_TEST(found.noise_free);
  BOOST_CHECK_CLOSE(found.excess.value().value, 0.6, 1e-9);
  BOOST_CHECK_CLOSE(found.regret.value().value, 0.5, 1e-9);
  BOOST_CHECK_CLOSE(found.violation.at(0).value().value, 0.25, 1e-9);
  BOOST_TEST(!found.violation.at(1));
  BOOST_CHECK_CLOSE(found.peak.value().value, 0.75, 1e-9);
}

BOOST_AUTO_TEST_CASE(one_run_without_the_new_figures_sends_the_fit_to_the_observed_sums) {
  RunResult& old = cells[1].runs[2];
  old = {.seed = old.seed, .curve = old.curve};
  const Exponents found = exponents_of(group);
  BOOST_TEST((!found.noise_free && !found.peak));
  BOOST_CHECK_CLOSE(found.regret.value().value, 0.6, 1e-9);
}

// The values −2, 0.9, 1 and 1.1 have a mean of 0.25 and a standard error of 0.75.
BOOST_AUTO_TEST_CASE(a_positive_mean_within_noise_of_zero_has_none) {
  RunResult& run = cells[0].runs[1];
  *run.pseudo_regret *= -2;
  *run.curve[0].regret *= -2;
  BOOST_TEST(!exponents_of(group).regret);
  BOOST_TEST(!exponent_of(group).empty());
  run.curve[0].violation[0] *= -2;
  BOOST_TEST(exponent_of(group).empty());
}

BOOST_AUTO_TEST_CASE(an_optimal_policy_has_none_even_when_its_noise_has_one_sign) {
  for (CellResults& cell : cells) {
    for (RunResult& run : cell.runs) run.pseudo_regret = run.pseudo_violation[0] = 0;
  }
  const Exponents found = exponents_of(group);
  BOOST_TEST((!found.excess && !found.regret && !found.violation.at(0) && !found.peak));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
