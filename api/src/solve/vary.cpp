#include "solve/vary.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "documents.hpp"
#include "solve/certificates.hpp"
#include "unichain/formats/number_table.hpp"

namespace unichain::api {
namespace {

double varied_number(const std::string& text) {
  return naming_place("--vary: " + in_quotes(text), [&] { return evaluate_formula(text, {}); });
}

/// Evenly spaced, with both ends as they were written.
std::vector<std::string> values_between(const std::string& first, const std::string& last,
                                        std::uint64_t count, bool are_whole) {
  const double low = varied_number(first);
  const double high = varied_number(last);
  std::vector<std::string> values{first};
  for (std::uint64_t i = 1; i + 1 < count; ++i) {
    const double value =
        std::lerp(low, high, static_cast<double>(i) / static_cast<double>(count - 1));
    const double tidy = are_whole                                        ? std::round(value) + 0.0
                        : std::abs(value) < 1e-12 * std::abs(high - low) ? 0
                                                                         : value;
    if (tidy != varied_number(values.back()) && tidy != high)
      values.push_back(fmt::format("{:.12g}", tidy));
  }
  if (low != high) values.push_back(last);
  return values;
}

bool has_same_choices(const Model& one, const Model& other) {
  if (one.state_count() != other.state_count() ||
      one.state_labels().names != other.state_labels().names ||
      one.action_labels().names != other.action_labels().names)
    return false;
  for (std::size_t state = 0; state < one.state_count(); ++state) {
    if (!std::ranges::equal(one.actions(state), other.actions(state))) return false;
  }
  return true;
}

Record varied_constraint(const VariedPoint& point, std::size_t k) {
  const std::optional<Solution>& optimum = point.optimum;
  Record fields = constraint_fields(point.constraints[k]) +
                  Record{{"value", optimum ? optimum->constraint_values[k] : Datum()},
                         {"multiplier", optimum ? optimum->multipliers[k] : Datum()},
                         {"possible_miss", optimum ? optimum->possible_misses[k] : Datum()}};
  if (point.averages.empty()) return fields;
  return fields + Record{{"policy_value", point.averages[k + 1].value},
                         {"policy_met", point.averages[k + 1].met}};
}

Record varied_row(const SolveResult& result, const VariedPoint& point) {
  const std::optional<Solution>& optimum = point.optimum;
  std::vector<Record> constraints;
  for (std::size_t k = 0; k < point.constraints.size(); ++k)
    constraints.push_back(varied_constraint(point, k));
  Record row{
      {"value", Amount{point.value, 12}, result.varied_name},
      {"feasible", optimum.has_value()},
      {"optimal_reward", optimum ? optimum->optimal_reward : Datum()},
      {"optimum_interval",
       optimum ? std::vector{optimum->optimum_interval[0], optimum->optimum_interval[1]} : Datum()},
      shown("optimum",
            optimum ? supported_text(optimum->proof->low, optimum->proof->high, 10) : "infeasible"),
      {"constraints", constraints}};
  const std::vector<Constraint>& named = result.problem.constraints;
  // A parameter may change the number of constraints, and a table has one set of columns.
  const std::size_t count = named.size() <= 4 ? named.size() : 0;
  for (std::size_t k = 0; k < count && point.averages.empty(); ++k)
    row.push_back(shown(named[k].signal.name,
                        k < constraints.size() ? value_at(constraints[k], "value") : Datum()));
  if (point.averages.empty()) return row;
  std::vector<std::string> missed;
  for (std::size_t k = 0; k < point.constraints.size(); ++k) {
    if (!point.averages[k + 1].met) missed.push_back(to_string(point.constraints[k]));
  }
  row += Record{{"policy_reward", Amount{point.averages[0].value, 10},
                 "the policy's " + result.problem.objective.name},
                {"policy_met", missed.empty()}};
  for (std::size_t k = 0; k < count; ++k)
    row.push_back(shown("its " + named[k].signal.name,
                        k < constraints.size() ? point.averages[k + 1].value : Datum()));
  return row + Record{shown("it misses", join(missed))};
}

}  // namespace

Variation::Variation(const SolveRequest& request, const Registries& registries)
    : request_(request), registries_(registries) {
  const std::string& text = request.vary.value();
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos)
    throw InputError("--vary is " + in_quotes(text) + ", but must be NAME=A..B or NAME=A,B,C");
  name_ = trim(text.substr(0, equals));
  const std::string list = text.substr(equals + 1);
  if (const std::size_t dots = list.find(".."); dots != std::string::npos) {
    values_ = {std::string(trim(list.substr(0, dots))), std::string(trim(list.substr(dots + 2)))};
    std::ranges::for_each(values_, varied_number);
    is_range_ = true;
  } else if (request.points) {
    throw InputError("--points needs a range, as in --vary " + name_ + "=A..B");
  } else {
    for (const std::string& item : split_formulas(list))
      varied_number(values_.emplace_back(trim(item)));
  }
  const std::string& model = request.model.model;
  is_parameter_ = registries.models.find(model.substr(0, model.find(':'))) != nullptr;
}

ModelRequest Variation::request_at(const std::string& value) const {
  ModelRequest varied = request_.model;
  if (!is_parameter_) {
    varied.options.constants[name_] = value;
    return varied;
  }
  const std::size_t colon = varied.model.find(':');
  std::vector<std::string> items{name_ + "=" + value};
  for (const std::string& item :
       split_formulas(colon == std::string::npos ? "" : varied.model.substr(colon + 1))) {
    if (!trim(item).empty() && trim(item.substr(0, item.find('='))) != name_) items.push_back(item);
  }
  varied.model = varied.model.substr(0, colon) + ":" + join(items, ",");
  return varied;
}

OpenedModel Variation::open_given(const Control& control) {
  constexpr std::uint64_t kUsualCount = 21;
  OpenedModel opened = open_and_recognise(control);
  if (is_range_)
    values_ = values_between(values_[0], values_[1], request_.points.value_or(kUsualCount),
                             needs_whole_numbers());
  return opened;
}

bool Variation::needs_whole_numbers() const try {
  const double first = varied_number(values_[0]);
  if (!bounded_ && first == std::round(first))
    problem_at(
        fmt::format("{}", first + std::clamp((varied_number(values_[1]) - first) / 2, -0.5, 0.5)));
  return false;
} catch (const InputError&) {
  return true;
}

OpenedModel Variation::open_and_recognise(const Control& control) {
  OpenedModel opened;
  try {
    opened = open_problem(request_.model, registries_, control);
  } catch (const InputError&) {
    if (is_parameter_) throw;
    // If the model fails for another cause than an open constant, that is the one to tell.
    const std::exception_ptr first = std::current_exception();
    try {
      return open_problem(request_at(values_[0]), registries_, control);
    } catch (const InputError&) {
      std::rethrow_exception(first);
    }
  }
  const std::vector<Constraint>& bounds = opened.problem.value().constraints;
  const auto is_named = [&](const Constraint& one) { return one.signal.name == name_; };
  if (std::ranges::count_if(bounds, is_named) > 1)
    throw InputError("--vary: " + in_quotes(name_) + " is bounded from both sides");
  // A bound that the user gave takes the place of a parameter that sets the same one.
  if (const auto bound = std::ranges::find_if(bounds, is_named); bound != bounds.end())
    bounded_ = {*opened.problem, static_cast<std::size_t>(bound - bounds.begin())};
  if (!bounded_)
    naming_place("--vary: " + in_quotes(name_) + " is no bound; as a constant or a parameter",
                 [&] { return open_problem(request_at(values_[0]), registries_); });
  return opened;
}

Problem Variation::problem_at(const std::string& value) const {
  return naming_place(name_ + "=" + value, [&] {
    if (!bounded_) return open_problem(request_at(value), registries_).problem.value();
    Problem moved = bounded_->first;
    Constraint& constraint = moved.constraints[bounded_->second];
    const Constraint written = parse_bound("x<=" + value);
    constraint.bound = written.bound;
    constraint.written_bound = written.written_bound;
    return moved;
  });
}

Policy named_policy(const std::string& name, const Model& model, const SolveResult& given) {
  if (name == "uniform") return uniform_policy(model);
  if (name != "optimal") {
    const Table table = rounded(read_policy_table(name, model, {}));
    return naming_place(name, [&] { return policy_from_table(model, table); });
  }
  if (!given.solution.policy)
    throw InputError("--policy optimal: no stationary policy was found that attains the optimum");
  if (!has_same_choices(model, *given.problem.model))
    throw InputError("--policy optimal: this value changes the states or their actions");
  return *given.solution.policy;
}

std::vector<VariedPoint> solve_varied(const SolveRequest& request, const Variation& variation,
                                      const SolveResult& given, const Budget& budget,
                                      const Control& control) {
  std::vector<VariedPoint> points;
  std::shared_ptr<const Model> last = given.problem.model;
  SolveLeads leads = given.solution.leads;
  for (const std::string& value : variation.values()) {
    control.report("varying", static_cast<double>(points.size()) /
                                  static_cast<double>(variation.values().size()));
    const Problem problem = variation.problem_at(value);
    if (!has_same_choices(*problem.model, *std::exchange(last, problem.model))) leads = {};
    VariedPoint& point =
        points.emplace_back(VariedPoint{varied_number(value), problem.constraints});
    for (Constraint& constraint : point.constraints) constraint.signal = {constraint.signal.name};
    for (const std::string& name : request.policies) {
      point.averages = naming_place(variation.name() + "=" + value, [&] {
        return judged_averages(problem, named_policy(name, *problem.model, given), budget);
      });
    }
    try {
      Solution& optimum = point.optimum.emplace(
          unichain::solve(problem, {.method = request.method, .budget = budget, .leads = leads},
                          {.stop = control.stop}));
      leads = std::exchange(optimum.leads, {});
      optimum.policy.reset();
      optimum.mixture.clear();
    } catch (const InfeasibleError&) {
      // The point is listed as such.
    }
  }
  return points;
}

DataTable varied_table(const SolveResult& result) {
  DataTable table{"varied " + result.label,
                  fmt::format("{} as {} varies", result.label, result.varied_name),
                  "Each optimum is checked."};
  for (const VariedPoint& point : result.varied) {
    table.rows.push_back(varied_row(result, point));
    if (point.optimum && !point.optimum->proof->meets_bounds())
      table.caption += fmt::format(
          " At {:g} a bound lies at the very edge of reach, and may be missed.", point.value);
  }
  return table;
}

}  // namespace unichain::api
