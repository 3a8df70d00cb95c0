#include <algorithm>
#include <cmath>

#include "entries.hpp"
#include "explorer/optimistic_values.hpp"
#include "unichain/algorithm/payback.hpp"
#include "unichain/algorithm/stepper.hpp"

namespace unichain {
namespace {

constexpr int kStepsForEachPrice = 16;

/// Steers each multiplier by its margin. The steps are relative to the multiplier and to the
/// margin's own size, so that neither δ nor a scale need be known.
class PriceControl {
 public:
  explicit PriceControl(const LearnerContext& context)
      : horizon_(static_cast<double>(context.steps)),
        step_(context.settings.real("dual_step")),
        tightening_(context.settings.real("tighten") / std::sqrt(horizon_)),
        accounts_(context.space.constraint_count()),
        prices_(accounts_.size() + 1) {
    prices_[0] = 1;
  }

  /// 1 and then the multipliers.
  std::span<const double> prices() const { return prices_; }

  /// The multiplier follows the `foreseen` margins, and their target follows the observed ones.
  void add(std::size_t constraint, double margin, double foreseen) {
    Account& account = accounts_[constraint];
    account.surplus += margin - tightening_;
    account.squares += margin * margin;
    account.recent += foreseen;
  }

  void step(double elapsed) {
    for (std::size_t k = 0; k < accounts_.size(); ++k) {
      Account& account = accounts_[k];
      const double size = std::sqrt(account.squares / elapsed) + kLeastSize;
      const double target = std::clamp(
          tightening_ + payback_margin(account.surplus, horizon_, elapsed), -size / 2, size / 2);
      const double change = step_ * (target * kStepsForEachPrice - account.recent) /
                            (size * std::sqrt(elapsed + kPrelude));
      prices_[k + 1] = std::clamp(
          prices_[k + 1] + (prices_[k + 1] + kSmallPrice) * std::expm1(change), 0.0, kLargestPrice);
      account.recent = 0;
    }
  }

 private:
  static constexpr double kSmallPrice = 0.1;
  static constexpr double kLargestPrice = 100;
  static constexpr double kLeastSize = 1e-12;
  /// Steps shrink as if this many had already passed.
  static constexpr double kPrelude = 256;

  struct Account {
    double recent = 0;
    double surplus = 0;
    double squares = 0;
  };

  double horizon_;
  double step_;
  double tightening_;
  std::vector<Account> accounts_;
  std::vector<double> prices_;
};

OptimisticValues::Options value_options(const LearnerContext& context) {
  const Settings& settings = context.settings;
  return {.discount = 1 - 1 / settings.real("horizon"),
          .hope = settings.real("hope") * std::sqrt(static_cast<double>(context.steps)) /
                  static_cast<double>(context.space.listed->choice_count()),
          .bonus = settings.real("bonus"),
          .reward_drifts = context.space.denominator.has_value()};
}

/// Acts greedily on optimistic values at the present prices, and solves no LP: the prices' own
/// motion mixes the policies on either side of a bound.
class Explorer final : public Learner {
 public:
  explicit Explorer(const LearnerContext& context)
      : observer_(context.observer),
        stepper_(context),
        control_(context),
        values_(stepper_.states(), context.space.signals.size(), value_options(context)),
        uses_(stepper_.states().choice_count()) {
    values_.meet(stepper_.state(), control_.prices());
  }

  void advance() override {
    const std::span<const double> prices = control_.prices();
    for (int step = 0; step < kStepsForEachPrice; ++step) {
      const std::size_t state = stepper_.state();
      const std::size_t choice = values_.best_choice(state, prices);
      const std::span<const double> signals = stepper_.take(choice);
      for (std::size_t g = 1; g < signals.size(); ++g)
        control_.add(g - 1, signals[g], values_.foreseen(state, choice, g));
      values_.learn(state, choice, signals, stepper_.state(), prices);
      earned_ += signals[0];
      elapsed_ += 1;
      uses_[choice] += elapsed_ * elapsed_;
      if (elapsed_ < next_sweep_) continue;
      values_.sweep(prices, earned_ / elapsed_);
      next_sweep_ = elapsed_ + sweep_interval();
    }
    control_.step(elapsed_);
    if (observer_.is_due()) observer_.observe({.multipliers = prices.subspan(1)});
  }

  /// The greedy policy of a moment is on one side of the bound, so this is the mix of recent play.
  Policy policy() const override {
    return stepper_.policy_of_uses(
        uses_, [&](std::size_t choice) { return values_.priced(choice, control_.prices()); });
  }

  LearnedParameters learned_parameters() const override {
    return {.multipliers = control_.prices().subspan(1)};
  }

 private:
  /// Of order √t, and on a large model long enough to bound the cost of a step.
  double sweep_interval() const {
    const double size = values_.size();
    return 1 + std::max(std::sqrt(elapsed_) * std::min(size / 1000, 0.5), size / 200);
  }

  Observer& observer_;
  Stepper stepper_;
  PriceControl control_;
  OptimisticValues values_;
  /// By choice: the sum of t² over the times t at which it was taken.
  std::vector<double> uses_;
  double earned_ = 0;
  double elapsed_ = 0;
  double next_sweep_ = 0;
};

void review_explorer(const Space& space, const Representation& /*representation*/,
                     Settings& settings) {
  mark_idle_without_constraints(space, {"tighten", "dual_step"}, settings);
}

}  // namespace

LearnerEntry explorer_entry() {
  return {"explorer",
          "ours: an optimistic model with prices for the bounds; the first to try on listed states",
          {real_setting("tighten", "", kNonNegative, "0",
                        "aims for a scaled margin of tighten/sqrt(T)"),
           real_setting(
               "hope", "", kNonNegative, "8",
               "an untried action's worth, in units of sqrt(T)/pairs; raise it for a rare prize"),
           real_setting("bonus", "", kNonNegative, "1", "standard errors added to each value"),
           real_setting("horizon", "", kAtLeastOne, "max(2,sqrt(T)/2)", "1/(1-gamma)"),
           real_setting("dual_step", "", kNonNegative, "0.2",
                        "the multiplier's relative step, times sqrt(t)")},
          learner_type<Explorer>({.listed_states = true}, review_explorer)};
}

}  // namespace unichain
