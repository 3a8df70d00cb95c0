// What solve leaves in a results folder.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "documents.hpp"
#include "solve/vary.hpp"
#include "unichain/exact/chain.hpp"
#include "unichain/experiments/policy_pictures.hpp"
#include "unichain/support/files.hpp"
#include "unichain/support/hash.hpp"
#include "unichain/support/text.hpp"

namespace unichain::api {
namespace {

Exhibit optimum_exhibit(const SolveResult& result, const std::string& command) {
  const Problem& problem = result.problem;
  const Solution& solution = result.solution;
  const std::optional<std::string> misses = miss_warning(problem, solution);
  DataTable optimum{"optimum " + result.label, "The optimum of " + result.label,
                    fmt::format("{}, checked to an interval of length {:.1g}.{}",
                                problem.discount ? "Discounted sums" : "Long-run averages",
                                solution.duality_gap, misses ? " Caution: " + *misses + "." : "")};
  const auto add_row = [&](const Signal& signal, double value, const Datum& bound,
                           const Datum& multiplier) {
    optimum.rows.push_back({shown("signal", signal.name), shown("value", value),
                            shown("bound", bound), shown("multiplier", multiplier)});
  };
  add_row(problem.objective, solution.optimal_reward, {}, {});
  std::vector<std::string> binding;
  for (std::size_t k = 0; k < problem.constraints.size(); ++k) {
    const Constraint& constraint = problem.constraints[k];
    add_row(constraint.signal, solution.constraint_values[k], to_string(constraint),
            solution.multipliers[k]);
    if (solution.multipliers[k] != 0) binding.push_back(to_string(constraint));
  }
  return {.title = "Optimum: " + result.label,
          .command = command,
          .tables = {optimum},
          .finding = fmt::format("The optimal {} of {} is {:.6g}{}.", problem.objective.name,
                                 result.label, solution.optimal_reward,
                                 binding.empty() ? ""
                                 : binding.size() > 3
                                     ? fmt::format(", with {} bounds binding", binding.size())
                                     : ", with " + join(binding, " and ") + " binding")};
}

void add_frontier(const SolveResult& result, const std::string& name, Exhibit& exhibit) {
  Chart chart{
      "frontier " + result.label,
      result.label,
      "The exact optimum against one constraint's bound, the others kept. " +
          frontier_sentence(result),
      {"bound on " + name},
      {"Optimal " + result.problem.objective.name},
      {{"optimum", result.frontier_is_curved ? Chart::Mark::line : Chart::Mark::line_and_points}}};
  DataTable corners{chart.id, "The frontier of " + result.label, chart.caption};
  for (const FrontierPoint& corner : result.frontier) {
    chart.series[0].points.push_back({corner.bound, corner.optimal_reward});
    corners.rows.push_back({shown("bound", corner.bound),
                            shown("optimal_reward", corner.optimal_reward),
                            shown("corner", corners.rows.size() + 1)});
  }
  for (const Constraint& constraint : result.problem.constraints) {
    if (constraint.signal.name == name)
      chart.series.push_back({to_string(constraint),
                              Chart::Mark::points,
                              {{constraint.bound, result.solution.optimal_reward}}});
  }
  for (const PolicyPoint& point : result.policy_points)
    chart.series.push_back(
        {"policy " + point.name, Chart::Mark::points, {{point.constraint_value, point.reward}}});
  exhibit.tables.push_back(std::move(corners));
  exhibit.charts.push_back(std::move(chart));
}

/// One constraint's value under the given policy, beside its bound.
Chart varied_constraint_chart(const SolveResult& result, std::size_t k) {
  const std::string& name = result.problem.constraints[k].signal.name;
  Chart chart{fmt::format("varied {} {}", result.label, name),
              result.label,
              "The given policy's " + name + ", and its bound.",
              {result.varied_name},
              {name},
              {{"the policy", Chart::Mark::line_and_points}, {"bound", Chart::Mark::guide}}};
  for (const VariedPoint& point : result.varied) {
    if (k >= point.constraints.size() || std::isnan(point.averages[k + 1].value)) continue;
    chart.series[0].points.push_back({point.value, point.averages[k + 1].value});
    chart.series[1].points.push_back({point.value, point.constraints[k].bound});
  }
  return chart;
}

void add_varied(SolveResult result, Exhibit& exhibit) {
  exhibit.tables.push_back(varied_table(result));
  std::ranges::stable_sort(result.varied, {}, &VariedPoint::value);
  Chart chart{"varied " + result.label,
              result.label,
              "The exact optimum as " + result.varied_name +
                  " varies. It has no point where the constraints are infeasible.",
              {result.varied_name},
              {result.problem.objective.name},
              {{"optimum", Chart::Mark::line_and_points},
               {"the policy", Chart::Mark::line},
               {"it misses a bound", Chart::Mark::points}}};
  for (const VariedPoint& point : result.varied) {
    if (point.optimum)
      chart.series[0].points.push_back({point.value, point.optimum->optimal_reward});
    if (point.averages.empty() || std::isnan(point.averages[0].value)) continue;
    chart.series[1].points.push_back({point.value, point.averages[0].value});
    if (!std::ranges::all_of(point.averages, &JudgedAverage::met))
      chart.series[2].points.push_back(chart.series[1].points.back());
  }
  std::erase_if(chart.series, [](const Chart::Series& series) { return series.points.empty(); });
  if (!chart.series.empty()) exhibit.charts.push_back(std::move(chart));
  const std::size_t count =
      result.varied[0].averages.empty() ? 0 : result.problem.constraints.size();
  for (std::size_t k = 0; k < std::min<std::size_t>(count, 4); ++k)
    exhibit.charts.push_back(varied_constraint_chart(result, k));
}

/// Empty when it costs too much.
std::vector<double> occupancy_under(const Problem& problem, const Policy& policy) {
  try {
    return PolicyChain(*problem.model, policy, {.operations = 4e9}).long_run_law(problem.initial);
  } catch (const NumericalError&) {
    return {};
  }
}

/// A mixture has a file for each of its parts.
void store_policy(const std::filesystem::path& folder, const SolveResult& result,
                  const std::string& name, const std::optional<Policy>& policy,
                  std::span<const WeightedPolicy> mixture, bool is_corner, Exhibit& exhibit) {
  const Model& model = *result.problem.model;
  for (std::size_t i = 0; !policy && i < mixture.size(); ++i) {
    store_policy(folder, result, fmt::format("{}, part {}", name, i + 1),
                 to_policy(model, mixture[i].choices), {}, is_corner, exhibit);
  }
  if (!policy) return;
  const std::string file =
      fmt::format("policies/{}-{}-{}.json", slug(result.label),
                  ContentHash().add(exhibit.command).text().substr(10), slug(name));
  const std::string text =
      policy_picture_text(picture_of(model, *policy, occupancy_under(result.problem, *policy)));
  make_folder(folder / "policies");
  write_text_file(folder / file, text, is_corner ? Durability::buffered : Durability::synced);
  exhibit.policies.push_back({result.label, name, file, model.state_count(), is_corner});
}

}  // namespace

void store_solution(const SolveRequest& request, const std::string& arguments, SolveResult& result,
                    const Control& control) {
  Exhibit exhibit =
      optimum_exhibit(result, "unichain solve " + arguments + (request.exact ? " --exact" : ""));
  if (request.frontier) {
    exhibit.command += " --frontier " + shell_word(*request.frontier);
    add_frontier(result, *request.frontier, exhibit);
  }
  if (request.vary) {
    exhibit.command += " --vary " + shell_word(*request.vary);
    add_varied(result, exhibit);
  }
  if (request.points) exhibit.command += fmt::format(" --points {}", *request.points);
  for (const std::string& name : request.policies)
    exhibit.command += " --policy " + shell_word(name);
  const std::filesystem::path& folder = request.out.value();
  try {
    store_policy(folder, result, "optimum", result.solution.policy, result.solution.mixture, false,
                 exhibit);
    if (const std::optional<NearOptimum>& near = result.solution.near_optimum)
      store_policy(folder, result, "near optimum", near->policy, {}, false, exhibit);
    for (std::size_t i = 0; i < result.frontier.size(); ++i)
      store_policy(folder, result, fmt::format("corner {}", i + 1), result.frontier[i].policy,
                   result.frontier[i].mixture, true, exhibit);
  } catch (const InputError& error) {
    control.warn(
        result.warnings.emplace_back(fmt::format("the policy is not stored: {}", error.what())));
  }
  for (const StoredPolicy& policy : exhibit.policies)
    result.policy_files.push_back(folder / policy.file);
  store_exhibit(folder, exhibit);
}

}  // namespace unichain::api
