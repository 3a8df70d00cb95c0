#include "unichain/claims/claim.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "certificate.hpp"
#include "compile/wording.hpp"
#include "judge/claim_form.hpp"
#include "judge/judge.hpp"
#include "judge/solving.hpp"
#include "judge/without_value.hpp"
#include "proof/prover.hpp"
#include "unichain/language/syntax.hpp"
#include "unichain/support/settings.hpp"

namespace unichain {
namespace {

/// An instance of a search that needs more is skipped, so that no one of them takes the time.
constexpr Budget kBudgetOfATry{.operations = 2e8, .bytes = 1e8};

int gravity(Verdict verdict) {
  if (verdict == Verdict::refuted) return 3;
  if (verdict == Verdict::inconclusive) return 2;
  return verdict == Verdict::holds ? 0 : 1;
}

bool fares_worse(const Finding& a, const Finding& b) {
  const auto key = [](const Finding& one) {
    return std::pair(gravity(one.verdict), one.decisive ? closeness(*one.decisive) : 0);
  };
  return key(a) > key(b);
}

void add_note(Finding& finding, const std::string& note) {
  finding.note += (finding.note.empty() ? "" : "; ") + note;
}

class ClaimChecker {
 public:
  ClaimChecker(const StatedClaim& claim, const ClaimOptions& options)
      : claim_(claim), program_(claim.program()), options_(options), limits_(options.search) {
    for (const auto& [name, formula] : std::exchange(limits_.settings, {})) pin(name, formula);
    const std::size_t count = program_.conclusions.size();
    limits_.tries = (limits_.tries + count - 1) / count;
    limits_.seconds /= static_cast<double>(count);
    if (limits_.fixed) adopt(*limits_.fixed);
  }

  ClaimResult run() const {
    const bool searches = limits_.fixed || (limits_.tries > 0 && limits_.seconds > 0);
    ClaimResult result{
        searches ? worst_conclusion()
                 : SearchResult{{.verdict = Verdict::inconclusive, .searched = Searched()}}};
    Finding& finding = result.finding;
    finding.id = claim_.name();
    finding.source = program_.source;
    finding.statement = restated(claim_.text(), program_, space_, limits_);
    if (!limits_.fixed) finding.model = "searched";
    if (result.instance) result.instance->claim = claim_.text();
    if (!searches) finding.note = "nothing was searched";
    if (options_.search.fixed && program_.space.reward &&
        !has_unit_reward(options_.search.fixed->problem))
      add_note(finding, "r is the model's objective, scaled to [0, 1]");
    if (options_.proof && finding.verdict != Verdict::refuted) add_proof(result, *options_.proof);
    if (options_.gives_certificate && finding.verdict == Verdict::refuted &&
        finding.families.empty()) {
      const std::size_t broken =
          std::ranges::find(program_.conclusions, finding.latex, &Assertion::latex) -
          program_.conclusions.begin();
      result.certificate = certificate_text(
          {claim_, refutation_of(program_, broken, result.instance.value(), options_.budget)});
    }
    return result;
  }

 private:
  void pin(const std::string& name, const std::string& formula) {
    const auto number = std::ranges::find(space_.numbers, name, &FreeNumber::name);
    if (number == space_.numbers.end()) return;
    const double value = naming_place(name, [&] { return evaluate_formula(formula, {}); });
    if (!number->holds(value))
      throw InputError(
          fmt::format("{} = {} is outside the claim's {}", name, value, to_string(*number)));
    *number = {name, value, value, false, false, number->is_whole, number->by_state};
    if (parse_ratio(formula) && written_fraction(formula) != shortest_decimal(value))
      number->exact_low = number->exact_high = written_fraction(formula);
  }

  void adopt(Instance& fixed) {
    if (options_.proof)
      throw InputError("--prove speaks of every small model, so it takes no MODEL");
    const std::size_t constraints = fixed.problem.constraints.size();
    if (constraints < space_.least_constraints && !space_.constraints) {
      throw InputError(fmt::format("the claim names constraint {}, and the model has {}",
                                   space_.least_constraints, constraints));
    }
    fixed.problem = in_claim_form(fixed.problem);
    fixed.checks.clear();
    for (const FreeNumber& number : space_.numbers) {
      if (number.low == number.high)
        number.assign(
            fixed.unknowns,
            std::vector(number.by_state ? fixed.problem.model->state_count() : 1, number.low));
    }
    const bool has_actions =
        fixed.problem.model->choice_count() > fixed.problem.model->state_count();
    is_one_instance_ = settles_unknowns(fixed, space_) && (limits_.keeps_policy || !has_actions);
    space_.actions = has_actions;
    limits_.tries = std::max<std::uint64_t>(limits_.tries, 1);
  }

  SearchResult worst_conclusion() const {
    std::optional<SearchResult> worst;
    Searched searched;
    std::optional<WithoutValue> without_value;
    for (const Assertion& conclusion : program_.conclusions) {
      SearchResult one = is_one_instance_ ? on_the_instance(conclusion) : by_search(conclusion);
      one.finding.latex = conclusion.latex;
      if (!without_value && one.finding.without_value) without_value = explained(one, conclusion);
      absorb(searched, one.finding.searched.value());
      if (!worst || fares_worse(one.finding, worst->finding)) worst = std::move(one);
      if (worst->finding.verdict == Verdict::refuted) break;
    }
    worst.value().finding.searched = searched;
    worst->finding.without_value = without_value;
    worst->tried = searched.tried;
    return std::move(*worst);
  }

  WithoutValue explained(const SearchResult& result, const Assertion& conclusion) const {
    WithoutValue lack = result.finding.without_value.value();
    Instance instance = lack.instance ? *lack.instance : result.instance.value();
    instance.claim = claim_.text();
    lack.hypothesis =
        excluding_hypothesis(claim_.text(), program_, conclusion, instance, options_.budget);
    lack.instance = std::make_shared<const Instance>(std::move(instance));
    return lack;
  }

  SearchResult by_search(const Assertion& conclusion) const {
    const Budget& quick = limits_.fixed ? options_.budget : kBudgetOfATry;
    const SolvingPlan plan = plan_solving(program_, space_);
    // An identity is often written as a difference that is 0.
    const bool is_identity = conclusion.kind == Assertion::Kind::equal;
    return search(
        {.name = claim_.name(),
         .space = space_,
         .judge =
             [&](const Instance& one) { return judge_rounded(program_, conclusion, one, quick); },
         .confirm =
             [&](const Instance& one) {
               return judge_exactly(program_, conclusion, one, options_.budget);
             },
         .is_exact = true,
         .is_order = conclusion.kind == Assertion::Kind::order,
         .solve =
             [&](Instance& one, bool exactly) {
               solve_hypotheses(program_, plan, one, exactly ? options_.budget : quick, exactly);
             },
         .needs_luck = plan.leaves_equation || (plan.leaves_inequality && !is_identity),
         .bounded_sizes = bounded_sizes(program_)},
        limits_, options_.stop);
  }

  SearchResult on_the_instance(const Assertion& conclusion) const {
    const Instance& instance = limits_.fixed.value();
    Finding finding = judge_exactly(program_, conclusion, instance, options_.budget);
    if (finding.verdict == Verdict::inconclusive && !finding.decisive) {
      const std::string obstacle = finding.note;
      finding = judge_rounded(program_, conclusion, instance, options_.budget);
      if (finding.verdict == Verdict::refuted) finding.verdict = Verdict::inconclusive;
      if (finding.decisive) add_note(finding, "this is in floating point alone: " + obstacle);
    }
    if (conclusion.kind == Assertion::Kind::order && finding.verdict == Verdict::holds &&
        finding.decisive.value().lhs > 0) {
      finding.verdict = Verdict::inconclusive;
      add_note(finding, fmt::format("one case cannot decide an O(·); its ratio is {:.4g}",
                                    finding.decisive->ratio()));
    }
    const Model& model = *instance.problem.model;
    const std::size_t constraints = instance.problem.constraints.size();
    finding.searched = {.tried = 1,
                        .skipped = finding.verdict == Verdict::skipped ? 1U : 0U,
                        .not_applicable = finding.verdict == Verdict::not_applicable ? 1U : 0U,
                        .states = {model.state_count(), model.state_count()},
                        .actions = {model.action_count(), model.action_count()},
                        .constraints = {constraints, constraints}};
    return {finding, instance};
  }

  void add_proof(ClaimResult& result, ProofLimits limits) const {
    Finding& finding = result.finding;
    limits.keeps_witness = options_.gives_certificate;
    const Proof proof = prove(program_, limits, options_.stop);
    if (proof.range.states > 0) finding.proved = proof.range;
    if (finding.proved && options_.gives_certificate)
      result.certificate = certificate_text({claim_, proof});
    // With one state there is hardly a chain, and a claim that nothing meets says nothing.
    const bool is_open = finding.verdict == Verdict::holds || finding.searched.value().tried == 0 ||
                         finding.note.starts_with(kOnlyTrivial);
    if (proof.range.states > 1 && is_open && !finding.without_value) {
      finding.verdict = Verdict::proved;
      finding.note.clear();
    }
    if (!proof.obstacle.empty()) add_note(finding, proof.obstacle);
  }

  const StatedClaim& claim_;
  const Program& program_;
  const ClaimOptions& options_;
  SearchOptions limits_;
  SearchSpace space_ = program_.space;
  bool is_one_instance_ = false;
};

}  // namespace

StatedClaim::StatedClaim(std::string name, std::string text)
    : name_(std::move(name)), text_(std::move(text)) {
  try {
    program_ = std::make_shared<Program>(compile_claim(text_));
  } catch (const LanguageError& error) {
    throw InputError(error.located_in(text_));
  }
}

const std::string& StatedClaim::source() const { return program_->source; }

std::vector<std::string> StatedClaim::free_numbers() const {
  std::vector<std::string> names;
  for (const FreeNumber& number : program_->space.numbers) names.push_back(number.name);
  return names;
}

ClaimResult check_claim(const StatedClaim& claim, const ClaimOptions& options) {
  return ClaimChecker(claim, options).run();
}

}  // namespace unichain
