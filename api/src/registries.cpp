#include "unichain/api/registries.hpp"

#include <algorithm>
#include <utility>

#include "sweep_texts.hpp"
#include "unichain/claims/claim.hpp"
#include "unichain/exact/solve.hpp"
#include "unichain/model_based/learners.hpp"
#include "unichain/paper/checks.hpp"
#include "unichain/support/files.hpp"

namespace unichain::api {

Registry<LearnerType> builtin_learners() {
  Registry<LearnerType> learners = model_free_learners();
  for (LearnerEntry& entry : model_based_learners()) learners.add(std::move(entry));
  return learners;
}

Registry<ModelFactory> all_models() {
  std::vector<std::string> names(kSuiteModels.size());
  std::ranges::transform(kSuiteModels, names.begin(),
                         [](const auto& model) { return model.first; });
  Registry<ModelFactory> models = builtin_models();
  models.add({"suite",
              "small applied models, written from memory; in a sweep, all of them",
              {text_setting("name", names, names.front(), "which one")},
              [names](const Settings& settings) {
                const auto place = std::ranges::find(names, settings.text("name")) - names.begin();
                return parse_cmdp(kSuiteModels.at(place).second);
              }});
  return models;
}

Registry<Check> builtin_checks() { return paper_checks(); }

Registry<std::string> builtin_lemmas() { return library_lemmas(); }

Registry<FileFormat> all_formats() {
  const auto write_lp = [](const Problem& problem, const std::filesystem::path& path) {
    write_text_file(path, occupancy_lp_text(problem));
    return WrittenProblem{.files = {path}};
  };
  Registry<FileFormat> formats = builtin_formats();
  formats.add({"lp", "the occupancy LP, in CPLEX's format", {}, {{".lp"}, nullptr, write_lp}});
  return formats;
}

std::string Registries::add_plugin(const std::filesystem::path& library) {
  learners.add(plugin_entry(library));
  return learners.entries().back().name;
}

}  // namespace unichain::api
