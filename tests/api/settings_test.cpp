#include <set>

#include "support/expect.hpp"
#include "support/paths.hpp"
#include "unichain/api/convert.hpp"
#include "unichain/api/sweep.hpp"

namespace unichain::testing {
namespace {

/// All that a short run shows of itself.
std::vector<double> outcome_of(const Cell& cell) {
  std::vector<double> outcome;
  try {
    const RunResult run = run_cell(cell, 0, {.trace = false, .pseudo_regret = false});
    for (const CurvePoint& point : run.curve) outcome.push_back(point.reward);
    for (const std::vector<double>& row : run.last_policy)
      outcome.insert(outcome.end(), row.begin(), row.end());
  } catch (const NumericalError&) {
    outcome.clear();
  }
  return outcome;
}

/// Doubles each numeric setting, and cuts it to a tenth. It must be idle just when nothing changes.
void expect_idle_just_when_inert(const std::string& model, const LearnerEntry& learner,
                                 const Assignments& base) {
  // A short run need not reach the first three, and the others only scale what is already small.
  const std::set<std::string> faint{"slater_margin", "projection_period", "span",
                                    "confidence",    "tightening",        "target_time"};
  const auto benchmark = make_benchmark(environment_of(make_model(model)));
  const Cell plain = make_cell(benchmark, learner, 4000, base);
  const std::vector<double> outcome = outcome_of(plain);
  for (const SettingSpec& spec : learner.settings) {
    if (spec.kind == SettingSpec::Kind::text || base.contains(spec.name)) continue;
    const double value = plain.settings.has(spec.name) ? plain.settings.real(spec.name) : 0;
    bool changes = false;
    bool warns = true;
    for (const double other : {2 * value + 1, value > 0 ? value / 10 : 0.01}) {
      Assignments settings = base;
      settings[spec.name] = "1*" + std::to_string(std::min(other, spec.range.high));
      if (other < spec.range.low) continue;
      const Cell cell = make_cell(benchmark, learner, 4000, settings);
      changes |= outcome_of(cell) != outcome;
      warns &= join(cell.warnings).find(spec.name + " has no effect") != std::string::npos;
    }
    BOOST_TEST_INFO(learner.name << " on " << model << ": " << spec.name);
    BOOST_TEST((warns != changes || (!changes && faint.contains(spec.name))));
  }
}

api::LearnResult learned(const std::string& learner, const Assignments& settings) {
  return api::learn({.model = {"ring"}, .learner = {learner, settings}, .steps = 100});
}

}  // namespace

BOOST_AUTO_TEST_SUITE(typed_settings)

BOOST_AUTO_TEST_CASE(a_setting_is_warned_of_just_when_it_changes_nothing) {
  const Registry<LearnerType> learners = api::builtin_learners();
  for (const char* model : {"ring", "garnet:states=4,constraints=0"}) {
    for (const LearnerEntry& learner : learners.entries())
      expect_idle_just_when_inert(model, learner, {});
    expect_idle_just_when_inert(model, learners.at("pdnac-warm"), {{"policy", "log-linear"}});
    expect_idle_just_when_inert(model, learners.at("pdnac-bi"), {{"batch", "2"}});
    expect_idle_just_when_inert(
        model, learners.at("pdnac-bi"),
        {{"schedule", "repaired"}, {"t_max", "2"}, {"inner_constant", "2"}, {"c_gamma", "1"}});
  }
}

BOOST_AUTO_TEST_CASE(the_warning_names_the_setting_and_the_reason) {
  expect_contains(learned("pdnac-warm", {{"entropy", "1000"}}).results.warnings.at(0),
                  {"entropy has no effect", "table"});
  expect_contains(learned("pdnac-bi", {{"critic_size", "3"}}).results.warnings.at(0),
                  {"critic_size"});
  expect_contains(learned("pdpg", {{"critic", "tiles"}}).results.warnings.at(0), {"no critic"});
  BOOST_TEST(
      learned("pdnac-bi", {{"critic", "tiles"}, {"critic_size", "3"}}).results.warnings.empty());
  BOOST_TEST(
      learned("pdnac-warm", {{"entropy", "2"}, {"novelty", "entropy"}}).results.warnings.empty());
}

BOOST_AUTO_TEST_CASE(fields_decide_and_the_two_spellings_set_them) {
  SettingSpec margin = real_setting("room", "", kPositive, "", "");
  margin.stands_for = ModelConstant::slater_margin;
  api::Registries registries;
  registries.learners.add({"mine",
                           "",
                           {margin, real_setting("slater_margin", "", kPositive, "", ""),
                            file_setting("table", ""), text_setting("old_file", {}, "", "")},
                           registries.learners.at("uniform").value});
  const ScratchFolder scratch;
  scratch.write("a.csv", "1\n");
  const api::Sweep grid = api::parse_sweep(
      R"({"format": "sweep/1", "steps": 10, "models": "interior",
          "learners": {"name": "mine", "set": {"table": "a.csv", "old_file": "a.csv"}}})",
      scratch.path(), registries);
  const CellResults cell = api::sweep({grid}, registries).results.cells[0];
  BOOST_TEST(cell.label == "mine old_file=a.csv table=a.csv");
  BOOST_TEST(cell.settings.text("table") == (scratch / "a.csv").string());
  // The safest policy has a margin of 0.32, on a scale of 0.74.
  for (const char* name : {"room", "slater_margin"})
    BOOST_CHECK_SMALL(cell.settings.real(name) - 0.32 / 0.74, 1e-12);
  scratch.write("a.csv", "2\n");
  BOOST_TEST(api::sweep({grid}, registries).results.cells[0].id != cell.id);
}

BOOST_AUTO_TEST_CASE(a_format_joins_through_the_registry) {
  api::Registries registries;
  registries.formats.add(
      {"spec",
       "",
       {},
       {{".spec"},
        [](std::string_view text, const std::filesystem::path&, const ProblemOptions& options) {
          return with_options(make_model(text), options);
        }}});
  const ScratchFolder scratch;
  const std::string file = scratch.write("mine.SPEC", "ring:period=5");
  BOOST_TEST(api::open_problem({file}, registries).problem.value().model->state_count() == 13U);
  expect_error([&] { api::open_problem({file}); }, {"mine.SPEC", ".drn"});
  expect_error([&] { api::convert({{"ring"}, scratch / "out.spec"}, registries); }, {".lp"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
