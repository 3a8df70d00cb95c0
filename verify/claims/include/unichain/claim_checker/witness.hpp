#pragma once

#include <utility>
#include <vector>

#include "unichain/model/rational.hpp"
#include "unichain/verify/verified.hpp"

namespace unichain {

/// What the checker cannot compute, such as the solution of a linear system. It tests each one.
using Hint = std::vector<Rational>;

inline void require_of_hint(bool holds, const char* otherwise) {
  if (!holds) throw Rejected(otherwise);
}

/// The hints of one witness, in the order in which the checker asks for them. They come from a
/// certificate, or from a search that answers as it is asked. Neither is trusted.
template <class Search>
class Hints {
 public:
  explicit Hints(std::vector<Hint> given) : all_(std::move(given)) {}
  Hints(Search& search, bool keeps) : search_(&search), keeps_(keeps) {}

  /// `ask` is given the search, if there is one. It may try things out through the checker.
  template <class Ask>
  Hint next(const Ask& ask) {
    if (search_ == nullptr) {
      require_of_hint(taken_ < all_.size(), "the witness ends too early");
      return std::move(all_[taken_++]);
    }
    const std::size_t before = taken_;
    Hint answer = ask(*search_);
    all_.resize(taken_ = before);
    if (keeps_) all_.push_back(answer), ++taken_;
    return answer;
  }

  /// Those that a search gave, if they were to be kept.
  std::vector<Hint> finish() {
    require_of_hint(taken_ == all_.size(), "the witness is longer than this claim needs");
    return search_ != nullptr ? std::move(all_) : std::vector<Hint>();
  }

 private:
  Search* search_ = nullptr;
  bool keeps_ = false;
  std::vector<Hint> all_;
  std::size_t taken_ = 0;
};

/// A whole number from 0 to below the limit.
inline std::size_t index_in(const Hint& hint, std::size_t place, std::size_t limit) {
  require_of_hint(place < hint.size() && denominator(hint[place]) == 1 && hint[place] >= 0 &&
                      hint[place] < limit,
                  "the witness has a number that is missing or out of range");
  return static_cast<std::size_t>(nearest_double(hint[place]));
}

/// What the checker has found a claim to be. Nothing else can make one.
class Established {
 public:
  std::vector<Hint> witness;

 private:
  friend struct ClaimChecks;
  explicit Established(std::vector<Hint> hints) : witness(std::move(hints)) {}
};

}  // namespace unichain
