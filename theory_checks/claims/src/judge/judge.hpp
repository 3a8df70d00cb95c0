#pragma once

#include "program.hpp"
#include "unichain/claim_checker/example.hpp"

namespace unichain {

/// One conclusion on one instance, in doubles. A refutation is only a suspicion.
Finding judge_rounded(const Program& program, const Assertion& conclusion, const Instance& instance,
                      const Budget& budget);

/// The same without rounding, and only the checker refutes. Two irrational sides that agree to 50
/// digits count as equal.
Finding judge_exactly(const Program& program, const Assertion& conclusion, const Instance& instance,
                      const Budget& budget);

struct Refutation {
  std::size_t conclusion = 0;
  Example example;
  std::vector<Hint> witness;
};

/// Throws Rejected unless the checker finds that the instance breaks that conclusion.
Refutation refutation_of(const Program& program, std::size_t conclusion, const Instance& instance,
                         const Budget& budget);

}  // namespace unichain
