#include "features/geometric.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "unichain/support/portable_math.hpp"

namespace unichain {
namespace {

/// Up to this many coordinates are combined jointly; more are taken one by one.
constexpr std::size_t kMostJointAxes = 3;

class GeometricFeatures : public Features {
 public:
  explicit GeometricFeatures(const Space& space) : ranges_(space.coordinates) {
    if (ranges_.empty())
      throw InputError("these features need coordinates, and the simulator has none");
  }

 protected:
  std::size_t axes() const { return ranges_.size(); }
  bool joint() const { return axes() <= kMostJointAxes; }
  double unit(const Observation& state, std::size_t axis) const {
    const Range& range = ranges_[axis];
    if (range.high <= range.low) return 0;
    return std::clamp((state.coordinates[axis] - range.low) / (range.high - range.low), 0.0, 1.0);
  }
  /// base to the power of the number of axes.
  std::size_t per_grid(std::size_t base) const {
    return static_cast<std::size_t>(std::min(1e15, std::round(std::pow(base, axes()))));
  }

 private:
  std::vector<Range> ranges_;
};

class TileCoding final : public GeometricFeatures {
 public:
  TileCoding(const Space& space, std::size_t tiles) : GeometricFeatures(space), tiles_(tiles) {}

  std::size_t dimension() const override { return kTilings * groups() * cells(); }
  std::size_t active() const { return kTilings * groups(); }

  void encode(const StateTable& states, IndexRange rows, SparseRows& out) const override {
    const double value = 1 / std::sqrt(active());
    const std::size_t stride = cells();
    for (const std::size_t row : rows) {
      for (std::size_t tiling = 0; tiling < kTilings; ++tiling) {
        std::size_t cell = 0;
        for (std::size_t axis = 0; axis < axes(); ++axis) {
          // Odd multiples shift the axes differently, which avoids diagonal artefacts.
          const double shift = static_cast<double>(tiling * (2 * axis + 1) % kTilings) / kTilings;
          const auto tile = static_cast<std::size_t>(
              unit(states[row], axis) * static_cast<double>(tiles_) + shift);
          cell = cell * (tiles_ + 1) + tile;
          if (!joint()) out.add((tiling * axes() + axis) * stride + tile, value);
        }
        if (joint()) out.add(tiling * stride + cell, value);
      }
      out.end_row();
    }
  }

 private:
  static constexpr std::size_t kTilings = 4;

  std::size_t groups() const { return joint() ? 1 : axes(); }
  std::size_t cells() const { return joint() ? per_grid(tiles_ + 1) : tiles_ + 1; }

  std::size_t tiles_;
};

/// cos(π k·x) for frequency vectors k up to the order.
class FourierBasis final : public GeometricFeatures {
 public:
  FourierBasis(const Space& space, std::size_t order) : GeometricFeatures(space), order_(order) {}

  std::size_t dimension() const override {
    return joint() ? per_grid(order_ + 1) : 1 + axes() * order_;
  }

  void encode(const StateTable& states, IndexRange rows, SparseRows& out) const override {
    const std::size_t count = dimension();
    const double scale = 1 / std::sqrt(count);
    for (const std::size_t row : rows) {
      out.add(0, scale);
      if (joint()) {
        for (std::size_t k = 1; k < count; ++k)
          out.add(k, scale * portable::cos_pi(joint_phase(states[row], k)));
      } else {
        add_axis_terms(states[row], scale, out);
      }
      out.end_row();
    }
  }

 private:
  /// In units of π.
  double joint_phase(const Observation& state, std::size_t digits) const {
    double phase = 0;
    for (std::size_t axis = 0; axis < axes(); ++axis, digits /= order_ + 1) {
      phase += static_cast<double>(digits % (order_ + 1)) * unit(state, axis);
    }
    return phase;
  }

  // Chebyshev's recurrence gives the multiples of each angle from one cosine.
  void add_axis_terms(const Observation& state, double scale, SparseRows& out) const {
    for (std::size_t axis = 0; axis < axes(); ++axis) {
      const double first = portable::cos_pi(unit(state, axis));
      double previous = 1;
      double current = first;
      for (std::size_t k = 1; k <= order_; ++k) {
        out.add(axis * order_ + k, scale * current);
        previous = std::exchange(current, 2 * first * current - previous);
      }
    }
  }

  std::size_t order_;
};

class CentredCoordinates final : public GeometricFeatures {
 public:
  bool has_resolution() const override { return false; }

  using GeometricFeatures::GeometricFeatures;

  std::size_t dimension() const override { return axes() + 1; }
  void encode(const StateTable& states, IndexRange rows, SparseRows& out) const override {
    const double scale = 1 / std::sqrt(dimension());
    for (const std::size_t row : rows) {
      out.add(0, scale);
      for (std::size_t axis = 0; axis < axes(); ++axis) {
        out.add(axis + 1, scale * (2 * unit(states[row], axis) - 1));
      }
      out.end_row();
    }
  }
};

}  // namespace

void require_feature_count(double dimension, const Space& space, double per_state) {
  constexpr double kMostFeatures = 1e7;
  constexpr double kMostStored = 1e8;
  const double rows = space.listed ? static_cast<double>(space.listed->size()) : 1000;
  if (dimension > kMostFeatures || rows * per_state > kMostStored) {
    throw InputError(
        fmt::format("{:.3g} features are too many (the limits are {:.0e}, and {:.0e} stored "
                    "values): lower critic_size or policy_size",
                    dimension, kMostFeatures, kMostStored));
  }
}

std::shared_ptr<const Features> tile_features(const Space& space, const FeatureOptions& options) {
  const auto tiles = std::make_shared<TileCoding>(space, options.size > 0 ? options.size : 4);
  require_feature_count(static_cast<double>(tiles->dimension()), space,
                        static_cast<double>(tiles->active()));
  return tiles;
}

std::shared_ptr<const Features> fourier_features(const Space& space,
                                                 const FeatureOptions& options) {
  const auto basis = std::make_shared<FourierBasis>(space, options.size > 0 ? options.size : 3);
  const auto dimension = static_cast<double>(basis->dimension());
  require_feature_count(dimension, space, dimension);
  return basis;
}

std::shared_ptr<const Features> coordinate_features(const Space& space,
                                                    const FeatureOptions& /*options*/) {
  return std::make_shared<CentredCoordinates>(space);
}

}  // namespace unichain
