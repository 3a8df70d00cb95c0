#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "store/store.hpp"
#include "unichain/experiments/comparison.hpp"
#include "unichain/support/files.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

/// A CSV file whose rows begin with a cell's model, learner and horizon.
class TidyFile {
 public:
  explicit TidyFile(std::string_view columns)
      : text_(fmt::format("model,learner,steps,{}\n", columns)) {}

  void begin(const CellResults& cell) {
    prefix_.clear();
    append_csv_row(std::vector{cell.model.label, cell.label, std::to_string(cell.steps)}, prefix_);
    prefix_.back() = ',';
  }
  void add(const std::vector<std::string>& cells) { append_csv_row(cells, text_ += prefix_); }
  std::string take() { return std::move(text_); }

 private:
  std::string text_;
  std::string prefix_;
};

std::string entry_cell(const std::vector<double>& values, std::size_t index) {
  return index < values.size() ? number_cell(values[index]) : "";
}

std::vector<std::string> sum_cells(const CellResults& cell, std::uint64_t seed,
                                   const CurvePoint& point, std::size_t constraint) {
  return {std::to_string(seed),
          std::to_string(point.step),
          number_cell(point.reward),
          number_cell(point.regret),
          point.violation.empty() ? "" : cell.model.signals[constraint + 1].name,
          entry_cell(point.violation, constraint)};
}

void add_sums(const CellResults& cell, const RunResult& run, TidyFile& runs, TidyFile& curves) {
  // One row for each constraint, and one with no constraint when there is none.
  const std::size_t rows = std::max<std::size_t>(1, run.total().violation.size());
  for (std::size_t k = 0; k < rows; ++k) {
    std::vector<std::string> row = sum_cells(cell, run.seed, run.total(), k);
    row.insert(row.end(), {number_cell(run.pseudo_regret), entry_cell(run.pseudo_violation, k),
                           number_cell(run.peak)});
    runs.add(row);
  }
  for (const CurvePoint& point : run.curve) {
    for (std::size_t k = 0; k < rows; ++k) curves.add(sum_cells(cell, run.seed, point, k));
  }
}

void add_run_tables(const std::filesystem::path& folder, const Results& results, TidyTexts& texts) {
  const std::string_view sums = "seed,step,reward,regret,constraint,violation";
  TidyFile runs(fmt::format("{},pseudo_regret,pseudo_violation,peak", sums));
  TidyFile curves(sums);
  TidyFile traces("seed,step,signal,multiplier,eta,exact,critic_error,gradient_error");
  TidyFile policies("seed,kind,file");
  TidyFile timings("seed,seconds");
  TidyFile failures("seed,cause");
  for (const CellResults& cell : results.cells) {
    for (TidyFile* file : {&runs, &curves, &traces, &policies, &timings, &failures})
      file->begin(cell);
    for (const FailedRun& run : cell.failures) failures.add({std::to_string(run.seed), run.cause});
    for (const RunResult& run : cell.runs) {
      const std::string seed = std::to_string(run.seed);
      add_sums(cell, run, runs, curves);
      for (const TracePoint& point : run.trace) {
        for (std::size_t g = 0; g < cell.model.signals.size(); ++g) {
          traces.add({seed, std::to_string(point.step), cell.model.signals[g].name,
                      g > 0 ? entry_cell(point.multipliers, g - 1) : "", entry_cell(point.eta, g),
                      entry_cell(point.exact, g), number_cell(point.critic_error),
                      number_cell(point.gradient_error)});
        }
      }
      for (const char* kind : {"last", "averaged"}) {
        const std::string name = RunFiles(folder, cell, run.seed).policy_name(kind);
        if (std::filesystem::exists(folder / name)) policies.add({seed, kind, name});
      }
      timings.add({seed, number_cell(run.seconds)});
    }
  }
  texts["runs"] = runs.take();
  texts["curves"] = curves.take();
  texts["traces"] = traces.take();
  texts["policies"] = policies.take();
  texts["timings"] = timings.take();
  texts["failures"] = failures.take();
}

/// One row for each estimate of the record, after the same leading cells.
void add_estimates(TidyFile& file, const CellResults& cell, const std::vector<std::string>& lead,
                   const Record& record, bool are_differences = false) {
  const auto add = [&](const std::string& key, const std::string& constraint, const Datum& value) {
    const auto* const mean = value.as<Estimate>();
    if (mean == nullptr) return;
    std::vector<std::string> row = lead;
    row.insert(row.end(), {key, constraint, number_cell(mean->value), number_cell(mean->low),
                           number_cell(mean->high)});
    if (are_differences) row.push_back(number_cell(mean->p_value));
    file.add(row);
  };
  file.begin(cell);
  for (const Field& field : record) {
    add(field.key, "", field.value);
    const auto* const list = field.value.as<Datum::List>();
    for (std::size_t k = 0; list != nullptr && k < list->size(); ++k)
      add(field.key, cell.model.signals[k + 1].name, (*list)[k]);
    const auto* const quantiles = field.value.as<std::vector<double>>();
    for (std::size_t i = 0; quantiles != nullptr && i < quantiles->size(); ++i) {
      add(fmt::format("regret_q{:02.0f}", 100 * kSummaryQuantiles.at(i)), "",
          Estimate{(*quantiles)[i]});
    }
  }
}

/// `noise_free` is 1 or 0, where there is an exponent that it speaks of.
Record exponent_estimates(const Exponents& exponents) {
  Record record = record_of(exponents);
  if (exponents.regret ||
      std::ranges::any_of(exponents.violation, [](const auto& one) { return one.has_value(); }))
    record.push_back({"noise_free", Estimate{exponents.noise_free ? 1.0 : 0.0}});
  return record;
}

void add_statistics(const Results& results, TidyTexts& texts) {
  TidyFile summaries("seeds,statistic,constraint,value,low,high");
  for (const CellGroup& horizons : group_by_learner(cells_with_runs(results))) {
    for (const CellResults* cell : horizons) {
      Record summary = summary_of(*cell);
      if (cell == horizons.back()) summary += exponent_estimates(exponents_of(horizons));
      add_estimates(summaries, *cell, {std::to_string(cell->runs.size())}, summary);
    }
  }
  texts["summary"] = summaries.take();

  TidyFile differences("baseline,seeds,statistic,constraint,value,low,high,p_value");
  for (const auto& [learner, baseline, seeds, means] : paired_differences(cells_with_runs(results)))
    add_estimates(differences, *learner, {baseline->label, std::to_string(seeds)}, means, true);
  texts["differences"] = differences.take();
}

}  // namespace

TidyTexts tidy_tables(const std::filesystem::path& folder, const Results& results) {
  TidyTexts texts;
  add_run_tables(folder, results, texts);
  add_statistics(results, texts);
  return texts;
}

void write_tidy_tables(const std::filesystem::path& folder, const Results& results) {
  for (const auto& [name, text] : tidy_tables(folder, results))
    write_text_file(folder / (name + ".csv"), text, Durability::buffered);
}

}  // namespace unichain
