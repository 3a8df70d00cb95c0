#include <string>
#include <vector>

#include "support/expect.hpp"
#include "support/models.hpp"
#include "support/paths.hpp"
#include "support/program.hpp"
#include "unichain/support/json.hpp"
#include "unichain/support/text.hpp"

namespace unichain::testing {
namespace {

void expect_keys(const Json& object, std::string_view keys) {
  for (const std::string& key : split(keys, ' '))
    BOOST_CHECK_MESSAGE(object.contains(key), "no " << key);
}

void expect_exit(int status, const std::vector<std::string>& arguments,
                 std::initializer_list<std::string_view> parts) {
  const ProgramResult result = run_unichain(arguments);
  BOOST_TEST_INFO(join(arguments, " "));
  BOOST_TEST(result.status == status);
  BOOST_TEST(result.out.empty());
  expect_contains(result.err, parts);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(commands)

BOOST_AUTO_TEST_CASE(json_has_the_promised_keys) {
  const ScratchFolder scratch;
  const std::string pump = scratch.write("pump.json", kPump);
  const Json solved = json_of({"solve", pump});
  expect_keys(solved,
              "optimal_reward policy attained constraints slater_margin duality_gap solve_seconds");
  expect_keys(solved["constraints"][0], "name value multiplier");
  BOOST_CHECK_CLOSE(solved["constraints"][0]["multiplier"].get<double>(), 2, 1e-9);

  const Json analyzed = json_of({"analyze", pump, "--critic", "--sup"});
  expect_keys(analyzed,
              "average_reward constraints recurrent_classes recurrent_states c_hit stationary "
              "period c_tar");
  expect_keys(analyzed["constraints"][0], "name value met");

  const Json learned = json_of({"learn", pump, "--steps", "1e3", "--seeds", "2", "--seed", "7"});
  expect_keys(learned, "optimal_reward steps settings runs");
  expect_keys(learned["runs"][0], "seed regret violation");
  BOOST_TEST(learned["runs"][1]["seed"] == 8);

  expect_keys(json_of({"check", pump, "--only", "lemma-3"})["checks"][0],
              "id form verdict model lhs rhs");
  expect_keys(json_of({"list"}), "models learners checks");
}

BOOST_AUTO_TEST_CASE(bad_input_exits_2_and_names_the_cause) {
  const ScratchFolder scratch;
  expect_exit(2, {"solve", "rign"}, {"rign", "ring"});
  expect_exit(2, {"solve", "garnet:sates=3"}, {"sates"});
  expect_exit(2, {"solve", "ring", "--frobnicate"}, {"--frobnicate"});
  expect_exit(2, {"solve", scratch.write("cut.json", kPump.substr(0, 90))}, {"cut.json", "line"});
  expect_exit(2, {"solve", source_path("tests/data/cases/row_sum_0999.json")},
              {"0.999", "--normalize"});
  expect_exit(2, {"slove", "ring"}, {"slove", "solve"});
  expect_exit(2, {"solve"}, {"MODEL"});
  expect_exit(2, {"solve", "ring", "queue"}, {"queue", "not expected"});
  expect_exit(2, {"solve", "ring", "--within"}, {"--within", "no value"});
  expect_exit(2, {"solve", "ring", "--within", "-1"}, {"-1", "positive"});
  expect_exit(2, {"solve", "ring", "--per=a", "--per", "b"}, {"--per", "more than once"});
  expect_exit(2, {"solve", "--", "--exact"}, {"unknown model", "--exact"});
  expect_exit(2, {"sweep", "suite", "--seed", "3"}, {"--seed", "not expected"});
  expect_exit(2, {"learn", "ring"}, {"--steps"});
  expect_exit(2, {"learn", "ring", "--steps", "1.5"}, {"--steps", "1.5"});
  expect_exit(2, {"learn", "ring", "--steps", "10", "--set", "primal_step=nan"}, {"primal_step"});
  expect_exit(2, {"learn", "ring", "--steps", "10", "--learner", "ppo"}, {"ppo", "pdnac-bi"});
  expect_exit(2, {"check", "--set", "nonesuch=1"}, {"nonesuch"});
}

BOOST_AUTO_TEST_CASE(infeasible_constraints_exit_3_with_the_reachable_range) {
  const ScratchFolder scratch;
  const std::string pump = scratch.write("pump.csv", kPumpCsv);
  expect_exit(3, {"solve", pump, "--constraint", "power>=0.5"}, {"power", "0.333333"});
  expect_exit(3, {"learn", pump, "--constraint", "power>=0.5", "--steps", "10"}, {"power"});
}

BOOST_AUTO_TEST_CASE(every_command_has_examples) {
  for (const char* command :
       {"solve", "analyze", "learn", "check", "sweep", "plot", "reproduce", "convert", "list"})
    expect_contains(run_unichain({command, "--help"}).out, {"Examples:"});
  expect_contains(run_unichain({"--version"}).out, {"unichain "});
}

BOOST_AUTO_TEST_CASE(an_ordinary_model_meets_at_least_eight_repairs) {
  int held = 0;
  const Json checked = json_of({"check", "garnet:states=8,seed=4", "--form", "repaired"});
  for (const Json& finding : checked["checks"]) held += finding["verdict"] == "holds" ? 1 : 0;
  BOOST_TEST(held >= 8);
}

BOOST_AUTO_TEST_CASE(a_missing_gnuplot_is_an_error_and_the_results_are_kept) {
  const ScratchFolder scratch;
  const ProgramResult result =
      run_program({"env", "PATH=" + scratch.path().string(), build_path("unichain"), "learn",
                   "ring", "--steps", "100", "--out", scratch / "out", "--plot"});
  BOOST_TEST(result.status == 1);
  expect_contains(result.err, {"needs gnuplot", "conda install", "unichain plot"});
  BOOST_TEST(!json_of({"plot", scratch / "out"})["figures"].empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
