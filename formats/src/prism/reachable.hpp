#pragma once

#include <cstdint>
#include <vector>

#include "prism/state_set.hpp"
#include "readers.hpp"

namespace unichain::prism {

struct Reachable {
  /// In the order of their values.
  StateSet states;
  std::vector<std::uint32_t> starts;
  /// For each group of commands, the most moves that it has in one state.
  std::vector<std::size_t> repeats;
  bool has_deadlock = false;
  std::size_t branches = 0;
};

/// Throws InputError past the options' limit.
Reachable explore(const Program& program, const ReadOptions& options);

/// The most transitions that one state may have.
inline std::size_t most_branches(const ReadOptions& options) {
  return options.most_explored_states / 10;
}

}  // namespace unichain::prism
