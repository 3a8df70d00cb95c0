#include "unichain/model/scaling.hpp"

#include <algorithm>
#include <cmath>

#include "unichain/model/rational.hpp"

namespace unichain {

Range range_of(std::span<const double> values) {
  if (values.empty()) return {};
  const auto [low, high] = std::ranges::minmax(values);
  return {low, high};
}

SignalMap objective_map(Range range, Sense sense) {
  const double width = range.high > range.low ? range.high - range.low : 1;
  return sense == Sense::maximize ? SignalMap{range.low, width} : SignalMap{range.high, -width};
}

SignalMap margin_map(Range range, Relation relation, double bound) {
  const double largest = std::max(std::abs(range.low - bound), std::abs(range.high - bound));
  const double width = largest > 0 ? largest : 1;
  return {bound, relation == Relation::at_least ? width : -width};
}

const Signal& signal_of(const Problem& problem, std::size_t index) {
  return index == 0 ? problem.objective : problem.constraints[index - 1].signal;
}

Problem as_shown(Problem problem) {
  const auto cap = [](Signal& signal, bool more_is_better) {
    if (!signal.worst_shown) return;
    const double worst = *signal.worst_shown;
    for (double& value : signal.values)
      value = more_is_better ? std::max(value, worst) : std::min(value, worst);
    signal = derived_signal(signal.name, signal.values, [values = signal.values] {
      return std::vector<Rational>(values.begin(), values.end());
    });
  };
  cap(problem.objective, problem.sense == Sense::maximize);
  for (Constraint& one : problem.constraints) cap(one.signal, one.relation == Relation::at_least);
  return problem;
}

std::vector<SignalMap> signal_maps(const Problem& problem) {
  const auto shown_range = [](const Signal& signal, bool more_is_better) {
    Range range = range_of(signal.values);
    if (signal.worst_shown) (more_is_better ? range.low : range.high) = *signal.worst_shown;
    return range;
  };
  std::vector<SignalMap> maps{objective_map(
      shown_range(problem.objective, problem.sense == Sense::maximize), problem.sense)};
  for (const Constraint& one : problem.constraints) {
    maps.push_back(margin_map(shown_range(one.signal, one.relation == Relation::at_least),
                              one.relation, one.bound));
  }
  return maps;
}

std::vector<std::vector<double>> shown_signals(const Problem& problem) {
  return scaled_signals(as_shown(problem));
}

std::vector<std::vector<double>> scaled_signals(const Problem& problem) {
  std::vector<std::vector<double>> signals;
  for (const SignalMap& map : signal_maps(problem)) {
    std::vector<double> values = signal_of(problem, signals.size()).values;
    for (double& value : values) value = map.to_scaled(value);
    signals.push_back(std::move(values));
  }
  return signals;
}

double margin_tolerance(double bound, double size) {
  return kMarginTolerance * size + 0x1p-52 * std::abs(bound);
}

bool is_met(const Constraint& constraint, double value) {
  double nearest = 0;
  for (const double entry : constraint.signal.values) {
    const double distance = std::abs(entry - constraint.bound);
    if (distance > 0 && (nearest == 0 || distance < nearest)) nearest = distance;
  }
  return constraint.margin(value) >= -margin_tolerance(constraint.bound, nearest);
}

}  // namespace unichain
