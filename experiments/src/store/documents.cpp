#include "store/documents.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <type_traits>

#include "unichain/support/version.hpp"

namespace unichain {
namespace {

/// Reads values from a piece of JSON, or writes them to it, so that a type lists its fields once:
/// in its overload of lay_down().
struct Archive {
  Json& json;
  bool is_reading;

  template <class T>
  void field(const char* key, T& value) const {
    lay_down(Archive{is_reading ? json.at(key) : json[key], is_reading}, value);
  }
  /// One that version 0.1.0 did not store.
  template <class T>
  void later_field(const char* key, T& value) const {
    if (!is_reading || json.contains(key)) field(key, value);
  }
  Archive item(std::size_t index) const {
    return {is_reading ? json.at(index) : json[index], is_reading};
  }
  /// As a list, with no keys.
  template <class... T>
  void row(T&... values) const {
    std::size_t index = 0;
    (lay_down(item(index++), values), ...);
  }
};

template <class T>
requires std::is_arithmetic_v<T> || std::is_same_v<T, std::string>
void lay_down(Archive archive, T& value) {
  if (archive.is_reading) {
    archive.json.get_to(value);
  } else {
    archive.json = value;
  }
}

void lay_down(Archive archive, std::optional<double>& value) {
  if (archive.is_reading && !archive.json.is_null()) value.emplace();
  if (value) lay_down(archive, *value);
}

template <class T>
void lay_down(Archive archive, std::vector<T>& items) {
  if (archive.is_reading) {
    items.resize(archive.json.size());
  } else {
    archive.json = Json::array();
  }
  for (std::size_t i = 0; i < items.size(); ++i) lay_down(archive.item(i), items[i]);
}

void lay_down(Archive archive, Settings& settings) {
  if (!archive.is_reading) {
    archive.json = settings_json(settings);
    return;
  }
  for (const auto& item : archive.json.items()) {
    Settings::Value value;
    if (item.value().is_number()) value = item.value().get<double>();
    if (item.value().is_string()) value = item.value().get<std::string>();
    settings.set(item.key(), value);
  }
}

void lay_down(Archive archive, SignalInfo& signal) {
  archive.field("name", signal.name);
  archive.field("offset", signal.map.offset);
  archive.field("scale", signal.map.scale);
}

void lay_down(Archive archive, ModelRecord& model) {
  archive.field("label", model.label);
  archive.field("content_hash", model.content_hash);
  archive.field("signals", model.signals);
  archive.field("optimal_reward", model.optimal_reward);
  archive.field("multipliers", model.multipliers);
  archive.field("c_hit", model.c_hit);
  archive.field("c_tar", model.c_tar);
  archive.field("warnings", model.warnings);
  if (model.signals.empty()) throw InputError("a model has no signals");
}

void lay_down(Archive archive, ManifestEntry& entry) {
  CellResults& cell = entry.cell;
  archive.field("id", cell.id);
  archive.field("model", cell.model);
  archive.field("label", cell.label);
  archive.field("learner", cell.learner);
  archive.later_field("revision", cell.revision);
  archive.field("recipe", cell.recipe);
  archive.field("steps", cell.steps);
  archive.field("settings", cell.settings);
  archive.field("command", cell.command);
  archive.field("seeds", cell.seeds);
  archive.field("set_aside", entry.set_aside);
  // The id becomes part of a file name.
  if (cell.id.find_first_not_of("0123456789abcdef") != std::string::npos)
    throw InputError("a cell's id is not hexadecimal");
}

void lay_down(Archive archive, DataTable& table) {
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows;
  for (const auto& [heading, cells] : columns_of(table)) {
    header.push_back(heading);
    rows.resize(cells.size());
    for (std::size_t i = 0; i < cells.size(); ++i) rows[i].push_back(stored_text(cells[i]));
  }
  archive.field("id", table.id);
  archive.field("title", table.title);
  archive.field("caption", table.caption);
  archive.field("header", header);
  archive.field("rows", rows);
  if (!archive.is_reading) return;
  for (const std::vector<std::string>& row : rows) {
    if (row.size() != header.size()) throw InputError("a table's row does not fit its header");
    Record& fields = table.rows.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) fields.push_back(shown(header[i], row[i]));
  }
}

void lay_down(Archive archive, Chart::Axis& axis) {
  archive.field("label", axis.label);
  archive.field("logarithmic", axis.logarithmic);
  archive.field("categories", axis.categories);
}

void lay_down(Archive archive, Chart::Point& point) {
  archive.row(point.x, point.y, point.low, point.high);
}

void lay_down(Archive archive, Chart::Mark& mark) {
  constexpr std::array<std::string_view, 4> kNames{"line", "points", "line_and_points", "guide"};
  std::string name(kNames.at(static_cast<std::size_t>(mark)));
  lay_down(archive, name);
  const auto* const found = std::ranges::find(kNames, name);
  if (found == kNames.end()) throw InputError("a chart has an unknown mark");
  mark = static_cast<Chart::Mark>(found - kNames.begin());
}

void lay_down(Archive archive, Chart::Series& series) {
  std::erase_if(series.points, [](const Chart::Point& point) {
    return !std::isfinite(point.x) || !std::isfinite(point.y);
  });
  archive.field("label", series.label);
  archive.field("mark", series.mark);
  archive.field("points", series.points);
  archive.field("note", series.note);
}

void lay_down(Archive archive, Chart& chart) {
  archive.field("id", chart.id);
  archive.field("title", chart.title);
  archive.field("caption", chart.caption);
  archive.field("x", chart.x);
  archive.field("y", chart.y);
  archive.field("series", chart.series);
}

void lay_down(Archive archive, StoredPolicy& policy) {
  archive.field("model", policy.model);
  archive.field("name", policy.name);
  archive.field("file", policy.file);
  archive.field("states", policy.states);
  archive.field("corner", policy.is_corner);
  if (std::filesystem::path(policy.file).parent_path() != "policies")
    throw InputError("a policy's file is not in the folder policies");
}

void lay_down(Archive archive, Exhibit& exhibit) {
  archive.field("title", exhibit.title);
  archive.field("command", exhibit.command);
  if (!archive.is_reading) archive.json["version"] = version();
  archive.field("tables", exhibit.tables);
  archive.field("charts", exhibit.charts);
  archive.later_field("finding", exhibit.finding);
  archive.later_field("policies", exhibit.policies);
  archive.later_field("about_bounds", exhibit.is_about_bounds);
  archive.later_field("leading_chart", exhibit.leading_chart);
}

void lay_down(Archive archive, Manifest& manifest) {
  archive.field("cells", manifest.entries);
  archive.field("exhibits", manifest.exhibits);
}

void lay_down(Archive archive, CurvePoint& point) {
  archive.row(point.step, point.reward, point.regret, point.violation);
}

void lay_down(Archive archive, TracePoint& point) {
  archive.row(point.step, point.multipliers, point.eta, point.exact, point.critic_error,
              point.gradient_error, point.epsilon_app, point.epsilon_bias);
}

void lay_down(Archive archive, MultiplierWindow& window) {
  archive.row(window.step, window.mean, window.low, window.high);
}

void lay_down(Archive archive, RunResult& run) {
  archive.field("seed", run.seed);
  archive.field("seconds", run.seconds);
  archive.field("curve", run.curve);
  archive.field("trace", run.trace);
  archive.later_field("pseudo_regret", run.pseudo_regret);
  archive.later_field("pseudo_violation", run.pseudo_violation);
  archive.later_field("peak", run.peak);
  archive.later_field("multipliers", run.multipliers);
}

template <class Stored>
Json stamped_document(Stored& stored) {
  Json document{{"format", kResultsFormat}, {"version", version()}};
  lay_down(Archive{document, false}, stored);
  return document;
}

}  // namespace

Json manifest_document(Manifest manifest) { return stamped_document(manifest); }

Manifest manifest_from_document(Json document) {
  require_format(document, kResultsFormat);
  Manifest manifest;
  lay_down(Archive{document, true}, manifest);
  return manifest;
}

Json run_document(RunResult run) {
  Json document = stamped_document(run);
  if (!run.pseudo_regret) document["pseudo_violation"] = nullptr;
  return document;
}

RunResult run_from_document(Json document, const CellResults& cell) {
  RunResult run;
  lay_down(Archive{document, true}, run);
  for (const CurvePoint& point : run.curve) {
    if (point.violation.size() + 1 != cell.model.signals.size() ||
        point.regret.has_value() != cell.model.optimal_reward.has_value())
      throw InputError("its signals are not the model's");
  }
  if (run.curve.size() != std::min(cell.steps, kCurvePoints) || run.curve.empty() ||
      run.total().step != cell.steps)
    throw InputError("its curve does not cover the run");
  if (run.pseudo_regret && run.pseudo_violation.size() != run.total().violation.size())
    throw InputError("its pseudo-violations are not the model's");
  return run;
}

}  // namespace unichain
