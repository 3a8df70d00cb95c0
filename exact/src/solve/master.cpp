#include "solve/master.hpp"

#include <algorithm>

#include "chain/scalars.hpp"
#include "pivoting/margin_program.hpp"

namespace unichain {
namespace {

/// The largest least margin is a free variable, and so the difference of two.
RationalProgram master_program(const MasterProblem& master) {
  const std::size_t constraints = master.columns[0].size() - 1;
  RationalProgram program{
      master.columns, {1}, master.floors.value_or(std::vector<Rational>(constraints))};
  for (std::vector<Rational>& column : program.columns) {
    column.insert(column.begin() + 1, 1);
    if (!master.floors) column[0] = 0;
  }
  if (master.floors) return program;
  for (const int sign : {1, -1}) {
    std::vector<Rational>& column = program.columns.emplace_back(constraints + 2, Rational(-sign));
    column[0] = sign;
    column[1] = 0;
  }
  return program;
}

std::optional<MasterSolution> solve_whole_master(const MasterProblem& master) {
  std::optional<MasterSolution> solution = solve_rational_program(master_program(master));
  if (solution) solution->variables.resize(master.columns.size());
  return solution;
}

/// The columns that would raise the solution's value, the most promising first.
std::vector<std::size_t> favoured_columns(const MasterProblem& master,
                                          const MasterSolution& solution) {
  // Whole weights spare each term the reduction of a long fraction.
  const Rational unit = common_denominator(solution.multipliers);
  std::vector<Rational> weights{master.floors ? unit : Rational()};
  Rational to_beat = unit * solution.value;
  for (std::size_t k = 0; k < solution.multipliers.size(); ++k) {
    weights.push_back(unit * solution.multipliers[k]);
    if (master.floors) to_beat += weights.back() * (*master.floors)[k];
  }
  std::vector<std::pair<Rational, std::size_t>> better;
  for (std::size_t j = 0; j < master.columns.size(); ++j) {
    Rational value;
    for (std::size_t g = 0; g < weights.size(); ++g) {
      if (weights[g].sign() != 0) value += weights[g] * master.columns[j][g];
    }
    if (value > to_beat) better.emplace_back(std::move(value), j);
  }
  std::ranges::sort(better, std::greater());
  std::vector<std::size_t> columns(std::min(better.size(), weights.size()));
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i] = better[i].second;
  return columns;
}

}  // namespace

// Fractions cost in proportion to the columns. So they take those that doubles have mixed, and then
// any other that their multipliers favour.
std::optional<MasterSolution> solve_master(const MasterProblem& master) {
  const std::size_t lines = master.columns[0].size();
  const std::optional<MasterSolution> rough =
      master.columns.size() > lines + 4 ? solve_master_roughly(master) : std::nullopt;
  std::vector<std::size_t> taken;
  for (std::size_t j = 0; rough && j < master.columns.size(); ++j) {
    if (rough->variables[j] > 0) taken.push_back(j);
  }
  MasterProblem part{.floors = master.floors};
  while (part.columns.size() < taken.size()) {
    while (part.columns.size() < taken.size())
      part.columns.push_back(master.columns[taken[part.columns.size()]]);
    std::optional<MasterSolution> solution = solve_whole_master(part);
    if (!solution) break;
    const std::vector<std::size_t> better = favoured_columns(master, *solution);
    if (better.empty()) {
      std::vector<Rational> weights(master.columns.size());
      for (std::size_t i = 0; i < taken.size(); ++i) weights[taken[i]] = solution->variables[i];
      solution->variables = std::move(weights);
      return solution;
    }
    taken.insert(taken.end(), better.begin(), better.end());
  }
  return solve_whole_master(master);
}

std::optional<MasterSolution> solve_master_roughly(const MasterProblem& master) {
  const auto rough = [](const Rational& value) { return mpq_get_d(value.gmp()); };
  // The variables are the weights of all columns but the last, which has the rest.
  const std::size_t lines = master.columns[0].size();
  const std::size_t others = master.columns.size() - 1;
  MarginProgram program(lines - 1, 1, others);
  for (std::size_t g = 0; g < lines; ++g) {
    const double last = rough(master.columns.back()[g]);
    program.constant(g) = last - (g > 0 && master.floors ? rough((*master.floors)[g - 1]) : 0);
    for (std::size_t j = 0; j < others; ++j)
      program.slopes(g)[j] = rough(master.columns[j][g]) - last;
  }
  program.constant(lines) = 1;
  std::ranges::fill(program.slopes(lines), -1);
  std::optional<MarginProgram::Optimum> optimum = program.solve(master.floors.has_value());
  if (!optimum || optimum->is_of_reward != master.floors.has_value()) return std::nullopt;
  for (double& weight : optimum->values) weight = std::max(weight, 0.0);
  return MasterSolution{to_rational(optimum->value), convert_all<Rational>(optimum->values),
                        convert_all<Rational>(optimum->multipliers)};
}

}  // namespace unichain
