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
#include "unichain/model/transforms.hpp"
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

/// Returns whether it summed to 1 already.
bool divide_by_sum(std::span<Rational> law) {
  Rational sum;
  for (const Rational& chance : law) sum += chance;
  if (sum == 1) return true;
  for (Rational& chance : law) chance /= sum;
  return false;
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
  }
  return chances;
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

double double_above(const Rational& value) {
  const double nearest = nearest_double(value);
  return std::isfinite(nearest) && nearest < value ? std::nextafter(nearest, INFINITY) : nearest;
}

std::string decimal_text(const Rational& value, int digits) {
  mpf_t real;
  mpf_init2(real, 256);
  mpf_set_q(real, value.gmp());
  std::string text(static_cast<std::size_t>(digits) + 32, '\0');
  text.resize(gmp_snprintf(text.data(), text.size(), "%.*Fg", digits, real));
  mpf_clear(real);
  return text;
}

Rational shortest_decimal(double value) {
  const bool is_whole = std::abs(value) < 1e15 && value == std::trunc(value);
  return is_whole ? Rational(value) : decimal_fraction(fmt::format("{}", value));
}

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
  const Model& model = *problem.model;
  const std::shared_ptr<const WrittenNumbers> written =
      model.written_source() ? model.written_source()() : nullptr;
  RationalProblem exact;
  if (written) exact.probabilities = written_probabilities(model, *written);
  for (std::size_t choice = 0, first = 0; choice < model.choice_count(); ++choice) {
    const std::span<const Transition> row = model.transitions(choice);
    for (std::size_t i = 0; !written && i < row.size(); ++i)
      exact.probabilities.push_back(shortest_decimal(row[i].probability));
    exact.sums_were_exact &=
        divide_by_sum(std::span(exact.probabilities).subspan(first, row.size()));
    first += row.size();
  }
  for (std::size_t g = 0; g <= problem.constraints.size(); ++g) {
    const std::optional<Signal>& per = denominator_of(problem, g);
    exact.signals.push_back(exact_values(model, signal_of(problem, g)));
    exact.denominators.push_back(per ? exact_values(model, *per) : std::vector<Rational>());
    if (g > 0) exact.bounds.push_back(exact_bound(problem.constraints[g - 1]));
  }
  if (written && written->rounded_initial == problem.initial) {
    exact.initial = written->initial;
  } else {
    std::ranges::transform(problem.initial, std::back_inserter(exact.initial), shortest_decimal);
  }
  exact.sums_were_exact &= divide_by_sum(exact.initial);
  return exact;
}

bool has_written_numbers(const Problem& problem) {
  for (std::size_t g = 0; g <= problem.constraints.size(); ++g) {
    const std::optional<Signal>& per = denominator_of(problem, g);
    if (signal_of(problem, g).derivation || (per && per->derivation)) return true;
  }
  return problem.model->written_source() != nullptr;
}

Problem as_decimals(Problem problem) {
  const auto forget = [](Signal& signal, std::optional<Signal>& per) {
    signal.derivation.reset();
    if (per) per->derivation.reset();
  };
  forget(problem.objective, problem.per);
  for (Constraint& constraint : problem.constraints) forget(constraint.signal, constraint.per);
  problem.model = problem.model->with_written_source({});
  return problem;
}

}  // namespace unichain
