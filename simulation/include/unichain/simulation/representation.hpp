#pragma once

#include <memory>
#include <vector>

#include "unichain/simulation/policy_class.hpp"

namespace unichain {

/// A learned θ, with all that is needed to use it again.
struct KeptPolicy {
  /// The settings that make its class: `policy`, and that class's own.
  Assignments settings;
  std::size_t action_count = 0;
  /// Geometric features are relative to these ranges.
  std::vector<Range> coordinates;
  std::vector<double> theta;
  /// In scaled units.
  std::vector<double> multipliers;
  /// Of all the runs that led to it.
  std::uint64_t steps = 0;
  /// As its file names them, if it does.
  std::vector<std::string> states = {};
  std::vector<std::string> actions = {};
};

/// How a policy and its critics see the states.
struct Representation {
  std::shared_ptr<const PolicyClass> policy;
  std::shared_ptr<const Features> critic;
  /// As KeptPolicy::settings.
  Assignments policy_settings = {};
  /// That of `start_file`. Its θ is then the class's initial parameters.
  std::shared_ptr<const KeptPolicy> start = {};
};

/// Turns the settings `policy`, `critic` and their companions into a Representation.
struct Representations {
  Registry<PolicyClassFactory> policy_classes = builtin_policy_classes();
  Registry<FeatureFactory> features = builtin_features();

  /// Includes the settings of the class that `assignments` picks. The defaults are those of its
  /// `start_file`, or else tabular where the states are `listed`.
  std::vector<SettingSpec> settings(bool listed, const Assignments& assignments) const;
  Representation make(const Space& space, const Settings& resolved) const;
};

}  // namespace unichain
