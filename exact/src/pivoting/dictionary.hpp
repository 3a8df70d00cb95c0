#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "unichain/support/control.hpp"

namespace unichain {

/// A dense linear program in doubles, as the simplex method holds it: the objective and each basic
/// variable is a constant plus multiples of the other variables. All variables are at least 0. It
/// only makes guesses, which the caller must certify.
class Dictionary {
 public:
  /// The columns are the variables from 0, and the rows are those after them.
  Dictionary(std::size_t rows, std::size_t columns);

  /// These are for filling it in, before any pivot.
  std::span<double> row(std::size_t index) { return {&entries_[index * stride_], columns_}; }
  double& constant(std::size_t index) { return entries_[index * stride_ + columns_]; }

  /// Makes the column's variable basic in the row.
  void pivot(std::size_t row, std::size_t column);
  /// Raises the variable of the row `objective`, by steepest edges, until it reaches `enough`. All
  /// others but that of `free_row` must stay at 0 or above. It is false when rounding is in the
  /// way.
  bool maximise(std::size_t objective, std::size_t free_row, double enough, const Control& control);

  /// By variable.
  std::vector<double> values() const;
  /// By variable: what the objective loses for each unit of it.
  std::vector<double> prices(std::size_t objective) const;

 private:
  double at(std::size_t row, std::size_t column) const { return entries_[row * stride_ + column]; }
  std::size_t leaving_row(std::size_t column, std::size_t free_row) const;

  std::size_t rows_;
  std::size_t columns_;
  std::size_t stride_;
  std::vector<double> entries_;
  /// The sum of the squares of each column.
  std::vector<double> squares_;
  std::vector<std::size_t> basic_;
  std::vector<std::size_t> others_;
};

}  // namespace unichain
