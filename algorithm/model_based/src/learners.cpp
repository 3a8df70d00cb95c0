#include "unichain/model_based/learners.hpp"

#include "entries.hpp"
#include "unichain/algorithm/revision.hpp"

namespace unichain {

std::vector<LearnerEntry> model_based_learners() {
  return {
      with_revision("first", explorer_entry()), with_revision("0.3.0", posterior_sampling_entry()),
      with_revision("sparse-plans", uc_curl_entry()), with_revision("sparse-plans", ucrl2_entry()),
      with_revision("first", finite_horizon_entry())};
}

}  // namespace unichain
