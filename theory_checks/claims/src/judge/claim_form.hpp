#pragma once

#include <string>
#include <vector>

#include "program.hpp"

namespace unichain {

/// Whether the objective is to be maximised, and lies in [0, 1].
bool has_unit_reward(const Problem& problem);

/// With a reward in [0, 1], and each constraint as a margin of at least 0. No fraction is rounded.
Problem in_claim_form(const Problem& problem);

/// A problem in that form, with a row of weights over the next states for each choice.
Problem with_kernel(const Problem& problem, const Table& weights);

/// "states" or "actions", where a hypothesis holds a formula in them below a constant.
std::vector<std::string> bounded_sizes(const Program& program);

/// Whether the instance gives all that the claim leaves open. Throws InputError when what it gives
/// does not fit its model.
bool settles_unknowns(const Instance& instance, const SearchSpace& space);

}  // namespace unichain
