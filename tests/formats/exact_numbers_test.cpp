#include <string>
#include <vector>

#include <fmt/format.h>

#include "support/expect.hpp"
#include "support/paths.hpp"
#include "unichain/formats/formats.hpp"
#include "unichain/model/rational.hpp"
#include "unichain/support/text.hpp"

namespace unichain::testing {
namespace {

/// The words of one small model. State 0 has two actions, of which the first may move on.
struct Words {
  std::string stay = "1";
  std::string move = "0";
  std::string reward = "0";
};

Problem read_as(const std::string& format, const Words& words) {
  const ScratchFolder scratch;
  const auto fill = [&](const std::string& name, std::string_view text) {
    return scratch.write(name,
                         fmt::format(fmt::runtime(text), words.stay, words.move, words.reward));
  };
  if (format == "csv") {
    return read_problem(fill("m.csv",
                             "idstatefrom,idaction,idstateto,probability,reward\n"
                             "0,0,0,{0},{2}\n0,0,1,{1},{2}\n0,1,0,1,0\n1,0,0,1,0\n"))
        .problem;
  }
  if (format == "tra") {
    fill("m.trew", "2 3 2\n0 0 0 {2}\n0 0 1 {2}\n");
    return read_problem(fill("m.tra", "2 3 4\n0 0 0 {0}\n0 0 1 {1}\n0 1 0 1\n1 0 0 1\n")).problem;
  }
  if (format == "drn") {
    return read_problem(fill("m.drn",
                             "@type: MDP\n@reward_models\ngain\n@nr_states\n2\n@model\n"
                             "state 0 [0]\naction a [{2}]\n0 : {0}\n1 : {1}\naction b [0]\n0 : 1\n"
                             "state 1 [0]\naction a [0]\n0 : 1\n"))
        .problem;
  }
  const auto in_json = [](const std::string& word) {
    return parse_real(word) || word == "-Infinity" ? word : '"' + word + '"';
  };
  return parse_cmdp(fmt::format(
      R"({{"format": "cmdp/1", "states": 2, "actions": 2, "reward": [[{}, 0], [0, 0]],
           "transitions": [[0, 0, 0, {}], [0, 0, 1, {}], [0, 1, 0, 1], [1, 0, 0, 1]]}})",
      in_json(words.reward), in_json(words.stay), in_json(words.move)));
}

/// The chance of moving on and the reward, which are read after the files have gone.
void expect_fractions(const Words& words, const std::string& move, const std::string& reward) {
  for (const char* format : {"json", "csv", "tra", "drn"}) {
    BOOST_TEST_INFO_SCOPE(format << " with " << words.move);
    const RationalProblem exact = rational_problem(read_as(format, words));
    BOOST_TEST(exact.probabilities.at(1).str() == move);
    BOOST_TEST(exact.signals.at(0).at(0).str() == reward);
  }
}

RationalProblem csv_fractions(const std::string& rows, const ProblemOptions& options = {}) {
  const ScratchFolder scratch;
  const std::string header = "idstatefrom;idstateto;probability;reward\n";
  return rational_problem(read_problem(scratch.write("m.csv", header + rows), options).problem);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(exact_numbers)

BOOST_AUTO_TEST_CASE(a_number_means_what_was_written_in_every_format) {
  expect_fractions({"0.9", "0.1", "-2.5E-1"}, "1/10", "-1/4");
  expect_fractions({"6/7", "1/7", "1/3"}, "1/7", "1/3");
  expect_fractions({"0." + std::string(30, '9'), "1e-30", "0e99999999999"},
                   "1/1" + std::string(30, '0'), "0");
}

BOOST_AUTO_TEST_CASE(a_row_is_divided_by_the_sum_of_what_was_written) {
  expect_fractions({"0.857142", "0.142857"}, "1/7", "0");
  BOOST_TEST(
      csv_fractions("0;0;1;0\n0;1;6;0\n1;0;1;0\n", {.normalize = true}).probabilities[1].str() ==
      "6/7");
}

// The mean reward is 0.1·1 + 0.2·2 + 0.7/3.
BOOST_AUTO_TEST_CASE(repeats_and_means_are_summed_without_rounding) {
  const RationalProblem exact = csv_fractions("0;1;0,1;1\n0;1;20%;2\n0;0;0,7;1/3\n1;0;1;0\n");
  BOOST_TEST(exact.probabilities[1].str() == "3/10");
  BOOST_TEST(exact.signals[0][0].str() == "11/15");
}

BOOST_AUTO_TEST_CASE(bounds_and_the_start_are_exact_until_they_are_changed) {
  Problem problem = parse_cmdp(R"({"format": "cmdp/1", "states": 2, "actions": 1,
    "transitions": [[0, 0, 0, 1], [1, 0, 1, 1]], "reward": [["1/3"], [0]], "initial": ["1/7", "6/7"],
    "constraints": [{"name": "cost", "values": [[0], ["2/3"]], "at_most": "5/7"}]})");
  problem.constraints.push_back(parse_constraint(*problem.model, "cost >= 1/9"));
  const RationalProblem exact = rational_problem(problem);
  BOOST_TEST(join(fractions_of(exact.bounds)) == "5/7, 1/9");
  BOOST_TEST(exact.initial[0].str() == "1/7");
  BOOST_TEST(exact.signals[2][1].str() == "2/3");

  problem.constraints[0].bound = 0.7;
  problem.objective.values[0] = 0.3;
  problem.initial = {0.5, 0.5};
  const RationalProblem changed = rational_problem(problem);
  BOOST_TEST(changed.bounds[0].str() == "7/10");
  BOOST_TEST(changed.signals[0][0].str() == "3/10");
  BOOST_TEST(changed.initial[0].str() == "1/2");
}

BOOST_AUTO_TEST_CASE(a_reward_of_minus_infinity_removes_the_action_whatever_its_row_sums_to) {
  for (const char* format : {"json", "csv", "tra", "drn"}) {
    for (const char* word : {"-inf", "-Inf", "-Infinity"}) {
      BOOST_TEST_INFO_SCOPE(format << " with " << word);
      const Problem problem = read_as(format, {"0.5", "0.2", word});
      BOOST_TEST(problem.model->choice_count() == 2U);
      BOOST_TEST(!problem.model->find_choice(0, 0).has_value());
      BOOST_TEST(join(fractions_of(rational_problem(problem).probabilities)) == "1, 1");
    }
    BOOST_CHECK_THROW(read_as(format, {.move = "-inf"}), InputError);
    BOOST_CHECK_THROW(read_as(format, {.reward = "inf"}), InputError);
  }
  expect_error([] { csv_fractions("0;0;1;-inf\n"); }, {"state 0", "no available action"});
}

BOOST_AUTO_TEST_CASE(minus_infinity_in_a_cost_is_an_error_and_in_a_name_is_text) {
  const std::string start = R"({"format": "cmdp/1", "name": "\" -Infinity", "states": 1,
    "actions": 1, "transitions": [[0, 0, 0, 1]], "reward": [[0]])";
  BOOST_TEST(parse_cmdp(start + "}").model->name() == "\" -Infinity");
  expect_error(
      [&] {
        parse_cmdp(start +
                   R"(, "constraints": [{"name": "c", "values": [[-Infinity]], "at_most": 0}]})");
      },
      {"state 0, action 0", "\"c\"", "only a reward"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
