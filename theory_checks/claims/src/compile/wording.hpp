#pragma once

#include <map>
#include <string>
#include <string_view>

#include "program.hpp"

namespace unichain {

/// The claim as it was read, with the hypotheses that its text leaves implicit. `space` is the
/// program's, with the numbers that a setting fixes.
std::string restated(std::string_view text, const Program& program, const SearchSpace& space,
                     const SearchOptions& options);

/// For each step of its program that may have no value, the comparison under which it has one.
std::map<std::size_t, std::string> domains_of_steps(std::string_view text);

}  // namespace unichain
