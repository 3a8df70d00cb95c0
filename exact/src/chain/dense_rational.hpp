#pragma once

#include <memory>
#include <vector>

#include "chain/sparse_chain.hpp"

namespace unichain {

/// The systems of an Elimination in rationals, for a chain that fills in. Elimination would take a
/// gcd of long numbers at every step, and FLINT's p-adic lifting takes one for each unknown.
class DenseRationalSystem {
 public:
  /// `position` numbers the states that are not roots from 0, and is kNone at the roots.
  DenseRationalSystem(const SparseChain<Rational>& chain, std::vector<std::uint32_t> position,
                      std::size_t size);

  std::vector<Rational> solve(const std::vector<Rational>& b) const;
  std::vector<Rational> solve_left(const std::vector<Rational>& b) const;
  std::vector<Rational> inverse_diagonal() const;

 private:
  class Entries;

  std::vector<Rational> solve_with(Entries& matrix, const std::vector<Rational>& b) const;

  std::vector<std::uint32_t> position_;
  std::size_t size_;
  /// I − P with each row scaled to whole numbers, its transpose, and those scales by state.
  std::shared_ptr<Entries> rows_;
  std::shared_ptr<Entries> columns_;
  std::vector<Rational> scales_;
};

}  // namespace unichain
