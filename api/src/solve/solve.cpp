#include "unichain/api/solve.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "documents.hpp"
#include "solve/certificates.hpp"
#include "solve/vary.hpp"

namespace unichain::api {
namespace {

PolicyPoint point_of(const std::string& name, const SolveResult& given, std::size_t constraint,
                     const Budget& budget) {
  const std::vector<JudgedAverage> averages =
      judged_averages(given.problem, named_policy(name, *given.problem.model, given), budget);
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

void require_consistent(const SolveRequest& request) {
  constexpr std::uint64_t kMostPoints = 10'000;
  if (request.within && !(*request.within > 0 && std::isfinite(*request.within)))
    throw InputError(fmt::format("within is {}, but must be a positive number", *request.within));
  if (!request.frontier && !request.vary && (request.points || !request.policies.empty()))
    throw InputError(std::string(request.points ? "--points" : "--policy") +
                     " needs --frontier or --vary");
  if (request.frontier && request.vary) throw InputError("give --frontier or --vary, not both");
  if (request.vary && request.policies.size() > 1) throw InputError("--vary takes one --policy");
  if (request.points && (*request.points < 2 || *request.points > kMostPoints))
    throw InputError(
        fmt::format("points is {}, but must be from 2 to {}", *request.points, kMostPoints));
}

/// Where the model as it was given is infeasible, the first value that is not takes its place.
Solution first_optimum(const SolveRequest& request, const std::optional<Variation>& variation,
                       OpenedModel& opened, const Budget& budget, const Control& control) try {
  return optimum_for(request, opened.problem.value(), budget, control);
} catch (const InfeasibleError&) {
  if (!variation || request.certificate) throw;
  for (const std::string& value : variation->values()) {
    try {
      Solution solution = optimum_for(request, opened.problem.emplace(variation->problem_at(value)),
                                      budget, control);
      control.warn(opened.warnings.emplace_back(
          fmt::format("the model as given is infeasible, so the first answer is for {}={}",
                      variation->name(), value)));
      return solution;
    } catch (const InfeasibleError&) {
      // The next may do.
    }
  }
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
  require_consistent(request);
  std::optional<Variation> variation;
  if (request.vary) variation.emplace(request, registries);
  OpenedModel opened =
      variation ? variation->open_given(control) : open_problem(request.model, registries, control);
  const Budget budget = request.force ? Budget::unlimited() : Budget();
  if (request.certificate) {
    std::error_code missing;
    if (std::filesystem::equivalent(request.model.model, *request.certificate, missing))
      throw InputError("the certificate would replace the model; give it another name");
    require_certifiable(*opened.problem);
  }

  const auto start = std::chrono::steady_clock::now();
  Solution solution = first_optimum(request, variation, opened, budget, control);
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
    Frontier traced =
        frontier(result.problem, *request.frontier, request.points.value_or(kUsualFrontierPoints),
                 budget, control, result.solution.leads);
    result.frontier = std::move(traced.points);
    result.frontier_is_curved = traced.is_curved;
    result.frontier_is_complete = traced.is_complete;
    result.frontier_error = traced.error;
    const std::vector<Constraint>& bounds = result.problem.constraints;
    const auto traded = std::ranges::find_if(
        bounds, [&](const Constraint& one) { return one.signal.name == *request.frontier; });

    for (const std::string& name : request.policies)
      result.policy_points.push_back(point_of(name, result, traded - bounds.begin(), budget));
  }
  if (variation) {
    result.varied_name = variation->name();
    result.varied = solve_varied(request, *variation, result, budget, control);
  }
  if (request.out) store_solution(request, opened.arguments, result, control);
  return result;
}

}  // namespace unichain::api
