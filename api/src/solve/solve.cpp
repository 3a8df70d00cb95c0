#include "unichain/api/solve.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "documents.hpp"
#include "solve/certificates.hpp"
#include "unichain/exact/chain.hpp"
#include "unichain/formats/number_table.hpp"

namespace unichain::api {
namespace {

PolicyPoint point_of(const std::string& name, const Problem& problem, std::size_t constraint,
                     const Budget& budget) {
  const Model& model = *problem.model;
  Policy policy = uniform_policy(model);
  if (name != "uniform") {
    const Table table = rounded(read_policy_table(name, model, {}));
    policy = naming_place(name, [&] { return policy_from_table(model, table); });
  }
  const std::vector<JudgedAverage> averages = judged_averages(problem, policy, budget);
  return {std::filesystem::path(name).stem().string(), averages[constraint + 1].value,
          averages[0].value};
}

Solution optimum_for(const SolveRequest& request, const Problem& problem, const Budget& budget,
                     const Control& control) try {
  return unichain::solve(problem,
                         {request.method, budget, request.exact, request.within.value_or(0),
                          request.certificate.has_value()},
                         control);
} catch (const ProvedInfeasible& infeasible) {
  if (request.certificate)
    write_certificate(*request.certificate, problem, infeasible.details->witness.value());
  throw;
}

}  // namespace

SolveMethod parse_solve_method(std::string_view name) {
  if (name == "auto") return SolveMethod::automatic;
  if (name == "column-generation") return SolveMethod::column_generation;
  if (name == "lp") return SolveMethod::linear_program;
  throw InputError(unknown_name_message(
      "method", name, std::vector<std::string>{"auto", "column-generation", "lp"}));
}

SolveResult solve(const SolveRequest& request, const Registries& registries,
                  const Control& control) {
  if (request.within && !(*request.within > 0 && std::isfinite(*request.within)))
    throw InputError(fmt::format("within is {}, but must be a positive number", *request.within));
  if (!request.policies.empty() && !request.frontier) throw InputError("--policy needs --frontier");
  OpenedModel opened = open_problem(request.model, registries, control);
  const Budget budget = request.force ? Budget::unlimited() : Budget();
  if (request.certificate) {
    std::error_code missing;
    if (std::filesystem::equivalent(request.model.model, *request.certificate, missing))
      throw InputError("the certificate would replace the model; give it another name");
    require_certifiable(*opened.problem);
  }

  const auto start = std::chrono::steady_clock::now();
  Solution solution = optimum_for(request, *opened.problem, budget, control);
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
  if (request.certificate) write_certificate(*request.certificate, *opened.problem, solution);
  SolveResult result{.label = opened.label,
                     .problem = std::move(*opened.problem),
                     .solution = std::move(solution),
                     .solve_seconds = spent.count(),
                     .warnings = opened.warnings};
  if (request.within && !result.solution.policy && !result.solution.near_optimum) {
    control.warn(result.warnings.emplace_back(fmt::format(
        "no stationary policy within {} of the optimum is given: that needs a communicating "
        "model, a positive Slater margin, and a gap that doubles can resolve",
        *request.within)));
  }

  if (result.solution.ratio_is_ambiguous) {
    control.warn(result.warnings.emplace_back(
        "the ratio is ambiguous: the optimum has several recurrent classes with different ratios. "
        "This is the ratio of the expected averages, which a single run need not reach"));
  }

  if (request.frontier) {
    result.frontier = frontier(result.problem, *request.frontier, budget, control);
    const std::vector<Constraint>& bounds = result.problem.constraints;
    const auto traded = std::ranges::find_if(
        bounds, [&](const Constraint& one) { return one.signal.name == *request.frontier; });
    result.frontier_is_curved = !is_polygonal_frontier(result.problem, traded - bounds.begin());
    for (const std::string& name : request.policies)
      result.policy_points.push_back(
          point_of(name, result.problem, traded - bounds.begin(), budget));
  }
  if (request.out) store_solution(request, opened.arguments, result, control);
  return result;
}

}  // namespace unichain::api
