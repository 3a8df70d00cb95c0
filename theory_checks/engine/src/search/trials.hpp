#pragma once

#include <chrono>
#include <optional>
#include <stop_token>
#include <utility>

#include "search/candidate.hpp"

namespace unichain {

struct Trial {
  Candidate candidate;
  Finding finding;

  bool refutes() const { return finding.verdict == Verdict::refuted; }
  bool is_judged() const { return score() >= 0; }
  /// From −2 to −1 as a hypothesis comes nearer to being met, and kNoScore with nothing to follow.
  double score() const;
  bool beats(const Trial& other) const {
    return std::pair(refutes(), score()) > std::pair(other.refutes(), other.score());
  }

  static constexpr double kNoScore = -3;
};

/// Judges the candidates of one search, and keeps its accounts.
class Trials {
 public:
  Trials(const SearchTarget& target, const SearchOptions& options, std::stop_token stop);

  const SearchTarget& target() const { return target_; }
  const Ground& ground() const { return ground_; }
  const Searched& searched() const { return searched_; }
  /// A measure of the effort so far that does not depend on the clock.
  double work() const { return work_; }
  bool has_time() const;
  /// Whether it has also used the seconds in which to finish what it began.
  bool is_overdue() const;

  /// Whether the statement applied to more than one state, with sides that say something.
  bool met_substance() const { return met_substance_; }
  const std::optional<WithoutValue>& without_value() const { return without_value_; }

  /// With its free numbers solved for, in fractions when it is to be confirmed or returned.
  Instance instance(const Candidate& candidate, bool exactly = false) const;
  /// These two count as tries.
  Trial attempt(Candidate candidate, bool with_care = false);
  Trial attempt_grown(Candidate candidate);
  Trial confirm(Candidate candidate) const;

  /// Shrinks a suspected counterexample, and confirms it.
  Trial settle(const Candidate& suspect) const;
  /// As unichain::shrink(), for a few seconds at most.
  void shrink_briefly(Candidate& candidate,
                      const std::function<bool(const Candidate&)>& keeps) const;

 private:
  Trial counted(Candidate candidate, bool with_care);
  void note_without_value(const Candidate& suspect);

  const SearchTarget& target_;
  Ground ground_;
  std::stop_token stop_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  Searched searched_;
  double work_ = 0;
  bool met_substance_ = false;
  std::optional<WithoutValue> without_value_;
  int suspects_without_value_ = 0;
};

}  // namespace unichain
