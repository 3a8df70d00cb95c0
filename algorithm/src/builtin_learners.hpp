#pragma once

#include "unichain/algorithm/learner.hpp"
#include "unichain/algorithm/schedule.hpp"

namespace unichain {

LearnerEntry pdnac_bi_entry();
LearnerEntry pdnac_entry();
LearnerEntry nac_b_entry();
LearnerEntry pdnac_warm_entry();
LearnerEntry pdpg_entry();
LearnerEntry optimistic_q_entry();
LearnerEntry triple_qa_entry();
LearnerEntry pd_exp2_entry();
LearnerEntry layered_q_entry();
LearnerEntry fixed_entry();
LearnerEntry uniform_entry();
LearnerEntry optimal_entry();

/// Algorithm 1.
std::unique_ptr<Learner> make_actor_critic(const LearnerContext& context,
                                           const ActorCriticSchedule& schedule);

/// A setting that is computed when the model is known.
SettingSpec constant_setting(ModelConstant constant, std::string name, std::string symbol,
                             const std::string& help);

SettingSpec centre_setting();

/// Those of the run that this one starts from, or zeros.
std::vector<double> first_multipliers(const LearnerContext& context);

/// 2/δ, the top of the interval onto which eq. 19 projects each multiplier.
double largest_multiplier(const Settings& settings, std::size_t constraints);

}  // namespace unichain
