#include "judge/judge.hpp"

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "judge/structures.hpp"
#include "judge/worlds.hpp"
#include "unichain/claim_checker/checks.hpp"
#include "unichain/engine/counterexample.hpp"
#include "unichain/engine/parameters.hpp"

namespace unichain {
namespace {

constexpr std::size_t kLongestShownFraction = 40;
/// An enclosure that holds 0 counts as 0 when it is narrower than this.
constexpr double kNegligibleWidth = 1e-50;

/// The sign of a difference, or none when its error is too large to call it 0.
std::optional<int> sign_of_difference(const Ball& left, const Ball& right) {
  const Ball difference = left + -right;
  const int sign = RoundedWorld::sign(difference);
  const double scale = std::max({1.0, std::abs(left.middle), std::abs(right.middle)});
  return sign != 0 || difference.radius <= kNegligibleError * scale ? std::optional(sign)
                                                                    : std::nullopt;
}

std::optional<int> sign_of_difference(const Enclosure& left, const Enclosure& right) {
  const Enclosure difference = left + -right;
  if (difference.low > 0 || difference.high < 0) return difference.low.sign();
  const Rational scale = std::max(Rational(1), abs(left.low));
  return difference.high - difference.low < scale * kNegligibleWidth ? std::optional(0)
                                                                     : std::nullopt;
}

bool is_surely_equal(const Ball& /*left*/, const Ball& /*right*/) { return true; }
bool is_surely_equal(const Enclosure& left, const Enclosure& right) {
  return left.is_exact() && right.is_exact();
}

std::string shown_entry(const Enclosure& x) {
  std::string fraction = x.is_exact() ? x.low.str() : "";
  if (!fraction.empty() && fraction.size() <= kLongestShownFraction) return fraction;
  return fmt::format("≈{:.10g}", nearest_double(x.low));
}

template <class World>
class ClaimJudge {
 public:
  using Scalar = typename World::Scalar;
  static constexpr bool kIsExact = std::is_same_v<Scalar, Enclosure>;

  ClaimJudge(const Program& program, const Instance& instance, const Budget& budget)
      : program_(program), world_(program, instance, budget), interpreter_(program, world_) {
    finding_.model = instance.name;
  }

  Finding judge(const Assertion& conclusion) && {
    try {
      if (meets_hypotheses()) {
        decide(conclusion);
        const auto [left, right] = interpreter_.sides(conclusion);
        const auto is_zero = [](const Scalar& x) { return holds_zero(World::rounded(x)); };
        finding_.sides_vanish =
            std::ranges::all_of(left, is_zero) && std::ranges::all_of(right, is_zero);
      } else {
        finding_.verdict = Verdict::not_applicable;
        finding_.note = "needs " + finding_.hypotheses.back().text;
      }
    } catch (const UndefinedError& error) {
      give_up(Verdict::skipped, error);
      finding_.without_value = {error.what()};
    } catch (const NumericalError& error) {
      give_up(kIsExact ? Verdict::inconclusive : Verdict::skipped, error);
    }
    return std::move(finding_);
  }

 private:
  /// One entry of a comparison.
  struct Case {
    Verdict verdict = Verdict::holds;
    Comparison comparison;
    std::size_t entry = 0;

    std::pair<int, double> severity() const {
      return {verdict == Verdict::refuted ? 2
              : verdict == Verdict::holds ? 0
                                          : 1,
              closeness(comparison)};
    }
  };

  void give_up(Verdict verdict, const std::exception& error) {
    finding_.verdict = verdict;
    finding_.decisive.reset();
    finding_.note = error.what();
  }

  /// One that has no value is not met.
  bool meets_hypotheses() try {
    for (const Structure structure : program_.structures) {
      finding_.hypotheses.push_back(
          {std::string(to_string(structure)), has_structure(program_, world_, structure)});
      if (!finding_.hypotheses.back().met) return false;
    }
    return std::ranges::all_of(program_.hypotheses,
                               [&](const Assertion& one) { return meets(one); });
  } catch (const UndefinedError& error) {
    finding_.hypotheses.push_back(
        {fmt::format("a value of each hypothesis, but {}", error.what()), false});
    return false;
  }

  bool meets(const Assertion& assertion) {
    const auto [left, right] = interpreter_.sides(assertion);
    Hypothesis hypothesis{assertion.text};
    for (std::size_t i = 0; i < left.size(); ++i) {
      const Scalar excess = left[i] + -right[i];
      if (assertion.allows(World::sign(excess))) continue;
      hypothesis.met = false;
      hypothesis.shortfall =
          hypothesis.shortfall.value_or(0) + std::abs(World::rounded(excess).middle);
    }
    return finding_.hypotheses.emplace_back(std::move(hypothesis)).met;
  }

  Case case_of(const Assertion& conclusion, const Scalar& left, const Scalar& right) const {
    const Assertion::Kind kind = conclusion.kind;
    const Ball a = World::rounded(left);
    const Ball b = World::rounded(right);
    if (std::isnan(a.middle + a.radius + b.middle + b.radius))
      throw NumericalError("a number passes 1e308");
    Case one{.comparison = {std::clamp(a.middle, -kHuge, kHuge),
                            std::clamp(b.middle, -kHuge, kHuge), a.radius + b.radius}};
    Comparison& c = one.comparison;
    const bool is_order = kind == Assertion::Kind::order;
    if (is_order) c.kind = Comparison::Kind::order;
    if (is_order && !World::is_zero(right)) return one;
    // No constant makes up for a right side of 0.
    const std::optional<int> sign = sign_of_difference(left, is_order ? World::whole(0) : right);
    const bool is_open =
        !sign || (kind == Assertion::Kind::below && *sign == 0 && !is_surely_equal(left, right));
    one.verdict = is_open                    ? Verdict::inconclusive
                  : conclusion.allows(*sign) ? Verdict::holds
                                             : Verdict::refuted;
    if (kind == Assertion::Kind::equal) c.lhs = std::abs(World::rounded(left + -right).middle);
    if (kind == Assertion::Kind::equal || is_order) c.rhs = 0;
    // Sides that only rounding parts are equal.
    if (one.verdict == Verdict::holds) c.lhs = std::min(c.lhs, c.rhs);
    return one;
  }

  void decide(const Assertion& conclusion) {
    const auto [left, right] = interpreter_.sides(conclusion);
    if (left.empty()) throw UndefinedError("the model has no constraint");
    Case worst = case_of(conclusion, left[0], right[0]);
    for (std::size_t i = 1; i < left.size(); ++i) {
      Case other = case_of(conclusion, left[i], right[i]);
      other.entry = i;
      if (other.severity() > worst.severity()) worst = std::move(other);
    }
    const Shape& shape = program_.steps[conclusion.left].shape;
    // The smaller side is always the lhs of a finding.
    const std::string oriented =
        conclusion.is_reversed
            ? fmt::format(
                  "{} {} {}", conclusion.sides[1],
                  conclusion.kind == Assertion::Kind::below ? "<" : "<=", conclusion.sides[0])
            : conclusion.text;
    worst.comparison.where = oriented + place_of(shape, worst.entry);
    restore_infinite_sides(conclusion, worst);
    finding_.verdict = worst.verdict;
    finding_.decisive = std::move(worst.comparison);
    if (worst.verdict == Verdict::inconclusive) finding_.note = "the sides are too close to tell";
    if constexpr (kIsExact) {
      finding_.exact = worst.verdict == Verdict::refuted;
      if (finding_.exact) show(conclusion, worst.entry);
    }
  }

  /// The interpreter compares stand-ins for them, which a reader must not see.
  void restore_infinite_sides(const Assertion& conclusion, Case& worst) const {
    const auto side = [&](std::size_t step) {
      const int sign = interpreter_.infinite_sign(step, worst.entry);
      return sign != 0 ? sign * HUGE_VAL
                       : World::rounded(interpreter_.value(step, worst.entry)).middle;
    };
    const double left = side(conclusion.left);
    const double right = side(conclusion.right);
    if (left == right || std::isfinite(left - right)) return;
    const bool is_equation = conclusion.kind == Assertion::Kind::equal;
    worst.comparison.lhs = is_equation ? HUGE_VAL : left;
    worst.comparison.rhs = is_equation ? 0 : right;
  }

  std::string place_of(const Shape& shape, std::size_t entry) const {
    const Model& model = world_.model();
    std::string place;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const std::size_t width = world_.layout().length(shape.back());
      const std::size_t index = axis + 1 < shape.size() ? entry / width : entry % width;
      place += axis == 0 ? " at " : " and ";
      if (shape[axis] == Axis::constraint) {
        place += fmt::format("constraint {}", index + 1);
        continue;
      }
      const bool is_choice = shape[axis] == Axis::choice;
      place += "state " + model.state_labels()[is_choice ? model.state_of(index) : index];
      if (is_choice) place += ", action " + model.action_labels()[model.action_of(index)];
    }
    return place;
  }

  std::string entry_text(std::size_t step, std::size_t entry) const {
    const int sign = interpreter_.infinite_sign(step, entry);
    return sign == 0 ? shown_entry(interpreter_.value(step, entry)) : sign > 0 ? "∞" : "-∞";
  }

  std::vector<std::vector<std::string>> rows_of(const Shape& shape, std::size_t step) const {
    const Layout& layout = world_.layout();
    std::vector<std::vector<std::string>> rows;
    for (std::size_t i = 0; i < layout.size(shape); ++i) {
      const std::size_t row = shape.size() == 2              ? i / layout.length(shape[1])
                              : shape == Shape{Axis::choice} ? layout.state_of[i]
                                                             : 0;
      rows.resize(row + 1);
      rows[row].push_back(entry_text(step, i));
    }
    return rows;
  }

  void show(const Assertion& conclusion, std::size_t entry) {
    const auto is_small = [&](const Step& step) {
      return world_.layout().size(step.shape) <= kMostShownStates * kMostShownStates &&
             (step.shape.empty() || world_.layout().states <= kMostShownStates);
    };
    const Shape& shape = program_.steps[conclusion.left].shape;
    for (const std::size_t index : conclusion.steps) {
      const Step& step = program_.steps[index];
      const bool is_side = shape.empty() && std::ranges::count(conclusion.sides, step.text) > 0;
      if (!step.text.empty() && !is_side && is_small(step) && interpreter_.has_value(index))
        finding_.shown.push_back({step.text, step.latex, rows_of(step.shape, index)});
    }
    for (std::size_t side = 0; side < 2; ++side) {
      const bool is_left = (side == 0) != conclusion.is_reversed;
      finding_.shown.push_back(
          {conclusion.sides[side] + place_of(shape, entry),
           with_index(conclusion.sides_latex[side], shape, entry),
           {{entry_text(is_left ? conclusion.left : conclusion.right, entry)}}});
    }
  }

  /// Rows and columns count from 1.
  std::string with_index(const std::string& latex, const Shape& shape, std::size_t entry) const {
    if (shape.empty()) return latex;
    const Layout& layout = world_.layout();
    const std::size_t width = layout.length(shape.back());
    std::string index = std::to_string(entry + 1);
    if (shape.size() == 2) {
      index = fmt::format("{},{}", entry / width + 1, entry % width + 1);
    } else if (shape[0] == Axis::choice) {
      index = fmt::format("{},{}", layout.state_of[entry] + 1, world_.model().action_of(entry) + 1);
    }
    return fmt::format(R"(\left[{}\right]_{{{}}})", latex, index);
  }

  const Program& program_;
  World world_;
  Interpreter<World> interpreter_;
  Finding finding_;
};

}  // namespace

Finding judge_rounded(const Program& program, const Assertion& conclusion, const Instance& instance,
                      const Budget& budget) {
  return ClaimJudge<RoundedWorld>(program, instance, budget).judge(conclusion);
}

Finding judge_exactly(const Program& program, const Assertion& conclusion, const Instance& instance,
                      const Budget& budget) try {
  Finding finding = ClaimJudge<ExactWorld>(program, instance, budget).judge(conclusion);
  if (finding.verdict == Verdict::refuted)
    refutation_of(program, &conclusion - program.conclusions.data(), instance, budget);
  return finding;
} catch (const NumericalError& error) {
  return {.model = instance.name, .verdict = Verdict::inconclusive, .note = error.what()};
}

Refutation refutation_of(const Program& program, std::size_t conclusion, const Instance& instance,
                         const Budget& budget) {
  SolvedExample solved(program, instance, budget, true);
  const Established checked =
      ClaimChecks::refutation(program, conclusion, solved.example, solved.hints, budget.operations);
  return {conclusion, solved.example, checked.witness};
}

}  // namespace unichain
