#include "quantities/laplacian.hpp"

#include <algorithm>
#include <cstddef>
#include <numeric>

#ifdef UNICHAIN_HAS_SPECTRA
#include <Spectra/SymEigsSolver.h>
#endif

#include "chain/elimination.hpp"
#include "unichain/exact/matrix.hpp"
#include "unichain/support/errors.hpp"

namespace unichain {
namespace {

/// The pseudo-inverse, times a factor that keeps Lanczos's squares within range.
class LaplacianInverse {
 public:
  using Scalar = double;

  LaplacianInverse(const SparseChain<double>& weights, std::uint32_t ground, const Budget& budget)
      : size_(weights.size()),
        factors_(weights, {ground}, budget),
        scale_(1 / std::ranges::max(factors_.solve(std::vector<double>(size_, 1)))) {}

  std::ptrdiff_t rows() const { return static_cast<std::ptrdiff_t>(size_); }
  std::ptrdiff_t cols() const { return rows(); }
  double scale() const { return scale_; }

  std::vector<double> apply(std::vector<double> x) const {
    for (double& entry : x) entry *= scale_;
    return centred(factors_.solve(centred(std::move(x))));
  }
  void perform_op(const double* x, double* y) const { std::ranges::copy(apply({x, x + size_}), y); }

 private:
  static std::vector<double> centred(std::vector<double> x) {
    const double mean = std::accumulate(x.begin(), x.end(), 0.0) / static_cast<double>(x.size());
    for (double& entry : x) entry -= mean;
    return x;
  }

  std::size_t size_;
  Elimination<double> factors_;
  double scale_;
};

#ifdef UNICHAIN_HAS_SPECTRA
double largest_by_lanczos(LaplacianInverse& inverse) try {
  Spectra::SymEigsSolver<LaplacianInverse> solver(inverse, 1, 20);
  solver.init();
  solver.compute(Spectra::SortRule::LargestAlge, 500, 1e-11);
  if (solver.info() != Spectra::CompInfo::Successful)
    throw NumericalError("Spectra did not converge to the critic's eigenvalue");
  const double value = solver.eigenvalues()[0];
  const Eigen::MatrixXd found = solver.eigenvectors();
  const std::vector<double> vector(found.data(), found.data() + found.size());
  if (!(norm(plus(inverse.apply(vector), -value, vector)) <= 1e-8 * value)) {
    throw NumericalError("the critic's eigenvalue from Spectra has too large a residual");
  }
  return value;
} catch (const std::logic_error& error) {
  throw NumericalError(std::string("Spectra failed: ") + error.what());
}
#endif

double largest_densely(const LaplacianInverse& inverse, std::size_t size, const Budget& budget) {
  const auto n = static_cast<double>(size);
  budget.require("the critic's eigenvalue, without Spectra,", 10 * n * n * n, 24 * n * n);
  Matrix matrix(size, size);
  for (std::size_t i = 0; i < size; ++i) {
    std::vector<double> unit(size);
    unit[i] = 1;
    inverse.perform_op(unit.data(), &matrix(i, 0));
  }
  return symmetric_eigen(matrix).values.back();
}

}  // namespace

double smallest_laplacian_eigenvalue(const SparseChain<double>& weights, std::uint32_t ground,
                                     const Budget& budget) {
  LaplacianInverse inverse(weights, ground, budget);
  if (!(inverse.scale() > 1e-290))
    throw NumericalError("the critic's eigenvalue is positive but below 1e-290");
#ifdef UNICHAIN_HAS_SPECTRA
  constexpr std::size_t kLargestDense = 40;
  if (weights.size() > kLargestDense) return inverse.scale() / largest_by_lanczos(inverse);
#endif
  return inverse.scale() / largest_densely(inverse, weights.size(), budget);
}

}  // namespace unichain
