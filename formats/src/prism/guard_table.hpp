#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "prism/program.hpp"

namespace unichain::prism {

/// The guards of all commands, numbered by group and then by module. Their terms on one variable
/// are compiled into a bit for each command and value, so that a state meets all guards at once.
class GuardTable {
 public:
  explicit GuardTable(const Program& program);

  std::size_t size() const { return other_terms_.size(); }
  /// Moves to a state, to whose values it refers.
  void enter(std::span<const double> values);
  /// The first command from `first` on whose guard holds there, or else `last`.
  std::size_t next_enabled(std::size_t first, std::size_t last) const;

 private:
  using Bits = std::vector<std::uint64_t>;
  struct Term {
    std::size_t command = 0;
    Handle condition = 0;
  };
  struct Column {
    std::vector<Term> terms;
    /// The commands that each value allows. It is empty until the value is met.
    std::vector<Bits> by_value;
  };

  const Bits& allowed_by(std::size_t variable);

  const Program& program_;
  /// By variable.
  std::vector<Column> columns_;
  /// By command.
  std::vector<std::vector<Handle>> other_terms_;
  std::span<const double> values_;
  Bits allowed_;
};

}  // namespace unichain::prism
