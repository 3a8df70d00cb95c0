#include "unichain/model/catalogue.hpp"

#include <fmt/format.h>

#include "builtin/families.hpp"

namespace unichain {

Problem bounded_problem(NumberBuilder builder, const std::vector<NamedBound>& bounds) {
  Problem problem = make_problem(std::move(builder).build());
  for (const NamedBound& named : bounds) {
    problem.constraints.push_back(
        make_constraint(*problem.model, named.name, named.relation, named.bound));
  }
  return problem;
}

ModelFactory with_fractions(Problem (*make)(const Settings&, const Arithmetic&)) {
  return [make](const Settings& settings) {
    return make(settings, Arithmetic([=](const Arithmetic& exact) { make(settings, exact); }));
  };
}

void require_transition_count(double count) {
  if (count > static_cast<double>(kMaxTransitions)) {
    throw InputError(
        fmt::format("{:.3g} transitions are over the limit of {}", count, kMaxTransitions));
  }
}

Registry<ModelFactory> builtin_models() {
  Registry<ModelFactory> registry("model");
  for (const auto entry : {ring_entry, riverswim_entry, river_entry, queue_entry, buffer_entry,
                           garnet_entry, access_control_entry, grid_entry, maintenance_entry,
                           network_entry, interior_entry, jackpot_entry, linear_entry}) {
    registry.add(entry());
  }
  return registry;
}

NamedSpec parse_named_spec(std::string_view spec) {
  const std::size_t colon = spec.find(':');
  NamedSpec named{std::string(spec.substr(0, colon)), {}};
  if (colon != std::string_view::npos) {
    named.parameters = naming_place(
        named.name, [&] { return parse_assignments(split_formulas(spec.substr(colon + 1))); });
  }
  return named;
}

Problem make_model(std::string_view spec) { return make_named(spec, builtin_models()); }

}  // namespace unichain
