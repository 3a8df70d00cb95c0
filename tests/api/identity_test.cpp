#include <cmath>
#include <filesystem>
#include <functional>
#include <string>
#include <utility>

#include "support/expect.hpp"
#include "support/paths.hpp"
#include "unichain/api/sweep.hpp"

namespace unichain::testing {

/// One results folder, and the learners as they are after an edit.
class ResumedFolder {
 public:
  void edit(const std::string& name, const std::function<void(LearnerEntry&)>& change) {
    Registry<LearnerType> edited("learner");
    for (LearnerEntry entry : registries.learners.entries()) {
      if (entry.name == name) change(entry);
      edited.add(std::move(entry));
    }
    registries.learners = std::move(edited);
  }
  void revise(const std::string& name, const std::string& revision) {
    edit(name, [&](LearnerEntry& entry) { entry.value.revision = revision; });
  }
  void add_own_learner() {
    registries.learners.add({"own", "", {}, {registries.learners.at("uniform").value.make}});
  }

  api::SweepResult resume(const api::Sweep& sweep) const {
    return api::sweep({sweep, {.folder = folder.path()}}, registries);
  }
  api::Sweep copy_fixture(const std::string& name) const {
    std::filesystem::copy(source_path("tests/data/" + name), folder.path(),
                          std::filesystem::copy_options::recursive);
    return api::read_sweep(folder / "sweep.json");
  }

  /// Two runs of pdnac-bi on the ring, where the solver's answer is first put through `change`.
  GridResults resume_with_optimum(const std::function<void(Solution&)>& change) const {
    Benchmark solved = *make_benchmark(environment_of(api::open_problem({"ring"}).problem.value()));
    change(solved.optimum.value());
    const auto benchmark = std::make_shared<const Benchmark>(std::move(solved));
    const std::vector<PlannedCell> plan{
        plan_cell(make_cell(benchmark, registries.learners.at("pdnac-bi"), 500),
                  describe_model(*benchmark, "ring"), "pdnac-bi", {}, {0, 1}, "")};
    const std::size_t missing = estimate_grid(plan, {.folder = folder.path()}).missing;
    GridResults grid = run_grid(plan, {.folder = folder.path()});
    BOOST_TEST(missing == grid.computed);
    return grid;
  }

  std::size_t cells_shown() const { return load_results(folder.path()).cells.size(); }

  ScratchFolder folder;
  api::Registries registries;
};

BOOST_FIXTURE_TEST_SUITE(identity, ResumedFolder)

BOOST_AUTO_TEST_CASE(a_fixed_learners_old_runs_are_set_aside_everywhere_and_kept) {
  const api::Sweep whole{{{"ring"}, {"queue"}},
                         {{"pdnac-bi"}, {"pdnac-bi", {{"H", "4"}}}, {"uniform"}},
                         {200, 400},
                         {0}};
  BOOST_TEST(resume(whole).computed == 12U);
  const std::string before = registries.learners.at("pdnac-bi").value.revision;
  revise("pdnac-bi", "fixed");
  const api::SweepResult part = resume({{{"ring"}}, {{"pdnac-bi"}, {"uniform"}}, {200}, {0}});
  BOOST_TEST(part.computed == 1U);
  expect_contains(join(part.results.warnings), {"another revision of pdnac-bi", "set aside"});
  BOOST_TEST(cells_shown() == 5U);
  for (const CellResults& cell : load_results(folder.path()).cells)
    BOOST_TEST((cell.learner == "uniform" || cell.revision == "fixed"));

  revise("pdnac-bi", before);
  BOOST_TEST(resume(whole).computed == 0U);
  BOOST_TEST(cells_shown() == 12U);
}

BOOST_AUTO_TEST_CASE(two_revisions_of_a_users_learner_share_a_folder_but_never_a_label) {
  add_own_learner();
  revise("own", "1");
  resume({{{"ring"}}, {{"own"}, {"own", {}, "first"}}, {200, 400}, {0}});
  revise("own", "2");
  BOOST_TEST(resume({{{"ring"}}, {{"own"}}, {200}, {0}}).computed == 1U);
  BOOST_TEST(cells_shown() == 3U);
}

BOOST_AUTO_TEST_CASE(code_with_no_version_is_run_again) {
  add_own_learner();
  Environment unnamed = environment_of(api::open_problem({"ring"}).problem.value());
  unnamed.content_hash.clear();
  const api::Sweep sweep{{{.environment = unnamed}}, {{"own"}}, {200}, {0}};
  BOOST_TEST(resume(sweep).results.warnings.empty());
  BOOST_TEST(resume(sweep).computed == 1U);
}

BOOST_AUTO_TEST_CASE(a_changed_default_sets_aside_the_horizons_that_are_not_run_again) {
  resume({{{"ring"}}, {{"optimistic-q"}}, {200}, {0}});
  BOOST_TEST(resume({{{"ring"}}, {{"optimistic-q"}}, {400}, {0}}).results.warnings.empty());
  BOOST_TEST(cells_shown() == 2U);
  edit("optimistic-q", [](LearnerEntry& entry) { entry.settings.back().default_value = "7"; });
  expect_contains(join(resume({{{"ring"}}, {{"optimistic-q"}}, {800}, {0}}).results.warnings),
                  {"stored with other settings"});
  BOOST_TEST(cells_shown() == 1U);
}

BOOST_AUTO_TEST_CASE(the_solvers_last_bits_cost_no_run) {
  resume_with_optimum([](Solution&) {});
  const GridResults again = resume_with_optimum([](Solution& optimum) {
    optimum.optimal_reward = std::nextafter(optimum.optimal_reward, 0);
    optimum.slater_margin = std::nextafter(optimum.slater_margin.value(), 0);
  });
  BOOST_TEST(again.computed == 0U);
  BOOST_TEST(again.results.cells.at(0).runs.size() == 2U);
  BOOST_TEST(again.results.warnings.empty());
}

BOOST_AUTO_TEST_CASE(the_last_bit_of_a_given_setting_does) {
  resume({{{"ring"}}, {{"pdnac-bi", {{"alpha", "0.5"}}, "a"}}, {200}, {0}});
  BOOST_TEST(
      resume({{{"ring"}}, {{"pdnac-bi", {{"alpha", "0.5000000000000001"}}, "a"}}, {200}, {0}})
          .computed == 1U);
}

BOOST_AUTO_TEST_CASE(regret_against_another_optimum_is_not_reused) {
  const auto regret = [](const GridResults& grid) {
    return grid.results.cells.at(0).runs.at(0).total().regret.value();
  };
  const auto raise = [](Solution& optimum) { optimum.optimal_reward += 0.01; };
  const double first = regret(resume_with_optimum([](Solution&) {}));
  const GridResults raised = resume_with_optimum(raise);
  BOOST_CHECK_CLOSE(regret(raised) - first, 0.01 * 500, 1e-6);
  expect_contains(join(raised.results.warnings), {"another optimum"});
  BOOST_TEST(cells_shown() == 1U);
  BOOST_TEST(resume_with_optimum(raise).computed == 0U);
  BOOST_TEST(regret(resume_with_optimum([](Solution&) {})) == first);
}

BOOST_AUTO_TEST_CASE(a_sweep_into_an_older_releases_folder_keeps_its_runs_on_the_disk) {
  const api::Sweep sweep = copy_fixture("results-1-every-learner");
  const Results stored = load_results(folder.path());
  BOOST_REQUIRE(stored.cells.size() == 13U);
  const api::SweepResult resumed = resume(sweep);
  BOOST_TEST(resumed.computed == 13U);
  expect_contains(join(resumed.results.warnings), {"set aside"});
  for (const CellResults& cell : stored.cells)
    BOOST_TEST(std::filesystem::exists(folder / ("runs/" + cell.id + "-0.json")));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
