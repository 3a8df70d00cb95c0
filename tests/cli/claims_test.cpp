#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "support/expect.hpp"
#include "support/paths.hpp"
#include "support/program.hpp"
#include "unichain/support/files.hpp"

namespace unichain::testing {
namespace {

int status_of(const Json& verdict) {
  return verdict == "refuted" ? 1 : verdict == "holds" || verdict == "proved" ? 0 : 4;
}

/// Its verdict is "refusal" for bad input.
Json finding_of(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"check", "--json"});
  const ProgramResult result = run_unichain(arguments);
  if (result.status == 2) return {{"verdict", "refusal"}};
  const Json checks = parse_json(result.out)["checks"];
  BOOST_TEST_REQUIRE(checks.size() == 1U);
  BOOST_TEST(result.status == status_of(checks[0]["verdict"]));
  return checks[0];
}

void expect_refusal(std::vector<std::string> arguments, std::string_view cause) {
  arguments.insert(arguments.begin(), "check");
  const ProgramResult result = run_unichain(arguments);
  BOOST_TEST(result.status == 2);
  expect_contains(result.err, {cause});
}

}  // namespace

BOOST_AUTO_TEST_SUITE(claims)

BOOST_AUTO_TEST_CASE(a_counterexample_is_saved_and_replayed) {
  const ScratchFolder scratch;
  const std::string file = scratch.write(
      "draft.claim",
      "\xEF\xBB\xBF# As Windows saves it.\r\nfor gamma in (0, 1)\r\nassume irreducible\r\n"
      "span(V_discounted(gamma, model2)) <= span(V(pi2))\r\n");
  const Json found = finding_of({"--claim", file, "--prove", "--out", scratch.path() / "out"});
  BOOST_TEST(found["id"] == "draft");
  BOOST_TEST(found["verdict"] == "refuted");
  BOOST_TEST(found["exact"] == true);
  BOOST_TEST(found["proved_states"].is_null());
  BOOST_TEST(read_text_file(found["latex_file"].get<std::string>()) ==
             found["latex"].get<std::string>());
  const Json again = finding_of({found["file"].get<std::string>()});
  BOOST_TEST(again["searched"]["tried"] == 1);
  BOOST_TEST(again["counterexample"] == found["counterexample"]);
}

BOOST_AUTO_TEST_CASE(claims_that_once_had_a_wrong_verdict_have_a_right_one) {
  const Json index = parse_json(read_text_file(source_path("tests/data/claims/index.json")));
  for (const Json& one : index["cases"]) {
    std::vector<std::string> arguments{"--claim",     one["claim"], "--set",
                                       "tries=20000", "--set",      "seconds=1e6"};
    for (const Json& flag : one.value("flags", Json::array())) arguments.push_back(flag);
    const Json verdict = finding_of(arguments)["verdict"];
    BOOST_TEST(std::count(one["verdicts"].begin(), one["verdicts"].end(), verdict) == 1,
               one["claim"] << " is " << verdict);
  }
  BOOST_TEST(finding_of({"--claim", source_path("tests/data/claims/nested.claim"), "--set",
                         "tries=100"})["verdict"] == "holds");
}

BOOST_AUTO_TEST_CASE(the_gravest_verdict_gives_the_status) {
  std::vector<std::string> words{"check", "--set", "tries=200"};
  for (const auto& [claim, status] :
       {std::pair("J <= 1", 0), {"assume J > 1; J <= 1", 4}, {"J <= 0", 1}}) {
    words.insert(words.end(), {"--claim", claim});
    const ProgramResult result = run_unichain(words);
    BOOST_TEST(result.status == status);
    expect_contains(result.out, {"holds", "Read as: For every model"});
  }
}

BOOST_AUTO_TEST_CASE(a_model_without_a_value_is_shown) {
  const Json found = finding_of({"--claim", "kemeny >= 0", "--set", "tries=500"});
  BOOST_TEST(found["without_value"]["hypothesis"] == "assume unichain");
  BOOST_TEST(found["without_value"]["instance"]["claim"] == "kemeny >= 0");
  expect_contains(found["statement"], {"kemeny >= 0"});
}

BOOST_AUTO_TEST_CASE(a_lemma_is_run_by_name) {
  for (const char* const flag : {"--claim", "--only"}) {
    const Json found = finding_of(
        {flag, "kemeny-least", "--prove", "--set", "tries=200", "--set", "prove_states=3"});
    BOOST_TEST(found["verdict"] == "proved");
    BOOST_TEST(found["proved_states"] == 3);
    BOOST_TEST(found["proved_actions"] == "any");
    BOOST_TEST(found["source"] == "Hunter 2006");
  }
}

// RiverSwim's largest mean reward is 3,000, and its optimum is 72900/109.
BOOST_AUTO_TEST_CASE(a_given_model_keeps_its_fractions_and_its_policy) {
  const Json scaled = finding_of({"riverswim", "--claim", "J_opt == 243/1090"});
  BOOST_TEST(scaled["verdict"] == "holds");
  expect_contains(scaled["note"], {"scaled to [0, 1]"});
  BOOST_TEST(finding_of({"riverswim", "--claim", "J <= J_opt / 2"})["verdict"] == "holds");
  BOOST_TEST(finding_of({"riverswim", "--claim", "J <= J_opt / 2", "--search"})["verdict"] ==
             "refuted");
}

BOOST_AUTO_TEST_CASE(settings_widen_the_search_and_fix_a_number) {
  const std::string small = "states <= 3";
  BOOST_TEST(finding_of({"--claim", small, "--set", "states=3", "--set", "tries=500"})["verdict"] ==
             "holds");
  BOOST_TEST(finding_of({"--claim", small, "--set", "states=4"})["verdict"] == "refuted");
  const std::string free = "for gamma in (0, 1); V_discounted(gamma) <= 2";
  BOOST_TEST(finding_of({"--claim", free, "--set", "gamma=1/2", "--set", "tries=500"})["verdict"] ==
             "holds");
  expect_refusal({"--claim", free, "--set", "gamma=2"}, "outside the claim's gamma in (0, 1)");
}

BOOST_AUTO_TEST_CASE(bad_input_names_its_place) {
  const ScratchFolder scratch;
  expect_refusal({"--claim", scratch.write("a.claim", "J <= 1\nJ <= (")},
                 "a.claim: line 2, column 7");
  expect_refusal({"--claim", "missing.claim"}, "missing.claim");
  expect_refusal({"--claim", "kemeny-lest"}, "no comparison, no file and no lemma");
  expect_refusal({"--prove"}, "--prove needs a --claim");
  expect_refusal({"ring", "--claim", "J <= 1", "--prove"}, "takes no MODEL");
  expect_refusal({"riverswim", "--claim", "J(c) <= 1"}, "names constraint 1, and the model has 0");
  const std::string instance =
      R"({"format": "instance/1", "claim": "J <= 1", "unknowns": {"policy": [1, 2]},
    "model": {"format": "cmdp/1", "states": 1, "actions": 1, "transitions": [[0, 0, 0, 1]], "reward": [[0]]}})";
  expect_refusal({scratch.write("b.json", instance)}, "unknowns.policy has 2 weights, but needs 1");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
