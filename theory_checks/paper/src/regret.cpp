// Theorem 9. Its left side is forecast from the exact moments of an epoch, at horizons where the
// rate has set in. The repair is also held to explicit constants, with exact gradients.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "statements.hpp"
#include "unichain/algorithm/schedule.hpp"
#include "unichain/engine/growth.hpp"
#include "unichain/exact/gradients.hpp"
#include "unichain/experiments/forecast.hpp"

namespace unichain {
namespace {

/// Whether the LP's optimum is π_θ* for a θ* inside the box Θ.
bool has_interior_optimum(const Subject& x, double bound) {
  const PolicyClass& policy_class = *x.representation().policy;
  const std::optional<Policy>& best = x.optimum().policy;
  if (!best || policy_class.form() < PolicyClass::Form::free_logits || std::ranges::min(*best) <= 0)
    return false;
  std::vector<double> logits = *best;
  for (double& logit : logits) logit = std::log(logit);
  std::vector<double> theta(x.theta().size());
  policy_class.set_logits(logits, theta);
  return largest_magnitude(theta) < bound;
}

/// The learner's settings that the check passes on as they were typed, since their formulas are in
/// each horizon's T.
std::vector<SettingSpec> passed_on_settings() {
  std::vector<SettingSpec> specs;
  const Registry<LearnerType> learners = model_free_learners();
  for (const SettingSpec& spec : learners.at("pdnac-bi").settings) {
    if (spec.name == "epochs" || spec.name == "theta_bound") continue;
    specs.push_back(text_setting(spec.name, spec.choices, "", "as in pdnac-bi: " + spec.help));
    // Other checks have a λ and a δ of their own.
    if (spec.symbol != "lambda" && spec.symbol != "delta") specs.back().symbol = spec.symbol;
  }
  return specs;
}

Assignments learner_assignments(Form form, const Settings& settings) {
  Assignments assignments{{"schedule", form == Form::printed ? "paper" : "repaired"},
                          {"theta_bound", fmt::format("{}", settings.real("theta_bound"))}};
  for (const SettingSpec& spec : passed_on_settings()) {
    if (settings.has(spec.name)) assignments[spec.name] = settings.text(spec.name);
  }
  return assignments;
}

/// Makes the subject's own class and features the learner's defaults.
Representations only_representation(const Representation& representation) {
  Representations only{Registry<PolicyClassFactory>("policy class"),
                       Registry<FeatureFactory>("kind of features")};
  only.policy_classes.add({"tabular", "", {}, [=](const auto&, const auto&, const auto&) {
                             return representation.policy;
                           }});
  only.features.add(
      {"one-hot", "", {}, [=](const auto&, const auto&) { return representation.critic; }});
  return only;
}

double approximation_floor(const Subject& x) {
  double floor = 0;
  for (std::size_t g = 0; g < x.signal_count(); ++g)
    floor = std::max(floor, std::sqrt(x.epsilon_bias(g)) + std::sqrt(x.epsilon_app(g)));
  return floor < 1e-12 ? 0 : floor;
}

/// Until θ and λ have had the time to move, any regret is linear, and says nothing of a rate.
bool has_had_time(const HorizonForecast& horizon) {
  constexpr double kSettlingTime = 30;
  const Settings& settings = horizon.settings;
  return std::min(settings.real("primal_step"), settings.real("dual_step")) * horizon.steps >=
         kSettlingTime * horizon.epoch_length;
}

/// The repair's bound on the regret per step has a term in the bias of ω, which must fall as the
/// whole does. False if rounding hides it.
bool compare_bias(const Subject& x, Claim& claim, const HorizonForecast& horizon, double bound) {
  // Longer batches change the bias by less than its rounding.
  constexpr double kLongestBatch = 0x1p44;
  const ActorCriticSchedule schedule = pdnac_bi_schedule(horizon.settings, 1);
  if (schedule.batch > 0) return true;
  static const StatedClaim bias("bias", R"(
    for T_max, H in 1..inf; for gamma_xi, gamma_omega in (0, inf)
    use paper-actor-loop
    for start in state; assume recurrent[start] == 1
    norm(E(u[H])[start]) <= O(1))");
  FixedNumbers numbers = numbers_of(bias, x, Claim({}));
  numbers.insert({{"T_max", {std::floor(std::min(schedule.t_max, kLongestBatch))}},
                  {"H", {static_cast<double>(schedule.inner_steps)}},
                  {"c_gamma", {schedule.c_gamma}},
                  {"gamma_xi", {schedule.critic_step}},
                  {"gamma_omega", {schedule.npg_step}}});
  bool is_resolved = true;
  for (const Comparison& one : cases_on(bias, x, numbers)) {
    if (one.lhs <= one.error && bound / horizon.steps < one.error) {
      is_resolved = false;
      continue;
    }
    const auto signal = static_cast<std::size_t>(one.numbers.at("g"));
    claim.compare({.lhs = one.lhs,
                   .rhs = bound / horizon.steps,
                   .error = one.error,
                   .where = "the bias of ω for " + x.signal(signal).name + ", a term of the bound",
                   .kind = Comparison::Kind::order,
                   .family = "bias of ω",
                   .parameter = "T",
                   .at = horizon.steps,
                   .hides_logarithms = true});
  }
  return is_resolved;
}

/// The left side is the larger of the expected regret and violation. It follows the phase of the
/// primal-dual cycle, and where that hides its order, the smoothed peak may still bound it.
void compare_forecasts(Form form, const Subject& x, Claim& claim) {
  const Settings& settings = claim.settings();
  const bool printed = form == Form::printed;
  const double factor =
      printed ? x.c_tar() * x.c_tar() * x.c() : std::pow(1 + x.c_tar(), 2) * (1 + x.c());
  if (factor == 0) claim.blame(zero_c_corner());
  const double floor = approximation_floor(x);
  const auto benchmark = make_benchmark(environment_of(x.problem()));
  const Assignments assignments = learner_assignments(form, settings);
  const ForecastOptions options{.budget = {.operations = 10 * x.options().budget.operations},
                                .effort = settings.real("seeds") / 64};
  std::vector<Comparison> sides;
  std::vector<Comparison> peaks;
  bool hides_bias = false;
  for (const double fifteenths :
       printed ? std::vector{3, 4, 5, 7, 9, 11, 13, 15} : std::vector{9, 11, 13, 15}) {
    const double t =
        std::round(std::pow(10, std::log10(settings.real("horizon")) * fifteenths / 15));
    const HorizonForecast horizon =
        forecast_horizon(benchmark, t, assignments, only_representation(x.representation()),
                         options, {.stop = x.options().stop});
    if (!horizon.sums) {
      claim.leave_open(
          fmt::format("at T = {:.3g} the {} is unstable in mean square, which leaves the rate open",
                      t, horizon.unstable_loop));
      break;
    }
    const double bound = t * floor + factor * std::sqrt(t);
    if (bound > 0 && !has_had_time(horizon)) continue;
    const Forecasted left = std::ranges::max(horizon.sums->regret, horizon.sums->violation.at(0),
                                             {}, &Forecasted::value);
    sides.push_back({.lhs = left.value,
                     .rhs = bound,
                     .error = left.error,
                     .where = "the forecast with schedule=" + assignments.at("schedule"),
                     .kind = Comparison::Kind::order,
                     .sampled = true,
                     .family = "expected regret or violation",
                     .parameter = "T",
                     .at = t,
                     .hides_logarithms = true});
    if (bound == 0 && left.value > left.error) break;
    if (bound == 0) continue;
    Comparison& peak = peaks.emplace_back(sides.back());
    const Forecasted smoothed = horizon.sums->smoothed_peak.value_or(Forecasted());
    peak.lhs = smoothed.value;
    peak.error = smoothed.error;
    peak.family = "bound on the expected regret and violation";
    if (!printed && !compare_bias(x, claim, horizon, bound)) hides_bias = true;
  }
  if (hides_bias) claim.note("rounding hides the bias of ω at some horizons");
  if (sides.empty()) claim.leave_open("no stable horizon is long enough to show a rate");
  const bool is_bounded = peaks.size() > 2 && growth_along(peaks).verdict == Verdict::holds;
  if (is_bounded) claim.note("the forecast's own regret and violation are of order √T here");
  const bool needs_peaks = is_bounded && growth_along(sides).verdict == Verdict::inconclusive;
  for (const Comparison& one : needs_peaks ? peaks : sides) claim.compare(one);
  claim.note("θ is projected onto Θ, and the violation has Theorem 22's sign");
}

/// The primal-dual iteration with exact ω and η, against the repair's explicit constants.
void compare_exact_iteration(const Subject& x, Claim& claim, std::uint64_t epochs) {
  const auto k = static_cast<double>(epochs);
  const double step = 1 / std::sqrt(k);
  const double delta = x.slater_margin();
  const std::vector<double> best = occupancy_of(x.problem(), x.optimum(), x.options().budget);
  const Policy best_policy = policy_from_weights(x.model(), best, x.policy());
  double divergence = 0;
  for (std::size_t choice = 0; choice < best.size(); ++choice)
    divergence +=
        best[choice] > 0 ? best[choice] * std::log(best_policy[choice] / x.policy()[choice]) : 0;

  std::vector<double> theta(x.theta().begin(), x.theta().end());
  double multiplier = 0;
  double regret = 0;
  double violation = 0;
  double gamma = divergence / (step * k);
  for (std::uint64_t epoch = 0; epoch < epochs; ++epoch) {
    const PolicyTables tables = policy_tables(*x.representation().policy, theta, x.states());
    const PolicyChain chain(x.model(), tables.policy, x.options().budget, x.options().precision);
    if (chain.structure().classes.size() != 1)
      throw NumericalError("a probability of the exact iteration underflowed");
    const Values reward = chain.values(x.signal(0).values);
    const Values margin = chain.values(x.signal(1).values);
    const std::vector<double> advantage = plus(reward.advantage, multiplier, margin.advantage);
    const std::vector<double> omega =
        fisher_eigenspaces(chain, tables.scores, x.options().budget)
            .pseudo_solve(policy_gradient(chain, tables.scores, advantage));
    const double smoothness = std::pow(x.score_diameter(), 2) / 4;
    gamma +=
        (std::sqrt(2 * compatible_error(best, tables.scores, advantage, omega)) +
         step * smoothness * inner(omega, omega) / 2 + step * margin.gain[0] * margin.gain[0] / 2) /
        k;
    if (!(gamma < kHuge)) throw NumericalError("the exact iteration left the range of a double");
    regret += (x.optimum().optimal_reward - reward.gain[0]) / k;
    violation -= margin.gain[0] / k;
    theta = plus(theta, step, omega);
    multiplier = std::clamp(multiplier - step * margin.gain[0], 0.0, 2 / delta);
  }
  claim.compare({.lhs = regret,
                 .rhs = gamma,
                 .error = 1e-9,
                 .where = "regret per epoch, with exact gradients",
                 .family = "regret per exact epoch",
                 .parameter = "K",
                 .at = k});
  claim.compare({.lhs = violation,
                 .rhs = delta * gamma + 2 / (delta * step * k),
                 .error = 1e-9,
                 .where = "violation per epoch, with exact gradients",
                 .family = "violation per exact epoch",
                 .parameter = "K",
                 .at = k});
}

void theorem_9(Form form, const Subject& x, Claim& claim) {
  claim.require_unichain(x);
  claim.require(x.signal_count() == 2, "exactly one constraint");
  claim.require(x.slater_margin() > 0, "Assumption 2: a positive Slater margin");
  claim.require(x.representation().policy->form() != PolicyClass::Form::general,
                "Assumption 4: a class with known G1 and G2");
  claim.require(ThetaBox(x, claim).mu() > 0, "Assumption 5: a regular Fisher matrix");
  const bool on_its_ground = has_interior_optimum(x, claim.settings().real("theta_bound"));
  if (form == Form::printed) {
    claim.require(on_its_ground,
                  "an optimal θ* inside the bounded Θ, where Assumption 5 can hold throughout");
    claim.require(x.options().may_sample, "a forecast, which a search does not make");
  } else {
    const std::vector<std::uint64_t> ladder = claim.settings().has("epochs")
                                                  ? std::vector{claim.settings().count("epochs")}
                                                  : std::vector<std::uint64_t>{4, 16, 64, 256};
    x.options().budget.require(
        "the exact iteration",
        static_cast<double>(ladder.back()) * (1e4 + std::pow(x.model().choice_count(), 3)), 0);
    for (const std::uint64_t epochs : ladder) compare_exact_iteration(x, claim, epochs);
  }
  if (!x.options().may_sample) return claim.note("exact gradients only");
  if (!on_its_ground)
    return claim.leave_open("only the exact iteration was tested: the optimum is not inside Θ");
  compare_forecasts(form, x, claim);
}

}  // namespace

CheckEntry regret_theorem() {
  std::vector<SettingSpec> settings{
      count_setting("horizon", "T", {.low = 1e4, .high = kLongestForecast}, "1e30",
                    "the longest of the horizons"),
      count_setting("seeds", "", {.low = 3, .high = 1e6}, "8",
                    "each horizon is forecast from at least three times this many paths"),
      real_setting("theta_bound", "", kPositive, "3", "Θ is the box of this half-width"),
      optional_count("epochs", "K", 1, "of the exact iteration; otherwise 4 to 256")};
  for (SettingSpec& spec : passed_on_settings()) settings.push_back(std::move(spec));
  return under(Assumes::algorithm, {"theorem-9",
                                    "regret and violation of order √T",
                                    settings,
                                    {std::bind_front(theorem_9, Form::printed),
                                     std::bind_front(theorem_9, Form::repaired),
                                     {"theorem-22"}}});
}

}  // namespace unichain
