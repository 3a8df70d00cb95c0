#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "unichain/engine/subject.hpp"
#include "unichain/support/registry.hpp"

namespace unichain {

/// Stands for a side that has left the range of a double.
inline constexpr double kHuge = 1e300;
/// Sides that agree within an error this small count as equal.
inline constexpr double kNegligibleError = 1e-6;

/// Why a printed statement fails, and how much that matters.
struct Flaw {
  enum class Kind {
    /// A dependence or a rate is wrong.
    substance,
    /// The statement is true, and its printed proof fails.
    proof,
    /// The statement omits a condition that its uses impose.
    hypothesis,
    /// A part of the algorithm guards against what the assumptions rule out.
    needless,
    /// Only a numerical factor is wrong.
    constant,
    /// It fails only in a degenerate case.
    corner,
    /// The right form stands elsewhere in the paper.
    typo,
  };

  Kind kind = Kind::substance;
  /// In a few words. Refutations with the same cause are one finding.
  std::string cause;
  /// Findings are listed from the heaviest, by what they change for a reader, and then by kind.
  int weight = 0;
  /// For a reader who has not seen the table. The slighter flaws have none.
  std::string sentence = {};

  bool operator==(const Flaw&) const = default;
};

enum class Verdict { holds, refuted, not_applicable, inconclusive, skipped, measured, proved };

/// One case of a statement, as two computed sides.
struct Comparison {
  enum class Kind {
    /// lhs ≤ rhs. An identity is a distance that must be at most 0.
    at_most,
    /// lhs = O(rhs), with a constant that the statement does not name. It is judged by how the
    /// ratio grows with `at` along its family.
    order,
    /// rhs > 0.
    positive,
    /// lhs is a value that meets the statement by construction, so there is nothing to test.
    measurement,
  };

  double lhs = 0;
  double rhs = 0;
  /// A bound on the error of the sides, beyond the 1e-9 of their size that is always allowed. For a
  /// sampled side, the half-width of its 99.9% interval.
  double error = 0;
  /// The part, signal and start, in words.
  std::string where;
  Kind kind = Kind::at_most;
  bool sampled = false;
  /// Cases that differ only in one parameter form a family, which is drawn and fitted.
  std::string family;
  std::string parameter;
  double at = 0;
  /// Makes an order Õ(·): the ratio may grow as a power of ln `at`.
  bool hides_logarithms = false;
  /// What a refutation by this case amounts to, in place of Claim::blame().
  std::optional<Flaw> flaw;
  /// Of a claim, whose arithmetic tells the sign of lhs − rhs itself.
  std::optional<Verdict> verdict = {};
  /// Which of the claim's conclusions it is, and at which values of its listed numbers.
  std::size_t conclusion = 0;
  std::map<std::string, double> numbers = {};

  /// lhs / rhs. It is infinite when only rhs is 0, and 0 when lhs is within its error of 0.
  double ratio() const;
};

struct Hypothesis {
  std::string text;
  bool met = true;
  /// How far it is from being met, where that has a measure. A search follows it.
  std::optional<double> shortfall = {};
};

/// A number, a vector or a matrix of a counterexample, for the reader.
struct ShownValue {
  std::string name;
  std::string latex;
  /// Each entry is a fraction, or a decimal after "≈".
  std::vector<std::vector<std::string>> rows;
};

/// Collects what a check finds.
class Claim {
 public:
  explicit Claim(Settings settings) : settings_(std::move(settings)) {}

  /// The check's parameters.
  const Settings& settings() const { return settings_; }

  /// Records a hypothesis. One that is not met ends the check, as not applicable.
  void require(bool met, std::string hypothesis);
  /// Assumption 1, for the policy at θ.
  void require_unichain(const Subject& subject);
  void compare(Comparison comparison) { comparisons_.push_back(std::move(comparison)); }
  void note(std::string text) { notes_.push_back(std::move(text)); }
  /// Unless a case is refuted, the verdict is then inconclusive.
  void leave_open(std::string reason);
  /// What a refutation of the printed form amounts to on this instance.
  void blame(Flaw flaw) { flaw_ = std::move(flaw); }
  /// The checker of claims has confirmed a case that is refuted, with these values.
  void confirm(std::vector<ShownValue> shown, std::string certificate = {}) {
    confirmed_ = std::move(shown);
    certificate_ = std::move(certificate);
  }
  /// The half-width of the box Θ about θ over which to bound the constants. It is 0 until
  /// Check::standing sets it.
  double theta_radius() const { return theta_radius_; }
  void set_theta_radius(double radius) { theta_radius_ = radius; }

 private:
  friend class Judge;

  Settings settings_;
  std::vector<Hypothesis> hypotheses_;
  std::vector<Comparison> comparisons_;
  std::vector<std::string> notes_;
  bool open_ = false;
  std::optional<Flaw> flaw_;
  double theta_radius_ = 0;
  std::optional<std::vector<ShownValue>> confirmed_;
  std::string certificate_;
};

using CheckFunction = std::function<void(const Subject&, Claim&)>;

struct Check {
  /// The statement as its author gives it.
  CheckFunction printed;
  /// Empty when it needs no repair.
  CheckFunction repaired;
  /// The numbers under which an appendix restates it.
  std::vector<std::string> restated_as;
  /// Whom the paper quotes it from; empty when it is the paper's own.
  std::string source;
  /// Requires the standing assumptions, and chooses Θ. When `printed` fails at θ, it is run again
  /// after this, and only that second failure refutes it.
  CheckFunction standing;
  /// A model that breaks an assumption is outside the paper's scope, and refutes nothing.
  bool is_assumption = false;
  /// Each Comparison::error is known to cover all rounding. Otherwise a refutation must also
  /// survive an estimate of it.
  bool bounds_its_errors = false;

  /// Called on registration, where a name that starts with "assumption-" sets that field.
  void adopt_name(std::string_view name) { is_assumption |= name.starts_with("assumption-"); }
};

using CheckEntry = Registry<Check>::Entry;

/// Also finds a restatement, under the name that was asked for. Throws InputError.
CheckEntry find_check(const Registry<Check>& checks, std::string_view id);

enum class Form { printed, repaired };

std::string_view to_string(Form form);
std::string_view to_string(Verdict verdict);
std::string_view to_string(Flaw::Kind kind);

/// What a search covered.
struct Searched {
  /// The least and the most, over the instances to which the statement applied.
  struct Span {
    std::size_t least = 0;
    std::size_t most = 0;
  };

  std::uint64_t tried = 0;
  /// Of those: where a quantity was infinite, undefined or too dear; where a hypothesis failed; and
  /// where rounding hid the answer.
  std::uint64_t skipped = 0;
  std::uint64_t not_applicable = 0;
  std::uint64_t undecided = 0;
  /// For a claim with `ker` or `pinv`: where one of those met a singular matrix.
  std::optional<std::uint64_t> with_kernel = {};
  /// Of the climbs.
  Span states;
  Span actions;
  Span constraints;
  /// The largest members of the families that were grown.
  std::size_t grown_states = 0;
  std::size_t grown_actions = 0;
  /// What else was varied, in words.
  std::vector<std::string> varied;

  /// The values that a free number took, on those instances.
  struct Reach {
    std::string name;
    double least = 0;
    double most = 0;
  };
  std::vector<Reach> numbers;
};

/// In one sentence.
std::string to_string(const Searched& searched);

/// The models for which a claim was proved.
struct ProvedRange {
  /// Every number of states up to this.
  std::size_t states = 0;
  /// Every number of actions up to this; none for any number.
  std::optional<std::size_t> actions;
  /// Likewise, for a claim that speaks of all the constraints.
  std::optional<std::size_t> constraints = {};
};

/// Such as "every model of up to 4 states, with any number of actions".
std::string to_string(const ProvedRange& range);

/// The hypotheses allow an instance on which a conclusion has no value.
struct WithoutValue {
  std::string cause;
  /// What would exclude it, such as "assume unichain". Empty when none is known.
  std::string hypothesis = {};
  /// A search fills it in, shrunk and confirmed.
  std::shared_ptr<const Instance> instance = {};
};

/// One form of one statement on one instance.
struct Finding {
  std::string id;
  Form form = Form::printed;
  std::string model;
  Verdict verdict = Verdict::skipped;
  /// The case that decides the verdict, or else the tightest.
  std::optional<Comparison> decisive;
  /// For O(·): the slope of ln lhs along the decisive case's family, whose ratio() is the constant.
  std::optional<double> rate;
  /// The hypothesis that fails, the cost, or what else the reader should know.
  std::string note;
  std::vector<Hypothesis> hypotheses;
  /// For each family, the tightest case at each value of its parameter.
  std::vector<std::vector<Comparison>> families;
  Settings settings;
  /// Of a refuted printed statement. A broken assumption has none.
  std::optional<Flaw> flaw;
  std::string source;
  bool is_assumption = false;
  /// The refutation was confirmed in rationals or in intervals.
  bool exact = false;
  /// Then: the quantities that the claim names, and last the two sides of the decisive case.
  std::vector<ShownValue> shown = {};
  /// The comparison that a claim makes.
  std::string latex = {};
  std::optional<Searched> searched = {};
  std::optional<ProvedRange> proved = {};
  /// A claim as it was read, with every hypothesis. Empty for a check.
  std::string statement = {};
  std::optional<WithoutValue> without_value = {};
  /// Both sides are 0 in every entry.
  bool sides_vanish = false;
  /// For a claim with `ker` or `pinv`: whether one of those met a singular matrix.
  std::optional<bool> has_kernel = {};
  /// Of a refutation by sampling: a bound on the chance that it is wrong.
  std::optional<double> error_chance = {};
  /// Of a check that is refuted exactly, when it was asked for.
  std::string certificate = {};
};

/// Whether a is the worse case of the two.
bool is_tighter(const Comparison& a, const Comparison& b);
/// Rises as lhs nears rhs from below, whatever their signs, and passes 1 when it is larger.
double closeness(const Comparison& comparison);
/// Gives the finding its verdict, its decisive case, its families and a note.
void decide(const std::vector<Comparison>& cases, Finding& finding);
void add_note(Finding& finding, const std::string& note);

/// The verdict with its flaw, such as "refuted (corner: C = 0)".
std::string verdict_text(const Finding& finding);

/// The forms that the check has.
std::vector<Form> forms_of(const Check& check);

/// Throws InputError when a side is NaN, unless the check bounds its errors.
Finding evaluate(const CheckEntry& check, Form form, const Subject& subject);

/// Throws InputError for a setting that none of the checks and no policy class declares.
void require_known_settings(const Assignments& settings, std::span<const CheckEntry> checks,
                            const Representations& representations,
                            std::span<const SettingSpec> others = {});

}  // namespace unichain
