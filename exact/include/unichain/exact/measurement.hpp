#pragma once

#include <optional>
#include <string>
#include <vector>

#include "unichain/claim_checker/shape.hpp"
#include "unichain/exact/matrix.hpp"

namespace unichain {

/// The value of a quantity.
struct Measurement {
  /// A number or a vector is one row. A number that is undefined has none.
  Matrix values;
  /// A bound on the rounding error of each entry; none when no bound is known or affordable.
  std::optional<double> error;
  /// The entries as reduced fractions, row by row, when they were asked for and can be had.
  std::vector<std::string> exact;
};

struct MeasuredQuantity {
  std::string name;
  Shape shape;
  bool of_signal = false;
  /// One for each signal, or else just one.
  std::vector<Measurement> measurements;
};

}  // namespace unichain
