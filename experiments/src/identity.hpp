#pragma once

#include <span>
#include <string>

#include "unichain/experiments/results.hpp"

namespace unichain {

/// CellResults::recipe, for the assignments that made the cell.
std::string recipe_of(const Cell& cell, const Assignments& assignments);

/// CellResults::id, from the other fields of a planned cell.
std::string id_of(const CellResults& planned);

/// Whether the contents, the signals' scaling and the optimum that regret is counted from agree.
bool is_same_model(const ModelRecord& one, const ModelRecord& other);

/// Whether the stored cell's runs are those that the planned cell would give.
bool can_reuse(const CellResults& planned, const CellResults& stored);

/// Gives each planned cell the id of a stored cell that it can reuse, if there is one.
void adopt_stored_ids(std::span<CellResults> planned, std::span<const CellResults* const> stored);

}  // namespace unichain
