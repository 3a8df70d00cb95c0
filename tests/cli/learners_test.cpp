#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "support/expect.hpp"
#include "support/paths.hpp"
#include "support/program.hpp"

namespace unichain::testing {
namespace {

std::string learners_file(const std::string& name) {
  return source_path("tests/data/learners/" + name);
}

Json learned(const std::string& model, const std::string& learner, const std::string& steps,
             std::vector<std::string> more = {}) {
  more.insert(more.begin(), {"learn", model, "--learner", learner, "--steps", steps});
  return json_of(more);
}

double scaled_excess_in(const Json& result) {
  return result["summary"]["scaled_excess"]["value"].get<double>() / result["steps"].get<double>();
}

std::string last_policy_in(const std::filesystem::path& folder) {
  for (const auto& file : std::filesystem::directory_iterator(folder / "policies")) {
    if (file.path().string().ends_with("-last.json")) return file.path();
  }
  return "";
}

}  // namespace

BOOST_AUTO_TEST_SUITE(learners)

// The optima are HiGHS's.
BOOST_AUTO_TEST_CASE(the_suite_has_its_optima_and_the_explorer_learns_it) {
  const Json optima = read_json_file(learners_file("suite_optima.json"));
  for (const auto& item : optima.items()) {
    BOOST_TEST(json_of({"solve", "suite:name=" + item.key()})["optimal_reward"].get<double>() ==
                   item.value().get<double>(),
               boost::test_tools::tolerance(1e-7));
  }
  const ScratchFolder folder;
  const Json result = json_of({"sweep", "suite", "--seeds", "2", "--out", folder.path()});
  std::vector<double> excesses;
  for (const Json& cell : result["summaries"]) {
    excesses.push_back(cell["scaled_excess"]["value"].get<double>() / 1e6);
    if (cell["model"] == "sis" || cell["model"] == "sixarms") continue;
    BOOST_TEST_INFO(cell["model"]);
    BOOST_TEST(excesses.back() < 0.007);
  }
  std::ranges::sort(excesses);
  BOOST_TEST_REQUIRE(excesses.size() == 18);
  BOOST_TEST(result["overall"][0]["median"].get<double>() == (excesses[8] + excesses[9]) / 2,
             boost::test_tools::tolerance(1e-12));
  BOOST_TEST(result["overall"][0]["worst"].get<double>() == excesses[17]);
}

BOOST_AUTO_TEST_CASE(the_planning_baselines_explore) {
  for (const char* learner : {"uc-curl", "cmdp-psrl"}) {
    for (const std::string& model : {learners_file("corridor.csv"), std::string("river"),
                                     std::string("suite:name=forest10")}) {
      BOOST_TEST_INFO(learner << " on " << model);
      BOOST_TEST(scaled_excess_in(learned(model, learner, "1e6", {"--seeds", "2"})) < 0.01);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_large_model_is_planned_on_and_estimated) {
  BOOST_TEST(learned("garnet:states=3000", "cmdp-psrl", "300")["failures"].empty());
  const ScratchFolder folder;
  const std::string sweep = folder.write(
      "sweep.json",
      R"({"format": "sweep/1", "steps": 1e6, "models": "garnet:states=500", "learners": "cmdp-psrl"})");
  BOOST_TEST(json_of({"sweep", sweep, "--dry-run"})["estimated_seconds"].get<double>() > 0.1);
}

// A seed that settles for the safe action loses 0.43 a step.
BOOST_AUTO_TEST_CASE(no_baseline_gives_up_on_a_gamble) {
  for (const char* learner : {"ucrl2", "uc-curl", "pmevi", "finite-horizon", "clipped-vi",
                              "optimistic-q", "layered-q", "triple-qa", "pdpg"}) {
    BOOST_TEST_INFO(learner);
    BOOST_TEST(learned(learners_file("gamble.csv"), learner, "1e5",
                       {"--seeds", "32"})["summary"]["failed_share"] == 0);
  }
  BOOST_TEST(learned(learners_file("gamble.csv"), "ucrl2", "1e5",
                     {"--seeds", "128", "--set", "patience=0"})["summary"]["failed_share"] > 0);
}

BOOST_AUTO_TEST_CASE(penalties_that_the_optimum_avoids_set_no_scale_and_count_in_full) {
  for (const char* learner : {"explorer", "pdnac-warm", "pdnac-bi"}) {
    const Json run = learned(learners_file("two_penalties.json"), learner, "1e5")["runs"][0];
    const std::vector<double> shares = run["averaged_policy"][0];
    BOOST_TEST(shares[0] > 0.8);
    BOOST_CHECK_CLOSE(run["regret"].get<double>(),
                      1e5 * (0.5 * shares[1] + 1000001 * shares[2] + 100001 * shares[3]), 1e-7);
  }
  const Json warnings = learned(learners_file("penalty_1000.csv"), "pdnac-warm", "100")["warnings"];
  BOOST_TEST_REQUIRE(warnings.size() == 2);
  expect_contains(warnings.dump(), {"sees -6 in place of the penalties of reward"});
  // A rare prize is no penalty.
  for (const char* model : {"riverswim", "suite:name=sixarms", "queue"})
    BOOST_TEST(learned(model, "pdnac-warm", "100")["warnings"].empty());
}

BOOST_AUTO_TEST_CASE(a_run_that_ends_far_from_the_optimum_gets_advice) {
  expect_contains(
      run_unichain({"learn", "suite:name=sixarms", "--learner", "pdnac-warm", "--steps", "1e5"})
          .out,
      {"far from the optimum", "explorer"});
  BOOST_TEST(learned("ring", "explorer", "1e5")["advice"].empty());
  BOOST_TEST(learned("ring", "uniform", "1e5")["advice"].empty());
}

BOOST_AUTO_TEST_CASE(a_kept_theta_is_evaluated_and_starts_another_run) {
  const std::string model = "network:queues=2,capacity=5";
  for (const std::string policy : {"tabular", "log-linear", "neural"}) {
    BOOST_TEST_INFO_SCOPE(policy);
    const ScratchFolder folder;
    const Json run = learned(model, "pdnac-warm", "1e6",
                             {"--set", "policy=" + policy, "--out", folder.path()})["runs"][0];
    const std::string file = last_policy_in(folder.path());
    BOOST_TEST(read_json_file(file)["theta"] == run["theta"]);
    BOOST_TEST(json_of({"analyze", model, "--theta", file})["average_reward"].get<double>() ==
                   json_of({"analyze", model, "--policy", file})["average_reward"].get<double>(),
               boost::test_tools::tolerance(1e-12));
    const std::vector<std::string> start{"--set", "start_file=" + file, "--seeds", "4"};
    BOOST_TEST(learned(model, "fixed", "10", start)["runs"][0]["last_policy"] ==
               run["last_policy"]);
    BOOST_TEST(scaled_excess_in(learned(model, "pdnac-warm", "2e4", start)) <
               scaled_excess_in(learned(model, "pdnac-warm", "2e4",
                                        {"--set", "policy=" + policy, "--seeds", "4"})) /
                   2);
  }
}

BOOST_AUTO_TEST_CASE(a_theta_from_a_simulator_is_kept_with_its_class) {
  const ScratchFolder folder;
  learned("large-network", "pdnac-warm", "1e3",
          {"--set", "delta=0.33", "--set", "policy_size=2", "--out", folder.path()});
  const std::string start = "start_file=" + last_policy_in(folder.path());
  BOOST_TEST(learned("large-network", "fixed", "10", {"--set", start})["settings"]["policy_size"] ==
             2);
  const auto refusal = [&](const std::string& model, const std::string& setting) {
    return run_unichain({"learn", model, "--learner", "fixed", "--steps", "10", "--set", start,
                         "--set", setting})
        .err;
  };
  expect_contains(refusal("large-network", "policy_size=3"), {"learned with policy_size=2"});
  expect_contains(refusal("ring", "policy_size=2"), {"actions, and here there are 2"});
}

BOOST_AUTO_TEST_CASE(features_of_state_and_action_come_from_a_file) {
  const ScratchFolder folder;
  const std::string features = "policy_file=" + folder.write("phi.csv", "0\n1\n0\n1\n0\n").string();
  const std::vector<std::string> pairs{"--set", "policy=pairs",    "--set", features,
                                       "--set", "window=6",        "--set", "epoch_length=2000",
                                       "--set", "primal_step=0.27"};
  const Json result = learned(learners_file("corridor.csv"), "pd-exp2", "1e6", pairs);
  BOOST_TEST(result["runs"][0]["theta"].size() == 1);
  BOOST_TEST(result["runs"][0]["last_policy"][0][1].get<double>() > 0.9);
  expect_contains(
      run_unichain({"learn", "ring", "--steps", "10", "--set", "policy=pairs", "--set", features})
          .err,
      {"5 rows of features"});
}

BOOST_AUTO_TEST_CASE(shared_parameters_have_the_same_bits_without_fused_multiply_adds) {
  for (const char* learner : {"pdnac-bi", "pdnac-warm"}) {
    for (const char* policy : {"policy=log-linear", "policy=neural"}) {
      // The C library then takes the code that it has for older processors.
      const auto theta = [&](const std::string& features) {
        return parse_json(
            run_program({"env", "GLIBC_TUNABLES=glibc.cpu.hwcaps=" + features,
                         build_path("unichain"), "learn", "garnet:states=200", "--learner", learner,
                         "--set", policy, "--steps", "2e5", "--set", "critic=fourier", "--set",
                         "critic_size=30", "--seeds", "1", "--json"})
                .out)["runs"][0]["theta"];
      };
      BOOST_TEST(theta("").size() >= 16U);
      BOOST_TEST(theta("") == theta("-AVX2,-FMA,-FMA4"));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
