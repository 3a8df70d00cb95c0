#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>

#include "sections.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

constexpr std::size_t kMostLearnersInFigure = 10;
constexpr std::size_t kMostLearnersInOverview = 16;
constexpr std::size_t kMostModelsInOverview = 4;
constexpr std::size_t kMostStatesDrawnUnasked = 20'000;

/// It has nothing to show when all its values are zero.
bool shows_something(const Panel& panel) {
  const auto value = panel.y.categories.empty() ? &Chart::Point::y : &Chart::Point::x;
  return std::ranges::any_of(panel.series, [&](const Series& series) {
    return series.mark != Chart::Mark::guide &&
           std::ranges::any_of(
               series.points, [](double number) { return number != 0; }, value);
  });
}

/// At the widths of one column and of two.
void add_single(Section& section, std::string name, Panel panel, bool is_listed = true) {
  if (panel.series.empty()) return;
  const Label caption = panel.caption;
  const bool is_on_page = is_listed && shows_something(panel);
  section.figures.push_back({.name = std::move(name),
                             .rows = {{std::move(panel)}},
                             .caption = caption,
                             .has_wide_form = true,
                             .is_on_page = is_on_page});
}

void add_curves(Section& section, const CellGroup& cells) {
  const ModelRecord& model = cells.front()->model;
  const auto add = [&](const std::string& show, std::optional<std::string> constraint) {
    add_single(section, show + " " + model.label,
               make_panel({.show = show, .selection = {.constraint = std::move(constraint)}},
                          {.cells = cells}));
  };
  const std::string gain = model.optimal_reward ? "regret" : "reward";
  add(gain, std::nullopt);
  if (cells.front()->runs.size() > 1)
    add_single(section, "seeds " + model.label,
               make_panel({.show = gain, .shows_seeds = true}, {.cells = cells}));
  for (std::size_t g = 1; g < model.signals.size(); ++g) {
    add("violation", model.signals[g].name);
    add("multiplier", model.signals[g].name);
  }
}

void add_growth(Section& section, std::span<const CellGroup> learners) {
  if (std::ranges::none_of(learners, [](const CellGroup& group) { return group.size() > 1; }))
    return;
  CellGroup cells;
  for (const CellGroup& horizons : learners)
    cells.insert(cells.end(), horizons.begin(), horizons.end());
  for (const std::string show : {"scaled_excess", "excess", "peak"}) {
    add_single(section, show + " " + cells.front()->model.label,
               make_panel({.show = show}, {.cells = cells}), show != "excess");
  }
  add_single(section, "exponent " + cells.front()->model.label,
             make_panel({.show = "exponent"}, {.cells = cells}));
}

PaperTable settings_table(const CellGroup& cells) {
  DataTable settings{.title = "Settings"};
  for (const CellResults* cell : cells) {
    std::vector<std::string> parts{cell->learner};
    for (const Field& setting : record_of(cell->settings)) {
      if (!setting.value.is_null()) parts.push_back(setting.key + "=" + cell_text(setting.value));
    }
    settings.rows.push_back({shown("learner", cell->label), shown("T", cell->steps),
                             shown("seeds", cell->runs.size()), shown("settings", join(parts))});
  }
  return paper_table(settings);
}

Section model_section(const CellGroup& cells) {
  Section section{.title = cells.front()->model.label, .settings = settings_table(cells)};
  for (const CellResults* cell : cells) add_once(section.commands, cell->command);
  const std::vector<CellGroup> learners = group_by_learner(cells);
  for (std::size_t first = 0; first < learners.size(); first += kMostLearnersInFigure) {
    const auto part = std::span(learners).subspan(
        first, std::min(kMostLearnersInFigure, learners.size() - first));
    CellGroup longest;
    for (const CellGroup& horizons : part) longest.push_back(horizons.back());
    for (const CellGroup& together :
         group_cells(longest, [](const CellResults& cell) { return std::to_string(cell.steps); }))
      add_curves(section, together);
    add_growth(section, part);
  }
  return section;
}

/// The best first, by the sum over the models of its rank in scaled excess.
std::vector<Named> ranked_learners(const CellGroup& cells) {
  std::map<std::string, double> places;
  std::vector<std::string> labels;
  for (const CellResults* cell : cells) add_once(labels, cell->label);
  for (const CellGroup& model : group_by_model(cells)) {
    const std::vector<CellGroup> ranked = ranked_by_scaled_excess(group_by_learner(model));
    for (std::size_t i = 0; i < ranked.size(); ++i)
      places[ranked[i].front()->label] -= static_cast<double>(labels.size() - i);
  }
  std::ranges::stable_sort(labels, {}, [&](const std::string& label) { return places[label]; });
  std::vector<Named> names;
  names.reserve(labels.size());
  for (const std::string& label : labels) names.push_back({label});
  return names;
}

/// A row for each thing to `show`, and a column for each model. It has no rows if none has a
/// series.
Figure across_models(Figure figure, const std::vector<std::string>& show,
                     std::span<const CellGroup> models, std::span<const Named> learners) {
  figure.rows.resize(show.size());
  figure.venue.width = models.size() == 1 ? 3.3 : models.size() == 2 ? 5.5 : 6.75;
  figure.is_leading = true;
  for (const CellGroup& model : models) {
    Selection selection;
    for (const Named& learner : learners) {
      if (std::ranges::find(model, learner.label, &CellResults::label) != model.end())
        selection.learners.push_back(learner);
    }
    selection.learners.resize(std::min(selection.learners.size(), kMostLearnersInOverview));
    for (std::size_t row = 0; row < show.size(); ++row) {
      const bool lacks_regret = show[row] == "regret" && !model.front()->model.optimal_reward;
      figure.rows[row].push_back(make_panel(
          {.show = lacks_regret ? "reward" : show[row], .selection = selection}, {.cells = model}));
    }
  }
  std::erase_if(figure.rows, [](const std::vector<Panel>& row) {
    return std::ranges::all_of(row, [](const Panel& panel) { return panel.series.empty(); });
  });
  if (learners.size() > kMostLearnersInOverview)
    figure.caption = figure.caption +
                     fmt::format(" Only the best {} learners are drawn.", kMostLearnersInOverview);
  return figure;
}

void add_overviews(Section& section, std::span<const CellGroup> models,
                   std::span<const Named> learners) {
  const bool has_horizons = std::ranges::any_of(
      models, [](const CellGroup& model) { return group_by_learner(model).size() < model.size(); });
  if (has_horizons)
    section.figures.push_back(across_models(
        {.name = "growth",
         .caption = typeset(
             "Scaled excess against the length T of a run, on log-log axes, with 95% intervals. A "
             "slope of 1/2 is √T, and a slope of 1 is no learning. A mean of 0 has no point.")},
        {"scaled_excess"}, models, learners));
  section.figures.push_back(across_models(
      {.name = "overview",
       .caption = "Along the longest runs: regret, or reward where there is no model, and below it "
                  "any violation. These are means over seeds, with 95% bands."},
      {"regret", "violation"}, models, learners));
  std::erase_if(section.figures, [](const Figure& figure) { return figure.rows.empty(); });
}

void add_constants(Section& section, const CellGroup& cells) {
  const CellGroup longest = at_longest_horizon(cells);
  for (const auto& [name, constant] :
       {std::pair{"C_hit", &ModelRecord::c_hit}, std::pair{"C_tar", &ModelRecord::c_tar}}) {
    std::set<float> distinct;
    for (const CellResults* cell : longest) {
      if (const std::optional<double> x = cell->model.*constant)
        distinct.insert(static_cast<float>(*x));
    }
    if (distinct.size() < 3) continue;
    Panel panel =
        make_panel({.show = "scaled_excess", .against = name, .x = {.is_logarithmic = true}},
                   {.cells = longest});
    panel.caption = typeset(fmt::format(
        "One point for each model: scaled excess per step against {} of the uniform policy.",
        name));
    if (panel.series.size() <= kMostLearnersInFigure)
      add_single(section, fmt::format("excess by {}", name), std::move(panel));
  }
}

/// Each has a block for each model, whose constraints are its columns.
std::vector<PaperTable> summaries(const CellGroup& cells) {
  std::vector<PaperTable> tables;
  for (const CellGroup& model : group_by_model(cells)) {
    for (const DataTable& part : summary_tables(model)) {
      auto table = std::ranges::find(tables, part.id, &PaperTable::name);
      if (table == tables.end())
        table = tables.insert(table, {part.id, part.title, typeset(part.caption)});
      table->blocks.push_back(block_of(part));
      table->blocks.back().heading = model.front()->model.label;
    }
  }
  if (const DataTable overall = overall_table(cells); !overall.rows.empty())
    tables.push_back(paper_table(overall));
  return tables;
}

Section learning_section(const CellGroup& cells) {
  Section section{.title = "Learning", .tables = summaries(cells), .findings = findings_of(cells)};
  for (const CellResults* cell : cells) add_once(section.commands, cell->command);
  const std::vector<CellGroup> models = group_by_model(cells);
  const std::vector<Named> learners = ranked_learners(cells);
  const std::size_t figures = (models.size() + kMostModelsInOverview - 1) / kMostModelsInOverview;
  for (std::size_t i = 0; i < figures; ++i) {
    const std::size_t first = i * models.size() / figures;
    add_overviews(section,
                  std::span(models).subspan(first, (i + 1) * models.size() / figures - first),
                  learners);
  }
  add_constants(section, cells);
  if (std::ranges::any_of(
          cells, [](const CellResults* cell) { return cell->model.optimal_reward.has_value(); })) {
    section.tables.insert(section.tables.begin(), make_table({.name = "ranking",
                                                              .title = "Ranking",
                                                              .selection = {.learners = learners},
                                                              .show = {{"scaled_excess"}},
                                                              .has_intervals = false},
                                                             cells));
  }
  return section;
}

/// The optimal policy, and beside it those of the best learners that left one.
void add_learned_policies(Section& section, const StoredPolicy& optimum, const Stored& stored) {
  constexpr std::size_t kMostPanels = 3;
  CellGroup cells = stored.cells;
  std::erase_if(cells, [&](const CellResults* cell) { return cell->model.label != optimum.model; });
  Figure figure{
      .name = "learned policy " + optimum.model, .rows = {{}}, .venue = {6.75}, .is_leading = true};
  std::vector<Named> names = ranked_learners(cells);
  names.insert(names.begin(), {optimum.name});
  for (const Named& name : names) {
    if (figure.rows[0].size() == kMostPanels) break;
    try {
      figure.caption =
          figure.rows[0]
              .emplace_back(make_panel({.show = "policy", .which = name.label}, stored))
              .caption;
    } catch (const InputError&) {
      // A learner need not report a policy.
    }
  }
  if (figure.rows[0].size() > 1) section.figures.push_back(std::move(figure));
}

Section exhibit_section(const Exhibit& exhibit, const Stored& stored) {
  Section section{exhibit.title, {exhibit.command}};
  if (exhibit.is_about_bounds) section.question = Section::Question::bounds;
  for (const std::string& line : split(exhibit.finding, '\n')) {
    if (!line.empty()) section.findings.emplace_back(line);
  }
  const Stored own{stored.folder, stored.cells, {&exhibit, 1}};
  for (const StoredPolicy& policy : exhibit.policies) {
    if (policy.is_corner || policy.states > kMostStatesDrawnUnasked || policy.states < 2) continue;
    Figure& figure = section.figures.emplace_back(
        Figure{.name = "policy " + policy.model, .rows = {{}}, .venue = {5.5}});
    for (const char* show : {"policy", "occupancy"}) {
      const Panel& panel = figure.rows[0].emplace_back(
          make_panel({.place = policy.file, .show = show, .which = policy.name}, own));
      figure.caption = figure.caption + panel.caption + " ";
    }
    add_learned_policies(section, policy, own);
  }
  for (std::size_t i = 0; i < exhibit.charts.size(); ++i) {
    const Chart& chart = exhibit.charts[i];
    const std::size_t before = section.figures.size();
    add_single(section, chart.id,
               chart.id.starts_with("frontier ")
                   ? make_panel({.place = chart.id, .show = "frontier"}, own)
                   : chart_panel(chart));
    if (i == exhibit.leading_chart && section.figures.size() > before)
      section.figures.back().is_leading = true;
  }
  for (const DataTable& table : exhibit.tables) section.tables.push_back(paper_table(table));
  return section;
}

}  // namespace

std::vector<Section> default_sections(const Stored& stored) {
  std::vector<Section> sections;
  if (!stored.cells.empty()) sections.push_back(learning_section(stored.cells));
  for (const CellGroup& model : group_by_model(stored.cells))
    sections.push_back(model_section(model));
  for (const Exhibit& exhibit : stored.exhibits)
    sections.push_back(exhibit_section(exhibit, stored));
  return sections;
}

}  // namespace unichain
