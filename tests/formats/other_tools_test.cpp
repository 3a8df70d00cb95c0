#include <string>
#include <utility>
#include <vector>

#include "readers.hpp"
#include "support/expect.hpp"
#include "support/paths.hpp"
#include "unichain/support/files.hpp"

namespace unichain::testing {
namespace {

using Files = std::vector<std::pair<std::string, std::string>>;

/// The first is the main file.
Problem problem_in(const Files& files, const ProblemOptions& options = {}) {
  const ScratchFolder folder;
  for (const auto& [name, text] : files) folder.write(name, text);
  return read_problem(folder / files[0].first, options).problem;
}

Problem in_language(const std::string& text, const ProblemOptions& options = {}) {
  return problem_in({{"a.prism", text}}, options);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(other_tools)

BOOST_AUTO_TEST_CASE(states_and_actions_have_the_languages_names) {
  const Problem problem = in_language(
      "mdp module a x : [1..2] init 2; [go] true -> (x'=1); [go] x=2 -> true; [] x=1 -> (x'=2); "
      "endmodule "
      "module b on : bool; [go] true -> (on'=true); endmodule",
      {.reward = "on ? x/4 : -1"});
  const Model& model = *problem.model;
  BOOST_TEST(join(model.state_labels().names, " ") == "x=1,on=true x=2,on=false x=2,on=true");
  BOOST_TEST(join(model.action_labels().names, " ") == "go go#2 a.1");
  BOOST_TEST(model.coordinates(1)[0] == 2);
  BOOST_TEST(problem.initial == std::vector<double>({0, 1, 0}));
  BOOST_TEST(problem.objective.values == std::vector<double>({0.25, 0.25, -1, -1, 0.5, 0.5}));
}

BOOST_AUTO_TEST_CASE(a_chance_that_cancels_is_no_edge) {
  const Problem problem = in_language(
      "dtmc const double p; module m x : [0..2]; [] true -> p:(x'=0) + 0.1:(x'=1) + "
      "1-p-0.1:(x'=9); endmodule",
      {.constants = {{"p", "0.9"}}});
  BOOST_TEST(problem.model->state_count() == 2U);
}

BOOST_AUTO_TEST_CASE(a_wrong_file_is_refused_at_its_place) {
  const std::string module = "module m x : [0..1]; [] true -> true; endmodule\n";
  const Files faults{
      {"pta\n" + module, "line 1, column 1: \"pta\" is not supported"},
      {module + "system n endsystem", "line 2, column 8: \"n\" is no module"},
      {"module m t : clock; endmodule", "\"clock\" is not supported"},
      {"module m x : [0..1]; [] true -> [0.4,1] : true; endmodule", "interval models"},
      {"module m x : [0..1]\n endmodule", "line 2, column 2: expected \";\""},
      {"module m x : [0..1]; [] x -> true; endmodule", "column 25: this is a number, where true"},
      {"module m x : [0..1]; [] y=1 -> true; endmodule", "unknown name \"y\""},
      {"module m x : [0..1]; [] true -> (x'=1/2); endmodule",
       "would become 0.5, which is not whole"},
      {"ctmc module m x : [0..1]; [] true -> x-1 : true; endmodule",
       "in the state x=0, a rate is -1"},
      {module + "module n y : bool; [] true -> (x'=1); endmodule", "x belongs to the module m"},
      {module + "module n = m [y=z] endmodule", "\"x\" is declared twice"},
      {module + "formula f = !f; label \"a\" = f;", "f is defined through itself"},
      {module + "rewards [og] true : 1; endrewards", "no command has the label \"og\""},
      {module + "init x=2 endinit", "no state meets"},
      {"const N = 1/2; module m x : [0..N]; endmodule", "N is an int"}};
  for (const auto& fault : faults) expect_error([&] { in_language(fault.first); }, {fault.second});
  expect_error(
      [&] {
        in_language("const N = 1;" + module, {.constants = {{"M", "1"}}});
      },
      {"unknown constant \"M\""});
  expect_error(
      [&] {
        in_language("const N;" + module, {.constants = {{"N", "0.5"}}});
      },
      {"--const N=0.5"});
  expect_error(
      [] {
        parse_prism_language("module m x : [0..1000]; [] x<1000 -> (x'=x+1); endmodule",
                             {.most_explored_states = 100});
      },
      {"over the limit of 100 states"});
}

// It leaves state 0 at the rate 3 and earns 5 each time, beside 1 in each unit of time.
BOOST_AUTO_TEST_CASE(every_format_reads_the_same_rates) {
  const Problem expected = in_language(
      "ctmc module m x : [0..1]; [go] x=0 -> 3:(x'=1); [] x=1 -> 0.5:(x'=0); endmodule "
      "rewards x=0 : 1; [go] true : 5; endrewards");
  BOOST_TEST(expected.objective.values == std::vector<double>({16, 0}));
  const std::vector<Problem> others{
      problem_in({{"a.tra", "# Transitions (CTMC)\n2 2\n0 1 3\n1 0 0.5\n"},
                  {"a.srew", "2 1\n0 1\n"},
                  {"a.trew", "2 1\n0 1 5\n"}}),
      problem_in({{"a.tra", "2 2\n0 1 3\n1 0 0.5\n"}, {"a.srew", "2 1\n0 16\n"}}, {.rates = true}),
      problem_in({{"a.tra", "ctmc\n0 1 3\n1 0 0.5\n"},
                  {"a.busy.state.rew", "0 1\n"},
                  {"a.busy.trans.rew", "0 1 5\n"}}),
      problem_in({{"a.drn",
                   "@type: CTMC\n@reward_models\nr\n@nr_states\n2\n@model\nstate 0 !3 [1] "
                   "init\naction 0 [5]\n1 : 3\n"
                   "state 1 !0.5 [0]\naction 0 [0]\n0 : 0.5\n"}}),
      problem_in({{"a.csv", "from,to,rate,held,paid\n0,1,3,1,5\n0,0,-3,1,0\n1,0,0.5,0,0\n"}},
                 {.reward = "held+paid", .per_event = {"paid"}}),
      problem_in({{"a.csv", ",a,b\na,-3,3\nb,0.5,-0.5\n"}}, {.reward = "state:a", .rates = true})};
  for (const Problem& other : others) {
    BOOST_TEST(other.model->steps_per_time().value() == 4);
    BOOST_TEST(other.model->transitions(0)[1].probability == 0.75);
    BOOST_TEST(other.model->transitions(1)[0].probability == 0.125);
    BOOST_TEST((&other == &others.back() || other.objective.values == expected.objective.values));
  }
}

BOOST_AUTO_TEST_CASE(a_square_matrix_may_have_names_and_a_title) {
  for (const char* const text :
       {"0.75,0.25,\n1,0,\n", "My chain\n\na;b\n0,75;0,25\n1;0\n", ",0,1\n0,.75,.25\n1,1,0\n",
        "from,a,b\na,75%,25%\nb,1,0\n", "a,3/4,1/4\nb,1,0\n"})
    BOOST_TEST(problem_in({{"a.csv", text}}).model->transitions(0)[1].probability == 0.25, text);
  expect_error([] { problem_in({{"a.csv", "0.5,0.5\n0.75,0.25\n1,0\n"}}); }, {"one square matrix"});
}

BOOST_AUTO_TEST_CASE(actions_follow_their_names_and_rewards_may_be_in_rows) {
  const Problem problem = problem_in({{"a.tra", "2 3 3\n0 1:0 stay\n0 1:1 east\n1 1:0 west\n"},
                                      {"a.trew", "2 3 2\n0\n0 7:1 east\n1 2:0 west\n"}});
  BOOST_TEST(join(problem.model->action_labels().names, " ") == "stay east west");
  BOOST_TEST(problem.objective.values == std::vector<double>({0, 7, 2}));
}

// Only `b` reaches state 1, so it is `a` that earns on the way back to 0.
BOOST_AUTO_TEST_CASE(a_repeated_pair_is_paid_once) {
  const std::string rewards = "2 1\n0 0 8\n";
  BOOST_TEST(problem_in({{"a.tra", "2 4\n0 0 0.25 b\n0 0 0.5 a\n0 1 0.25 b\n1 0 1\n"},
                         {"a.trew", rewards}})
                 .objective.values[0] == 4);
  expect_error(
      [&] {
        problem_in({{"a.tra", "2 3\n0 0 0.25 b\n0 0 0.75 a\n1 0 1\n"}, {"a.trew", rewards}});
      },
      {"does not say which"});
}

BOOST_AUTO_TEST_CASE(what_is_written_suits_released_prism) {
  const ScratchFolder folder;
  const Problem problem = read_problem(source_path("tests/data/files/keyword_names.json")).problem;
  write_problem(problem, folder / "out.tra");
  BOOST_TEST(read_text_file(folder / "out.tra").starts_with("2 4 4\n0 0 1 1 _E\n0 1 0 1 _W\n"));
  expect_contains(read_text_file(folder / "out2.trew"), {"\"_rate\""});
  expect_contains(join(write_problem(problem, folder / "out.csv").warnings),
                  {"CRAAM needs whole numbers"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
