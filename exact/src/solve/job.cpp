#include "solve/job.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "solve/tolerances.hpp"
#include "unichain/model/transforms.hpp"

namespace unichain {
namespace {

std::size_t count_of_numbers(const Problem& problem) {
  return problem.model->transition_count() +
         problem.model->choice_count() * (problem.constraints.size() + 1);
}

}  // namespace

SolveJob::SolveJob(const Problem& as_given, const SolveOptions& asked, const Control& watcher)
    : SolveJob(as_given,
               as_given.discount ? std::make_unique<Problem>(without_discount(as_given)) : nullptr,
               asked, watcher) {}

SolveJob::SolveJob(const Problem& as_given, std::unique_ptr<const Problem> restarting,
                   const SolveOptions& asked, const Control& watcher)
    : given(as_given),
      problem(restarting ? *restarting : as_given),
      options(asked),
      control(watcher),
      components(
          end_components(*problem.model, std::vector<bool>(problem.model->choice_count(), true))),
      ranks(ranks_of(*problem.model, components)),
      restarting_(std::move(restarting)) {}

bool SolveJob::is_small() const {
  return problem.model->transition_count() <= kMostRecheckedTransitions;
}

bool SolveJob::is_tiny() const {
  return is_small() && problem.model->state_count() <= kMostRecheckedStates;
}

Checker SolveJob::checker(bool needs_fractions) const {
  // Each constraint adds a policy to the witness.
  const std::size_t policies = std::max<std::size_t>(given.constraints.size(), 1);
  const bool is_cheap = policies * count_of_numbers(given) <= kMostNumbersCheckedExactly &&
                        has_written_numbers(given);
  const bool is_exact = needs_fractions || is_cheap || options.exact || options.keeps_witness;
  return {given, is_exact ? &given_fractions() : nullptr};
}

const RationalProblem& SolveJob::given_fractions() const {
  if (given_fractions_) return *given_fractions_;
  if (options.exact) {
    require_exact_discount(given);
    return given_fractions_.emplace(rational_problem(given));
  }
  const auto numbers = static_cast<double>(count_of_numbers(problem));
  options.budget.require("the model in fractions", 1e4 * numbers, 200 * numbers);
  try {
    return given_fractions_.emplace(rational_problem(given));
  } catch (const InputError&) {
    return given_fractions_.emplace(rational_problem(decimals_.emplace(as_decimals(given))));
  }
}

const RationalProblem& SolveJob::searched_fractions() const {
  const RationalProblem& own = given_fractions();
  if (!restarting_) return own;
  if (!restarting_fractions_)
    restarting_fractions_ = rational_problem(decimals_ ? without_discount(*decimals_) : problem);
  return *restarting_fractions_;
}

// By Hadamard's bound, an answer has at most as many digits as one row of each state together.
bool SolveJob::affords_rationals(double operations) const try {
  const Model& model = *problem.model;
  const double passes = 1e3 * static_cast<double>(model.transition_count());
  constexpr double kShortFraction = 20;
  if (passes * kShortFraction > operations) return false;
  const std::vector<Rational>& chances = searched_fractions().probabilities;
  double bits = 0;
  for (std::size_t state = 0, edge = 0; state < model.state_count(); ++state) {
    std::size_t longest = 0;
    for (const std::size_t choice : model.choices(state)) {
      for (std::size_t i = 0; i < model.transitions(choice).size(); ++i)
        longest = std::max(longest, bit_length(denominator(chances[edge++])) - 2);
    }
    bits += static_cast<double>(longest);
  }
  return passes * (kShortFraction + std::pow(bits / 64, 1.5)) <= operations;
} catch (const CostError&) {
  return false;
}

}  // namespace unichain
