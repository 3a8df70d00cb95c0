#include <filesystem>
#include <string>
#include <vector>

#include "support/expect.hpp"
#include "support/paths.hpp"
#include "support/program.hpp"

namespace unichain::testing {
namespace {

void expect_answers(const Json& listed, const Json& found) {
  if (listed.contains("optimal_reward"))
    BOOST_CHECK_CLOSE_FRACTION(found["optimal_reward"].get<double>(),
                               listed["optimal_reward"].get<double>(), 1e-9);
  for (const char* const key : {"state_count", "optimal_reward_exact", "stationary"}) {
    if (listed.contains(key)) BOOST_TEST(found[key] == listed[key]);
  }
  if (listed.contains("published_states"))
    BOOST_TEST(found["state_count"] == listed["published_states"]);
}

void run_listed_cases(const std::filesystem::path& folder) {
  const Json index = read_json_file(folder / "index.json");
  for (const Json& listed : index["cases"]) {
    if (listed.contains("large")) continue;
    BOOST_TEST_INFO_SCOPE(listed["run"]);
    auto arguments = listed["run"].get<std::vector<std::string>>();
    arguments[1] = folder / arguments[1];
    arguments.emplace_back("--json");
    const ProgramResult result = run_unichain(arguments);
    const Json found = result.status == 0 ? parse_json(result.out) : Json();
    if (listed.contains("threshold")) {
      BOOST_TEST((result.status == 0 || result.status == 3));
      BOOST_TEST(listed["achievable"] ==
                 (result.status == 0 && found["optimal_reward"] >= listed["threshold"]));
    } else {
      BOOST_TEST(result.status == listed.value("exit", 0), result.err);
    }
    expect_contains(result.err, {listed.value("says", "")});
    if (listed.value("says", "") != "--normalize")
      BOOST_TEST(result.err.find(listed.value("never_says", "--normalize")) == std::string::npos);
    if (result.status == 0) expect_answers(listed, found);
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(listed_cases)

BOOST_AUTO_TEST_CASE(the_language_rates_and_ratios) {
  run_listed_cases(source_path("tests/data/language"));
}
BOOST_AUTO_TEST_CASE(ratios_bounded_at_the_edge_of_reach) {
  run_listed_cases(source_path("tests/data/optimum"));
}
BOOST_AUTO_TEST_CASE(input_has_one_reading_or_is_refused) {
  run_listed_cases(source_path("tests/data/readers"));
}
BOOST_AUTO_TEST_CASE(files_as_people_hold_them) {
  run_listed_cases(source_path("tests/data/files"));
}

BOOST_AUTO_TEST_CASE(published_models_give_their_published_answers,
                     *boost::unit_test::label("optional") *
                         needs(std::filesystem::exists(public_path("qvbs")), "../shared/public")) {
  run_listed_cases(public_path("qvbs"));
  run_listed_cases(public_path("qcomp23"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
