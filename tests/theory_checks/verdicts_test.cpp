#include <cmath>
#include <set>
#include <string>

#include "suite_helpers.hpp"
#include "support/expect.hpp"
#include "unichain/engine/check.hpp"
#include "unichain/engine/search.hpp"
#include "unichain/model/catalogue.hpp"
#include "unichain/paper/checks.hpp"
#include "unichain/paper/suite.hpp"

namespace unichain::testing {
namespace {

void expect_refuted(const std::string& id, const std::string& instance, double lhs, double rhs) {
  BOOST_TEST_CONTEXT(id) {
    const Finding printed = judged(id, Form::printed, suite_instance(instance));
    BOOST_TEST(to_string(printed.verdict) == "refuted");
    BOOST_CHECK_SMALL(printed.decisive.value().lhs - lhs, 1e-9);
    BOOST_CHECK_SMALL(printed.decisive.value().rhs - rhs, 1e-9);
    BOOST_TEST(to_string(judged(id, Form::repaired, suite_instance(instance)).verdict) == "holds");
  }
}

/// Whether the check holds, and is refuted once that is written in place of the old text of a rule.
bool catches(const std::string& id, Form form, const std::string& file, const std::string& old,
             const std::string& fault) {
  const Instance instance{"garnet", make_model("garnet:states=5,actions=2,branching=2,budget=0.6")};
  return judged(id, form, instance).verdict == Verdict::holds &&
         judged(id, form, instance, with_edit(file, old, fault)).verdict == Verdict::refuted;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(verdicts)

BOOST_AUTO_TEST_CASE(the_small_counterexamples_have_their_closed_forms) {
  // Over θ ± 0.05, with two rows that move: C ≤ 6 e^0.2 and G1 ≤ 1/2 + 0.05/4.
  expect_refuted("lemma-25", "heads-2", 10, (1 + 12 * std::exp(0.2)) * 0.5125);
  // Each of 32 terms is 1/2, and C_tar is 1/2.
  expect_refuted("eq-53", "cycle", 16, 0.5);
  expect_refuted("eq-147", "iid", 32 * (10 + 0x1p-10), 16);
  expect_refuted("lemma-14", "line-3", 4, 3.5);
  expect_refuted("lemma-13", "cycle", 0.75, 0.5);
  expect_refuted("lemma-23", "skewed-bandit", 1.5, 1);
  expect_refuted("eq-160", "line-2", 1, std::pow(2, -0.25));
}

BOOST_AUTO_TEST_CASE(every_case_of_the_suite_has_its_pinned_verdict_and_every_repair_holds) {
  std::set<std::string> covered;
  for (const SuiteCase& one : builtin_suite()) {
    for (const auto& pin : one.pinned) {
      BOOST_TEST_CONTEXT(pin.first << " on " << one.instance.name) {
        covered.insert(pin.first);
        const Finding printed = judged(pin.first, Form::printed, one.instance);
        BOOST_TEST(to_string(printed.verdict) == to_string(pin.second));
        // Only the checker refutes, unless it is a rate that fails.
        if (pin.second == Verdict::refuted && !printed.is_assumption)
          BOOST_TEST((printed.exact || printed.decisive.value().kind == Comparison::Kind::order));
        BOOST_TEST(printed.flaw.has_value() ==
                   (pin.second == Verdict::refuted && !pin.first.starts_with("assumption-")));
        if (find_check(paper_checks(), pin.first).value.repaired)
          BOOST_TEST(to_string(judged(pin.first, Form::repaired, one.instance).verdict) == "holds");
      }
    }
  }
  BOOST_TEST(covered.size() == paper_checks().entries().size());
}

BOOST_AUTO_TEST_CASE(a_restatement_is_found_under_its_own_number) {
  for (const char* id : {"lemma-15", "lemma-16", "lemma-26", "theorem-22"})
    BOOST_TEST(find_check(paper_checks(), id).name == id);
  expect_error([] { find_check(paper_checks(), "lemma-99"); }, {"lemma-99", "lemma-25"});
}

BOOST_AUTO_TEST_CASE(a_failed_hypothesis_or_a_high_cost_is_named_and_refutes_nothing) {
  const Finding split = judged("lemma-25", Form::printed, suite_instance("two-classes"));
  BOOST_TEST(to_string(split.verdict) == "not-applicable");
  expect_contains(split.note, {"Assumption 1"});
  const Finding dear =
      judged("theorem-20", Form::repaired, {"big", make_model("garnet:states=200")});
  BOOST_TEST(to_string(dear.verdict) == "skipped");
  expect_contains(dear.note, {"--force"});
}

BOOST_AUTO_TEST_CASE(lemma_3_catches_a_wrong_mlmc_weight_and_a_wrong_law_of_levels) {
  BOOST_TEST(catches("lemma-3", Form::repaired, "paper-mlmc", "2^q * (avg(h, 2^q)",
                     "2^q * if(q == 1, 2, 1) * (avg(h, 2^q)"));
  BOOST_TEST(catches("lemma-3", Form::repaired, "paper-mlmc", "geometric(1/2)", "geometric(2/3)"));
}

BOOST_AUTO_TEST_CASE(lemma_18_catches_a_wrong_sign_in_the_td_error_and_a_transposed_a) {
  BOOST_TEST(
      catches("lemma-18", Form::printed, "paper-critic", "phi[s] - phi[s'])", "phi[s] + phi[s'])"));
  BOOST_TEST(catches("lemma-18", Form::printed, "paper-critic",
                     "[[c_gamma, 0], [phi[s], outer(phi[s], phi[s] - phi[s'])]]",
                     "transpose([[c_gamma, 0], [phi[s], outer(phi[s], phi[s] - phi[s'])]])"));
}

BOOST_AUTO_TEST_CASE(search_refutes_from_random_starts_and_its_file_replays) {
  for (const char* id : {"lemma-14", "lemma-25", "eq-160"}) {
    BOOST_TEST_CONTEXT(id) {
      const SearchResult found =
          search(find_check(paper_checks(), id), Form::printed, {.seed = 5, .seconds = 1e6});
      BOOST_TEST(to_string(found.finding.verdict) == "refuted");
      const Instance saved = parse_instance(instance_text(found.instance.value())).value();
      BOOST_TEST(to_string(judged(id, Form::printed, saved).verdict) == "refuted");
      BOOST_TEST(to_string(judged(id, Form::repaired, saved).verdict) == "holds");
    }
  }
}

// The repaired eq. 16 is an identity, so any refutation of it is rounding.
BOOST_AUTO_TEST_CASE(nearly_equal_features_do_not_refute_an_identity) {
  Instance instance = suite_instance("bandit");
  instance.problem.constraints[0].bound = -0.5;
  for (double gap = 0.3; gap > 1e-7; gap /= 3) {
    instance.choice_features = {{-1}, {gap - 1}};
    instance.theta = {{0.7}};
    BOOST_TEST(to_string(judged("eq-16", Form::repaired, instance).verdict) != "refuted");
    BOOST_TEST(to_string(judged("eq-16", Form::printed, instance).verdict) == "refuted");
  }
}

BOOST_AUTO_TEST_CASE(search_reports_the_tightest_instance_when_nothing_breaks) {
  const SearchResult found =
      search(find_check(paper_checks(), "lemma-11"), Form::printed, {.tries = 300, .seconds = 1e6});
  BOOST_TEST(to_string(found.finding.verdict) == "holds");
  BOOST_TEST(found.tried >= 300U);
  BOOST_TEST(found.instance.has_value());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
