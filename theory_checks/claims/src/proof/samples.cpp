#include "proof/samples.hpp"

#include <algorithm>
#include <cmath>

#include "unichain/support/random.hpp"

namespace unichain {
namespace {

constexpr std::size_t kSamples = 128;
constexpr double kSampleNoise = 1e-11;

Samples::Values level_values(double value) {
  return {std::valarray(value, kSamples), std::valarray(std::abs(value), kSamples)};
}

void add_product(Samples::Values& sum, Samples::Values term, const Symbolic::Product& product,
                 const std::vector<Samples::Values>& atoms) {
  for (const std::size_t atom : product)
    term.value *= atoms[atom].value, term.size *= atoms[atom].size;
  sum.value += term.value;
  sum.size += term.size;
}

bool has_any(const std::valarray<bool>& flags) {
  return std::any_of(std::begin(flags), std::end(flags), std::identity());
}

}  // namespace

// Bounds are tightest where weights differ widely, and at the ends of a range.
Samples::Samples(const Deduction& known, PolynomialRing& ring) : known_(known) {
  Random random(0, Stream::search);
  for (std::size_t variable = 0; variable < ring.variable_count(); ++variable) {
    const bool is_unit = std::ranges::count(ring.unit_variables(), variable) > 0;
    std::valarray<double>& values = variables_.emplace_back(kSamples);
    for (std::size_t i = 0; i < kSamples; ++i) {
      const double weight = std::exp(random.uniform(-1, 1) * static_cast<double>(1 + 2 * (i % 4)));
      values[i] = is_unit ? weight / (1 + weight) : weight;
    }
  }
}

Samples::Values Samples::of(const Polynomial& polynomial) const {
  Values sum = level_values(0);
  std::valarray<double> term(kSamples);
  polynomial.for_each_term([&](const Rational& factor, std::span<const unsigned long> powers) {
    term = nearest_double(factor);
    for (std::size_t variable = 0; variable < variables_.size(); ++variable) {
      for (unsigned long left = powers[variable]; left > 0; --left) term *= variables_[variable];
    }
    sum.value += term;
    sum.size += std::abs(term);
  });
  return sum;
}

Samples::Values Samples::of(const Quotient& quotient) {
  Values result = of(quotient.top);
  for (const auto& [place, power] : quotient.bottom) {
    if (!factors_.contains(place)) factors_[place] = of(quotient.top.ring().factor(place)).value;
    for (int i = 0; i < power; ++i) result.value /= factors_[place], result.size /= factors_[place];
  }
  return result;
}

Samples::Values Samples::of(const Symbolic& x, const View& view) {
  Values sum = level_values(0);
  for (const auto& [product, factor] : x.terms) add_product(sum, of(factor), product, view.atoms);
  return sum;
}

Samples::Values Samples::of_known(const Symbolic& x, const std::vector<Values>& atoms) {
  Values sum = level_values(0);
  for (const auto& [product, factor] : x.terms) {
    if (!coefficients_.contains(&factor)) coefficients_[&factor] = of(factor);
    add_product(sum, coefficients_[&factor], product, atoms);
  }
  return sum;
}

Samples::View Samples::view(const Cases& cases, bool obeys_facts) {
  View view{{}, std::valarray(true, kSamples)};
  for (const Atom& atom : known_.atoms()) {
    Values own = level_values(atom.value ? nearest_double(atom.value->low) : NAN);
    if (atom.divisor) own.size = own.value = 1.0 / of_known(*atom.divisor, view.atoms).value;
    const auto chosen = cases.find(view.atoms.size());
    for (const Symbolic& branch : atom.branches) {
      const bool is_chosen = chosen != cases.end() && branch == chosen->second;
      if (chosen != cases.end() && !is_chosen) continue;
      const Values one = of_known(branch, view.atoms);
      const bool is_first = is_chosen || &branch == atom.branches.data();
      for (std::size_t i = 0; i < kSamples; ++i) {
        if (is_first || std::isnan(one.value[i]) || one.value[i] > own.value[i])
          own.value[i] = one.value[i];
        own.size[i] = is_first ? one.size[i] : std::max(own.size[i], one.size[i]);
      }
    }
    view.atoms.push_back(std::move(own));
  }
  for (const Fact& fact : known_.facts()) {
    if (!obeys_facts) break;
    Values slack = of_known(fact.form, view.atoms);
    if (fact.sign == Sign::zero) slack.value = -std::abs(slack.value);
    view.counts &= !(slack.value < -kSampleNoise * slack.size);
  }
  return view;
}

bool Samples::dips(const Values& x, const View& view) {
  return has_any(view.counts && x.value < -kSampleNoise * x.size);
}

}  // namespace unichain
