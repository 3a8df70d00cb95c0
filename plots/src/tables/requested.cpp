// A table with a row for each learner, and columns for each model, horizon and measure.
#include <algorithm>
#include <utility>

#include "tables/table.hpp"
#include "unichain/experiments/comparison.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

class TableMaker {
 public:
  TableMaker(const TableRequest& request, const CellGroup& cells)
      : request_(request), cells_(select_cells(cells, request.selection)) {
    for (const Named& named : request.selection.learners) learners_.push_back(named.label);
    for (const CellResults* cell : cells_) add_once(learners_, cell->label);
  }

  TableBlock make() {
    block_.columns.push_back({.heading = "Learner"});
    for (const std::string& learner : learners_)
      block_.columns[0].entries.push_back({shown_name(request_.selection.learners, learner)});
    const std::vector<CellGroup> models = group_by_model(cells_);
    for (const CellGroup& model : models) {
      std::vector<CellGroup> horizons =
          group_cells(request_.selection.steps.empty() ? at_longest_horizon(model) : model,
                      [](const CellResults& cell) { return std::to_string(cell.steps); });
      std::ranges::sort(horizons, {}, [](const CellGroup& cells) { return cells.front()->steps; });
      for (const CellGroup& cells : horizons)
        add_columns(model, cells, group_of(*cells.front(), models.size()));
    }
    for (const Draft& draft : drafts_) block_.columns.push_back(column_of(draft));
    if (drafts_.empty()) throw InputError("these results have none of its columns");
    lift_common_heading();
    return block_;
  }

  bool has_one_horizon() const {
    return request_.selection.steps.size() == 1 ||
           (request_.selection.steps.empty() &&
            group_by_model(at_longest_horizon(cells_)).size() == group_by_model(cells_).size());
  }
  std::uint64_t longest_horizon() const { return at_longest_horizon(cells_).front()->steps; }

 private:
  struct Draft {
    std::vector<std::optional<Estimate>> numbers;
    std::vector<bool> bold;
    Label group;
    Label heading;
  };

  Label group_of(const CellResults& cell, std::size_t models) const {
    Label model = shown_name(request_.selection.models, cell.model.label);
    if (has_one_horizon()) return model;
    return models == 1 ? horizon_label(cell.steps) : model + ", " + horizon_label(cell.steps);
  }

  /// One measure in every column is said once, over them all.
  void lift_common_heading() {
    const std::span<TableColumn> columns = std::span(block_.columns).subspan(1);
    if (std::ranges::any_of(columns, [&](const TableColumn& column) {
          return column.heading != columns[0].heading;
        }))
      return;
    for (TableColumn& column : columns) {
      std::swap(column.group, column.heading);
      if (!column.unit.empty()) column.group = column.group + " " + std::exchange(column.unit, {});
    }
  }

  void add_columns(const CellGroup& model, const CellGroup& cells, const Label& group) {
    const std::vector<SignalInfo>& signals = cells.front()->model.signals;
    for (const Named& named : request_.show) {
      const ExponentMeasure* const exponent = find_exponent(named.label);
      const Measure* const measure = exponent != nullptr ? nullptr : &measure_named(named.label);
      const Label heading = !named.shown.empty()  ? named.shown
                            : exponent != nullptr ? Label(exponent->name)
                                                  : heading_of(*measure, request_.per_step);
      const auto add = [&](std::size_t k, const Label& text) {
        if (measure != nullptr) return add_measure(*measure, cells, k, group, text);
        add_exponents(model, named.label, k, cells.front()->steps, group, text);
      };
      const bool is_by_constraint =
          measure != nullptr ? measure->is_by_constraint : named.label == "violation_exponent";
      const std::optional<std::string>& only = request_.selection.constraint;
      if (!is_by_constraint || only)
        add(is_by_constraint && only ? constraint_index(cells.front()->model, *only) : 0, heading);
      for (std::size_t k = 0; is_by_constraint && !only && k + 1 < signals.size(); ++k)
        add(k, heading + " of " + signals[k + 1].name);
    }
  }

  static const Measure& measure_named(const std::string& key) {
    std::vector<std::string> known;
    known.reserve(kExponentMeasures.size() + measures().size());
    for (const ExponentMeasure& exponent : kExponentMeasures) known.emplace_back(exponent.key);
    for (const Measure& measure : measures()) known.push_back(measure.key);
    require_among("column", key, known);
    return *find_measure(key);
  }

  std::size_t row_of(const CellResults& cell) const {
    return std::ranges::find(learners_, cell.label) - learners_.begin();
  }

  void add_measure(const Measure& measure, const CellGroup& cells, std::size_t k,
                   const Label& group, const Label& heading) {
    std::vector<std::optional<Estimate>> numbers(learners_.size());
    std::vector<bool> bold(learners_.size());
    const std::vector<bool> best = shown_best(measure, cells, k);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      numbers[row_of(*cells[i])] = measured(measure.key, *cells[i], k, request_.per_step);
      bold[row_of(*cells[i])] = best[i];
    }
    add_column(std::move(numbers), bold, group, heading);
  }

  void add_exponents(const CellGroup& model, std::string_view key, std::size_t k,
                     std::uint64_t steps, const Label& group, const Label& heading) {
    std::vector<std::optional<Estimate>> numbers(learners_.size());
    std::vector<Sampled> exponents(learners_.size());
    for (CellGroup horizons : group_by_learner(model)) {
      std::erase_if(horizons, [&](const CellResults* cell) { return cell->steps > steps; });
      if (horizons.size() < 2) continue;
      const std::size_t row = row_of(*horizons.front());
      exponents[row] = exponent_of(horizons, key, k);
      if (!exponents[row].empty()) numbers[row] = estimate_of(exponents[row]);
    }
    add_column(std::move(numbers), shown_lowest(exponents), group, heading);
  }

  void add_column(std::vector<std::optional<Estimate>> numbers, const std::vector<bool>& bold,
                  const Label& group, const Label& heading) {
    if (std::ranges::none_of(numbers, [](const auto& number) { return number.has_value(); }))
      return;
    for (std::optional<Estimate>& number : numbers) {
      if (number && !request_.has_intervals) number = Estimate{number->value};
    }
    drafts_.push_back({std::move(numbers), bold, group, heading});
  }

  /// Columns under one heading share their power of ten, so that they can be compared.
  TableColumn column_of(const Draft& draft) const {
    std::vector<std::optional<Estimate>> alike;
    for (const Draft& other : drafts_) {
      if (other.heading == draft.heading)
        alike.insert(alike.end(), other.numbers.begin(), other.numbers.end());
    }
    TableColumn column = number_column(
        draft.numbers, {.digits = request_.digits, .exponent = common_exponent(alike)});
    column.group = draft.group;
    column.heading = draft.heading;
    for (std::size_t row = 0; row < learners_.size(); ++row) {
      if (!draft.numbers[row]) column.entries[row].head = "–";
      column.entries[row].is_bold = request_.marks_best && draft.bold[row];
    }
    return column;
  }

  const TableRequest& request_;
  CellGroup cells_;
  std::vector<std::string> learners_;
  std::vector<Draft> drafts_;
  TableBlock block_;
};

}  // namespace

PaperTable make_table(const TableRequest& request, const CellGroup& cells) {
  return naming_place(request.place, [&] {
    TableMaker maker(request, cells);
    PaperTable table{request.name,
                     request.title.empty() ? Label(request.name) : request.title,
                     request.caption,
                     {maker.make()},
                     request.venue};
    if (!table.caption.empty()) return table;
    table.caption =
        "Means over seeds" +
        (maker.has_one_horizon() ? " at " + horizon_label(maker.longest_horizon()) : "") +
        (request.has_intervals ? ", with 95% intervals." : ".") +
        (request.marks_best ? " Each bold entry is better than every plain one of its column, by "
                              "paired tests at 5% with Holm's correction."
                            : "");
    return table;
  });
}

}  // namespace unichain
