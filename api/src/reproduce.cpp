#include "unichain/api/reproduce.hpp"

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "documents.hpp"
#include "sweep_texts.hpp"
#include "unichain/api/tune.hpp"
#include "unichain/engine/exhibit.hpp"
#include "unichain/experiments/parallel.hpp"
#include "unichain/experiments/summary.hpp"

namespace unichain::api {
namespace {

std::vector<ForecastResult> forecast_schedules(const ReproduceRequest& request,
                                               const Registries& registries,
                                               const Control& control) {
  std::vector<ForecastResult> results;
  // These are the built-in models that meet the theorem's hypotheses.
  for (const char* model : {"interior", "jackpot:constrained=1"}) {
    std::vector<ForecastResult> own;
    for (const char* schedule : {"paper", "repaired"}) {
      own.push_back(forecast(
          {.model = {model},
           .steps = {1e6, 1e8, 1e10, 1e12, 1e14, 1e18, 1e22, 1e26, 1e30},
           .settings = {{"schedule", schedule}, {"policy", "reduced"}, {"theta_bound", "3"}},
           .threads = request.threads,
           .effort = 0.25},
          registries, {.on_progress = control.on_progress, .stop = control.stop}));
    }
    store_exhibit(request.out,
                  forecast_exhibit("Forecast of Theorem 9 on " + own[0].label,
                                   fmt::format("unichain reproduce # {}", model), own));
    results.insert(results.end(), own.begin(), own.end());
  }
  return results;
}

}  // namespace

ReproduceResult reproduce(const ReproduceRequest& request, const Registries& registries,
                          const Control& control) {
  require_thread_limit(request.threads);
  if (request.full && request.model)
    throw InputError("--full has its own models, and takes no MODEL");
  Sweep main_job = parse_sweep(kMainSweep);
  if (request.model) main_job.models = {*request.model};
  SolveRequest solving{.model = main_job.models.front(), .out = request.out};
  if (!request.model)
    solving.frontier = open_problem(solving.model).problem.value().constraints.front().signal.name;

  ReproduceResult result{solve(solving, registries, control)};
  const auto add_failures = [&](const std::vector<std::string>& more) {
    result.failures.insert(result.failures.end(), more.begin(), more.end());
  };
  const auto draw = [&](const SweepResult& runs, const std::filesystem::path& folder) {
    add_failures(runs.failures());
    try {
      result.reports.push_back(plot({.folder = folder, .threads = request.threads}, control));
    } catch (const OutputError& error) {
      add_failures({error.what()});
    }
  };
  result.checks = check({.model = request.model, .threads = request.threads, .out = request.out},
                        registries, control);
  add_failures(result.checks.failures);
  if (!request.model) result.forecasts = forecast_schedules(request, registries, control);
  result.learning =
      sweep({main_job, {.folder = request.out, .threads = request.threads}}, registries, control);
  draw(result.learning, request.out);
  if (!request.full) return result;
  for (const auto& [name, text] : kFullSweeps)
    draw(sweep({parse_sweep(text), {.folder = request.out / name, .threads = request.threads}},
               registries, control),
         request.out / name);
  for (const auto& [name, text] : kTunedSweeps)
    draw(tune({.sweep = parse_sweep(text),
               .trials = 24,
               .tuning_seeds = 3,
               .threads = request.threads,
               .out = request.out / name},
              registries, control),
         request.out / name);
  return result;
}

Record document_of(const ReproduceResult& result) {
  std::map<Verdict, std::set<std::string>> repairs;
  for (const Finding& finding : result.checks.checks) {
    if (finding.form == Form::repaired) repairs[finding.verdict].insert(finding.id);
  }
  Record document{
      {"solve", document_of(result.optimum)},
      {"check", document_of(result.checks)},
      {"sweep", document_of(result.learning)},
      unnamed(fmt::format("The optimum of {} is {:.10g}.", result.optimum.label,
                          result.optimum.solution.optimal_reward)),
      unnamed(cause_table(result.checks.checks)),
      unnamed(fmt::format("Repairs that hold: {}. Repairs refuted: {}.",
                          repairs[Verdict::holds].size(), repairs[Verdict::refuted].size()))};
  std::vector<Record> forecasts;
  for (const ForecastResult& forecast : result.forecasts)
    document.push_back(unnamed(forecasts.emplace_back(document_of(forecast))));
  for (const DataTable& table : summary_tables(cells_with_runs(result.learning.results))) {
    if (table.id == "regret" || table.id == "rates") document.push_back(unnamed(table));
  }
  std::vector<Record> reports;
  for (const PlotResult& report : result.reports)
    document.push_back(unnamed(reports.emplace_back(document_of(report))));
  return document +
         Record{{"forecasts", forecasts}, {"reports", reports}, {"failures", result.failures}};
}

}  // namespace unichain::api
