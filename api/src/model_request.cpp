#include "unichain/api/model_request.hpp"

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "unichain/support/text.hpp"

namespace unichain::api {
namespace {

std::vector<std::string> option_words(const ProblemOptions& options) {
  std::vector<std::string> words;
  if (options.reward) words.insert(words.end(), {"--reward", *options.reward});
  for (const std::string& bound : options.constraints)
    words.insert(words.end(), {"--constraint", bound});
  if (options.minimize) words.emplace_back("--minimize");
  if (options.initial) words.insert(words.end(), {"--initial", *options.initial});
  if (options.normalize) words.emplace_back("--normalize");
  for (const auto& [name, value] : options.constants)
    words.insert(words.end(), {"--const", name + "=" + value});
  if (options.per) words.insert(words.end(), {"--per", *options.per});
  for (const std::string& name : options.per_event)
    words.insert(words.end(), {"--per-event", name});
  for (const std::string& name : options.per_time) words.insert(words.end(), {"--per-time", name});
  if (options.discount) words.insert(words.end(), {"--discount", *options.discount});
  if (options.rates) words.emplace_back("--rates");
  return words;
}

std::string with_choices(std::string label, const ProblemOptions& options) {
  for (const auto& [name, value] : options.constants) label += " " + name + "=" + value;
  if (options.minimize) label += " min";
  if (options.reward) label += " " + *options.reward;
  for (const std::string& bound : options.constraints) label += " " + bound;
  if (options.per) label += " per " + *options.per;
  if (options.discount) label += " at " + *options.discount;
  if (options.initial) label += " from " + *options.initial;
  return label;
}

LoadedProblem load_problem(const ModelRequest& request, const Registries& registries) {
  if (request.problem) return with_options(*request.problem, request.options);
  const std::string name = request.model.substr(0, request.model.find(':'));
  if (registries.models.find(name) != nullptr)
    return with_options(make_named(request.model, registries.models), request.options);
  std::error_code ignored;
  if (name.find_first_of("./") == std::string::npos &&
      !std::filesystem::exists(request.model, ignored)) {
    std::vector<std::string> known = registries.models.names();
    for (const std::string& simulator : registries.simulators.names()) known.push_back(simulator);
    throw InputError(unknown_name_message("model", name, known) + ", or give a file");
  }
  return read_problem(request.model, request.options, registries.formats);
}

}  // namespace

OpenedModel open_model(const ModelRequest& request, const Registries& registries,
                       const Control& control) {
  const std::string name = request.model.substr(0, request.model.find(':'));
  const std::vector<std::string> options = option_words(request.options);
  OpenedModel opened{.label = request.model,
                     .arguments = request.model.empty() ? "MODEL" : shell_word(request.model)};
  for (const std::string& word : options) opened.arguments += " " + shell_word(word);

  if (request.environment || (!request.problem && registries.simulators.find(name) != nullptr)) {
    if (!options.empty())
      throw InputError(options.front() +
                       " needs a model; a simulator takes only its own parameters");
    opened.simulator = request.environment ? *request.environment
                                           : make_named(request.model, registries.simulators);
    if (request.environment) opened.label = opened.simulator->name;
  } else {
    LoadedProblem loaded = load_problem(request, registries);
    if (request.problem || registries.models.find(name) == nullptr)
      opened.label = loaded.problem.model->name();
    opened.problem = std::move(loaded.problem);
    opened.warnings = std::move(loaded.warnings);
  }
  if (opened.label.empty()) opened.label = "model";
  opened.label =
      request.label.empty() ? with_choices(opened.label, request.options) : request.label;
  for (const std::string& warning : opened.warnings) control.warn(warning);
  return opened;
}

OpenedModel open_problem(const ModelRequest& request, const Registries& registries,
                         const Control& control) {
  OpenedModel opened = open_model(request, registries, control);
  if (!opened.problem && opened.simulator) opened.problem = opened.simulator->problem;
  if (!opened.problem)
    throw InputError(opened.label +
                     " is only a simulator, with no model to compute on; use learn or sweep");
  return opened;
}

}  // namespace unichain::api
