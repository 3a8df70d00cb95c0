#pragma once

#include <string_view>

#include "unichain/algorithm/learner.hpp"

namespace unichain {

/// tests/api/fingerprints.csv holds each built-in learner to the revision given here.
inline LearnerEntry with_revision(std::string_view revision, LearnerEntry entry) {
  entry.value.revision = revision;
  return entry;
}

inline LearnerEntry for_reward_alone(LearnerEntry entry) {
  entry.value.ignores_constraints = true;
  return entry;
}

}  // namespace unichain
