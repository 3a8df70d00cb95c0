#include <algorithm>
#include <cmath>
#include <limits>

#include "entries.hpp"
#include "optimistic_learner.hpp"
#include "pmevi/commutes.hpp"
#include "radii.hpp"

namespace unichain {
namespace {

/// UCRL2's episodes and regions, planned by projected, mitigated extended value iteration. The
/// values are kept among the biases that the commutes allow, and the optimism of a kernel is
/// limited by Bernstein's bound for those biases.
class Pmevi final : public OptimisticLearner {
 public:
  explicit Pmevi(const LearnerContext& context)
      : OptimisticLearner(context, episodic_options(context.settings)),
        count_(states().size()),
        span_(context.settings.real("span")),
        confidence_(context.settings.real("confidence")),
        commutes_(count_, state()),
        values_(count_) {}

 private:
  void after_step(std::size_t next, double reward) override { commutes_.add_step(reward, next); }

  Policy plan() override {
    constexpr int kMostSweeps = 1500;
    bound_biases();
    project(values_);
    const std::vector<double> rewards = optimistic_rewards(confidence_);
    const KernelFor kernel_for = optimistic_kernels(confidence_);
    const std::vector<double> limits = mitigation();
    const double damping = context().settings.real("damping");
    std::vector<std::size_t> greedy(count_);
    std::vector<double> changes(count_);
    Range change{0, std::numeric_limits<double>::infinity()};
    for (int sweep = 0; sweep < kMostSweeps && change.high - change.low >= accuracy(); ++sweep) {
      const SparseRows& kernel = kernel_for(values_);
      for (std::size_t s = 0; s < count_; ++s) {
        changes[s] = -std::numeric_limits<double>::infinity();
        for (const std::size_t choice : states().choices(s)) {
          const double value = rewards[choice] + std::min(dot(kernel[choice], values_),
                                                          empirical_mean(choice) + limits[choice]);
          if (value <= changes[s]) continue;
          changes[s] = value;
          greedy[s] = choice;
        }
      }
      project(changes);
      for (std::size_t s = 0; s < count_; ++s) changes[s] -= values_[s];
      change = range_of(changes);
      for (std::size_t s = 0; s < count_; ++s) values_[s] += damping * (changes[s] - change.low);
    }
    least_gain_ = std::min(least_gain_, change.high);
    Policy policy(states().choice_count());
    for (const std::size_t choice : greedy) policy[choice] = 1;
    return policy;
  }

  double empirical_mean(std::size_t choice) {
    return dot(counts().successors(choice), values_) / std::max(1.0, counts().visits(choice));
  }

  /// Sets bounds_[s][z] ≥ h(s) − h(z), closed under sums along paths.
  void bound_biases() {
    const double optimistic_regret = std::max(0.0, elapsed() * least_gain_ - commutes_.reward());
    const double noise =
        std::sqrt(8 * static_cast<double>(context().steps) * std::log(2 / confidence_));
    const double error = 3 * span_ + (1 + span_) * (1 + noise) + 2 * optimistic_regret;
    const auto bound_by_span = [&] {
      bounds_.assign(count_, std::vector(count_, span_));
      for (std::size_t s = 0; s < count_; ++s) bounds_[s][s] = 0;
    };
    bound_by_span();
    for (std::size_t s = 0; s < count_; ++s) {
      for (std::size_t z = 0; z < count_; ++z) {
        if (const double trips = commutes_.trips(s, z); trips > 0)
          bounds_[s][z] = std::min(span_, commutes_.bias_difference(s, z) + error / trips);
      }
    }
    for (std::size_t via = 0; via < count_; ++via) {
      // No bias fits every estimate, so `span` is too small for their errors to hold.
      if (bounds_[via][via] < 0) return bound_by_span();
      for (std::vector<double>& row : bounds_) {
        for (std::size_t z = 0; z < count_; ++z)
          row[z] = std::min(row[z], row[via] + bounds_[via][z]);
      }
    }
  }

  /// To the largest allowed bias that is nowhere above them.
  void project(std::vector<double>& values) const {
    for (std::size_t s = 0; s < count_; ++s) {
      for (std::size_t z = 0; z < count_; ++z)
        values[s] = std::min(values[s], values[z] + bounds_[s][z]);
    }
  }

  /// By choice: how far the mean of an allowed bias can lie above its empirical mean.
  std::vector<double> mitigation() {
    const RadiusRule rule(context(), elapsed());
    const double events =
        static_cast<double>(states().choice_count()) * static_cast<double>(context().steps);
    const double logarithm = std::log(events / confidence_);
    std::vector<double> limits(states().choice_count(), std::numeric_limits<double>::infinity());
    for (std::size_t s = 0; s < count_; ++s) {
      for (const std::size_t choice : states().choices(s)) {
        const double visits = counts().visits(choice);
        if (visits == 0) continue;
        const double mean = empirical_mean(choice);
        double variance = 0;
        for (const auto& [next, times] : counts().successors(choice)) {
          const double error = (bounds_[s][next] + bounds_[next][s]) / 2;
          variance += times / visits * (std::pow(values_[next] - mean, 2) + 8 * span_ * error);
        }
        const double in_theory =
            std::sqrt(2 * variance * logarithm / visits) + 3 * span_ * logarithm / visits;
        limits[choice] = span_ * rule(in_theory / span_, visits);
      }
    }
    return limits;
  }

  std::size_t count_;
  double span_;
  double confidence_;
  Commutes commutes_;
  Table bounds_;
  std::vector<double> values_;
  /// Of the optimistic gains so far.
  double least_gain_ = 1;
};

void review_pmevi(const Space& space, const Representation& /*representation*/,
                  Settings& /*settings*/) {
  if (space.listed->size() > 300)
    throw InputError(
        "each of its plans takes the cube of the number of states, so it is limited to 300");
}

}  // namespace

LearnerEntry pmevi_entry() {
  std::vector<SettingSpec> specs = episodic_settings("doubling");
  specs.insert(specs.begin(), {radius_setting("0.013"), patience_setting("0.5"),
                               real_setting("span", "", kPositive, "T^(1/5)",
                                            "a bound on the span of the optimal bias"),
                               confidence_setting()});
  return {"pmevi",
          "after Boone and Zhang 2024: optimism within bounds on the bias; ignores constraints",
          specs, learner_type<Pmevi>({.listed_states = true}, review_pmevi)};
}

}  // namespace unichain
