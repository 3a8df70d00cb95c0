#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "unichain/algorithm/learner.hpp"
#include "unichain/loop.h"

namespace unichain {

/// A learner that is one loop, in any language.
struct Loop {
  std::string name;
  std::string revision;
  /// Each setting's name and default formula.
  std::vector<std::pair<std::string, std::string>> settings;
  /// Any of "slater_margin", which then follows the settings, "features" and "signals".
  std::vector<std::string> asks_for;
  /// The run's arrays last as long as a copy of its pointer.
  std::function<void(const std::shared_ptr<unichain_run>&, const Settings&)> body;
};

LearnerEntry loop_entry(Loop loop);

/// Loads a shared library that defines unichain_loop(). It is named after its file, and its
/// revision is a hash of that file.
LearnerEntry plugin_entry(const std::filesystem::path& library);

}  // namespace unichain
