#pragma once

#include <optional>
#include <vector>

#include "unichain/claim_checker/cell.hpp"

namespace unichain {

/// The hints that prove a goal by the rules of Deduction, if the search finds some.
std::optional<std::vector<Hint>> find_proof(const CellWorld& world, const Symbolic& goal,
                                            Sign sign);

}  // namespace unichain
