#include "unichain/model/rational.hpp"

#include <cmath>
#include <limits>

#include "support/expect.hpp"
#include "unichain/model/catalogue.hpp"
#include "unichain/model/model_builder.hpp"
#include "unichain/model/scaling.hpp"
#include "unichain/support/random.hpp"

namespace unichain::testing {
namespace {

/// Every state has the same row, and the same reward.
Problem chain_with_row(const std::vector<double>& row, double reward) {
  ModelBuilder builder("row", row.size(), 1);
  for (std::size_t state = 0; state < row.size(); ++state) {
    for (std::size_t next = 0; next < row.size(); ++next)
      builder.add_transition(state, 0, next, row[next]);
  }
  builder.add_signal("reward", [=](std::size_t, std::size_t) { return reward; });
  return make_problem(std::move(builder).build());
}

}  // namespace

BOOST_AUTO_TEST_SUITE(rationals)

BOOST_AUTO_TEST_CASE(a_double_stands_for_its_shortest_decimal) {
  BOOST_TEST(shortest_decimal(0.1).str() == "1/10");
  BOOST_TEST(shortest_decimal(-0.0625).str() == "-1/16");
  BOOST_TEST(shortest_decimal(0.089).str() == "89/1000");
  BOOST_TEST(shortest_decimal(-0.0).str() == "0");
  BOOST_TEST(shortest_decimal(1e23).str() == "1" + std::string(23, '0'));
  BOOST_TEST(shortest_decimal(5e-324).str() == "1/2" + std::string(323, '0'));
}

BOOST_AUTO_TEST_CASE(the_nearest_double_is_what_a_division_gives) {
  Random random(1, Stream::model);
  for (int trial = 0; trial < 1000; ++trial) {
    const double above = std::floor(2e9 * random.uniform()) - 1e9;
    const double below = std::floor(1e9 * random.uniform()) + 1;
    BOOST_TEST(nearest_double(Rational(above) / Rational(below)) == above / below);
    const double any = std::ldexp(above / below, 2 * trial - 1060);
    BOOST_TEST(nearest_double(shortest_decimal(any)) == any);
  }
  BOOST_TEST(nearest_double(Rational(0)) == 0);
}

BOOST_AUTO_TEST_CASE(a_tie_goes_to_the_even_double) {
  BOOST_TEST(nearest_double(Rational(0x1p53) + 1) == 0x1p53);
  BOOST_TEST(nearest_double(Rational(0x1p53) + 3) == 0x1p53 + 4);
}

BOOST_AUTO_TEST_CASE(a_fraction_past_the_doubles_is_infinite) {
  BOOST_TEST(nearest_double(Rational(-1e300) * Rational(1e300)) ==
             -std::numeric_limits<double>::infinity());
}

BOOST_AUTO_TEST_CASE(each_row_is_divided_by_its_exact_sum) {
  const RationalProblem exact = rational_problem(chain_with_row({1.0 / 3, 1.0 / 3, 1.0 / 3}, 0.7));
  BOOST_TEST(exact.probabilities.at(8).str() == "1/3");
  BOOST_TEST(exact.signals.at(0).at(2).str() == "7/10");
  BOOST_TEST(exact.initial.at(0).str() == "1");
}

// A number that was rounded on the way would have a denominator near 1e16.
BOOST_AUTO_TEST_CASE(built_in_models_are_made_of_short_fractions_near_their_doubles) {
  for (const char* spec :
       {"ring:slip=0.07", "interior", "jackpot:constrained=1", "riverswim", "river:progress=0.33",
        "maintenance:wear=0.07", "queue", "buffer:arrival=0.07", "access-control:servers=4",
        "grid:size=3,slip=0.07", "network:capacity=1,load=0.07"}) {
    BOOST_TEST_INFO_SCOPE(spec);
    Problem problem = make_model(spec);
    // Its reward holds square roots.
    if (problem.model->name() == "network") problem.objective = problem.constraints[0].signal;
    const RationalProblem exact = rational_problem(problem);
    const auto expect_short = [](const Rational& fraction, double value) {
      BOOST_TEST(nearest_double(Rational(denominator(fraction))) < 1e10);
      BOOST_TEST(std::abs(nearest_double(fraction) - value) < 1e-14);
    };
    std::size_t index = 0;
    for (std::size_t choice = 0; choice < problem.model->choice_count(); ++choice) {
      for (const Transition& to : problem.model->transitions(choice))
        expect_short(exact.probabilities.at(index++), to.probability);
      for (std::size_t g = 0; g < exact.signals.size(); ++g)
        expect_short(exact.signals[g][choice], signal_of(problem, g).values[choice]);
    }
  }
}

// All of 60 servers free at once with a chance of 1e-600.
BOOST_AUTO_TEST_CASE(a_chance_that_doubles_lose_is_refused) {
  expect_error([] { rational_problem(make_model("access-control:servers=60,release=1e-10")); },
               {"state", "0 as a double"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
