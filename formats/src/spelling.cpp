#include "spelling.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "unichain/model/transforms.hpp"
#include "unichain/support/errors.hpp"

namespace unichain {
namespace {

constexpr std::size_t kMostSpeltTransitions = 2'000'000;

std::vector<std::string> decimals_of(std::span<const double> values) {
  std::vector<std::string> texts(values.size());
  std::ranges::transform(values, texts.begin(), [](double x) { return fmt::format("{}", x); });
  return texts;
}

}  // namespace

Spelling::Spelling(const Problem& problem, NumberStyle style) : problem_(problem), style_(style) {
  if (style == NumberStyle::fractions ||
      (style == NumberStyle::exact && has_written_numbers(problem))) {
    try {
      if (problem.model->transition_count() > kMostSpeltTransitions)
        throw InputError(fmt::format("there are over {} transitions", kMostSpeltTransitions));
      exact_ = rational_problem(problem_);
    } catch (const InputError& error) {
      warnings_.push_back(fmt::format("the numbers are written as doubles: {}", error.what()));
      problem_ = as_decimals(problem_);
      if (style == NumberStyle::fractions) exact_ = rational_problem(problem_);
    }
  }
  // A certificate has no unit of time.
  if (!problem.discount || (problem.model->steps_per_time() && style != NumberStyle::fractions))
    return;
  const StepDiscount discount = step_discount(problem);
  if (problem.model->steps_per_time())
    problem_ = scaled_by(problem_, discount.worth * (1 - discount.factor));
  problem_.discount = text_of(discount.factor);
}

std::string Spelling::text_of(const Rational& value) const {
  const double nearest = nearest_double(value);
  return style_ != NumberStyle::fractions && shortest_decimal(nearest) == value
             ? fmt::format("{}", nearest)
             : value.str();
}

// A reader divides a law by its sum, so decimals in the right proportion will do.
std::vector<std::string> Spelling::law_of(std::span<const double> rounded,
                                          const Rational* exact) const {
  if (exact == nullptr) return decimals_of(rounded);
  if (style_ == NumberStyle::exact) {
    std::vector<Rational> decimals(rounded.size());
    std::ranges::transform(rounded, decimals.begin(), shortest_decimal);
    const Rational sum = std::accumulate(decimals.begin(), decimals.end(), Rational());
    for (Rational& chance : decimals) chance /= sum;
    const auto is_short = [](const Rational& chance) { return bit_length(chance) < 64; };
    if (std::equal(decimals.begin(), decimals.end(), exact) &&
        !std::ranges::all_of(decimals, is_short))
      return decimals_of(rounded);
  }
  std::vector<std::string> texts;
  for (const Rational& chance : std::span(exact, rounded.size())) texts.push_back(text_of(chance));
  return texts;
}

std::vector<std::string> Spelling::chances(std::size_t choice) const {
  const std::span<const Transition> row = problem_.model->transitions(choice);
  std::vector<double> rounded(row.size());
  std::ranges::transform(row, rounded.begin(), &Transition::probability);
  const std::ptrdiff_t first = row.data() - problem_.model->transitions(0).data();
  return law_of(rounded, exact_ ? &exact_->probabilities[first] : nullptr);
}

std::vector<std::string> Spelling::initial() const {
  return law_of(problem_.initial, exact_ ? exact_->initial.data() : nullptr);
}

std::vector<std::string> Spelling::values(const Signal& signal) const {
  if (!exact_) return decimals_of(signal.values);
  std::vector<std::string> texts;
  for (const Rational& value : exact_values(*problem_.model, signal))
    texts.push_back(text_of(value));
  return texts;
}

std::string Spelling::bound(const Constraint& constraint) const {
  return text_of(exact_bound(constraint));
}

}  // namespace unichain
