#pragma once

#include <vector>

#include "unichain/support/errors.hpp"

namespace unichain {

/// What an index of a quantity runs over.
enum class Axis {
  state,
  /// The available pairs of a state and an action, in the model's order.
  choice,
  parameter,
  feature,
  /// η, and then each feature.
  critic,
  /// The vectors of a basis.
  basis,
  constraint,
};

/// No axis for a number, one for a vector, and two for a matrix.
using Shape = std::vector<Axis>;

/// The quantity is infinite, or has no meaning, on this model and policy.
class UndefinedError : public NumericalError {
 public:
  using NumericalError::NumericalError;
};

class InfiniteError : public UndefinedError {
 public:
  using UndefinedError::UndefinedError;
};

}  // namespace unichain
