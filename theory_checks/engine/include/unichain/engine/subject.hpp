#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "unichain/engine/instance.hpp"
#include "unichain/exact/evaluation.hpp"
#include "unichain/simulation/representation.hpp"

namespace unichain {

struct CheckOptions {
  Representations representations;
  /// For each exact quantity. A check that needs more is skipped.
  Budget budget{.operations = 3e9, .bytes = 4e8};
  Precision precision = Precision::standard;
  /// Whether a check may run the learner.
  bool may_sample = true;
  /// Whether a confirmed refutation keeps the text of its certificate.
  bool gives_certificate = false;
  std::stop_token stop;
};

/// An instance with its exact quantities at θ. Its problem() is in the paper's form: maximise a
/// reward in [0, 1], and keep each margin in [−1, 1] at 0 or above. Signals that already lie there
/// are taken as given. Its optimum() is that of the nearest feasible problem.
class Subject : public Evaluation {
 public:
  /// It refers to the options. Throws InputError for a wrong θ, policy class or features.
  Subject(Instance instance, const CheckOptions& options);

  const Instance& instance() const { return instance_; }
  const CheckOptions& options() const { return check_options_; }

  const Representation& representation() const { return representation_; }
  const StateTable& states() const { return *states_; }
  std::span<const double> theta() const { return theta_; }
  /// The largest distance between two scores of one state. For a log-linear class it does not
  /// depend on θ, bounds G₁, and its square over 4 bounds G₂.
  double score_diameter() const;
  /// λ of Assumption 3. When M is 0 any λ will do, and this is 1.
  double lambda() const { return critic().lambda().value_or(1); }
  /// δ, in the units of problem(); negative when the constraints are infeasible.
  double slater_margin() const;

 private:
  struct Parts;
  Subject(const CheckOptions& options, Parts&& parts);

  Instance instance_;
  const CheckOptions& check_options_;
  std::shared_ptr<const StateTable> states_;
  Representation representation_;
  std::vector<double> theta_;
};

}  // namespace unichain
