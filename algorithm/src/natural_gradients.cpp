#include "score_kernels.hpp"

namespace unichain {
namespace {

/// A table's score is the unit vector of the choice less the state's probabilities.
struct TableScores {
  const Sample* samples;
  const StateTable& states;
  const double* probabilities;

  template <class Visit>
  void for_each(std::size_t t, const Visit& visit) const {
    const Sample sample = samples[t];
    for (const std::size_t choice : states.choices(sample.state))
      visit(choice, -probabilities[choice]);
    visit(sample.choice, 1.0);
  }
};

}  // namespace

NaturalGradients::NaturalGradients(std::size_t parameters, std::size_t signals, double step,
                                   bool sparse)
    : step_(step), omega_(parameters, signals, sparse), scores_(parameters) {}

void NaturalGradients::update(const BatchBlock& block, const Critics& critics,
                              const SparseRows& scores) {
  update_for(block, critics, WrittenScores{scores});
}

UNICHAIN_ANY_WIDTH void NaturalGradients::update_in_lanes(const BatchBlock& block,
                                                          const Critics& critics) {
  update_by(block, critics,
            LaneKernel(dense_scores_, omega_.source(block.partial), omega_.values(), planes_));
}

void NaturalGradients::update(const BatchBlock& block, const Critics& critics, const Actor& actor) {
  const PolicyBlock policy = actor.block();
  if (actor.policy_class().form() == PolicyClass::Form::table) {
    return update_for(
        block, critics,
        TableScores{block.rollout.samples.data(), policy.states, policy.probabilities.data()});
  }
  if (!omega_.is_sparse() && actor.policy_class().dense_scores(
                                 actor.theta(), policy, block.rollout.samples, dense_scores_))
    return update_in_lanes(block, critics);
  scores_.clear();
  actor.policy_class().scores(actor.theta(), policy, block.rollout.samples, scores_);
  update(block, critics, scores_);
}

template <class Scores>
void NaturalGradients::update_for(const BatchBlock& block, const Critics& critics,
                                  const Scores& scores) {
  update_by(block, critics,
            EntryKernel<Scores>{scores, omega_.source(block.partial), omega_.values().data()});
  for (std::size_t t = 0; omega_.is_sparse() && t < block.rollout.samples.size(); ++t) {
    scores.for_each(t, [&](std::size_t index, double) { omega_.note_use(index); });
  }
}

template <class Kernel>
void NaturalGradients::update_by(const BatchBlock& block, const Critics& critics,
                                 const Kernel& kernel) {
  scratch_.resize(std::max(scratch_.size(), block.rollout.signals.size()));
  with_fixed_shape(omega_.signals(), block.features, [&](auto signals, const auto& features) {
    update_with<decltype(signals)::value>(block, critics, features, kernel);
  });
}

// Eq. 34 is ψ (ψ·ω − Â), so the matrix ψψᵀ is never formed.
template <std::size_t kSignals, class Rows, class Kernel>
[[gnu::flatten]] void NaturalGradients::update_with(const BatchBlock& block, const Critics& critics,
                                                    const Rows& features, const Kernel& kernel) {
  const double* zeta = critics.zeta().data();
  const double step = step_;
  PerSignal<kSignals> eta(omega_.signals());
  PerSignal<kSignals> term(omega_.signals());
  eta.load(critics.eta().data());

  for_each_update(
      block.batches, term, scratch_,
      [&](std::size_t t, double weight) {
        td_error(block.rollout, t, features, eta, zeta, term);
        kernel.subtract(t, term);
        term.scale(step * weight);
      },
      [&](std::size_t t) { kernel.add(t, term); }, [] {});
}

}  // namespace unichain
