#include "drawing/axis.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/format.h>

namespace unichain {
namespace {

constexpr int kMostTicks = 6;

/// `largest` is the axis's largest magnitude, which picks one notation for all its labels.
Tick tick_at(double value, double largest) {
  if (value == 0 || (largest >= 1e-3 && largest < 1e4))
    return {value, Label::of_latex(fmt::format("${:.10g}$", value + 0.0))};
  const auto exponent = static_cast<int>(std::floor(std::log10(std::abs(value)) + 1e-9));
  return {value, power_label(exponent, fmt::format("{:.8g}", value / std::pow(10, exponent)))};
}

std::vector<Tick> linear_ticks(const AxisLayout& layout, int count, bool is_whole) {
  const double rough = (layout.high - layout.low) / count;
  double step = std::pow(10, std::floor(std::log10(rough)));
  step *= rough > 5.5 * step ? 10 : rough > 2.2 * step ? 5 : rough > 1.1 * step ? 2 : 1;
  if (is_whole) step = std::max(step, 1.0);
  std::vector<Tick> ticks;
  for (auto i = std::llround(std::ceil(layout.low / step - 1e-9));
       static_cast<double>(i) <= layout.high / step + 1e-9; ++i)
    ticks.push_back(tick_at(static_cast<double>(i) * step, std::max(-layout.low, layout.high)));
  return ticks;
}

std::vector<Tick> log_ticks(const AxisLayout& layout, int count, bool is_whole) {
  const double decades = std::log10(layout.high) - std::log10(layout.low);
  if (decades < 0.7) return linear_ticks(layout, count, is_whole);
  const int stride = std::max(1, static_cast<int>(std::ceil(decades / (count + 1))));
  const std::vector<double> mantissas = decades > 2           ? std::vector{1.0}
                                        : count > 2 * decades ? std::vector{1.0, 2.0, 5.0}
                                                              : std::vector{1.0, 3.0};
  std::vector<Tick> ticks;
  for (auto power = static_cast<int>(std::floor(std::log10(layout.low)));
       power <= std::log10(layout.high) + 1e-9; ++power) {
    for (const double mantissa : mantissas) {
      const double value = mantissa * std::pow(10, power);
      if (power % stride == 0 && std::abs(layout.share(value) - 0.5) <= 0.5 + 1e-9)
        ticks.push_back(tick_at(value, layout.low > 0.002 && layout.high < 1e4 ? 1 : 0));
    }
  }
  return ticks;
}

/// From the largest power of ten down, each at least a tick's share from the last and from zero.
std::vector<Tick> asinh_ticks(const AxisLayout& layout, int count) {
  const double spacing = 0.55 / count;
  std::vector<Tick> ticks;
  if (layout.low <= 0 && layout.high >= 0) ticks.push_back(tick_at(0, 0));
  const double largest = std::max(-layout.low, layout.high);
  const double decade = layout.share(100 * layout.knee) - layout.share(10 * layout.knee);
  const int stride = static_cast<int>(std::ceil(spacing / decade));
  for (auto power = static_cast<int>(std::floor(std::log10(largest)));; power -= stride) {
    const double size = std::pow(10, power);
    if (layout.share(size) - layout.share(0) < spacing) break;
    for (const double value : {-size, size}) {
      if (value >= layout.low && value <= layout.high)
        ticks.push_back(tick_at(value, power >= -1 && power <= 1 ? 1 : 0));
    }
  }
  std::ranges::sort(ticks, {}, &Tick::value);
  return ticks;
}

void choose_warp(const PanelAxis& axis, const AxisValues& values, AxisLayout& layout) {
  const auto [least, most] = std::ranges::minmax(values.centres);
  const double largest = std::max(-least, most);

  if (axis.scale != PanelAxis::Scale::logarithmic || largest == 0) return;
  layout = {least > 0 ? AxisLayout::Warp::log : AxisLayout::Warp::asinh, largest};
  for (const double value : values.centres) {
    if (value != 0) layout.knee = std::clamp(std::abs(value) / 3, 1e-12 * largest, layout.knee);
  }
}

void choose_range(const PanelAxis& axis, AxisValues values, AxisLayout& layout) {
  const bool is_log = layout.warp == AxisLayout::Warp::log;
  if (is_log) {
    const double floor = std::ranges::min(values.centres) / 10;
    std::erase_if(values.ends, [&](double end) { return end < floor; });
  }
  values.centres.insert(values.centres.end(), values.ends.begin(), values.ends.end());
  const auto warped = [&](double value) {
    return is_log                                   ? std::log(value)
           : layout.warp == AxisLayout::Warp::asinh ? std::asinh(value / layout.knee)
                                                    : value;
  };
  const auto unwarped = [&](double place) {
    return is_log                                   ? std::exp(place)
           : layout.warp == AxisLayout::Warp::asinh ? layout.knee * std::sinh(place)
                                                    : place;
  };
  const double low = warped(axis.low.value_or(std::ranges::min(values.centres)));
  const double high = warped(axis.high.value_or(std::ranges::max(values.centres)));
  const bool is_point = high - low <= 1e-9 * std::abs(high);
  const double room = !is_point             ? 0.04 * (high - low)
                      : is_log || high == 0 ? 1
                                            : std::abs(high) / 10;
  layout.low = axis.low.value_or(unwarped(std::min(low, high) - room));
  layout.high = axis.high.value_or(unwarped(std::max(low, high) + room));
}

bool ticks_collide(const AxisLayout& layout, Direction direction, double length) {
  return std::ranges::adjacent_find(layout.ticks, [&](const Tick& one, const Tick& next) {
           const double needed = direction == Direction::up
                                     ? 1.3
                                     : (one.label.width() + next.label.width()) / 2 + 0.7;
           return (layout.share(next.value) - layout.share(one.value)) * length < needed;
         }) != layout.ticks.end();
}

}  // namespace

void AxisValues::add(const AxisValues& more) {
  centres.insert(centres.end(), more.centres.begin(), more.centres.end());
  ends.insert(ends.end(), more.ends.begin(), more.ends.end());
}

double AxisLayout::share(double value) const {
  const auto warped = [&](double x) {
    return warp == Warp::log ? std::log(x) : warp == Warp::asinh ? std::asinh(x / knee) : x;
  };
  return (warped(value) - warped(low)) / (warped(high) - warped(low));
}

AxisLayout lay_out_axis(const PanelAxis& axis, AxisValues values, Direction direction,
                        double length) {
  AxisLayout layout;
  if (!axis.categories.empty()) {
    layout = {.low = static_cast<double>(axis.categories.size()) - 0.3, .high = -0.7};
    if (direction == Direction::across) std::swap(layout.low, layout.high);
    for (const std::string& name : axis.categories)
      layout.ticks.push_back({static_cast<double>(layout.ticks.size()), name});
    return layout;
  }
  std::erase_if(values.centres, [&](double value) {
    return value < axis.low.value_or(value) || value > axis.high.value_or(value);
  });
  for (const std::optional<double>& end : {axis.low, axis.high}) {
    if (end) values.centres.push_back(*end);
  }
  choose_warp(axis, values, layout);
  choose_range(axis, std::move(values), layout);
  for (int count = kMostTicks; count > 0; --count) {
    std::vector<Tick> ticks =
        layout.warp == AxisLayout::Warp::none  ? linear_ticks(layout, count, axis.is_whole)
        : layout.warp == AxisLayout::Warp::log ? log_ticks(layout, count, axis.is_whole)
                                               : asinh_ticks(layout, count);
    if (ticks.size() < 2 && count == kMostTicks) ticks = linear_ticks(layout, count, axis.is_whole);
    if (ticks.empty() && !layout.ticks.empty()) break;
    layout.ticks = std::move(ticks);
    if (!ticks_collide(layout, direction, length)) break;
  }
  return layout;
}

}  // namespace unichain
