#include "chain/iteration.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

#include "chain/pattern.hpp"
#include "unichain/model/scaling.hpp"

namespace unichain {
namespace {

/// Ordering a chain and finding its fill takes about as long as this many passes over it.
constexpr double kPassesToOrder = 100;
/// Past this size it can take far longer, and cannot be stopped. Even on a plane, elimination then
/// costs more passes by the root of the size.
constexpr double kQuicklyOrderedStates = 1e5;
/// A chain that mixes quickly is solved in this many. Others keep this share of the fill.
constexpr double kQuickPasses = 60;
constexpr double kSlowKeptFill = 0.9;
constexpr double kMostPasses = 40'000;
constexpr int kMostFailedTries = 3;
constexpr double kGrowth = 4;

/// Whether some component is large, and more than a cycle or a band.
bool may_fill_in(const Graph& graph, const Partition& components) {
  if (graph.size() < components.count + kFewestStatesOfLargeChain - 1) return false;
  std::vector<std::uint32_t> sizes(components.count);
  std::vector<std::uint32_t> spare_edges(components.count);
  bool is_large = false;
  for (std::size_t state = 0; state < graph.size(); ++state) {
    const std::uint32_t own = components.of[state];
    spare_edges[own] += graph[state].size() > 1 ? 1 : 0;
    is_large = is_large || (++sizes[own] >= kFewestStatesOfLargeChain && spare_edges[own] > 0);
  }
  return is_large && !has_narrow_envelope(graph);
}

}  // namespace

void Iteration::set_chain(const SparseChain<double>& chain, Partition components,
                          const Partition& classes) {
  if (is_ready()) next_pause_ /= 2;
  chain_.reset();
  effort_ = {};
  if (!may_fill_in(chain.graph, components)) return;
  if (pause_ > 0) {
    --pause_;
    return;
  }
  chain_.emplace(chain, std::move(components), classes);
  classes_ = &classes;
  if (is_slow_) chain_->set_kept_fill(kSlowKeptFill);
  pass_ = entries_of_pass(chain.size(), chain.probabilities.size());
  const double growth = std::sqrt(static_cast<double>(chain.size()) / kQuicklyOrderedStates);
  allowed_passes_ =
      std::clamp(allowed_passes_, 2 * kPassesToOrder * std::max(1.0, growth), kMostPasses);
}

void Iteration::begin() {
  asked_at_ = effort_.spent;
  stalls_ = 0;
  effort_.limit = allowed_passes_ * pass_;
  if (!is_slow_) effort_.limit = std::min(effort_.limit, asked_at_ + kQuickPasses * pass_);
}

bool Iteration::adapt() {
  // Many quick answers may use up the allowance too.
  if (is_slow_ || (effort_.is_exhausted() && effort_.spent - asked_at_ < kQuickPasses * pass_))
    return false;
  is_slow_ = true;
  chain_->set_kept_fill(kSlowKeptFill);
  effort_.limit = allowed_passes_ * pass_;
  return true;
}

bool Iteration::is_hopeless() const {
  return stalls_ >= kMostFailedTries || effort_.spent - asked_at_ >= kMostPasses * pass_;
}

double Iteration::rival_operations() const { return kGrowth * allowed_passes_ * pass_; }

void Iteration::allow_more() {
  if (!effort_.is_exhausted()) ++stalls_;
  allowed_passes_ *= kGrowth;
  effort_.limit = allowed_passes_ * pass_;
}

void Iteration::give_way(double operations) {
  chain_.reset();
  allowed_passes_ = kPassesToOrder + operations / pass_;
  pause_ = std::exchange(next_pause_, 2 * next_pause_ + 1);
}

std::optional<std::vector<double>> Iteration::class_means(const std::vector<double>& g) {
  std::optional<Iterate> means = chain_->class_means(g, bias_, 0, effort_);
  if (!means) return std::nullopt;
  return std::move(means->values);
}

std::optional<PoissonSolution<double>> Iteration::poisson(const std::vector<double>& g,
                                                          double accuracy) {
  const std::optional<Iterate> means = chain_->class_means(g, bias_, accuracy, effort_);
  if (!means) return std::nullopt;
  std::optional<std::vector<double>> gains =
      classes_->count == 1 ? std::vector(g.size(), means->values[0]) : absorbed(means->values, 0);
  if (!gains) return std::nullopt;
  std::vector<double> excess = g;
  for (std::size_t state = 0; state < g.size(); ++state) excess[state] -= (*gains)[state];
  const std::optional<double> residual = chain_->extend(excess, bias_, accuracy, effort_);
  if (!residual) return std::nullopt;
  // Biases so large that their rounding hides the rewards say that the chain is nearly two.
  constexpr double kLargestResidual = 1e-7;
  const Range range = range_of(g);
  if (std::max(*residual, means->residual) >
      std::max(kStalledTargets * accuracy, kLargestResidual * std::max(-range.low, range.high)))
    return std::nullopt;
  double size = DBL_MAX;
  for (const double mean : means->values) size = std::min(size, std::abs(mean));
  return PoissonSolution<double>{std::move(*gains), bias_, size,
                                 std::max(*residual, means->residual)};
}

std::optional<std::vector<double>> Iteration::absorbed(const std::vector<double>& by_class,
                                                       double per_step) {
  values_.resize(classes_->of.size());
  for (std::size_t state = 0; state < values_.size(); ++state) {
    if (classes_->of[state] != kNone) values_[state] = by_class[classes_->of[state]];
  }
  if (!chain_->extend(std::vector(values_.size(), per_step), values_, 0, effort_))
    return std::nullopt;
  return values_;
}

std::optional<std::vector<double>> Iteration::transient_visits(const std::vector<double>& initial) {
  if (!chain_->absorb(initial, visits_, effort_)) return std::nullopt;
  return visits_;
}

std::optional<Iterate> Iteration::class_masses(const std::vector<double>& initial) {
  const std::uint32_t only = chain_->only_class_from(initial);
  if (only == kNone) {
    // A passage so long that its flows drown the start in their rounding is for elimination.
    constexpr double kLargestLoss = 1e-10;
    std::optional<Iterate> masses = chain_->absorb(initial, visits_, effort_);
    return masses && masses->residual <= kLargestLoss ? masses : std::nullopt;
  }
  Iterate masses{std::vector<double>(classes_->count)};
  masses.values[only] = 1;
  return masses;
}

std::optional<std::vector<double>> Iteration::long_run_law(const std::vector<double>& initial) {
  const std::optional<Iterate> masses = class_masses(initial);
  if (!masses || !chain_->spread_masses(masses->values, law_, effort_)) return std::nullopt;
  return law_;
}

std::optional<BoundedMean> Iteration::mean(const std::vector<double>& g,
                                           const std::vector<double>& initial) {
  const std::optional<Iterate> masses = class_masses(initial);
  if (!masses) return std::nullopt;
  const std::optional<Iterate> means = chain_->class_means(g, bias_, 0, effort_, masses->values);
  if (!means) return std::nullopt;
  long double value = 0;
  double largest = 0;
  for (std::size_t own = 0; own < classes_->count; ++own) {
    value += masses->values[own] * static_cast<long double>(means->values[own]);
    largest = std::max(largest, std::abs(means->values[own]));
  }
  return BoundedMean{static_cast<double>(value),
                     2 * means->residual + (masses->residual + DBL_EPSILON) * largest};
}

}  // namespace unichain
