#include "proof/tactics.hpp"

#include <algorithm>
#include <set>

#include "proof/algebra.hpp"
#include "proof/samples.hpp"

namespace unichain {
namespace {

constexpr std::size_t kMostDeadEnds = 1500;
/// Of facts and squares, which do not remove a maximum, along one branch of a proof.
constexpr int kMostSideSteps = 5;

/// A search in depth. Maxima that lower the goal are split into their cases, and those that raise
/// it give way to a branch or a mean of branches. What is left goes to the facts and to squares.
class Tactics {
 public:
  /// With `obeys_facts` it may rely on a hypothesis, or on which branch of a maximum is the
  /// largest.
  Tactics(const CellWorld& world, Deduction& known, Samples& samples, bool obeys_facts)
      : known_(known),
        ring_(known.number(1).as_quotient()->top.ring()),
        laws_(world.laws()),
        samples_(samples),
        obeys_facts_(obeys_facts) {}

  std::optional<std::vector<Hint>> run(const Symbolic& goal, Sign sign) && {
    const Case whole{{}, samples_.view({}, obeys_facts_)};
    if (!prove({goal, sign, &whole, kMostSideSteps})) return std::nullopt;
    std::vector<Hint> hints;
    for (const auto& step : steps_)
      hints.push_back(step.second ? hint_of(*step.second) : step.first);
    return hints;
  }

 private:
  struct Case {
    Cases cases;
    Samples::View view;
  };
  struct Goal {
    Symbolic form;
    Sign sign = Sign::at_least_zero;
    const Case* in = nullptr;
    int side_steps = 0;

    Goal with(Symbolic other) const { return {std::move(other), sign, in, side_steps}; }
  };

  void note(Rule rule, std::vector<std::size_t> arguments = {}) {
    arguments.insert(arguments.begin(), static_cast<std::size_t>(rule));
    steps_.emplace_back(Hint(arguments.begin(), arguments.end()), std::nullopt);
  }
  /// What a failed attempt has noted is taken back.
  template <class Attempt>
  bool tries(const Attempt& attempt) {
    const std::size_t before = steps_.size();
    if (dead_ends_ < kMostDeadEnds && attempt()) return true;
    steps_.resize(before);
    return false;
  }
  Symbolic fact(std::size_t index, const Goal& goal) const {
    return resolved(known_.facts()[index].form, goal.in->cases);
  }
  Samples::Values sampled(const Symbolic& x, const Goal& goal) {
    return samples_.of(x, goal.in->view);
  }

  /// The most deeply nested come first, since their branches bring out others.
  std::vector<std::size_t> atoms_in(const Symbolic& x) const {
    std::set<std::size_t> all;
    for (const auto& [product, factor] : x.terms) all.insert(product.begin(), product.end());
    std::vector<std::size_t> atoms(all.rbegin(), all.rend());
    std::ranges::stable_sort(atoms, std::greater(),
                             [&](std::size_t atom) { return height_of(atom); });
    return atoms;
  }
  std::size_t height_of(std::size_t atom) const {
    if (heights_.contains(atom)) return heights_[atom];
    std::size_t height = known_.atoms()[atom].branches.empty() ? 0 : 1;
    for (const Symbolic& branch : known_.atoms()[atom].branches) {
      for (const std::size_t inner : atoms_in(branch))
        height = std::max(height, 1 + height_of(inner));
    }
    return heights_[atom] = height;
  }

  bool prove(const Goal& goal) {
    ring_.afford(0);
    if (known_.is_evident(goal.form, goal.sign)) return note(Rule::evident), true;
    const Samples::Values values = sampled(goal.form, goal);
    if (!Samples::dips(values, goal.in->view) && tries([&] { return take_a_step(goal, values); }))
      return true;
    ++dead_ends_;
    return false;
  }

  bool take_a_step(const Goal& goal, const Samples::Values& values) {
    const std::vector<std::size_t> atoms = atoms_in(goal.form);
    std::vector<std::size_t> maxima;
    for (const std::size_t atom : atoms) {
      if (known_.atoms()[atom].divisor) return clear_divisor(goal, atom);
      if (known_.atoms()[atom].branches.empty()) continue;
      const Symbolic slope = slope_in_atom(goal.form, atom);
      if (known_.is_evident(-slope, Sign::at_least_zero) ||
          Samples::dips(sampled(slope, goal), goal.in->view))
        return split(goal, atom);
      maxima.push_back(atom);
    }
    if (maxima.size() < atoms.size() && tries([&] { return by_facts_on_atoms(goal, atoms); }))
      return true;
    if (maxima.empty()) return atoms.empty() && by_algebra(goal);
    const bool has_product = std::ranges::any_of(
        goal.form.terms, [](const auto& term) { return term.first.size() > 1; });
    for (const std::size_t atom : std::span(maxima).first(has_product ? maxima.size() : 1)) {
      if (lower(goal, values, atom)) return true;
    }
    const std::size_t inner = innermost(maxima[0], goal);
    return tries([&] { return by_ends(goal); }) ||
           ((inner != maxima[0] || obeys_facts_) && tries([&] { return split(goal, inner); }));
  }

  bool split(const Goal& goal, std::size_t atom) {
    note(Rule::split, {atom});
    return std::ranges::all_of(known_.atoms()[atom].branches, [&](const Symbolic& branch) {
      Case finer{goal.in->cases};
      finer.cases[atom] = branch;
      finer.view = samples_.view(finer.cases, obeys_facts_);
      return prove({resolved(goal.form, finer.cases), goal.sign, &finer, goal.side_steps});
    });
  }

  /// A minimum inside a maximum may decide which branch serves. Without one, only the facts of the
  /// cases can help.
  std::size_t innermost(std::size_t atom, const Goal& goal) const {
    for (const Symbolic& branch : known_.atoms()[atom].branches) {
      const Symbolic own = resolved(branch, goal.in->cases);
      for (const std::size_t inner : atoms_in(own)) {
        if (height_of(inner) > 0 &&
            known_.is_evident(-slope_in_atom(own, inner), Sign::at_least_zero))
          return inner;
      }
    }
    return atom;
  }

  /// Takes multiplier × fact from the goal, and is false unless the multiplier has its sign.
  bool subtract(Goal& goal, std::size_t index, const Symbolic& multiplier,
                bool makes_strict = false) {
    note(Rule::use_fact, {index, makes_strict ? 1U : 0U});
    steps_.emplace_back(Hint(), multiplier);
    const Sign needed = makes_strict ? Sign::positive : Sign::at_least_zero;
    if (known_.facts()[index].sign != Sign::zero &&
        !prove({multiplier, needed, goal.in, goal.side_steps - 1}))
      return false;
    goal.form = goal.form - multiplier * fact(index, goal);
    if (makes_strict) goal.sign = Sign::at_least_zero;
    return true;
  }

  /// Puts a mean of its branches in place of a maximum: in all terms at once, or else in one.
  bool lower(const Goal& goal, const Samples::Values& values, std::size_t atom) {
    const Atom& own = known_.atoms()[atom];
    const std::size_t count = own.branches.size();
    std::vector<std::vector<Symbolic>> means(count, std::vector<Symbolic>(count));
    for (std::size_t i = 0; i < count; ++i) means[i][i] = known_.number(1);
    means.emplace_back(count, known_.number(Rational(1) / count));
    std::ranges::copy_if(laws_, std::back_inserter(means),
                         [&](const auto& law) { return law.size() == count; });
    std::vector<Symbolic> slopes{slope_in_atom(goal.form, atom)};
    if (slopes[0].terms.size() > 1) slopes.push_back({&known_, {*slopes[0].terms.rbegin()}});
    for (const Symbolic& slope : slopes) {
      const Samples::Values steepness = sampled(slope, goal);
      for (const std::vector<Symbolic>& weights : means) {
        Samples::Values left = values;
        for (std::size_t i = 0; i < count; ++i) {
          if (weights[i].terms.empty()) continue;
          const Samples::Values gap = samples_.of_fact(own.first_fact + i, goal.in->view);
          const Samples::Values weight = sampled(weights[i], goal);
          left.value -= steepness.value * weight.value * gap.value;
          left.size += steepness.size * weight.size * gap.size;
        }
        const auto take = [&] {
          Goal lowered = goal;
          for (std::size_t i = 0; i < count; ++i) {
            if (!weights[i].terms.empty() &&
                !subtract(lowered, own.first_fact + i, slope * weights[i]))
              return false;
          }
          return prove(lowered);
        };
        if (!Samples::dips(left, goal.in->view) && tries(take)) return true;
      }
    }
    return false;
  }

  /// At each end of a reward, another branch may serve.
  bool by_ends(const Goal& goal) {
    for (std::size_t unit = ring_.unit_variables().size(); unit-- > 0;) {
      const std::size_t variable = ring_.unit_variables()[unit];
      const auto is_behind = [&](std::size_t atom) {
        return has_variable({&known_, {{{atom}, {ring_.constant(1)}}}}, variable);
      };
      if (!has_variable(goal.form, variable) || std::ranges::any_of(atoms_in(goal.form), is_behind))
        continue;
      const std::optional<Symbolic> low = at_end(goal.form, variable, false);
      if (!low) continue;
      note(Rule::ends, {unit});
      return prove(goal.with(*low)) && prove(goal.with(at_end(goal.form, variable, true).value()));
    }
    return false;
  }

  /// The atom's first facts say that its divisor is positive, and that their product is 1.
  bool clear_divisor(Goal goal, std::size_t atom) {
    const std::size_t first = known_.atoms()[atom].first_fact;
    const Symbolic slope = slope_in_atom(goal.form, atom);
    note(Rule::scale, {first});
    goal.form = goal.form * fact(first, goal);
    return subtract(goal, first + 1, slope) && prove(goal);
  }

  /// Removes an atom with no formula, by a fact in which it has a plain slope.
  bool by_facts_on_atoms(const Goal& goal, const std::vector<std::size_t>& atoms) {
    const std::size_t atom =
        *std::ranges::find_if(atoms, [&](std::size_t one) { return height_of(one) == 0; });
    const Symbolic slope = slope_in_atom(goal.form, atom);
    for (std::size_t index = 0; index < known_.facts().size() && goal.side_steps > 0; ++index) {
      const std::optional<Symbolic> share = safe_reciprocal(slope_in_atom(fact(index, goal), atom));
      if (share && by_fact(goal, index, slope * *share)) return true;
    }
    return false;
  }

  bool by_fact(const Goal& goal, std::size_t index, const Symbolic& multiplier) {
    const bool may_be_strict =
        goal.sign == Sign::positive && known_.facts()[index].sign == Sign::positive;
    const auto take = [&](bool makes_strict) {
      return tries([&] {
        Goal rest = goal;
        if (!subtract(rest, index, multiplier, makes_strict)) return false;
        return --rest.side_steps, prove(rest);
      });
    };
    return (may_be_strict && take(true)) || take(false);
  }

  bool by_algebra(const Goal& goal) {
    if (goal.side_steps <= 0) return false;
    if (goal.sign != Sign::positive && tries([&] { return by_squares_of_differences(goal); }))
      return true;
    if (goal.sign != Sign::positive && tries([&] { return by_square_factor(goal); })) return true;
    std::vector<std::size_t> plain_facts;
    for (std::size_t index = 0; obeys_facts_ && index < known_.facts().size(); ++index) {
      const Symbolic own = fact(index, goal);
      const bool is_strict = known_.facts()[index].sign == Sign::positive;
      // A case in which 0 > 0 has no model.
      if (own.terms.empty() && is_strict && goal.sign == Sign::positive &&
          by_fact(goal, index, known_.number(1)))
        return true;
      if (own.as_quotient() == nullptr || known_.is_evident(own, known_.facts()[index].sign))
        continue;
      const std::optional<Symbolic> multiple = exact_quotient(goal.form, own);
      if (multiple && by_fact(goal, index, *multiple)) return true;
      plain_facts.push_back(index);
    }
    return split_in_hypothesis(goal) || by_completing_squares(goal) ||
           std::ranges::any_of(plain_facts,
                               [&](std::size_t index) { return by_elimination(goal, index); }) ||
           (goal.side_steps == kMostSideSteps &&
            std::ranges::any_of(plain_facts,
                                [&](std::size_t index) { return by_whole_fact(goal, index); }));
  }

  /// Nothing may follow it, since it fits every goal and would use up the dead ends.
  bool by_whole_fact(Goal goal, std::size_t index) {
    goal.side_steps = 1;
    return by_fact(goal, index, known_.number(1));
  }

  bool split_in_hypothesis(const Goal& goal) {
    std::vector<bool> is_definition(known_.facts().size());
    for (const Atom& atom : known_.atoms())
      std::fill_n(is_definition.begin() + static_cast<std::ptrdiff_t>(atom.first_fact),
                  atom.branches.size(), true);
    for (std::size_t index = 0; obeys_facts_ && index < is_definition.size(); ++index) {
      const std::vector<std::size_t> atoms =
          is_definition[index] ? std::vector<std::size_t>() : atoms_in(fact(index, goal));
      if (!atoms.empty() && height_of(atoms.back()) > 0)
        return tries([&] { return split(goal, atoms[0]); });
    }
    return false;
  }

  /// Fourier and Motzkin's step, on a variable in which the goal and the fact are both affine.
  bool by_elimination(const Goal& goal, std::size_t index) {
    const Symbolic own = fact(index, goal);
    for (std::size_t variable = ring_.variable_count();
         variable-- > 0 && goal.form.as_quotient() != nullptr;) {
      if (own.as_quotient()->top.degree_in(variable) != 1 ||
          goal.form.as_quotient()->top.degree_in(variable) != 1)
        continue;
      const std::optional<Symbolic> slope = power_in_variable(goal.form, variable, 1);
      const std::optional<Symbolic> share =
          safe_reciprocal(power_in_variable(own, variable, 1).value_or(Symbolic()));
      if (!slope || !share) continue;
      const bool has_sign = known_.facts()[index].sign == Sign::zero ||
                            known_.is_evident(*slope * *share, Sign::at_least_zero);
      if (has_sign && by_fact(goal, index, *slope * *share)) return true;
    }
    return false;
  }

  std::vector<std::size_t> quadratic_variables(const Symbolic& x) const {
    std::vector<std::size_t> variables;
    for (std::size_t variable = 0; x.as_quotient() != nullptr && variable < ring_.variable_count();
         ++variable) {
      if (x.as_quotient()->top.degree_in(variable) == 2 && power_in_variable(x, variable, 2))
        variables.push_back(variable);
    }
    return variables;
  }

  /// The multiplier must have no negative coefficient.
  void subtract_square(Goal& goal, const Symbolic& base, const Symbolic& multiplier) {
    note(Rule::use_square);
    steps_.emplace_back(Hint(), base);
    steps_.emplace_back(Hint(), multiplier);
    note(Rule::evident);
    goal.form = goal.form - multiplier * base * base;
  }

  /// A variance is a sum of c (x − y)², where −2c multiplies xy.
  bool by_squares_of_differences(Goal goal) {
    const std::vector<std::size_t> variables = quadratic_variables(goal.form);
    const auto value = [&](std::size_t variable) {
      return known_.form({ring_.variable(variable)});
    };
    for (std::size_t i = 0; i < variables.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        const Symbolic slope = power_in_variable(goal.form, variables[i], 1).value_or(Symbolic());
        const Symbolic weight = power_in_variable(slope, variables[j], 1).value_or(Symbolic()) *
                                known_.number(Rational(-1) / 2);
        if (!weight.terms.empty() && known_.is_evident(weight, Sign::at_least_zero))
          subtract_square(goal, value(variables[i]) - value(variables[j]), weight);
      }
    }
    return note(Rule::evident), known_.is_evident(goal.form, goal.sign);
  }

  bool by_square_factor(const Goal& goal) {
    const std::vector<Polynomial> factors = goal.form.as_quotient()->top.factors();
    const auto twice = std::ranges::adjacent_find(factors, [](const auto& a, const auto& b) {
      return a == b && !a.has_no_negative_coefficient();
    });
    if (twice == factors.end()) return false;
    const Symbolic base = known_.form({*twice});
    Goal rest = goal.with(exact_quotient(goal.form, base * base).value());
    note(Rule::use_square);
    steps_.emplace_back(Hint(), base);
    steps_.emplace_back(Hint(), rest.form);
    return --rest.side_steps, prove(rest) && (note(Rule::evident), true);
  }

  /// a y² + b y is a (y + b/2a)², less something without y.
  bool by_completing_squares(const Goal& goal) {
    return std::ranges::any_of(quadratic_variables(goal.form), [&](std::size_t variable) {
      const Symbolic leading = power_in_variable(goal.form, variable, 2).value();
      const std::optional<Symbolic> share = known_.is_evident(leading, Sign::at_least_zero)
                                                ? safe_reciprocal(leading + leading)
                                                : std::nullopt;
      return share && tries([&] {
               Goal rest = goal;
               subtract_square(rest,
                               known_.form({ring_.variable(variable)}) +
                                   power_in_variable(goal.form, variable, 1).value() * *share,
                               leading);
               return --rest.side_steps, prove(rest);
             });
    });
  }

  /// Only for its arithmetic: the search adds no atom and no fact.
  Deduction& known_;
  PolynomialRing& ring_;
  std::vector<std::vector<Symbolic>> laws_;
  Samples& samples_;
  bool obeys_facts_;
  /// A form is written out only once the whole proof is found.
  std::vector<std::pair<Hint, std::optional<Symbolic>>> steps_;
  mutable std::map<std::size_t, std::size_t> heights_;
  std::size_t dead_ends_ = 0;
};

}  // namespace

std::optional<std::vector<Hint>> find_proof(const CellWorld& world, const Symbolic& goal,
                                            Sign sign) {
  if (goal.deduction == nullptr) return std::nullopt;
  Deduction& known = *goal.deduction;
  Samples samples(known, known.number(1).as_quotient()->top.ring());
  for (const bool obeys_facts : {false, true}) {
    if (auto hints = Tactics(world, known, samples, obeys_facts).run(goal, sign)) return hints;
  }
  return std::nullopt;
}

}  // namespace unichain
