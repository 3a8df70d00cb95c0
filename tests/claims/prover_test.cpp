#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "helpers.hpp"
#include "unichain/support/random.hpp"

namespace unichain::testing {
namespace {

std::string any_of(const std::vector<std::string>& choices, Random& random) {
  return choices[random.below(choices.size())];
}

/// Many of these hold inside, and fail only with a transient state, a second class or an unused
/// action.
std::string random_claim(Random& random) {
  const std::vector<std::string> terms{"1",
                                       "states",
                                       "(states - 1)",
                                       "kemeny",
                                       "C_tar",
                                       "C_hit",
                                       "C",
                                       "classes",
                                       "sum(recurrent)",
                                       "J",
                                       "span(V)",
                                       "max(V)",
                                       "max(abs(V))",
                                       "span(r)",
                                       "max(r)",
                                       "min(r)",
                                       "max(d)",
                                       "min(d)",
                                       "d @ d",
                                       "max(hitting)",
                                       "ergodicity",
                                       "tau(D)",
                                       "tau(P_limit)",
                                       "trace(P)",
                                       "trace(D)",
                                       "max(T_hit)",
                                       "max(Adv)",
                                       "max(abs(Q))",
                                       "span(P_limit @ r_pi)",
                                       "max(P_sa @ T_hit)",
                                       "g",
                                       "J(pi2)",
                                       "(1 - g) * max(V_discounted(g))",
                                       "span(V_steps(2))",
                                       "tv(d, d(model2))"};
  const auto side = [&] {
    std::string text =
        any_of({"", "", "", "", "2 * ", "0.5 * ", "0.99 * "}, random) + any_of(terms, random);
    if (random.chance(0.35)) text += any_of({" + ", " - ", " * "}, random) + any_of(terms, random);
    return text;
  };
  std::string text =
      any_of({"", "", "assume unichain; ", "assume unichain; ", "assume irreducible; ",
              "assume reversible; ", "assume C_hit > 0; ", "assume states >= 2; "},
             random);
  text += "for g in (0, 1); " + side();
  text += any_of({" <= ", " <= ", " <= ", " <= ", " < ", " == "}, random);
  return text + side();
}

}  // namespace

BOOST_AUTO_TEST_SUITE(prover)

BOOST_AUTO_TEST_CASE(the_equations_that_define_the_quantities_are_proved) {
  for (const std::string& text : identities()) {
    const std::size_t states = text.find("pi2") == std::string::npos ? 3 : 2;
    BOOST_TEST(proved_states(text, states) == states, text);
  }
}

BOOST_AUTO_TEST_CASE(lemmas_are_proved_for_any_number_of_actions) {
  const Registry<std::string> lemmas = library_lemmas();
  for (const char* const name : {"kemeny-start", "kemeny-least", "bias-kemeny",
                                 "deviation-ergodicity", "discounted-gain", "poisson-equation"}) {
    const Finding finding = proof_of(lemmas.at(name).value, 4);
    BOOST_TEST(to_string(finding.verdict) == "proved", name);
    BOOST_TEST(to_string(finding.proved.value()) ==
               "every model of up to 4 states, with any number of actions");
  }
  BOOST_TEST(proved_states(lemmas.at("paper-value-span").value, 3) == 3U);
  BOOST_TEST(proof_of("row_sum(pi) == 1", 2).proved.value().actions.value() == 2U);
}

BOOST_AUTO_TEST_CASE(what_fails_only_at_the_edge_is_not_proved) {
  for (const char* const text :
       {"assume unichain; C_tar >= (states - 1) / 2", "span(P_limit @ r_pi) == 0", "C_hit == 0",
        "assume unichain; d > 0", "assume C_hit > 0; states <= 1", "J == P_limit @ r_pi",
        "assume unichain; recurrent * (P_sa @ T_hit) == 0", "assume states > 1; J(pi2) <= J"})
    BOOST_TEST(proved_states(text, 3) <= 1U, text);
  BOOST_TEST(proved_states("assume irreducible; C_tar >= (states - 1) / 2", 3) == 3U);
  BOOST_TEST(proved_states("sum(recurrent) <= 2", 4) == 2U);
  BOOST_TEST(proved_states("for x in [0, 1/3]; 3 * x <= 1 - 1e-30", 2) == 0U);
}

BOOST_AUTO_TEST_CASE(a_square_proves_what_is_tight_at_an_inner_point) {
  BOOST_TEST(proved_states("assume unichain; d @ d >= 1 / states", 2) == 2U);
  BOOST_TEST(proved_states("assume unichain; d @ d > 1 / 2", 2) == 1U);
}

BOOST_AUTO_TEST_CASE(failing_to_prove_is_no_refutation) {
  const Finding finding =
      check_claim({"claim", "exp(J) >= 1 + J"}, {.search = {.tries = 500}, .proof = ProofLimits()})
          .finding;
  BOOST_TEST(to_string(finding.verdict) == "holds");
  expect_contains(finding.note, {"no proof for 1 state"});
  BOOST_TEST(!proof_of("assume states > 5; J <= 0", 3).proved);
}

BOOST_AUTO_TEST_CASE(the_budget_ends_a_proof) {
  const Finding finding =
      check_claim({"claim", library_lemmas().at("poisson-equation").value},
                  {.search = {.tries = 0}, .proof = ProofLimits{.states = 8, .megabytes = 1}})
          .finding;
  BOOST_TEST(finding.proved.value().states < 5U);
  expect_contains(finding.note, {"prove_megabytes"});
}

// UNICHAIN_TEST_CLAIMS asks for a longer run.
BOOST_AUTO_TEST_CASE(no_proved_range_holds_a_counterexample) {
  const char* const asked = std::getenv("UNICHAIN_TEST_CLAIMS");
  const std::size_t wanted = asked != nullptr ? std::stoul(asked) : 1000;
  Random random(7, Stream::search);
  std::size_t partly_proved = 0;
  for (std::size_t refuted = 0; refuted < wanted;) {
    const StatedClaim claim("claim", random_claim(random));
    const SearchResult found = check_claim(claim, {.search = {.tries = 300,
                                                              .seconds = kNoHurry,
                                                              .states = 3,
                                                              .actions = 2,
                                                              .grown_states = 3,
                                                              .grown_actions = 2}});
    if (found.finding.verdict != Verdict::refuted) continue;
    ++refuted;
    const std::size_t states = found.instance.value().problem.model->state_count();
    const std::size_t proved = proved_states(claim.text(), states);
    BOOST_TEST(proved < states, claim.text());
    partly_proved += proved > 0 ? 1 : 0;
  }
  BOOST_TEST(partly_proved > wanted / 10);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
