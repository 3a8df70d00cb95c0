#pragma once

#include <optional>
#include <span>
#include <vector>

#include "pivoting/dictionary.hpp"

namespace unichain {

/// A Dictionary whose first lines are a reward and its margins. Any further lines must stay at 0 or
/// above, and start there.
class MarginProgram {
 public:
  MarginProgram(std::size_t margins, std::size_t further_lines, std::size_t variables);

  /// Line 0 is the reward. These are for filling it in.
  std::span<double> slopes(std::size_t line) { return table_.row(line + 1).first(variables_); }
  double& constant(std::size_t line) { return table_.constant(line + 1); }

  struct Optimum {
    /// Otherwise it is the largest least margin.
    bool is_of_reward = false;
    double value = 0;
    std::vector<double> multipliers;
    /// Of the variables, and then of the further lines. One that is basic has no price.
    std::vector<double> values;
    std::vector<double> prices;
  };

  /// It seeks the reward only if no margin need be negative, and can do so after it has sought the
  /// margin. Nothing when rounding is in the way.
  std::optional<Optimum> solve(bool seeks_reward, const Control& control = {});

 private:
  void start();
  Optimum read(bool is_of_reward);

  std::size_t margins_;
  std::size_t variables_;
  Dictionary table_;
  /// 0 before the start.
  double reward_unit_ = 0;
};

}  // namespace unichain
