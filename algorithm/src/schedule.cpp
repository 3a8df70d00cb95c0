// The settings of Algorithm 1 and of its two relatives, and the schedule that each makes of them.
#include "unichain/algorithm/schedule.hpp"

#include <algorithm>
#include <iterator>

#include "builtin_learners.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

/// The defaults of the settings that the three learners share.
struct ActorCriticDefaults {
  std::string inner_steps;
  std::string primal_step;
  std::string critic_step;
  std::string npg_step;
  std::string c_gamma;
};

SettingSpec for_formulas(SettingSpec spec) {
  spec.only_in_formulas = true;
  return spec;
}

std::vector<SettingSpec> actor_critic_settings(const ActorCriticDefaults& defaults,
                                               SettingSpec batch, const std::string& epoch_length) {
  SettingSpec bound = real_setting("theta_bound", "", kPositive, "",
                                   "projects each parameter onto [-bound, bound]");
  bound.bounds_theta = true;
  return {
      count_setting("inner_steps", "H", kAtLeastOne, defaults.inner_steps,
                    "updates of the critic, and then of the natural gradient, in an epoch"),
      std::move(batch),
      for_formulas(real_setting(
          "epochs", "K", kPositive, "max(1,T/(" + epoch_length + "))",
          "the expected number of epochs, for the formulas below; a run always takes T steps")),
      real_setting("primal_step", "alpha", kNonNegative, defaults.primal_step, "the policy's step"),
      real_setting("critic_step", "gamma_xi", kNonNegative, defaults.critic_step,
                   "the critic's step"),
      real_setting("npg_step", "gamma_omega", kNonNegative, defaults.npg_step,
                   "the natural gradient's step"),
      real_setting("c_gamma", "", kNonNegative, defaults.c_gamma,
                   "the step of eta, as a multiple of the critic's"),
      bound};
}

ActorCriticSchedule nac_b_schedule(const Settings& settings, std::size_t /*constraints*/) {
  ActorCriticSchedule schedule{.inner_steps = settings.count("inner_steps"),
                               .batch = settings.count("batch"),
                               .critic_step = settings.real("critic_step"),
                               .c_gamma = settings.real("c_gamma"),
                               .npg_step = settings.real("npg_step"),
                               .primal_step = settings.real("primal_step")};
  if (settings.has("theta_bound")) schedule.theta_bound = settings.real("theta_bound");
  return schedule;
}

struct PrimalDualDefaults {
  ActorCriticDefaults shared;
  std::string t_max;
  std::string dual_step;
  /// That term of an epoch's length.
  std::string burn_in;
};

std::vector<SettingSpec> primal_dual_settings(const PrimalDualDefaults& defaults) {
  std::vector<SettingSpec> specs = actor_critic_settings(
      defaults.shared,
      count_setting("batch", "", kNonNegative, "0", "samples in a plain batch; 0 for MLMC"),
      defaults.burn_in + "2*H*(batch+max(0,1-batch)*(floor(log2(T_max))+2^-floor(log2(T_max))))");
  specs.insert(specs.begin(), count_setting("t_max", "T_max", kAtLeastOne, defaults.t_max,
                                            "the longest MLMC batch"));
  specs.push_back(
      real_setting("dual_step", "beta", kNonNegative, defaults.dual_step, "the multiplier's step"));
  specs.push_back(slater_setting());
  return specs;
}

ActorCriticSchedule pdnac_schedule(const Settings& settings, std::size_t constraints) {
  ActorCriticSchedule schedule = nac_b_schedule(settings, constraints);
  schedule.t_max = settings.real("t_max");
  schedule.dual_step = settings.real("dual_step");
  schedule.largest_multiplier = largest_multiplier(settings, constraints);
  return schedule;
}

std::vector<SettingSpec> curvature_settings() {
  return {
      constant_setting(ModelConstant::critic_curvature, "critic_curvature", "lambda",
                       "that of Assumption 3, at the first policy or over the box of theta_bound"),
      constant_setting(ModelConstant::fisher_bound, "fisher_bound", "mu",
                       "that of Assumption 5, at the first policy or over the box of theta_bound")};
}

/// What Theorem 9 leaves inside its Θ(·), and the constants of the model that B and H need.
std::vector<SettingSpec> theorem_settings() {
  SettingSpec hitting =
      constant_setting(ModelConstant::hitting_time, "hitting_time", "C_hit",
                       "that of eq. 5, at the first policy or over the box of theta_bound");
  hitting.range = kNonNegative;
  return {hitting,
          constant_setting(ModelConstant::target_time, "target_time", "C_tar",
                           "that of eq. 6, at the first policy or over the box of theta_bound"),
          real_setting("burn_in_constant", "", kNonNegative, "", "the factor of ln T in B"),
          real_setting("inner_constant", "", kPositive, "", "the factor of ln T, or ln²T, in H"),
          real_setting("primal_constant", "", kNonNegative, "", "the factor of 1/√T in alpha"),
          real_setting("dual_constant", "", kNonNegative, "", "the factor of 1/√T in beta")};
}

Assignments with_theorem_orders(Assignments defaults) {
  // Section 3.2.2 needs B > 4 C_hit log T, and 6 ln T is more than 4 log₂ T. c_gamma is Lemma 17's.
  defaults.insert({{"t_max", "T"},
                   {"burn_in_constant", "max(1,6*C_hit)"},
                   {"c_gamma", "min(1,lambda)+sqrt(1/min(1,lambda)^2-1)"},
                   {"burn_in", "burn_in_constant*ln(T)"},
                   {"primal_step", "primal_constant/sqrt(T)"},
                   {"dual_step", "dual_constant/sqrt(T)"}});
  return defaults;
}

/// Theorems 8, 9 and 20. The inner steps do not fall with T, so H's constant alone keeps them
/// small: its terms do so for η, for ζ and for ω, up to T = 1e30. See docs/forecast.md.
Assignments paper_defaults() {
  return with_theorem_orders({{"inner_steps", "inner_constant*ln(T)"},
                              {"critic_step", "8*ln(T)/(lambda*H)"},
                              {"npg_step", "8*ln(T)/(mu*H)"},
                              {"inner_constant", "max(80/lambda^2,150*max(4,C_tar)/lambda,450/mu)"},
                              {"primal_constant", "6000"},
                              {"dual_constant", "12000"}});
}

/// Each inner loop still shrinks its first error by 1/T, with steps that fall as 1/ln T. Each MLMC
/// level adds a variance in proportion to C_tar, so the steps fall with that too.
Assignments repaired_defaults() {
  return with_theorem_orders({{"inner_steps", "inner_constant*ln(T)^2"},
                              {"critic_step", "ln(T)/(lambda*H)"},
                              {"npg_step", "ln(T)/(mu*H)"},
                              {"inner_constant", "max(2/lambda,1/mu)*max(1,C_tar/2)"},
                              {"primal_constant", "1"},
                              {"dual_constant", "1"}});
}

/// For a table, on a model of S states. A critic with few states needs a smaller step, or its noise
/// gives ω the wrong sign. With many, a large step of ω can throw a run into a corner for good.
Assignments table_defaults() {
  return {{"inner_steps", "2.7*ln(T)^2"},
          {"critic_step", "min(0.33,min(2.6,0.4*S)/ln(T))"},
          {"npg_step", "min(0.28,max(2.8,14/S)/ln(T))"},
          {"c_gamma", "0.07"},
          {"primal_step", "3/sqrt(K)"},
          {"dual_step", "10/sqrt(K)"}};
}

Assignments log_linear_defaults() {
  return {{"inner_steps", "1.6*ln(T)^2"},
          {"critic_step", "min(0.45,4/ln(T))"},
          {"npg_step", "min(0.35,5.6/ln(T))"},
          {"c_gamma", "0.046"},
          {"primal_step", "5/sqrt(K)"}};
}

/// Xu et al. take H of order t_mix², or T^ε without the mixing time, and their constants are 1.
/// The second term of H keeps their inner steps under 0.1, without which the loops diverge.
Assignments xu_defaults() {
  return {{"t_max", "T"},
          {"inner_steps", "max(T^0.25,20*ln(T)/min(lambda,mu))"},
          {"critic_step", "2*ln(T)/(lambda*H)"},
          {"npg_step", "2*ln(T)/(mu*H)"},
          {"primal_step", "1/sqrt(T)"},
          {"dual_step", "1/sqrt(T)"}};
}

void add_defaults(const std::string& chooser, const std::string& choice,
                  const Assignments& defaults, std::vector<SettingSpec>& specs) {
  for (SettingSpec& spec : specs) {
    if (defaults.contains(spec.name))
      spec.alternatives.push_back({chooser, choice, defaults.at(spec.name)});
  }
}

void review_primal_dual(const Space& space, const Representation& /*representation*/,
                        Settings& settings) {
  mark_idle_without_constraints(space, {"dual_step", "slater_margin"}, settings);
  if (settings.count("batch") > 0) settings.mark_idle({"t_max"}, "plain batches replace MLMC");
}

void review_pdnac_bi(const Space& space, const Representation& representation, Settings& settings) {
  review_primal_dual(space, representation, settings);
  std::vector<std::string> changed;
  for (const auto& [name, formula] : paper_defaults()) {
    // Theorem 9 leaves its constants free, but for those of B and c_gamma.
    const bool is_free =
        name == "inner_constant" || name == "primal_constant" || name == "dual_constant";
    if (!is_free && settings.facts(name).formula != formula) changed.push_back(name);
  }
  if (settings.count("batch") > 0) changed.emplace_back("batch");
  if (settings.text("schedule") == "tuned") {
    settings.remark =
        "This schedule is ours, and not Theorem 9's. For that one, set schedule=paper.";
  } else if (!changed.empty()) {
    settings.remark = "This schedule is not Theorem 9's: it has its own " + join(changed) + ".";
  }
}

LearnerType actor_critic_type(ActorCriticSchedule (*schedule_of)(const Settings&, std::size_t),
                              decltype(LearnerType::review) review = {}) {
  return {[schedule_of](const LearnerContext& context) {
            return make_actor_critic(
                context, schedule_of(context.settings, context.space.constraint_count()));
          },
          {.representation = true},
          std::move(review)};
}

}  // namespace

BatchSampler ActorCriticSchedule::sampler(double longest) const {
  return batch > 0 ? BatchSampler::plain(batch)
                   : BatchSampler::mlmc(static_cast<std::uint64_t>(std::min(t_max, longest)));
}

ActorCriticSchedule pdnac_bi_schedule(const Settings& settings, std::size_t constraints) {
  ActorCriticSchedule schedule = pdnac_schedule(settings, constraints);
  schedule.burn_in = settings.count("burn_in");
  return schedule;
}

LearnerEntry pdnac_bi_entry() {
  std::vector<SettingSpec> specs{
      text_setting("schedule", {"tuned", "paper", "repaired"}, "tuned",
                   "the defaults below: ours, Theorem 9's, or Theorem 9's with H of order ln²T"),
      count_setting("burn_in", "B", kNonNegative, "2*ln(T)",
                    "unused steps at the start of each epoch")};
  const PrimalDualDefaults tuned{.shared = {.inner_steps = "3*ln(T)^2",
                                            .primal_step = "3.2/sqrt(K)",
                                            .critic_step = "2/ln(T)",
                                            .npg_step = "1.6/ln(T)",
                                            .c_gamma = "0.175"},
                                 .t_max = "max(4,sqrt(T)/2000)",
                                 .dual_step = "4.5/sqrt(K)",
                                 .burn_in = "B+"};
  std::ranges::move(primal_dual_settings(tuned), std::back_inserter(specs));
  std::ranges::transform(curvature_settings(), std::back_inserter(specs), for_formulas);
  std::ranges::transform(theorem_settings(), std::back_inserter(specs), for_formulas);
  add_defaults("schedule", "paper", paper_defaults(), specs);
  add_defaults("schedule", "repaired", repaired_defaults(), specs);
  for (const char* table : {"tabular", "reduced"})
    add_defaults("policy", table, table_defaults(), specs);
  add_defaults("policy", "log-linear", log_linear_defaults(), specs);
  return {"pdnac-bi", "Algorithm 1: primal-dual natural actor-critic with burn-in", specs,
          actor_critic_type(pdnac_bi_schedule, review_pdnac_bi)};
}

LearnerEntry pdnac_entry() {
  std::vector<SettingSpec> specs =
      primal_dual_settings({.shared = {.inner_steps = "1.2*ln(T)^2",
                                       .primal_step = "4/sqrt(K)",
                                       .critic_step = "min(0.33,4.6/ln(T))",
                                       .npg_step = "min(0.33,4.6/ln(T))",
                                       .c_gamma = "0.21"},
                            .t_max = "max(2,sqrt(T)/3800)",
                            .dual_step = "3.2/sqrt(K)"});
  specs.insert(specs.begin(), text_setting("schedule", {"tuned", "paper"}, "tuned",
                                           "the defaults below: ours, or the steps of Xu et al."));
  std::ranges::transform(curvature_settings(), std::back_inserter(specs), for_formulas);
  add_defaults("schedule", "paper", xu_defaults(), specs);
  return {"pdnac", "after Xu et al. 2025: the same loops without burn-in", specs,
          actor_critic_type(pdnac_schedule, review_primal_dual)};
}

LearnerEntry nac_b_entry() {
  return {
      "nac-b",
      "after Ganesh and Aggarwal 2025: natural actor-critic on plain batches; ignores constraints",
      actor_critic_settings(
          {.inner_steps = "9.5*ln(T)",
           .primal_step = "1.5",
           .critic_step = "1.8",
           .npg_step = "2",
           .c_gamma = "0.023"},
          count_setting("batch", "", kAtLeastOne, "max(8,sqrt(T)/120)", "samples in a batch"),
          "2*H*batch"),
      actor_critic_type(nac_b_schedule)};
}

}  // namespace unichain
