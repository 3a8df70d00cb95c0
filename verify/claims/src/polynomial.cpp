#include "unichain/claim_checker/polynomial.hpp"

#include <algorithm>
#include <cstdint>

#include "unichain/claim_checker/flint.hpp"
#include "unichain/verify/verified.hpp"

// These must follow the header above.
#include <flint/fmpq_mpoly.h>
#include <flint/fmpq_mpoly_factor.h>
#include <flint/fmpz_mpoly.h>

namespace unichain {
namespace {

/// FLINT's factoring cannot be stopped, so a longer polynomial counts as one factor.
constexpr double kMostFactoredTerms = 5000;
constexpr slong kMostFactoredDegree = 24;
constexpr slong kMostCoefficientBits = 20'000;
constexpr slong kMostUnitDegree = 200;

}  // namespace

struct PolynomialRing::Context : fmpq_mpoly_ctx_struct {};

struct Polynomial::Terms : fmpq_mpoly_struct {
  explicit Terms(PolynomialRing& owner) : fmpq_mpoly_struct(), ring(owner) {
    fmpq_mpoly_init(this, context());
  }
  Terms(const Terms&) = delete;
  Terms& operator=(const Terms&) = delete;
  ~Terms() {
    ring.live_terms_ -= weight;
    fmpq_mpoly_clear(this, context());
  }
  const fmpq_mpoly_ctx_struct* context() const { return ring.context_.get(); }

  PolynomialRing& ring;
  /// The terms that it has room for, each counted by the length of the longest coefficient.
  double weight = 0;
};

template <class Fill>
Polynomial Polynomial::made(PolynomialRing& ring, double most_terms, const Fill& fill) {
  ring.afford(most_terms);
  auto terms = std::make_shared<Terms>(ring);
  fill(terms.get(), terms->context());
  const slong bits = std::abs(fmpz_mpoly_max_bits(terms->zpoly));
  if (bits + static_cast<slong>(fmpq_height_bits(terms->content)) > kMostCoefficientBits ||
      terms->zpoly->bits > 32)
    throw CostError("its numbers grow too long");
  const auto words = 1 + bits / 62;
  terms->weight = static_cast<double>(3 + terms->zpoly->alloc * words);
  ring.live_terms_ += terms->weight;
  Polynomial polynomial;
  polynomial.terms_ = std::move(terms);
  return polynomial;
}

PolynomialRing& Polynomial::ring() const { return terms_->ring; }
double Polynomial::length() const { return static_cast<double>(terms_->zpoly->length); }
bool Polynomial::is_zero() const { return length() == 0; }

std::optional<Rational> Polynomial::as_constant() const {
  if (fmpq_mpoly_is_fmpq(terms_.get(), terms_->context()) == 0) return std::nullopt;
  Scoped<fmpq> value(fmpq_init, fmpq_clear);
  fmpq_mpoly_get_fmpq(value.get(), terms_.get(), terms_->context());
  return rational_of(value.get());
}

bool Polynomial::operator==(const Polynomial& other) const {
  return fmpq_mpoly_equal(terms_.get(), other.terms_.get(), terms_->context()) != 0;
}

Polynomial Polynomial::operator-() const {
  return made(ring(), length(),
              [&](auto* out, auto* in) { fmpq_mpoly_neg(out, terms_.get(), in); });
}

Polynomial Polynomial::operator+(const Polynomial& other) const {
  if (is_zero() || other.is_zero()) return is_zero() ? other : *this;
  return made(ring(), terms_->weight + other.terms_->weight, [&](auto* out, auto* in) {
    fmpq_mpoly_add(out, terms_.get(), other.terms_.get(), in);
  });
}

Polynomial Polynomial::operator*(const Polynomial& other) const {
  if (is_zero() || other.is_zero()) return is_zero() ? *this : other;
  return made(ring(), length() * other.length(), [&](auto* out, auto* in) {
    fmpq_mpoly_mul(out, terms_.get(), other.terms_.get(), in);
  });
}

std::optional<Polynomial> Polynomial::over(const Polynomial& divisor) const {
  bool divides = false;
  const Polynomial quotient = made(ring(), 2 * length(), [&](auto* out, auto* in) {
    divides = fmpq_mpoly_divides(out, terms_.get(), divisor.terms_.get(), in) != 0;
  });
  return divides ? std::optional(quotient) : std::nullopt;
}

std::vector<Polynomial> Polynomial::factors() const {
  if (as_constant()) return {*this};
  const fmpq_mpoly_ctx_struct* context = terms_->context();
  if (length() > kMostFactoredTerms ||
      fmpq_mpoly_total_degree_si(terms_.get(), context) > kMostFactoredDegree)
    return {ring().constant(1), *this};
  const auto clear = [&](fmpq_mpoly_factor_struct* list) {
    fmpq_mpoly_factor_clear(list, context);
  };
  fmpq_mpoly_factor_struct found{};
  fmpq_mpoly_factor_init(&found, context);
  const std::unique_ptr<fmpq_mpoly_factor_struct, decltype(clear)> owner(&found, clear);
  if (fmpq_mpoly_factor(&found, terms_.get(), context) == 0) return {ring().constant(1), *this};
  std::vector<Polynomial> all{ring().constant(rational_of(found.constant))};
  for (slong i = 0; i < found.num; ++i) {
    all.insert(all.end(), fmpz_get_ui(found.exp + i),
               made(ring(), length(),
                    [&](auto* out, auto* in) { fmpq_mpoly_set(out, found.poly + i, in); }));
  }
  return all;
}

long Polynomial::degree_in(std::size_t variable) const {
  return fmpq_mpoly_degree_si(terms_.get(), static_cast<slong>(variable), terms_->context());
}

/// With x = t / (1 + t), they are those of the powers of t in Σ cₖtᵏ(1 + t)ᵐ⁻ᵏ, by Horner's rule.
std::vector<Polynomial> Polynomial::bernstein_coefficients(std::size_t variable) const {
  const slong degree = std::max<slong>(degree_in(variable), 0);
  if (degree > kMostUnitDegree) throw CostError("its degree grows too high");
  std::vector<Polynomial> by_power;
  for (ulong k = 0; k <= static_cast<ulong>(degree); ++k) {
    by_power.push_back(coefficient(variable, k));
    for (std::size_t j = k; j > 0; --j) by_power[j] = by_power[j] + by_power[j - 1];
  }
  return by_power;
}

bool Polynomial::passes_from(std::size_t unit_variable) const {
  const fmpz* first = terms_->zpoly->coeffs;
  const int sign = fmpq_sgn(terms_->content);
  if (std::all_of(first, first + terms_->zpoly->length,
                  [&](const fmpz& whole) { return fmpz_sgn(&whole) == sign; }))
    return true;
  if (unit_variable == ring().unit_variables_.size()) return false;
  const std::size_t variable = ring().unit_variables_[unit_variable];
  if (degree_in(variable) == 0) return passes_from(unit_variable + 1);
  return std::ranges::all_of(bernstein_coefficients(variable), [&](const Polynomial& part) {
    return part.passes_from(unit_variable + 1);
  });
}

Polynomial Polynomial::coefficient(std::size_t variable, unsigned long power) const {
  const auto place = static_cast<slong>(variable);
  return made(ring(), length(), [&](auto* out, auto* in) {
    fmpq_mpoly_get_coeff_vars_ui(out, terms_.get(), &place, &power, 1, in);
  });
}

void Polynomial::for_each_term(
    const std::function<void(const Rational&, std::span<const unsigned long>)>& visit) const {
  Scoped<fmpq> factor(fmpq_init, fmpq_clear);
  std::vector<ulong> powers(ring().most_variables_);
  for (slong i = 0; i < terms_->zpoly->length; ++i) {
    fmpq_mpoly_get_term_coeff_fmpq(factor.get(), terms_.get(), i, terms_->context());
    fmpq_mpoly_get_term_exp_ui(powers.data(), terms_.get(), i, terms_->context());
    visit(rational_of(factor.get()), powers);
  }
}

void PolynomialRing::write_terms(const Polynomial& polynomial, std::vector<Rational>& pairs) {
  polynomial.for_each_term([&](const Rational& factor, std::span<const unsigned long> powers) {
    if (std::ranges::max(powers) > UINT8_MAX) throw CostError("its degree grows too high");
    const std::vector<std::uint8_t> digits(powers.begin(), powers.end());
    pairs.push_back(factor);
    mpz_import(mpq_numref(pairs.emplace_back().gmp()), digits.size(), -1, 1, 0, 0, digits.data());
  });
}

Polynomial PolynomialRing::from_terms(std::span<const Rational> pairs) {
  return Polynomial::made(*this, static_cast<double>(pairs.size()), [&](auto* out, auto* in) {
    Scoped<fmpq> factor(fmpq_init, fmpq_clear);
    for (std::size_t i = 0; i + 1 < pairs.size(); i += 2) {
      std::vector<std::uint8_t> digits(most_variables_);
      const mpz_srcptr packed = mpq_numref(pairs[i + 1].gmp());
      if (pairs[i + 1] != 0 && mpz_sizeinbase(packed, 2) > 8 * variables_)
        throw Rejected("a polynomial has an unknown variable");
      mpz_export(digits.data(), nullptr, -1, 1, 0, 0, packed);
      const std::vector<ulong> powers(digits.begin(), digits.end());
      fmpq_set_mpq(factor.get(), pairs[i].gmp());
      fmpq_mpoly_push_term_fmpq_ui(out, factor.get(), powers.data(), in);
    }
    fmpq_mpoly_sort_terms(out, in);
    fmpq_mpoly_combine_like_terms(out, in);
  });
}

PolynomialRing::PolynomialRing(std::size_t most_variables, ProofBudget budget)
    : context_(std::make_unique<Context>()),
      budget_(std::move(budget)),
      most_variables_(most_variables) {
  if (most_variables > kMostUnknowns) throw CostError("it has too many unknowns");
  free_flint_caches_at_thread_exit();
  fmpq_mpoly_ctx_init(context_.get(), static_cast<slong>(most_variables), ORD_LEX);
}

PolynomialRing::~PolynomialRing() {
  factors_.clear();
  fmpq_mpoly_ctx_clear(context_.get());
}

void PolynomialRing::afford(double terms) const {
  if (budget_.stop.stop_requested()) throw Cancelled();
  if (std::chrono::steady_clock::now() > budget_.deadline)
    throw CostError("it needs more than prove_seconds");
  // A word for the coefficient, a byte for each exponent, and the padding.
  if ((live_terms_ + terms) * static_cast<double>(16 + most_variables_) > budget_.bytes)
    throw CostError("it may need more than prove_megabytes");
}

Polynomial PolynomialRing::constant(const Rational& value) {
  Scoped<fmpq> exact(fmpq_init, fmpq_clear);
  fmpq_set_mpq(exact.get(), value.gmp());
  return Polynomial::made(*this, 1,
                          [&](auto* out, auto* in) { fmpq_mpoly_set_fmpq(out, exact.get(), in); });
}

Polynomial PolynomialRing::positive_variable() {
  if (variables_ == most_variables_) throw std::logic_error("the ring has no variable left");
  return variable(variables_++);
}

Polynomial PolynomialRing::variable(std::size_t index) {
  return Polynomial::made(
      *this, 1, [&](auto* out, auto* in) { fmpq_mpoly_gen(out, static_cast<slong>(index), in); });
}

Polynomial PolynomialRing::unit_variable() {
  unit_variables_.push_back(variables_);
  return positive_variable();
}

std::size_t PolynomialRing::place_of_factor(const Polynomial& positive) {
  const std::size_t place = std::ranges::find(factors_, positive) - factors_.begin();
  if (place == factors_.size()) factors_.push_back(positive);
  return place;
}

}  // namespace unichain
