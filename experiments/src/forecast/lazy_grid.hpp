#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "unichain/support/errors.hpp"

namespace unichain {

/// A function of a few coordinates, computed at the nodes of a grid as they are first needed, and
/// linear on the simplices of Kuhn's triangulation between them.
class LazyGrid {
 public:
  static constexpr std::size_t kMostDimensions = 6;
  using Function = std::function<std::vector<double>(std::span<const double> point)>;

  LazyGrid(std::vector<double> spacing, Function function)
      : spacing_(std::move(spacing)), function_(std::move(function)) {}

  /// Uses every `stride`-th node of each axis.
  void interpolate(std::span<const double> point, int stride, std::vector<double>& out) {
    const std::size_t size = spacing_.size();
    Index index{};
    std::array<double, kMostDimensions> fraction{};
    std::array<std::size_t, kMostDimensions> order{};
    for (std::size_t i = 0; i < size; ++i) {
      const double position = point[i] / (spacing_[i] * stride);
      const double below = std::floor(position);
      index[i] = static_cast<int>(below) * stride;
      fraction[i] = position - below;
      std::size_t place = i;
      for (; place > 0 && fraction[order[place - 1]] < fraction[i]; --place)
        order[place] = order[place - 1];
      order[place] = i;
    }
    std::ranges::fill(out, 0);
    double rest = 1;
    for (std::size_t corner = 0; corner <= size; ++corner) {
      const double next = corner < size ? fraction[order[corner]] : 0;
      // A point on a face of the box must not ask for a node outside it.
      if (rest - next > kNegligibleWeight) {
        Recent& recent = recent_[corner];
        if (recent.values == nullptr || !is_same(recent.index, index))
          recent = {index, &node(index)};
        const std::vector<double>& values = *recent.values;
        if (out.size() != values.size()) out.resize(values.size());
        for (std::size_t k = 0; k < values.size(); ++k) out[k] += (rest - next) * values[k];
        rest = next;
      }
      if (corner < size) index[order[corner]] += stride;
    }
  }

 private:
  using Index = std::array<int, kMostDimensions>;
  struct IndexHash {
    std::size_t operator()(const Index& index) const noexcept {
      std::size_t hash = 0;
      for (const int entry : index) hash = hash * 1031 + static_cast<std::size_t>(entry);
      return hash;
    }
  };
  struct Recent {
    Index index{};
    const std::vector<double>* values = nullptr;
  };
  static constexpr double kNegligibleWeight = 1e-13;

  /// Entry by entry: the array's own comparison calls memcmp, which stalls on entries just written.
  bool is_same(const Index& one, const Index& other) const {
    for (std::size_t i = 0; i < spacing_.size(); ++i) {
      if (one[i] != other[i]) return false;
    }
    return true;
  }

  const std::vector<double>& node(const Index& index) {
    if (const auto known = nodes_.find(index); known != nodes_.end()) return known->second;
    std::vector<double> point = spacing_;
    for (std::size_t i = 0; i < point.size(); ++i) point[i] *= index[i];
    return nodes_.emplace(index, function_(point)).first->second;
  }

  std::vector<double> spacing_;
  Function function_;
  std::unordered_map<Index, std::vector<double>, IndexHash> nodes_;
  /// The corners of the last simplex, which the next point mostly shares.
  std::array<Recent, kMostDimensions + 1> recent_;
};

}  // namespace unichain
