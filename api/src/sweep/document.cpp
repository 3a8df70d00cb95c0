#include <optional>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "documents.hpp"
#include "unichain/api/sweep.hpp"
#include "unichain/experiments/comparison.hpp"
#include "unichain/simulation/kept_policy.hpp"

namespace unichain::api {
namespace {

Record cell_name(const CellResults& cell) {
  return {{"model", cell.model.label}, {"learner", cell.label}, {"steps", cell.steps}};
}

Record run_fields(const CellResults& cell, const RunResult& run) {
  const auto steps = static_cast<double>(cell.steps);
  std::vector<double> values;
  for (const double violation : run.total().violation)
    values.push_back(constraint_value(cell.model.signals[values.size() + 1], violation / steps));
  return {{"seed", run.seed},
          {"regret", run.total().regret},
          {"violation", run.total().violation},
          {"average_reward", run.total().reward / steps},
          {"constraint_values", values},
          {"pseudo_regret", run.pseudo_regret},
          {"pseudo_violation", run.pseudo_regret ? run.pseudo_violation : Datum()},
          {"peak", run.peak}};
}

/// What `learn` gives of a run besides.
Record run_details(const RunResult& run) {
  Datum::List steps;
  Datum::List regrets;
  Datum::List violations;
  for (const CurvePoint& point : run.curve) {
    steps.emplace_back(point.step);
    regrets.emplace_back(point.regret);
    violations.emplace_back(point.violation);
  }
  std::vector<Record> trace;
  for (const TracePoint& point : run.trace) {
    trace.push_back({{"step", point.step},
                     {"multipliers", point.multipliers},
                     {"eta", point.eta},
                     {"exact", point.exact},
                     {"critic_error", point.critic_error},
                     {"gradient_error", point.gradient_error}});
  }
  return Record{{"last_policy", run.last_policy.empty() ? Datum() : run.last_policy},
                {"averaged_policy", run.averaged_policy.empty() ? Datum() : run.averaged_policy},
                {"curve", Record{{"step", steps}, {"regret", regrets}, {"violation", violations}}},
                {"trace", trace}} +
         kept_policy_fields(run.learned);
}

Record summary_fields(const CellResults& cell) {
  static const std::set<std::string> kWithoutInterval{
      "clipped_violation", "feasible_share", "failed_share", "epsilon_app", "epsilon_bias"};
  Record summary = Record{{"seeds", cell.runs.size()}} + summary_of(cell);
  for (Field& field : summary) {
    if (kWithoutInterval.contains(field.key) && !field.value.is_null())
      field.value = field.value.as<Estimate>()->value;
    if (field.key == "pseudo_violation" && value_at(summary, "pseudo_regret").is_null())
      field.value = {};
  }
  return summary;
}

/// What `learn` and `sweep` both end with.
Record common_fields(const Results& results) {
  std::vector<Record> failures;
  std::set<std::string> warnings(results.warnings.begin(), results.warnings.end());
  for (const CellResults& cell : results.cells) {
    for (const FailedRun& run : cell.failures)
      failures.push_back(cell_name(cell) + Record{{"seed", run.seed}, {"cause", run.cause}});
    for (const std::string& warning : cell.model.warnings)
      warnings.insert(cell.model.label + ": " + warning);
  }
  const auto tables = [&] {
    Record section;
    for (const DataTable& table : summary_tables(cells_with_runs(results))) {
      if (table.id != "differences" || table.rows.size() <= kMostShownRows)
        section.push_back(unnamed(table));
    }
    return section;
  };
  return {{"failures", failures},
          {"warnings", Datum::List(warnings.begin(), warnings.end())},
          unnamed(Datum::deferred(tables))};
}

/// For readers: the averages that the runs reached, each beside what it is to be compared with.
Record reached_averages(const CellResults& cell) {
  if (cell.runs.empty()) return {};
  const auto with_spread = [](double value, const Estimate& mean) {
    return cell_text(value) +
           (mean.high ? " ± " + cell_text(Amount{*mean.high - mean.value, 2}) : "");
  };
  const std::optional<double>& optimum = cell.model.optimal_reward;
  const Estimate reward = measured("reward", cell, 0, true).value();
  Record rows{shown(cell.model.signals[0].name,
                    with_spread(reward.value, reward) +
                        (optimum ? ", where the optimum is " + cell_text(optimum) : ""))};
  for (std::size_t k = 0; k + 1 < cell.model.signals.size(); ++k) {
    const SignalInfo& signal = cell.model.signals[k + 1];
    const Estimate violation = measured("violation", cell, k, true).value();
    rows.push_back(
        shown(signal.name,
              fmt::format("{}, which {} {} {}",
                          with_spread(constraint_value(signal, violation.value), violation),
                          violation.value > 0 ? "misses" : "meets",
                          signal.map.scale < 0 ? "<=" : ">=", cell_text(signal.map.offset))));
  }
  return rows;
}

/// Readers get those that have an effect.
Record setting_fields(const CellResults& cell) {
  Record settings = record_of(cell.settings);
  for (Field& field : settings) {
    if (!field.value.is_null() && cell.settings.facts(field.key).why_idle.empty())
      field.label = "  " + field.key;
  }
  std::vector<Record> maps;
  for (const SignalInfo& signal : cell.model.signals) {
    maps.push_back(
        {{"name", signal.name}, {"offset", signal.map.offset}, {"scale", signal.map.scale}});
    settings.push_back(
        shown("  " + signal.name, fmt::format("seen as (x - {}) / {}", cell_text(signal.map.offset),
                                              cell_text(signal.map.scale))));
  }
  return settings + Record{{"signal_maps", maps}};
}

}  // namespace

Record document_of(const SweepResult& result) {
  if (const std::optional<GridEstimate>& estimate = result.estimate) {
    return {{"runs", Datum::List()},
            {"computed", result.computed},
            {"planned", estimate->runs},
            {"missing", estimate->missing},
            {"estimated_seconds", estimate->seconds},
            unnamed(fmt::format("{} runs, of which {} are still to do: about {}", estimate->runs,
                                estimate->missing, duration_text(estimate->seconds)))};
  }
  std::size_t finished = 0;
  std::size_t left = 0;
  for (const CellResults& cell : result.results.cells) {
    finished += cell.runs.size();
    left += cell.seeds.size() - cell.runs.size() - cell.failures.size();
  }
  const CellGroup cells = cells_with_runs(result.results);
  std::vector<Record> runs;
  std::vector<Record> summaries;
  std::vector<Record> exponents;
  std::vector<Record> differences;
  for (const CellGroup& horizons : group_by_learner(cells)) {
    for (const CellResults* cell : horizons) {
      for (const RunResult& run : cell->runs)
        runs.push_back(cell_name(*cell) + run_fields(*cell, run));
      summaries.push_back(cell_name(*cell) + summary_fields(*cell));
    }
    exponents.push_back(cell_name(*horizons.back()) + record_of(exponents_of(horizons)));
  }
  for (const PairedDifference& pair : paired_differences(cells)) {
    differences.push_back(
        cell_name(*pair.learner) + Record{{"baseline", pair.baseline->label}} + pair.means +
        Record{{"p_value", pair.p_value()},
               {"failed_share", measured("failed_share", *pair.learner).value().value},
               {"baseline_failed_share", measured("failed_share", *pair.baseline).value().value}});
  }
  return Record{{"computed", result.computed},
                unnamed(fmt::format("{} runs are finished, {} of them new.", finished,
                                    result.computed)),
                unnamed(left > 0 ? fmt::format("{} are left to the other shards.", left) : "")} +
         common_fields(result.results) +
         Record{{"summaries", summaries},
                {"exponents", exponents},
                {"differences", differences},
                {"overall", overall_table(cells)},
                {"runs", runs}};
}

Record document_of(const LearnResult& result) {
  const CellResults& cell = result.cell();
  const auto runs = [&] {
    Datum::List list;
    for (const RunResult& run : cell.runs)
      list.emplace_back(run_fields(cell, run) + run_details(run));
    return list;
  };
  const std::optional<double>& optimum = cell.model.optimal_reward;
  const std::vector<std::string> advice = advice_on(cell);
  Record document =
      Record{unnamed(reached_averages(cell)),
             named("model", cell.model.label),
             {"optimal_reward", optimum ? Amount{*optimum, 12} : Datum(), "optimum"},
             {"learner", cell.label},
             shown("learner", cell.learner),
             {"steps", cell.steps},
             {"objective", cell.model.signals.front().name},
             {"settings", setting_fields(cell), "Settings"},
             {"summary", cell.runs.empty() ? Datum() : summary_fields(cell)},
             {"advice", advice},
             {"remark", cell.settings.remark.empty() ? Datum() : cell.settings.remark},
             {"runs", Datum::deferred(runs)}} +
      policy_names(cell.model) + common_fields(result.results);
  document.push_back(unnamed(cell.settings.remark));
  for (const std::string& sentence : advice) document.push_back(unnamed(sentence));
  return document;
}

}  // namespace unichain::api
