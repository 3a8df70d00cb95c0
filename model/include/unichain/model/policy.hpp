#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "unichain/model/model.hpp"
#include "unichain/support/table.hpp"

namespace unichain {

/// A stationary policy: π(a|s) for each choice of a model.
using Policy = std::vector<double>;

/// A deterministic stationary policy: the choice taken in each state.
using DeterministicPolicy = std::vector<std::size_t>;

Policy uniform_policy(const Model& model);
Policy to_policy(const Model& model, const DeterministicPolicy& choices);

/// Each state's choices in proportion to their weights, or as in `fallback` where all are zero.
Policy policy_from_weights(const Model& model, std::span<const double> weights, Policy fallback);

/// Σ_a π(a|s) g(s, a) for each state.
std::vector<double> state_means(const Model& model, const Policy& policy,
                                std::span<const double> per_choice);

/// Throws InputError when a table by state and action would be over the limit.
void require_tabular(const Model& model);

/// Spreads per-choice values over a table, with 0 for unavailable actions.
Table to_table(const Model& model, std::span<const double> per_choice);

/// Rescales rows within kRowSumTolerance of 1. Throws InputError naming the state for a wrong
/// shape, a row that is no distribution, or weight on an unavailable action.
Policy policy_from_table(const Model& model, const Table& table);

}  // namespace unichain
