#pragma once

#include <algorithm>
#include <array>

#include "policies/builtin.hpp"
#include "unichain/support/portable_math.hpp"

namespace unichain {

/// The places of the lanes from `first` on, among `count`. Lanes past the end repeat the last.
inline std::array<std::size_t, kLaneCount> lane_places(std::size_t first, std::size_t count) {
  const std::size_t last = count - 1;
  return {first, std::min(first + 1, last), std::min(first + 2, last), std::min(first + 3, last)};
}

/// Sets each lane to dot(features, its row).
inline void dot_rows(std::span<const SparseEntry> features,
                     const std::array<const double*, kLaneCount>& rows, Lanes& sums) {
  sums = Lanes{};
  for (const auto [f, x] : features)
    sums += x * Lanes{rows[0][f], rows[1][f], rows[2][f], rows[3][f]};
}

inline void dot_rows(std::span<const double> values,
                     const std::array<const double*, kLaneCount>& rows, Lanes& sums) {
  Lanes parts[kLaneCount]{};  // NOLINT(*-avoid-c-arrays): a template would drop its attributes.
  std::size_t j = 0;
  for (; j + kLaneCount <= values.size(); j += kLaneCount) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kLaneCount; ++i)
      parts[i] += lanes_at(&values[j]) * lanes_at(rows[i] + j);
  }
  sums = Lanes{};
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kLaneCount; ++i)
    sums += Lanes{parts[0][i], parts[1][i], parts[2][i], parts[3][i]};
  for (; j < values.size(); ++j)
    sums += values[j] * Lanes{rows[0][j], rows[1][j], rows[2][j], rows[3][j]};
}

/// softmax(), with the same bits on every processor. logits(places, lanes) sets some of the logits.
template <class Logits>
void lane_softmax(std::span<double> out, const Logits& logits) {
  Lanes lanes{};
  const auto store = [&](const std::array<std::size_t, kLaneCount>& at) {
    out[at[0]] = lanes[0], out[at[1]] = lanes[1], out[at[2]] = lanes[2], out[at[3]] = lanes[3];
  };
  // The first lanes, which are usually all, stay in a register.
  const std::array first_places = lane_places(0, out.size());
  Lanes first{};
  logits(first_places, first);
  Lanes most = first;
  for (std::size_t b = kLaneCount; b < out.size(); b += kLaneCount) {
    logits(lane_places(b, out.size()), lanes);
    most = lanes > most ? lanes : most;
    store(lane_places(b, out.size()));
  }
  const double largest = std::max(std::max(most[0], most[1]), std::max(most[2], most[3]));
  portable::exp(first -= largest);
  lanes = Lanes{0, 1, 2, 3} < static_cast<double>(out.size()) ? first : 0.0;
  double total = (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
  for (std::size_t b = kLaneCount; b < out.size(); b += kLaneCount) {
    const std::array at = lane_places(b, out.size());
    portable::exp(lanes = Lanes{out[at[0]], out[at[1]], out[at[2]], out[at[3]]} - largest);
    store(at);
    for (std::size_t i = b; i <= at.back(); ++i) total += out[i];
  }
  const double scale = 1 / total;
  lanes = scale * first;
  store(first_places);
  for (std::size_t b = kLaneCount; b < out.size(); ++b) out[b] *= scale;
}

// A score is written into one of these, as outer products: for each i below `count`, the values
// times factor(i), from the column first(i) on.

struct SparseScore {
  template <class First, class Factor>
  void put(std::size_t count, First first, Factor factor, std::span<const double> values) {
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t j = 0; j < values.size(); ++j)
        *next++ = {static_cast<std::uint32_t>(first(i) + j), factor(i) * values[j]};
    }
  }
  template <class First, class Factor>
  void put(std::size_t count, First first, Factor factor, std::span<const SparseEntry> values) {
    for (std::size_t i = 0; i < count; ++i) {
      for (const SparseEntry& x : values)
        *next++ = {static_cast<std::uint32_t>(first(i) + x.column), factor(i) * x.value};
    }
  }

  SparseEntry* next;
};

struct DenseScore {
  template <class First, class Factor>
  void put(std::size_t count, First first, Factor factor, std::span<const double> values) const {
    for (std::size_t i = 0; i < count; ++i) {
      double* const to = row + first(i);
      const double own = factor(i);
      std::size_t j = 0;
      for (; j + kLaneCount <= values.size(); j += kLaneCount)
        lanes_at(to + j) = own * lanes_at(&values[j]);
      for (; j < values.size(); ++j) to[j] = own * values[j];
    }
  }
  template <class First, class Factor>
  void put(std::size_t count, First first, Factor factor,
           std::span<const SparseEntry> values) const {
    for (const SparseEntry *x = values.data(), *end = x + values.size(); x != end;) {
      double* const to = row + x->column;
      if (end - x >= 4 && x[1].column == x->column + 1 && x[2].column == x->column + 2 &&
          x[3].column == x->column + 3) {
        const Lanes lanes{x[0].value, x[1].value, x[2].value, x[3].value};
        for (std::size_t i = 0; i < count; ++i) lanes_at(to + first(i)) = factor(i) * lanes;
        x += kLaneCount;
      } else {
        const double value = x++->value;
        for (std::size_t i = 0; i < count; ++i) to[first(i)] = factor(i) * value;
      }
    }
  }

  double* row;
};

/// For a final class with entry_count(state), write_score() into either kind of score, and
/// write_probabilities(). It compiles them for each width of vector instructions.
template <class Self>
class LaneScores : public InlineScores<Self> {
 public:
  void probabilities(std::span<const double> theta, const PolicyInput& state,
                     std::span<double> out) const final {
    probabilities_in_lanes(theta, state, out);
  }

  void add_score(std::span<const double> theta, const PolicyInput& state,
                 std::span<const double> probabilities, std::size_t position,
                 SparseRows& out) const final {
    add_score_in_lanes(theta, state, probabilities, position, out);
  }

  bool dense_scores(std::span<const double> theta, const PolicyBlock& block,
                    std::span<const Sample> samples, DenseScores& out) const final {
    if (samples.empty() ||
        self().parameter_count() > kLaneCount * self().entry_count(block.input(samples[0].state)))
      return false;
    write_rows(theta, block,
               out.assign(samples, block.states.choice_count(), self().parameter_count()), out);
    return true;
  }

 private:
  const Self& self() const { return static_cast<const Self&>(*this); }

  UNICHAIN_ANY_WIDTH void probabilities_in_lanes(std::span<const double> theta,
                                                 const PolicyInput& state,
                                                 std::span<double> out) const {
    self().write_probabilities(theta, state, out);
  }

  UNICHAIN_ANY_WIDTH void add_score_in_lanes(std::span<const double> theta,
                                             const PolicyInput& state,
                                             std::span<const double> probabilities,
                                             std::size_t position, SparseRows& out) const {
    self().write_score(theta, state, probabilities, position,
                       SparseScore{out.extend(self().entry_count(state))});
  }

  UNICHAIN_ANY_WIDTH void write_rows(std::span<const double> theta, const PolicyBlock& block,
                                     std::span<const Sample> samples, DenseScores& out) const {
    const std::size_t parameters = self().parameter_count();
    for (std::size_t t = 0; t < samples.size(); ++t) {
      const PolicyInput state = block.input(samples[t].state);
      if (self().entry_count(state) < parameters) std::fill_n(out.row(t), parameters, 0.0);
      self().write_score(theta, state,
                         block.probabilities.subspan(state.choices.first, state.choices.size()),
                         samples[t].choice - state.choices.first, DenseScore{out.row(t)});
    }
  }
};

}  // namespace unichain
