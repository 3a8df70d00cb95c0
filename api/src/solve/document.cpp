#include <cfloat>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "documents.hpp"
#include "solve/certificates.hpp"
#include "solve/vary.hpp"

namespace unichain::api {
namespace {

/// With the fraction at `index`, when there are fractions.
Amount exact_amount(double value, std::span<const std::string> fractions, std::size_t index,
                    int digits = 10) {
  return {value, digits, fractions.empty() ? "" : fractions[index]};
}

std::string actions_text(const Model& model, std::size_t state, const Policy& policy,
                         std::span<const std::string> fractions) {
  std::vector<std::string> parts;
  for (const std::size_t choice : model.choices(state)) {
    if (policy[choice] == 0) continue;
    parts.push_back(model.action_labels()[model.action_of(choice)]);
    if (policy[choice] < 1)
      parts.back() += " (" + cell_text(exact_amount(policy[choice], fractions, choice, 6)) + ")";
  }
  return join(parts);
}

/// For readers. Three or more states in a row with the same action take one line.
Record policy_rows(const std::string& caption, const Model& model, const Policy& policy,
                   std::span<const std::string> fractions = {}) {
  DataTable table{.caption = caption};
  const Labels& labels = model.state_labels();
  std::size_t first = 0;
  while (first < model.state_count() && table.rows.size() < kMostShownRows) {
    const std::string actions = actions_text(model, first, policy, fractions);
    std::size_t end = first + 1;
    while (end < model.state_count() && actions_text(model, end, policy, fractions) == actions)
      ++end;
    if (end - first < 3) end = first + 1;
    table.rows.push_back(
        {shown("state", labels[first] + (end == first + 1 ? "" : " to " + labels[end - 1])),
         shown("action", actions)});
    first = end;
  }
  return {unnamed(table), rows_left_off(model.state_count() - first)};
}

Record policy_section(const Model& model, const Solution& solution) {
  const ExactSolution exact = solution.exact.value_or(ExactSolution());
  if (solution.policy) return policy_rows("", model, *solution.policy, exact.policy);
  const std::string reason =
      solution.stationary_optimum == StationaryOptimum::none ? "No stationary policy attains it."
      : solution.stationary_optimum == StationaryOptimum::unknown
          ? "No stationary policy was found that attains it."
          : "A stationary policy attains it, with chances too small for doubles.";
  Record section{unnamed(reason + " Pick one of these at the start.")};
  for (std::size_t i = 0; i < solution.mixture.size(); ++i) {
    const WeightedPolicy& part = solution.mixture[i];
    section += policy_rows(
        "With probability " + cell_text(exact_amount(part.probability, exact.mixture, i)) + ":",
        model, to_policy(model, part.choices));
  }
  if (const std::optional<NearOptimum>& near = solution.near_optimum) {
    section += policy_rows(
        fmt::format(
            "This stationary policy meets the bounds on a single trajectory. It gets {:.10g}, "
            "which is {:.2g} from the optimum; --within GAP chooses how near it comes.",
            near->reward, near->gap),
        model, near->policy);
  }
  return section;
}

/// The keys "policy" and "mixture", of which at most one is not null.
Record attainment(const Model& model, const std::optional<Policy>& policy,
                  std::span<const WeightedPolicy> mixture,
                  std::span<const std::string> fractions = {}) {
  std::vector<Record> parts;
  for (const WeightedPolicy& part : mixture.first(policy ? 0 : mixture.size())) {
    const auto table = [&] { return to_table(model, to_policy(model, part.choices)); };
    parts.push_back({{"probability", exact_amount(part.probability, fractions, parts.size())},
                     {"policy", Datum::deferred(table)}});
  }
  return {{"policy", policy ? by_state(model, *policy) : Datum()},
          {"mixture", parts.empty() ? Datum() : parts}};
}

Record frontier_fields(const SolveResult& result) {
  const std::vector<FrontierPoint>& points = result.frontier;
  DataTable frontier{.caption = frontier_sentence(result) +
                                " --out DIR draws it, and stores their policies."};
  for (const FrontierPoint& point : points) {
    const auto [low, high] = point.optimum_interval;
    Record row{{"bound", Amount{point.bound, 10}, "bound"},
               {"optimal_reward", point.optimal_reward},
               {"optimum_interval", std::vector{low, high}},
               {"possible_miss", point.largest_miss}};
    row.push_back(shown("optimum", supported_text(low, high, 10)));
    if (point.largest_miss > 0)
      frontier.caption += fmt::format(" At {:.10g} the policy may miss a bound by {:.1e}.",
                                      point.bound, point.largest_miss);
    frontier.rows.push_back(row + attainment(*result.problem.model, point.policy, point.mixture));
  }
  DataTable given;
  for (const auto& [name, value, reward] : result.policy_points) {
    given.rows.push_back({{"name", name, "policy"},
                          {"constraint_value", Amount{value, 10}, "constraint's value"},
                          named("reward", Amount{reward, 10})});
  }
  return {{"frontier", points.empty() ? Datum() : frontier},
          {"frontier_is_curved", result.frontier_is_curved},
          {"frontier_is_complete", result.frontier_is_complete},
          {"frontier_error", points.empty() ? Datum() : result.frontier_error},
          {"policy_points", given},
          {"varied", result.varied.empty() ? Datum() : varied_table(result)}};
}

/// The states in which the policy has more than one action.
Record randomisation_fields(const Model& model, const std::optional<Policy>& policy) {
  constexpr std::size_t kMostNamed = 10;
  if (!policy) return {{"randomised_states"}};
  std::vector<std::size_t> states;
  std::vector<std::string> named;
  for (std::size_t state = 0; state < model.state_count(); ++state) {
    const IndexRange choices = model.choices(state);
    if (std::count_if(policy->data() + choices.first, policy->data() + choices.last,
                      [](double chance) { return chance > 0; }) < 2)
      continue;
    states.push_back(state);
    if (named.size() < kMostNamed)
      named.push_back(model.state_labels()[state] + ": " + actions_text(model, state, *policy, {}));
  }
  if (states.size() > named.size())
    named.push_back(fmt::format("and {} more states", states.size() - named.size()));
  Record fields{{"randomised_states", labels_at(model.state_labels(), states)}};
  if (states.empty()) fields.push_back(shown("randomises", "in no state"));
  for (const std::string& line : named)
    fields.push_back(shown(&line == named.data() ? "randomises in" : " ", line));
  return fields;
}

std::string check_text(const Solution& solution) {
  const Proved& proof = *solution.proof;
  return (proof.low == proof.high
              ? "exactly"
              : "to an interval of length " + decimal_text(proof.high - proof.low, 2)) +
         (solution.proves_policy ? "" : ", through a mixture that earns what this policy does");
}

}  // namespace

std::string frontier_sentence(const SolveResult& result) {
  if (result.frontier_is_complete) return "The frontier is linear between these corners.";
  return fmt::format(
      "The frontier {}. The line through these points is proved to lie within {:.2g} of it; "
      "--points N gives more.",
      result.frontier_is_curved ? "is curved" : "has more corners", 1.05 * result.frontier_error);
}

Record document_of(const SolveResult& result) {
  const Problem& problem = result.problem;
  const Model& model = *problem.model;
  const Solution& solution = result.solution;
  const ExactSolution exact = solution.exact.value_or(ExactSolution());
  Record document;
  if (const auto misses = miss_warning(problem, solution))
    document.push_back(shown("caution", *misses));
  document += problem_fields(result.label, problem);
  const Amount optimum{solution.optimal_reward, 12, exact.optimal_reward};
  const auto [low, high] = solution.optimum_interval;
  const bool is_in_range = std::abs(optimum.value) >= DBL_MIN || low == high;
  document += Record{
      {"optimal_reward", optimum},
      shown((problem.sense == Sense::minimize ? "minimal " : "optimal ") + problem.objective.name,
            solution.exact && is_in_range
                ? cell_text(optimum)
                : supported_text(solution.proof->low, solution.proof->high, optimum.digits))};
  std::vector<Record> constraints;
  for (std::size_t k = 0; k < problem.constraints.size(); ++k) {
    const Amount value = exact_amount(solution.constraint_values[k], exact.constraint_values, k);
    const Amount multiplier = exact_amount(solution.multipliers[k], exact.multipliers, k);
    constraints.push_back(constraint_fields(problem.constraints[k]) +
                          Record{{"value", value},
                                 {"multiplier", multiplier},
                                 {"possible_miss", solution.possible_misses[k]}});
    document.push_back(shown(to_string(problem.constraints[k]),
                             cell_text(value) + ", multiplier " + cell_text(multiplier)));
  }
  const std::optional<NearOptimum>& near = solution.near_optimum;
  document += Record{{"constraints", constraints}, {"slater_margin", solution.slater_margin}};
  if (solution.slater_margin)
    document.push_back(shown(
        "Slater margin", cell_text(solution.slater_margin) +
                             ", the most scaled room that a policy can leave under every bound"));
  document += randomisation_fields(model, solution.policy);
  document += Record{
      {"optimum_interval", std::vector{low, high}},
      {"duality_gap", solution.duality_gap},
      {"policy_is_checked", solution.proves_policy},
      shown("checked", check_text(solution)),
      {"method", solution.method},
      {"solve_seconds", result.solve_seconds},
      shown("method", fmt::format("{}, in {:.2g} s", solution.method, result.solve_seconds)),
      {"attained", solution.policy.has_value()},
      {"stationary_optimum", to_string(solution.stationary_optimum)},
      {"near_optimum", near ? Record{{"reward", near->reward},
                                     {"constraint_values", near->constraint_values},
                                     {"gap", near->gap},
                                     {"policy", by_state(model, near->policy)}}
                            : Datum()},
      unnamed(Datum::deferred([&] { return policy_section(model, solution); })),
      {"policy_files", result.policy_files},
      unnamed(result.policy_files.empty() ? "" : "Stored as " + result.policy_files[0].string()),
      {"warnings", result.warnings}};
  if (solution.exact) {
    document += Record{
        {"slater_margin_exact", exact.slater_margin},
        {"policy_exact", exact.policy.empty() ? Datum() : by_state(model, solution.exact->policy)}};
  } else {
    document.push_back({"optimal_reward_exact"});
  }
  return document + attainment(model, solution.policy, solution.mixture, exact.mixture) +
         frontier_fields(result);
}

}  // namespace unichain::api
