#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "sweep/learner_files.hpp"
#include "sweep_texts.hpp"
#include "unichain/api/sweep.hpp"
#include "unichain/experiments/tuning.hpp"
#include "unichain/support/files.hpp"
#include "unichain/support/json_node.hpp"

namespace unichain::api {
namespace {

constexpr std::size_t kMostEntries = kMaxRuns / 10;

/// One choice from each list of values.
struct Combination {
  Assignments settings;
  /// " KEY=VALUE" for each setting that varies.
  std::string suffix;
};

std::vector<Combination> combinations_of(const std::optional<JsonNode>& lists) {
  std::vector<Combination> combinations(1);
  if (!lists) return combinations;
  if (!lists->json.is_object()) reject_json(lists->json, lists->place, "an object");
  for (const auto& item : lists->json.items()) {
    const JsonNode list = lists->at(item.key());
    const std::vector<JsonNode> values = list.items(kMostEntries);
    if (combinations.size() * values.size() > kMostEntries)
      throw InputError(
          fmt::format("{}: the lists make more than {} combinations", list.place, kMostEntries));
    std::vector<Combination> extended;
    for (const Combination& combination : combinations) {
      for (const JsonNode& value : values) {
        Combination& next = extended.emplace_back(combination);
        const std::string& text = next.settings[item.key()] = value.setting();
        if (values.size() > 1) next.suffix += " " + item.key() + "=" + text;
      }
    }
    combinations = std::move(extended);
  }
  return combinations;
}

std::string label_in(const JsonNode& entry, const Combination& combination) {
  const std::string label = entry.find("label") ? entry.at("label").text() : "";
  return label.empty() ? label : label + combination.suffix;
}

ProblemOptions problem_options_of(const JsonNode& entry) {
  ProblemOptions options;
  if (const auto minimize = entry.find("minimize")) options.minimize = minimize->flag();
  if (const auto normalize = entry.find("normalize")) options.normalize = normalize->flag();
  if (const auto rates = entry.find("rates")) options.rates = rates->flag();
  if (const auto reward = entry.find("reward")) options.reward = reward->text();
  if (const auto initial = entry.find("initial")) options.initial = initial->setting();
  if (const auto per = entry.find("per")) options.per = per->text();
  if (const auto discount = entry.find("discount")) options.discount = discount->setting();
  for (const auto& [key, list] :
       {std::pair("per_event", &options.per_event), std::pair("per_time", &options.per_time)}) {
    if (!entry.find(key)) continue;
    for (const JsonNode& name : entry.at(key).items(kMostEntries)) list->push_back(name.text());
  }
  if (const auto bounds = entry.find("constraints")) {
    for (const Json& bound : json_list(bounds->json, bounds->place))
      options.constraints.push_back(json_text(bound, bounds->place));
  }
  return options;
}

void add_models(const JsonNode& entry, const std::filesystem::path& folder,
                const Registries& registries, Sweep& sweep) {
  if (entry.json == "suite") {
    for (const auto& [name, text] : kSuiteModels)
      sweep.models.push_back(
          {.model = fmt::format("suite:name={}", name), .label = std::string(name)});
    return;
  }
  if (!entry.json.is_string())
    entry.allow_keys(
        "model set label reward constraints minimize initial normalize const per per_event "
        "per_time discount rates");
  const std::string model = (entry.json.is_string() ? entry : entry.at("model")).text();
  const std::string name = model.substr(0, model.find(':'));
  const bool is_file = registries.models.find(name) == nullptr &&
                       registries.simulators.find(name) == nullptr &&
                       name.find_first_of("./") != std::string::npos;
  // A file's parameters are its constants, under either key.
  const std::optional<JsonNode> constants = entry.find("const");
  if (constants && (!is_file || entry.find("set")))
    throw InputError(constants->place + " is for a file in the PRISM language, in place of set");
  for (const Combination& combination :
       combinations_of(constants ? constants : entry.find("set"))) {
    ModelRequest request{.model = is_file ? (folder / model).string() : model,
                         .options = problem_options_of(entry),
                         .label = label_in(entry, combination)};
    if (is_file) request.options.constants = combination.settings;
    for (const auto& [key, value] : is_file ? Assignments() : combination.settings)
      request.model +=
          (request.model.find(':') == std::string::npos ? ":" : ",") + key + "=" + value;
    sweep.models.push_back(std::move(request));
  }
}

/// Names, or an object with the least and the largest factor for each.
std::map<std::string, Range> tuned_settings_of(const JsonNode& node) {
  std::map<std::string, Range> tuned;
  if (node.json.is_object()) {
    for (const auto& item : node.json.items()) {
      const JsonNode range = node.at(item.key());
      const std::vector<JsonNode> ends = range.items(2);
      tuned[item.key()] = {ends.front().real(1e-100), ends.back().real(1e-100)};
      if (tuned[item.key()].low >= tuned[item.key()].high)
        reject_json(range.json, range.place, "a lower and a higher factor, such as [0.1, 10]");
    }
  } else if (!node.json.empty()) {
    for (const JsonNode& name : node.items(kMostEntries))
      tuned[name.text()] = FactorRange().searched;
  }
  return tuned;
}

void add_learners(const JsonNode& entry, const std::filesystem::path& folder,
                  const Registries& registries, Sweep& sweep) {
  if (!entry.json.is_string()) entry.allow_keys("name label set tune");
  for (const Combination& combination : combinations_of(entry.find("set"))) {
    LearnerRequest request{(entry.json.is_string() ? entry : entry.at("name")).text(),
                           combination.settings, label_in(entry, combination)};
    if (const auto tuned = entry.find("tune")) request.tuned = tuned_settings_of(*tuned);
    for (auto& [key, value] : request.settings) {
      if (names_file(request, key, registries)) value = folder / value;
    }
    sweep.learners.push_back(std::move(request));
  }
}

std::vector<std::uint64_t> seeds_of(const JsonNode& file) {
  const std::optional<JsonNode> seeds = file.find("seeds");
  const std::optional<JsonNode> first = file.find("seed");
  if (!seeds || !seeds->json.is_array())
    return seed_range(seeds ? seeds->count() : 1, first ? first->count() : 0);
  if (first) throw InputError("seed is the first of a count of seeds, and seeds is a list");
  return seeds->counts(kMaxRuns);
}

}  // namespace

Sweep parse_sweep(std::string_view text, const std::filesystem::path& folder,
                  const Registries& registries) {
  const Json document = parse_json(text);
  const JsonNode file{document};
  require_format(document, "sweep/1");
  file.allow_keys("format description steps seeds seed models learners");
  Sweep sweep{.steps = file.at("steps").counts(kMaxRuns), .seeds = seeds_of(file)};
  const auto add_each = [&](const JsonNode& list, const auto& add) {
    for (const JsonNode& entry : list.items(kMostEntries)) {
      add(entry, folder, registries, sweep);
      if (sweep.models.size() + sweep.learners.size() > kMostEntries)
        throw InputError(fmt::format("there are more than {} models and learners", kMostEntries));
    }
  };
  add_each(file.at("models"), add_models);
  if (const auto learners = file.find("learners")) add_each(*learners, add_learners);
  if (sweep.learners.empty()) sweep.learners.emplace_back();
  return sweep;
}

Sweep read_sweep(const std::filesystem::path& path, const Registries& registries) {
  if (path == "suite" && !std::filesystem::is_regular_file(path))
    return parse_sweep(kSuiteSweep, {}, registries);
  const std::string text = read_text_file(path);
  return naming_place(path.string(),
                      [&] { return parse_sweep(text, path.parent_path(), registries); });
}

}  // namespace unichain::api
