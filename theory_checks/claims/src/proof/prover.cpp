#include "proof/prover.hpp"

#include <algorithm>
#include <chrono>
#include <functional>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "proof/symbolic_world.hpp"

namespace unichain {
namespace {

constexpr std::size_t kMostCells = 20'000;
/// A limit may meet a strict bound with equality, so a strict one is proved with this to spare.
constexpr int kStrictMarginInverse = 1'000'000'000;

/// Up to the order of the states: the transient ones, and then classes of falling size.
void add_labellings(std::size_t states, const ClassLabels& start, std::size_t largest,
                    std::vector<ClassLabels>& all) {
  if (start.size() == states) return all.push_back(start);
  for (std::size_t size = std::min(largest, states - start.size()); size > 0; --size) {
    ClassLabels longer = start;
    longer.insert(longer.end(), size, start.empty() ? 1 : start.back() + 1);
    add_labellings(states, longer, size, all);
  }
}

/// Replaces each cell by one for each way that `ways` counts.
void split_cells(std::vector<PatternCell>& cells,
                 const std::function<std::size_t(const PatternCell&)>& ways,
                 const std::function<void(PatternCell&, std::size_t)>& set) {
  std::vector<PatternCell> finer;
  for (const PatternCell& cell : cells) {
    for (std::size_t way = 0; way < ways(cell); ++way) {
      if (finer.size() == kMostCells) throw CostError("it has too many cases");
      set(finer.emplace_back(cell), way);
    }
  }
  cells = std::move(finer);
}

class ConclusionProver {
 public:
  ConclusionProver(const Program& program, const Assertion& conclusion, ProofBudget budget)
      : program_(program), conclusion_(conclusion), budget_(std::move(budget)) {
    for (const Assertion& hypothesis : program.hypotheses) allow_for(hypothesis);
    allow_for(conclusion);
    if (program.assumes(Structure::irreducible) || program.assumes(Structure::reversible))
      continuity_ = Continuity::everywhere;
  }

  bool sees_actions() const {
    return names(conclusion_, [](const Step& step) {
      return std::ranges::count(step.shape, Axis::choice) > 0 ||
             (step.quantity != nullptr && step.quantity->name == "actions");
    });
  }

  /// Whether any of these models meets the hypotheses. Throws BeyondMethod or CostError unless the
  /// conclusion holds on all that do.
  bool prove_for(std::size_t states, std::size_t actions) {
    if (conclusion_.kind == Assertion::Kind::order) throw BeyondMethod("an O(·) names no constant");
    if (has_logarithm(conclusion_)) throw BeyondMethod("ln is no polynomial");
    bool applies = false;
    for (PatternCell& cell : cells_of(states, actions)) applies = prove_either_way(cell) || applies;
    return applies;
  }

 private:
  template <class Test>
  bool names(const Assertion& assertion, const Test& test) const {
    return std::ranges::any_of(assertion.steps,
                               [&](std::size_t index) { return test(program_.steps[index]); });
  }

  /// With 0·ln 0 = 0 it may have a value at the edge of a cell, and none inside.
  bool has_logarithm(const Assertion& assertion) const {
    return names(assertion,
                 [](const Step& step) { return step.primitive == Primitive::logarithm; });
  }

  void allow_for(const Assertion& assertion) {
    for (const std::size_t index : assertion.steps) {
      if (const Quantity* quantity = program_.steps[index].quantity)
        continuity_ = std::max(continuity_, continuity_of(*quantity));
    }
  }

  /// The first is the irreducible one. The rest are those that its limits do not cover.
  std::vector<ClassLabels> labellings(std::size_t states) const {
    std::vector<ClassLabels> all;
    for (std::size_t transient = 0; transient < states; ++transient)
      add_labellings(states, ClassLabels(transient, 0), states, all);
    std::erase_if(all, [&](const ClassLabels& labels) {
      if (labels == ClassLabels(states, 1)) return false;
      if (labels.back() == 1) return continuity_ != Continuity::within_cells;
      return continuity_ == Continuity::everywhere || program_.assumes(Structure::unichain);
    });
    if (all.size() > 1 && program_.sides != std::vector{Side()})
      throw BeyondMethod(continuity_ == Continuity::within_cells
                             ? "with a second chain, it needs: assume irreducible"
                             : "with a second chain, it needs: assume unichain");
    return all;
  }

  std::vector<PatternCell> cells_of(std::size_t states, std::size_t actions) const {
    const std::size_t each = std::max<std::size_t>(actions, 1);
    std::vector<PatternCell> cells;
    for (const ClassLabels& labels : labellings(states))
      cells.push_back({.labels = labels, .actions = actions, .used = std::vector(states, each)});
    split_cells(
        cells, [&](const PatternCell& cell) { return cell.labels.back() > 1 ? states : 1; },
        [](PatternCell& cell, std::size_t way) { cell.start = way; });
    // An action with no chance may leave its class, so it is no limit of one with a small chance.
    for (std::size_t state = 0; state < states; ++state) {
      split_cells(
          cells,
          [&](const PatternCell& cell) {
            return cell.labels[state] > 0 && cell.labels != ClassLabels(states, 1) ? each : 1;
          },
          [&](PatternCell& cell, std::size_t way) { cell.used[state] = each - way; });
    }
    for (std::size_t index = 0; index < program_.ranges.size(); ++index) {
      const FreeNumber& number = program_.space.numbers[index];
      const ExactRange& range = program_.ranges[index];
      // Any other whole number is taken as a real one, which proves more.
      if (!number.is_whole || number.by_state || !range.low || !range.high) continue;
      const Rational first = -rounded_down(Enclosure(-*range.low)).low;
      const auto count =
          static_cast<std::size_t>(std::clamp(nearest_double(*range.high - first + 1), 0.0, 1e9));
      split_cells(
          cells, [&](const PatternCell&) { return count; },
          [&](PatternCell& cell, std::size_t way) { cell.whole_numbers[index] = first + way; });
    }
    return cells;
  }

  bool prove_either_way(PatternCell& cell) {
    const bool has_choice = cell.actions == 0 && program_.sides == std::vector{Side()} &&
                            std::ranges::all_of(cell.labels, [](auto own) { return own == 1; }) &&
                            names(conclusion_, [](const Step& step) {
                              return step.quantity != nullptr && step.quantity->name == "V";
                            });
    cell.by_values = has_choice && by_values_;
    try {
      return prove_on(cell);
    } catch (const BeyondMethod& first) {
      if (!has_choice) throw;
      by_values_ = cell.by_values = !cell.by_values;
      try {
        return prove_on(cell);
      } catch (const BeyondMethod&) {
        throw first;  // NOLINT(misc-throw-by-value-catch-by-reference)
      }
    }
  }

  /// A hypothesis helps only where it is decided by constants. Otherwise the proof does without.
  bool is_excluded(Interpreter<SymbolicWorld>& interpreter) const {
    for (const Assertion& hypothesis : program_.hypotheses) {
      if (has_logarithm(hypothesis)) continue;
      try {
        const auto [left, right] = interpreter.sides(hypothesis);
        for (std::size_t i = 0; i < left.size(); ++i) {
          if (!hypothesis.allows(SymbolicWorld::sign(left[i] + -right[i]))) return true;
        }
      } catch (const BeyondMethod&) {
        continue;
      }
    }
    return false;
  }

  bool prove_on(const PatternCell& cell) const {
    SymbolicWorld world(program_, cell, budget_);
    Interpreter interpreter(program_, world);
    try {
      if (is_excluded(interpreter)) return false;
      const auto [left, right] = interpreter.sides(conclusion_);
      for (std::size_t i = 0; i < left.size(); ++i) {
        Piecewise slack = right[i] + -left[i];
        if (conclusion_.kind == Assertion::Kind::below)
          slack = slack + -reciprocal(world.whole(kStrictMarginInverse));
        if (!slack.is_surely_nonnegative() ||
            (conclusion_.kind == Assertion::Kind::equal && !(-slack).is_surely_nonnegative()))
          throw BeyondMethod("the signs of its coefficients do not decide it");
      }
    } catch (const UndefinedError&) {
      return false;
    }
    return true;
  }

  const Program& program_;
  const Assertion& conclusion_;
  ProofBudget budget_;
  Continuity continuity_ = Continuity::everywhere;
  /// The unknowns that worked last.
  bool by_values_ = false;
};

}  // namespace

Proof prove(const Program& program, const ProofLimits& limits, const std::stop_token& stop) {
  const std::chrono::duration<double> allowed(std::min(limits.seconds, 1e8));
  const ProofBudget budget{std::chrono::steady_clock::now() +
                               std::chrono::duration_cast<std::chrono::nanoseconds>(allowed),
                           1e6 * limits.megabytes, stop};
  std::vector<ConclusionProver> provers;
  Proof proof;
  for (const Assertion& conclusion : program.conclusions) {
    if (provers.emplace_back(program, conclusion, budget).sees_actions())
      proof.range.actions = limits.actions;
  }
  bool applies = false;
  const auto stop_at = [&](std::size_t states, const std::exception& error) {
    proof.obstacle =
        fmt::format("no proof for {} state{}: {}", states, states == 1 ? "" : "s", error.what());
  };
  for (std::size_t states = 1; states <= limits.states && proof.obstacle.empty(); ++states) {
    try {
      bool applies_here = false;
      for (ConclusionProver& prover : provers) {
        const bool is_fixed = prover.sees_actions();
        for (std::size_t actions = is_fixed ? 1 : 0; actions <= (is_fixed ? limits.actions : 0);
             ++actions)
          applies_here = prover.prove_for(states, actions) || applies_here;
      }
      applies = applies || applies_here;
      proof.range.states = states;
    } catch (const BeyondMethod& error) {
      stop_at(states, error);
    } catch (const CostError& error) {
      stop_at(states, error);
    }
  }
  if (applies) return proof;
  return {{},
          proof.obstacle.empty() ? "no model within the prover's limits meets the hypotheses"
                                 : proof.obstacle};
}

}  // namespace unichain
