#include "sweep/planning.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <random>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "documents.hpp"
#include "sweep/learner_files.hpp"

namespace unichain::api {
namespace {

template <class Item>
void require_distinct(std::vector<Item> items, std::string_view kind,
                      std::string_view advice = "") {
  if (items.empty()) throw InputError(fmt::format("a sweep needs at least one {}", kind));
  std::ranges::sort(items);
  if (const auto twice = std::ranges::adjacent_find(items); twice != items.end())
    throw InputError(fmt::format("the {} {} is listed twice{}", kind,
                                 in_quotes(fmt::format("{}", *twice)), advice));
}

/// Code with no version may have changed, so it gets one that no stored run has.
void require_version(std::string& version, const std::string& lack, const GridOptions& options) {
  if (!version.empty() || !options.folder) return;
  if (options.shard_count > 1 || options.distributor)
    throw InputError(lack + ", so the processes could not share its runs");
  std::random_device random;
  version = fmt::format("unnamed {:x}{:x}{:x}", random(), random(), random());
}

}  // namespace

std::string label_of(const LearnerRequest& learner, const Registries& registries) {
  if (!learner.label.empty()) return learner.label;
  std::string label = learner.name;
  for (const auto& [name, value] : learner.settings)
    label +=
        " " + name + "=" +
        (names_file(learner, name, registries) ? std::filesystem::path(value).filename().string()
                                               : value);
  return label;
}

void validate_lists(const Sweep& sweep, const Registries& registries) {
  std::vector<std::string> labels;
  for (const LearnerRequest& learner : sweep.learners) {
    registries.learners.at(learner.name);
    labels.push_back(label_of(learner, registries));
  }
  require_distinct(labels, "learner", "; give one a label of its own");
  require_distinct(sweep.steps, "horizon");
  require_distinct(sweep.seeds, "seed");
  double runs = 1;
  for (const std::size_t size :
       {sweep.models.size(), labels.size(), sweep.steps.size(), sweep.seeds.size()})
    runs *= static_cast<double>(size);
  if (runs > kMaxRuns)
    throw InputError(fmt::format("{:.0f} runs are over the limit of {}", runs, kMaxRuns));
}

std::string revision_of(const LearnerRequest& learner, const GridOptions& options,
                        const Registries& registries) {
  std::string revision = registries.learners.at(learner.name).value.revision;
  require_version(revision, learner.name + " has no revision", options);
  return revision;
}

std::vector<SweptModel> solve_models(const Sweep& sweep, const GridOptions& options,
                                     const Registries& registries, const Control& control) {
  std::vector<OpenedModel> opened;
  std::map<std::string, std::size_t> uses;
  for (const ModelRequest& request : sweep.models) {
    opened.push_back(open_model(request, registries, control));
    ++uses[opened.back().label];
  }
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < opened.size(); ++i) {
    // Two files may hold the same name.
    const std::filesystem::path file = sweep.models[i].model;
    if (uses[opened[i].label] > 1 && sweep.models[i].label.empty() && file.has_extension())
      opened[i].label += " (" + (file.parent_path().filename() / file.filename()).string() + ")";
    labels.push_back(opened[i].label);
  }
  require_distinct(labels, "model", "; give one a label of its own");

  std::vector<SweptModel> models;
  for (OpenedModel& model : opened) {
    if (model.simulator)
      require_version(model.simulator->content_hash, model.label + " has no content_hash", options);
    try {
      const auto benchmark = model.simulator ? make_benchmark(*model.simulator, control)
                                             : benchmark_of(*model.problem, control);
      for (const std::string& warning : benchmark->warnings)
        control.warn(model.label + ": " + warning);
      models.push_back({benchmark, describe_model(*benchmark, model.label), model.arguments});
    } catch (const InfeasibleError& error) {
      throw InfeasibleError(model.label + ": " + error.what());
    }
    std::vector<std::string>& kept = models.back().record.warnings;
    kept.insert(kept.end(), model.warnings.begin(), model.warnings.end());
  }
  return models;
}

PlannedCell plan_learner(const SweptModel& model, const LearnerRequest& learner,
                         const std::string& revision, std::uint64_t steps,
                         const std::vector<std::uint64_t>& seeds, const Registries& registries) {
  std::string seed_flags = fmt::format(" --seeds {}", seeds.size());
  if (seeds.front() != 0) seed_flags += fmt::format(" --seed {}", seeds.front());
  Cell cell = naming_place(model.record.label, [&] {
    return make_cell(model.benchmark, registries.learners.at(learner.name), steps, learner.settings,
                     registries.representations);
  });
  cell.type.revision = revision;
  return plan_cell(
      std::move(cell), model.record, label_of(learner, registries), learner.settings, seeds,
      fmt::format("unichain learn {} --learner {}{} --steps {}{}", model.arguments,
                  shell_word(learner.name), set_flags(learner.settings), steps, seed_flags));
}

std::vector<PlannedCell> plan_sweep(const Sweep& sweep, const GridOptions& options,
                                    const Registries& registries, const Control& control) {
  validate_lists(sweep, registries);
  const Registry<LearnerType> builtin = builtin_learners();
  std::map<std::string, std::string> revisions;
  for (const LearnerRequest& learner : sweep.learners)
    revisions[learner.name] = revision_of(learner, options, registries);
  std::vector<PlannedCell> plan;
  for (const SweptModel& solved : solve_models(sweep, options, registries, control)) {
    // Each cell's record_at keeps it.
    const auto model = std::make_shared<const SweptModel>(solved);
    for (const LearnerRequest& learner : sweep.learners) {
      const std::string& revision = revisions.at(learner.name);
      for (const std::uint64_t steps : sweep.steps) {
        control.throw_if_stopped();
        PlannedCell& planned = plan.emplace_back(
            plan_learner(*model, learner, revision, steps, sweep.seeds, registries));
        planned.record_at = [model, revision, &learner, &sweep, &registries](std::uint64_t other) {
          return plan_learner(*model, learner, revision, other, sweep.seeds, registries).record;
        };
        // A user may be comparing two revisions of their own learner, under two labels.
        planned.retires_other_revisions = builtin.find(learner.name) != nullptr;
      }
    }
  }
  return plan;
}

std::vector<std::string> setting_warnings(std::span<const PlannedCell> plan) {
  std::set<std::string> warnings;
  for (const PlannedCell& planned : plan) {
    for (const std::string& warning : planned.cell.warnings)
      warnings.insert(
          fmt::format("{} on {}: {}", planned.cell.learner, planned.record.model.label, warning));
  }
  return {warnings.begin(), warnings.end()};
}

}  // namespace unichain::api
