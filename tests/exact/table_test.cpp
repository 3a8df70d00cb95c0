#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <set>
#include <string>
#include <vector>

#include <boost/test/unit_test.hpp>

#include "oracle.hpp"
#include "unichain/exact/quantities.hpp"
#include "unichain/model/model_builder.hpp"

namespace unichain::testing {
namespace {

/// From the limiting and deviation matrices, for a chain with one class.
std::map<std::string, std::vector<Fraction>> oracle_quantities(const Problem& problem,
                                                               const Policy& policy) {
  const Model& model = *problem.model;
  const RationalChain chain = rational_chain(model, policy);
  const std::vector<double>& reward = problem.objective.values;
  const Fraction gain = rational_averages(problem, policy)[0];
  std::vector<Fraction> value(model.state_count());
  std::vector<bool> recurrent;
  Fraction trace;
  for (std::size_t state = 0; state < value.size(); ++state) {
    for (std::size_t choice = 0; choice < reward.size(); ++choice)
      value[state] += chain.deviation[state][model.state_of(choice)] * Fraction(policy[choice]) *
                      Fraction(reward[choice]);
    recurrent.push_back(chain.limit[0][state] > 0);
    if (recurrent.back()) trace += chain.deviation[state][state];
  }
  std::vector<Fraction> q;
  std::vector<Fraction> advantage;
  for (std::size_t choice = 0; choice < reward.size(); ++choice) {
    q.push_back(Fraction(reward[choice]) - gain);
    const std::vector<Fraction> row = rational_row(model, choice);
    for (std::size_t next = 0; next < row.size(); ++next) q.back() += row[next] * value[next];
    advantage.push_back(q.back() - value[model.state_of(choice)]);
  }
  const std::vector<Fraction> times = rational_hitting_times(chain.transitions, recurrent);
  return {{"d", chain.limit[0]}, {"J", {gain}},
          {"V", value},          {"Q", q},
          {"Adv", advantage},    {"C_tar", {trace}},
          {"T_hit", times},      {"C_hit", {std::ranges::max(times)}}};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(table_of_quantities)

BOOST_AUTO_TEST_CASE(no_name_is_used_twice) {
  std::set<std::string> names;
  for (const Quantity& quantity : unichain::quantities()) {
    BOOST_TEST(names.insert(quantity.name).second);
    BOOST_TEST((quantity.alias.empty() || names.insert(quantity.alias).second));
  }
}

BOOST_AUTO_TEST_CASE(fractions_are_right_and_error_bounds_cover_the_distance_to_them) {
  Random random(12, Stream::search);
  int judged = 0;
  for (std::size_t kind = 0; kind < 300; ++kind) {
    const Problem problem = random_problem(random, kind);
    DeterministicPolicy first;
    for (std::size_t state = 0; state < problem.model->state_count(); ++state)
      first.push_back(problem.model->choices(state).first);
    const Evaluation evaluation({problem, to_policy(*problem.model, first)});
    if (evaluation.structure().classes.size() > 1) continue;
    ++judged;
    const Evaluation unrounded(
        problem, rational_problem(problem),
        rational_policy(*problem.model, {evaluation.policy().begin(), evaluation.policy().end()}));
    for (const auto& [name, exact] : oracle_quantities(problem, evaluation.policy())) {
      BOOST_TEST_INFO_SCOPE(name << " of model " << kind);
      const Measurement found = measure(find_quantity(name), evaluation);
      BOOST_TEST_REQUIRE(found.values.values().size() == exact.size());
      const std::vector<Rational> fractions = find_quantity(name).evaluate_exactly(unrounded, {});
      for (std::size_t i = 0; i < exact.size(); ++i) {
        BOOST_TEST(fractions.at(i).str() == exact[i].str());
        BOOST_TEST((abs(Fraction(found.values(0, i)) - exact[i]) <= Fraction(found.error.value())));
      }
    }
  }
  BOOST_TEST(judged > 100);
}

// The eigenvalues of a walk on a cycle are stay + forward·ω + back/ω, over the roots of unity ω.
BOOST_AUTO_TEST_CASE(the_spectral_gap_of_a_cycle_has_its_closed_form) {
  for (const std::size_t size : {3, 8, 61}) {
    ModelBuilder builder("cycle", size, 1);
    for (std::size_t state = 0; state < size; ++state) {
      builder.add_transition(state, 0, state, 0.5);
      builder.add_transition(state, 0, (state + 1) % size, 0.375);
      builder.add_transition(state, 0, (state + size - 1) % size, 0.125);
    }
    builder.add_signal("reward", [](std::size_t, std::size_t) { return 0; });
    const Problem problem = make_problem(std::move(builder).build());
    const Evaluation evaluation({problem, uniform_policy(*problem.model)});
    const double angle = 2 * std::numbers::pi / static_cast<double>(size);
    const double gap = 1 - std::hypot(0.5 + 0.5 * std::cos(angle), 0.25 * std::sin(angle));
    BOOST_TEST(std::abs(value_of(find_quantity("spectral_gap"), evaluation)(0, 0) - gap) < 1e-14);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
