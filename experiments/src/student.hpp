#pragma once

#include <cstddef>

namespace unichain {

/// The quantile at `level` of Student's t, for the mean of that many samples.
double student_quantile(std::size_t samples, double level);

}  // namespace unichain
