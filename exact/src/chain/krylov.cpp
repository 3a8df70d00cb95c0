#include "chain/krylov.hpp"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <utility>

#include <Eigen/Core>

namespace unichain {
namespace {

using KrylovVector = Eigen::VectorXd;

Eigen::Map<const KrylovVector> as_vector(std::span<const double> values) {
  return {values.data(), static_cast<Eigen::Index>(values.size())};
}

/// Lowers the residual `r` by the factor `reduction`, as far as its own recurrence can tell.
template <class Apply>
KrylovVector bicgstab_run(Apply& apply, KrylovVector r, double reduction, Effort& effort) {
  // Sleijpen and van der Vorst's floor on the angle, without which a cyclic chain stagnates.
  constexpr double kLeastCosine = 0.7;
  constexpr double kDivergence = 1e16;
  const KrylovVector shadow = r;
  KrylovVector x = KrylovVector::Zero(r.size());
  KrylovVector p = r;
  KrylovVector v(r.size());
  KrylovVector t(r.size());
  const double first = r.squaredNorm();
  const double target = reduction * reduction * first;
  for (double rho = first; !effort.is_exhausted();) {
    apply(p, v, effort);
    const double alpha = rho / shadow.dot(v);
    if (!std::isfinite(alpha)) break;
    r -= alpha * v;
    const double half_way = r.squaredNorm();
    if (half_way <= target) return x + alpha * p;
    apply(r, t, effort);
    const double along = t.dot(r);
    const double length = t.squaredNorm();
    const double least = kLeastCosine * std::sqrt(half_way / length);
    const double omega = std::copysign(std::max(std::abs(along) / length, least), along);
    if (!std::isfinite(omega) || omega == 0) break;
    x += alpha * p + omega * r;
    r -= omega * t;
    const double previous = std::exchange(rho, shadow.dot(r));
    const double left = r.squaredNorm();
    if (left <= target || left > kDivergence * first || rho == 0) break;
    p = r + (rho / previous * alpha / omega) * (p - omega * v);
  }
  return x;
}

struct Residual {
  double norm = 0;
  /// The norm that rounding the solution alone would leave.
  double rounding = 0;
};

/// Iterative refinement. correct(reduction) improves the solution, and gives its true residual.
template <class Correct>
std::optional<double> refine(Residual residual, const Correct& correct, double accuracy,
                             const Effort& effort) {
  constexpr double kMostReduction = 1e-12;
  constexpr int kMostStalls = 3;
  double best = DBL_MAX;
  for (int stalls = 0;;) {
    const double target = std::max(accuracy, 2 * residual.rounding);
    if (!std::isfinite(residual.norm)) return std::nullopt;
    const bool has_stalled = residual.norm > best / 2;
    if (residual.norm <= (has_stalled ? kStalledTargets * target : target))
      return residual.norm + residual.rounding;
    if (effort.is_exhausted() || (has_stalled && ++stalls == kMostStalls)) return std::nullopt;
    best = std::min(best, residual.norm);
    residual = correct(std::max(kMostReduction, target / residual.norm / 4));
  }
}

}  // namespace

/// With the rows of I − P over their pivots as δ − L − U, this is (I − L)⁻¹ (δ − L − U) (I − U)⁻¹
/// or its transpose, which by Eisenstat's identity costs one pass. On a closed component the matrix
/// gains a multiple of the mean, to make it regular.
template <bool IsLeft>
class KrylovSystem::Operator {
 public:
  explicit Operator(const KrylovSystem& system)
      : system_(system),
        diagonal_(as_vector(system.leaving_).cwiseQuotient(as_vector(system.pivots_)).array() - 2),
        forward_(diagonal_.size()) {
    if (!system.is_closed_) return;
    border_ = KrylovVector::Ones(diagonal_.size());
    if (!IsLeft) border_ = border_.cwiseQuotient(as_vector(system.pivots_));
    // This scale puts the new eigenvalue near 1.
    forward_ = border_;
    substitute_forward(forward_);
    substitute_back(forward_);
    border_scale_ = 1 / forward_.mean();
  }

  double border_scale() const { return border_scale_; }

  /// An approximate solution for the right side `r`.
  KrylovVector correction(KrylovVector r, double reduction, Effort& effort) {
    // Squares must stay in range.
    const double unit = r.lpNorm<Eigen::Infinity>();
    r /= unit;
    substitute_forward(r);
    KrylovVector x = bicgstab_run(*this, std::move(r), reduction, effort);
    substitute_back(x);
    effort.spent += 2 * pass();
    return unit * x;
  }

  void operator()(const KrylovVector& v, KrylovVector& out, Effort& effort) {
    substitute_back(out = v);
    forward_ = v + diagonal_.cwiseProduct(out);
    if (system_.is_closed_) forward_ += (border_scale_ * out.mean()) * border_;
    substitute_forward(forward_);
    out += forward_;
    effort.spent += pass();
  }

 private:
  double pass() const {
    return entries_of_pass(system_.pivots_.size(), system_.lower_.size() + system_.upper_.size());
  }

  static void substitute(const Entry& entry, double* x) {
    x[IsLeft ? entry.column : entry.row] += entry.value * x[IsLeft ? entry.row : entry.column];
  }
  void substitute_forward(KrylovVector& vector) const {
    double* x = vector.data();
    for (const Entry& entry : IsLeft ? system_.upper_ : system_.lower_) substitute(entry, x);
  }
  void substitute_back(KrylovVector& vector) const {
    double* x = vector.data();
    const std::vector<Entry>& entries = IsLeft ? system_.lower_ : system_.upper_;
    for (std::size_t i = entries.size(); i-- > 0;) substitute(entries[i], x);
  }

  const KrylovSystem& system_;
  /// δ − 2.
  KrylovVector diagonal_;
  KrylovVector forward_;
  KrylovVector border_;
  double border_scale_ = 0;
};

KrylovSystem::KrylovSystem(const SparseChain<double>& inner, std::vector<double> exits,
                           double kept_fill)
    : exits_(std::move(exits)), leaving_(exits_), pivots_(exits_.size()) {
  std::size_t earlier = 0;
  for (std::size_t i = 0; i < inner.size(); ++i)
    earlier += std::ranges::count_if(inner.graph[i], [&](std::uint32_t j) { return j < i; });
  lower_.resize(earlier);
  upper_.resize(inner.probabilities.size() - earlier);
  std::array<Entry*, 2> ends{upper_.data(), lower_.data()};
  // For each state, the share of its pivot that goes on to later states.
  std::vector<double> onward(inner.size());
  for (std::uint32_t i = 0; i < inner.size(); ++i) {
    is_closed_ = is_closed_ && exits_[i] == 0;
    double fill = 0;
    for (const std::size_t edge : inner.graph.edges(i)) {
      leaving_[i] += inner.probabilities[edge];
      fill += inner.probabilities[edge] * onward[inner.graph.targets[edge]];
    }
    pivots_[i] = leaving_[i] - kept_fill * fill;
    std::array<double, 2> sums{};
    for (const std::size_t edge : inner.graph.edges(i)) {
      const Entry entry{i, inner.graph.targets[edge], inner.probabilities[edge] / pivots_[i]};
      const auto side = static_cast<std::size_t>(entry.column < i);
      *ends[side]++ = entry;
      sums[side] += entry.value;
    }
    onward[i] = sums[0];
  }
}

std::optional<double> KrylovSystem::solve(std::span<const double> b, std::vector<double>& x,
                                          double& gain, double accuracy, Effort& effort) const {
  const Eigen::Map<const KrylovVector> pivots = as_vector(pivots_);
  Eigen::Map<KrylovVector> unknowns(x.data(), pivots.size());
  KrylovVector r(pivots.size());
  KrylovVector sizes(pivots.size());
  const auto measure = [&] {
    r.setZero();
    sizes.setZero();
    for (const std::vector<Entry>* entries : {&lower_, &upper_}) {
      for (const Entry& entry : *entries) {
        const double term = entry.value * (x[entry.column] - x[entry.row]);
        r[entry.row] += term;
        sizes[entry.row] += std::abs(term);
      }
    }
    r = (as_vector(b).array() - gain) +
        (pivots.cwiseProduct(r) - as_vector(exits_).cwiseProduct(unknowns)).array();
    const double size = (as_vector(b).cwiseAbs() + pivots.cwiseProduct(sizes) +
                         as_vector(leaving_).cwiseProduct(unknowns.cwiseAbs()))
                            .maxCoeff();
    return Residual{r.allFinite() ? r.lpNorm<Eigen::Infinity>() : INFINITY,
                    DBL_EPSILON * (size + std::abs(gain))};
  };
  // A guess from values of another order would only add its rounding.
  constexpr double kWorstGuess = 1e3;
  constexpr double kWorstRounding = 1e-9;
  const double largest = as_vector(b).lpNorm<Eigen::Infinity>();
  Residual first = measure();
  if (!(first.norm <= kWorstGuess * largest && first.rounding <= kWorstRounding * largest)) {
    unknowns.setZero();
    gain = 0;
    first = measure();
  }
  std::optional<Operator<false>> apply;
  const auto correct = [&](double reduction) {
    if (!apply) apply.emplace(*this);
    const KrylovVector step = apply->correction(r.cwiseQuotient(pivots), reduction, effort);
    const double mean = is_closed_ ? step.mean() : 0;
    gain += apply->border_scale() * mean;
    unknowns.array() += step.array() - mean;
    return measure();
  };
  return refine(first, correct, accuracy, effort);
}

std::optional<double> KrylovSystem::solve_left(std::span<const double> b, std::vector<double>& x,
                                               Effort& effort) const {
  const Eigen::Map<const KrylovVector> pivots = as_vector(pivots_);
  Eigen::Map<KrylovVector> unknowns(x.data(), pivots.size());
  KrylovVector r(pivots.size());
  const auto measure = [&] {
    unknowns = unknowns.cwiseMax(0);
    if (is_closed_) {
      if (!(unknowns.sum() > 0 && unknowns.allFinite())) unknowns.setOnes();
      unknowns /= unknowns.sum();
    }
    r = as_vector(b);
    for (const std::vector<Entry>* entries : {&lower_, &upper_}) {
      for (const Entry& entry : *entries)
        r[entry.column] += entry.value * pivots_[entry.row] * x[entry.row];
    }
    const double inflow = r.sum();
    r -= as_vector(leaving_).cwiseProduct(unknowns);
    return Residual{r.lpNorm<1>(), DBL_EPSILON * inflow};
  };
  Operator<true> apply(*this);
  const auto correct = [&](double reduction) {
    unknowns += apply.correction(r, reduction, effort).cwiseQuotient(pivots);
    return measure();
  };
  return refine(measure(), correct, 0, effort);
}

}  // namespace unichain
