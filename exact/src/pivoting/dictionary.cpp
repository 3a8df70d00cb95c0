#include "pivoting/dictionary.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "unichain/support/lanes.hpp"

namespace unichain {
namespace {

/// The entries are of order 1, and these are what their rounding may come to.
constexpr double kLeastGain = 1e-12;
constexpr double kLeastPivot = 1e-9;
constexpr double kInfeasibility = 1e-14;
constexpr std::size_t kPivotsPerVariable = 20;

/// Rows are updated this many at a time, and padded with empty ones.
constexpr std::size_t kRowGroup = 4;

UNICHAIN_ANY_WIDTH void add_multiples(double* rows, std::array<double, kRowGroup> factors,
                                      const double* other, double* squares, std::size_t stride) {
  for (std::size_t j = 0; j < stride; j += kLaneCount) {
    const Lanes term = lanes_at(other + j);
    Lanes square = lanes_at(squares + j);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kRowGroup; ++i) {
      const Lanes sum = lanes_at(rows + i * stride + j) += factors[i] * term;
      square += sum * sum;
    }
    lanes_at(squares + j) = square;
  }
}

}  // namespace

Dictionary::Dictionary(std::size_t rows, std::size_t columns)
    : rows_(rows),
      columns_(columns),
      stride_(whole_lanes(columns + 1)),
      entries_((rows + kRowGroup) * stride_),
      squares_(stride_),
      basic_(rows),
      others_(columns) {
  std::iota(others_.begin(), others_.end(), 0);
  std::iota(basic_.begin(), basic_.end(), columns);
}

void Dictionary::pivot(std::size_t row, std::size_t column) {
  double* solved = &entries_[row * stride_];
  const double scale = -1 / std::exchange(solved[column], -1);
  for (std::size_t j = 0; j < stride_; ++j) solved[j] *= scale;
  std::ranges::fill(squares_, 0);
  for (std::size_t first = 0; first < rows_; first += kRowGroup) {
    std::array<double, kRowGroup> factors{};
    for (std::size_t i = 0; i < kRowGroup; ++i) {
      if (first + i != row) factors[i] = std::exchange(entries_[(first + i) * stride_ + column], 0);
    }
    add_multiples(&entries_[first * stride_], factors, solved, squares_.data(), stride_);
  }
  std::swap(basic_[row], others_[column]);
}

// Harris's rule: of the rows that reach 0 first, give or take rounding, the one that falls fastest.
std::size_t Dictionary::leaving_row(std::size_t column, std::size_t free_row) const {
  const auto room = [&](std::size_t row) { return std::max(at(row, columns_), 0.0); };
  double longest = INFINITY;
  for (std::size_t row = 0; row < rows_; ++row) {
    if (row != free_row && at(row, column) < -kLeastPivot)
      longest = std::min(longest, (room(row) + kInfeasibility) / -at(row, column));
  }
  std::size_t leaving = rows_;
  double fastest = kLeastPivot;
  for (std::size_t row = 0; row < rows_; ++row) {
    const double fall = -at(row, column);
    if (row == free_row || fall <= fastest || room(row) > longest * fall) continue;
    fastest = fall;
    leaving = row;
  }
  return leaving;
}

bool Dictionary::maximise(std::size_t objective, std::size_t free_row, double enough,
                          const Control& control) {
  for (std::size_t left = kPivotsPerVariable * (rows_ + columns_); left > 0; --left) {
    control.throw_if_stopped();
    std::size_t entering = columns_;
    double steepest = 0;
    for (std::size_t column = 0; column < columns_; ++column) {
      const double gain = at(objective, column);
      if (gain <= kLeastGain || gain * gain <= steepest * (1 + squares_[column])) continue;
      steepest = gain * gain / (1 + squares_[column]);
      entering = column;
    }
    if (entering == columns_ || constant(objective) >= enough)
      return std::isfinite(constant(objective));
    const std::size_t leaving = leaving_row(entering, free_row);
    if (leaving == rows_) return false;
    constant(leaving) = std::max(constant(leaving), 0.0);
    pivot(leaving, entering);
  }
  return false;
}

std::vector<double> Dictionary::values() const {
  std::vector<double> values(rows_ + columns_);
  for (std::size_t row = 0; row < rows_; ++row) values[basic_[row]] = at(row, columns_);
  return values;
}

std::vector<double> Dictionary::prices(std::size_t objective) const {
  std::vector<double> prices(rows_ + columns_);
  for (std::size_t column = 0; column < columns_; ++column)
    prices[others_[column]] = std::max(0.0, -at(objective, column));
  return prices;
}

}  // namespace unichain
