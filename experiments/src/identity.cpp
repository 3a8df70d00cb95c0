#include "identity.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <variant>

#include "unichain/support/files.hpp"
#include "unichain/support/hash.hpp"

namespace unichain {
namespace {

/// A file counts by its contents, so that a folder can move and an edit is noticed.
void hash_setting(const Settings& settings, const std::string& name, const std::string& value,
                  ContentHash& hash) {
  hash.add(name).add(settings.facts(name).names_file && !value.empty() ? read_text_file(value)
                                                                       : value);
}

/// The last bits of a computed number, such as δ or J*, vary with the solver and the C library.
bool differs_by_rounding(double one, double other, double unit = 0) {
  constexpr double kRounding = 1e-12;
  return std::abs(one - other) <= kRounding * std::max({unit, std::abs(one), std::abs(other)});
}

CellResults with_rounding_of(const CellResults& stored, CellResults planned) {
  planned.model = stored.model;
  // A number that the user changed, however slightly, is another setting.
  if (planned.recipe != stored.recipe) return planned;
  for (const auto& [name, value] : stored.settings.items()) {
    const auto own = std::ranges::find(planned.settings.items(), name, &Settings::Item::name);
    if (own == planned.settings.items().end()) continue;
    const double* const kept = std::get_if<double>(&value);
    const double* const computed = std::get_if<double>(&own->value);
    if (kept != nullptr && computed != nullptr && differs_by_rounding(*kept, *computed))
      planned.settings.set(name, value);
  }
  return planned;
}

}  // namespace

std::string recipe_of(const Cell& cell, const Assignments& assignments) {
  ContentHash hash;
  hash.add(cell.learner);
  for (const auto& [name, value] : assignments) hash_setting(cell.settings, name, value, hash);
  return hash.text();
}

std::string id_of(const CellResults& planned) {
  ContentHash hash;
  hash.add(planned.model.content_hash).add(planned.model.label);
  hash.add(planned.model.optimal_reward.value_or(0));
  for (const SignalInfo& signal : planned.model.signals)
    hash.add(signal.map.offset).add(signal.map.scale);
  hash.add(planned.label).add(planned.learner).add(planned.revision).add(planned.steps);
  for (const Settings::Item& item : planned.settings.items()) {
    // An unset setting is left out, so that a release may add one and still resume.
    if (planned.settings.has(item.name))
      hash_setting(planned.settings, item.name, to_string(item.value), hash);
  }
  return hash.text();
}

bool is_same_model(const ModelRecord& one, const ModelRecord& other) {
  const auto is_same_scaling = [](const SignalInfo& a, const SignalInfo& b) {
    return differs_by_rounding(a.map.offset, b.map.offset, std::abs(a.map.scale)) &&
           differs_by_rounding(a.map.scale, b.map.scale);
  };
  if (one.content_hash != other.content_hash ||
      !std::ranges::equal(one.signals, other.signals, is_same_scaling)) {
    return false;
  }
  if (!one.optimal_reward || !other.optimal_reward)
    return one.optimal_reward == other.optimal_reward;
  return differs_by_rounding(*one.optimal_reward, *other.optimal_reward,
                             std::abs(one.signals.front().map.scale));
}

bool can_reuse(const CellResults& planned, const CellResults& stored) {
  if (planned.id == stored.id) return true;
  return planned.model.label == stored.model.label && is_same_model(planned.model, stored.model) &&
         stored.id == id_of(with_rounding_of(stored, planned));
}

void adopt_stored_ids(std::span<CellResults> planned, std::span<const CellResults* const> stored) {
  const auto place_of = [](const CellResults& cell) {
    return std::tuple(cell.model.label, cell.label, cell.steps);
  };
  std::multimap<std::tuple<std::string, std::string, std::uint64_t>, const CellResults*> by_place;
  for (const CellResults* cell : stored) by_place.emplace(place_of(*cell), cell);
  for (CellResults& cell : planned) {
    const auto [first, last] = by_place.equal_range(place_of(cell));
    const auto match =
        std::find_if(first, last, [&](const auto& old) { return can_reuse(cell, *old.second); });
    if (match != last) cell.id = match->second->id;
  }
}

}  // namespace unichain
