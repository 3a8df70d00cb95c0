#pragma once

#include <vector>

#include "program.hpp"

namespace unichain {

/// Which hypotheses are solved for which free numbers.
struct SolvingPlan {
  struct Stage {
    /// Places in the space, with those that should move first in front.
    std::vector<std::size_t> numbers;
    /// Equations come first. An inequality is used only where it is broken.
    std::vector<const Assertion*> hypotheses;
    /// They are affine in those numbers together. Otherwise Newton's method is tried.
    bool is_affine = true;
  };

  std::vector<Stage> stages;
  /// What only luck can meet: an equation that no affine stage solves, and an inequality that is
  /// affine in no free number.
  bool leaves_equation = false;
  bool leaves_inequality = false;
};

/// It refers to the program. `space` is the program's, with the numbers that a setting fixes.
SolvingPlan plan_solving(const Program& program, const SearchSpace& space);

}  // namespace unichain
