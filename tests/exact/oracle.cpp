#include "exact/oracle.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <functional>
#include <set>

#include "unichain/model/model_builder.hpp"

namespace unichain::testing {
namespace {

/// Gauss-Jordan on [A | B]. It returns one X with A X = B, when there is one, with free unknowns 0.
FractionMatrix solve_rows(FractionMatrix rows) {
  const std::size_t size = rows.size();
  std::vector<std::size_t> pivots;
  for (std::size_t column = 0; column < size; ++column) {
    const std::size_t top = pivots.size();
    std::size_t found = top;
    while (found < size && rows[found][column] == 0) ++found;
    if (found == size) continue;
    std::swap(rows[top], rows[found]);
    const Fraction pivot = rows[top][column];
    for (Fraction& entry : rows[top]) entry /= pivot;
    for (std::size_t row = 0; row < size; ++row) {
      const Fraction factor = rows[row][column];
      if (row == top || factor == 0) continue;
      for (std::size_t i = column; i < rows[row].size(); ++i) {
        if (rows[top][i] != 0) rows[row][i] -= factor * rows[top][i];
      }
    }
    pivots.push_back(column);
  }
  FractionMatrix solution(size, std::vector<Fraction>(rows[0].size() - size));
  for (std::size_t i = 0; i < pivots.size(); ++i)
    solution[pivots[i]].assign(rows[i].begin() + static_cast<std::ptrdiff_t>(size), rows[i].end());
  return solution;
}

FractionMatrix identity(std::size_t size) {
  FractionMatrix matrix(size, std::vector<Fraction>(size));
  for (std::size_t i = 0; i < size; ++i) matrix[i][i] = 1;
  return matrix;
}

/// Each row of the policy is rescaled to sum to exactly 1.
std::vector<Fraction> exact_policy(const Model& model, const Policy& policy) {
  std::vector<Fraction> exact(policy.begin(), policy.end());
  for (std::size_t state = 0; state < model.state_count(); ++state) {
    Fraction total;
    for (const std::size_t choice : model.choices(state)) total += exact[choice];
    for (const std::size_t choice : model.choices(state)) exact[choice] /= total;
  }
  return exact;
}

FractionMatrix transition_matrix(const Model& model, const std::vector<Fraction>& policy) {
  FractionMatrix matrix(model.state_count(), std::vector<Fraction>(model.state_count()));
  for (std::size_t choice = 0; choice < policy.size(); ++choice) {
    if (policy[choice] == 0) continue;
    const std::vector<Fraction> row = rational_row(model, choice);
    for (std::size_t next = 0; next < row.size(); ++next)
      matrix[model.state_of(choice)][next] += policy[choice] * row[next];
  }
  return matrix;
}

/// (I − P) g = 0, g + (I − P) h = r, and with three blocks h + (I − P) w = 0, for each column r.
FractionMatrix solve_poisson(const FractionMatrix& p, const FractionMatrix& signals,
                             std::size_t blocks) {
  const std::size_t n = p.size();
  FractionMatrix rows(blocks * n, std::vector<Fraction>(blocks * n + signals[0].size()));
  for (std::size_t block = 0; block < blocks; ++block) {
    for (std::size_t i = 0; i < n; ++i) {
      std::vector<Fraction>& row = rows[block * n + i];
      for (std::size_t j = 0; j < n; ++j) row[block * n + j] = Fraction(i == j ? 1 : 0) - p[i][j];
      if (block > 0) row[(block - 1) * n + i] = 1;
      if (block == 1) std::ranges::copy(signals[i], &row[blocks * n]);
    }
  }
  return solve_rows(rows);
}

void add_random_row(ModelBuilder& builder, Random& random, std::size_t kind, std::size_t states,
                    std::size_t state, std::size_t action) {
  const auto target = [&]() -> std::size_t {
    if (kind == 2 && states > 1) return 2 * random.below((states + state % 2) / 2) + 1 - state % 2;
    return kind == 3 ? state + random.below(states - state) : random.below(states);
  };
  double left = 1;
  for (std::size_t extra = kind == 1 ? 0 : random.below(3); extra > 0; --extra) {
    const double chance = static_cast<double>(1 + random.below(7)) *
                          (kind == 4 ? (random.chance(0.5) ? 0x1p-47 : 0x1p-25) : 0x1p-4);
    builder.add_transition(state, action, target(), chance);
    left -= chance;
  }
  builder.add_transition(state, action, kind == 4 && random.chance(0.5) ? state : target(), left);
}

/// The value of the mixture of `picked` outcomes that holds the `active` margins at the floor.
std::optional<Fraction> mixture_value(const FractionMatrix& picked,
                                      const std::vector<std::size_t>& active,
                                      const Fraction& floor) {
  FractionMatrix rows{std::vector<Fraction>(picked.size() + 1, 1)};
  for (const std::size_t margin : active) {
    rows.emplace_back();
    for (const std::vector<Fraction>& outcome : picked) rows.back().push_back(outcome[margin]);
    rows.back().push_back(floor);
  }
  const FractionMatrix weights = solve_rows(rows);
  std::vector<Fraction> mixed(picked[0].size());
  Fraction total;
  for (std::size_t i = 0; i < picked.size(); ++i) {
    if (weights[i][0] < 0) return std::nullopt;
    total += weights[i][0];
    for (std::size_t g = 0; g < mixed.size(); ++g) mixed[g] += weights[i][0] * picked[i][g];
  }
  const bool feasible = std::all_of(mixed.begin() + 1, mixed.end(),
                                    [&](const Fraction& margin) { return margin >= floor; });
  return total == 1 && feasible ? std::optional(mixed[0]) : std::nullopt;
}

}  // namespace

Problem random_problem(Random& random, std::size_t kind) {
  const std::size_t constraints = random.below(3);
  const std::size_t states = 1 + random.below(constraints == 2 ? 4 : 5);
  ModelBuilder builder("random", states, 3);
  for (std::size_t state = 0; state < states; ++state) {
    for (std::size_t action = 0, count = 1 + random.below(states < 3 ? 3 : 2); action < count;
         ++action)
      add_random_row(builder, random, kind % 5, states, state, action);
  }
  const std::vector<std::string> names{"reward", "first", "second"};
  for (const std::string& name : names)
    builder.add_signal(
        name, [&](std::size_t, std::size_t) { return static_cast<double>(random.below(5)) / 4; });
  Problem problem = make_problem(std::move(builder).build());
  for (std::size_t k = 1; k <= constraints; ++k)
    problem.constraints.push_back(make_constraint(*problem.model, names[k], Relation::at_least,
                                                  static_cast<double>(1 + random.below(4)) / 8));
  problem.initial.assign(states, 0);
  for (int half = 0; half < 2; ++half) problem.initial[random.below(states)] += 0.5;
  return problem;
}

Fraction decimal(double value) {
  std::array<char, 400> letters{};
  const char* const end =
      std::to_chars(letters.begin(), letters.end(), value, std::chars_format::scientific).ptr;
  const std::string text(letters.cbegin(), end);
  int exponent = std::stoi(text.substr(text.find('e') + 1)) + 1;
  Fraction result;
  for (const char letter : text.substr(0, text.find('e'))) {
    if (letter < '0') continue;
    result = 10 * result + (letter - '0');
    --exponent;
  }
  const Fraction power(pow(boost::multiprecision::cpp_int(10), std::abs(exponent)));
  return (value < 0 ? -1 : 1) * (exponent < 0 ? result / power : result * power);
}

std::vector<Fraction> rational_row(const Model& model, std::size_t choice) {
  Fraction total;
  for (const Transition& to : model.transitions(choice)) total += decimal(to.probability);
  std::vector<Fraction> row(model.state_count());
  for (const Transition& to : model.transitions(choice))
    row[to.next] = decimal(to.probability) / total;
  return row;
}

std::vector<Fraction> rational_signals(const Problem& problem, std::size_t choice) {
  std::vector<Fraction> signals{decimal(problem.objective.values[choice])};
  for (const Constraint& constraint : problem.constraints) {
    const Fraction excess = decimal(constraint.signal.values[choice]) - decimal(constraint.bound);
    signals.push_back(constraint.relation == Relation::at_least ? excess : -excess);
  }
  return signals;
}

RationalChain rational_chain(const Model& model, const Policy& policy) {
  const std::size_t n = model.state_count();
  RationalChain chain{transition_matrix(model, exact_policy(model, policy))};
  const FractionMatrix solution = solve_poisson(chain.transitions, identity(n), 3);
  for (std::size_t i = 0; i < n; ++i) {
    chain.limit.push_back(solution[i]);
    chain.deviation.push_back(solution[n + i]);
  }
  return chain;
}

std::vector<Fraction> rational_hitting_times(const FractionMatrix& transitions,
                                             const std::vector<bool>& marked) {
  FractionMatrix rows = transitions;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (Fraction& entry : rows[i]) entry = marked[i] ? Fraction(0) : -entry;
    rows[i][i] += 1;
    rows[i].emplace_back(marked[i] ? 0 : 1);
  }
  std::vector<Fraction> times;
  for (const std::vector<Fraction>& row : solve_rows(rows)) times.push_back(row[0]);
  return times;
}

std::vector<Fraction> rational_occupancy(const Problem& problem, const Policy& policy) {
  const Model& model = *problem.model;
  std::vector<Fraction> occupancy = exact_policy(model, policy);
  const FractionMatrix limit =
      solve_poisson(transition_matrix(model, occupancy), identity(model.state_count()), 2);
  for (std::size_t choice = 0; choice < occupancy.size(); ++choice) {
    Fraction mass;
    for (std::size_t start = 0; start < model.state_count(); ++start)
      mass += Fraction(problem.initial[start]) * limit[start][model.state_of(choice)];
    occupancy[choice] *= mass;
  }
  return occupancy;
}

std::vector<Fraction> rational_averages(const Problem& problem, const Policy& policy) {
  const std::vector<Fraction> occupancy = rational_occupancy(problem, policy);
  std::vector<Fraction> averages(1 + problem.constraints.size());
  for (std::size_t choice = 0; choice < occupancy.size(); ++choice) {
    if (occupancy[choice] == 0) continue;
    const std::vector<Fraction> signals = rational_signals(problem, choice);
    for (std::size_t g = 0; g < averages.size(); ++g) averages[g] += occupancy[choice] * signals[g];
  }
  return averages;
}

FractionMatrix deterministic_outcomes(const Problem& problem) {
  const Model& model = *problem.model;
  std::set<std::vector<Fraction>> outcomes;
  DeterministicPolicy choices(model.state_count());
  const std::function<void(std::size_t)> choose = [&](std::size_t state) {
    if (state == choices.size()) {
      outcomes.insert(rational_averages(problem, to_policy(model, choices)));
      return;
    }
    for (const std::size_t choice : model.choices(state)) {
      choices[state] = choice;
      choose(state + 1);
    }
  };
  choose(0);
  return {outcomes.begin(), outcomes.end()};
}

// A vertex of this LP mixes one more outcome than it has active margins.
std::optional<Fraction> best_mixture(const FractionMatrix& outcomes, const Fraction& floor) {
  std::optional<Fraction> best;
  for (const std::vector<std::size_t>& active :
       std::vector<std::vector<std::size_t>>{{}, {1}, {2}, {1, 2}}) {
    if (!active.empty() && active.back() >= outcomes[0].size()) continue;
    FractionMatrix picked;
    const std::function<void(std::size_t)> pick = [&](std::size_t from) {
      if (picked.size() > active.size()) {
        best = std::max(best, mixture_value(picked, active, floor));
        return;
      }
      for (std::size_t i = from; i < outcomes.size(); ++i) {
        picked.push_back(outcomes[i]);
        pick(i + 1);
        picked.pop_back();
      }
    };
    pick(0);
  }
  return best;
}

}  // namespace unichain::testing
