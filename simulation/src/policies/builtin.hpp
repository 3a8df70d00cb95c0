#pragma once

#include <array>

#include "unichain/simulation/policy_class.hpp"

namespace unichain {

inline constexpr std::size_t kMostHiddenUnits = 256;
inline constexpr std::size_t kUsualHiddenUnits = 12;

std::shared_ptr<const PolicyClass> tabular_softmax(const StateTable& states);
std::shared_ptr<const PolicyClass> reduced_softmax(std::shared_ptr<const StateTable> states);
std::shared_ptr<const PolicyClass> log_linear_softmax(std::shared_ptr<const Features> features,
                                                      std::size_t actions);
std::shared_ptr<const PolicyClass> neural_softmax(std::shared_ptr<const Features> features,
                                                  std::size_t hidden, std::size_t actions);

/// ∂ log π(a) / ∂ logit(b) for each b, with no branch on the action a that was taken. Its own entry
/// sums the others, since 1 − π(a) would lose its digits as π(a) nears 1.
class LogitScores {
 public:
  LogitScores(std::span<const double> probabilities, std::size_t taken)
      : probabilities_(probabilities.data()), taken_(taken) {
    for (std::size_t i = 0; i + 1 < probabilities.size(); ++i)
      others_ += probabilities[i + (i >= taken ? 1 : 0)];
  }

  double operator()(std::size_t b) const {
    const std::array scores{-probabilities_[b], others_};
    return scores[b == taken_ ? 1 : 0];
  }

 private:
  const double* probabilities_;
  std::size_t taken_;
  double others_ = 0;
};

/// Gives a final class its block of scores with no virtual call per sample.
template <class Self>
class InlineScores : public PolicyClass {
 public:
  void scores(std::span<const double> theta, const PolicyBlock& block,
              std::span<const Sample> samples, SparseRows& out) const final {
    score_each(static_cast<const Self&>(*this), theta, block, samples, out);
  }
};

}  // namespace unichain
