#include "documents.hpp"

#include <numeric>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "unichain/model/number.hpp"
#include "unichain/support/text.hpp"

namespace unichain::api {

Field rows_left_off(std::size_t count) {
  return unnamed(count == 0 ? "" : fmt::format("… and {} more; --json has them all", count));
}

Datum labels_at(const Labels& labels, std::vector<std::size_t> indices) {
  Datum::List names;
  for (std::size_t& index : indices) {
    if (!labels.names.empty()) names.emplace_back(labels.names[index]);
    index += labels.first_id;
  }
  return names.empty() ? Datum(std::move(indices)) : Datum(std::move(names));
}

Record problem_fields(const std::string& label, const Problem& problem) {
  const Model& model = *problem.model;
  const auto all = [](const Labels& labels) {
    return Datum::deferred([&labels] {
      std::vector<std::size_t> indices(labels.count);
      std::iota(indices.begin(), indices.end(), 0);
      return labels_at(labels, std::move(indices));
    });
  };
  Record fields{{"model", label},
                shown("model", fmt::format("{} ({} states, {} actions)", label, model.state_count(),
                                           model.action_count())),
                {"states", all(model.state_labels())},
                {"actions", all(model.action_labels())},
                {"state_count", model.state_count()},
                {"objective", problem.objective.name},
                {"steps_per_time", model.steps_per_time()},
                problem.per ? named("per", problem.per->name) : Field{"per"},
                {"discount", problem.discount ? parse_ratio(*problem.discount) : std::nullopt}};
  if (model.steps_per_time()) fields.push_back(shown("time", "continuous"));
  if (problem.discount) fields.push_back(shown("discount", *problem.discount + ", from the start"));
  return fields;
}

Record constraint_fields(const Constraint& constraint) {
  Record fields{
      {"name", constraint.signal.name},
      {constraint.relation == Relation::at_least ? "at_least" : "at_most", constraint.bound}};
  if (constraint.per) fields.push_back({"per", constraint.per->name});
  return fields;
}

Datum by_state(const Model& model, std::span<const double> per_choice) {
  return Datum::deferred([&model, per_choice] { return to_table(model, per_choice); });
}

Datum by_state(const Model& model, std::span<const std::string> fractions) {
  return Datum::deferred([&model, fractions] {
    std::vector table(model.state_count(), Datum::List(model.action_count(), "0"));
    for (std::size_t choice = 0; choice < fractions.size(); ++choice)
      table[model.state_of(choice)][model.action_of(choice)] = fractions[choice];
    return table;
  });
}

std::string set_flags(const Assignments& assignments) {
  std::string flags;
  for (const auto& [name, value] : assignments) flags += " --set " + shell_word(name + "=" + value);
  return flags;
}

}  // namespace unichain::api
