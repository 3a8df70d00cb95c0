#pragma once

#include <memory>
#include <string>
#include <utility>

#include "unichain/verify/checker.hpp"

namespace unichain {

/// The InfeasibleError that solve() throws.
class ProvedInfeasible : public InfeasibleError {
 public:
  struct Details {
    Verified proof;
    /// The largest least margin.
    Rational slater_margin;
    /// When it was asked for.
    std::optional<Obstacle<Rational>> witness;
  };

  ProvedInfeasible(const std::string& message, Details found)
      : InfeasibleError(message), details(std::make_shared<const Details>(std::move(found))) {}

  std::shared_ptr<const Details> details;
};

}  // namespace unichain
