#include "unichain/engine/exhibit.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "unichain/engine/causes.hpp"
#include "unichain/engine/check.hpp"

namespace unichain {
namespace {

/// Keeps a zero or an infinite ratio on the overview's axis.
constexpr double kLeastDrawnRatio = 1e-4;
constexpr double kMostDrawnRatio = 1e4;

std::vector<std::string> distinct_ids(std::span<const Finding> findings) {
  std::vector<std::string> ids;
  for (const Finding& finding : findings) {
    const bool has_sides =
        finding.decisive && finding.verdict != Verdict::measured && !finding.is_assumption;
    if (has_sides && std::ranges::find(ids, finding.id) == ids.end()) ids.push_back(finding.id);
  }
  return ids;
}

/// The series of tightness_chart().
enum DrawnAs : std::size_t { kPrinted, kRepaired, kSlip, kRefuted, kRepairRefuted };

std::optional<DrawnAs> drawn_as(const Finding& finding) {
  const bool printed = finding.form == Form::printed;
  if (finding.verdict == Verdict::holds || finding.verdict == Verdict::proved)
    return printed ? kPrinted : kRepaired;
  if (finding.verdict != Verdict::refuted) return std::nullopt;
  if (!printed) return kRepairRefuted;
  return finding.flaw && finding.flaw->kind > Flaw::Kind::proof ? kSlip : kRefuted;
}

/// Such as "theorem-7 (corner, typo)".
std::string label_with_kinds(const std::string& id, std::span<const Cause> causes) {
  std::vector<std::string> kinds;
  for (const Cause& cause : causes) {
    if (std::ranges::find(cause.ids, id) != cause.ids.end())
      kinds.emplace_back(to_string(cause.flaw.kind));
  }
  return kinds.empty() ? id : fmt::format("{} ({})", id, join(kinds, ", "));
}

Chart tightness_chart(std::span<const Finding> findings) {
  std::vector<std::string> ids = distinct_ids(findings);
  std::ranges::reverse(ids);
  Chart chart{
      "tightness",
      "How tight each statement is",
      "Each statement's largest ratio of its left side to its right, cut off at 1e-4 and 1e4. A "
      "bound with explicit constants fails to the right of 1, and an O(·) only if the ratio keeps "
      "growing. The ratio is no measure of a slip's weight.",
      {"lhs / rhs", true},
      {},
      {{"printed, holds", Chart::Mark::points},
       {"repaired, holds", Chart::Mark::points},
       {"printed, a minor slip", Chart::Mark::points},
       {"printed, refuted", Chart::Mark::points},
       {"repaired, refuted", Chart::Mark::points},
       {"equality", Chart::Mark::guide, {{1, -0.5}, {1, static_cast<double>(ids.size()) - 0.5}}}}};
  const std::vector<Cause> causes = causes_of(findings);
  for (std::size_t row = 0; row < ids.size(); ++row) {
    chart.y.categories.push_back(label_with_kinds(ids[row], causes));
    std::map<DrawnAs, double> largest;
    for (const Finding& finding : findings) {
      const std::optional<DrawnAs> series_index = drawn_as(finding);
      if (finding.id == ids[row] && series_index && finding.decisive)
        largest[*series_index] = std::max(largest[*series_index], finding.decisive->ratio());
    }
    for (const auto& [series_index, ratio] : largest)
      chart.series[series_index].points.push_back(
          {std::clamp(ratio, kLeastDrawnRatio, kMostDrawnRatio), static_cast<double>(row)});
  }
  return chart;
}

/// The forms share a chart when they vary the same parameter over the same values.
void add_family(const Finding& finding, const std::vector<Comparison>& family,
                std::vector<Chart>& charts) {
  const Comparison& first = family[0];
  Chart::Series left{first.sampled ? "sampled" : "exact", Chart::Mark::line_and_points};
  Chart::Series right{fmt::format("{} {}", to_string(finding.form),
                                  first.kind == Comparison::Kind::order ? "order" : "bound")};
  for (const Comparison& c : family) {
    // Rounding noise is no measurement.
    left.points.push_back({c.at, c.sampled || std::abs(c.lhs) > c.error ? c.lhs : 0});
    if (c.sampled) left.points.back() = {c.at, c.lhs, c.lhs - c.error, c.lhs + c.error};
    if (c.kind != Comparison::Kind::measurement) right.points.push_back({c.at, c.rhs});
  }
  const std::string id = fmt::format("{} {} {}", finding.id, first.family, first.parameter);
  auto chart = std::ranges::find(charts, id, &Chart::id);
  if (chart == charts.end()) {
    chart = charts.insert(charts.end(), {id,
                                         finding.id + " on " + finding.model,
                                         "At each value, the signal and start for which the "
                                         "statement is tightest. An order has no constant.",
                                         {first.parameter, true},
                                         {first.family, true}});
  } else if (std::ranges::equal(chart->series[0].points, left.points, {}, &Chart::Point::y,
                                &Chart::Point::y)) {
    left.points.clear();
  } else {
    left.label += ", " + std::string(to_string(finding.form));
  }
  chart->series.insert(chart->series.end(), {left, right});
}

/// Cases at nearly the same value differ in something else, so a line through them would mislead.
bool is_curve(const std::vector<Comparison>& family) {
  return std::ranges::adjacent_find(family, [](const Comparison& one, const Comparison& next) {
           return std::abs(next.at - one.at) < 0.1 * std::abs(one.at);
         }) == family.end();
}

std::size_t drawable_points(const Finding& finding) {
  std::size_t count = 0;
  for (const std::vector<Comparison>& family : finding.families) {
    if (family.size() > 1)
      count += std::ranges::count_if(
          family, [](const Comparison& c) { return c.ratio() > 0 && c.rhs > 0; });
  }
  return count;
}

Chart sides_chart(const std::string& id, std::span<const Finding> findings) {
  Chart chart{id + " sides",   id, "The two sides of the tightest case on each model.",
              {"value", true}, {}, {{"lhs", Chart::Mark::points}, {"rhs", Chart::Mark::points}}};
  for (const Finding& finding : findings) {
    if (finding.id != id || !finding.decisive) continue;
    const Comparison& c = *finding.decisive;
    const auto row = static_cast<double>(chart.y.categories.size());
    chart.y.categories.push_back(fmt::format("{}, {}", finding.model, to_string(finding.form)));
    chart.series[0].points.push_back({c.lhs > c.error ? c.lhs : 0, row});
    chart.series[1].points.push_back({c.rhs, row});
  }
  return chart;
}

}  // namespace

DataTable cause_table(std::span<const Finding> findings) {
  const std::vector<Cause> causes = causes_of(findings);
  DataTable table{"causes", "Causes", causes_headline(causes)};
  for (const auto& [flaw, ids] : causes) {
    table.rows.push_back({named("kind", to_string(flaw.kind)),
                          named("cause", flaw.cause),
                          {"ids", ids},
                          shown("statements", join(ids))});
  }
  return table;
}

std::string verdicts_headline(std::span<const Finding> findings) {
  const std::vector<Cause> causes = causes_of(findings);
  const bool has_repairs =
      std::ranges::find(findings, Form::repaired, &Finding::form) != findings.end();
  // One slip refutes a statement on many models, so there the causes are the fair count.
  const bool counts_repairs = has_repairs && !causes.empty();
  std::map<Verdict, std::size_t> counts;
  for (const Finding& finding : findings) {
    if (!counts_repairs || finding.form == Form::repaired) ++counts[finding.verdict];
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts)
    parts.push_back(fmt::format("{} ({})", to_string(verdict), count));
  std::string lines;
  for (const Cause& cause : causes)
    lines += cause.flaw.sentence.empty() ? "" : "\n" + cause.flaw.sentence;
  return fmt::format("Verdicts{}: {}.{}{}", counts_repairs ? " on the repairs" : "", join(parts),
                     lines, causes.empty() ? "" : "\n" + causes_headline(causes));
}

std::vector<Chart> finding_charts(std::span<const Finding> findings) {
  std::vector<Chart> charts;
  if (distinct_ids(findings).size() > 1) charts.push_back(tightness_chart(findings));
  for (const std::string& id : distinct_ids(findings)) {
    std::map<std::string, std::size_t> points;
    for (const Finding& finding : findings)
      points[finding.model] += finding.id == id ? drawable_points(finding) : 0;
    const auto richest =
        std::ranges::max_element(points, {}, [](const auto& item) { return item.second; });
    if (richest->second == 0) charts.push_back(sides_chart(id, findings));
    for (const Finding& finding : findings) {
      if (richest->second == 0 || finding.id != id || finding.model != richest->first) continue;
      for (const std::vector<Comparison>& family : finding.families) {
        if (is_curve(family)) add_family(finding, family, charts);
      }
    }
  }
  return charts;
}

}  // namespace unichain
