#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "chain/sparse_chain.hpp"

namespace unichain {

/// A residual that no longer falls is accepted at this many times its target.
inline constexpr double kStalledTargets = 32;

/// Work is counted in entries of a matrix that are read, and a state's vectors cost a few.
inline double entries_of_pass(std::size_t states, std::size_t edges) {
  return static_cast<double>(3 * states + edges);
}

struct Effort {
  double spent = 0;
  double limit = 0;

  bool is_exhausted() const { return spent >= limit; }
};

/// The equations of one strong component, solved by BiCGSTAB with an incomplete elimination as its
/// preconditioner. Vectors follow the order of the states that it was made from.
///
/// A solve improves the `x` that it is given, and returns the true residual once that is within
/// `accuracy` or at the level of rounding. It returns nothing when it stalls or runs out of effort.
class KrylovSystem {
 public:
  /// `inner` holds the component's own edges, and `exits` each state's chance of leaving it. The
  /// order is good when most of the chance leads to later states. The share `kept_fill` of what
  /// elimination would fill in is moved to the pivots. All of it would make the preconditioner
  /// exact on constants, which suits a slow chain, but singular on a closed one.
  KrylovSystem(const SparseChain<double>& inner, std::vector<double> exits, double kept_fill);

  /// (I − P) x = b, with the largest residual. A closed component has (I − P) x + gain = b, and its
  /// true gain lies within that residual of `gain`, whatever the conditioning.
  std::optional<double> solve(std::span<const double> b, std::vector<double>& x, double& gain,
                              double accuracy, Effort& effort) const;

  /// x (I − P) = b, with the sum of the residuals. For a closed component b is 0, and x becomes its
  /// stationary law. A small residual does not bound the error of that law.
  std::optional<double> solve_left(std::span<const double> b, std::vector<double>& x,
                                   Effort& effort) const;

 private:
  /// A flat list of these has no loop over a row, whose end the processor could not predict.
  struct Entry {
    std::uint32_t row = 0;
    std::uint32_t column = 0;
    /// The chance over the row's pivot.
    double value = 0;
  };
  template <bool IsLeft>
  class Operator;

  /// The edges to earlier states and those to later ones, row by row.
  std::vector<Entry> lower_;
  std::vector<Entry> upper_;
  std::vector<double> exits_;
  std::vector<double> leaving_;
  std::vector<double> pivots_;
  bool is_closed_ = true;
};

}  // namespace unichain
