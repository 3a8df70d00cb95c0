#pragma once

// The two things that a natural gradient does with the score ψ of sample t: subtract() takes ψ·ω
// from a term, and add() adds the term times ψ to ω.

#include <span>
#include <vector>

#include "kernels.hpp"
#include "unichain/support/lanes.hpp"

namespace unichain {

struct WrittenScores {
  const SparseRows& rows;

  template <class Visit>
  void for_each(std::size_t t, const Visit& visit) const {
    for (const SparseEntry& entry : rows[t]) visit(entry.column, entry.value);
  }
};

/// For scores that list their entries.
template <class Scores>
struct EntryKernel {
  template <class Term>
  void subtract(std::size_t t, Term& term) const {
    scores.for_each(t, [&](std::size_t index, double score) { term.add(-score, source, index); });
  }
  template <class Term>
  void add(std::size_t t, const Term& term) const {
    scores.for_each(t, [&](std::size_t index, double score) { term.add_to(score, omega, index); });
  }
  double squared_norm(std::size_t t) const {
    double sum = 0;
    scores.for_each(t, [&](std::size_t, double score) { sum += score * score; });
    return sum;
  }

  Scores scores;
  const double* source;
  double* omega;
};

/// For dense scores. It works on a copy of ω in which each signal's entries lie together, and
/// writes that back when it is destroyed.
class LaneKernel {
 public:
  LaneKernel(const DenseScores& scores, const double* source, std::span<double> omega,
             std::vector<double>& scratch)
      : scores_(scores), omega_(omega), signals_(omega.size() / scores.columns()) {
    const std::size_t size = signals_ * scores.width();
    scratch.resize(2 * size);
    planes_ = scratch.data();
    source_ = source == omega.data() ? planes_ : planes_ + size;
    for_each_entry([&](std::size_t own, std::size_t index) {
      planes_[own] = omega[index];
      source_[own] = source[index];
    });
  }
  LaneKernel(const LaneKernel&) = delete;
  LaneKernel& operator=(const LaneKernel&) = delete;
  ~LaneKernel() {
    for_each_entry([&](std::size_t own, std::size_t index) { omega_[index] = planes_[own]; });
  }

  template <class Term>
  void subtract(std::size_t t, Term& term) const {
    const double* row = scores_.of_sample(t);
    const std::size_t width = scores_.width();
    term.for_each([&](std::size_t g) { term[g] -= lane_dot(row, source_ + g * width, width); });
  }
  template <class Term>
  void add(std::size_t t, const Term& term) const {
    const double* row = scores_.of_sample(t);
    const std::size_t width = scores_.width();
    double* planes = planes_;
    for (std::size_t i = 0; i < width; i += kLaneCount) {
      const Lanes score = lanes_at(row + i);
      term.for_each([&](std::size_t g) { lanes_at(planes + g * width + i) += term[g] * score; });
    }
  }
  double squared_norm(std::size_t t) const {
    return lane_dot(scores_.of_sample(t), scores_.of_sample(t), scores_.width());
  }

 private:
  template <class Visit>
  void for_each_entry(const Visit& visit) const {
    for (std::size_t g = 0; g < signals_; ++g) {
      for (std::size_t i = 0; i < scores_.columns(); ++i)
        visit(g * scores_.width() + i, i * signals_ + g);
    }
  }

  const DenseScores& scores_;
  std::span<double> omega_;
  std::size_t signals_;
  double* planes_ = nullptr;
  double* source_ = nullptr;
};

}  // namespace unichain
