#include "chain/scalars.hpp"

#include <cmath>
#include <utility>

#include <boost/test/unit_test.hpp>

#include "unichain/support/errors.hpp"
#include "unichain/support/random.hpp"

namespace unichain::testing {

BOOST_AUTO_TEST_SUITE(scalars)

BOOST_AUTO_TEST_CASE(fractions_reduce_round_down_and_refuse_what_has_no_value) {
  const Rational x = Rational(-14) / 4;
  BOOST_TEST(x.str() == "-7/2");
  BOOST_TEST(floor(x).str() == "-4");
  BOOST_TEST(pow(x, 3).str() == "-343/8");
  BOOST_TEST(bit_length(x) == 5U);
  BOOST_TEST(Rational(~std::uint64_t{0}).str() == "18446744073709551615");
  BOOST_CHECK_THROW(x / 0, NumericalError);
  BOOST_CHECK_THROW(Rational{INFINITY}, NumericalError);
  Rational source = x;
  const Rational taken = std::move(source);
  source = taken;
  BOOST_TEST((source + taken == -7));
}

BOOST_AUTO_TEST_CASE(precise_arithmetic_is_within_its_roundoff_of_the_fractions) {
  Random random(1, Stream::search);
  const auto draw = [&] {
    return Precise(std::ldexp(random.normal(), static_cast<int>(random.below(1600)) - 800)) / 3;
  };
  const auto expect_near = [](const Precise& found, const Rational& exact) {
    BOOST_TEST((abs(found.fraction() - exact) <= abs(exact) * kRoundoff<Precise>));
  };
  for (int trial = 0; trial < 2000; ++trial) {
    const Precise a = draw();
    // Every other difference cancels a hundred digits.
    const Precise b = trial % 2 == 0 ? draw() : a + a * 1e-100;
    expect_near(a + b, a.fraction() + b.fraction());
    expect_near(a - b, a.fraction() - b.fraction());
    expect_near(a * b, a.fraction() * b.fraction());
    expect_near(a / b, a.fraction() / b.fraction());
    expect_near(Precise(a.fraction() / 7), a.fraction() / 7);
    BOOST_TEST((a < b) == (a.fraction() < b.fraction()));
    BOOST_TEST(static_cast<double>(a) == nearest_double(a.fraction()));
  }
  BOOST_TEST(std::isinf(static_cast<double>(Precise(1e300) * 1e300)));
  BOOST_TEST(static_cast<double>(Precise(1e-300) * 1e-300) == 0);
  BOOST_CHECK_THROW(Precise(1) / 0, NumericalError);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
