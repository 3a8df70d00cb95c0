#include "prism/guard_table.hpp"

#include <algorithm>
#include <bit>

namespace unichain::prism {
namespace {

constexpr std::size_t kWordBits = 64;
constexpr std::uint64_t kAllBits = ~std::uint64_t{0};
/// The terms on a variable with more values are evaluated in each state.
constexpr double kMostTabledValues = 4096;

}  // namespace

GuardTable::GuardTable(const Program& program)
    : program_(program), columns_(program.variables.size()) {
  const auto add = [&](const Command& command) {
    other_terms_.emplace_back();
    for (const Handle term : program.expressions->conjuncts(command.guard)) {
      const std::optional<std::size_t> slot = program.expressions->only_slot(term);
      const double span = slot ? program.variables[*slot].high - program.variables[*slot].low : 0;
      if (slot && span < kMostTabledValues) {
        columns_[*slot].terms.push_back({size() - 1, term});
        columns_[*slot].by_value.resize(static_cast<std::size_t>(span) + 1);
      } else {
        other_terms_.back().push_back(term);
      }
    }
  };
  for (const CommandGroup& group : program.groups) {
    for (const std::vector<Command>& commands : group.by_module)
      std::ranges::for_each(commands, add);
  }
  allowed_.resize(size() / kWordBits + 1);
}

const GuardTable::Bits& GuardTable::allowed_by(std::size_t variable) {
  Column& column = columns_[variable];
  Bits& bits =
      column
          .by_value[static_cast<std::size_t>(values_[variable] - program_.variables[variable].low)];
  if (!bits.empty()) return bits;
  bits.assign(allowed_.size(), kAllBits);
  for (const auto& [command, condition] : column.terms) {
    if (program_.expressions->evaluate(condition, values_.data()) == 0)
      bits[command / kWordBits] &= ~(std::uint64_t{1} << command % kWordBits);
  }
  return bits;
}

void GuardTable::enter(std::span<const double> values) {
  values_ = values;
  std::ranges::fill(allowed_, kAllBits);
  for (std::size_t variable = 0; variable < columns_.size(); ++variable) {
    if (columns_[variable].terms.empty()) continue;
    const Bits& bits = allowed_by(variable);
    for (std::size_t word = 0; word < bits.size(); ++word) allowed_[word] &= bits[word];
  }
}

std::size_t GuardTable::next_enabled(std::size_t first, std::size_t last) const {
  const auto holds = [&](Handle term) {
    return program_.expressions->evaluate(term, values_.data()) != 0;
  };
  for (std::size_t command = first; command < last;) {
    const std::uint64_t ahead = allowed_[command / kWordBits] >> command % kWordBits;
    if (ahead == 0) {
      command += kWordBits - command % kWordBits;
      continue;
    }
    command += std::countr_zero(ahead);
    if (command < last && std::ranges::all_of(other_terms_[command], holds)) return command;
    ++command;
  }
  return last;
}

}  // namespace unichain::prism
