#include "chain/dense_rational.hpp"

#include <utility>

#include "unichain/claim_checker/flint.hpp"

// This must follow the header above.
#include <flint/fmpq_mat.h>

namespace unichain {

class DenseRationalSystem::Entries : public Scoped<fmpq_mat_struct> {
 public:
  Entries(std::size_t rows, std::size_t columns)
      : Scoped(fmpq_mat_init, fmpq_mat_clear, static_cast<slong>(rows),
               static_cast<slong>(columns)) {}

  void set(std::uint32_t row, std::uint32_t column, const Rational& value) {
    fmpq_set_mpq(fmpq_mat_entry(get(), row, column), value.gmp());
  }
  Rational at(std::uint32_t row, std::uint32_t column) {
    return rational_of(fmpq_mat_entry(get(), row, column));
  }
};

DenseRationalSystem::DenseRationalSystem(const SparseChain<Rational>& chain,
                                         std::vector<std::uint32_t> position, std::size_t size)
    : position_(std::move(position)),
      size_(size),
      rows_(std::make_shared<Entries>(size, size)),
      columns_(std::make_shared<Entries>(size, size)),
      scales_(position_.size()) {
  for (std::size_t state = 0; state < position_.size(); ++state) {
    const std::uint32_t row = position_[state];
    if (row == kNone) continue;
    scales_[state] =
        common_denominator(std::span(chain.probabilities)
                               .subspan(chain.graph.starts[state], chain.graph[state].size()));
    for (const std::size_t edge : chain.graph.edges(state)) {
      const Rational weight = chain.probabilities[edge] * scales_[state];
      const std::uint32_t column = position_[chain.graph.targets[edge]];
      rows_->set(row, row, rows_->at(row, row) + weight);
      if (column != kNone) rows_->set(row, column, rows_->at(row, column) - weight);
    }
  }
  fmpq_mat_transpose(columns_->get(), rows_->get());
}

std::vector<Rational> DenseRationalSystem::solve_with(Entries& matrix,
                                                      const std::vector<Rational>& b) const {
  // With one denominator taken out, FLINT does not multiply it into the matrix.
  const Rational scale = common_denominator(b);
  Entries known(size_, 1);
  for (std::size_t state = 0; state < b.size(); ++state) {
    if (position_[state] != kNone) known.set(position_[state], 0, b[state] * scale);
  }
  Entries unknown(size_, 1);
  fmpq_mat_solve_dixon(unknown.get(), matrix.get(), known.get());
  std::vector<Rational> x(b.size());
  for (std::size_t state = 0; state < b.size(); ++state) {
    if (position_[state] != kNone) x[state] = unknown.at(position_[state], 0) / scale;
  }
  return x;
}

std::vector<Rational> DenseRationalSystem::solve(const std::vector<Rational>& b) const {
  std::vector<Rational> scaled = b;
  for (std::size_t state = 0; state < b.size(); ++state) scaled[state] *= scales_[state];
  return solve_with(*rows_, scaled);
}

std::vector<Rational> DenseRationalSystem::solve_left(const std::vector<Rational>& b) const {
  std::vector<Rational> x = solve_with(*columns_, b);
  for (std::size_t state = 0; state < x.size(); ++state) x[state] *= scales_[state];
  return x;
}

std::vector<Rational> DenseRationalSystem::inverse_diagonal() const {
  Entries inverse(size_, size_);
  fmpq_mat_inv(inverse.get(), rows_->get());
  std::vector<Rational> diagonal(position_.size());
  for (std::size_t state = 0; state < position_.size(); ++state) {
    if (position_[state] != kNone)
      diagonal[state] = inverse.at(position_[state], position_[state]) * scales_[state];
  }
  return diagonal;
}

}  // namespace unichain
