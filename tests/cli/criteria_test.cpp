#include <cmath>
#include <string>
#include <vector>

#include "support/expect.hpp"
#include "support/paths.hpp"
#include "support/program.hpp"

namespace unichain::testing {
namespace {

/// One state. With a chance p of `quick`, the reward is 5 − 3p, the time 10 − 9p, and p of the 1 +
/// p arrivals are lost.
std::string semi_markov() { return source_path("tests/data/language/semi_markov.csv"); }

void expect_failure(const std::vector<std::string>& arguments, int status, std::string_view cause) {
  const ProgramResult result = run_unichain(arguments);
  BOOST_TEST(result.status == status);
  expect_contains(result.err, {cause});
}

/// It breaks at the rate 2, and is mended at the rate 6.
constexpr std::string_view kMachine = "from,to,rate,working\nup,down,2,1\ndown,up,6,0\n";

}  // namespace

BOOST_AUTO_TEST_SUITE(criteria)

BOOST_AUTO_TEST_CASE(every_flag_takes_the_same_functions) {
  BOOST_CHECK_CLOSE_FRACTION(
      json_of({"solve", semi_markov(), "--reward", "sqrt(reward)"})["optimal_reward"].get<double>(),
      std::sqrt(5.0), 1e-15);
  expect_failure({"solve", semi_markov(), "--reward", "sqrt(reward)", "--exact"}, 2,
                 "no exact answer");
  BOOST_TEST(json_of({"solve", semi_markov(), "--reward", "reward*(reward==2)",
                      "--exact"})["optimal_reward_exact"] == "2");
  BOOST_TEST(json_of({"learn", "ring", "--steps", "1000", "--set",
                      "H=min(2,3,4)"})["settings"]["inner_steps"] == 2);
  BOOST_TEST(json_of({"solve", "garnet:states=max(2,7),actions=2"})["policy"].size() == 7U);
  const ScratchFolder folder;
  const std::string file = folder.write(
      "m.nm",
      "const a; const b; module m [] true -> true; endmodule rewards true : a/b; endrewards");
  BOOST_TEST(json_of({"solve", file, "--const", "a=min(2,3),b=sqrt(49)",
                      "--exact"})["optimal_reward_exact"] == "2/7");
}

// At lost/arrivals = b, p = b/(1 − b) and the optimum is (5 − 8b)/(10 − 19b).
BOOST_AUTO_TEST_CASE(a_ratio_has_its_multiplier_and_a_curved_frontier) {
  const Json solved = json_of({"solve", semi_markov(), "--reward", "reward/time", "--constraint",
                               "lost/arrivals<=1/4", "--exact", "--frontier", "lost/arrivals"});
  BOOST_TEST(solved["optimal_reward_exact"] == "4/7");
  BOOST_TEST(solved["constraints"][0]["value_exact"] == "1/4");
  BOOST_TEST(solved["constraints"][0]["multiplier_exact"] == "80/147");
  BOOST_TEST(solved["objective"] == "reward/time");
  BOOST_TEST(solved["frontier_is_curved"] == true);
  BOOST_TEST(solved["frontier"].size() > 20U);
  for (const Json& point : solved["frontier"]) {
    const double bound = point["bound"];
    BOOST_CHECK_CLOSE_FRACTION(point["optimal_reward"].get<double>(),
                               (5 - 8 * bound) / (10 - 19 * bound), 1e-9);
  }
  const Json per_time = json_of(
      {"solve", semi_markov(), "--per", "time", "--constraint", "lost<=0.5", "--frontier", "lost"});
  std::vector<double> corners;
  for (const Json& corner : per_time["frontier"])
    corners.insert(corners.end(),
                   {corner["bound"].get<double>(), corner["optimal_reward"].get<double>()});
  BOOST_TEST(corners == (std::vector<double>{0, 0.5, 1, 2}), boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(a_ratio_that_has_no_optimum_is_explained) {
  const ScratchFolder scratch;
  const std::string model = scratch.write("loop.csv",
                                          "state,action,next_state,prob,reward,episodes,lost,"
                                          "never\n0,stay,0,1,1,0,0,0\n0,end,0,1,0,1,1,0\n");
  expect_failure({"solve", model, "--per", "episodes"}, 2, "the ratio is unbounded");
  expect_failure({"solve", model, "--per", "never"}, 3, "average of 0 under every policy");
  expect_failure({"solve", model, "--constraint", "lost/episodes<=2"}, 2,
                 "no policy attains the optimum");
  expect_failure({"solve", model, "--constraint", "lost/episodes<=0.5"}, 3,
                 "that meets the bounds");
  expect_failure({"solve", model, "--per", "lost-1"}, 2, "must not be negative");
  expect_failure({"solve", model, "--reward", "1-lost/episodes"}, 2,
                 "must be the whole expression");
  // Both actions are optimal, and only one gives the ratio a value.
  const Json tied =
      json_of({"solve", model, "--reward", "never", "--constraint", "lost/episodes<=2"});
  BOOST_TEST(tied["constraints"][0]["value"] == 1);
}

BOOST_AUTO_TEST_CASE(several_classes_make_a_ratio_ambiguous) {
  const ScratchFolder scratch;
  const Json solved = json_of(
      {"solve",
       scratch.write("fork.csv",
                     "from,to,prob,reward,time\n0,1,.5,0,1\n0,2,.5,0,1\n1,1,1,1,1\n2,2,1,1,3\n"),
       "--per", "time"});
  BOOST_TEST(solved["optimal_reward"] == 0.5);
  expect_contains(solved["warnings"][0], {"ambiguous"});
}

BOOST_AUTO_TEST_CASE(a_signals_exact_name_wins) {
  const ScratchFolder scratch;
  const std::string model = scratch.write(
      "old.csv", "idstatefrom,idstateto,probability,a,b,a/b,rate,action\n0,0,1,6,3,5,7,0.1\n");
  for (const auto& [reward, value] :
       {std::pair("a/b", "5"), {"a / b", "2"}, {"rate", "7"}, {"3*action-\"a/b\"", "-47/10"}})
    BOOST_TEST(json_of({"solve", model, "--reward", reward, "--exact"})["optimal_reward_exact"] ==
               value);
}

// V(up) − V(down) = 1/(2 + 6). With the discount e^−β, V(up) = (β + 6)/(β(β + 8)).
BOOST_AUTO_TEST_CASE(times_are_in_the_models_unit) {
  const ScratchFolder scratch;
  const std::string model = scratch.write("machine.csv", kMachine);
  const Json analyzed = json_of({"analyze", model, "--exact", "--quantity", "hitting"});
  BOOST_TEST(analyzed["average_reward_exact"] == "3/4");
  BOOST_TEST(analyzed["c_tar"] == 0.125);
  BOOST_TEST(analyzed["quantities"]["V"]["exact"][0] == parse_json(R"(["1/32", "-3/32"])"));
  BOOST_TEST(analyzed["quantities"]["hitting"]["exact"][0][1] == "1/2");
  BOOST_TEST(analyzed["signals"] == parse_json(R"([{"name": "working", "average": 0.75}])"));
  const double beta = std::log(2);
  BOOST_CHECK_CLOSE_FRACTION(
      json_of({"solve", model, "--discount", "0.5"})["optimal_reward"].get<double>(),
      (beta + 6) / (beta * (beta + 8)), 1e-12);
}

BOOST_AUTO_TEST_CASE(cmdp_keeps_a_ratio_and_a_discount) {
  const ScratchFolder scratch;
  const std::string copy = scratch / "copy.json";
  json_of({"convert", semi_markov(), copy, "--reward", "reward/time", "--constraint",
           "lost/arrivals<=0.25", "--discount", "0.5"});
  const Json solved = json_of({"solve", copy, "--exact"});
  BOOST_TEST(solved["optimal_reward_exact"] == "4/7");
  BOOST_TEST(solved["objective"] == "reward/time");
  BOOST_TEST(solved["discount"] == 0.5);
  expect_failure({"convert", copy, scratch / "copy.csv"}, 2, "cannot take a discount");
}

BOOST_AUTO_TEST_CASE(a_policy_may_be_rows_of_states_and_actions) {
  const ScratchFolder scratch;
  const auto ratio_under = [&](std::string_view rows) {
    return json_of({"analyze", semi_markov(), "--per", "time", "--exact", "--policy",
                    scratch.write("policy.csv", rows)})["average_reward_exact"];
  };
  BOOST_TEST(ratio_under("state,action\n0,slow\n") == "1/2");
  BOOST_TEST(ratio_under("Action;State;Prob\nquick;0;1/3\nslow;0;2/3\n") == "4/7");
  expect_failure(
      {"analyze", semi_markov(), "--policy", scratch.write("policy.csv", "state,action\n0,fast\n")},
      2, "line 2: the model has no action \"fast\"");
}

// `quick` has no regret, and each `slow` has 2·10 − 5.
BOOST_AUTO_TEST_CASE(regret_for_a_ratio) {
  const auto run_of = [](const char* learner) {
    return json_of({"learn", semi_markov(), "--per", "time", "--steps", "1e5", "--learner",
                    learner})["runs"][0];
  };
  BOOST_TEST(run_of("optimal")["regret"] == 0);
  const Json uniform = run_of("uniform");
  const double slow = uniform["regret"].get<double>() / 15;
  BOOST_TEST(std::abs(slow - 5e4) < 4 * std::sqrt(1e5 / 4));
  BOOST_CHECK_CLOSE_FRACTION(uniform["average_reward"].get<double>(),
                             (2e5 + 3 * slow) / (1e5 + 9 * slow), 1e-12);
  // A learner of the average reward would take `slow`.
  for (const char* learner : {"pdnac-warm", "explorer", "cmdp-psrl", "uc-curl", "finite-horizon",
                              "clipped-vi", "ucrl2", "pmevi", "optimistic-q"}) {
    BOOST_TEST_INFO(learner);
    BOOST_TEST(run_of(learner)["regret"].get<double>() < uniform["regret"].get<double>() / 10);
  }
  BOOST_TEST(run_of("pdnac-bi")["regret"] < uniform["regret"]);
}

BOOST_AUTO_TEST_CASE(a_sweep_takes_a_list_for_a_constant) {
  const ScratchFolder scratch;
  scratch.write(
      "count.pm",
      "dtmc const N; module m x : [0..N]; [] true -> (x' = mod(x + 1, N + 1)); endmodule");
  const Json swept = json_of(
      {"sweep",
       scratch.write("sweep.json", R"({"format": "sweep/1", "steps": 12, "learners": "uniform",
      "models": {"model": "count.pm", "const": {"N": [2, 3]}, "reward": "x"}})"),
       "--out", scratch / "out"});
  BOOST_TEST(swept["runs"][0]["average_reward"] == 1);
  BOOST_TEST(swept["runs"][1]["average_reward"] == 1.5);
  BOOST_TEST(swept["runs"][1]["model"] == "count N=3 x");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
