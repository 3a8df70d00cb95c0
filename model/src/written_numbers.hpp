#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "unichain/model/rational.hpp"

namespace unichain {

struct Derivation {
  /// It counts only while the signal still has these values.
  std::vector<double> rounded;
  std::function<std::vector<Rational>()> exactly;
};

/// A model's numbers as its file or its formulas give them, before any law is rescaled.
struct WrittenNumbers {
  /// The positive ones, by state, action and next state.
  std::map<std::array<std::size_t, 3>, Rational> probabilities;
  /// By name, and then by state and action.
  std::map<std::string, std::map<std::array<std::size_t, 2>, Rational>> signals;
  /// These weights stand for a problem's start only while it equals `rounded_initial`.
  std::vector<Rational> initial;
  std::vector<double> rounded_initial;
};

}  // namespace unichain
