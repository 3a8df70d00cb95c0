#include <cmath>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "documents.hpp"
#include "unichain/engine/counterexample.hpp"
#include "unichain/engine/exhibit.hpp"

namespace unichain::api {
namespace {

Record searched_fields(const Searched& searched) {
  const auto span = [](const Searched::Span& one) { return std::vector{one.least, one.most}; };
  Record numbers;
  for (const auto& [name, least, most] : searched.numbers)
    numbers.push_back({name, std::vector{least, most}});
  return {{"text", to_string(searched)},
          {"tried", searched.tried},
          {"skipped", searched.skipped},
          {"not_applicable", searched.not_applicable},
          {"undecided", searched.undecided},
          {"with_kernel", searched.with_kernel},
          {"states", span(searched.states)},
          {"actions", span(searched.actions)},
          {"constraints", span(searched.constraints)},
          {"grown_states", searched.grown_states},
          {"grown_actions", searched.grown_actions},
          {"varied", searched.varied},
          {"numbers", numbers}};
}

Record family_fields(const std::vector<Comparison>& family) {
  const auto along = [&](double Comparison::*field) {
    std::vector<double> values;
    values.reserve(family.size());
    for (const Comparison& member : family) values.push_back(member.*field);
    return values;
  };
  return {{"name", family[0].family},       {"parameter", family[0].parameter},
          {"at", along(&Comparison::at)},   {"lhs", along(&Comparison::lhs)},
          {"rhs", along(&Comparison::rhs)}, {"error", along(&Comparison::error)}};
}

std::string case_text(const Finding& finding) {
  std::vector<std::string> remarks;
  if (const std::optional<Comparison>& c = finding.decisive) {
    remarks.push_back(c->where +
                      (c->family.empty() ? "" : fmt::format(", {} = {:g}", c->parameter, c->at)));
    if (c->sampled) remarks.push_back(fmt::format("lhs ± {:.3g}", c->error));
  }
  if (!finding.note.empty()) remarks.push_back(finding.note);
  return join(remarks, "; ");
}

/// For readers: the two sides, with whatever keeps them from seeming to contradict the verdict.
Record shown_sides(const Finding& finding) {
  if (!finding.decisive) return {shown("lhs", {}), shown("rhs", {})};
  const Comparison& c = *finding.decisive;
  const std::string left = cell_text(c.lhs);
  const std::string right = cell_text(c.rhs);
  if (c.kind == Comparison::Kind::measurement) return {shown("lhs", left), shown("rhs", {})};
  if (c.kind == Comparison::Kind::order)
    return {shown("lhs", left), shown("rhs", "O(" + right + ")")};
  if (finding.verdict == Verdict::refuted && left == right) {
    return {
        shown("lhs", fmt::format("{}", c.lhs)),
        shown("rhs", fmt::format("{}{}", c.rhs, c.lhs == c.rhs ? ", which is not larger" : ""))};
  }
  const bool seems_larger = finding.verdict != Verdict::refuted && c.lhs > c.rhs && left != right;
  return {
      shown("lhs", seems_larger ? fmt::format("{} ± {:.2g}", left, std::max(c.error, c.lhs - c.rhs))
                                : left),
      shown("rhs", right)};
}

/// A terminal shows the flaw beside the verdict, and the source after the case.
Record finding_row(const Finding& finding) {
  const std::optional<Comparison>& c = finding.decisive;
  const std::optional<ProvedRange>& proved = finding.proved;
  const bool bounded = c && c->kind != Comparison::Kind::measurement;
  std::set<std::string> listed;
  std::vector<Record> hypotheses;
  for (const Hypothesis& hypothesis : finding.hypotheses) {
    if (listed.insert(hypothesis.text).second || !hypothesis.met)
      hypotheses.push_back({{"text", hypothesis.text}, {"met", hypothesis.met}});
  }
  Datum::List families;
  for (const std::vector<Comparison>& family : finding.families)
    families.emplace_back(family_fields(family));
  return Record{named("id", finding.id),
                {"form", to_string(finding.form)},
                // A user's own claim has only one.
                shown("form", finding.statement.empty() ? to_string(finding.form) : Datum()),
                named("model", finding.model),
                {"statement", finding.statement.empty() ? Datum() : finding.statement},
                {"verdict", to_string(finding.verdict)},
                shown("verdict", verdict_text(finding)),
                {"lhs", c ? c->lhs : Datum()},
                {"rhs", bounded ? c->rhs : Datum()}} +
         shown_sides(finding) +
         Record{
             {"case", case_text(finding)},
             shown("case", case_text(finding) +
                               (finding.source.empty() ? "" : "; quoted from " + finding.source)),
             {"kind", finding.flaw ? to_string(finding.flaw->kind) : Datum()},
             {"cause", finding.flaw ? finding.flaw->cause : Datum()},
             {"source", finding.source.empty() ? Datum() : finding.source},
             {"is_assumption", finding.is_assumption},
             {"error", c ? c->error : Datum()},
             {"ratio", bounded && std::isfinite(c->ratio()) ? c->ratio() : Datum()},
             {"sampled", c && c->sampled},
             {"up_to_a_constant", c && c->kind == Comparison::Kind::order},
             {"up_to_logarithms", c && c->hides_logarithms},
             {"rate", finding.rate},
             {"where", c ? c->where : Datum()},
             {"at", c && !c->family.empty() ? Record{{c->parameter, c->at}} : Datum()},
             {"note", finding.note},
             {"exact", finding.exact},
             {"error_chance", finding.error_chance},
             {"searched", finding.searched ? searched_fields(*finding.searched) : Datum()},
             {"proved_states", proved ? proved->states : Datum()},
             {"proved_actions", !proved           ? Datum()
                                : proved->actions ? Datum(*proved->actions)
                                                  : "any"},
             {"settings", record_of(finding.settings)},
             {"hypotheses", hypotheses},
             {"families", families}};
}

std::vector<Record> value_records(const std::vector<ShownValue>& values) {
  std::vector<Record> records;
  records.reserve(values.size());
  for (const ShownValue& value : values)
    records.push_back({{"name", value.name}, {"rows", value.rows}});
  return records;
}

Record without_value_fields(const WithoutValue& lack) {
  return {{"cause", lack.cause},
          {"hypothesis", lack.hypothesis.empty() ? Datum() : lack.hypothesis},
          {"values", value_records(given_values(*lack.instance))},
          {"instance",
           Datum::deferred([&] { return Datum::JsonText{instance_text(*lack.instance)}; })}};
}

Record without_value_section(const WithoutValue& lack) {
  const std::size_t states = lack.instance->problem.model->state_count();
  Record section{unnamed(
      fmt::format("The claim has no value on a model of {} state{} that its hypotheses allow: {}.",
                  states, states == 1 ? "" : "s", lack.cause))};
  for (const ShownValue& value : given_values(*lack.instance))
    section.push_back(shown("  " + value.name, value.rows));
  if (!lack.hypothesis.empty())
    section.push_back(unnamed("To exclude it, add: " + lack.hypothesis));
  return section;
}

Record search_fields(const Finding& finding, const SearchRecord& record) {
  const bool is_refuted = record.instance && finding.verdict == Verdict::refuted;
  const auto instance = [&] { return Datum::JsonText{instance_text(*record.instance)}; };
  return {{"tried", record.tried},
          {"file", record.file},
          {"instance", record.instance ? Datum::deferred(instance) : Datum()},
          {"counterexample",
           is_refuted ? value_records(counterexample_values(*record.instance, finding)) : Datum()},
          {"without_value",
           finding.without_value ? without_value_fields(*finding.without_value) : Datum()},
          {"latex", is_refuted ? record.latex : Datum()},
          {"latex_file", record.latex_file}};
}

/// For readers: what was searched and proved, and the counterexample.
Record search_section(const Finding& finding, const SearchRecord& record) {
  Record section;
  const auto say = [&](const std::string& sentence) { section.push_back(unnamed(sentence)); };
  if (!finding.statement.empty()) say("Read as: " + finding.statement);
  if (finding.proved) say("Proved for " + to_string(*finding.proved) + ".");
  if (finding.searched && record.tried > 0) say("Searched " + to_string(*finding.searched) + ".");
  const bool is_refuted = finding.verdict == Verdict::refuted;
  if (finding.without_value && !is_refuted)
    section += without_value_section(*finding.without_value);
  if (!record.instance || (!is_refuted && !record.file)) return section;
  const std::size_t states = record.instance->problem.model->state_count();
  const bool is_growth = is_refuted && rests_on_growth(finding);
  if (is_growth) say("The ratio grows along a family. That is evidence, and no proof.");
  say(fmt::format("The {} has {} state{}{}.",
                  is_growth    ? "member shown"
                  : is_refuted ? "counterexample"
                               : "tightest case",
                  states, states == 1 ? "" : "s",
                  finding.exact          ? ", and is confirmed without rounding"
                  : finding.error_chance ? ", and is confirmed by sampling on fresh seeds"
                                         : ""));
  if (is_refuted) {
    for (const ShownValue& value : counterexample_values(*record.instance, finding))
      section.push_back(shown("  " + value.name, value.rows));
  }
  say(record.file ? "Replay it with: unichain check " + shell_word(record.file->string())
                  : "--out DIR saves it, and writes it as LaTeX.");
  if (record.latex_file) say("As LaTeX: " + record.latex_file->string());
  return section;
}

DataTable verdict_table(const CheckResult& result) {
  DataTable table{"checks", "Verdicts",
                  "lhs is the side that should be the smaller, in the deciding case or else the "
                  "tightest. For an equation it is the distance between the sides."};
  for (const Finding& finding : result.checks) table.rows.push_back(finding_row(finding));
  return table;
}

DataTable constant_table(const CheckResult& result) {
  DataTable table{"constants", "Constants and demands", "At the given θ."};
  for (const TheoryConstant& constant : result.constants) {
    table.rows.push_back({shown("name", constant.name), shown("value", constant.value),
                          shown("meaning", constant.meaning)});
  }
  return table;
}

}  // namespace

std::vector<DataTable> stored_tables(const CheckResult& result) {
  DataTable verdicts = verdict_table(result);
  for (Record& row : verdicts.rows) {
    const Record all = std::exchange(row, {});
    for (const char* key :
         {"id", "form", "model", "verdict", "lhs", "rhs", "case", "kind", "cause", "source"})
      row.push_back(shown(key, value_at(all, key)));
  }
  std::vector<DataTable> tables{cause_table(result.checks), verdicts, constant_table(result)};
  std::erase_if(tables, [](const DataTable& table) { return table.rows.empty(); });
  return tables;
}

Record document_of(const CheckResult& result) {
  DataTable verdicts = verdict_table(result);
  Record searches;
  for (std::size_t i = 0; i < result.searches.size(); ++i) {
    const Finding& finding = result.checks[i];
    verdicts.rows[i] += search_fields(finding, result.searches[i]);
    const Record section = search_section(finding, result.searches[i]);
    const std::string title = finding.statement.empty()
                                  ? fmt::format("{}, {}", finding.id, to_string(finding.form))
                                  : finding.id;
    if (!section.empty())
      searches.push_back(shown(result.searches.size() > 1 ? title : "", section));
  }
  // One cause is plain from the verdicts.
  const DataTable causes = cause_table(result.checks);
  Record constants;
  for (const TheoryConstant& constant : result.constants)
    constants.push_back({constant.name, constant.value});
  return Record{{"checks", verdicts},
                {"causes", causes.rows.size() > 1 ? Datum(causes) : causes.rows},
                {"constants", constants.empty() ? Datum() : constants},
                unnamed(constant_table(result)),
                {"failures", result.failures},
                {"warnings", result.warnings}} +
         searches;
}

}  // namespace unichain::api
