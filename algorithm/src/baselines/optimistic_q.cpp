#include <cmath>

#include "builtin_learners.hpp"
#include "unichain/algorithm/stepper.hpp"

namespace unichain {
namespace {

/// Q-learning on a discounted problem, with a bonus and tables that only ever fall.
class OptimisticQLearning final : public Learner {
 public:
  explicit OptimisticQLearning(const LearnerContext& context)
      : stepper_(context),
        horizon_(context.settings.real("horizon")),
        bonus_(context.settings.real("bonus")),
        pairs_(stepper_.states().choice_count(), {0, horizon_ + 1, horizon_ + 1}) {}

  void advance() override {
    const double discount = horizon_ / (horizon_ + 1);
    Pair& pair = pairs_[best_choice()];
    const double reward = stepper_.take(&pair - pairs_.data())[0];
    pair.visits += 1;
    const double target = reward + discount * pairs_[best_choice()].lowest +
                          bonus_ * std::sqrt(horizon_ / pair.visits);
    pair.estimate += (horizon_ + 1) / (horizon_ + pair.visits) * (target - pair.estimate);
    pair.lowest = std::min(pair.lowest, pair.estimate);
  }

  Policy policy() const override {
    return stepper_.greedy_policy([&](std::size_t choice) { return pairs_[choice].lowest; });
  }

 private:
  struct Pair {
    double visits;
    double estimate;
    double lowest;
  };

  std::size_t best_choice() const {
    return stepper_.best_choice(stepper_.state(),
                                [&](std::size_t choice) { return pairs_[choice].lowest; });
  }

  Stepper stepper_;
  double horizon_;
  double bonus_;
  std::vector<Pair> pairs_;
};

}  // namespace

LearnerEntry optimistic_q_entry() {
  return {"optimistic-q",
          "after Wei et al. 2020: optimistic discounted Q-learning; ignores constraints",
          {real_setting("horizon", "H", kPositive, "(T/(S*A*ln(T)))^(1/3)", "gamma/(1-gamma)"),
           real_setting("bonus", "", kNonNegative, "0.2*sqrt(ln(T))",
                        "the bonus is this times sqrt(H/visits)")},
          learner_type<OptimisticQLearning>({.listed_states = true})};
}

}  // namespace unichain
