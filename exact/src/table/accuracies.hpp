#pragma once

#include <algorithm>
#include <cmath>

#include "solve/tolerances.hpp"
#include "unichain/exact/quantities.hpp"

/// The error bounds that entries of the table share. docs/quantities.md defines their symbols.
namespace unichain::accuracy {

using X = const Evaluation&;
using In = const Query<double>&;

/// Eigenspaces::require_resolved() refuses whatever is worse.
inline constexpr double kResolved = 1e-6;
inline constexpr double kSpectralError = 1e-9;

/// u: the relative error of a mass or a time, with room for a sum over the states.
inline double unit(X x) { return 1e-13 + 0x1p-52 * static_cast<double>(x.model().state_count()); }

inline double signal_size(X x, std::size_t g) { return largest_magnitude(x.signal(g).values); }

inline double deviation_error(X x) {
  if (x.structure().classes.size() > 1) throw NumericalError("C needs one recurrent class");
  return unit(x) * (1 + x.c());
}

inline double value_error(X x, std::size_t g) { return deviation_error(x) * signal_size(x, g); }

inline double feature_length(X x) {
  double longest = 0;
  for (std::size_t state = 0; state < x.features().rows(); ++state)
    longest = std::max(longest, sparse_distance(x.features()[state], {}));
  return longest;
}

/// In length, and so in each entry.
inline double natural_gradient_error(X x, std::size_t g) {
  // F⁺E[eψ] is the least-squares fit of e, so it is no longer than max|e| / √μ. The rounding of
  // the sum E[Aψ] itself has no such form, and is divided by μ.
  const double mu = x.fisher().smallest_positive().value_or(1);
  const double summing = unit(x) * largest_magnitude(x.values(g).advantage) * x.g1();
  return value_error(x, g) / std::sqrt(mu) + summing / mu +
         (unit(x) + x.fisher().relative_error) * norm(x.natural_gradient(g));
}

/// Of half a mean square, whose residuals may each be off by `shift`.
inline double half_square_error(double half_square, double shift) {
  return std::sqrt(2 * half_square) * shift + shift * shift / 2;
}

inline constexpr Accuracy kNoRounding{"0", [](X, In, double) { return 0.0; }};

/// For what is computed without subtraction.
inline constexpr Accuracy kRelative{"u, relative",
                                    [](X x, In, double size) { return unit(x) * size; }, true};

/// For a stationary mean of the signal.
inline constexpr Accuracy kOfAMean{
    "u ‖g‖", [](X x, In in, double) { return unit(x) * signal_size(x, in.signal); }};

/// For a stationary mean of products of scores, or of features.
inline constexpr Accuracy kOfScoreProducts{
    "u G₁²", [](X x, In, double) { return unit(x) * x.g1() * x.g1(); }};

inline constexpr Accuracy kOfFeatureProducts{
    "2u (c_γ + ‖φ‖)(1 + ‖φ‖)(1 + ‖g‖)", [](X x, In in, double) {
      const double length = feature_length(x);
      return 2 * unit(x) * (x.c_gamma() + length) * (1 + length) * (1 + signal_size(x, in.signal));
    }};

inline constexpr Accuracy kOfValues{"e",
                                    [](X x, In in, double) { return value_error(x, in.signal); }};

inline constexpr Accuracy kOfGradient{
    "e G₁", [](X x, In in, double) { return value_error(x, in.signal) * x.g1(); }};

inline constexpr Accuracy kOfValueGradient{
    "e G₁ (1 + C)",
    [](X x, In in, double) { return value_error(x, in.signal) * x.g1() * (1 + x.c()); }};

inline constexpr Accuracy kOfAnEigenvalue{"1e-6, relative",
                                          [](X, In, double size) { return kResolved * size; }};

inline constexpr Accuracy kOfNaturalGradient{
    "From e and μ", [](X x, In in, double) { return natural_gradient_error(x, in.signal); }};

inline constexpr Accuracy kOfFixedPoint{
    "From e and λ", [](X x, In in, double size) {
      const double length = feature_length(x);
      const double residual = unit(x) * length * (signal_size(x, in.signal) + length * size);
      return value_error(x, in.signal) + residual / x.critic().lambda().value_or(1);
    }};

inline constexpr Accuracy kOfEpsilonApp{
    "From e", [](X x, In in, double size) {
      return half_square_error(size, value_error(x, in.signal) +
                                         kResolved * largest_magnitude(x.values(in.signal).value));
    }};

inline constexpr Accuracy kOfEpsilonBias{
    "From e and μ", [](X x, In in, double size) {
      return unit(x) * size +
             half_square_error(
                 size, value_error(x, in.signal) + x.g1() * natural_gradient_error(x, in.signal));
    }};

/// For what can jump when the model changes by its rounding.
inline constexpr Accuracy kUnknown{
    "Not known", [](X, In, double) -> double { throw NumericalError("no bound is known"); }};

inline constexpr Accuracy kOfAProbability{"u", [](X x, In, double) { return unit(x); }};

inline constexpr Accuracy kOfDeviations{"u (1 + C)",
                                        [](X x, In, double) { return deviation_error(x); }};

/// These three are for a quantity of t steps.
inline constexpr Accuracy kOfSteps{
    "u (1 + t), relative",
    [](X x, In in, double size) { return unit(x) * (1 + in.argument[0]) * size; }, true};

inline constexpr Accuracy kOfADistance{
    "u (1 + t)", [](X x, In in, double) { return unit(x) * (1 + in.argument[0]); }};

inline constexpr Accuracy kOfSums{"u ‖g‖ t²", [](X x, In in, double) {
                                    return unit(x) * signal_size(x, in.signal) * in.argument[0] *
                                           in.argument[0];
                                  }};

inline constexpr Accuracy kOfDiscountedValues{"u ‖g‖ / (1 − γ)²", [](X x, In in, double) {
                                                return unit(x) * signal_size(x, in.signal) /
                                                       std::pow(1 - in.argument[0], 2);
                                              }};

inline constexpr Accuracy kOfABackup{"u (‖g‖ + ‖v‖)", [](X x, In in, double) {
                                       return unit(x) *
                                              (signal_size(x, 0) + largest_magnitude(in.argument));
                                     }};

inline constexpr Accuracy kOfMargins{
    "u (‖g‖ + the bound)", [](X x, In, double) {
      double size = 0;
      for (const Constraint& one : x.problem().constraints)
        size = std::max(size, largest_magnitude(one.signal.values) + std::abs(one.bound));
      return unit(x) * size;
    }};

inline constexpr Accuracy kOfAnOptimum{"1e-7 ‖g‖",
                                       [](X x, In, double) { return 1e-7 * signal_size(x, 0); }};

inline constexpr Accuracy kOfASpectrum{"1e-9", [](X, In, double) { return kSpectralError; }};

}  // namespace unichain::accuracy
