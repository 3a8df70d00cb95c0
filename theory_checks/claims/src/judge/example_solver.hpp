#pragma once

#include "program.hpp"
#include "unichain/claim_checker/example.hpp"

namespace unichain {

/// An instance in the checker's fractions.
Example example_of(const Program& program, const Instance& instance);

/// Solves what the checker will test. It refers to the instance.
class ExampleSolver final : public ExampleSearch {
 public:
  ExampleSolver(const Instance& instance, const Budget& budget)
      : instance_(instance), budget_(budget) {}

  Hint solution(const Rows<Rational>& matrix, const Fractions& right) override;
  Hint best_choices(Hint first, const std::function<Hint(const Hint&)>& improved) override;
  Hint mixing_time(const std::function<bool(const Rational&)>& has_mixed) override;
  Hint constrained_optimum(bool second_kernel, bool for_margin) override;

 private:
  const Instance& instance_;
  Budget budget_;
};

}  // namespace unichain
