#include "pivoting/pivoting.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "solve/tolerances.hpp"

namespace unichain {

Pivoter::Pivoter(const SolveJob& job, const Numbers<double>& numbers)
    : job_(job),
      numbers_(numbers),
      model_(numbers.model()),
      constraints_(numbers.constraint_count()),
      evaluator_(job.options.budget, true) {}

bool Pivoter::takes_all_choices() const {
  return model_.choice_count() - model_.state_count() <= kMostPivotedChoices;
}

std::size_t Pivoter::most_columns() const {
  return kPivotedChoices + kPivotedChoicesPerBound * constraints_;
}

double Pivoter::starting_gap() const {
  const double share =
      static_cast<double>(most_columns()) / static_cast<double>(model_.state_count());
  return kPivotingStart * share * share;
}

void Pivoter::start_from(DeterministicPolicy policy, std::vector<double> weights) {
  base_ = std::move(policy);
  centre_ = weights_ = std::move(weights);
  support_.clear();
  program_.reset();
}

void Pivoter::evaluate_base() {
  const auto set_chain = [&] {
    evaluator_.set_chain(chain_of<double>(numbers_.dynamics, base_, [](auto) { return true; }));
  };
  set_chain();
  const Partition& classes = evaluator_.classes();
  if (classes.count == 1) return;
  const std::size_t kept = std::ranges::find(classes.of, 0U) - classes.of.begin();
  route_to(model_, predecessor_choices(model_), job_.components.internal, {kept}, base_);
  set_chain();
}

std::vector<double> Pivoter::advantages(const std::vector<double>& weights) {
  std::vector<double> values(model_.choice_count());
  for (std::size_t g = 0; g < weights.size(); ++g) {
    for (std::size_t choice = 0; choice < values.size(); ++choice)
      values[choice] += weights[g] * numbers_.signals[g][choice];
  }
  const PoissonSolution<double> solution = evaluator_.poisson(taken_by(base_, values));
  for (std::size_t choice = 0; choice < values.size(); ++choice)
    values[choice] += expected_change(numbers_.dynamics, choice, solution.bias) - solution.gains[0];
  return values;
}

bool Pivoter::choose_columns() {
  columns_.clear();
  for (std::size_t choice = 0; choice < model_.choice_count(); ++choice) {
    if (job_.components.internal[choice] && base_[model_.state_of(choice)] != choice)
      columns_.push_back(choice);
  }
  if (takes_all_choices()) return true;
  std::vector<double> scores = advantages(weights_);
  const double noise = kPivotingShare * std::ranges::max(weights_);
  const bool may_improve =
      std::ranges::any_of(columns_, [&](std::size_t choice) { return scores[choice] > noise; });
  for (const std::size_t choice : support_) scores[choice] = INFINITY;
  // The last multipliers swing, so half of the choices are those that their mean favours.
  const auto count = static_cast<std::ptrdiff_t>(std::min(columns_.size(), most_columns()));
  const auto rank_from = [&](std::ptrdiff_t first) {
    std::stable_sort(columns_.begin() + first, columns_.end(),
                     [&](std::size_t a, std::size_t b) { return scores[a] > scores[b]; });
  };
  rank_from(0);
  scores = advantages(centre_);
  rank_from(count / 2);
  columns_.erase(columns_.begin() + count, columns_.end());
  return may_improve;
}

/// `signal` is by choice.
void Pivoter::fill_line(std::size_t line, const std::vector<double>& signal) {
  job_.control.throw_if_stopped();
  const PoissonSolution<double> solution = evaluator_.poisson(taken_by(base_, signal));
  const double gain = program_->constant(line) = solution.gains[0];
  const std::span<double> slopes = program_->slopes(line);
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    slopes[j] =
        signal[columns_[j]] - gain + expected_change(numbers_.dynamics, columns_[j], solution.bias);
  }
}

void Pivoter::build_program() {
  // The flow into any other state comes from these, so that its mass cannot turn negative.
  const std::vector<std::uint32_t>& class_of = evaluator_.classes().of;
  states_ = {static_cast<std::size_t>(std::ranges::find(class_of, 0U) - class_of.begin())};
  for (const std::size_t choice : columns_) states_.push_back(model_.state_of(choice));
  std::ranges::sort(states_);
  states_.erase(std::unique(states_.begin(), states_.end()), states_.end());

  program_.emplace(constraints_, states_.size(), columns_.size());
  std::size_t line = 0;
  for (const std::vector<double>& signal : numbers_.signals) fill_line(line++, signal);
  std::vector<double> indicator(model_.choice_count());
  for (const std::size_t state : states_) {
    indicator[base_[state]] = 1;
    fill_line(line++, indicator);
    indicator[base_[state]] = 0;
  }
}

Vertex Pivoter::vertex_of(const MarginProgram::Optimum& optimum) {
  Vertex vertex{.base = base_, .value = optimum.value, .multipliers = optimum.multipliers};
  std::vector<double> flows(model_.choice_count());
  support_.clear();
  // A state without flow takes a choice that has no price.
  const auto take = [&](std::size_t choice, std::size_t variable) {
    std::size_t& main = vertex.base[model_.state_of(choice)];
    flows[choice] = optimum.values[variable] > kPivotingNoise ? optimum.values[variable] : 0;
    if (flows[choice] > 0) support_.push_back(choice);
    if (optimum.prices[variable] == 0 && flows[choice] >= flows[main]) main = choice;
  };
  for (std::size_t i = 0; i < states_.size(); ++i) take(base_[states_[i]], columns_.size() + i);
  for (std::size_t j = 0; j < columns_.size(); ++j) take(columns_[j], j);
  vertex.policy = policy_from_weights(model_, flows, to_policy(model_, vertex.base));
  return vertex;
}

std::optional<Vertex> Pivoter::improve(bool seeks_reward) {
  std::optional<Vertex> best;
  bool is_at_aim = false;
  for (std::size_t idle = 0; idle < kIdlePrograms; ++idle) {
    if (!program_) {
      evaluate_base();
      if (!choose_columns() && is_at_aim) return best;
      build_program();
    }
    const std::optional<MarginProgram::Optimum> optimum =
        program_->solve(seeks_reward, job_.control);
    if (!optimum) return std::nullopt;
    const bool was_at_aim = std::exchange(is_at_aim, optimum->is_of_reward == seeks_reward);
    if (!best || was_at_aim != is_at_aim || optimum->value > best->value + kPivotingShare) idle = 0;
    best = vertex_of(*optimum);
    if (takes_all_choices()) break;
    base_ = best->base;
    weights_ = optimum->multipliers;
    weights_.insert(weights_.begin(), optimum->is_of_reward ? 1 : 0);
    for (std::size_t g = 0; weights_[0] == centre_[0] && g < weights_.size(); ++g)
      centre_[g] += (1 - kSmoothing) * (weights_[g] - centre_[g]);
    program_.reset();
  }
  return is_at_aim ? best : std::nullopt;
}

}  // namespace unichain
