#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <unordered_map>

#include <fmt/format.h>

#include "numbers.hpp"
#include "readers.hpp"
#include "unichain/model/number_builder.hpp"
#include "unichain/model/policy.hpp"
#include "unichain/model/transforms.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/json_node.hpp"
#include "unichain/support/json_stream.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

/// A JSON number, or a string that parse_reward() takes.
std::optional<Number> json_number(const Json& value, const Arithmetic& arithmetic) {
  if (value.is_number()) return arithmetic(value.get<double>());
  if (!value.is_string()) return std::nullopt;
  return parse_reward(value.get_ref<const std::string&>(), arithmetic);
}

std::vector<Number> json_numbers(const Json& list, std::string_view place,
                                 const Arithmetic& arithmetic) {
  std::vector<Number> numbers;
  for (const Json& item : json_list(list, place)) {
    const std::optional<Number> number = json_number(item, arithmetic);
    if (!number || !std::isfinite(number->value))
      reject_json(item, fmt::format("{}[{}]", place, numbers.size()), "a finite number");
    numbers.push_back(*number);
  }
  return numbers;
}

/// The states or the actions of a cmdp/1 file, which transitions give by index or by name.
class JsonLabels {
 public:
  JsonLabels(const Json& document, std::string kind) : kind_(std::move(kind)) {
    const std::string key = kind_ + "s";
    const Json& value = require_key(document, "the file", key);
    if (!value.is_array()) {
      labels_.count = count_of(value, in_quotes(key));
      return;
    }
    for (const Json& name : value) {
      labels_.names.push_back(json_text(name, fmt::format("{}[{}]", key, labels_.count)));
      indices_.emplace(labels_.names.back(), labels_.count++);
    }
  }

  const Labels& labels() const { return labels_; }

  std::size_t index_of(const Json& value) const {
    if (!value.is_string() || labels_.names.empty()) return count_of(value, kind_);
    const auto& name = value.get_ref<const std::string&>();
    const auto found = indices_.find(name);
    if (found != indices_.end()) return found->second;
    throw InputError(unknown_name_message(kind_, name, labels_.names));
  }

 private:
  /// A certificate has every number in quotes.
  std::size_t count_of(const Json& value, const std::string& place) const {
    if (!value.is_string()) return json_count(value, place);
    const auto& text = value.get_ref<const std::string&>();
    if (const std::optional<std::uint64_t> count = parse_count(text)) return *count;
    throw InputError(fmt::format("the {} {} must be an index, since the file names none", kind_,
                                 in_quotes(text)));
  }

  std::string kind_;
  Labels labels_;
  std::unordered_map<std::string, std::size_t> indices_;
};

void add_json_transitions(NumberBuilder& builder, JsonRows& list, const JsonLabels& states,
                          const JsonLabels& actions, const Arithmetic& arithmetic) {
  builder.reserve(list.size());
  std::move(list).drain([&](std::size_t i, const Json& row) {
    try {
      if (!row.is_array() || row.size() != 4)
        reject_json(row, "it", "[state, action, next, probability]");
      const std::optional<Number> probability = json_number(row[3], arithmetic);
      if (!probability) reject_json(row[3], "the probability", "a finite number");
      builder.add_transition(states.index_of(row[0]), actions.index_of(row[1]),
                             states.index_of(row[2]), *probability);
    } catch (const InputError& error) {
      throw InputError(fmt::format("transitions[{}]: {}", i, error.what()));
    }
  });
}

JsonRows& table_by_state(TabledJson& document, const Json& value, const std::string& place,
                         std::size_t states) {
  const std::string wanted = fmt::format("a list of {} rows, one per state", states);
  JsonRows* const table = document.table(value);
  if (table == nullptr) reject_json(value, place, wanted);
  if (table->size() != states)
    throw InputError(fmt::format("{} must be {}, not a list of {}", place, wanted, table->size()));
  return *table;
}

void require_json_width(const JsonRows& table, const std::string& place, std::size_t columns,
                        std::string_view column_kind) {
  const std::size_t row = table.first_not_of_width(columns);
  if (row == table.size()) return;
  reject_json(table.row(row), fmt::format("{}[{}]", place, row),
              fmt::format("a list of {} numbers, one per {}", columns, column_kind));
}

NumberBuilder::SignalFunction json_signal(const JsonRows& table, const std::string& place,
                                          std::size_t actions, const Arithmetic& arithmetic) {
  require_json_width(table, place, actions, "action");
  return [&table, &arithmetic, place, actions](std::size_t state, std::size_t action) {
    const Json value = table.cell(state * actions + action);
    std::optional<Number> number = json_number(value, arithmetic);
    if (!number)
      reject_json(value, fmt::format("{}[{}][{}]", place, state, action), "a finite number");
    return std::move(*number);
  };
}

void add_json_coordinates(NumberBuilder& builder, JsonRows& table) {
  const std::size_t width = table.row(0).size();
  require_json_width(table, "coordinates", width, "coordinate");
  std::vector<double> values;
  values.reserve(table.size() * width);
  std::move(table).drain([&](std::size_t state, const Json& row) {
    std::ranges::copy(json_reals(row, fmt::format("coordinates[{}]", state)),
                      std::back_inserter(values));
  });
  builder.set_coordinates(width, std::move(values));
}

Sense json_sense(const Json& document) {
  const Json sense = document.value("sense", Json("maximize"));
  if (sense != "maximize" && sense != "minimize")
    reject_json(sense, "\"sense\"", "\"maximize\" or \"minimize\"");
  return sense == "maximize" ? Sense::maximize : Sense::minimize;
}

/// The constraint without its signal's values.
Constraint json_bound(const Json& constraint, const std::string& place) {
  require_known_keys(constraint, place, {"name", "values", "at_least", "at_most", "per"});
  const std::string name = json_text(require_key(constraint, place, "name"), place + ".name");
  if (name == "reward")
    throw InputError(place + " cannot be called \"reward\", which names the objective");
  const bool at_most = constraint.contains("at_most");
  if (at_most == constraint.contains("at_least"))
    throw InputError(place + " needs exactly one of \"at_least\" and \"at_most\"");
  const std::string key = at_most ? "at_most" : "at_least";
  const Json& written = constraint[key];
  const std::optional<Number> bound = json_number(written, {});
  if (!bound) reject_json(written, place + "." + key, "a finite number");
  return {{name, {}},
          at_most ? Relation::at_most : Relation::at_least,
          bound->value,
          written.is_string() ? written.get<std::string>() : ""};
}

std::vector<double> add_json_initial(NumberBuilder& builder, const Json& list,
                                     const ReadOptions& options) {
  const std::vector<Number> weights = json_numbers(list, "initial", options.arithmetic);
  std::vector<double> law = rounded(weights);
  const double total = std::accumulate(law.begin(), law.end(), 0.0);
  if (options.normalize && total > 0) {
    for (double& mass : law) mass /= total;
  }
  law = normalised_law(std::move(law), "initial");
  builder.note_initial(law, weights);
  return law;
}

}  // namespace

NumberTable parse_json_numbers(std::string_view text, const std::string& key,
                               const Arithmetic& arithmetic) {
  const Json document = parse_json(text, {.long_numbers_as_text = arithmetic.is_exact()});
  const Json& table = document.is_object() ? require_key(document, "the file", key) : document;
  if (table.is_null()) {
    throw InputError("its " + key + " is null" +
                     (document.contains("mixture")
                          ? ", because no stationary policy attains that optimum"
                          : ""));
  }
  const Json& rows = json_list(table, key);
  if (!rows.empty() && !rows[0].is_array()) return NumberTable{json_numbers(rows, key, arithmetic)};
  NumberTable numbers;
  for (const Json& row : rows)
    numbers.push_back(json_numbers(row, fmt::format("{}[{}]", key, numbers.size()), arithmetic));
  return numbers;
}

ModelFile parse_cmdp_file(std::string_view text, const ReadOptions& options) {
  return parse_cmdp_parts(text_parts(text), options);
}

ModelFile parse_cmdp_parts(const TextParts& parts, const ReadOptions& options) {
  constexpr std::array<std::string_view, 4> kTableKeys{"transitions", "reward", "values",
                                                       "coordinates"};
  TabledJson tabled = parse_json(
      parts,
      {.long_numbers_as_text = options.arithmetic.is_exact(), .minus_infinity_as_text = true},
      kTableKeys);
  const Json& document = tabled.root;
  require_format(document, "cmdp/1");
  require_known_keys(
      document, "the file",
      {"format", "name", "states", "actions", "transitions", "reward", "constraints", "initial",
       "sense", "coordinates", "objective", "per", "discount", "steps_per_time"});
  const JsonLabels states(document, "state");
  const JsonLabels actions(document, "action");
  NumberBuilder builder(
      options.arithmetic,
      document.contains("name") ? json_text(document["name"], "\"name\"") : options.name,
      states.labels(), actions.labels());
  if (document.contains("steps_per_time"))
    builder.set_steps_per_time(JsonNode{document}.at("steps_per_time").real(1e-300, 1e300));
  const Json& transitions = require_key(document, "the file", "transitions");
  if (tabled.table(transitions) == nullptr) reject_json(transitions, "\"transitions\"", "a list");
  add_json_transitions(builder, *tabled.table(transitions), states, actions, options.arithmetic);
  const auto table_of = [&](const Json& value, const std::string& place) -> JsonRows& {
    return table_by_state(tabled, value, place, states.labels().count);
  };
  const auto signal_of = [&](const Json& value, const std::string& place) {
    return json_signal(table_of(value, place), place, actions.labels().count, options.arithmetic);
  };
  const std::string objective =
      json_text(document.value("objective", Json("reward")), "\"objective\"");
  builder.add_reward(objective, signal_of(require_key(document, "the file", "reward"), "reward"));
  if (document.contains("coordinates") && !options.arithmetic.is_exact())
    add_json_coordinates(builder, table_of(document["coordinates"], "coordinates"));

  // Several ratios may share a denominator.
  std::map<std::string, const JsonRows*> denominators;
  const auto per_of = [&](const Json& owner, const std::string& place) -> std::optional<Signal> {
    if (!owner.contains("per")) return std::nullopt;
    require_known_keys(owner["per"], place, {"name", "values"});
    const std::string name = json_text(require_key(owner["per"], place, "name"), place + ".name");
    const Json& values = require_key(owner["per"], place, "values");
    const JsonRows& table = table_of(values, place + ".values");
    const auto [known, is_new] = denominators.try_emplace(name, &table);
    if (is_new) {
      builder.add_signal("per:" + name, signal_of(values, place + ".values"));
    } else if (*known->second != table) {
      throw InputError("two denominators are called " + in_quotes(name));
    }
    return Signal{name};
  };
  ModelFile file{.sense = json_sense(document), .per = per_of(document, "per")};
  if (document.contains("discount"))
    file.discount = json_setting(document["discount"], "\"discount\"");
  if (document.contains("constraints")) {
    for (const Json& constraint : json_list(document["constraints"], "\"constraints\"")) {
      const std::string place = fmt::format("constraints[{}]", file.constraints.size());
      file.constraints.push_back(json_bound(constraint, place));
      file.constraints.back().per = per_of(constraint, place + ".per");
      builder.add_signal(file.constraints.back().signal.name,
                         signal_of(require_key(constraint, place, "values"), place + ".values"));
    }
  }
  if (document.contains("initial"))
    file.initial = add_json_initial(builder, document["initial"], options);
  file.model = std::move(builder).build(options.normalize);
  tabled.tables.clear();
  file.objective = named_signal(*file.model, objective);
  const auto fill = [&](std::optional<Signal>& per) {
    if (per)
      per =
          weighted_sum(file.model, per->name, {{1, named_signal(*file.model, "per:" + per->name)}});
  };
  fill(file.per);
  for (Constraint& constraint : file.constraints) {
    constraint.signal = named_signal(*file.model, constraint.signal.name);
    fill(constraint.per);
  }
  return file;
}

}  // namespace unichain
