#pragma once

#include "judge/solving_plan.hpp"

namespace unichain {

/// Moves the instance's free numbers so that they meet the plan's hypotheses. What is left free
/// keeps its value. It promises nothing: whoever judges the instance tests the hypotheses.
void solve_hypotheses(const Program& program, const SolvingPlan& plan, Instance& instance,
                      const Budget& budget, bool exactly);

}  // namespace unichain
