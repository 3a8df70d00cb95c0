#pragma once

#include <span>
#include <vector>

#include "unichain/engine/check.hpp"
#include "unichain/experiments/exhibits.hpp"

namespace unichain {

/// One row for each cause of a refutation, with causes_headline() as its caption.
DataTable cause_table(std::span<const Finding> findings);

/// The overview of tightness, each family beside its bounds, and the two sides of each other check.
std::vector<Chart> finding_charts(std::span<const Finding> findings);

/// The count of each verdict, and of the causes where there are any.
std::string verdicts_headline(std::span<const Finding> findings);

}  // namespace unichain
