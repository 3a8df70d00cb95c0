#include "builtin_learners.hpp"

#include "unichain/algorithm/revision.hpp"

namespace unichain {

SettingSpec constant_setting(ModelConstant constant, std::string name, std::string symbol,
                             const std::string& help) {
  SettingSpec spec = real_setting(std::move(name), std::move(symbol), kPositive, "",
                                  help + "; computed when the model is known");
  spec.stands_for = constant;
  return spec;
}

SettingSpec slater_setting() {
  return constant_setting(ModelConstant::slater_margin, "slater_margin", "delta",
                          "the Slater margin in scaled units");
}

SettingSpec centre_setting() {
  return text_setting("centre", {"on", "off"}, "on",
                      "takes the epoch's mean from each window's sum; the paper does not");
}

std::vector<double> first_multipliers(const LearnerContext& context) {
  const std::size_t count = context.space.constraint_count();
  const auto& start = context.representation.start;
  return start && start->multipliers.size() == count ? start->multipliers
                                                     : std::vector<double>(count);
}

double largest_multiplier(const Settings& settings, std::size_t constraints) {
  return constraints == 0 ? 0 : 2 / settings.real("slater_margin");
}

void mark_idle_without_constraints(const Space& space,
                                   std::initializer_list<std::string_view> names,
                                   Settings& settings) {
  if (space.constraint_count() == 0) settings.mark_idle(names, "there is no constraint");
}

Registry<LearnerType> model_free_learners() {
  Registry<LearnerType> registry("learner");
  registry.add(with_revision("by-class", pdnac_bi_entry()));
  registry.add(with_revision("first-episode", pdnac_warm_entry()));
  registry.add(with_revision("safe", pdnac_entry()));
  registry.add(with_revision("safe", for_reward_alone(nac_b_entry())));
  registry.add(with_revision("safe", pdpg_entry()));
  registry.add(with_revision("safe", for_reward_alone(optimistic_q_entry())));
  registry.add(with_revision("safe", triple_qa_entry()));
  registry.add(with_revision("safe", pd_exp2_entry()));
  registry.add(with_revision("safe", for_reward_alone(layered_q_entry())));
  registry.add(with_revision("0.3.0", fixed_entry()));
  registry.add(with_revision("0.3.0", uniform_entry()));
  registry.add(with_revision("0.3.0", optimal_entry()));
  return registry;
}

}  // namespace unichain
