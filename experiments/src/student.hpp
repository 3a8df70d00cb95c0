#pragma once

#include <cstddef>

namespace unichain {

/// The quantile at `level` of Student's t, for the mean of that many samples.
double student_quantile(std::size_t samples, double level);
/// The chance of a statistic above `t`.
double student_tail(std::size_t samples, double t);

}  // namespace unichain
