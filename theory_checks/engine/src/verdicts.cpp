#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "unichain/engine/check.hpp"
#include "unichain/engine/growth.hpp"
#include "unichain/support/random.hpp"

namespace unichain {
namespace {

constexpr double kRelativeSlack = 1e-9;
constexpr int kRoundingProbes = 4;
constexpr double kSpreadsOfRounding = 20;

struct HypothesisFails {};

double slack_of(const Comparison& c) {
  return c.error + kRelativeSlack * std::max(std::abs(c.lhs), std::abs(c.rhs));
}

/// An order that passes here is still to be judged along its family.
Verdict verdict_of(const Comparison& c) {
  if (c.verdict) return *c.verdict;
  if (c.kind == Comparison::Kind::measurement) return Verdict::measured;
  if (c.kind == Comparison::Kind::positive)
    return c.rhs > c.error ? Verdict::holds : Verdict::refuted;
  if (c.kind == Comparison::Kind::order && c.rhs > 0)
    return c.family.empty() && !vanishes(c) ? Verdict::inconclusive : Verdict::holds;
  if (c.lhs - slack_of(c) > c.rhs) return Verdict::refuted;
  if (c.lhs + c.error <= c.rhs) return Verdict::holds;
  return c.sampled || c.error > kNegligibleError * std::max(1.0, c.rhs) ? Verdict::inconclusive
                                                                        : Verdict::holds;
}

int severity(Verdict verdict) {
  if (verdict == Verdict::measured) return -1;
  return verdict == Verdict::refuted ? 2 : verdict == Verdict::inconclusive ? 1 : 0;
}

std::vector<std::vector<Comparison>> families_of(const std::vector<Comparison>& comparisons) {
  std::map<std::string, std::map<double, Comparison>> tightest;
  for (const Comparison& c : comparisons) {
    if (c.family.empty()) continue;
    const auto [slot, added] = tightest[c.family].try_emplace(c.at, c);
    if (!added && is_tighter(c, slot->second)) slot->second = c;
  }
  std::vector<std::vector<Comparison>> families;
  for (const auto& family : tightest) {
    families.emplace_back();
    for (const auto& member : family.second) families.back().push_back(member.second);
  }
  return families;
}

void describe_order(const Comparison& decisive, Finding& finding) {
  for (const std::vector<Comparison>& family : finding.families) {
    if (family[0].family == decisive.family)
      finding.rate = rate_along(std::span(family).last(
          decisive.verdict ? std::min<std::size_t>(family.size(), 5) : family.size()));
  }
  if (decisive.family.empty() && !decisive.verdict && finding.verdict == Verdict::inconclusive)
    add_note(finding, "one case cannot decide an O(·)");
  if (finding.verdict != Verdict::holds || (decisive.family.empty() && decisive.verdict)) return;
  add_note(finding, fmt::format("{}(·) with constant {:.3g}", decisive.hides_logarithms ? "Õ" : "O",
                                decisive.ratio()) +
                        (finding.rate ? fmt::format(" and lhs ~ {}^{:.2f}", decisive.parameter,
                                                    *finding.rate)
                                      : ""));
}

Instance jittered(const Subject& subject, Random& random) {
  constexpr double kJitter = 1e-12;
  Instance instance = subject.instance();
  instance.theta.emplace(subject.theta().begin(), subject.theta().end());
  for (double& parameter : *instance.theta) parameter += random.uniform(-kJitter, kJitter);
  for (double& reward : instance.problem.objective.values) reward *= 1 - random.uniform(0, kJitter);
  return instance;
}

double rounding_of_values(const Subject& subject) {
  constexpr double kUnit = 1e-13;
  try {
    return kUnit * (1 + (subject.structure().classes.size() == 1 ? subject.c() : subject.c_hit()));
  } catch (const CostError&) {
    return kUnit;
  }
}

}  // namespace

class Judge {
 public:
  static Finding run(const CheckEntry& check, Form form, const Subject& subject,
                     const CheckFunction& standing) {
    Claim claim(resolve_settings(check.name, check.settings,
                                 declared_part(subject.instance().settings, check.settings)));
    const Claim blank = claim;
    const auto state = [&](const Subject& on, Claim& into) {
      if (standing) standing(on, into);
      (form == Form::printed ? check.value.printed : check.value.repaired)(on, into);
    };
    Finding finding{.id = check.name,
                    .form = form,
                    .model = subject.instance().name,
                    .settings = claim.settings(),
                    .source = check.value.source,
                    .is_assumption = check.value.is_assumption};
    try {
      state(subject, claim);
      require_numbers(check, claim);
      if (!check.value.bounds_its_errors) allow_for_rounding(subject, blank, state, claim);
      conclude(claim, finding);
    } catch (const HypothesisFails&) {
      finding.verdict = Verdict::not_applicable;
      finding.note = "needs " + claim.hypotheses_.back().text;
    } catch (const NumericalError& error) {
      finding.decisive.reset();
      finding.note = error.what();
    }
    finding.hypotheses = claim.hypotheses_;
    return finding;
  }

 private:
  static void require_numbers(const CheckEntry& check, const Claim& claim) {
    for (const Comparison& c : claim.comparisons_) {
      if (!std::isnan(c.lhs) && !std::isnan(c.rhs) && !std::isnan(c.error)) continue;
      if (check.value.bounds_its_errors)
        throw NumericalError("a side is not a number at " + c.where);
      throw InputError(fmt::format(
          "{} gave NaN{}; state a hypothesis that excludes the case, such as 0/0 or 0·ln 0",
          in_quotes(check.name), c.where.empty() ? "" : " at " + in_quotes(c.where)));
    }
  }

  static bool exceeds(const Comparison& c) {
    return c.kind != Comparison::Kind::positive && verdict_of(c) == Verdict::refuted;
  }

  /// Rounding changes wholly when the inputs move in their twelfth digit, and a true excess does
  /// not. What stays, but is no larger than the rounding of V, decides nothing.
  static void allow_for_rounding(const Subject& subject, const Claim& blank,
                                 const CheckFunction& state, Claim& claim) {
    std::vector<Comparison>& cases = claim.comparisons_;
    if (std::ranges::none_of(cases, exceeds)) return;
    std::vector<double> spreads(cases.size());
    Random random(0, Stream::resampling);
    for (int probe = 0; probe < kRoundingProbes; ++probe) {
      Claim again = blank;
      try {
        state(Subject(jittered(subject, random), subject.options()), again);
      } catch (const HypothesisFails&) {
        continue;
      }
      for (std::size_t i = 0; again.comparisons_.size() == cases.size() && i < cases.size(); ++i) {
        const Comparison& moved = again.comparisons_[i];
        spreads[i] =
            std::max(spreads[i], std::abs(moved.lhs - moved.rhs - (cases[i].lhs - cases[i].rhs)));
      }
    }
    const double floor = rounding_of_values(subject);
    for (std::size_t i = 0; i < cases.size(); ++i) {
      Comparison& c = cases[i];
      if (c.sampled || !exceeds(c)) continue;
      c.error += kSpreadsOfRounding * spreads[i];
      if (!exceeds(c) || c.lhs - c.rhs > floor) continue;
      c.error += floor;
      claim.leave_open("an excess is too small to be told from rounding");
    }
  }

  static void conclude(Claim& claim, Finding& finding) {
    for (Comparison& c : claim.comparisons_) {
      c.lhs = std::min(c.lhs, kHuge);
      c.rhs = std::min(c.rhs, kHuge);
    }
    finding.note = join(claim.notes_, "; ");
    decide(claim.comparisons_, finding);
    const bool is_refuted = finding.verdict == Verdict::refuted;
    if (claim.open_ && !is_refuted) finding.verdict = Verdict::inconclusive;
    if (is_refuted && finding.form == Form::printed)
      finding.flaw = finding.decisive.value().flaw ? finding.decisive->flaw : claim.flaw_;
    finding.exact = is_refuted && claim.confirmed_;
    if (finding.exact) {
      finding.shown = claim.confirmed_.value();
      finding.certificate = claim.certificate_;
    }
  }
};

void add_note(Finding& finding, const std::string& note) {
  finding.note += (finding.note.empty() ? "" : "; ") + note;
}

double closeness(const Comparison& c) {
  if (c.kind == Comparison::Kind::order && c.rhs > 0) return std::max(0.0, c.lhs - c.error) / c.rhs;
  if (c.kind != Comparison::Kind::at_most || c.ratio() > 0) return c.ratio();
  if (c.rhs < -c.error) return c.lhs < 0 ? c.rhs / c.lhs : INFINITY;
  // The sides lie on either side of 0, and only their distance can guide.
  constexpr double kFar = 1e-3;
  return c.rhs - c.lhs <= c.error ? 0 : kFar / (1 + c.rhs - c.lhs);
}

// Near ties keep the earlier case, so that rounding does not choose.
bool is_tighter(const Comparison& a, const Comparison& b) {
  const int difference = severity(verdict_of(a)) - severity(verdict_of(b));
  if (difference != 0) return difference > 0;
  constexpr double kTie = 1 + kRelativeSlack;
  return closeness(a) > kTie * closeness(b) ||
         (a.ratio() == b.ratio() && a.ratio() > 0 && a.lhs > kTie * b.lhs);
}

void decide(const std::vector<Comparison>& cases, Finding& finding) {
  finding.verdict = Verdict::inconclusive;
  if (cases.empty()) return;
  const Comparison* worst = cases.data();
  for (const Comparison& c : cases) worst = is_tighter(c, *worst) ? &c : worst;
  finding.verdict = verdict_of(*worst);
  finding.families = families_of(cases);
  std::string reason;
  for (const std::vector<Comparison>& family : finding.families) {
    if (family[0].kind != Comparison::Kind::order) continue;
    const Growth growth = growth_along(family);
    if (severity(growth.verdict) <= severity(finding.verdict)) continue;
    finding.verdict = growth.verdict;
    worst = &family.back();
    reason = fmt::format("{} {}", growth.reason, family[0].parameter);
  }
  finding.decisive = *worst;
  if (!reason.empty()) add_note(finding, reason);
  if (worst->kind == Comparison::Kind::order) describe_order(*worst, finding);
}

double Comparison::ratio() const {
  if (kind == Kind::measurement || lhs <= 0 || (lhs <= error && !sampled)) return 0;
  if (rhs > 0) return lhs / rhs;
  return lhs > error ? std::numeric_limits<double>::infinity() : 0;
}

void Claim::require(bool met, std::string hypothesis) {
  hypotheses_.push_back({std::move(hypothesis), met});
  if (!met) throw HypothesisFails();
}

void Claim::require_unichain(const Subject& subject) {
  require(subject.structure().classes.size() == 1, "Assumption 1: one recurrent class");
}

void Claim::leave_open(std::string reason) {
  open_ = true;
  note(std::move(reason));
}

std::string_view to_string(Form form) { return form == Form::printed ? "printed" : "repaired"; }

std::string_view to_string(Verdict verdict) {
  constexpr std::array kNames{"holds",   "refuted",  "not-applicable", "inconclusive",
                              "skipped", "measured", "proved"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

std::string_view to_string(Flaw::Kind kind) {
  constexpr std::array kNames{"substance", "proof",  "hypothesis", "needless",
                              "constant",  "corner", "typo"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string to_string(const ProvedRange& range) {
  return fmt::format(
      "every model of {}, with {}{}",
      range.states == 1 ? "1 state" : fmt::format("up to {} states", range.states),
      !range.actions        ? "any number of actions"
      : *range.actions == 1 ? "1 action"
                            : fmt::format("up to {} actions", *range.actions),
      range.constraints ? fmt::format(" and up to {} constraints", *range.constraints) : "");
}

std::string verdict_text(const Finding& finding) {
  if (finding.error_chance)
    return fmt::format("refuted, with an error chance below {:g}", *finding.error_chance);
  if (!finding.flaw) return std::string(to_string(finding.verdict));
  return fmt::format("{} ({}: {})", to_string(finding.verdict), to_string(finding.flaw->kind),
                     finding.flaw->cause);
}

CheckEntry find_check(const Registry<Check>& checks, std::string_view id) {
  for (CheckEntry entry : checks.entries()) {
    if (std::ranges::find(entry.value.restated_as, id) == entry.value.restated_as.end()) continue;
    entry.value.restated_as = {std::exchange(entry.name, id)};
    return entry;
  }
  return checks.at(id);
}

void require_known_settings(const Assignments& settings, std::span<const CheckEntry> checks,
                            const Representations& representations,
                            std::span<const SettingSpec> others) {
  std::vector<SettingSpec> specs = representations.settings(true, settings);
  specs.insert(specs.end(), others.begin(), others.end());
  for (const CheckEntry& check : checks) {
    resolve_settings(check.name, check.settings, declared_part(settings, check.settings));
    specs.insert(specs.end(), check.settings.begin(), check.settings.end());
  }
  for (const auto& item : settings) {
    if (find_setting(specs, item.first) != nullptr) continue;
    std::set<std::string> names;
    for (const SettingSpec& spec : specs) names.insert(spec.name);
    throw InputError(
        unknown_name_message("setting", item.first, std::vector(names.begin(), names.end())));
  }
}

std::vector<Form> forms_of(const Check& check) {
  std::vector<Form> forms;
  if (check.printed) forms.push_back(Form::printed);
  if (check.repaired) forms.push_back(Form::repaired);
  return forms;
}

Finding evaluate(const CheckEntry& check, Form form, const Subject& subject) {
  Finding at_theta = Judge::run(check, form, subject, nullptr);
  if (at_theta.verdict != Verdict::refuted || form != Form::printed || !check.value.standing)
    return at_theta;
  Finding fair = Judge::run(check, form, subject, check.value.standing);
  if (fair.verdict == Verdict::not_applicable) {
    fair.note = "it fails at θ, but a counterexample " + fair.note;
  } else if (fair.verdict != Verdict::refuted) {
    fair.note = "it fails with the constants at θ, but is not shown to with their bounds over Θ" +
                (fair.verdict == Verdict::skipped ? ": " + fair.note : "");
    fair.verdict = Verdict::inconclusive;
  }
  return fair;
}

}  // namespace unichain
