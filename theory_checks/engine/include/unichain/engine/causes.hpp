#pragma once

#include <span>
#include <string>
#include <vector>

#include "unichain/engine/check.hpp"

namespace unichain {

/// One flaw, and the printed statements that fail by it.
struct Cause {
  Flaw flaw;
  std::vector<std::string> ids;
};

/// From the heaviest.
std::vector<Cause> causes_of(std::span<const Finding> findings);

/// Counts the causes by kind, in one sentence.
std::string causes_headline(std::span<const Cause> causes);

}  // namespace unichain
