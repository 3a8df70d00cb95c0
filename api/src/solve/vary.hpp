#pragma once

#include <string>
#include <vector>

#include "unichain/api/solve.hpp"

namespace unichain::api {

/// What --vary names, and how to get the problem at each of its values.
class Variation {
 public:
  /// It refers to its arguments. Throws InputError for a malformed range.
  Variation(const SolveRequest& request, const Registries& registries);

  const std::string& name() const { return name_; }
  /// The model as it was given, or at the first value if it leaves that constant open.
  OpenedModel open_given(const Control& control);
  /// These two come after open_given().
  Problem problem_at(const std::string& value) const;
  const std::vector<std::string>& values() const { return values_; }

 private:
  ModelRequest request_at(const std::string& value) const;
  OpenedModel open_and_recognise(const Control& control);
  /// Whether the model refuses a fraction.
  bool needs_whole_numbers() const;

  const SolveRequest& request_;
  const Registries& registries_;
  std::string name_;
  std::vector<std::string> values_;
  bool is_range_ = false;
  /// The model is built in, so the name is no constant.
  bool is_parameter_ = false;
  /// When a bound is varied: the problem, and the index of that constraint.
  std::optional<std::pair<Problem, std::size_t>> bounded_;
};

/// "uniform", a file, or "optimal" for that of the `given` result, as a policy of this model.
Policy named_policy(const std::string& name, const Model& model, const SolveResult& given);

/// Solves the problem at each value, from the solution before it, and values the request's policy.
std::vector<VariedPoint> solve_varied(const SolveRequest& request, const Variation& variation,
                                      const SolveResult& given, const Budget& budget,
                                      const Control& control);

/// The table for readers and programs.
DataTable varied_table(const SolveResult& result);

}  // namespace unichain::api
