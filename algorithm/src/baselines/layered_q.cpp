#include <algorithm>
#include <cmath>

#include "builtin_learners.hpp"
#include "unichain/algorithm/stepper.hpp"

namespace unichain {
namespace {

/// Each epoch estimates the mean of the first H powers of the Bellman operator, applied to the last
/// epoch's values. Layer h has H − h steps to go, and layer H holds those terminal values.
class LayeredQLearning final : public Learner {
 public:
  explicit LayeredQLearning(const LearnerContext& context)
      : stepper_(context),
        states_(stepper_.states()),
        layers_(context.settings.count("horizon")),
        offset_(context.settings.real("rate_offset")),
        bonus_(context.settings.real("bonus")),
        span_(context.settings.real("span")),
        period_(context.settings.count("projection_period")),
        random_(context.seed, Stream::learner),
        q_(states_.choice_count() * layers_),
        v_(states_.size() * (layers_ + 1)),
        averaged_(states_.size()),
        visits_(states_.choice_count()),
        state_visits_(states_.size()) {}

  void advance() override {
    begin_epoch();
    for (double visits = 0; visits < longest_count_;) {
      const std::size_t state = stepper_.state();
      const std::size_t choice = best_choice(state, random_.below(layers_));
      learn(state, choice, stepper_.take(choice)[0]);
      visits = visits_[choice];
    }
    longest_count_ = std::ceil(longest_count_ * (1 + 1 / offset_));
    if (++epochs_ % period_ != 0) return;
    const double ceiling = std::ranges::min(averaged_) + 2 * span_;
    for (double& value : averaged_) value = std::min(value, ceiling);
  }

  Policy policy() const override {
    Policy policy(states_.choice_count());
    for (std::size_t state = 0; state < states_.size(); ++state) {
      for (std::size_t layer = 0; layer < layers_; ++layer)
        policy[best_choice(state, layer)] += 1 / static_cast<double>(layers_);
    }
    return policy;
  }

 private:
  std::size_t best_choice(std::size_t state, std::size_t layer) const {
    return stepper_.best_choice(state,
                                [&](std::size_t choice) { return q_[choice * layers_ + layer]; });
  }

  void begin_epoch() {
    const double highest = std::ranges::max(averaged_);
    for (std::size_t state = 0; state < states_.size(); ++state) {
      double* const v = &v_[state * (layers_ + 1)];
      for (std::size_t layer = 0; layer < layers_; ++layer)
        v[layer] = highest + static_cast<double>(layers_ - layer);
      v[layers_] = averaged_[state];
      // What a state keeps if this epoch never visits it.
      averaged_[state] = highest + static_cast<double>(layers_ + 1) / 2;
      for (const std::size_t choice : states_.choices(state))
        std::copy_n(v, layers_, &q_[choice * layers_]);
    }
    std::ranges::fill(visits_, 0);
    std::ranges::fill(state_visits_, 0);
  }

  void learn(std::size_t state, std::size_t choice, double reward) {
    const double visits = ++visits_[choice];
    const double rate = (offset_ + 1) / (offset_ + visits);
    const double optimistic = reward + bonus_ / std::sqrt(visits);
    const double* const next = &v_[stepper_.state() * (layers_ + 1)];
    double total = 0;
    for (std::size_t layer = layers_; layer-- > 0;) {
      double& q = q_[choice * layers_ + layer];
      q += rate * (optimistic + next[layer + 1] - q);
      double highest = q;
      for (const std::size_t other : states_.choices(state))
        highest = std::max(highest, q_[other * layers_ + layer]);
      total += v_[state * (layers_ + 1) + layer] = highest;
    }
    averaged_[state] +=
        (total / static_cast<double>(layers_) - averaged_[state]) / ++state_visits_[state];
  }

  Stepper stepper_;
  const StateTable& states_;
  std::size_t layers_;
  double offset_;
  double bonus_;
  double span_;
  std::uint64_t period_;
  Random random_;
  /// By choice, or by state, and then by layer.
  std::vector<double> q_;
  std::vector<double> v_;
  /// The mean of v over the layers, and over this epoch's visits.
  std::vector<double> averaged_;
  std::vector<double> visits_;
  std::vector<double> state_visits_;
  /// An epoch ends when some choice has been taken this often in it.
  double longest_count_ = 1;
  std::uint64_t epochs_ = 0;
};

void review_layered_q(const Space& space, const Representation& /*representation*/,
                      Settings& settings) {
  if (settings.real("horizon") * static_cast<double>(space.listed->choice_count()) > 1e8)
    throw InputError("its tables would have over 1e8 entries; lower horizon");
}

}  // namespace

LearnerEntry layered_q_entry() {
  return {"layered-q",
          "after Agrawal and Agrawal 2024: optimistic Q-learning in H layers; ignores constraints",
          {count_setting("horizon", "H", kAtLeastOne, "ln(T)/2",
                         "layers; in theory a bound on the time to some frequent state"),
           real_setting("rate_offset", "C", kPositive, "1",
                        "the step at visit n is (C+1)/(C+n), and epochs grow by 1+1/C"),
           real_setting("bonus", "", kNonNegative, "0.2*sqrt(ln(T))",
                        "the bonus is this over sqrt(visits)"),
           real_setting("span", "", kPositive, "2*H", "the values are clipped to twice this span"),
           count_setting("projection_period", "K", kAtLeastOne, "2", "epochs between the clips")},
          learner_type<LayeredQLearning>({.listed_states = true}, review_layered_q)};
}

}  // namespace unichain
