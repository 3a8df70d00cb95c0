#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "prism/program.hpp"

namespace unichain::prism {

/// Modules that run side by side, and the groups of commands that move together.
struct System {
  std::vector<CommandGroup> groups;
  /// With those that are blocked.
  std::set<std::string> labels;
};

/// The modules synchronise on every label that they share.
System default_system(std::span<System> modules);
/// As a system block says. It must name each module once. Throws LanguageError.
System system_of(const Expression& block, std::map<std::string, System> modules);

}  // namespace unichain::prism
