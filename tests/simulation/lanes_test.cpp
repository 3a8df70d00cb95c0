#include <cfloat>
#include <cmath>
#include <numbers>

#include <boost/test/unit_test.hpp>

#include "support/models.hpp"
#include "unichain/model/catalogue.hpp"
#include "unichain/simulation/actor.hpp"
#include "unichain/simulation/simulator.hpp"
#include "unichain/support/portable_math.hpp"

namespace unichain::testing {
namespace {

double portable_exp(double x) {
  Lanes lanes = Lanes{} + x;
  portable::exp(lanes);
  return lanes[kLaneCount - 1];
}

void expect_dense_scores_to_be_the_sparse_ones(const Actor& actor,
                                               std::span<const Sample> samples) {
  const PolicyClass& policy = actor.policy_class();
  SparseRows sparse(policy.parameter_count());
  policy.scores(actor.theta(), actor.block(), samples, sparse);
  DenseScores dense;
  BOOST_REQUIRE(policy.dense_scores(actor.theta(), actor.block(), samples, dense));
  for (std::size_t t = 0; t < samples.size(); ++t) {
    std::vector<double> row = dense_row(sparse, t);
    row.resize(dense.width());
    BOOST_TEST(std::equal(row.begin(), row.end(), dense.of_sample(t)));
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(lanes)

BOOST_AUTO_TEST_CASE(portable_functions_are_within_two_roundings_of_long_doubles) {
  Random random(1, Stream::search);
  long double worst = 0;
  for (int trial = 0; trial < 20'000; ++trial) {
    const double x = random.uniform(-1, 1) * (trial % 2 == 0 ? 2 : 700);
    const long double wide = x;
    const double y = std::exp(x);
    worst = std::max({worst, std::abs(portable_exp(x) / std::exp(wide) - 1),
                      std::abs(portable::log(y) / std::log(static_cast<long double>(y)) - 1),
                      std::abs(portable::cos_pi(x) -
                               std::cos(std::numbers::pi_v<long double> * std::fmod(wide, 2)))});
  }
  BOOST_TEST(static_cast<double>(worst) < 2 * DBL_EPSILON);
  BOOST_TEST(portable_exp(0) == 1);
  BOOST_TEST(portable_exp(-HUGE_VAL) == 0);
  BOOST_TEST(std::isnan(portable_exp(NAN)));
}

BOOST_AUTO_TEST_CASE(any_number_of_actions_and_units_gives_the_softmax_and_the_same_scores) {
  Random random(2, Stream::initialisation);
  for (const std::size_t actions : {2, 3, 4, 7, 9}) {
    const Environment environment =
        environment_of(make_model("garnet:states=12,actions=" + std::to_string(actions)));
    const std::string size = std::to_string(actions + 1);
    for (const Assignments& settings :
         {Assignments{{"policy", "log-linear"}, {"policy_size", size}},
          Assignments{{"policy", "neural"}, {"hidden", size}}}) {
      BOOST_TEST_INFO_SCOPE(settings.at("policy") << " with " << actions << " actions");
      Actor actor(environment.space, representation_on(environment.space, settings).policy, 1);
      for (double& entry : actor.change_theta()) entry = 3 * random.normal();
      // In the longer block, samples of one choice share their row.
      for (const std::size_t steps : {5, 200}) {
        Rollout rollout{std::vector<Sample>(steps), std::vector<double>(2 * steps)};
        environment.make_simulator(3)->rollout(actor, rollout);
        expect_dense_scores_to_be_the_sparse_ones(actor, rollout.samples);
      }
      const auto features = actor.policy_class().pair_features(actor.states());
      if (!features) continue;
      std::vector<double> expected;
      for (std::size_t choice = 0; choice < actions; ++choice)
        expected.push_back(dot((*features)[choice], actor.theta()));
      softmax(expected);
      for (std::size_t choice = 0; choice < actions; ++choice)
        BOOST_TEST(actor.policy()[choice] == expected[choice], boost::test_tools::tolerance(1e-14));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
