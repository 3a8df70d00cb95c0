#include <algorithm>

#include <fmt/format.h>

#include "signal_expressions.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

bool is_constrained(const std::vector<Constraint>& constraints, const std::string& name) {
  return std::ranges::any_of(constraints,
                             [&](const Constraint& c) { return c.signal.name == name; });
}

/// Each replacement takes the place of the first bound that the file put on its signal.
std::vector<Constraint> merged_constraints(const ModelFile& file,
                                           const std::vector<std::string>& texts,
                                           SignalReader& signals) {
  std::vector<Constraint> given;
  given.reserve(texts.size());
  for (const std::string& text : texts) {
    Constraint& constraint = given.emplace_back(parse_bound(text));
    Criterion bounded = signals.criterion(constraint.signal.name);
    constraint.signal = std::move(bounded.signal);
    constraint.per = std::move(bounded.per);
  }
  std::vector<Constraint> merged;
  const auto take_given = [&](const std::string& name) {
    if (is_constrained(merged, name)) return;
    for (const Constraint& constraint : given) {
      if (constraint.signal.name == name) merged.push_back(constraint);
    }
  };
  for (const Constraint& stored : file.constraints) {
    if (is_constrained(given, stored.signal.name)) {
      take_given(stored.signal.name);
    } else {
      merged.push_back(stored);
    }
  }
  for (const Constraint& constraint : given) take_given(constraint.signal.name);
  return merged;
}

/// Only a refusal rests on this. A model checker's one reward structure is there to be measured,
/// while a table's column may be anything.
bool may_be_a_cost(const std::string& name, bool is_a_column) {
  const auto has = [&](std::string_view words) {
    return std::ranges::any_of(split(words, ' '), [&](const std::string& word) {
      return lower_case(name).find(word) != std::string::npos;
    });
  };
  return has("cost loss penalt expens regret") ||
         (is_a_column && lower_case(name) != "r" &&
          !has("reward profit revenue gain payoff utility return income throughput score"));
}

Signal default_objective(ModelFile& file, bool minimizes) {
  if (file.objective) return *file.objective;
  file.require_readable("reward");
  const std::vector<std::string>& candidates = file.rewards.empty() ? file.labels : file.rewards;
  if (candidates.empty()) {
    file.warnings.emplace_back(
        "the file has no reward or label, so the reward is 0; --reward state:ID takes a state's "
        "indicator");
    return {"reward", std::vector<double>(file.model->choice_count())};
  }
  if (candidates.size() > 1) {
    std::vector<std::string> all = file.rewards;
    all.insert(all.end(), file.labels.begin(), file.labels.end());
    throw InputError("several signals could be the reward; choose one with --reward: " +
                     printable(join(all)));
  }
  file.require_readable(candidates[0]);
  const bool has_choices = file.model->choice_count() > file.model->state_count();
  if (has_choices && !minimizes && may_be_a_cost(candidates[0], file.signals_are_columns)) {
    throw InputError(
        fmt::format("the only signal is {}, which may be a cost; give --minimize, or --reward {} "
                    "to maximise it",
                    in_quotes(candidates[0]), shell_word(printable(candidates[0]))));
  }
  if (file.rewards.empty()) {
    file.warnings.push_back("the file has no rewards, so the reward is 1 in the states labelled " +
                            in_quotes(candidates[0]));
  }
  return named_signal(*file.model, candidates[0]);
}

void require_options_to_apply(const ModelFile& file, const ProblemOptions& options) {
  if (!options.constants.empty() && !file.takes_constants)
    throw InputError("--const is for a file in the PRISM language");
  if (!options.per_event.empty() && !file.takes_events)
    throw InputError("--per-event is for a CSV file of rates");
  if (!options.per_time.empty() && !file.model->steps_per_time())
    throw InputError("--per-time is for a model in continuous time");
  if (options.rates && !file.model->steps_per_time())
    throw InputError("--rates is for a CSV or a .tra file that does not say what it holds");
}

void divide_by(const Signal& denominator, Problem& problem) {
  if (!problem.per) problem.per = denominator;
  for (Constraint& constraint : problem.constraints) {
    if (!constraint.per) constraint.per = denominator;
  }
}

}  // namespace

void ModelFile::require_readable(std::string_view signal) const {
  if (const auto found = ambiguous.find(signal); found != ambiguous.end())
    throw InputError(found->second);
}

std::set<std::string> picked_names(std::string_view option, const std::vector<std::string>& picks,
                                   const std::vector<std::string>& names) {
  std::set<std::string> picked;
  for (const std::string& pick : picks) {
    auto found = std::ranges::find(names, pick);
    if (found == names.end()) found = std::ranges::find(names, lower_case(pick), lower_case);
    if (found == names.end())
      throw InputError(fmt::format("{}: {}", option, unknown_name_message("signal", pick, names)));
    picked.insert(*found);
  }
  return picked;
}

void add_label(const std::string& label, std::function<bool(std::size_t)> holds,
               NumberBuilder& builder, ModelFile& file) {
  const std::string name = std::ranges::count(file.rewards, label) > 0 ? "label:" + label : label;
  builder.add_signal(name, [holds = std::move(holds)](std::size_t state, std::size_t) {
    return holds(state) ? 1.0 : 0.0;
  });
  if (label != "init" && label != "deadlock") file.labels.push_back(name);
}

void start_uniformly(const std::vector<std::size_t>& starts, ModelFile& file) {
  if (starts.empty()) return;
  file.initial.resize(file.model->state_count());
  for (const std::size_t state : starts)
    file.initial[state] = 1 / static_cast<double>(starts.size());
  if (starts.size() > 1) {
    file.warnings.push_back(
        fmt::format("{} states are labelled init, and each is equally likely to start unless "
                    "--initial picks one",
                    starts.size()));
  }
}

LoadedProblem choose_problem(ModelFile file, const ProblemOptions& options) {
  require_options_to_apply(file, options);
  const Model& model = *file.model;
  SignalReader signals(file);
  Criterion objective =
      options.reward ? naming_place("--reward", [&] { return signals.criterion(*options.reward); })
                     : Criterion{default_objective(file, options.minimize), file.per};
  Problem problem{.model = file.model,
                  .objective = std::move(objective.signal),
                  .sense = options.minimize ? Sense::minimize : file.sense,
                  .per = std::move(objective.per),
                  .discount = options.discount ? options.discount : file.discount};
  problem.constraints = naming_place(
      "--constraint", [&] { return merged_constraints(file, options.constraints, signals); });
  if (options.per)
    divide_by(naming_place("--per", [&] { return signals.signal(*options.per); }), problem);
  if (options.initial) {
    problem.initial = start_at(
        model, naming_place("--initial", [&] { return find_state(model, *options.initial); }));
  } else {
    problem.initial = file.initial.empty() ? start_at(model, 0) : std::move(file.initial);
  }
  for (const std::string& name : file.rewards) {
    if (name == problem.objective.name || signals.has_used(name)) continue;
    if (file.ambiguous.contains(name)) {
      file.warnings.push_back("left out: " + file.ambiguous.at(name));
      continue;
    }
    file.warnings.push_back(fmt::format("no constraint uses {}; bound it with --constraint {}",
                                        in_quotes(name), shell_word(printable(name) + "<=X")));
  }
  validate(problem);
  return {std::move(problem), std::move(file.warnings)};
}

LoadedProblem with_options(Problem problem, const ProblemOptions& options) {
  validate(problem);
  return choose_problem({.model = problem.model,
                         .objective = std::move(problem.objective),
                         .sense = problem.sense,
                         .constraints = std::move(problem.constraints),
                         .initial = std::move(problem.initial),
                         .per = std::move(problem.per),
                         .discount = std::move(problem.discount)},
                        options);
}

}  // namespace unichain
