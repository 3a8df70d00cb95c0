// UCRL2, and its form with constraints.
#include <cmath>

#include "entries.hpp"
#include "optimistic_learner.hpp"
#include "radii.hpp"

namespace unichain {
namespace {

class Ucrl2 final : public OptimisticLearner {
 public:
  explicit Ucrl2(const LearnerContext& context)
      : OptimisticLearner(context, episodic_options(context.settings)) {}

 private:
  Policy plan() override {
    const double confidence = context().settings.real("confidence");
    return greedy_policy(optimistic_rewards(confidence), optimistic_kernels(confidence));
  }
};

class UcCurl final : public OptimisticLearner {
 public:
  explicit UcCurl(const LearnerContext& context)
      : OptimisticLearner(context, constrained_episodic_options(context.settings)) {}

 private:
  double tightening() const override {
    return context().settings.real("tightening") *
           std::sqrt(std::log(elapsed() + 2) / (elapsed() + 1));
  }

  Policy plan() override { return constrained_policy(optimistic_kernels(1)); }
};

void review_uc_curl(const Space& space, const Representation& /*representation*/,
                    Settings& settings) {
  mark_idle_without_constraints(space, {"tightening", "payback"}, settings);
}

}  // namespace

LearnerEntry uc_curl_entry() {
  std::vector<SettingSpec> specs = constrained_episodic_settings();
  specs.insert(specs.begin(),
               {radius_setting("0.022"), patience_setting("0.5"),
                real_setting("tightening", "", kNonNegative, "0.017",
                             "aims for a scaled margin of this times sqrt(ln(t)/t)")});
  return {"uc-curl",
          "after Agarwal, Bai and Aggarwal 2022: optimism with tightened bounds; knows the rewards "
          "and costs",
          specs, learner_type<UcCurl>(kKnownSignals, review_uc_curl)};
}

LearnerEntry ucrl2_entry() {
  std::vector<SettingSpec> specs = episodic_settings("doubling");
  specs.insert(specs.begin(),
               {radius_setting("0.013"), patience_setting("0.5"), confidence_setting()});
  return {"ucrl2", "after Jaksch, Ortner and Auer 2010: optimism; ignores constraints", specs,
          learner_type<Ucrl2>({.listed_states = true})};
}

}  // namespace unichain
