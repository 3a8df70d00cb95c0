#include <algorithm>

#include <fmt/format.h>

#include "readers.hpp"
#include "spelling.hpp"
#include "unichain/model/policy.hpp"
#include "unichain/support/files.hpp"
#include "unichain/support/json.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

class CmdpWriter {
 public:
  CmdpWriter(const Problem& problem, NumberStyle style)
      : spelling_(problem, style),
        problem_(spelling_.problem()),
        model_(*problem_.model),
        is_certificate_(style == NumberStyle::fractions) {}

  const Spelling& spelling() const { return spelling_; }

  std::string text() const {
    std::vector<std::string> fields{field("format", string("cmdp/1")),
                                    field("name", string(model_.name())),
                                    field("states", labels(model_.state_labels())),
                                    field("actions", labels(model_.action_labels())),
                                    field("transitions", transitions()),
                                    field("reward", table(problem_.objective))};
    const std::string& objective = problem_.objective.name;
    const auto has_its_name = [&](const Constraint& one) { return one.signal.name == objective; };
    if (objective != "reward" && std::ranges::none_of(problem_.constraints, has_its_name))
      fields.push_back(field("objective", string(objective)));
    if (problem_.per) fields.push_back(per(*problem_.per));
    if (problem_.discount) fields.push_back(field("discount", string(*problem_.discount)));
    if (const std::optional<double> pace = model_.steps_per_time(); pace && !is_certificate_)
      fields.push_back(field("steps_per_time", fmt::format("{}", *pace)));
    if (problem_.sense == Sense::minimize) fields.push_back(field("sense", string("minimize")));
    if (!problem_.constraints.empty()) fields.push_back(field("constraints", constraints()));
    if (std::ranges::any_of(std::span(problem_.initial).subspan(1), [](double p) { return p > 0; }))
      fields.push_back(field("initial", numbers(spelling_.initial())));
    if (model_.coordinate_count() > 0 && !is_certificate_) {
      Table rows;
      for (std::size_t state = 0; state < model_.state_count(); ++state)
        rows.emplace_back(model_.coordinates(state).begin(), model_.coordinates(state).end());
      fields.push_back(field("coordinates", dump_json(rows)));
    }
    return "{" + join(fields, ",\n ") + "}\n";
  }

 private:
  static std::string string(const std::string& text) { return dump_json(text); }
  static std::string field(std::string_view key, const std::string& value) {
    return fmt::format("\"{}\": {}", key, value);
  }
  std::string number(const std::string& text) const {
    return is_certificate_ || text.find('/') != std::string::npos ? '"' + text + '"' : text;
  }
  std::string numbers(std::vector<std::string> texts) const {
    for (std::string& text : texts) text = number(text);
    return "[" + join(texts, ",") + "]";
  }

  static bool has_names(const Labels& all) { return !all.names.empty() || all.first_id != 0; }
  std::string labels(const Labels& all) const {
    if (!has_names(all)) return number(std::to_string(all.count));
    Json names = Json::array();
    for (std::size_t i = 0; i < all.count; ++i) names.push_back(all[i]);
    return dump_json(names);
  }
  /// In quotes an index could be taken for a name.
  std::string label(const Labels& all, std::size_t index) const {
    return is_certificate_ && has_names(all) ? string(all[index]) : number(std::to_string(index));
  }

  std::string transitions() const {
    std::string text = "[";
    for (std::size_t choice = 0; choice < model_.choice_count(); ++choice) {
      const std::string from = label(model_.state_labels(), model_.state_of(choice)) + "," +
                               label(model_.action_labels(), model_.action_of(choice));
      const std::vector<std::string> chances = spelling_.chances(choice);
      for (std::size_t i = 0; i < chances.size(); ++i) {
        text += fmt::format("[{},{},{}],", from,
                            label(model_.state_labels(), model_.transitions(choice)[i].next),
                            number(chances[i]));
      }
    }
    text.back() = ']';
    return text;
  }

  std::string table(const Signal& signal) const {
    require_tabular(model_);
    const std::vector<std::string> values = spelling_.values(signal);
    std::vector<std::string> rows;
    for (std::size_t state = 0; state < model_.state_count(); ++state) {
      std::vector<std::string> row(model_.action_count(), "0");
      for (const std::size_t choice : model_.choices(state))
        row[model_.action_of(choice)] = values[choice];
      rows.push_back(numbers(std::move(row)));
    }
    return "[" + join(rows, ",") + "]";
  }

  std::string per(const Signal& signal) const {
    return field("per", fmt::format("{{{}, {}}}", field("name", string(signal.name)),
                                    field("values", table(signal))));
  }

  std::string constraints() const {
    std::vector<std::string> all;
    std::vector<std::string> taken{"reward"};
    for (const Constraint& constraint : problem_.constraints) {
      std::string name = constraint.signal.name;
      while (std::ranges::count(taken, name) > 0) name += "_bound";
      taken.push_back(name);
      std::vector<std::string> fields{
          field("name", string(name)), field("values", table(constraint.signal)),
          field(constraint.relation == Relation::at_most ? "at_most" : "at_least",
                number(spelling_.bound(constraint)))};
      if (constraint.per) fields.push_back(per(*constraint.per));
      all.push_back("{" + join(fields) + "}");
    }
    return "[" + join(all) + "]";
  }

  Spelling spelling_;
  const Problem& problem_;
  const Model& model_;
  bool is_certificate_;
};

}  // namespace

std::string cmdp_text(const Problem& problem, NumberStyle style) {
  return CmdpWriter(problem, style).text();
}

WrittenProblem write_cmdp(const Problem& problem, const std::filesystem::path& path) {
  const CmdpWriter writer(problem, NumberStyle::exact);
  write_text_file(path, writer.text());
  WrittenProblem written{.files = {path}, .warnings = writer.spelling().warnings()};
  for (const Signal& signal : problem.model->signals()) {
    const bool used = std::ranges::any_of(
        problem.constraints, [&](const Constraint& c) { return c.signal.name == signal.name; });
    if (!used && signal.name != problem.objective.name && signal.name != "init" &&
        signal.name != "deadlock") {
      written.warnings.push_back("cmdp/1 holds only the reward and the constraints, so " +
                                 in_quotes(signal.name) + " is left out");
    }
  }
  return written;
}

}  // namespace unichain
