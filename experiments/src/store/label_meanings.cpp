#include "store/label_meanings.hpp"

#include "identity.hpp"

namespace unichain {
namespace {

/// A recipe does not show that a default has changed, so the horizon is planned afresh.
bool would_plan_alike(const PlannedCell& sibling, const CellResults& stored) {
  if (!sibling.record_at) return true;
  try {
    return can_reuse(sibling.record_at(stored.steps), stored);
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

LabelMeanings::LabelMeanings(std::span<const PlannedCell> plan) {
  for (const PlannedCell& planned : plan) {
    const CellResults& cell = planned.record;
    models_[cell.model.label] = &cell.model;
    series_[{cell.model.label, cell.label}][cell.steps] = &planned;
    if (planned.retires_other_revisions) sole_revisions_[cell.learner] = &cell;
  }
}

std::optional<std::string> LabelMeanings::contradiction(const CellResults& stored) const {
  const std::string other_revision = "another revision of " + stored.learner;
  if (const auto model = models_.find(stored.model.label);
      model != models_.end() && !is_same_model(*model->second, stored.model)) {
    return model->second->content_hash == stored.model.content_hash
               ? "another optimum or scaling of the model"
               : "another model";
  }
  if (const auto sole = sole_revisions_.find(stored.learner);
      sole != sole_revisions_.end() && sole->second->revision != stored.revision) {
    return other_revision;
  }
  const auto series = series_.find({stored.model.label, stored.label});
  if (series == series_.end()) return std::nullopt;
  const Horizons& horizons = series->second;
  const PlannedCell& sibling = *horizons.begin()->second;
  const auto same_horizon = horizons.find(stored.steps);
  const bool is_planned = same_horizon != horizons.end();
  if (is_planned && can_reuse(same_horizon->second->record, stored)) return std::nullopt;
  if (sibling.record.learner != stored.learner) return "another learner";
  if (sibling.record.revision != stored.revision) return other_revision;
  if (is_planned || sibling.record.recipe != stored.recipe || !would_plan_alike(sibling, stored))
    return "other settings";
  return std::nullopt;
}

}  // namespace unichain
