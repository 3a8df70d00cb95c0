#include "unichain/exact/eigenspaces.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "chain/graph.hpp"
#include "unichain/exact/matrix.hpp"
#include "unichain/support/errors.hpp"

namespace unichain {
namespace {

/// Columns that the vectors link, with the vectors that use them.
struct GramBlock {
  std::vector<std::uint32_t> columns;
  std::vector<std::size_t> vectors;
};

std::vector<GramBlock> gram_blocks(const SparseRows& vectors) {
  const Partition linked =
      strong_components(graph_from_pairs(vectors.columns(), [&](const auto& emit) {
        for (std::size_t i = 0; i < vectors.rows(); ++i) {
          const std::span<const SparseEntry> row = vectors[i];
          for (std::size_t j = 0; j < row.size(); ++j)
            emit(row[j].column, row[(j + 1) % row.size()].column);
        }
      }));
  std::vector<GramBlock> blocks(linked.count);
  for (std::uint32_t column = 0; column < vectors.columns(); ++column)
    blocks[linked.of[column]].columns.push_back(column);
  for (std::size_t i = 0; i < vectors.rows(); ++i) {
    if (!vectors[i].empty()) blocks[linked.of[vectors[i][0].column]].vectors.push_back(i);
  }
  return blocks;
}

/// Σ x xᵀ over the block's vectors, each first multiplied by factor(its index).
template <class Factor>
Matrix block_gram(const GramBlock& block, const SparseRows& vectors,
                  const std::vector<std::size_t>& local, const Factor& factor) {
  Matrix gram(block.columns.size(), block.columns.size());
  for (const std::size_t i : block.vectors) {
    const double scale = factor(i);
    for (const SparseEntry& a : vectors[i]) {
      for (const SparseEntry& b : vectors[i])
        gram(local[a.column], local[b.column]) += (scale * a.value) * (scale * b.value);
    }
  }
  return gram;
}

void append_block_row(const GramBlock& block, std::span<const double> values, SparseRows& rows) {
  for (std::size_t j = 0; j < values.size(); ++j) rows.add(block.columns[j], values[j]);
  rows.end_row();
}

void add_block_spaces(const GramBlock& block, const SparseRows& vectors,
                      std::span<const double> weights, const std::vector<std::size_t>& local,
                      Eigenspaces& spaces) {
  const SymmetricEigen shape =
      symmetric_eigen(block_gram(block, vectors, local, [&](std::size_t i) {
        double largest = 0;
        for (const SparseEntry& entry : vectors[i])
          largest = std::max(largest, std::abs(entry.value));
        return largest > 1e-300 ? 1 / largest : 0;
      }));
  const std::size_t size = block.columns.size();
  const std::size_t nullity =
      std::ranges::upper_bound(shape.values, 1e-12 * shape.values.back()) - shape.values.begin();
  for (std::size_t i = 0; i < nullity; ++i)
    append_block_row(block, shape.vectors.row(i), spaces.kernel);
  if (nullity == size) return;

  Matrix basis(size - nullity, size);
  std::copy_n(shape.vectors.row(nullity).data(), basis.values().size(), basis.values().begin());
  const Matrix gram =
      block_gram(block, vectors, local, [&](std::size_t i) { return std::sqrt(weights[i]); });
  const SymmetricEigen restricted = symmetric_eigen(basis * gram * basis.transposed());
  const Matrix eigenvectors = restricted.vectors * basis;
  for (std::size_t i = 0; i < basis.rows(); ++i)
    append_block_row(block, eigenvectors.row(i), spaces.range);
  spaces.eigenvalues.insert(spaces.eigenvalues.end(), restricted.values.begin(),
                            restricted.values.end());
  const double condition =
      restricted.values[0] > 1e-300 ? restricted.values.back() / restricted.values[0] : 1e300;
  spaces.relative_error = std::max(spaces.relative_error, 1e-15 * std::sqrt(size) * condition);
}

template <class Factor>
std::vector<double> through_range(const SparseRows& range, std::span<const double> x,
                                  const Factor& factor) {
  std::vector<double> result(x.size());
  for (std::size_t i = 0; i < range.rows(); ++i) {
    const double coefficient = dot(range[i], x) * factor(i);
    for (const SparseEntry& entry : range[i]) result[entry.column] += coefficient * entry.value;
  }
  return result;
}

}  // namespace

std::optional<double> Eigenspaces::smallest_positive() const {
  return eigenvalues.empty() ? std::nullopt : std::optional(std::ranges::min(eigenvalues));
}

std::vector<double> Eigenspaces::pseudo_solve(std::span<const double> b) const {
  return through_range(range, b, [&](std::size_t i) { return 1 / eigenvalues[i]; });
}

std::vector<double> Eigenspaces::project(std::span<const double> x) const {
  return through_range(range, x, [](std::size_t) { return 1.0; });
}

void Eigenspaces::require_resolved(std::string_view matrix) const {
  if (relative_error <= 1e-6) return;
  throw NumericalError(fmt::format(
      "the positive eigenvalues of {} span too many decades to be resolved in double precision",
      matrix));
}

Eigenspaces gram_eigenspaces(const SparseRows& vectors, std::span<const double> weights,
                             const Budget& budget) {
  const std::vector<GramBlock> blocks = gram_blocks(vectors);
  std::vector<std::size_t> local(vectors.columns());
  double operations = 0;
  double bytes = 0;
  for (const GramBlock& block : blocks) {
    const auto size = static_cast<double>(block.columns.size());
    operations += 20 * size * size * size;
    bytes += 80 * size * size;
    for (const std::size_t i : block.vectors) operations += 4 * std::pow(vectors[i].size(), 2);
    for (std::size_t j = 0; j < block.columns.size(); ++j) local[block.columns[j]] = j;
  }
  budget.require("a dense eigenvalue problem", operations, bytes);
  Eigenspaces spaces{.range = SparseRows(vectors.columns()),
                     .kernel = SparseRows(vectors.columns())};
  for (const GramBlock& block : blocks) add_block_spaces(block, vectors, weights, local, spaces);
  return spaces;
}

}  // namespace unichain
