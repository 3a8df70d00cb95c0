#pragma once

#include <vector>

#include "table/accuracies.hpp"
#include "table/policy_view.hpp"
#include "unichain/exact/quantities.hpp"

/// The one table of quantities. An entry in any group reaches analyze, list, claims, Python and the
/// docs.
namespace unichain::table {

std::vector<Quantity> policy_quantities();
std::vector<Quantity> kernel_quantities();
std::vector<Quantity> mixing_quantities();
std::vector<Quantity> optimal_quantities();
std::vector<Quantity> actor_quantities();
std::vector<Quantity> critic_quantities();

using X = const Evaluation&;
using In = const Query<double>&;
using ExactIn = const Query<Rational>&;

inline constexpr Prerequisites kOneClass{.one_class = true};

inline const QuantityArgument& discount() {
  static const QuantityArgument argument{"gamma", QuantityArgument::Kind::discount};
  return argument;
}

inline const QuantityArgument& step_count() {
  static const QuantityArgument argument{"t", QuantityArgument::Kind::steps};
  return argument;
}

/// Gives an entry whichever evaluators it lacks, from one function of a PolicyView. `analyze` gives
/// such an entry on request.
template <class Compute>
Quantity in_any_scalar(Quantity quantity, Compute /*compute*/) {
  quantity.on_request = true;
  if (quantity.evaluate == nullptr)
    quantity.evaluate = [](X x, In in) { return in_floating_point(x, in, Compute(), Compute()); };
  quantity.evaluate_exactly = [](X x, ExactIn in) { return Compute()(exact_view(x, in)); };
  return quantity;
}

}  // namespace unichain::table
