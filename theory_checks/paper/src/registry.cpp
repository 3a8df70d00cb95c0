// What a claim file cannot say of a statement: its settings, its standing assumptions, and what its
// failure amounts to.

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>
#include <optional>

#include "statements.hpp"
#include "unichain/model/scaling.hpp"
#include "unichain/paper/checks.hpp"

namespace unichain {
namespace {

using enum Flaw::Kind;

struct Stated {
  std::string id;
  std::string help;
  Assumes standing = Assumes::nothing;
  /// Each fixes the claim's free number of its symbol, or else of its name.
  std::vector<SettingSpec> settings = {};
  std::optional<Flaw> flaw = {};
  bool fails_at_zero_c = false;
  /// The paper takes it from Ganesh and Aggarwal.
  bool is_quoted = false;
  std::vector<std::string> restated_as = {};
  /// The statement whose repair it shares.
  std::string repaired_as = id;
};

std::vector<Stated> stated_checks() {
  using enum Assumes;
  const SettingSpec start =
      text_setting("start", {}, "", "the first state; otherwise every state is tried");
  const auto samples = [&](const char* symbol) {
    return std::vector{
        optional_count("samples", symbol, 1, "the average's length; otherwise 1 to 384"), start};
  };
  const SettingSpec t_max =
      optional_count("t_max", "T_max", 1, "the longest batch; otherwise from 2 to 2^52");
  const SettingSpec burn_in =
      optional_count("burn_in", "B", 0, "its length; otherwise from 1 to 12 C_hit");
  const std::vector loop{
      optional_count("inner_steps", "H", 1, "the updates; otherwise several values are tried"),
      optional_real("critic_step", "gamma_xi", "otherwise the largest that the statement allows"),
      optional_count("t_max", "T_max", 1, "otherwise the least that the statement allows"),
      optional_real("c_gamma", "", "otherwise the least that Lemma 17 allows"), start};
  std::vector critic = loop;
  critic.push_back(
      count_setting("horizon", "T", {.low = 256, .high = 1e15}, "2^48",
                    "as printed: the longest T, with T_max = T and the theorem's steps"));
  std::vector actor = critic;
  actor.push_back(
      optional_real("npg_step", "gamma_omega", "otherwise the largest that the repair allows"));
  return {
      {"assumption-1", "the policy has one recurrent class"},
      {"assumption-2", "some policy meets the constraints with a margin"},
      {.id = "lemma-2",
       .help = "the mean squared error of a sample mean",
       .standing = chain,
       .settings = samples("N"),
       .restated_as = {"lemma-15"}},
      {.id = "lemma-3",
       .help = "the bias and variance of MLMC",
       .standing = chain,
       .settings = {t_max,
                    real_setting("delta", "", kNonNegative, "0",
                                 "the distance from the stationary mean to the target"),
                    start},
       .restated_as = {"lemma-16"}},
      {.id = "lemma-4",
       .help = "the regret of a failed burn-in",
       .standing = chain,
       .settings = {optional_count("horizon", "T", 8, "the steps; otherwise 2B"),
                    real_setting("epochs", "K", kAtLeastOne, "1", "the burn-ins that can fail"),
                    burn_in, start},
       .restated_as = {"lemma-26"}},
      {.id = "theorem-7",
       .help = "the critic's error",
       .standing = algorithm,
       .settings = critic,
       .flaw = Flaw{typo, "the term in 1/H is left out"},
       .fails_at_zero_c = true,
       .repaired_as = "theorem-20"},
      {.id = "theorem-8",
       .help = "the natural gradient's error",
       .standing = algorithm,
       .settings = actor,
       .flaw = Flaw{typo, "the error in place of the bias"},
       .fails_at_zero_c = true,
       .repaired_as = "theorem-21"},
      {.id = "theorem-10",
       .help = "the error of a noisy linear recursion",
       .settings = loop,
       .flaw = Flaw{hypothesis, "no condition on the step"},
       .is_quoted = true},
      {.id = "lemma-11",
       .help = "Cesàro mixing from any start",
       .standing = chain,
       .settings = samples("t"),
       .is_quoted = true},
      {.id = "lemma-12",
       .help = "Cesàro mixing from a recurrent start",
       .standing = chain,
       .settings = samples("t"),
       .is_quoted = true},
      {.id = "lemma-13",
       .help = "the bias of a mean over states",
       .standing = chain,
       .settings = samples("B"),
       .flaw = Flaw{constant, "a factor √d in place of 2"},
       .is_quoted = true},
      {.id = "lemma-14",
       .help = "the variance of a mean over states",
       .standing = chain,
       .settings = samples("B"),
       .flaw = Flaw{constant, "a deviation of C_f in place of 2 C_f"},
       .is_quoted = true},
      {"lemma-17",
       "A is positive off its kernel",
       chain,
       {optional_real("c_gamma", "", "otherwise the least that the lemma allows")}},
      {"lemma-18",
       "each sample's A(z) keeps the kernel of A",
       chain,
       {optional_real("c_gamma", "", "otherwise 1")}},
      {.id = "lemma-19",
       .help = "the same for the critic's A and b",
       .standing = algorithm,
       .settings = {t_max, real_setting("c_gamma", "", kPositive, "1", "the weight of eta"), start},
       .fails_at_zero_c = true},
      {.id = "theorem-20",
       .help = "the critic's error, with the term in 1/H",
       .standing = algorithm,
       .settings = critic,
       .fails_at_zero_c = true},
      {.id = "theorem-21",
       .help = "the natural gradient's error and bias",
       .standing = algorithm,
       .settings = actor,
       .fails_at_zero_c = true},
      {"lemma-23",
       "the size of V, Q and the advantage",
       problem,
       {},
       Flaw{constant, "the cost's span of 2"}},
      {"lemma-24", "the size of the gradient of J", problem},
      {"lemma-25",
       "the size of the gradient of V",
       problem,
       {start},
       Flaw{substance, "C in place of C^1.5", 5,
            "Lemma 25 needs C^1.5 in place of C, and the main theorem survives that."}},
      {"eq-16",
       "the sign of the multiplier in the Lagrangian's advantage",
       algorithm,
       {real_setting("multiplier", "lambda", kNonNegative, "1", "the dual variable")},
       Flaw{typo, "the sign of λ"}},
      {"eq-119", "the gradient's bias from the critic's features", algorithm},
      {.id = "eq-160",
       .help = "the chance that burn-in fails",
       .standing = chain,
       .settings = {burn_in, start},
       .flaw = Flaw{constant, "an exponent not rounded down"},
       .is_quoted = true},
      {"inner-steps",
       "inner loops of H = Θ(log T) updates suffice",
       algorithm,
       {},
       Flaw{substance, "H needs a second logarithm", 6,
            "The inner loops need a second logarithm in their length, which the theorem's Õ "
            "hides."}},
      {"eq-53", "Lemma 2's proof: the distances from stationarity have a bounded sum", chain,
       samples("N"),
       Flaw{proof, "Lemma 2's series diverges on a periodic chain", 7,
            "The proof of Lemma 2 fails on periodic chains, though the lemma is true."}},
      {.id = "eq-142",
       .help = "Theorem 9's proof: the error of eta in the dual step",
       .standing = algorithm,
       .settings = critic,
       .flaw = Flaw{proof, "the dual step takes the error of η for its bias", 4,
                    "The main proof bounds the error of an estimate where only its bias is small."},
       .fails_at_zero_c = true},
      {"eq-147",
       "Theorem 9's proof: an epoch has H steps",
       chain,
       {t_max},
       Flaw{proof, "an epoch is longer than H, and random", 2,
            "The main proof counts too few steps in an epoch, which costs a logarithm."}},
      {"projection",
       "Assumption 5 holds along a run, with no projection of θ",
       algorithm,
       {},
       Flaw{hypothesis, "θ must be kept in a bounded Θ", 3,
            "The policy's parameter must be kept in a bounded set, and the algorithm has no "
            "projection."}},
      {"burn-in",
       "the transient states vary with θ, so every epoch needs a burn-in",
       problem,
       {},
       Flaw{needless, "only the first burn-in does anything", 1,
            "Under the paper's assumptions, only the first burn-in does anything."}}};
}

FixedNumbers with_settings(FixedNumbers numbers, const Stated& entry, const StatedClaim& stated,
                           const Subject& x, const Settings& settings) {
  const std::vector<std::string> free = stated.free_numbers();
  for (const SettingSpec& spec : entry.settings) {
    const std::string& name = std::ranges::count(free, spec.name) > 0 ? spec.name : spec.symbol;
    if (!settings.has(spec.name) || std::ranges::count(free, name) == 0) continue;
    numbers[name] = {spec.name == "start"
                         ? static_cast<double>(find_state(x.model(), settings.text("start")))
                         : settings.real(spec.name)};
  }
  return numbers;
}

/// Each score less that of its state's first action, to 12 digits. That leaves out the rounding of
/// the mean that a score subtracts, and so keeps the rank of a table's scores in fractions.
std::vector<double> logit_slopes(const Model& model, const Matrix& scores) {
  const double largest = largest_magnitude(scores.values());
  const double scale = largest > 1e-200 ? std::pow(10, 12 - std::ceil(std::log10(largest))) : 1;
  std::vector<double> slopes;
  for (std::size_t choice = 0; choice < scores.rows(); ++choice) {
    for (const double slope :
         plus(scores.row(choice), -1, scores.row(model.choices(model.state_of(choice)).first)))
      slopes.push_back(std::round(slope * scale) / scale);
  }
  return slopes;
}

/// A margin over all policies may lie outside a smaller class.
void doubt_margin_of_class(const Subject& x, Claim& claim) {
  if (x.slater_margin() <= 0 || x.representation().policy->form() >= PolicyClass::Form::free_logits)
    return;
  const std::vector<double> averages =
      long_run_averages(x.problem(), x.policy(), x.options().budget);
  if (*std::min_element(averages.begin() + 1, averages.end()) <= kMarginTolerance)
    claim.leave_open("this class may not reach that margin, and θ has none");
}

/// The file is compiled when it is first needed.
CheckFunction from_file(const Stated& entry, Form form, const SharedTexts& texts) {
  const std::string name = form == Form::printed ? entry.id : entry.repaired_as + "-repaired";
  if (!texts.contains(name)) return nullptr;
  const auto compiled = std::make_shared<std::pair<std::once_flag, std::optional<StatedClaim>>>();
  return [=, &texts](const Subject& x, Claim& claim) {
    std::call_once(compiled->first, [&] { compiled->second.emplace(name, texts.at(name), texts); });
    const StatedClaim& stated = compiled->second.value();
    const bool is_assumption = entry.id.starts_with("assumption-");
    if (!is_assumption) claim.require_unichain(x);
    if (entry.flaw) claim.blame(*entry.flaw);
    if (entry.fails_at_zero_c && x.c_tar() == 0) claim.blame(zero_c_corner());
    if (name == "lemma-18" && x.critic().kernel_dimension() == 0)
      return claim.compare(
          {.where = "the dimension of ker A", .kind = Comparison::Kind::measurement});
    // A failure at θ alone, or in a search's first look, is tested again before it counts.
    const bool is_final = (form == Form::repaired || entry.standing == Assumes::nothing ||
                           claim.theta_radius() > 0) &&
                          (x.options().may_sample || x.options().precision == Precision::high);
    state_on(stated, x,
             with_settings(numbers_of(stated, x, claim), entry, stated, x, claim.settings()),
             is_final && !is_assumption, claim);
    if (name == "assumption-2") doubt_margin_of_class(x, claim);
  };
}

}  // namespace

FixedNumbers numbers_of(const StatedClaim& stated, const Subject& x, const Claim& claim) {
  const ThetaBox box(x, claim);
  const bool has_box = claim.theta_radius() > 0;
  const auto dense = [&](const SparseRows& rows) {
    x.options().budget.require("the features as a table", 0,
                               64 * static_cast<double>(rows.rows() * rows.columns()));
    if (rows.columns() == 0) throw UndefinedError("the policy has no parameters");
    return Matrix(rows);
  };
  FixedNumbers numbers;
  for (const std::string& name : stated.free_numbers()) {
    if (name == "phi") numbers[name] = dense(x.features()).values();
    if (name == "m") numbers[name] = {static_cast<double>(x.features().columns())};
    if (name == "x") numbers[name] = logit_slopes(x.model(), dense(x.scores()));
    if (name == "p") numbers[name] = {static_cast<double>(x.theta().size())};
    if (name == "theta") numbers[name].resize(x.theta().size());
    if (name == "chain_factor") numbers[name] = {box.chain_factor()};
    if (name == "extra_G1") numbers[name] = {has_box ? std::max(0.0, box.g1() - x.g1()) : 0};
    if (name == "lambda_share") numbers[name] = {box.lambda_share()};
    if (name == "mu_share") numbers[name] = {box.mu_share()};
    if (name == "extra_epsilon") numbers[name] = {box.extra_epsilon()};
  }
  return numbers;
}

Registry<Check> paper_checks(const SharedTexts& texts) {
  std::vector<CheckEntry> entries = measured_assumptions();
  entries.push_back(regret_theorem());
  for (const Stated& one : stated_checks()) {
    const CheckEntry entry{
        one.id,
        one.help,
        one.settings,
        {from_file(one, Form::printed, texts), from_file(one, Form::repaired, texts),
         one.restated_as, one.is_quoted ? "Ganesh and Aggarwal" : ""}};
    entries.push_back(one.standing == Assumes::nothing ? entry : under(one.standing, entry));
  }
  std::ranges::stable_sort(entries, {}, [](const CheckEntry& entry) {
    const std::vector<std::string> parts = split(entry.name, '-');
    if (!parse_count(parts.back())) return std::pair(3, std::uint64_t{0});
    const int group = parts[0] == "assumption" ? 0 : parts[0] == "eq" ? 2 : 1;
    return std::pair(group, parse_count(parts[1]).value_or(0));
  });
  Registry<Check> checks("check");
  for (CheckEntry& entry : entries) {
    entry.value.bounds_its_errors = true;
    checks.add(std::move(entry));
  }
  return checks;
}

}  // namespace unichain
