#pragma once

#include <vector>

#include "figure.hpp"

namespace unichain {

/// What an axis must hold.
struct AxisValues {
  std::vector<double> centres;
  /// Of intervals. On a logarithmic axis, those that reach 0 are cut at its edge.
  std::vector<double> ends;

  void add(const AxisValues& more);
};

struct Tick {
  double value = 0;
  Label label;
};

struct AxisLayout {
  enum class Warp { none, log, asinh };

  Warp warp = Warp::none;
  /// Within about this of zero, asinh is linear.
  double knee = 1;
  double low = 0;
  double high = 1;
  std::vector<Tick> ticks;

  /// 0 at `low` and 1 at `high`.
  double share(double value) const;
};

enum class Direction { across, up };

/// With as many ticks as have room on `length` ems.
AxisLayout lay_out_axis(const PanelAxis& axis, AxisValues values, Direction direction,
                        double length);

}  // namespace unichain
