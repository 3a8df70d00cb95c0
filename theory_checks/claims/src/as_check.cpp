// A claim as one of the checks that run on a Subject.

#include <algorithm>

#include "certificate.hpp"
#include "judge/judge.hpp"

namespace unichain {
namespace {

constexpr double kLargestRounding = 1e-12;

Instance instance_on(const Program& program, const Subject& subject, const FixedNumbers& fixed) {
  Instance instance{subject.instance().name, subject.problem()};
  instance.unknowns = {.policy = subject.policy(), .numbers = fixed};
  for (const Listed& listed : program.listed)
    instance.unknowns.numbers.try_emplace(program.space.numbers[listed.number].name, 1, 0);
  return instance;
}

Question question_on(const Program& program, const FixedNumbers& fixed) {
  Question question{program, program.conclusions, program.listed};
  std::erase_if(question.listed, [&](const Listed& one) {
    return fixed.contains(program.space.numbers[one.number].name);
  });
  return question;
}

}  // namespace

std::vector<Comparison> cases_on(const StatedClaim& stated, const Subject& subject,
                                 const FixedNumbers& fixed) {
  const Program& program = stated.program();
  ClaimCases cases = rounded_cases(question_on(program, fixed),
                                   instance_on(program, subject, fixed), subject.options().budget);
  if (cases.all.empty() || !cases.gap.empty())
    throw NumericalError(cases.gap.empty() ? cases.finding.note : cases.gap);
  return std::move(cases.all);
}

void state_on(const StatedClaim& stated, const Subject& subject, const FixedNumbers& fixed,
              bool confirms, Claim& claim) {
  const Program& program = stated.program();
  const Instance instance = instance_on(program, subject, fixed);
  const Budget& budget = subject.options().budget;
  ClaimCases cases = rounded_cases(question_on(program, fixed), instance, budget);
  for (const Hypothesis& hypothesis : cases.finding.hypotheses)
    claim.require(hypothesis.met, hypothesis.text);
  if (cases.all.empty()) throw NumericalError(cases.finding.note);
  if (!cases.gap.empty()) claim.leave_open("some cases were left out: " + cases.gap);
  if (cases.finding.without_value)
    claim.leave_open("some cases have no value: " + cases.finding.without_value->cause);

  const auto is_suspect = [&](const Comparison& c) {
    return c.verdict == Verdict::refuted && !program.conclusions[c.conclusion].moving;
  };
  const Comparison* worst = nullptr;
  for (const Comparison& c : cases.all)
    worst = is_suspect(c) && (worst == nullptr || is_tighter(c, *worst)) ? &c : worst;
  bool stands = true;
  // Once the checker has cleared the worst case, a tiny excess in another is rounding too.
  double rounding = 0;
  if (worst != nullptr && confirms) {
    const Question alone{program, std::span(program.conclusions).subspan(worst->conclusion, 1)};
    const Finding exact = judge_exactly(alone, at_case(instance, *worst), budget);
    stands = exact.exact;
    if (stands) {
      claim.confirm(
          exact.shown,
          subject.options().gives_certificate
              ? certificate_text({stated, refutation_of(program, worst->conclusion,
                                                        at_case(instance, *worst), budget)})
              : "");
    } else if (exact.verdict == Verdict::holds) {
      rounding = kLargestRounding;
    } else {
      claim.note("doubles refute it, and the checker could not confirm that: " + exact.note);
    }
  }
  for (Comparison& c : cases.all) {
    if (!stands && is_suspect(c))
      c.verdict = c.lhs - c.rhs < rounding ? Verdict::holds : Verdict::inconclusive;
    claim.compare(std::move(c));
  }
}

}  // namespace unichain
