#include "proof/prover.hpp"

#include <algorithm>
#include <chrono>
#include <deque>
#include <utility>

#include <fmt/format.h>

#include "proof/algebra.hpp"
#include "proof/tactics.hpp"
#include "unichain/claim_checker/checks.hpp"

namespace unichain {
namespace {

/// Answers the checker's questions. It keeps nothing that refers to a cell's polynomials.
class Prover final : public ProofSearch {
 public:
  explicit Prover(bool by_values) : by_values_(by_values) {}

  Hint unknowns(const ModelCell& cell, const CellWorld& world) override {
    world_ = &world;
    const bool is_symmetric =
        cell.actions == 0 && cell.pattern != ModelCell::Pattern::any && is_one_class(cell.labels);
    return {by_values_ && is_symmetric ? 1 : 0};
  }

  Hint inverse_entry(const Rows<Symbolic>& matrix, std::size_t entry) override {
    if (entry == 0) {
      for (const Symbolic& one : inverse_by_minors(matrix)) waiting_.push_back(hint_of(one));
    }
    return continuation();
  }

  Hint way_to_divide(const Symbolic& divisor) override {
    if (const std::optional<Symbolic> inverse = safe_reciprocal(divisor)) {
      waiting_.push_back(hint_of(*inverse));
      return {1};
    }
    return {plans(divisor, Sign::positive) ? 2 : plans(-divisor, Sign::positive) ? 3 : 0};
  }

  Hint attempt(const Symbolic& goal, Sign sign) override { return {plans(goal, sign) ? 1 : 0}; }

  Hint continuation() override {
    require_of_hint(!waiting_.empty(), "the witness ends too early");
    Hint next = std::move(waiting_.front());
    waiting_.pop_front();
    return next;
  }

 private:
  bool plans(const Symbolic& goal, Sign sign) {
    std::optional<std::vector<Hint>> proof = find_proof(*world_, goal, sign);
    if (proof) std::ranges::move(*proof, std::back_inserter(waiting_));
    return proof.has_value();
  }

  bool by_values_;
  const CellWorld* world_ = nullptr;
  std::deque<Hint> waiting_;
};

}  // namespace

Proof prove(const Program& program, const ProofLimits& limits, const std::stop_token& stop) {
  const std::chrono::duration<double> allowed(std::min(limits.seconds, 1e8));
  const ProofBudget budget{std::chrono::steady_clock::now() +
                               std::chrono::duration_cast<std::chrono::nanoseconds>(allowed),
                           1e6 * limits.megabytes, stop};
  Proof proof;
  if (sees_actions(program)) proof.range.actions = limits.actions;
  if (program.sees_constraints)
    proof.range.constraints = std::max(limits.constraints, program.least_constraints);
  const bool has_choice = program.sides == std::vector{Side()} &&
                          std::ranges::count(program.steps, "V", &Step::name) > 0;
  bool applies = false;
  // The unknowns that worked last come first.
  bool by_values = false;
  const auto prove_for = [&](std::size_t states) {
    Prover prover(by_values);
    ProofHints hints(prover, limits.keeps_witness);
    bool applies_here = false;
    proof.witnesses.push_back(ClaimChecks::proof(program,
                                                 {states, limits.actions, limits.constraints},
                                                 hints, budget, applies_here)
                                  .witness);
    applies = applies || applies_here;
    proof.range.states = states;
  };
  for (std::size_t states = 1; states <= limits.states && proof.obstacle.empty(); ++states) {
    std::string cause;
    for (int tries = 0; tries < (has_choice ? 2 : 1) && proof.range.states < states; ++tries) {
      by_values = by_values != (tries > 0);
      try {
        prove_for(states);
      } catch (const NumericalError& error) {
        if (tries == 0) cause = error.what();
      }
    }
    if (proof.range.states < states)
      proof.obstacle =
          fmt::format("no proof for {} state{}: {}", states, states == 1 ? "" : "s", cause);
  }
  if (applies) return proof;
  return {{},
          proof.obstacle.empty() ? "no model within the prover's limits meets the hypotheses"
                                 : proof.obstacle};
}

}  // namespace unichain
