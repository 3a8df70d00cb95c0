#include "policies/lane_scores.hpp"

namespace unichain {
namespace {

/// logit(s, a) = Σ_f θ[a, f] x_f(s).
class LogLinearSoftmax final : public LaneScores<LogLinearSoftmax> {
 public:
  LogLinearSoftmax(std::shared_ptr<const Features> features, std::size_t actions)
      : features_(std::move(features)), width_(features_->dimension()), actions_(actions) {}

  std::size_t parameter_count() const override { return actions_ * width_; }
  const Features* features() const override { return features_.get(); }
  Form form() const override { return Form::log_linear; }

  void write_probabilities(std::span<const double> theta, const PolicyInput& state,
                           std::span<double> out) const {
    const auto row = [&](std::size_t b) { return &theta[state.actions[b] * width_]; };
    lane_softmax(out, [&](const auto& at, Lanes& logits) {
      dot_rows(state.features, {row(at[0]), row(at[1]), row(at[2]), row(at[3])}, logits);
    });
  }

  static std::size_t entry_count(const PolicyInput& state) {
    return state.actions.size() * state.features.size();
  }

  template <class Score>
  void write_score(std::span<const double> /*theta*/, const PolicyInput& state,
                   std::span<const double> probabilities, std::size_t position, Score score) const {
    score.put(
        probabilities.size(),
        [actions = state.actions.data(), width = width_](std::size_t b) {
          return actions[b] * width;
        },
        LogitScores(probabilities, position), state.features);
  }

  std::optional<SparseRows> pair_features(const StateTable& states) const override {
    const FeatureTable of_states = feature_table(*features_, states);
    SparseRows rows(parameter_count());
    for (std::size_t state = 0; state < states.size(); ++state) {
      for (const std::size_t action : states.actions(state)) {
        for (const SparseEntry& x : of_states[state]) rows.add(action * width_ + x.column, x.value);
        rows.end_row();
      }
    }
    return rows;
  }

 private:
  std::shared_ptr<const Features> features_;
  std::size_t width_;
  std::size_t actions_;
};

class ChoiceFeatureSoftmax final : public InlineScores<ChoiceFeatureSoftmax> {
 public:
  explicit ChoiceFeatureSoftmax(SparseRows rows) : rows_(std::move(rows)) {}

  std::size_t parameter_count() const override { return rows_.columns(); }
  Form form() const override { return Form::log_linear; }

  void probabilities(std::span<const double> theta, const PolicyInput& state,
                     std::span<double> out) const override {
    for (std::size_t b = 0; b < out.size(); ++b)
      out[b] = dot(rows_[state.choices.first + b], theta);
    softmax(out);
  }

  // Σ_b π(b) (x(a) − x(b)), which is exactly 0 where the actions share their features.
  void add_score(std::span<const double> /*theta*/, const PolicyInput& state,
                 std::span<const double> probabilities, std::size_t position,
                 SparseRows& out) const override {
    const std::vector<double> chosen = dense_row(rows_, state.choices.first + position);
    std::vector<double> score(chosen.size());
    for (std::size_t b = 0; b < probabilities.size(); ++b) {
      const std::vector<double> other = dense_row(rows_, state.choices.first + b);
      for (std::size_t i = 0; i < score.size(); ++i)
        score[i] += probabilities[b] * (chosen[i] - other[i]);
    }
    for (std::size_t i = 0; i < score.size(); ++i) {
      if (score[i] != 0) out.add(i, score[i]);
    }
  }

  std::optional<SparseRows> pair_features(const StateTable& /*states*/) const override {
    return rows_;
  }

 private:
  SparseRows rows_;
};

}  // namespace

std::shared_ptr<const PolicyClass> log_linear_softmax(std::shared_ptr<const Features> features,
                                                      std::size_t actions) {
  if (features->dimension() * actions > 100'000'000) {
    throw InputError("the policy would have over 1e8 parameters: lower policy_size");
  }
  return std::make_shared<LogLinearSoftmax>(std::move(features), actions);
}

std::shared_ptr<const PolicyClass> choice_feature_policy(SparseRows choice_features) {
  return std::make_shared<ChoiceFeatureSoftmax>(std::move(choice_features));
}

}  // namespace unichain
