#include <algorithm>

#include <fmt/format.h>

#include "kernels.hpp"

namespace unichain {

void report_divergence(std::string_view estimate, std::string_view setting) {
  throw NumericalError(fmt::format("{} diverged; lower {} with --set", estimate, setting));
}

Critics::Critics(const CriticOptions& options)
    : options_(options),
      eta_(options.signals),
      zeta_(options.features, options.signals, options.sparse) {}

void Critics::freeze() {
  frozen_eta_ = eta_;
  zeta_.freeze();
}

void Critics::reset() {
  std::ranges::fill(eta_, 0);
  zeta_.drain([](std::size_t, const double*) {});
}

void Critics::update(const BatchBlock& block) {
  scratch_.resize(std::max(scratch_.size(), block.rollout.signals.size()));
  with_fixed_shape(options_.signals, block.features, [&](auto signals, const auto& features) {
    update_with<decltype(signals)::value>(block, features);
  });
}

template <std::size_t kSignals, class Rows>
[[gnu::flatten]] void Critics::update_with(const BatchBlock& block, const Rows& features) {
  const Rollout& rollout = block.rollout;
  const double* source = zeta_.source(block.partial);
  double* zeta = zeta_.values().data();
  const double step = options_.step;
  const double eta_step = options_.c_gamma * step;
  PerSignal<kSignals> eta(options_.signals);
  PerSignal<kSignals> next_eta(options_.signals);
  PerSignal<kSignals> term(options_.signals);
  eta.load(block.partial ? frozen_eta_.data() : eta_.data());
  next_eta.load(eta_.data());
  double total_error = 0;

  for_each_update(
      block.batches, term, scratch_,
      [&](std::size_t t, double weight) {
        td_error(rollout, t, features, eta, source, term);
        term.for_each([&](std::size_t g) {
          next_eta[g] += eta_step * weight * (rollout.signals[t * term.size() + g] - eta[g]);
          total_error += std::abs(term[g]);
        });
        term.scale(step * weight);
      },
      [&](std::size_t t) {
        for (const SparseEntry& entry : features[rollout.samples[t].state])
          term.add_to(entry.value, zeta, entry.column);
      },
      [&] { eta.for_each([&](std::size_t g) { eta[g] = next_eta[g]; }); });

  next_eta.store(eta_.data());
  if (!(total_error < kDivergence)) report_divergence("the critic", "critic_step or c_gamma");
  if (!zeta_.is_sparse()) return;
  for (const Sample& sample : rollout.samples) {
    for (const SparseEntry& entry : features[sample.state]) zeta_.note_use(entry.column);
  }
}

}  // namespace unichain
