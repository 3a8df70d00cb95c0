#include "unichain/support/random.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "unichain/support/portable_math.hpp"

namespace unichain {
namespace {

std::uint64_t split_mix(std::uint64_t& state) {
  std::uint64_t z = state += 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

}  // namespace

Random::Random(std::uint64_t seed, Stream stream) {
  std::uint64_t mixer = split_mix(seed) ^ static_cast<std::uint64_t>(stream);
  mixer = split_mix(mixer);
  for (std::uint64_t& word : state_) word = split_mix(mixer);
}

std::size_t Random::below(std::size_t count) {
  __extension__ using Product = unsigned __int128;
  return static_cast<std::size_t>(static_cast<Product>(bits()) * count >> 64);
}

std::size_t Random::pick(std::span<const double> weights) {
  double rest = uniform() * std::accumulate(weights.begin(), weights.end(), 0.0);
  std::size_t picked = 0;
  for (std::size_t i = 0; i < weights.size() && rest >= 0; ++i) {
    if (weights[i] > 0) picked = i;
    rest -= weights[i];
  }
  return picked;
}

std::vector<std::size_t> Random::distinct(std::size_t count, std::size_t limit) {
  std::vector<std::size_t> drawn;
  while (drawn.size() < std::min(count, limit)) {
    const std::size_t value = below(limit);
    if (std::ranges::find(drawn, value) == drawn.end()) drawn.push_back(value);
  }
  return drawn;
}

double Random::normal() {
  const double radius = std::sqrt(-2 * portable::log(1 - uniform()));
  return radius * portable::cos_pi(2 * uniform());
}

// The rejection method of Marsaglia and Tsang, with their boost for shapes below 1.
double Random::gamma(double shape) {
  if (shape < 1) {
    const double boost = std::pow(1 - uniform(), 1 / shape);
    return boost * gamma(shape + 1);
  }
  const double d = shape - 1.0 / 3;
  while (true) {
    const double x = normal();
    const double root = 1 + x / std::sqrt(9 * d);
    const double v = root * root * root;
    if (v > 0 && std::log(1 - uniform()) < x * x / 2 + d - d * v + d * std::log(v)) return d * v;
  }
}

}  // namespace unichain
