#include "unichain/api/tune.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "documents.hpp"
#include "tune/scoring.hpp"
#include "unichain/experiments/parallel.hpp"

namespace unichain::api {
namespace {

constexpr std::uint64_t kUsualTestSeeds = 32;
constexpr std::uint64_t kMostTrials = 10'000;
constexpr std::size_t kBestFinalists = 3;
/// The finalists' seeds, as a multiple of a trial's.
constexpr std::uint64_t kFinalSeeds = 4;

std::vector<std::uint64_t> seeds_apart_from(const std::vector<std::uint64_t>& taken,
                                            std::uint64_t count) {
  std::uint64_t first = kMaxRuns;
  while (std::ranges::any_of(taken, [&](std::uint64_t seed) { return seed - first < count; }))
    first += kMaxRuns;
  return seed_range(count, first);
}

/// Where a factor can change the setting: its formula.
std::optional<std::string> formula_to_scale(const SettingSpec& spec,
                                            std::span<const PlannedCell> cells) {
  if (spec.kind == SettingSpec::Kind::text) return std::nullopt;
  for (const PlannedCell& planned : cells) {
    const Settings& settings = planned.cell.settings;
    const Settings::Facts& facts = settings.facts(spec.name);
    if (!facts.formula.empty() && facts.why_idle.empty() && settings.real(spec.name) != 0)
      return facts.formula;
  }
  return std::nullopt;
}

void add_setting(TunedLearner& learner, const SettingSpec& spec, const std::string& formula,
                 Range searched) {
  FactorRange range;
  if (const double value = parse_real(formula).value_or(0); value > 0)
    range.allowed = {std::max(0.0, spec.range.low / value), spec.range.high / value};
  const auto within = [&](double factor) {
    return std::clamp(factor, range.allowed.low, range.allowed.high);
  };
  range.searched = {within(searched.low), within(searched.high)};
  learner.settings.push_back({spec, formula});
  learner.ranges.push_back(range);
}

void choose_settings(TunedLearner& learner, const std::vector<SettingSpec>& specs,
                     std::span<const PlannedCell> cells) {
  const LearnerRequest& asked = learner.request;
  for (const auto& [name, searched] : asked.tuned.value_or(std::map<std::string, Range>())) {
    const SettingSpec* const spec = find_setting(specs, name);
    const auto formula = spec != nullptr ? formula_to_scale(*spec, cells) : std::nullopt;
    if (!formula) {
      throw InputError(
          fmt::format("{} cannot tune {}: it must be one of its numbers that has an effect here "
                      "and is not 0; `set` gives it a value to start from",
                      asked.label, in_quotes(name)));
    }
    add_setting(learner, *spec, *formula, searched);
  }
  if (asked.tuned) return;
  for (const SettingSpec& spec : specs) {
    const bool is_given =
        asked.settings.contains(spec.name) || asked.settings.contains(spec.symbol);
    if (is_given || !spec.is_tuned || spec.only_in_formulas ||
        spec.stands_for != ModelConstant::none)
      continue;
    if (const auto formula = formula_to_scale(spec, cells))
      add_setting(learner, spec, *formula, FactorRange().searched);
  }
}

LearnerRequest with_factors(const TunedLearner& learner, std::span<const double> factors) {
  LearnerRequest request = learner.request;
  for (std::size_t k = 0; k < factors.size(); ++k) {
    request.settings.erase(learner.settings[k].spec.symbol);
    request.settings[learner.settings[k].spec.name] = learner.settings[k].times(factors[k]);
  }
  return request;
}

/// The best of many trials owes part of its score to luck with their seeds, so the best few and the
/// defaults meet again on new ones.
std::vector<TuningTrial> finalists_of(std::vector<TuningTrial> trials) {
  std::vector<TuningTrial> finalists{trials[0]};
  std::ranges::stable_sort(trials, {}, &TuningTrial::score);
  for (const TuningTrial& trial : trials) {
    if (finalists.size() <= kBestFinalists &&
        std::ranges::count(finalists, trial.factors, &TuningTrial::factors) == 0)
      finalists.push_back(trial);
  }
  return finalists;
}

void search_settings(TunedLearner& learner, TrialScorer& scorer,
                     const std::vector<std::uint64_t>& seeds,
                     const std::function<void(double)>& report) {
  const auto score_on = [&](const std::vector<std::uint64_t>& own, std::span<TuningTrial> trials) {
    std::vector<LearnerRequest> requests;
    for (const TuningTrial& trial : trials)
      requests.push_back(with_factors(learner, trial.factors));
    const std::vector<double> scores = scorer.scores(requests, own);
    for (std::size_t i = 0; i < trials.size(); ++i) trials[i].score = scores[i];
    report(static_cast<double>(trials.size() * own.size()));
  };
  const auto split = seeds.begin() + static_cast<std::ptrdiff_t>(scorer.request.tuning_seeds);
  learner.trials =
      search_factors(learner.ranges, scorer.request.trials, [&](std::span<TuningTrial> round) {
        score_on({seeds.begin(), split}, round);
      });
  learner.finalists = finalists_of(learner.trials);
  score_on({split, seeds.end()}, learner.finalists);
  std::ranges::stable_sort(learner.finalists, {}, &TuningTrial::score);
  if (std::isinf(learner.finalists[0].score)) {
    throw NumericalError(fmt::format("{} failed with its defaults and its best trials: {}",
                                     learner.request.label, scorer.failure.value_or("")));
  }
  learner.request = with_factors(learner, learner.finalists[0].factors);
}

std::vector<std::string> tuning_warnings(const TunedLearner& learner, const TrialScorer& scorer) {
  std::vector<std::string> warnings;
  if (scorer.failure)
    warnings.push_back(fmt::format("{}: some trials failed, and count as the worst: {}",
                                   learner.request.label, *scorer.failure));
  for (std::size_t k = 0; k < learner.ranges.size(); ++k) {
    if (learner.ranges[k].edge_at(learner.finalists[0].factors[k]) == 0) continue;
    warnings.push_back(
        fmt::format("{}: the chosen {} lies at the edge of its range, so more trials may do better",
                    learner.request.label, learner.settings[k].spec.name));
  }
  return warnings;
}

}  // namespace

std::string TunedSetting::times(double factor) const {
  if (factor == 1) return formula;
  const Interval& range = spec.range;
  const bool is_whole = spec.kind == SettingSpec::Kind::count;
  if (const std::optional<double> value = parse_real(formula)) {
    const double scaled = std::clamp(factor * *value, range.low, range.high);
    return is_whole ? fmt::format("{:.0f}", scaled) : fmt::format("{:.4g}", scaled);
  }
  std::string text = fmt::format("{:.3g}*({})", factor, formula);
  if (!is_whole && factor < 1 && range.low > 0) return fmt::format("max({},{})", range.low, text);
  if (!is_whole && factor > 1 && std::isfinite(range.high))
    return fmt::format("min({},{})", range.high, text);
  return text;
}

TuneResult tune(const TuneRequest& request, const Registries& registries, const Control& control) {
  if (request.trials == 0 || request.trials > kMostTrials)
    throw InputError(
        fmt::format("trials is {}, but must be from 1 to {}", request.trials, kMostTrials));
  if (request.tuning_seeds == 0 || request.tuning_seeds > kMostTrials)
    throw InputError(fmt::format("tuning seeds are {}, but must be from 1 to {}",
                                 request.tuning_seeds, kMostTrials));
  require_thread_limit(request.threads);
  SweepRequest test{.sweep = request.sweep,
                    .options = {.folder = request.out, .threads = request.threads},
                    .warns_of_settings = false};
  if (test.sweep.seeds.size() == 1)
    test.sweep.seeds = seed_range(kUsualTestSeeds, test.sweep.seeds[0]);
  validate_lists(test.sweep, registries);
  const std::vector<SweptModel> models =
      solve_models(test.sweep, test.options, registries, {.stop = control.stop});

  TuneResult result;
  result.test_seeds = test.sweep.seeds;
  result.tuning_seeds =
      seeds_apart_from(result.test_seeds, (1 + kFinalSeeds) * request.tuning_seeds);
  std::vector<TrialScorer> scorers;
  std::vector<std::string> warnings;
  double work = 0;
  for (const LearnerRequest& asked : request.sweep.learners) {
    scorers.push_back(
        {request, models, registries, revision_of(asked, test.options, registries), control.stop});
    TunedLearner& learner = result.learners.emplace_back(
        TunedLearner{asked, builtin_learners().find(asked.name) != nullptr});
    learner.request.label = label_of(asked, registries);
    const std::vector<PlannedCell> cells = scorers.back().cells_of(asked, result.test_seeds);
    choose_settings(learner, registries.learners.at(asked.name).settings, cells);
    std::ranges::copy(setting_warnings(cells), std::back_inserter(warnings));
    if (!learner.settings.empty())
      work += static_cast<double>(request.tuning_seeds *
                                  (request.trials + kFinalSeeds * (kBestFinalists + 1)));
  }

  double done = 0;
  for (std::size_t i = 0; i < scorers.size(); ++i) {
    TunedLearner& learner = result.learners[i];
    if (learner.settings.empty()) continue;
    search_settings(learner, scorers[i], result.tuning_seeds,
                    [&](double more) { control.report("tuning", (done += more) / work); });
    std::ranges::copy(tuning_warnings(learner, scorers[i]), std::back_inserter(warnings));
  }
  for (const std::string& warning : warnings) control.warn(warning);
  std::ranges::transform(result.learners, test.sweep.learners.begin(), &TunedLearner::request);
  static_cast<SweepResult&>(result) = sweep(test, registries, control);
  result.results.warnings.insert(result.results.warnings.end(), warnings.begin(), warnings.end());
  result.methods = methods_paragraph(request, result);
  if (request.out) store_tuning(*request.out, result);
  return result;
}

}  // namespace unichain::api
