#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace unichain {

/// The independent streams that one seed gives. The numbers fix every stored result: append only.
enum class Stream : std::uint64_t {
  simulator = 1,
  learner = 2,
  initialisation = 3,
  model = 4,
  features = 5,
  resampling = 6,
  search = 7,
  levels = 8,
};

/// The xoshiro256++ generator of Blackman and Vigna, with sampling routines of our own, since the
/// standard distributions differ between libraries.
class Random {
 public:
  Random(std::uint64_t seed, Stream stream);

  std::uint64_t bits() {
    const std::uint64_t result = std::rotl(state_[0] + state_[3], 23) + state_[0];
    const std::uint64_t shifted = state_[1] << 17;
    state_[2] ^= state_[0];
    state_[3] ^= state_[1];
    state_[1] ^= state_[2];
    state_[0] ^= state_[3];
    state_[2] ^= shifted;
    state_[3] = std::rotl(state_[3], 45);
    return result;
  }

  /// In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  bool chance(double probability) { return uniform() < probability; }
  /// Uniform on 0, …, count − 1.
  std::size_t below(std::size_t count);
  /// An index drawn in proportion to its weight, in linear time.
  std::size_t pick(std::span<const double> weights);
  /// `count` distinct values below `limit`, in the order drawn; quadratic in `count`.
  std::vector<std::size_t> distinct(std::size_t count, std::size_t limit);
  /// With the same bits on every processor.
  double normal();
  /// Gamma with scale 1.
  double gamma(double shape);

 private:
  std::array<std::uint64_t, 4> state_{};
};

}  // namespace unichain
