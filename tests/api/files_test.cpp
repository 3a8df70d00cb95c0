#include "unichain/support/files.hpp"

#include <map>
#include <string>

#include "support/expect.hpp"
#include "support/models.hpp"
#include "support/paths.hpp"
#include "unichain/api/analyze.hpp"
#include "unichain/api/convert.hpp"
#include "unichain/api/solve.hpp"
#include "unichain/support/json.hpp"
#include "unichain/support/process.hpp"

namespace unichain::testing {
namespace {

double optimum_of(const api::ModelRequest& model) {
  return api::solve({model}).solution.optimal_reward;
}

ProblemOptions options_from(const std::vector<std::string>& flags) {
  ProblemOptions options;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    if (flags[i] == "--minimize") {
      options.minimize = true;
    } else if (flags[i] == "--reward") {
      options.reward = flags.at(++i);
    } else if (flags[i] == "--initial") {
      options.initial = flags.at(++i);
    } else {
      BOOST_TEST(flags[i] == "--constraint");
      options.constraints.push_back(flags.at(++i));
    }
  }
  return options;
}

std::vector<api::ModelRequest> models_to_convert() {
  return {{"queue"},
          {"ring", {.minimize = true}},
          {"riverswim"},
          {"grid"},
          {source_path("tests/data/cases/state_dependent_actions.json")},
          {source_path("tests/data/cases/multichain_initial.json"), {.initial = "1"}}};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(files)

BOOST_AUTO_TEST_CASE(every_writer_reads_back_to_the_same_optimum) {
  for (const api::ModelRequest& model : models_to_convert()) {
    for (const char* name : {"m.json", "m.csv", "m.tra", "m.drn"}) {
      const ScratchFolder scratch;
      const api::ConvertResult written = api::convert({model, scratch / name});
      BOOST_TEST_INFO(model.model << " as " << name);
      BOOST_CHECK_CLOSE(optimum_of({scratch / name, options_from(written.flags)}),
                        optimum_of(model), 1e-9);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_writer_warns_of_what_it_cannot_hold) {
  const ScratchFolder scratch;
  Problem problem = parse_cmdp(kPump);
  const auto to_csv = [&] { return api::convert({{.problem = problem}, scratch / "m.csv"}); };
  expect_contains(join(to_csv().warnings), {"bound"});
  problem.initial = {0.5, 0.5};
  expect_error(to_csv, {"a start in several states"});
  BOOST_TEST(api::convert({{.problem = problem}, scratch / "m.json"}).warnings.empty());
  BOOST_TEST(read_problem(scratch / "m.json").problem.initial == problem.initial);
}

BOOST_AUTO_TEST_CASE(glpsol_solves_the_written_lp_to_the_same_optimum) {
  for (const api::ModelRequest& model : models_to_convert()) {
    const ScratchFolder scratch;
    api::convert({model, scratch / "m.lp"});
    BOOST_TEST(run_program({"glpsol", "--lp", "m.lp", "-w", "answer"}, scratch.path()).status == 0);
    const std::string answer = read_text_file(scratch / "answer");
    const std::string line = split(answer.substr(answer.find("\ns bas") + 1), '\n').front();
    BOOST_TEST_INFO(model.model);
    BOOST_CHECK_CLOSE(parse_real(split(line, ' ').back()).value(), optimum_of(model), 1e-5);
  }
}

BOOST_AUTO_TEST_CASE(the_policy_of_solve_is_a_policy_for_analyze) {
  const ScratchFolder scratch;
  const api::ModelRequest pump{scratch.write("pump.json", kPump)};
  const api::AnalyzeResult analysis = api::analyze(
      {.model = pump, .policy = scratch.write("best.json", to_json(api::solve({pump})))});
  BOOST_CHECK_CLOSE(analysis.averages[0], 0.4, 1e-9);
  BOOST_CHECK_CLOSE(analysis.averages[1], 0.2, 1e-9);
}

BOOST_AUTO_TEST_CASE(other_peoples_files_give_their_listed_answers,
                     *boost::unit_test::label("optional") *
                         needs(std::filesystem::exists(public_path("index.json")),
                               "../shared/public")) {
  const std::filesystem::path index = public_path("index.json");
  const std::map<std::string, std::string> rewards{{"prism/dice.exact.tra", "state:12"},
                                                   {"storm/crowds-5-5.drn", "observe0Greater1"}};
  const Json listing = read_json_file(index);
  for (const Json& entry : listing["models"]) {
    const std::string file = entry["files"][0]["file"];
    api::ModelRequest model{index.parent_path() / file};
    if (rewards.contains(file)) model.options.reward = rewards.at(file);
    BOOST_TEST_CONTEXT(file) {
      if (entry.contains("optimal_reward") && !entry["optimal_reward"].is_null()) {
        BOOST_CHECK_SMALL(optimum_of(model) - entry["optimal_reward"].get<double>(), 1e-9);
      } else if (file == "prism/mdp-deadlocks.tra") {
        expect_contains(join(api::solve({model}).warnings), {"deadlock"});
      } else if (file == "prism/poll2.tra" || file == "storm/cluster2.drn") {
        BOOST_TEST(api::solve({model}).problem.model->steps_per_time().has_value());
      } else {
        expect_error([&] { optimum_of(model); }, {file});
      }
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
