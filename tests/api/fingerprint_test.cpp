// Stored runs are reused for as long as their learner's revision stands, so its results must too.
#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "support/expect.hpp"
#include "support/paths.hpp"
#include "unichain/api/sweep.hpp"
#include "unichain/support/csv.hpp"
#include "unichain/support/files.hpp"
#include "unichain/support/hash.hpp"

namespace unichain::testing {
namespace {

constexpr std::string_view kFingerprints = "tests/api/fingerprints.csv";

/// By learner and revision.
using Fingerprints = std::map<std::pair<std::string, std::string>, std::string>;

Fingerprints recorded_fingerprints() {
  Fingerprints recorded;
  parse_csv(read_text_file(source_path(kFingerprints)), ',',
            [&](std::span<const std::string> row, std::size_t line) {
              BOOST_REQUIRE_MESSAGE(
                  row.size() == 3 && recorded.emplace(std::pair(row[0], row[1]), row[2]).second,
                  kFingerprints << ':' << line << " needs three fields, and a new revision");
            });
  return recorded;
}

struct Probe {
  std::string model;
  Assignments settings;
};

/// The lists are fixed, so that a new model or policy class changes no fingerprint.
std::vector<Probe> probes_for(const LearnerEntry& learner) {
  std::vector<Probe> probes{{"ring"}, {"queue"}, {"riverswim"}, {"garnet"}};
  for (const auto& [name, value] :
       Assignments{{"batch", "4"}, {"t_max", "64"}, {"theta_bound", "0.1"}, {"tighten", "1"}}) {
    if (find_setting(learner.settings, name) != nullptr)
      probes.push_back({"queue", {{name, value}}});
  }
  const LearnerNeeds& needs = learner.value.needs;
  if (needs.representation) {
    for (const auto& [policy, critic] :
         Assignments{{"reduced", "aggregation"}, {"log-linear", "random"}, {"neural", "tiles"}}) {
      // It needs features of state and action.
      if (learner.name == "pd-exp2" && policy != "log-linear") continue;
      probes.push_back({"queue", {{"policy", policy}, {"critic", critic}}});
    }
    // So many states that an epoch touches few of them.
    probes.push_back({"garnet:states=300"});
    if (find_setting(learner.settings, "inner_steps") != nullptr)
      probes.back().settings = {{"inner_steps", "2"}, {"primal_step", "0.1"}};
  }
  if (!needs.listed_states && !needs.signals && !needs.optimal_policy) {
    probes.push_back({"large-network"});
    if (find_setting(learner.settings, "slater_margin") != nullptr)
      probes.back().settings = {{"slater_margin", "0.2"}};
  }
  return probes;
}

std::string fingerprint_of(const LearnerEntry& learner) {
  ContentHash hash;
  // The last bits differ among C libraries. A change in them shows once it turns a trajectory.
  const auto add_rounded = [&](double value) {
    hash.add(static_cast<std::uint64_t>(std::llround(std::ldexp(value, 20))));
  };
  for (const Probe& probe : probes_for(learner)) {
    const api::LearnResult result = api::learn({.model = {probe.model},
                                                .learner = {learner.name, probe.settings},
                                                .steps = 20'000,
                                                .seeds = 2});
    BOOST_TEST(join(result.failures()) == "");
    for (const RunResult& run : result.cell().runs) {
      for (const CurvePoint& point : run.curve) {
        add_rounded(point.reward);
        add_rounded(point.regret.value_or(0));
        std::ranges::for_each(point.violation, add_rounded);
      }
      for (const std::vector<double>& row : run.last_policy)
        std::ranges::for_each(row, add_rounded);
    }
  }
  return hash.text();
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_learners_results_change_only_with_its_revision) {
  const Fingerprints recorded = recorded_fingerprints();
  const Registry<LearnerType> learners = api::builtin_learners();
  for (const LearnerEntry& learner : learners.entries()) {
    const std::string& revision = learner.value.revision;
    const std::string fingerprint = fingerprint_of(learner);
    const auto entry = recorded.find({learner.name, revision});
    if (!revision.empty() && entry == recorded.end()) {
      BOOST_ERROR(fmt::format("{0} has no fingerprint yet. Add to {1} the line\n{0},{2},{3}",
                              learner.name, kFingerprints, revision, fingerprint));
      continue;
    }
    BOOST_CHECK_MESSAGE(
        !revision.empty() && entry->second == fingerprint,
        fmt::format("{0} {1}, so its stored runs would be taken for today's. Unless that is a "
                    "mistake, give it a new REVISION with with_revision() in {2}, and change "
                    "its line of {3} to\n{0},REVISION,{4}",
                    learner.name, revision.empty() ? "has no revision" : "gives other results",
                    "algorithm/src/builtin_learners.cpp or algorithm/model_based/src/learners.cpp",
                    kFingerprints, fingerprint));
  }
}

}  // namespace unichain::testing
