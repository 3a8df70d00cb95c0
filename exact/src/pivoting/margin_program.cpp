#include "pivoting/margin_program.hpp"

#include <algorithm>
#include <cmath>

#include "solve/tolerances.hpp"

namespace unichain {
namespace {

// The table has one more column, for the least margin, and each margin's row holds its excess over
// that. The rows are the least margin, the reward, the margins and the further lines.
constexpr std::size_t kLeastRow = 0;
constexpr std::size_t kRewardRow = 1;
constexpr std::size_t kFirstMarginRow = 2;

}  // namespace

MarginProgram::MarginProgram(std::size_t margins, std::size_t further_lines, std::size_t variables)
    : margins_(margins),
      variables_(variables),
      table_(kFirstMarginRow + margins + further_lines, variables + 1) {}

void MarginProgram::start() {
  for (const double slope : slopes(0)) reward_unit_ = std::max(reward_unit_, std::abs(slope));
  if (reward_unit_ == 0) reward_unit_ = 1;
  for (double& slope : slopes(0)) slope /= reward_unit_;
  constant(0) /= reward_unit_;
  std::size_t worst = 1;
  for (std::size_t line = 1; line <= margins_; ++line) {
    if (constant(line) < constant(worst)) worst = line;
  }
  // No variable may be negative, so the column counts from a level below every margin.
  const double level = std::min(constant(worst), 0.0) - 1;
  table_.constant(kLeastRow) = level;
  table_.row(kLeastRow).back() = 1;
  for (std::size_t line = 1; line <= margins_; ++line) {
    constant(line) -= level;
    table_.row(line + 1).back() = -1;
  }
  table_.pivot(worst + 1, variables_);
}

MarginProgram::Optimum MarginProgram::read(bool is_of_reward) {
  const std::size_t objective = is_of_reward ? kRewardRow : kLeastRow;
  const double unit = is_of_reward ? reward_unit_ : 1;
  Optimum optimum{is_of_reward,
                  unit * table_.constant(objective),
                  {},
                  table_.values(),
                  table_.prices(objective)};
  const std::size_t first_margin = variables_ + 1 + kFirstMarginRow;
  for (std::size_t k = 0; k < margins_; ++k)
    optimum.multipliers.push_back(unit * optimum.prices[first_margin + k]);
  for (std::vector<double>* list : {&optimum.values, &optimum.prices}) {
    list->erase(list->begin() + static_cast<std::ptrdiff_t>(variables_),
                list->begin() + static_cast<std::ptrdiff_t>(first_margin + margins_));
  }
  return optimum;
}

std::optional<MarginProgram::Optimum> MarginProgram::solve(bool seeks_reward,
                                                           const Control& control) {
  if (reward_unit_ == 0) start();
  if (!table_.maximise(kLeastRow, kRewardRow, seeks_reward ? 0 : INFINITY, control))
    return std::nullopt;
  if (!seeks_reward || table_.constant(kLeastRow) < -kPivotingShare) return read(false);
  if (!table_.maximise(kRewardRow, kRewardRow, INFINITY, control)) return std::nullopt;
  return read(true);
}

}  // namespace unichain
