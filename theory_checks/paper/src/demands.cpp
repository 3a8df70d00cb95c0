#include "unichain/paper/demands.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

namespace unichain {

std::vector<TheoryConstant> theory_constants(const Subject& subject, double horizon) {
  const Subject& x = subject;
  std::vector<TheoryConstant> constants;
  const auto add = [&](std::string name, std::string meaning,
                       const std::function<double()>& compute) {
    double value = std::numeric_limits<double>::quiet_NaN();
    try {
      if (x.structure().classes.size() == 1) value = compute();
    } catch (const NumericalError& error) {
      meaning += fmt::format(" (left out: {})", error.what());
    }
    constants.push_back({std::move(name),
                         std::isfinite(value) ? std::optional(value) : std::nullopt,
                         std::move(meaning)});
    return value;
  };
  const auto largest = [&](double (Subject::*error)(std::size_t) const) {
    double most = 0;
    for (std::size_t g = 0; g < x.signal_count(); ++g) most = std::max(most, (x.*error)(g));
    return most;
  };

  const double c_hit =
      add("c_hit", "the longest mean time to reach a recurrent state", [&] { return x.c_hit(); });
  const double c_tar = add("c_tar", "the mean time to reach a state drawn from the stationary law",
                           [&] { return x.c_tar(); });
  if (x.signal_count() > 1)
    add("delta", "the Slater margin: the most room that a policy leaves under every bound",
        [&] { return x.slater_margin(); });
  const double lambda =
      std::min(add("lambda", "the least curvature of the critic's equations, Assumption 3",
                   [&] { return x.lambda(); }),
               1.0);
  add("g1", "the longest score", [&] { return x.g1(); });
  const double mu = add("mu", "the least positive Fisher eigenvalue", [&] {
    return x.fisher().smallest_positive().value_or(std::numeric_limits<double>::quiet_NaN());
  });
  add("epsilon_app", "the error of the best critic that the features allow",
      [&] { return largest(&Subject::epsilon_app); });
  add("epsilon_bias", "the error of the best fit of the advantage by the scores",
      [&] { return largest(&Subject::epsilon_bias); });

  const double log_t = std::log(horizon);
  const double levels = std::floor(std::log2(horizon));
  add("horizon", "T, which is also T_max, for the rest", [&] { return horizon; });
  const double b = add("burn_in", "B = 4 C_hit log2 T, Lemma 4",
                       [&] { return std::ceil(4 * c_hit * std::log2(horizon)); });
  const double c_gamma = add("c_gamma", "the least weight of the average's estimate, Lemma 17",
                             [&] { return lambda + std::sqrt(1 / (lambda * lambda) - 1); });
  const double step = add("critic_step", "λ / (24 c_gamma² max(C_tar, 1)² ln T), Theorem 20", [&] {
    return lambda / (24 * std::pow(c_gamma * std::max(c_tar, 1.0), 2) * log_t);
  });
  const double h = add("inner_steps", "H = 8 ln T / (λ critic_step)",
                       [&] { return std::ceil(8 * log_t / (lambda * step)); });
  add("npg_step", "8 ln T / (μ H), Theorem 21", [&] { return 8 * log_t / (mu * h); });
  add("outer_step", "α = β = 1/√T, Theorem 9", [&] { return 1 / std::sqrt(horizon); });
  add("epochs", "K: how many such epochs fit in T steps",
      [&] { return horizon / (b + 2 * h * (levels + std::exp2(-levels))); });
  return constants;
}

}  // namespace unichain
