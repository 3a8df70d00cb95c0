#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "helpers.hpp"
#include "unichain/engine/counterexample.hpp"

namespace unichain::testing {
namespace {

SearchResult refutation_of(const std::string& text) {
  SearchResult result = searched(text, 100'000);
  BOOST_TEST_REQUIRE(to_string(result.finding.verdict) == "refuted", text);
  return result;
}

const Model& counterexample_to(const SearchResult& result) {
  BOOST_TEST(result.finding.exact);
  return *result.instance.value().problem.model;
}

/// The lemma with the left side of its last comparison made 1% larger.
std::string sharpened(const std::string& name) {
  std::string text(trim(library_lemmas().at(name).value));
  const std::size_t line = text.rfind('\n') + 1;
  const std::size_t sign = text.find_first_of("<>", line);
  return text.insert(text[sign] == '<' ? line : sign + 2, "1.01 * ");
}

}  // namespace

BOOST_AUTO_TEST_SUITE(searching)

BOOST_AUTO_TEST_CASE(every_lemma_of_the_library_has_a_source_and_holds) {
  const Registry<std::string> lemmas = library_lemmas();
  BOOST_TEST(lemmas.entries().size() >= 20U);
  for (const auto& lemma : lemmas.entries()) {
    BOOST_TEST_INFO_SCOPE(lemma.name);
    BOOST_TEST(!StatedClaim(lemma.name, lemma.value).source().empty());
    BOOST_TEST(verdict_on(lemma.value, 1500) == "holds");
  }
}

BOOST_AUTO_TEST_CASE(a_tight_lemma_fails_with_its_constant_cut) {
  for (const char* const name :
       {"kemeny-least", "bias-ergodicity", "deviation-ergodicity", "perturbation-deviation",
        "perturbation-ergodicity", "perturbation-hitting", "ergodicity-product",
        "mixing-relaxation", "sum-over-steps", "law-of-two-policies", "optimal-bias-diameter",
        "optimal-discounted-gain", "optimal-sum-over-steps", "slater-multiplier"})
    BOOST_TEST(counterexample_to(refutation_of(sharpened(name))).state_count() <= 4U, name);
}

BOOST_AUTO_TEST_CASE(near_misses_are_refuted) {
  for (const char* const text :
       {"for gamma in (0, 1); assume communicating; span(V_opt_discounted(gamma)) <= span(h_opt)",
        "assume irreducible; tv(d, d(pi2)) <= kemeny * sum(d * tv(pi, pi2))",
        "for s, t in 1..10; assume irreducible; distance(s + t) <= distance(s) * distance(t)",
        "assume unichain; J(pi2) - J == sum(d * pi2 * Adv)"})
    BOOST_TEST(refutation_of(text).finding.exact);
}

BOOST_AUTO_TEST_CASE(the_search_covers_what_the_claim_names) {
  BOOST_TEST(counterexample_to(refutation_of("-row_sum(pi * ln(pi)) <= ln(2)")).action_count() ==
             3U);
  BOOST_TEST(counterexample_to(refutation_of("sum(recurrent) <= 7")).state_count() == 8U);
  BOOST_TEST(refutation_of("assume unichain; count(row_max(pi_opt) < 1) <= 1")
                 .instance.value()
                 .problem.constraints.size() == 2U);
}

// Kemeny's constant is n − 1 when every row is uniform, and t_mix is then 1.
BOOST_AUTO_TEST_CASE(a_family_is_grown_past_the_climbs) {
  const SearchResult result = refutation_of("assume ergodicity == 0; kemeny <= 20");
  BOOST_TEST(counterexample_to(result).state_count() == 22U);
}

BOOST_AUTO_TEST_CASE(no_identity_is_refuted_by_rounding) {
  for (const std::string& text : identities()) {
    for (std::uint64_t seed = 0; seed < 2; ++seed)
      BOOST_TEST(to_string(searched(text, 1000, seed).finding.verdict) == "holds", text);
  }
}

BOOST_AUTO_TEST_CASE(an_excess_below_rounding_is_found_and_an_irrational_tie_is_not_one) {
  BOOST_TEST(counterexample_to(refutation_of("J <= 1 - 1e-20")).state_count() == 1U);
  BOOST_TEST(verdict_on("-row_sum(pi * ln(pi)) <= ln(actions)") == "holds");
  BOOST_TEST(verdict_on("sqrt(2 * states)^2 < 2 * states + 0 * ln(3); states >= 1") != "holds");
}

// 5/9 rounds up, so its double lies outside the range.
BOOST_AUTO_TEST_CASE(a_range_is_kept_exactly) {
  BOOST_TEST(verdict_on("for x in [0, 5/9]; 9 * x <= 5") == "holds");
  BOOST_TEST(verdict_on("for t in 1..states; t <= states") == "holds");
}

BOOST_AUTO_TEST_CASE(a_free_number_is_solved_for_exactly_and_saved_so) {
  for (const auto& [text, value] : std::vector<std::pair<std::string, std::string>>{
           {"for x in [1/3, 1]; x > 1/3", "1/3"},
           {"for x in [0, 1 - 1/3]; x < 2/3", "2/3"},
           {"for x in [0, 1]; assume 7 * x <= 1; 7 * x < 1", "1/7"},
           {"for x, y in [0, 9]; assume x + y == 1, x - y == 1/3; x <= 1/2", "2/3"},
           {"for x, y in [0, 9]; assume 3 * y == 1, x == y^2; x <= 0", "1/9"},
           {"for x in [0, 2]; assume x^2 == 1/9; x <= 1/4", "1/3"},
           {"for x, t in 1..50; assume t == 2 * x + 2; t <= 49", "24"}}) {
    const Instance saved =
        parse_instance(instance_text(refutation_of(text).instance.value())).value();
    BOOST_TEST(exact_numbers(saved, "x").at(0).str() == value, text);
  }
}

BOOST_AUTO_TEST_CASE(an_equation_of_vectors_is_solved) {
  for (const auto& [hypotheses, solution] : std::vector<std::pair<std::string, std::string>>{
           {"assume irreducible, sum(v) == 1, v @ P == v", "v == d"},
           {"for k in [0, 1]; assume unichain, v + k == r_pi + P @ v", "span(v - V) + k == J"},
           {"for g in (0, 0.9]; assume v == row_max(r + g * (P_sa @ v))",
            "v == V_opt_discounted(g)"}}) {
    const std::string start = "for v[state] in [-10, 10]; " + hypotheses + "; ";
    const Finding finding = searched(start + solution, 600).finding;
    BOOST_TEST(to_string(finding.verdict) == "holds", solution);
    BOOST_TEST(finding.searched.value().states.most > 1U);
    BOOST_TEST(counterexample_to(refutation_of(start + "span(v) <= 1/2")).state_count() <= 3U);
  }
}

BOOST_AUTO_TEST_CASE(trivial_instances_earn_no_holds) {
  for (const char* const text : {"assume states == 1; J <= 1", "assume span(r) == 0; span(V) <= 0",
                                 "for x in [0, 2]; assume x^2 == 2; x <= 1"})
    BOOST_TEST(verdict_on(text) == "inconclusive", text);
}

BOOST_AUTO_TEST_CASE(a_range_is_followed_as_far_as_numbers_go) {
  for (const char* const text : {"for x, y in (0, inf); x * y / (x + y) <= 1e40",
                                 "for x in (0, 1); ln(1 / x) <= 300", "for t in 1..inf; t <= 1e40"})
    BOOST_TEST(refutation_of(text).finding.exact);
  const Finding finding = searched("for x in [10, inf); ln(1 + 1 / x) < 1 / x + 1").finding;
  BOOST_TEST(to_string(finding.verdict) == "holds");
  expect_contains(to_string(finding.searched.value()), {"x from 10 to 1e+300"});
}

BOOST_AUTO_TEST_CASE(a_bounded_ratio_refutes_no_order) {
  for (const char* const text :
       {"for g in (0, 1); assume g < 0.999999; V_discounted(g) <= O(1)",
        "for x in [1e-30, 1]; 1 / x <= O(1)", "for T in [1, inf); min(T, 1e50) <= O(1)",
        "assume states <= 100; states <= O(1)"})
    BOOST_TEST(verdict_on(text) != "refuted", text);
  const Finding growing = refutation_of("for x in (0, 1]; 1 / x <= O(1)").finding;
  BOOST_TEST(!growing.exact);
  expect_contains(growing.note, {"evidence, and no proof"});
}

BOOST_AUTO_TEST_CASE(a_model_without_a_value_comes_with_what_excludes_it) {
  for (const auto& [text, hypothesis] : std::vector<std::pair<std::string, std::string>>{
           {"grad_J == d * pi * Adv", "assume unichain"},
           {"J <= 1; 0 * (J / span(r)) <= 1", "assume span(r) != 0"},
           {"diameter - diameter == 0", "assume communicating"},
           {"0 * hitting == 0", "assume irreducible"},
           {"sqrt(J - 1/2) <= 1", "assume J - 1 / 2 >= 0"},
           {"for g in [0, 1]; V_discounted(g) >= 0", "assume 0 <= g < 1"}}) {
    const WithoutValue lack = searched(text, 500).finding.without_value.value();
    BOOST_TEST(lack.hypothesis == hypothesis);
    BOOST_TEST(lack.instance->problem.model->state_count() <= 2U);
    BOOST_TEST(!searched(text + "; " + hypothesis, 500).finding.without_value, text);
  }
}

// A cycle of two states never mixes.
BOOST_AUTO_TEST_CASE(an_infinite_side_is_shown_beside_the_other) {
  const Finding finding =
      searched("assume irreducible, states == 2, trace(P) == 0; t_mix <= 100").finding;
  BOOST_TEST(to_string(finding.verdict) == "refuted");
  BOOST_TEST(std::isinf(finding.decisive.value().lhs));
  BOOST_TEST(finding.decisive.value().rhs == 100);
}

BOOST_AUTO_TEST_CASE(holds_says_what_was_searched_and_skipped) {
  const Searched searched_over = searched("kemeny >= 0", 20'000).finding.searched.value();
  BOOST_TEST(searched_over.skipped > 0U);
  expect_contains(to_string(searched_over), {"skipped as undefined"});
  const Searched everywhere = searched("hitting >= 0", 20'000).finding.searched.value();
  BOOST_TEST(everywhere.skipped == 0U);
  expect_contains(to_string(everywhere), {"1 to 12 states"});
  BOOST_TEST(verdict_on("assume states > 1000; J <= 0") == "not-applicable");
}

// span V ≤ span r × Kemeny's constant is tight. With one state, V_γ = r/(1 − γ).
BOOST_AUTO_TEST_CASE(an_order_gets_its_constant_or_its_family) {
  const Finding bounded = searched("assume unichain; 3 * span(V) <= O(kemeny)").finding;
  BOOST_TEST(to_string(bounded.verdict) == "holds");
  expect_contains(bounded.note, {"with constant 3,"});
  expect_contains(refutation_of("for gamma in (0, 1); V_discounted(gamma) <= O(1)").finding.note,
                  {"the distance of gamma from 1"});
  const Finding in_size = refutation_of("sum(recurrent) <= O(sqrt(actions))").finding;
  BOOST_TEST(in_size.families.at(0).at(0).parameter == "states");
  // The ratio rises as a power of the size for as far as families are grown, and then stays.
  BOOST_TEST(verdict_on("for m in [1, 1000]; min(states, m) / m <= O(1)", 30'000) == "holds");
}

BOOST_AUTO_TEST_CASE(a_counterexample_is_written_in_small_fractions) {
  const SearchResult result = refutation_of("assume unichain; C_tar >= (states - 1) / 2");
  expect_contains(counterexample_latex(result.instance.value(), result.finding),
                  {"with 2 states", R"({C}_{\mathrm{tar}} = 0)", "= 1/2"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
