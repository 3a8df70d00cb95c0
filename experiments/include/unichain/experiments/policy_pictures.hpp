#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "unichain/model/policy.hpp"

namespace unichain {

/// A policy, with what it takes to draw it without its model.
struct PolicyPicture {
  /// State × action.
  Table policy;
  std::vector<std::string> actions;
  /// The name of each coordinate.
  std::vector<std::string> axes;
  /// By state. A model that has none gives the state's index.
  Table coordinates;
  /// The long-run share of each state; empty when it could not be computed.
  std::vector<double> occupancy;
  /// Earlier releases stored none.
  std::vector<std::string> states = {};
};

PolicyPicture picture_of(const Model& model, const Policy& policy, std::vector<double> occupancy);

/// As a policy/1 file.
std::string policy_picture_text(const PolicyPicture& picture);
/// Throws InputError naming a damaged file.
PolicyPicture read_policy_picture(const std::filesystem::path& path);

}  // namespace unichain
