#pragma once

#include "unichain/algorithm/learner.hpp"

namespace unichain {

LearnerEntry explorer_entry();
LearnerEntry posterior_sampling_entry();
LearnerEntry uc_curl_entry();
LearnerEntry ucrl2_entry();
LearnerEntry pmevi_entry();
LearnerEntry finite_horizon_entry();
LearnerEntry clipped_vi_entry();

inline constexpr LearnerNeeds kKnownSignals{.listed_states = true, .signals = true};

}  // namespace unichain
