#pragma once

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

/// ∂ log π(a) / ∂ logit(b). The chosen action's entry sums the others, since 1 − π(a) would lose
/// its digits as π(a) nears 1.
inline double logit_score(std::span<const double> probabilities, std::size_t a, std::size_t b) {
  if (a != b) return -probabilities[b];
  double others = 0;
  for (std::size_t i = 0; i < probabilities.size(); ++i) others += i == a ? 0 : probabilities[i];
  return others;
}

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
