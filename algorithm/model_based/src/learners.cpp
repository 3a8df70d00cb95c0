#include "unichain/model_based/learners.hpp"

#include "entries.hpp"
#include "unichain/algorithm/revision.hpp"

namespace unichain {

std::vector<LearnerEntry> model_based_learners() {
  return {with_revision("first-episode", explorer_entry()),
          with_revision("0.3.0", posterior_sampling_entry()),
          with_revision("patient", uc_curl_entry()),
          with_revision("patient", for_reward_alone(ucrl2_entry())),
          with_revision("first", for_reward_alone(pmevi_entry())),
          with_revision("patient", finite_horizon_entry()),
          with_revision("first", clipped_vi_entry())};
}

}  // namespace unichain
