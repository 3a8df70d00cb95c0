#include "solve/simplex.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <gmpxx.h>

#include "unichain/support/errors.hpp"

namespace unichain {
namespace {

using Integer = mpz_class;

Rational as_rational(const Integer& whole) { return Rational(whole.get_mpz_t()); }

double log2_of(const Integer& value) {
  long exponent = 0;
  const double mantissa = mpz_get_d_2exp(&exponent, value.get_mpz_t());
  return std::log2(std::abs(mantissa)) + static_cast<double>(exponent);
}

/// Edmonds's integer tableau: every entry is a multiple of 1/`divisor_`, so no fraction is reduced.
/// The columns are the variables, each scaled to integers, then the surpluses, then the right side,
/// then the direction in which all inequalities relax. That last one breaks ties, so the
/// multipliers are those of a relaxation. The last two rows are the reduced costs, and those of
/// phase one.
class Tableau {
 public:
  explicit Tableau(const RationalProgram& program)
      : variables_(program.columns.size()),
        equalities_(program.supplies.size()),
        height_(equalities_ + program.floors.size()),
        right_(variables_ + program.floors.size()),
        rows_(height_ + 2, std::vector<Integer>(right_ + 2)),
        scales_(right_ + 1, Integer(1)),
        basis_(height_, kArtificial) {
    for (std::size_t j = 0; j < variables_; ++j) set_column(j, program.columns[j]);
    std::vector<Rational> sides{0};
    sides.insert(sides.end(), program.supplies.begin(), program.supplies.end());
    sides.insert(sides.end(), program.floors.begin(), program.floors.end());
    set_column(right_, sides);
    for (std::size_t i = equalities_; i < height_; ++i)
      rows_[i][basis_[i] = variables_ + i - equalities_] = rows_[i][right_ + 1] = 1;
  }

  std::optional<RationalOptimum> solve() {
    optimise(height_ + 1);
    if (rows_.back()[right_] != 0) return std::nullopt;
    rows_.pop_back();
    for (std::size_t i = 0; i < equalities_; ++i) {
      if (basis_[i] == kArtificial) expel_artificial(i);
    }
    optimise(height_);

    const Rational unit = 1 / as_rational(divisor_ * scales_[right_]);
    RationalOptimum optimum{as_rational(rows_[height_][right_]) * unit,
                            std::vector<Rational>(variables_)};
    for (std::size_t i = 0; i < height_; ++i) {
      if (basis_[i] < variables_)
        optimum.variables[basis_[i]] = as_rational(rows_[i][right_] * scales_[basis_[i]]) * unit;
    }
    for (std::size_t j = variables_; j < right_; ++j)
      optimum.multipliers.push_back(as_rational(rows_[height_][j]) / as_rational(divisor_));
    return optimum;
  }

 private:
  static constexpr std::size_t kArtificial = std::numeric_limits<std::size_t>::max();

  void set_column(std::size_t j, const std::vector<Rational>& column) {
    mpz_ptr scale = scales_[j].get_mpz_t();
    for (const Rational& entry : column) mpz_lcm(scale, scale, mpq_denref(entry.gmp()));
    for (std::size_t i = 0; i < column.size(); ++i) {
      Integer& entry = rows_[i == 0 ? height_ : i - 1][j];
      mpz_ptr raw = entry.get_mpz_t();
      mpz_divexact(raw, scale, mpq_denref(column[i].gmp()));
      mpz_mul(raw, raw, mpq_numref(column[i].gmp()));
      if (i == 0 || i > equalities_) {
        mpz_neg(raw, raw);
      } else {
        rows_.back()[j] -= entry;
      }
    }
  }

  /// The steepest cost, until pivots stop raising the value; then Bland's rule, which cannot cycle.
  void optimise(std::size_t cost_row) {
    const std::vector<Integer>& costs = rows_[cost_row];
    for (std::size_t stalled = 0;;) {
      std::optional<std::size_t> entering;
      double steepest = 0;
      for (std::size_t j = 0; j < right_ && !(entering && stalled > height_); ++j) {
        if (costs[j] >= 0) continue;
        const double slope = log2_of(costs[j]) - log2_of(scales_[j]);
        if (entering && slope <= steepest) continue;
        entering = j;
        steepest = slope;
      }
      if (!entering) return;
      const std::size_t row = leaving_row(*entering);
      stalled = rows_[row][right_] == 0 && rows_[row][right_ + 1] == 0 ? stalled + 1 : 0;
      pivot(row, *entering);
    }
  }

  std::size_t leaving_row(std::size_t column) const {
    const auto comes_before = [&](std::size_t a, std::size_t b) {
      for (const std::size_t side : {right_, right_ + 1}) {
        const int order = cmp(rows_[a][side] * rows_[b][column], rows_[b][side] * rows_[a][column]);
        if (order != 0) return order < 0;
      }
      // An artificial variable wraps round to come first.
      return basis_[a] + 1 < basis_[b] + 1;
    };
    std::optional<std::size_t> leaving;
    for (std::size_t i = 0; i < height_; ++i) {
      if (rows_[i][column] > 0 && (!leaving || comes_before(i, *leaving))) leaving = i;
    }
    if (!leaving) throw NumericalError("a linear program of the solver is unbounded");
    return *leaving;
  }

  /// Its value is 0, so any entry of its row will do. A row with none repeats the others.
  void expel_artificial(std::size_t row) {
    std::vector<Integer>& entries = rows_[row];
    entries[right_ + 1] = 0;
    for (std::size_t j = 0; j < right_; ++j) {
      if (entries[j] == 0) continue;
      if (entries[j] < 0) {
        for (Integer& entry : entries) entry = -entry;
      }
      return pivot(row, j);
    }
  }

  void pivot(std::size_t row, std::size_t column) {
    const Integer pivot = rows_[row][column];
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (i == row) continue;
      const Integer factor = rows_[i][column];
      for (std::size_t j = 0; j < right_ + 2; ++j) {
        mpz_ptr entry = rows_[i][j].get_mpz_t();
        if (mpz_sgn(entry) == 0 && sgn(rows_[row][j]) == 0) continue;
        mpz_mul(entry, entry, pivot.get_mpz_t());
        mpz_submul(entry, factor.get_mpz_t(), rows_[row][j].get_mpz_t());
        mpz_divexact(entry, entry, divisor_.get_mpz_t());
      }
    }
    divisor_ = pivot;
    basis_[row] = column;
  }

  std::size_t variables_;
  std::size_t equalities_;
  std::size_t height_;
  std::size_t right_;
  std::vector<std::vector<Integer>> rows_;
  std::vector<Integer> scales_;
  std::vector<std::size_t> basis_;
  Integer divisor_ = 1;
};

}  // namespace

std::optional<RationalOptimum> solve_rational_program(const RationalProgram& program) {
  return Tableau(program).solve();
}

}  // namespace unichain
