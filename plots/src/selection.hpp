#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "requests.hpp"
#include "unichain/experiments/summary.hpp"

namespace unichain {

void add_once(std::vector<std::string>& list, const std::string& item);
/// Throws InputError, with the choices, unless it is among the `known`.
void require_among(std::string_view kind, const std::string& name,
                   std::span<const std::string> known);
/// The `wanted` name, or else the only one that is known. Throws InputError with the choices.
std::string one_among(std::string_view kind, const std::optional<std::string>& wanted,
                      std::span<const std::string> known);

/// By model and then by learner, each in the selection's order, and then by horizon. Throws
/// InputError for a name or a horizon that no such run has.
CellGroup select_cells(CellGroup cells, const Selection& selection);
CellGroup at_longest_horizon(CellGroup cells);

/// What the user calls it, or else its label.
Label shown_name(std::span<const Named> names, const std::string& label);
Label heading_of(const Measure& measure, bool per_step);
/// T = 10⁶.
Label horizon_label(std::uint64_t steps);

/// The index of the constraint with that name. Throws InputError when there is none.
std::size_t constraint_index(const ModelRecord& model, const std::string& name);

}  // namespace unichain
