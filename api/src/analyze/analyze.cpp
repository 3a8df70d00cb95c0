#include "unichain/api/analyze.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "analyze/quantities.hpp"
#include "analyze/rule.hpp"
#include "unichain/exact/solve.hpp"
#include "unichain/formats/number_table.hpp"
#include "unichain/model/transforms.hpp"
#include "unichain/simulation/kept_policy.hpp"
#include "unichain/support/json.hpp"

namespace unichain::api {
namespace {

/// For each of the fifty or so growths that a rule takes.
constexpr Budget kBudgetOfARule{.operations = 5e9, .bytes = 4e8};

/// For each quantity, when none was asked for: about a second, or a few passes over a huge model.
Budget usual_budget(const Model& model) {
  return {.operations = std::max(1e9, 200 * static_cast<double>(model.transition_count()))};
}

/// A policy that the user gave, and under --exact the fractions that it stands for.
struct GivenPolicy {
  Policy policy;
  std::vector<Rational> exact;
};

GivenPolicy optimal_policy(const Problem& problem, const SolveOptions& options,
                           const Control& control) {
  Solution solution = unichain::solve(problem, options, control);
  if (!solution.policy) {
    throw InputError(
        "--policy optimal: no stationary policy was found that attains the optimum from this "
        "start; solve lists the mixture that does");
  }
  GivenPolicy given{std::move(*solution.policy)};
  if (solution.exact) {
    for (const std::string& fraction : solution.exact->policy)
      given.exact.push_back(written_fraction(fraction));
  }
  return given;
}

GivenPolicy policy_of_table(const Model& model, const NumberTable& table, bool exact) {
  GivenPolicy given{policy_from_table(model, rounded(table))};
  if (!exact) return given;
  std::vector<Number> written(model.choice_count());
  for (std::size_t choice = 0; choice < written.size(); ++choice)
    written[choice] = table[model.state_of(choice)][model.action_of(choice)];
  given.exact = rational_policy(model, written);
  return given;
}

std::optional<GivenPolicy> given_policy(const AnalyzeRequest& request, const Problem& problem,
                                        const Budget& budget, const Control& control) {
  const Model& model = *problem.model;
  if (!request.policy && !request.policy_table) return std::nullopt;
  if (request.theta) throw InputError("give --policy or --theta, not both");
  if (request.policy_table) {
    NumberTable table;
    for (const std::vector<double>& row : *request.policy_table)
      table.emplace_back(row.begin(), row.end());
    return policy_of_table(model, table, request.exact);
  }
  const std::string& name = request.policy.value();
  if (name == "uniform") return GivenPolicy{uniform_policy(model)};
  if (name == "optimal")
    return optimal_policy(problem, {.budget = budget, .exact = request.exact}, control);
  const NumberTable table =
      read_policy_table(name, model, request.exact ? Arithmetic::exact() : Arithmetic());
  return naming_place(name, [&] { return policy_of_table(model, table, request.exact); });
}

/// A table's scores depend on the probabilities alone, so they exist also where θ is infinite.
SparseRows table_scores(const PolicyClass& policy_class, const Policy& policy,
                        const StateTable& states) {
  SparseRows scores(policy_class.parameter_count());
  const std::vector<double> unused_theta(scores.columns());
  for (std::size_t row = 0; row < states.size(); ++row) {
    const PolicyInput state{states.choices(row), states.actions(row)};
    for (std::size_t position = 0; position < state.choices.size(); ++position) {
      policy_class.add_score(unused_theta, state,
                             std::span(policy).subspan(state.choices.first, state.choices.size()),
                             position, scores);
      scores.end_row();
    }
  }
  return scores;
}

EvaluatedPolicy choose_policy(const AnalyzeRequest& request, const Problem& problem,
                              const Representation& representation, const StateTable& states,
                              const std::optional<GivenPolicy>& given) {
  const PolicyClass& policy_class = *representation.policy;
  const bool of_learner = concerns_the_learner(request);
  EvaluatedPolicy chosen{problem};
  if (of_learner || request.rule) chosen.features = feature_table(*representation.critic, states);
  if (given) {
    chosen.policy = given->policy;
    const PolicyClass::Form form = policy_class.form();
    if (of_learner && (form == PolicyClass::Form::table || form == PolicyClass::Form::free_logits))
      chosen.scores = table_scores(policy_class, chosen.policy, states);
    return chosen;
  }
  Random random(0, Stream::initialisation);
  const std::vector<double> theta =
      request.theta ? *request.theta : policy_class.initial_parameters(random);
  if (of_learner) {
    PolicyTables tables = policy_tables(policy_class, theta, states);
    chosen.policy = std::move(tables.policy);
    chosen.scores = std::move(tables.scores);
  } else {
    chosen.policy = policy_at(policy_class, theta, states);
  }
  return chosen;
}

/// Of each of the model's signals. Those among the result's averages are not computed again.
std::vector<double> averages_of_signals(Problem problem, const AnalyzeResult& result,
                                        const Budget& budget) {
  const auto known = [&](const Signal& signal) -> std::optional<double> {
    for (std::size_t g = 0; is_ordinary(result.problem) && g < result.averages.size(); ++g) {
      if (signal_of(result.problem, g).values == signal.values) return result.averages[g];
    }
    return std::nullopt;
  };
  problem.objective.values.assign(problem.objective.values.size(), 0);
  problem.constraints.clear();
  for (const Signal& signal : problem.model->signals()) {
    if (!known(signal)) problem.constraints.push_back({signal});
  }
  const std::vector<double> others = problem.constraints.empty()
                                         ? std::vector<double>()
                                         : long_run_averages(problem, result.policy, budget);
  std::vector<double> averages;
  for (std::size_t next = 1; const Signal& signal : problem.model->signals()) {
    const std::optional<double> value = known(signal);
    averages.push_back(value ? *value : others[next++]);
  }
  return averages;
}

}  // namespace

std::vector<double> read_theta(const std::filesystem::path& path, Assignments& settings) {
  const Table rows = read_number_table(path, "theta");
  std::vector<double> theta;
  for (const std::vector<double>& row : rows) theta.insert(theta.end(), row.begin(), row.end());
  // A pipe cannot be read twice, and a run's file is none.
  if (path.extension() == ".json" && std::filesystem::is_regular_file(path) &&
      kept_policy_in(read_json_file(path)))
    settings.try_emplace("start_file", path.string());
  return theta;
}

AnalyzeResult analyze(const AnalyzeRequest& request, const Registries& registries,
                      const Control& control) {
  if (request.out && !request.rule) throw InputError("--out needs a --rule");
  const auto rule = request.rule ? std::optional(open_rule(*request.rule)) : std::nullopt;
  OpenedModel opened = open_problem(request.model, registries, control);
  AnalyzeResult result{.label = opened.label,
                       .problem = std::move(*opened.problem),
                       .warnings = opened.warnings,
                       .named = request.quantities};
  // The quantities are those of one step, whatever is optimised.
  Problem problem = result.problem;
  problem.per.reset();
  problem.discount.reset();
  for (Constraint& constraint : problem.constraints) constraint.per.reset();
  const Budget budget = request.force ? Budget::unlimited() : Budget();

  std::vector<SettingSpec> specs = registries.representations.settings(true, request.settings);
  specs.push_back(real_setting("c_gamma", "", kPositive, "1", "the weight of eta in A and b"));
  if (rule) {
    specs.push_back(count_setting("rounds", "", {.low = 0, .high = 1e12}, "", ""));
    for (const std::string& name : rule->settings()) {
      if (find_setting(specs, name) == nullptr) specs.push_back(real_setting(name, "", {}, "", ""));
    }
  }
  const Settings settings = resolve_settings("analyze", specs, request.settings);
  const Space space = space_of(problem);
  const Representation representation = registries.representations.make(space, settings);
  require_same_order(representation, *problem.model);
  const std::optional<GivenPolicy> given = given_policy(request, result.problem, budget, control);
  EvaluatedPolicy chosen = choose_policy(request, problem, representation, *space.listed, given);
  if (rule) {
    EvaluatedPolicy subject = chosen;
    // A learner's table is scaled into the unit ball, which would change the rule's steps.
    if (settings.has("critic_file")) {
      const std::string& file = settings.text("critic_file");
      if (!std::filesystem::is_regular_file(file))
        throw InputError("with --rule, critic_file cannot be a pipe");
      subject.features = sparse_rows(read_number_table(file));
    }
    const auto rounds =
        settings.has("rounds") ? std::optional(settings.count("rounds")) : std::nullopt;
    result.rule = naming_place("--rule", [&] {
      return analyze_rule(*rule, subject, request.settings, rounds,
                          request.force ? budget : kBudgetOfARule, control.stop);
    });
    if (!concerns_the_learner(request)) chosen.features.reset();
    if (request.out) store_exhibit(*request.out, rule_exhibit(request, opened.arguments, result));
  }
  const bool asks_for_more =
      request.force || request.exact || request.critic || !request.quantities.empty();
  const Evaluation evaluation(
      std::move(chosen),
      {.budget = asks_for_more ? budget : usual_budget(*problem.model),
       .matrix_budget = request.force ? budget : Budget{.bytes = 1e8},
       .c_gamma = settings.real("c_gamma"),
       .find_optimum = [&](const Problem& own) { return unichain::solve(own, {}, control); },
       .stop = control.stop});
  result.policy = evaluation.policy();
  result.structure = evaluation.structure();
  for (const JudgedAverage& average : judged_averages(result.problem, result.policy, budget)) {
    if (!result.averages.empty()) result.met.push_back(average.met);
    result.averages.push_back(average.value);
  }

  Omissions omissions(result.warnings, control);
  omissions.attempt([&] { result.signal_averages = averages_of_signals(problem, result, budget); });
  if (std::ranges::any_of(result.averages, [](double value) { return std::isnan(value); }))
    omissions.note("a ratio has no value, since its denominator's average is 0 under this policy");
  if (has_ratio(result.problem) && result.structure.classes.size() > 1) {
    control.warn(
        result.warnings.emplace_back("with several recurrent classes a ratio is ambiguous; this is "
                                     "the ratio of the expected averages"));
  }
  add_quantities(request, evaluation, settings, omissions, result);
  if (given && !given->exact.empty()) {
    add_fractions({problem, rational_problem(problem), given->exact, budget}, omissions, result);
  } else if (request.exact) {
    add_fractions(evaluation, omissions, result);
  }
  if (request.sup)
    omissions.attempt([&] { result.suprema = policy_suprema(*problem.model, budget, control); });
  if (const std::optional<double> pace = problem.model->steps_per_time())
    convert_steps_to_time(*pace, result);
  return result;
}

}  // namespace unichain::api
