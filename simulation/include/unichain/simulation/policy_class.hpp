#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "unichain/simulation/features.hpp"
#include "unichain/support/random.hpp"

namespace unichain {

/// One transition, as rows and a choice of a StateTable.
struct Sample {
  std::uint32_t state = 0;
  std::uint32_t choice = 0;
  std::uint32_t next = 0;
};

/// A state as a policy class sees it.
struct PolicyInput {
  /// Its place in the list of all choices; meaningful only where the states are listed.
  IndexRange choices;
  std::span<const std::uint32_t> actions;
  /// Empty unless the class has features().
  std::span<const SparseEntry> features;
};

/// The states of a block, with what a policy has computed for them.
struct PolicyBlock {
  const StateTable& states;
  const SparseRows& features;
  /// π(a|s) by choice, valid in every state that a sample starts from.
  std::span<const double> probabilities;

  PolicyInput input(std::size_t row) const {
    return {states.choices(row), states.actions(row),
            row < features.rows() ? features[row] : std::span<const SparseEntry>()};
  }
};

/// The scores of a block's samples, in rows that are padded with zeros for vector instructions.
/// Samples of one choice may share a row.
class DenseScores {
 public:
  /// Makes room, and returns the samples whose rows are to be written, in the order of the rows.
  std::span<const Sample> assign(std::span<const Sample> samples, std::size_t choices,
                                 std::size_t columns);
  double* row(std::size_t index) { return values_.data() + index * width_; }

  std::size_t columns() const { return columns_; }
  std::size_t width() const { return width_; }
  const double* of_sample(std::size_t t) const { return values_.data() + rows_[t] * width_; }

 private:
  std::size_t columns_ = 0;
  std::size_t width_ = 0;
  std::vector<double> values_;
  /// By sample, and by choice.
  std::vector<std::uint32_t> rows_;
  std::vector<std::uint32_t> rows_of_choices_;
  std::vector<Sample> distinct_;
};

/// A family of policies π_θ. It is immutable, so runs share it. A new class overrides
/// parameter_count(), probabilities() and add_score().
class PolicyClass {
 public:
  enum class Form {
    general,
    /// A softmax of logits that are linear in θ.
    log_linear,
    /// Log-linear, and able to give each listed choice any logit: see set_logits().
    free_logits,
    /// Free logits, with θ itself holding the logit of each choice.
    table,
  };

  virtual ~PolicyClass() = default;

  virtual std::size_t parameter_count() const = 0;
  /// π_θ(·|s) for the available actions.
  virtual void probabilities(std::span<const double> theta, const PolicyInput& state,
                             std::span<double> out) const = 0;
  /// Adds ∇ log π_θ(a|s) to the open row of `out`, for the available action at `position`.
  virtual void add_score(std::span<const double> theta, const PolicyInput& state,
                         std::span<const double> probabilities, std::size_t position,
                         SparseRows& out) const = 0;

  /// Appends each sample's score as a row of `out`.
  virtual void scores(std::span<const double> theta, const PolicyBlock& block,
                      std::span<const Sample> samples, SparseRows& out) const {
    score_each(*this, theta, block, samples, out);
  }
  /// The same scores as dense rows, for a class that finds those quicker. It returns whether it
  /// did.
  virtual bool dense_scores(std::span<const double> /*theta*/, const PolicyBlock& /*block*/,
                            std::span<const Sample> /*samples*/, DenseScores& /*out*/) const {
    return false;
  }
  /// The features of the state that the class reads, or null.
  virtual const Features* features() const { return nullptr; }
  /// θ₀: zero unless overridden.
  virtual std::vector<double> initial_parameters(Random& random) const;
  virtual Form form() const { return Form::general; }
  /// For the forms with free logits: the θ that gives these logits, one per listed choice.
  virtual void set_logits(std::span<const double> logits, std::span<double> theta) const;
  /// For a softmax of θ·φ(s, a): φ, with a row for each listed choice.
  virtual std::optional<SparseRows> pair_features(const StateTable& /*states*/) const { return {}; }

 protected:
  /// A final class that passes itself gets a loop with no virtual call.
  template <class Self>
  static void score_each(const Self& self, std::span<const double> theta, const PolicyBlock& block,
                         std::span<const Sample> samples, SparseRows& out) {
    for (const Sample& sample : samples) {
      const PolicyInput state = block.input(sample.state);
      self.add_score(theta, state,
                     block.probabilities.subspan(state.choices.first, state.choices.size()),
                     sample.choice - state.choices.first, out);
      out.end_row();
    }
  }
};

/// Turns logits into probabilities, in place.
void softmax(std::span<double> logits);

using PolicyClassFactory = std::function<std::shared_ptr<const PolicyClass>(
    const Space&, const Settings&, const Registry<FeatureFactory>&)>;

Registry<PolicyClassFactory> builtin_policy_classes();

/// logit(s, a) = θ·x(s, a), with one row x for each listed choice.
std::shared_ptr<const PolicyClass> choice_feature_policy(SparseRows choice_features);

/// Uniform over the available actions, with no parameters.
std::shared_ptr<const PolicyClass> uniform_policy_class();

/// θ is the policy itself: one probability for each listed choice.
std::shared_ptr<const PolicyClass> direct_policy_class(const StateTable& states);

Policy policy_at(const PolicyClass& policy_class, std::span<const double> theta,
                 const StateTable& states);
PolicyTables policy_tables(const PolicyClass& policy_class, std::span<const double> theta,
                           const StateTable& states);

}  // namespace unichain
