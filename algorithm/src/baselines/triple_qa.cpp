#include <algorithm>
#include <cmath>

#include "builtin_learners.hpp"
#include "unichain/algorithm/stepper.hpp"

namespace unichain {
namespace {

/// SARSA tables for the reward and for each margin on a discounted problem, and a virtual queue for
/// each constraint that changes once a frame.
class TripleQ final : public Learner {
 public:
  explicit TripleQ(const LearnerContext& context)
      : observer_(context.observer),
        stepper_(context),
        signals_(context.space.signals.size()),
        horizon_(context.settings.real("horizon")),
        rate_offset_(context.settings.real("rate_offset")),
        bonus_(context.settings.real("bonus")),
        queue_step_(context.settings.real("queue_step")),
        tightening_(context.settings.real("tightening")),
        frame_(context.settings.count("frame")),
        observes_margins_(context.settings.text("queue_input") == "observed"),
        accepts_by_price_(context.settings.text("acceptance") == "priced"),
        estimates_(stepper_.states().choice_count() * signals_, horizon_),
        acting_(estimates_),
        visits_(stepper_.states().choice_count()),
        multipliers_(signals_ - 1) {}

  void advance() override {
    std::vector<double> means(signals_);
    for (std::uint64_t step = 0; step < frame_; ++step) {
      const std::size_t choice = best_choice();
      const std::span<const double> signals = stepper_.take(choice);
      for (std::size_t g = 0; g < signals_; ++g) {
        means[g] += (observes_margins_ ? signals[g] : acting_[choice * signals_ + g] / horizon_) /
                    static_cast<double>(frame_);
      }
      learn(choice, signals, best_choice());
    }
    if (observer_.is_due()) observer_.observe({.multipliers = multipliers_, .eta = means});
    for (std::size_t k = 0; k < multipliers_.size(); ++k) {
      multipliers_[k] = std::max(0.0, multipliers_[k] + queue_step_ * (tightening_ - means[k + 1]));
    }
    // New multipliers make a new problem, so the counts restart and the tables regain optimism.
    std::ranges::fill(visits_, 0);
    for (std::size_t i = 0; i < acting_.size(); ++i)
      acting_[i] = estimates_[i] = std::min(horizon_, acting_[i] + bonus_);
  }

  Policy policy() const override {
    return stepper_.greedy_policy([&](std::size_t choice) { return priced(acting_, choice); });
  }

 private:
  double priced(const std::vector<double>& table, std::size_t choice) const {
    double value = table[choice * signals_];
    for (std::size_t k = 0; k < multipliers_.size(); ++k)
      value += multipliers_[k] * table[choice * signals_ + k + 1];
    return value;
  }

  std::size_t best_choice() const {
    return stepper_.best_choice(stepper_.state(),
                                [&](std::size_t choice) { return priced(acting_, choice); });
  }

  bool has_fallen(std::size_t choice) const {
    if (accepts_by_price_) return priced(estimates_, choice) <= priced(acting_, choice);
    for (std::size_t i = choice * signals_; i < (choice + 1) * signals_; ++i) {
      if (estimates_[i] > acting_[i]) return false;
    }
    return true;
  }

  void learn(std::size_t choice, std::span<const double> signals, std::size_t next_choice) {
    const double rate = (rate_offset_ + 1) / (rate_offset_ + ++visits_[choice]);
    for (std::size_t g = 0; g < signals_; ++g) {
      const double target = signals[g] + (1 - 1 / horizon_) * acting_[next_choice * signals_ + g] +
                            bonus_ * std::sqrt(rate);
      estimates_[choice * signals_ + g] += rate * (target - estimates_[choice * signals_ + g]);
    }
    if (!has_fallen(choice)) return;
    std::copy_n(estimates_.data() + choice * signals_, signals_,
                acting_.data() + choice * signals_);
  }

  Observer& observer_;
  Stepper stepper_;
  std::size_t signals_;
  double horizon_;
  double rate_offset_;
  double bonus_;
  double queue_step_;
  double tightening_;
  std::uint64_t frame_;
  bool observes_margins_;
  bool accepts_by_price_;
  std::vector<double> estimates_;
  std::vector<double> acting_;
  std::vector<double> visits_;
  std::vector<double> multipliers_;
};

void review_triple_qa(const Space& space, const Representation& /*representation*/,
                      Settings& settings) {
  mark_idle_without_constraints(space, {"queue_step", "tightening", "queue_input", "acceptance"},
                                settings);
}

}  // namespace

LearnerEntry triple_qa_entry() {
  return {
      "triple-qa",
      "after Wei, Liu and Ying 2022: optimistic SARSA with virtual queues",
      {real_setting("horizon", "", kAtLeastOne, "3.7*T^(1/6)", "1/(1-gamma)"),
       real_setting("rate_offset", "chi", kNonNegative, "0.037*T^(1/3)",
                    "the step at visit n is (chi+1)/(chi+n)"),
       count_setting("frame", "", kAtLeastOne, "2*T^(2/3)", "steps between updates of the queues"),
       real_setting("bonus", "", kNonNegative, "0.25*sqrt(ln(T))",
                    "the bonus is this times the root of the step"),
       real_setting("queue_step", "", kNonNegative, "4.1*T^(-1/6)", "the multiplier's step, 1/eta"),
       real_setting("tightening", "epsilon", kNonNegative, "0.017*T^(-1/6)",
                    "the scaled margin aimed for"),
       text_setting("queue_input", {"observed", "estimated"}, "observed",
                    "the margins that fill the queues; the paper's are the tables' estimates"),
       text_setting("acceptance", {"priced", "every"}, "priced",
                    "what must fall for new values to be acted on: their priced sum, or, as in the "
                    "paper, every one")},
      learner_type<TripleQ>({.listed_states = true}, review_triple_qa)};
}

}  // namespace unichain
