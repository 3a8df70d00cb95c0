#include "judge/worlds.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "judge/claim_form.hpp"

namespace unichain {
namespace {

/// Stands in where the table knows no bound on a quantity's error.
constexpr double kGuessedError = 1e-9;
constexpr double kLargestWhole = 0x1p53;

/// ψ(s, a) = e_a − π(·|s).
SparseRows softmax_scores(const Model& model, const Policy& policy) {
  SparseRows scores(model.choice_count());
  for (std::size_t choice = 0; choice < policy.size(); ++choice) {
    for (const std::size_t other : model.choices(model.state_of(choice)))
      scores.add(other, (other == choice ? 1 : 0) - policy[other]);
    scores.end_row();
  }
  return scores;
}

template <class Number, class AreEqual>
bool is_balanced(const std::vector<Number>& law, const std::vector<Number>& kernel,
                 const AreEqual& are_equal) {
  const std::size_t size = law.size();
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (!are_equal(law[i] * kernel[i * size + j], law[j] * kernel[j * size + i])) return false;
    }
  }
  return true;
}

}  // namespace

InstanceWorld::InstanceWorld(const Program& program, const Instance& instance, const Budget& budget)
    : program_(program),
      instance_(instance),
      budget_(budget),
      layout_{model().state_count(), instance.problem.constraints.size()} {
  for (std::size_t choice = 0; choice < model().choice_count(); ++choice)
    layout_.state_of.push_back(model().state_of(choice));
}

const Problem& InstanceWorld::problem(const Side& side) {
  if (!side.second_kernel) return instance_.problem;
  if (!second_problem_)
    second_problem_ = with_kernel(instance_.problem, instance_.unknowns.second_kernel);
  return *second_problem_;
}

const std::vector<double>& InstanceWorld::free_values(std::size_t index) const {
  return instance_.unknowns.numbers.at(program_.space.numbers[index].name);
}

std::vector<double> InstanceWorld::weights(const Side& side) const {
  const Unknowns& unknowns = instance_.unknowns;
  if (side.policy == Side::Follows::second) return unknowns.second_policy;
  return unknowns.policy.empty() ? std::vector<double>(model().choice_count(), 1) : unknowns.policy;
}

const Evaluation& InstanceWorld::evaluation(const Side& side) {
  std::unique_ptr<Evaluation>& known = evaluations_[side];
  if (!known) known = evaluate(side);
  return *known;
}

void InstanceWorld::require_prerequisites(const Step& step) {
  const std::size_t classes = structure(step.side).classes.size();
  if (step.quantity->needs.one_class && classes > 1)
    throw UndefinedError(fmt::format("{} needs one recurrent class, and there are {}",
                                     step.quantity->name, classes));
}

void RoundedWorld::afford(std::size_t operations) const {
  const auto count = static_cast<double>(operations);
  budget().require("an array of the claim", 10 * count, std::min(24 * count, count * count));
}

int RoundedWorld::sign(const Ball& x) {
  if (!std::isfinite(x.middle + x.radius)) throw NumericalError("a number passes 1e308");
  return x.middle > x.radius ? 1 : x.middle < -x.radius ? -1 : 0;
}

Ball RoundedWorld::floor(const Ball& x) {
  const double high = std::floor(x.middle + x.radius);
  return {high, x.radius < 0.25 ? 0 : 2 * x.radius + 1};
}

std::optional<std::int64_t> RoundedWorld::as_whole(const Ball& x) {
  const double nearest = std::round(x.middle);
  if (!(std::abs(nearest) < kLargestWhole && std::abs(x.middle - nearest) <= x.radius))
    return std::nullopt;
  return static_cast<std::int64_t>(nearest);
}

std::vector<Ball> RoundedWorld::free_number(std::size_t index) const {
  std::vector<Ball> balls;
  for (const double value : free_values(index)) balls.push_back(rounded_ball(value, 0));
  return balls;
}

std::vector<Ball> RoundedWorld::parameters(const Side& side) const {
  std::vector<Ball> balls;
  for (const double weight : weights(side)) balls.push_back(logarithm(rounded_ball(weight, 0)));
  return balls;
}

std::unique_ptr<Evaluation> RoundedWorld::evaluate(const Side& side) {
  EvaluatedPolicy evaluated{problem(side)};
  evaluated.policy = side.policy == Side::Follows::optimum
                         ? value_of(find_quantity("pi_opt"), evaluation({})).values()
                         : policy_from_weights(model(), weights(side), uniform_policy(model()));
  if (needs_scores()) evaluated.scores = softmax_scores(model(), evaluated.policy);
  return std::make_unique<Evaluation>(std::move(evaluated), EvaluationOptions{budget()});
}

std::vector<Ball> RoundedWorld::quantity(const Step& step, const std::vector<Ball>& argument) {
  const Quantity& quantity = *step.quantity;
  require_prerequisites(step);
  Query<double> query{step.index};
  double inherited = 0;
  for (const Ball& ball : argument) {
    query.argument.push_back(as_whole(ball) ? std::round(ball.middle) : ball.middle);
    if (!quantity.accuracy.is_relative) inherited = std::max(inherited, ball.radius);
  }
  const Measurement measured = measure(quantity, evaluation(step.side), query);
  const double largest = largest_magnitude(measured.values.values());
  const double error = measured.error.value_or(kGuessedError * std::max(1.0, largest));
  std::vector<Ball> balls;
  for (const double value : measured.values.values()) {
    const double share =
        quantity.accuracy.is_relative && largest > 0 ? std::abs(value) / largest : 1;
    balls.push_back(rounded_ball(value, share * error + inherited));
  }
  return balls;
}

bool RoundedWorld::is_reversible(const Side& side, const std::optional<Policy>& other) {
  const Evaluation chain({problem(side), other ? *other : evaluation(side).policy()}, {budget()});
  return is_balanced(value_of(find_quantity("d"), chain).values(),
                     value_of(find_quantity("P"), chain).values(),
                     [](double a, double b) { return std::abs(a - b) <= 1e-12 * (a + b); });
}

void ExactWorld::afford(std::size_t operations) const {
  const auto count = static_cast<double>(operations);
  budget().require("an array of the claim", 500 * count, 0);
}

int ExactWorld::sign(const Enclosure& x) {
  if (x.low > 0 || x.high < 0 || x.is_exact()) return x.low.sign();
  throw UndecidedError("an irrational number is within 1e-60 of 0, and its sign matters");
}

std::optional<std::int64_t> ExactWorld::as_whole(const Enclosure& x) {
  if (!x.is_exact() || denominator(x.low) != 1 || abs(x.low) >= kLargestWhole) return std::nullopt;
  return static_cast<std::int64_t>(nearest_double(x.low));
}

Ball ExactWorld::rounded(const Enclosure& x) {
  return {nearest_double(x.low), x.is_exact() ? 0 : nearest_double(x.high - x.low)};
}

std::vector<Enclosure> ExactWorld::free_number(std::size_t index) const {
  std::vector<Enclosure> all;
  for (const Rational& value : exact_free_values(index)) all.emplace_back(value);
  return all;
}

std::vector<Enclosure> ExactWorld::parameters(const Side& side) const {
  std::vector<Enclosure> all;
  for (const double weight : weights(side))
    all.push_back(logarithm(Enclosure(shortest_decimal(weight))));
  return all;
}

std::unique_ptr<Evaluation> ExactWorld::evaluate(const Side& side) {
  const std::vector<double> given = weights(side);
  std::vector<Rational> policy = side.policy == Side::Follows::optimum
                                     ? find_quantity("pi_opt").evaluate_exactly(evaluation({}), {})
                                     : rational_policy(model(), {given.begin(), given.end()});
  return std::make_unique<Evaluation>(problem(side), rational_problem(problem(side)),
                                      std::move(policy), budget());
}

std::vector<Enclosure> ExactWorld::quantity(const Step& step,
                                            const std::vector<Enclosure>& argument) {
  const Quantity& quantity = *step.quantity;
  require_prerequisites(step);
  if (quantity.enclose != nullptr) return {quantity.enclose(evaluation(step.side))};
  Query<Rational> query{step.index};
  std::vector<double> nearest;
  for (const Enclosure& entry : argument) {
    if (!entry.is_exact()) throw UndecidedError(quantity.name + " has an irrational argument");
    query.argument.push_back(entry.low);
    nearest.push_back(nearest_double(entry.low));
    if (quantity.argument.value().kind == QuantityArgument::Kind::steps && !as_whole(entry))
      nearest.back() = NAN;
  }
  require_argument(quantity, model(), nearest);
  std::vector<Enclosure> all;
  for (const Rational& value : quantity.evaluate_exactly(evaluation(step.side), query))
    all.emplace_back(value);
  return all;
}

bool ExactWorld::is_reversible(const Side& side, const std::optional<Policy>& other) {
  const auto balances = [](const Evaluation& chain) {
    return is_balanced(find_quantity("d").evaluate_exactly(chain, {}),
                       find_quantity("P").evaluate_exactly(chain, {}), std::equal_to());
  };
  return other ? balances(Evaluation({problem(side), *other}, {budget()}))
               : balances(evaluation(side));
}

}  // namespace unichain
