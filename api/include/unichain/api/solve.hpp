#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "unichain/api/model_request.hpp"
#include "unichain/exact/chain.hpp"
#include "unichain/exact/frontier.hpp"
#include "unichain/exact/solve.hpp"

namespace unichain::api {

struct SolveRequest {
  ModelRequest model;
  SolveMethod method = SolveMethod::automatic;
  /// The constraint whose bound to trade against the reward.
  std::optional<std::string> frontier;
  /// Lifts the limits on time and memory.
  bool force = false;
  /// A results folder, for the tables, the policies and the frontier's chart.
  std::optional<std::filesystem::path> out;
  /// Gives the answer in rationals too.
  bool exact = false;
  /// Where the optimum is a mixture, the reward that a stationary policy near it may lose.
  std::optional<double> within;
  /// Each is "uniform", "optimal" or a policy's file: to set beside the frontier, or one to value
  /// across `vary`.
  std::vector<std::string> policies;
  /// A file for the proof of the optimum, or of infeasibility.
  std::optional<std::filesystem::path> certificate;
  /// "NAME=A..B" or "NAME=A,B,C", for a constant, a parameter of a built-in model, or a bound.
  std::optional<std::string> vary;
  /// The most points of a frontier, or the number of values from A to B.
  std::optional<std::uint64_t> points;
};

/// The problem at one value of what is varied.
struct VariedPoint {
  double value = 0;
  /// Without their signals' values.
  std::vector<Constraint> constraints;
  /// None where the constraints are infeasible. It keeps no policy.
  std::optional<Solution> optimum;
  /// Of the given policy, if there is one: the objective, and then each constraint.
  std::vector<JudgedAverage> averages;
};

/// A given policy, in the frontier's plane.
struct PolicyPoint {
  std::string name;
  double constraint_value = 0;
  double reward = 0;
};

struct SolveResult {
  std::string label;
  Problem problem;
  Solution solution;
  /// All the work after the model is read, the check included.
  double solve_seconds = 0;
  std::vector<FrontierPoint> frontier;
  std::vector<std::string> warnings;
  /// Its points are then samples, and not corners.
  bool frontier_is_curved = false;
  /// As in a Frontier.
  bool frontier_is_complete = false;
  double frontier_error = 0;
  std::string varied_name;
  std::vector<VariedPoint> varied;
  std::vector<PolicyPoint> policy_points;
  /// Those in `out`: the optimum or the parts of its mixture, and then each corner's.
  std::vector<std::filesystem::path> policy_files;
};

/// "auto", "column-generation" or "lp".
SolveMethod parse_solve_method(std::string_view name);

SolveResult solve(const SolveRequest& request, const Registries& registries = {},
                  const Control& control = {});
Record document_of(const SolveResult& result);

}  // namespace unichain::api
