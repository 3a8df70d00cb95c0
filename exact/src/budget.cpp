#include "unichain/exact/budget.hpp"

#include <fmt/format.h>

#include "unichain/support/errors.hpp"

namespace unichain {

void Budget::require(std::string_view quantity, double needed_operations,
                     double needed_bytes) const {
  if (needed_operations <= operations && needed_bytes <= bytes) return;
  throw CostError(fmt::format(
      "{} would take at least {:.1e} operations and {:.0f} MB; --force computes it anyway",
      quantity, needed_operations, needed_bytes / 1e6));
}

}  // namespace unichain
