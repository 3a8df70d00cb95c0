// Apart from the other statistics, since Boost.Math is slow to compile with full optimisation.
#include "student.hpp"

#include <boost/math/distributions/students_t.hpp>

namespace unichain {

double student_quantile(std::size_t samples, double level) {
  return boost::math::quantile(boost::math::students_t(static_cast<double>(samples - 1)), level);
}

double student_tail(std::size_t samples, double t) {
  return boost::math::cdf(boost::math::students_t(static_cast<double>(samples - 1)), -t);
}

}  // namespace unichain
