#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "unichain/simulation/representation.hpp"
#include "unichain/simulation/simulator.hpp"

namespace unichain {

/// What a learner shows of one epoch, in scaled units. Any part may be empty.
struct EpochView {
  /// The parameters that the estimates belong to.
  std::span<const double> theta;
  /// λ, one for each constraint.
  std::span<const double> multipliers;
  /// η, one for each signal.
  std::span<const double> eta;
  /// ζ by feature and ω by parameter, each with the signals side by side.
  std::span<const double> zeta;
  std::span<const double> omega;
};

class Observer {
 public:
  virtual ~Observer() = default;
  /// Whether this epoch's view is wanted. Most are not, so a view need not be cheap to make.
  virtual bool is_due() const = 0;
  virtual void observe(const EpochView& view) = 0;
};

/// What a learner asks to be told, beyond the space.
struct LearnerNeeds {
  /// A policy class and critic features, with their settings.
  bool representation = false;
  bool listed_states = false;
  /// The value of every signal for every choice, but not the transitions.
  bool signals = false;
  bool optimal_policy = false;
};

struct LearnerContext {
  /// It ends the run at exactly T steps, by an exception that the learner must let pass.
  Simulator& simulator;
  const Space& space;
  /// A setting that stands for the Slater margin receives the computed δ unless the user gives one.
  const Settings& settings;
  Observer& observer;
  /// T.
  std::uint64_t steps = 0;
  std::uint64_t seed = 0;

  // Each of these is empty unless the learner's needs name it.
  Representation representation;
  /// Scaled, by signal and then by choice. The reward of a ratio changes as the run goes on.
  std::span<const std::vector<double>> signals;
  std::span<const double> optimal_policy;
};

/// For how long a learner promises to draw its actions from what policy() shows.
enum class PolicyTenure {
  /// No promise: the policy may change at any step, or policy() may be only a summary.
  unknown,
  /// From the first step of each advance() to its last.
  epoch,
  /// The same, with epochs that lengthen, so that a run has of order ln T of them.
  episode,
  /// From the run's first step to its last.
  run,
};

/// In scaled units, and valid until the learner next moves.
struct LearnedParameters {
  /// Of the context's policy class.
  std::span<const double> theta;
  std::span<const double> multipliers;
};

class Learner {
 public:
  virtual ~Learner() = default;
  /// Takes one epoch of at least one step. It is called until the run ends.
  virtual void advance() = 0;
  /// The present policy by choice; empty when there is none to show.
  virtual Policy policy() const { return {}; }
  /// Runs have a pseudo-regret only when this is known.
  virtual PolicyTenure policy_tenure() const { return PolicyTenure::unknown; }
  /// What a run keeps at its end, so that another can start from it.
  virtual LearnedParameters learned_parameters() const { return {}; }
};

struct LearnerType {
  /// The context outlives the learner.
  std::function<std::unique_ptr<Learner>(const LearnerContext&)> make;
  LearnerNeeds needs;
  /// Optional, and called before any run: it throws InputError for a space that the learner cannot
  /// take, and marks the settings that will have no effect.
  std::function<void(const Space&, const Representation&, Settings&)> review;
  /// Change it when the learner's results change, so that stored runs are not taken for its own.
  std::string revision;
  /// It heeds the reward alone, so `probe` gives it no constraint.
  bool ignores_constraints = false;
};

/// A learner throws this to have its run begun once more, as a compiled loop does in order to show
/// where its error arises.
struct RunAgain {};

/// δ in scaled units, which is computed when the model is known.
SettingSpec slater_setting();

/// For LearnerType::review: marks these settings as idle when there is no constraint.
void mark_idle_without_constraints(const Space& space,
                                   std::initializer_list<std::string_view> names,
                                   Settings& settings);

/// The type of a learner class whose constructor takes the context.
template <class Class>
LearnerType learner_type(LearnerNeeds needs = {}, decltype(LearnerType::review) review = {}) {
  return {[](const LearnerContext& context) { return std::make_unique<Class>(context); }, needs,
          std::move(review)};
}

using LearnerEntry = Registry<LearnerType>::Entry;

/// The learners that keep no model, and the controls.
Registry<LearnerType> model_free_learners();

}  // namespace unichain
