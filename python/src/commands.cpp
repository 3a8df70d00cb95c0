#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "bindings.hpp"
#include "unichain/support/csv.hpp"

namespace unichain::python {
namespace {

using api::ModelRequest;
using api::Registries;
using OptionalFolder = std::optional<std::filesystem::path>;
using OptionalText = std::optional<std::string>;
using OptionalTheta = std::optional<std::vector<double>>;

/// The JSON that the command line prints for the same request.
template <class Request, class Result>
std::string answer(Result (*command)(const Request&, const Registries&, const Control&),
                   const Request& request, const Registries& registries = {}) {
  std::string json;
  run_interruptibly(
      [&](const Control& control) { json = to_json(command(request, registries, control)); });
  return json;
}

std::string solve(const ModelRequest& model, const std::string& method,
                  const OptionalText& frontier, bool force, const OptionalFolder& out, bool exact,
                  std::optional<double> within, const std::vector<std::string>& policies,
                  const OptionalFolder& certificate, const OptionalText& vary,
                  std::optional<std::uint64_t> points) {
  return answer(api::solve, {model, api::parse_solve_method(method), frontier, force, out, exact,
                             within, policies, certificate, vary, points});
}

std::string analyze(const ModelRequest& model, const OptionalText& policy,
                    const std::optional<Table>& table, const OptionalTheta& theta,
                    const Assignments& settings, bool critic, bool sup, bool force,
                    const std::vector<std::string>& quantities, bool exact,
                    const OptionalText& rule, const OptionalFolder& out) {
  return answer(api::analyze, {model, policy, table, theta, settings, critic, sup, force,
                               quantities, exact, rule, out});
}

std::string learn(const Registries& registries, const ModelRequest& model,
                  const std::string& learner, const Assignments& settings, std::uint64_t steps,
                  std::uint64_t seeds, std::uint64_t seed, std::size_t threads,
                  const OptionalFolder& out) {
  return answer(api::learn, {model, {learner, settings}, steps, seeds, seed, threads, out},
                registries);
}

std::string forecast(const ModelRequest& model, const std::vector<double>& steps,
                     const Assignments& settings, std::optional<std::uint64_t> seeds, bool force,
                     std::size_t threads, const OptionalFolder& out) {
  return answer(api::forecast, {model, steps, settings, seeds, force, threads, out});
}

std::string check(const Registries& registries, const std::optional<ModelRequest>& model,
                  const std::vector<std::string>& only, const OptionalText& form,
                  const OptionalTheta& theta, const Assignments& settings, bool search, bool force,
                  std::size_t threads, const OptionalFolder& out,
                  const std::vector<std::string>& claims, bool prove,
                  const OptionalFolder& certificate, const OptionalFolder& coq) {
  return answer(api::check,
                {model, only, form ? std::optional(api::parse_form(*form)) : std::nullopt, theta,
                 settings, search, force, threads, out, claims, prove, certificate, coq},
                registries);
}

/// The sweep names each of the `objects` by its key.
api::Sweep with_objects(api::Sweep grid, const std::map<std::string, ModelRequest>& objects) {
  for (ModelRequest& model : grid.models) {
    if (!objects.contains(model.model)) continue;
    ModelRequest object = objects.at(model.model);
    object.options = model.options;
    if (!model.label.empty()) object.label = model.label;
    model = std::move(object);
  }
  return grid;
}

std::string sweep(const Registries& registries, const api::Sweep& grid, const OptionalFolder& out,
                  std::size_t threads, std::size_t shard, std::size_t shards, bool dry_run) {
  return answer(api::sweep, {grid, {out, threads, shard, shards}, dry_run}, registries);
}

std::string tune(const Registries& registries, const api::Sweep& grid, std::uint64_t trials,
                 std::uint64_t tuning_seeds, std::size_t threads, const OptionalFolder& out) {
  return answer(api::tune, {grid, trials, tuning_seeds, threads, out}, registries);
}

std::string probe(const Registries& registries, const std::string& learner,
                  const Assignments& settings, const OptionalText& reference, std::uint64_t steps,
                  std::uint64_t seeds, std::uint64_t states,
                  std::optional<std::uint64_t> constraints, std::uint64_t tries, double seconds,
                  std::uint64_t seed, std::size_t threads, const OptionalFolder& out) {
  return answer(api::probe,
                {{learner, settings},
                 reference,
                 steps,
                 seeds,
                 states,
                 constraints,
                 tries,
                 seconds,
                 seed,
                 threads,
                 out},
                registries);
}

std::string plot(const std::filesystem::path& folder, const std::vector<std::string>& models,
                 const std::vector<std::string>& learners,
                 const std::vector<std::filesystem::path>& files,
                 const std::vector<std::string>& texts) {
  std::string json;
  run_interruptibly([&](const Control& control) {
    json = to_json(api::plot({folder, models, learners, 0, files, texts}, control));
  });
  return json;
}

using Rows = std::vector<std::vector<std::string>>;

/// Each table as rows of text, the header first; and the folder's warnings.
std::pair<std::map<std::string, Rows>, std::vector<std::string>> load(
    const std::filesystem::path& folder) {
  const py::gil_scoped_release released;
  const Results results = load_results(folder);
  std::map<std::string, Rows> tables;
  TidyTexts texts = tidy_tables(folder, results);
  for (const Exhibit& exhibit : results.exhibits) {
    for (const DataTable& table : exhibit.tables) texts.emplace(table.id, to_csv(table));
  }
  for (const auto& [name, text] : texts) {
    Rows& rows = tables[name];
    parse_csv(text, ',', [&](std::span<const std::string> fields, std::size_t /*line*/) {
      rows.emplace_back();
      for (const std::string& field : fields) rows.back().emplace_back(csv_unguard(field));
    });
  }
  return {std::move(tables), results.warnings};
}

}  // namespace

void bind_commands(py::module_& module) {
  py::class_<api::Sweep>(module, "Sweep")
      .def("with_objects", &with_objects)
      .def_static("parse", [](const std::string& text) { return api::parse_sweep(text); })
      .def_static("read", [](const std::filesystem::path& path) { return api::read_sweep(path); });
  module.def("solve", &solve)
      .def("analyze", &analyze)
      .def("learn", &learn)
      .def("forecast", &forecast)
      .def("check", &check)
      .def("sweep", &sweep)
      .def("tune", &tune)
      .def("probe", &probe)
      .def("plot", &plot)
      .def("load", &load);
  module.def("convert", [](const ModelRequest& model, const std::filesystem::path& out) {
    return answer(api::convert, {model, out});
  });
  module.def("verify",
             [](const std::filesystem::path& file, const std::optional<ModelRequest>& model) {
               return answer(api::verify, {file, model});
             });
  module.def("catalogue", [](const std::string& only) { return to_json(api::list(only)); });
}

}  // namespace unichain::python
