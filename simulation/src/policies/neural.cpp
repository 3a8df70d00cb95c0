#include <algorithm>
#include <array>
#include <cmath>

#include "policies/lane_scores.hpp"

namespace unichain {
namespace {

/// logit(s, a) = (b_a + Σ_j V[a, j] tanh(Σ_f W[j, f] x_f(s))) / √(hidden + 1).
/// θ holds W by rows, then each action's row of V with its b. The divisor keeps scores of order 1.
/// Unless `kHidden` is 0 it is the number of hidden units, and their loops are unrolled.
template <std::size_t kHidden>
class NeuralSoftmax final : public LaneScores<NeuralSoftmax<kHidden>> {
 public:
  NeuralSoftmax(std::shared_ptr<const Features> features, std::size_t units, std::size_t actions)
      : features_(std::move(features)),
        width_(features_->dimension()),
        hidden_(units),
        actions_(actions),
        scale_(1 / std::sqrt(units + 1)) {}

  std::size_t parameter_count() const override { return output_row(actions_); }
  const Features* features() const override { return features_.get(); }

  // Random hidden weights break the symmetry, and zero output weights start from the uniform
  // policy.
  std::vector<double> initial_parameters(Random& random) const override {
    std::vector<double> theta(parameter_count());
    for (std::size_t i = 0; i < output_row(0); ++i) theta[i] = random.normal();
    return theta;
  }

  void write_probabilities(std::span<const double> theta, const PolicyInput& state,
                           std::span<double> out) const {
    const Layer units = activations(theta, state);
    const auto row = [&](std::size_t b) { return &theta[output_row(state.actions[b])]; };
    lane_softmax(out, [&](const auto& at, Lanes& logits) {
      dot_rows(std::span(units.data(), hidden() + 1),
               {row(at[0]), row(at[1]), row(at[2]), row(at[3])}, logits);
      logits *= scale_;
    });
  }

  std::size_t entry_count(const PolicyInput& state) const {
    return state.actions.size() * (hidden() + 1) + hidden() * state.features.size();
  }

  template <class Score>
  void write_score(std::span<const double> theta, const PolicyInput& state,
                   std::span<const double> probabilities, std::size_t position, Score score) const {
    const Layer units = activations(theta, state);
    const LogitScores logit_scores(probabilities, position);
    const auto slope = [&](std::size_t b) { return scale_ * logit_scores(b); };
    const auto row_of = [&](std::size_t b) { return output_row(state.actions[b]); };
    score.put(probabilities.size(), row_of, slope, std::span(units.data(), hidden() + 1));
    Layer back;
    for (std::size_t j = 0; j < hidden(); j += kLaneCount) lanes_at(&back[j]) = Lanes{};
    for (std::size_t b = 0; b < probabilities.size(); ++b)
      add_multiple(back.data(), slope(b), &theta[row_of(b)], hidden());
    for (std::size_t j = 0; j < hidden(); j += kLaneCount)
      lanes_at(&back[j]) *= 1 - lanes_at(&units[j]) * lanes_at(&units[j]);
    score.put(
        hidden(), [width = width_](std::size_t j) { return j * width; },
        [&](std::size_t j) { return back[j]; }, state.features);
  }

 private:
  using Layer = std::array<double, whole_lanes((kHidden > 0 ? kHidden : kMostHiddenUnits) + 1)>;

  std::size_t hidden() const { return kHidden > 0 ? kHidden : hidden_; }
  std::size_t output_row(std::size_t action) const {
    return hidden() * width_ + action * (hidden() + 1);
  }

  /// The hidden units, then a constant 1.
  Layer activations(std::span<const double> theta, const PolicyInput& state) const {
    Layer units;
    for (std::size_t j = 0; j < hidden(); j += kLaneCount) {
      const std::array at = lane_places(j, hidden());
      const auto row = [&](std::size_t lane) { return &theta[at[lane] * width_]; };
      dot_rows(state.features, {row(0), row(1), row(2), row(3)}, lanes_at(&units[j]));
    }
    // tanh through one exponential. In short loops, the processor works on several turns at once.
    for (std::size_t j = 0; j < hidden(); j += kLaneCount) portable::exp(lanes_at(&units[j]) *= 2);
    for (std::size_t j = 0; j < hidden(); j += kLaneCount)
      lanes_at(&units[j]) = 1 - 2 / (1 + lanes_at(&units[j]));
    units[hidden()] = 1;
    return units;
  }

  std::shared_ptr<const Features> features_;
  std::size_t width_;
  std::size_t hidden_;
  std::size_t actions_;
  double scale_;
};

}  // namespace

std::shared_ptr<const PolicyClass> neural_softmax(std::shared_ptr<const Features> features,
                                                  std::size_t hidden, std::size_t actions) {
  if ((features->dimension() + actions) * hidden > 100'000'000) {
    throw InputError("the policy would have over 1e8 parameters: lower policy_size or hidden");
  }
  if (hidden == kUsualHiddenUnits)
    return std::make_shared<NeuralSoftmax<kUsualHiddenUnits>>(std::move(features), hidden, actions);
  return std::make_shared<NeuralSoftmax<0>>(std::move(features), hidden, actions);
}

}  // namespace unichain
