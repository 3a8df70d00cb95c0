#include "unichain/experiments/tuning.hpp"

#include <algorithm>
#include <cmath>

#include <boost/test/unit_test.hpp>

namespace unichain::testing {
namespace {

/// The score is the distance from `target` on a logarithmic scale.
TuningTrial best_towards(const std::vector<double>& target, std::vector<FactorRange>& ranges,
                         std::size_t count) {
  const std::vector<TuningTrial> trials =
      search_factors(ranges, count, [&](std::span<TuningTrial> round) {
        for (TuningTrial& trial : round) {
          for (std::size_t k = 0; k < target.size(); ++k)
            trial.score = std::hypot(trial.score, std::log(trial.factors[k] / target[k]));
        }
      });
  BOOST_TEST(trials.size() == count);
  BOOST_TEST(trials[0].factors == std::vector<double>(target.size(), 1));
  return std::ranges::min(trials, {}, &TuningTrial::score);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(tuning)

BOOST_AUTO_TEST_CASE(every_budget_is_spent_exactly) {
  for (std::size_t count = 1; count < 40; ++count) {
    std::vector<FactorRange> ranges(1 + count % 5);
    best_towards(std::vector(ranges.size(), 2.0), ranges, count);
  }
}

BOOST_AUTO_TEST_CASE(a_range_whose_edge_wins_is_widened) {
  for (const double target : {300.0, 0.002}) {
    std::vector<FactorRange> ranges(2);
    BOOST_TEST(best_towards({target, 1}, ranges, 32).score < std::log(3));
    BOOST_TEST(ranges[0].was_widened);
  }
}

BOOST_AUTO_TEST_CASE(a_range_stays_within_what_is_allowed) {
  std::vector<FactorRange> ranges{{.allowed = {0, 20}}};
  BOOST_TEST(best_towards({300}, ranges, 32).factors[0] == 20);
  BOOST_TEST(ranges[0].edge_at(20) == 0);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
