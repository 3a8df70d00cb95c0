#include "unichain/claim_checker/deduction.hpp"

#include <algorithm>

namespace unichain {
namespace {

constexpr std::size_t kDeepestProof = 1000;
constexpr std::size_t kMostAtoms = 20'000;
constexpr std::size_t kHighestPower = 256;

}  // namespace

bool Deduction::is_positive(const Polynomial& polynomial) const {
  return polynomial.has_no_negative_coefficient() && !can_vanish_(polynomial);
}

bool Deduction::is_evident(const Symbolic& goal, Sign sign) const {
  const Quotient* plain = goal.as_quotient();
  if (plain == nullptr) return goal.terms.empty() && sign != Sign::positive;
  return sign == Sign::positive ? is_positive(plain->top)
                                : sign != Sign::zero && plain->is_surely_nonnegative();
}

std::optional<Enclosure> Deduction::enclosure(const Symbolic& x) const {
  Enclosure sum;
  for (const auto& [product, factor] : x.terms) {
    const std::optional<Rational> plain = factor.as_constant();
    if (!plain) return std::nullopt;
    Enclosure term(*plain);
    for (const std::size_t atom : product) {
      const std::optional<Enclosure>& value = atoms_[atom].value;
      if (!value) return std::nullopt;
      term = term * *value;
    }
    sum = sum + term;
  }
  return sum;
}

Symbolic Deduction::form(Quotient quotient) {
  Symbolic x{this};
  if (!quotient.top.is_zero()) x.terms.emplace(Symbolic::Product(), std::move(quotient));
  return x;
}

Symbolic Deduction::add_atom(Atom atom) {
  if (atoms_.size() == kMostAtoms) throw CostError("it has too many cases");
  atom.first_fact = facts_.size();
  atoms_.push_back(std::move(atom));
  return {this, {{{atoms_.size() - 1}, {ring_.constant(1)}}}};
}

Symbolic Deduction::unknown() { return add_atom({}); }

Symbolic Deduction::constant(const Enclosure& value) {
  if (value.is_exact()) return number(value.low);
  Symbolic atom = add_atom({.value = value});
  add_fact(atom - number(value.low), Sign::at_least_zero);
  add_fact(number(value.high) - atom, Sign::at_least_zero);
  return atom;
}

Symbolic Deduction::maximum(const Symbolic& a, const Symbolic& b) {
  const Symbolic lead = a - b;
  if (is_evident(lead, Sign::at_least_zero)) return a;
  if (is_evident(-lead, Sign::at_least_zero)) return b;
  std::vector<Symbolic> branches;
  for (const Symbolic* part : {&a, &b}) {
    // A maximum of maxima is one maximum.
    const auto term = part->terms.begin();
    const bool is_atom =
        part->terms.size() == 1 && term->first.size() == 1 && term->second.as_constant() == 1;
    const bool is_maximum = is_atom && !atoms_[term->first[0]].branches.empty();
    for (const Symbolic& branch :
         is_maximum ? atoms_[term->first[0]].branches : std::vector{*part}) {
      if (std::ranges::count(branches, branch) == 0) branches.push_back(branch);
    }
  }
  const auto known = std::ranges::find(atoms_, branches, &Atom::branches);
  if (known != atoms_.end())
    return {this, {{{static_cast<std::size_t>(known - atoms_.begin())}, {ring_.constant(1)}}}};
  Symbolic atom = add_atom({branches});
  for (const Symbolic& branch : branches) add_fact(atom - branch, Sign::at_least_zero);
  return atom;
}

Symbolic Deduction::inverse_of(const Symbolic& x) {
  if (const std::optional<Enclosure> value = enclosure(x);
      value && (value->low > 0 || value->high < 0))
    return constant(reciprocal(*value));
  const std::size_t way =
      index_in(hints_.next([&](ProofSearch& search) { return search.way_to_divide(x); }), 0, 4);
  if (way == 0) throw BeyondMethod("it divides by something that may be 0");
  if (way == 1) {
    Symbolic inverse = read(next());
    require_of_hint((inverse * x - number(1)).terms.empty(), "a reciprocal is wrong");
    return inverse;
  }
  const Symbolic size = way == 2 ? x : -x;
  check(size, Sign::positive, {}, 0);
  const Symbolic atom = add_atom({.divisor = size});
  add_fact(size, Sign::positive);
  add_fact(atom * size - number(1), Sign::zero);
  add_fact(atom, Sign::positive);
  return way == 2 ? atom : -atom;
}

Symbolic Deduction::read(const Hint& hint) {
  std::size_t place = 0;
  const auto index = [&](std::size_t limit) { return index_in(hint, place++, limit); };
  const auto polynomial = [&] {
    const std::size_t length = 2 * index((hint.size() - place + 1) / 2);
    return ring_.from_terms(std::span(hint).subspan(std::exchange(place, place + length), length));
  };
  Symbolic sum{this};
  while (place < hint.size()) {
    Symbolic::Product product(index(kHighestPower));
    for (std::size_t& atom : product) atom = index(atoms_.size());
    std::ranges::sort(product);
    Quotient factor{polynomial()};
    for (std::size_t left = index(kHighestPower); left > 0; --left) {
      const std::size_t divisor = ring_.place_of_factor(polynomial());
      require_of_hint(positive_factors_.contains(divisor) || is_positive(ring_.factor(divisor)),
                      "a denominator may be 0");
      positive_factors_.insert(divisor);
      factor.bottom[divisor] += static_cast<int>(index(kHighestPower));
    }
    sum = std::move(sum) + Symbolic{this, {{product, factor}}};
  }
  return sum;
}

bool Deduction::proves(const Symbolic& goal, Sign sign) {
  if (is_evident(goal, sign)) return true;
  if (index_in(hints_.next([&](ProofSearch& search) { return search.attempt(goal, sign); }), 0,
               2) == 0)
    return false;
  check(goal, sign, {}, 0);
  return true;
}

void Deduction::check(Symbolic goal, Sign sign, const Cases& cases, std::size_t depth) {
  require_of_hint(depth < kDeepestProof, "a proof is too deep");
  while (true) {
    ring_.afford(0);
    const Hint step = next();
    const auto rule =
        static_cast<Rule>(index_in(step, 0, static_cast<std::size_t>(Rule::scale) + 1));
    if (rule == Rule::evident)
      return require_of_hint(is_evident(goal, sign),
                             "a proof ends in a polynomial that may be negative");
    if (rule == Rule::split) {
      const std::size_t atom = index_in(step, 1, atoms_.size());
      require_of_hint(!atoms_[atom].branches.empty() && !cases.contains(atom),
                      "a proof splits what is no maximum");
      for (const Symbolic& branch : atoms_[atom].branches) {
        Cases finer = cases;
        finer[atom] = branch;
        check(resolved(goal, finer), sign, finer, depth + 1);
      }
      return;
    }
    if (rule == Rule::ends) {
      const std::size_t variable =
          ring_.unit_variables()[index_in(step, 1, ring_.unit_variables().size())];
      for (const bool at_one : {false, true}) {
        const std::optional<Symbolic> end = at_end(goal, variable, at_one);
        if (!end) throw Rejected("a proof tries the ends of a variable in which it is not affine");
        check(*end, sign, cases, depth + 1);
      }
      return;
    }
    Fact used =
        rule == Rule::use_square ? Fact{read(next())} : facts_[index_in(step, 1, facts_.size())];
    used.form = resolved(rule == Rule::use_square ? used.form * used.form : used.form, cases);
    const bool is_strict =
        rule == Rule::scale || (rule == Rule::use_fact && index_in(step, 2, 2) == 1);
    require_of_hint(!is_strict || used.sign == Sign::positive,
                    "a proof takes a fact as strict that is not");
    if (rule == Rule::scale) {
      goal = goal * used.form;
      continue;
    }
    const Symbolic multiplier = read(next());
    if (used.sign != Sign::zero)
      check(multiplier, is_strict ? Sign::positive : Sign::at_least_zero, cases, depth + 1);
    goal = goal - multiplier * used.form;
    if (is_strict) sign = Sign::at_least_zero;
  }
}

}  // namespace unichain
