#pragma once

// What a search hands to the checker. None of it is trusted. V is double or Rational, and a double
// means the binary number that it is. docs/certificates.md derives the check.

#include <cstdint>
#include <optional>
#include <vector>

#include "unichain/model/rational.hpp"

namespace unichain {

/// States that hold the start and that no move leaves. A move that can lower the rank is taken
/// only finitely often, provided that every other move keeps it.
struct Region {
  std::vector<std::uint32_t> states;
  std::vector<std::uint32_t> ranks;
};

/// The vectors g and h, with an entry for each state of a region.
template <class V>
struct Potential {
  std::vector<V> gain;
  std::vector<V> bias;
  /// Where these are not empty, g and h are the two above plus these, which gives them twice the
  /// digits of a double.
  std::vector<V> gain_correction = {};
  std::vector<V> bias_correction = {};
};

/// A bound on what any policy earns of: an aim + Σ multiplier × margin.
template <class V>
struct Dual {
  std::vector<Rational> multipliers;
  Region region;
  Potential<V> potential;
};

/// A stationary policy, and bounds on what it earns.
template <class V>
struct Part {
  /// The chance of picking it at the start.
  Rational weight;
  /// By choice. Each state's entries count in proportion to their sum.
  std::vector<V> policy;
  Region region;
  /// For minus each of: the lead, every margin, and every denominator that there is.
  std::vector<Potential<V>> potentials;
};

/// The lead is the objective less `level` times its denominator, mirrored when minimising. It is
/// the dual's aim.
template <class V>
struct Witness {
  Rational level;
  Dual<V> dual;
  std::vector<Part<V>> primal;
};

/// The dual has no aim, and shows that the margins cannot all be kept. Or its aim is the
/// denominator of that signal, and it shows that keeping them leaves this at 0.
template <class V>
struct Obstacle {
  std::optional<std::size_t> denominator;
  Dual<V> dual;
};

}  // namespace unichain
