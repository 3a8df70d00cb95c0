#include <algorithm>

#include "policies/builtin.hpp"

namespace unichain {
namespace {

class TabularSoftmax final : public InlineScores<TabularSoftmax> {
 public:
  explicit TabularSoftmax(std::size_t choices) : choices_(choices) {}

  std::size_t parameter_count() const override { return choices_; }
  Form form() const override { return Form::table; }

  void probabilities(std::span<const double> theta, const PolicyInput& state,
                     std::span<double> out) const override {
    for (std::size_t b = 0; b < out.size(); ++b) out[b] = theta[state.choices.first + b];
    softmax(out);
  }

  void add_score(std::span<const double> /*theta*/, const PolicyInput& state,
                 std::span<const double> probabilities, std::size_t position,
                 SparseRows& out) const override {
    const LogitScores logit_scores(probabilities, position);
    for (std::size_t b = 0; b < probabilities.size(); ++b) {
      out.add(state.choices.first + b, logit_scores(b));
    }
  }

  void set_logits(std::span<const double> logits, std::span<double> theta) const override {
    std::ranges::copy(logits, theta.begin());
  }

  std::optional<SparseRows> pair_features(const StateTable& /*states*/) const override {
    SparseRows rows(choices_);
    for (std::size_t choice = 0; choice < choices_; ++choice) {
      rows.add(choice, 1);
      rows.end_row();
    }
    return rows;
  }

 private:
  std::size_t choices_;
};

class ReducedSoftmax final : public InlineScores<ReducedSoftmax> {
 public:
  explicit ReducedSoftmax(std::shared_ptr<const StateTable> states)
      : states_(std::move(states)), first_parameter_(states_->choice_count()) {
    for (std::size_t row = 0; row < states_->size(); ++row) {
      first_parameter_[states_->choices(row).first] = states_->choices(row).first - row;
    }
  }

  std::size_t parameter_count() const override { return states_->choice_count() - states_->size(); }
  Form form() const override { return Form::free_logits; }

  void probabilities(std::span<const double> theta, const PolicyInput& state,
                     std::span<double> out) const override {
    std::ranges::copy(theta.subspan(first_parameter_[state.choices.first], out.size() - 1),
                      out.begin());
    out.back() = 0;
    softmax(out);
  }

  void add_score(std::span<const double> /*theta*/, const PolicyInput& state,
                 std::span<const double> probabilities, std::size_t position,
                 SparseRows& out) const override {
    const LogitScores logit_scores(probabilities, position);
    for (std::size_t b = 0; b + 1 < probabilities.size(); ++b) {
      out.add(first_parameter_[state.choices.first] + b, logit_scores(b));
    }
  }

  void set_logits(std::span<const double> logits, std::span<double> theta) const override {
    for (std::size_t row = 0; row < states_->size(); ++row) {
      const IndexRange choices = states_->choices(row);
      for (std::size_t choice = choices.first; choice + 1 < choices.last; ++choice) {
        theta[choice - row] = logits[choice] - logits[choices.last - 1];
      }
    }
  }

 private:
  std::shared_ptr<const StateTable> states_;
  /// Indexed by each state's first choice.
  std::vector<std::size_t> first_parameter_;
};

class UniformChoice final : public PolicyClass {
 public:
  std::size_t parameter_count() const override { return 0; }
  void probabilities(std::span<const double> /*theta*/, const PolicyInput& /*state*/,
                     std::span<double> out) const override {
    std::ranges::fill(out, 1 / static_cast<double>(out.size()));
  }
  void add_score(std::span<const double> /*theta*/, const PolicyInput& /*state*/,
                 std::span<const double> /*probabilities*/, std::size_t /*position*/,
                 SparseRows& /*out*/) const override {}
};

class DirectProbabilities final : public PolicyClass {
 public:
  explicit DirectProbabilities(std::size_t choices) : choices_(choices) {}

  std::size_t parameter_count() const override { return choices_; }
  void probabilities(std::span<const double> theta, const PolicyInput& state,
                     std::span<double> out) const override {
    std::ranges::copy(theta.subspan(state.choices.first, out.size()), out.begin());
  }
  void add_score(std::span<const double> /*theta*/, const PolicyInput& state,
                 std::span<const double> probabilities, std::size_t position,
                 SparseRows& out) const override {
    out.add(state.choices.first + position, 1 / probabilities[position]);
  }

 private:
  std::size_t choices_;
};

}  // namespace

std::shared_ptr<const PolicyClass> tabular_softmax(const StateTable& states) {
  return std::make_shared<TabularSoftmax>(states.choice_count());
}

std::shared_ptr<const PolicyClass> reduced_softmax(std::shared_ptr<const StateTable> states) {
  return std::make_shared<ReducedSoftmax>(std::move(states));
}

std::shared_ptr<const PolicyClass> uniform_policy_class() {
  return std::make_shared<UniformChoice>();
}

std::shared_ptr<const PolicyClass> direct_policy_class(const StateTable& states) {
  return std::make_shared<DirectProbabilities>(states.choice_count());
}

}  // namespace unichain
