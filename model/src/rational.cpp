#include "unichain/model/rational.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "unichain/model/scaling.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/text.hpp"
#include "written_numbers.hpp"

namespace unichain {
namespace {

using GmpOperation = void (*)(mpq_ptr, mpq_srcptr, mpq_srcptr);

Rational computed(GmpOperation operation, const Rational& a, const Rational& b) {
  Rational result;
  operation(result.gmp(), a.gmp(), b.gmp());
  return result;
}

Rational& updated(GmpOperation operation, Rational& a, const Rational& b) {
  operation(a.gmp(), a.gmp(), b.gmp());
  return a;
}

void checked_divide(mpq_ptr result, mpq_srcptr a, mpq_srcptr b) {
  if (mpq_sgn(b) == 0) throw NumericalError("a fraction is divided by 0");
  mpq_div(result, a, b);
}

void divide_by_sum(std::span<Rational> law) {
  Rational sum;
  for (const Rational& chance : law) sum += chance;
  for (Rational& chance : law) chance /= sum;
}

template <class Read>
RationalProblem read_numbers(const Problem& problem, const Read& read) {
  const Model& model = *problem.model;
  RationalProblem exact;
  for (std::size_t choice = 0; choice < model.choice_count(); ++choice) {
    for (const Transition& to : model.transitions(choice))
      exact.probabilities.push_back(read(to.probability));
    divide_by_sum(std::span(exact.probabilities).last(model.transitions(choice).size()));
  }
  for (std::size_t g = 0; g <= problem.constraints.size(); ++g) {
    std::vector<Rational>& signal = exact.signals.emplace_back();
    for (const double value : signal_of(problem, g).values) signal.push_back(read(value));
  }
  for (const Constraint& constraint : problem.constraints)
    exact.bounds.push_back(read(constraint.bound));
  for (const double chance : problem.initial) exact.initial.push_back(read(chance));
  divide_by_sum(exact.initial);
  return exact;
}

Rational decimal_fraction(std::string_view text) {
  const std::size_t mark = std::min(text.find_first_of("eE"), text.size());
  std::string digits(text.substr(0, mark));
  const std::size_t point = digits.find('.');
  const std::size_t places = point == std::string::npos ? 0 : digits.size() - point - 1;
  std::erase_if(digits, [](char c) { return c == '.' || c == '+'; });
  Rational whole;
  mpz_set_str(mpq_numref(whole.gmp()), digits.c_str(), 10);
  // Only 0 can have any exponent and still be a double.
  if (whole == 0) return 0;
  const double exponent = (mark < text.size() ? parse_real(text.substr(mark + 1)).value() : 0) -
                          static_cast<double>(places);
  const Rational power = pow(Rational(10), static_cast<unsigned>(std::abs(exponent)));
  return exponent < 0 ? whole / power : whole * power;
}

std::vector<Rational> written_probabilities(const Model& model, const WrittenNumbers& written) {
  std::vector<Rational> chances;
  for (std::size_t choice = 0; choice < model.choice_count(); ++choice) {
    const std::size_t state = model.state_of(choice);
    const std::size_t action = model.action_of(choice);
    const auto first = written.probabilities.lower_bound({state, action, 0});
    const auto last = written.probabilities.lower_bound({state, action + 1, 0});
    const std::span<const Transition> row = model.transitions(choice);
    const auto same_edge = [](const Transition& to, const auto& entry) {
      return to.next == entry.first[2];
    };
    if (!std::equal(row.begin(), row.end(), first, last, same_edge)) {
      throw InputError(
          fmt::format("state {}, action {}: a probability is 0 as a double and not as a fraction, "
                      "or the reverse, so there is no exact answer",
                      model.state_labels().quoted(state), model.action_labels().quoted(action)));
    }
    for (auto entry = first; entry != last; ++entry) chances.push_back(entry->second);
    divide_by_sum(std::span(chances).last(row.size()));
  }
  return chances;
}

void take_written(const Problem& problem, const WrittenNumbers& written, RationalProblem& exact) {
  exact.probabilities = written_probabilities(*problem.model, written);
  if (written.rounded_initial == problem.initial) {
    exact.initial = written.initial;
    divide_by_sum(exact.initial);
  }
}

}  // namespace

Rational::Rational(double value) : Rational() {
  if (!std::isfinite(value)) throw NumericalError("a number passes 1e308");
  mpq_set_d(&value_, value);
}

Rational::Rational(const Rational& other) {
  mpz_init_set(mpq_numref(&value_), mpq_numref(&other.value_));
  mpz_init_set(mpq_denref(&value_), mpq_denref(&other.value_));
}

// Unlike mpq_init, mpz_init allocates nothing.
Rational::Rational(Rational&& other) noexcept : value_(other.value_) {
  mpz_init(mpq_numref(&other.value_));
  mpz_init(mpq_denref(&other.value_));
}

Rational& Rational::operator=(const Rational& other) {
  if (this != &other) mpq_set(&value_, &other.value_);
  return *this;
}

Rational& Rational::operator=(Rational&& other) noexcept {
  std::swap(value_, other.value_);
  return *this;
}

std::string Rational::str() const {
  std::string text(bit_length(*this) / 3 + 8, '\0');
  text.resize(std::strlen(mpq_get_str(text.data(), 10, &value_)));
  return text;
}

Rational operator+(const Rational& a, const Rational& b) { return computed(mpq_add, a, b); }
Rational operator-(const Rational& a, const Rational& b) { return computed(mpq_sub, a, b); }
Rational operator*(const Rational& a, const Rational& b) { return computed(mpq_mul, a, b); }
Rational operator/(const Rational& a, const Rational& b) { return computed(checked_divide, a, b); }
Rational& Rational::operator+=(const Rational& other) { return updated(mpq_add, *this, other); }
Rational& Rational::operator-=(const Rational& other) { return updated(mpq_sub, *this, other); }
Rational& Rational::operator*=(const Rational& other) { return updated(mpq_mul, *this, other); }
Rational& Rational::operator/=(const Rational& other) {
  return updated(checked_divide, *this, other);
}

Rational operator-(Rational x) {
  mpq_neg(x.gmp(), x.gmp());
  return x;
}

bool operator==(const Rational& a, const Rational& b) { return mpq_equal(a.gmp(), b.gmp()) != 0; }
std::strong_ordering operator<=>(const Rational& a, const Rational& b) {
  return mpq_cmp(a.gmp(), b.gmp()) <=> 0;
}

Rational abs(Rational x) { return x.sign() < 0 ? -std::move(x) : std::move(x); }

Rational floor(const Rational& x) {
  Rational whole;
  mpz_fdiv_q(mpq_numref(whole.gmp()), mpq_numref(x.gmp()), mpq_denref(x.gmp()));
  return whole;
}

Rational pow(Rational base, unsigned exponent) {
  for (mpz_ptr part : {mpq_numref(base.gmp()), mpq_denref(base.gmp())})
    mpz_pow_ui(part, part, exponent);
  return base;
}

Rational denominator(const Rational& x) { return Rational(mpq_denref(x.gmp())); }

std::size_t bit_length(const Rational& x) {
  return mpz_sizeinbase(mpq_numref(x.gmp()), 2) + mpz_sizeinbase(mpq_denref(x.gmp()), 2);
}

double nearest_double(const Rational& value) {
  // GMP rounds towards 0.
  const double inner = mpq_get_d(value.gmp());
  const double outer =
      std::nextafter(inner, std::copysign(std::numeric_limits<double>::infinity(), value.sign()));
  if (!std::isfinite(outer)) return inner;
  const std::strong_ordering side = abs(value) <=> abs(Rational(inner) + outer) / 2;
  const bool inner_is_even = std::bit_cast<std::uint64_t>(inner) % 2 == 0;
  return std::is_lt(side) || (std::is_eq(side) && inner_is_even) ? inner : outer;
}

Rational shortest_decimal(double value) { return decimal_fraction(fmt::format("{}", value)); }

Rational written_fraction(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return decimal_fraction(text);
  return decimal_fraction(text.substr(0, slash)) / decimal_fraction(text.substr(slash + 1));
}

Rational exactly(const Number& number) {
  return number.fraction ? *number.fraction : shortest_decimal(number.value);
}

Number number_of(const Rational& value) {
  Number number(nearest_double(value));
  number.fraction = std::make_shared<const Rational>(value);
  return number;
}

std::vector<std::string> fractions_of(const std::vector<Rational>& values) {
  std::vector<std::string> texts(values.size());
  std::ranges::transform(values, texts.begin(), [](const Rational& value) { return value.str(); });
  return texts;
}

std::vector<Rational> rational_policy(const Model& model, const std::vector<Number>& weights) {
  std::vector<Rational> exact(weights.size());
  std::ranges::transform(weights, exact.begin(), exactly);
  for (std::size_t state = 0; state < model.state_count(); ++state) {
    const IndexRange choices = model.choices(state);
    divide_by_sum(std::span(exact).subspan(choices.first, choices.size()));
  }
  return exact;
}

Signal derived_signal(std::string name, std::vector<double> values,
                      std::function<std::vector<Rational>()> exactly) {
  auto derivation = std::make_shared<const Derivation>(Derivation{values, std::move(exactly)});
  return {std::move(name), std::move(values), std::move(derivation)};
}

// What the caller has changed since the signal was made keeps its shortest decimals.
std::vector<Rational> exact_values(const Model& model, const Signal& signal) {
  if (signal.derivation && signal.derivation->rounded == signal.values)
    return signal.derivation->exactly();
  std::vector<Rational> exact(signal.values.size());
  const Signal* own = model.find_signal(signal.name);
  if (!model.written_source() || own == nullptr || own->values != signal.values) {
    std::ranges::transform(signal.values, exact.begin(), shortest_decimal);
    return exact;
  }
  const std::shared_ptr<const WrittenNumbers> written = model.written_source()();
  const auto& values = written->signals.at(signal.name);
  for (std::size_t choice = 0; choice < exact.size(); ++choice)
    exact[choice] = values.at({model.state_of(choice), model.action_of(choice)});
  return exact;
}

Rational exact_bound(const Constraint& constraint) {
  return parse_ratio(constraint.written_bound) == constraint.bound
             ? written_fraction(constraint.written_bound)
             : shortest_decimal(constraint.bound);
}

RationalProblem rational_problem(const Problem& problem) {
  RationalProblem exact = read_numbers(problem, shortest_decimal);
  if (const WrittenSource& source = problem.model->written_source())
    take_written(problem, *source(), exact);
  for (std::size_t g = 0; g < exact.signals.size(); ++g)
    exact.signals[g] = exact_values(*problem.model, signal_of(problem, g));
  std::ranges::transform(problem.constraints, exact.bounds.begin(), exact_bound);
  return exact;
}

RationalProblem likeliest_rational_problem(const Problem& problem) {
  bool typed = true;
  const RationalProblem binary = read_numbers(problem, [&](double value) {
    typed = typed && parse_real(fmt::format("{:.15g}", value)) == value;
    return Rational(value);
  });
  return typed ? read_numbers(problem, shortest_decimal) : binary;
}

}  // namespace unichain
