#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "unichain/formats/formats.hpp"
#include "unichain/model/rational.hpp"

namespace unichain {

/// The texts that a writer gives a problem's numbers.
class Spelling {
 public:
  Spelling(const Problem& problem, NumberStyle style);

  /// With any discount given for each step.
  const Problem& problem() const { return problem_; }
  /// Why there are only doubles, if fractions were wanted.
  const std::vector<std::string>& warnings() const { return warnings_; }

  std::vector<std::string> chances(std::size_t choice) const;
  std::vector<std::string> initial() const;
  std::vector<std::string> values(const Signal& signal) const;
  std::string bound(const Constraint& constraint) const;

 private:
  std::string text_of(const Rational& value) const;
  std::vector<std::string> law_of(std::span<const double> rounded, const Rational* exact) const;

  Problem problem_;
  NumberStyle style_;
  std::vector<std::string> warnings_;
  std::optional<RationalProblem> exact_;
};

}  // namespace unichain
