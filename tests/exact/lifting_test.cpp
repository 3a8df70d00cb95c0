#include <utility>
#include <vector>

#include <boost/test/unit_test.hpp>

#include "oracle.hpp"
#include "unichain/exact/quantities.hpp"
#include "unichain/model/model_builder.hpp"

namespace unichain::testing {

// From 12 states that fill in, rationals are lifted and not eliminated.
BOOST_AUTO_TEST_CASE(a_dense_chain_has_the_oracles_fractions) {
  constexpr std::size_t kStates = 14;
  constexpr int kParts = 64;
  Random random(3, Stream::search);
  ModelBuilder builder("dense", kStates, 1);
  for (std::size_t state = 0; state < kStates; ++state) {
    std::vector<double> parts(kStates, 1);
    for (std::size_t given = kStates; given < kParts; ++given) ++parts[random.below(kStates)];
    for (std::size_t next = 0; next < kStates; ++next)
      builder.add_transition(state, 0, next, parts[next] / kParts);
  }
  builder.add_signal("reward", [](std::size_t state, std::size_t) { return state == 3 ? 1 : 0; });
  const Problem problem = make_problem(std::move(builder).build());
  const RationalChain oracle = rational_chain(*problem.model, uniform_policy(*problem.model));
  const Evaluation exact(problem, rational_problem(problem), std::vector<Rational>(kStates, 1));

  const std::vector<Rational> law = find_quantity("d").evaluate_exactly(exact, {});
  const std::vector<Rational> value = find_quantity("V").evaluate_exactly(exact, {});
  Fraction trace;
  for (std::size_t state = 0; state < kStates; ++state) {
    BOOST_TEST(law[state].str() == oracle.limit[0][state].str());
    BOOST_TEST(value[state].str() == oracle.deviation[state][3].str());
    trace += oracle.deviation[state][state];
  }
  BOOST_TEST(find_quantity("C_tar").evaluate_exactly(exact, {})[0].str() == trace.str());
}

}  // namespace unichain::testing
