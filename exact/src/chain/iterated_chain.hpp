#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "chain/krylov.hpp"

namespace unichain {

/// Values by state or by class, with the residual of their equations.
struct Iterate {
  std::vector<double> values;
  double residual = 0;
};

/// The long-run quantities of any chain without elimination: one strong component after another,
/// and only those that the question needs.
///
/// Each function improves the vector by state that it is given, which may start empty, and gives
/// nothing when an iteration fails. The vector is then a guess for another try.
class IteratedChain {
 public:
  /// It refers to its arguments. `components` are the chain's strong ones.
  IteratedChain(const SparseChain<double>& chain, Partition components, const Partition& classes);

  /// As for a KrylovSystem.
  void set_kept_fill(double share);

  /// The gain of g in each class, which is within the residual. Sets the `bias` in the classes.
  /// With `masses`, it leaves out the classes that have none.
  std::optional<Iterate> class_means(const std::vector<double>& g, std::vector<double>& bias,
                                     double accuracy, Effort& effort,
                                     std::span<const double> masses = {});

  /// Extends the `values` of the recurrent states by v = g + P v. It returns the residual.
  std::optional<double> extend(const std::vector<double>& g, std::vector<double>& values,
                               double accuracy, Effort& effort);

  /// The chance of ending in each class. Their errors add up to at most the residual. It sets the
  /// expected `visits` to the transient states.
  std::optional<Iterate> absorb(const std::vector<double>& initial, std::vector<double>& visits,
                                Effort& effort);
  /// The class that is sure to be reached, if there is one, or else kNone.
  std::uint32_t only_class_from(const std::vector<double>& initial) const;

  /// Each class's stationary law times its mass.
  bool spread_masses(const std::vector<double>& masses, std::vector<double>& law, Effort& effort);

 private:
  std::uint32_t class_of(std::size_t component) const {
    return classes_.of[members_[component][0]];
  }
  /// This puts the component's members in the order of the system.
  const KrylovSystem& system(std::size_t component);
  void order_members(std::size_t component);
  std::vector<double> gathered(std::size_t component, const std::vector<double>& by_state) const;
  void scatter(std::size_t component, const std::vector<double>& own,
               std::vector<double>& by_state) const;
  /// Calls visit(next, chance) for the edges that leave the state's component.
  template <class Visit>
  void for_each_exit(std::size_t state, const Visit& visit) const;
  std::optional<double> extend_to(std::size_t component, const std::vector<double>& g,
                                  std::vector<double>& values, double accuracy, Effort& effort);

  const SparseChain<double>& chain_;
  Partition components_;
  const Partition& classes_;
  Graph members_;
  double kept_fill_ = 0;
  /// Each state's place in its component's system.
  std::vector<std::uint32_t> place_;
  std::vector<std::unique_ptr<KrylovSystem>> systems_;
};

}  // namespace unichain
