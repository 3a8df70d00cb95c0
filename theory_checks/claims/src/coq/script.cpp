#include "coq/script.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "coq/files.hpp"

namespace unichain::coq {
namespace {

std::string has(Sign sign, const std::string& text) {
  return fmt::format("has {} ({})",
                     sign == Sign::zero       ? "Zero"
                     : sign == Sign::positive ? "Positive"
                                              : "Nonnegative",
                     text);
}

Hint next_of(ProofHints& hints) {
  return hints.next([](ProofSearch& search) { return search.continuation(); });
}

[[noreturn]] void refuse_irrational(const Symbolic& /*value*/) {
  refuse("a root, a logarithm or an exponential");
}

}  // namespace

Traced operator-(const Traced& x) {
  return {x.script, -x.value, "(- " + x.text + ")",
          x.link.empty() ? "" : "(f_equal Ropp " + x.link + ")"};
}
Traced square_root(const Traced& x) { refuse_irrational(square_root(x.value)); }
Traced logarithm(const Traced& x) { refuse_irrational(logarithm(x.value)); }
Traced exponential(const Traced& x) { refuse_irrational(exponential(x.value)); }

void Script::write(const std::string& line) {
  if (head_.size() + body_.size() + line.size() > most_bytes_) throw CostError("it is too long");
  body_ += line + "\n";
}

std::string Script::name(const Symbolic& x) {
  const std::string text = formulas_.text(x);
  if (text.find(' ') == std::string::npos) return "(" + text + ")";
  const auto [place, is_new] = names_.try_emplace(text, fmt::format("form{}", names_.size()));
  const std::string line = fmt::format("pose ({} := {}).", place->second, text);
  if (is_new) x.as_quotient() != nullptr ? void(head_ += line + "\n") : write(line);
  return place->second;
}

Traced Script::combined(Symbolic value, const Traced& a, char sign, const Traced& b) {
  Traced result{this, std::move(value), fmt::format("({} {} {})", a.text, sign, b.text)};
  if (!a.link.empty() || !b.link.empty())
    result.link =
        fmt::format("(f_equal2 {} {} {})", sign == '+' ? "Rplus" : "Rmult", a.proof(), b.proof());
  if (result.text.size() + result.link.size() > most_bytes_) throw CostError("it is too long");
  return result;
}

/// The tactics that follow, if any, finish the proof.
std::string Script::link(const std::string& equation, const std::string& tactics) {
  std::string own = fmt::format("link{}", goals_++);
  write(fmt::format("assert ({} : {}). {}", own, equation, tactics));
  return own;
}

Traced Script::maximum(const Traced& a, const Traced& b) {
  const std::size_t atom = known_.atoms().size();
  Traced result = leaf(larger(a.value, b.value));
  if (known_.atoms().size() > atom) {
    const Atom& added = known_.atoms()[atom];
    std::vector<std::string> branches;
    std::string facts;
    for (const Symbolic& branch : added.branches) {
      facts += fmt::format(" & fact{}", added.first_fact + branches.size());
      branches.push_back(name(branch));
    }
    write(
        fmt::format("destruct (max_exists {1} [{2}]) as (atom{0} & is_max{0}). pose proof "
                    "is_max{0} as (cases{0}{3} & _). also atom{0}.",
                    atom, branches[0], fmt::join(std::span(branches).subspan(1), "; "), facts));
  }
  const std::string first = name(a.value);
  const std::string second = name(b.value);
  const std::string equation = fmt::format("Rmax {} {} = {}", a.text, b.text, result.text);
  const std::string start =
      fmt::format("transitivity (Rmax {} {}); [apply f_equal2; algebra |].", first, second);
  const Symbolic lead = a.value - b.value;
  const bool is_first = known_.is_evident(lead, Sign::at_least_zero);
  std::string own;
  if (is_first || known_.is_evident(-lead, Sign::at_least_zero)) {
    own = link(equation, start + (is_first ? " apply first_larger." : " apply second_larger."));
    close(is_first ? lead : -lead, Sign::at_least_zero);
  } else {
    std::string maxima;
    for (const Symbolic* part : {&a.value, &b.value, &std::as_const(result.value)}) {
      const Symbolic::Product atoms =
          part->terms.size() == 1 ? part->terms.begin()->first : Symbolic::Product();
      if (atoms.size() == 1 && !known_.atoms()[atoms[0]].branches.empty())
        maxima += fmt::format(" is_max{}", atoms[0]);
    }
    own = link(equation, start + " generalize" + maxima + "; maxima.");
  }
  result.link = own + "'";
  write(fmt::format("pose proof (eq_trans (f_equal2 Rmax {} {}) {}) as {}.", a.proof(), b.proof(),
                    own, result.link));
  return result;
}

Traced Script::inverse(const Traced& x) {
  // Coq's `field` divides by a numeral unaided.
  if (x.value.as_constant() && x.link.empty() && x.text == name(x.value))
    return {this, reciprocal(x.value), "(/ " + x.text + ")"};
  const std::size_t atom = known_.atoms().size();
  // The checker is about to use up the hints that show the divisor's sign.
  ProofHints ahead = hints_;
  Traced result = leaf(reciprocal(x.value));
  std::string unit = "(eq_refl 0 : has Zero 0)";
  if (known_.atoms().size() > atom) {
    const Atom& added = known_.atoms()[atom];
    const Symbolic size = added.divisor.value();
    next_of(ahead);
    write(fmt::format("assert (fact{} : {}).", added.first_fact, has(Sign::positive, name(size))));
    derive(size, Sign::positive, {}, ahead);
    unit = fmt::format("fact{}", added.first_fact + 1);
    write(
        fmt::format("destruct (inverse_exists fact{0}) as (atom{1} & {2} & fact{3}). also atom{1}.",
                    added.first_fact, atom, unit, added.first_fact + 2));
  }
  const std::string own = link(fmt::format("/ {} = {}", x.text, result.text),
                               "apply (inverse_is " + unit + "); algebra.");
  result.link = fmt::format("(eq_trans (f_equal Rinv {}) {})", x.proof(), own);
  return result;
}

void Script::add_fact(const Traced& slack, Sign sign, const std::string& given) {
  write(fmt::format("assert (fact{} : {}) by exact (same _ (eq_sym {}) {}).", known_.facts().size(),
                    has(sign, slack.text), slack.proof(), given));
  known_.add_fact(slack.value, sign);
}

std::string Script::prove(const Traced& slack, Sign sign) {
  const auto show = [&](const Symbolic& goal, Sign wanted) {
    if (known_.is_evident(goal, wanted)) return close(goal, wanted);
    next_of(hints_);
    derive(goal, wanted, {}, hints_);
  };
  const std::string own = fmt::format("goal{}", goals_++);
  write(fmt::format("assert ({} : {}).", own, has(sign, slack.text)));
  if (sign != Sign::zero) {
    show(slack.value, sign);
  } else if (slack.value.terms.empty()) {
    write("algebra.");
  } else {
    write("apply both_ways.");
    show(slack.value, Sign::at_least_zero);
    show(-slack.value, Sign::at_least_zero);
  }
  return fmt::format("(same _ {} {})", slack.proof(), own);
}

void Script::close(const Symbolic& goal, Sign sign) {
  // With a margin, a strict goal needs no hypothesis of its own.
  const Symbolic rest = goal - known_.number(Rational(1) / 1024);
  if (sign == Sign::positive && known_.is_evident(rest, Sign::at_least_zero)) {
    write(
        "apply (use_strict (1/1024) (Rlt_0_1 : has Positive 1)); [evident (1/1024) | discriminate "
        "|].");
    return close(rest, Sign::at_least_zero);
  }
  write("evident (" + formulas_.evident(goal, sign) + ").");
}

/// As Deduction::check, which has accepted these hints. Coq's goal is left as it grows, and meets
/// `goal` only where the proof ends.
void Script::derive(Symbolic goal, Sign sign, const Cases& cases, ProofHints& hints) {
  while (true) {
    const Hint step = next_of(hints);
    const auto number = [&](std::size_t place) { return index_in(step, place, SIZE_MAX); };
    const auto rule = static_cast<Rule>(number(0));
    if (rule == Rule::evident) return close(goal, sign);
    if (rule == Rule::split) {
      write(fmt::format("cbv [fold_right] in cases{0}; decompose [or False] cases{0}.", number(1)));
      for (const Symbolic& branch : known_.atoms()[number(1)].branches) {
        Cases finer = cases;
        finer[number(1)] = branch;
        derive(resolved(goal, finer), sign, finer, hints);
      }
      return;
    }
    if (rule == Rule::ends) {
      const Symbolic low = at_end(goal, formulas_.unit_index(number(1)), false).value();
      const Symbolic high = at_end(goal, formulas_.unit_index(number(1)), true).value();
      write(fmt::format("apply (ends {} ({}) ({})); [known | known | algebra | |].",
                        formulas_.unit_variable(number(1)), formulas_.text(low),
                        formulas_.text(high)));
      derive(low, sign, cases, hints);
      return derive(high, sign, cases, hints);
    }
    const bool is_square = rule == Rule::use_square;
    const Fact used = is_square ? Fact{known_.read(next_of(hints))} : known_.facts()[number(1)];
    const std::string fact = is_square ? "(square (" + formulas_.text(used.form) + "))"
                                       : fmt::format("fact{}", number(1));
    const Symbolic form = resolved(is_square ? used.form * used.form : used.form, cases);
    if (rule == Rule::scale) {
      write("apply (scale " + fact + ").");
      goal = goal * form;
      continue;
    }
    const bool is_strict = !is_square && number(2) == 1;
    const Symbolic multiplier = known_.read(next_of(hints));
    if (used.sign == Sign::zero) {
      write(fmt::format("apply (use_equation ({}) {}).", formulas_.text(multiplier), fact));
    } else {
      write(fmt::format("apply (use_{} ({}) {}); [| discriminate |].",
                        is_strict ? "strict" : "fact", formulas_.text(multiplier), fact));
      derive(multiplier, is_strict ? Sign::positive : Sign::at_least_zero, cases, hints);
    }
    goal = goal - multiplier * form;
    if (is_strict) sign = Sign::at_least_zero;
  }
}

}  // namespace unichain::coq
