// What `tune` tells: its tables, and the paragraph for the paper.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "documents.hpp"
#include "unichain/plots/report.hpp"
#include "unichain/support/files.hpp"

namespace unichain::api {
namespace {

std::string in_prose(std::vector<std::string> items) {
  if (items.size() < 2) return join(items);
  const std::string last = items.back();
  items.pop_back();
  return join(items) + " and " + last;
}

std::string with_commas(std::uint64_t number) {
  return number < 1000 ? std::to_string(number)
                       : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

template <class Test>
std::string labels_where(const TuneResult& result, const Test& test) {
  std::vector<std::string> labels;
  for (const TunedLearner& learner : result.learners) {
    if (test(learner)) labels.push_back(learner.request.label);
  }
  return in_prose(labels);
}

DataTable chosen_table(const TuneResult& result) {
  DataTable table{"tuned-settings", "Tuned settings",
                  "The setting that each learner has on every model and at every horizon, as a "
                  "factor of its default, and the factors that were searched."};
  for (const TunedLearner& learner : result.learners) {
    for (std::size_t k = 0; k < learner.settings.size(); ++k) {
      const std::string& name = learner.settings[k].spec.name;
      const FactorRange& range = learner.ranges[k];
      table.rows.push_back({named("learner", learner.request.label), named("setting", name),
                            named("chosen", learner.request.settings.at(name)),
                            named("factor", Amount{learner.finalists[0].factors[k], 3}),
                            named("from", Amount{range.searched.low, 3}),
                            named("to", Amount{range.searched.high, 3}),
                            named("widened", range.was_widened)});
    }
  }
  return table;
}

std::vector<Record> trial_records(const TunedLearner& learner,
                                  std::span<const TuningTrial> trials) {
  std::vector<Record> records;
  for (const TuningTrial& trial : trials) {
    Record factors;
    for (std::size_t k = 0; k < trial.factors.size(); ++k)
      factors.push_back({learner.settings[k].spec.name, trial.factors[k]});
    records.push_back(
        {{"factors", factors}, {"score", std::isfinite(trial.score) ? trial.score : Datum()}});
  }
  return records;
}

Record tuning_fields(const TuneResult& result) {
  std::vector<Record> learners;
  for (const TunedLearner& learner : result.learners) {
    Record settings;
    for (const auto& [name, text] : learner.request.settings) settings.push_back({name, text});
    learners.push_back({{"name", learner.request.name},
                        {"label", learner.request.label},
                        {"settings", settings},
                        {"trials", trial_records(learner, learner.trials)},
                        {"finalists", trial_records(learner, learner.finalists)}});
  }
  return {
      {"learners", learners},
      {"searched", chosen_table(result)},
      {"tuning_seeds",
       std::vector<std::size_t>(result.tuning_seeds.begin(), result.tuning_seeds.end())},
      {"test_seeds", std::vector<std::size_t>(result.test_seeds.begin(), result.test_seeds.end())},
      {"methods", result.methods, "Methods"}};
}

std::string search_sentences(const TuneRequest& request, const TuneResult& result) {
  const std::string tuned =
      labels_where(result, [](const TunedLearner& one) { return !one.trials.empty(); });
  const std::string plain =
      labels_where(result, [](const TunedLearner& one) { return one.trials.empty(); });
  const std::string widened = labels_where(result, [](const TunedLearner& one) {
    return std::ranges::any_of(one.ranges, &FactorRange::was_widened);
  });
  const bool has_optima = std::ranges::all_of(result.results.cells, [](const CellResults& cell) {
    return cell.model.optimal_reward.has_value();
  });
  std::string text;
  if (!tuned.empty()) {
    text = fmt::format(
        "We tuned {} with the same budget: {} trials each, on {} seeds. A trial multiplied the "
        "default formulas of the settings by factors that an evolution strategy drew on a "
        "logarithmic scale, and the first trial was the default. {}"
        "A trial scored the mean, over all models and horizons T, of asinh(10 E / sqrt(T)), where "
        "E "
        "is the positive part of the mean regret plus that of each mean violation, with every "
        "signal scaled to its range.{} "
        "The default and up to three of the best other trials ran on {} further seeds, and the "
        "winner became the one setting for all models and horizons. ",
        tuned, request.trials, request.tuning_seeds,
        widened.empty()
            ? ""
            : "A range was widened whenever its edge won, which happened for " + widened + ". ",
        has_optima
            ? ""
            : " Where the optimum is unknown, regret was counted from the best reward of one step.",
        result.tuning_seeds.size() - request.tuning_seeds);
  }
  return plain.empty() ? text : text + "No setting was tuned for " + plain + ". ";
}

}  // namespace

std::string methods_paragraph(const TuneRequest& request, const TuneResult& result) {
  std::vector<std::string> models;
  for (const CellResults& cell : result.results.cells) {
    if (models.empty() || models.back() != cell.model.label) models.push_back(cell.model.label);
  }
  std::vector<std::string> horizons(request.sweep.steps.size());
  std::ranges::transform(request.sweep.steps, horizons.begin(), with_commas);
  const std::string ours =
      labels_where(result, [](const TunedLearner& one) { return one.is_built_in; });
  return fmt::format(
      "We ran each learner on {}, for {} steps. {}All reported figures are means over {} test "
      "seeds, which had no part in any choice. "
      "Intervals are 95% Student intervals, widened for skew. Learners are compared by paired "
      "tests, with the Holm correction over all pairs on a model.{}",
      in_prose(models), in_prose(horizons), search_sentences(request, result),
      result.test_seeds.size(),
      ours.empty() ? ""
                   : " For " + ours +
                         " we used the implementation in unichain, whose manual lists its "
                         "departures from the published algorithms.");
}

void store_tuning(const std::filesystem::path& folder, const TuneResult& result) {
  write_text_file(folder / "tuned.json", to_json(tuning_fields(result)) + '\n');
  write_text_file(folder / "methods.txt", result.methods + '\n');
  write_text_file(folder / "methods.tex", latex_paragraph(result.methods));
  const DataTable chosen = chosen_table(result);
  store_exhibit(folder,
                {.title = "Tuning",
                 .command = "unichain tune",
                 .tables = chosen.rows.empty() ? std::vector<DataTable>() : std::vector{chosen}});
}

Record document_of(const TuneResult& result) {
  return document_of(static_cast<const SweepResult&>(result)) + tuning_fields(result);
}

}  // namespace unichain::api
