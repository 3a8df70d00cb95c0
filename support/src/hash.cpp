#include "unichain/support/hash.hpp"

#include <fmt/format.h>

namespace unichain {

std::string ContentHash::text() const { return fmt::format("{:016x}", state_); }

}  // namespace unichain
