#pragma once

#include <cstddef>

/// Compiles a function for each width of vector instructions, and picks one when the program
/// starts. Each lane does the same operations at any width, so all processors give the same bits.
#if defined(__x86_64__) && !defined(__clang__)
#define UNICHAIN_ANY_WIDTH __attribute__((target_clones("avx2", "default"), flatten))
#else
#define UNICHAIN_ANY_WIDTH
#endif

namespace unichain {

inline constexpr std::size_t kLaneCount = 4;

/// Doubles side by side, at any address. They are passed by reference, since the widths differ in
/// how they pass a value.
using Lanes [[gnu::vector_size(kLaneCount * sizeof(double)), gnu::aligned(8), gnu::may_alias]] =
    double;

[[gnu::always_inline]] inline Lanes& lanes_at(double* values) {
  return *reinterpret_cast<Lanes*>(values);
}
[[gnu::always_inline]] inline const Lanes& lanes_at(const double* values) {
  return *reinterpret_cast<const Lanes*>(values);
}

constexpr std::size_t whole_lanes(std::size_t count) {
  return (count + kLaneCount - 1) / kLaneCount * kLaneCount;
}

/// `count` is a positive number of whole lanes.
[[gnu::always_inline]] inline double lane_dot(const double* left, const double* right,
                                              std::size_t count) {
  // Adding the products in pairs halves the additions that wait on one another.
  const std::size_t lead = count % (2 * kLaneCount) == 0 ? 2 * kLaneCount : kLaneCount;
  Lanes sums = lanes_at(left) * lanes_at(right);
  if (lead > kLaneCount) sums += lanes_at(left + kLaneCount) * lanes_at(right + kLaneCount);
  for (std::size_t i = lead; i < count; i += 2 * kLaneCount) {
    sums += lanes_at(left + i) * lanes_at(right + i) +
            lanes_at(left + i + kLaneCount) * lanes_at(right + i + kLaneCount);
  }
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

[[gnu::always_inline]] inline void add_multiple(double* to, double factor, const double* from,
                                                std::size_t count) {
  std::size_t i = 0;
  for (; i + kLaneCount <= count; i += kLaneCount) lanes_at(to + i) += factor * lanes_at(from + i);
  for (; i < count; ++i) to[i] += factor * from[i];
}

}  // namespace unichain
