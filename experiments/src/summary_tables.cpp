#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "unichain/experiments/comparison.hpp"

namespace unichain {
namespace {

/// Of an estimate, or of a list of them.
Datum per_step_of(const Datum& sums, const CellResults& cell) {
  if (const auto* sum = sums.as<Estimate>())
    return sum->divided_by(static_cast<double>(cell.steps));
  Datum::List list = sums.as<Datum::List>() ? *sums.as<Datum::List>() : Datum::List();
  for (Datum& sum : list) sum = per_step_of(sum, cell);
  return sums.is_null() ? sums : list;
}

Datum or_none(const std::optional<Estimate>& exponent) {
  return exponent ? Datum(*exponent) : "none";
}

class SummaryTables {
 public:
  explicit SummaryTables(const CellGroup& cells) : cells_(cells), models_(group_by_model(cells)) {}

  std::vector<DataTable> make() {
    for (const CellGroup& model : models_) {
      for (const CellGroup& horizons : ranked_by_scaled_excess(group_by_learner(model))) {
        for (const CellResults* cell : horizons) add_cell(*cell);
        add_rates(horizons);
      }
    }
    if (std::ranges::any_of(cells_, [](const CellResults* cell) { return cell->runs.size() == 1; }))
      means_.caption += " With one seed there is no interval.";
    for (const CellGroup& model : models_) add_differences(model);
    std::vector<DataTable> tables{means_,         pseudo_, companions_,
                                  approximation_, rates_,  differences_};
    std::erase_if(tables, [](const DataTable& table) { return table.rows.empty(); });
    return tables;
  }

 private:
  /// A list has an entry for each constraint. Those of several models differ, so they share a
  /// column.
  void add_row(DataTable& table, const CellResults& cell, const Record& figures) const {
    const bool has_one_model = models_.size() == 1;
    Record& row =
        table.rows.emplace_back(Record{shown("model", has_one_model ? "" : cell.model.label),
                                       shown("learner", cell.label), shown("T", cell.steps)});
    for (const Field& figure : figures) {
      const auto* const list = has_one_model ? figure.value.as<Datum::List>() : nullptr;
      if (list == nullptr) row.push_back(figure);
      for (std::size_t k = 0; list != nullptr && k < list->size(); ++k)
        row.push_back(shown(figure.label + " of " + cell.model.signals[k + 1].name, (*list)[k]));
    }
  }

  /// The reward stands in for a regret that is unknown.
  static Record main_figures(const Record& sums, const CellResults& cell) {
    const Datum regret = value_at(sums, "regret");
    return {
        shown("reward/T", regret.is_null() ? per_step_of(value_at(sums, "reward"), cell) : Datum()),
        shown("regret/T", per_step_of(regret, cell)),
        shown("violation/T", per_step_of(value_at(sums, "violation"), cell))};
  }

  void add_cell(const CellResults& cell) {
    const Record summary = summary_of(cell);
    const auto whole = [&](const char* key) { return value_at(summary, key); };
    const auto per_step = [&](const char* key) { return per_step_of(whole(key), cell); };
    const Field excess = shown("scaled excess/T", per_step("scaled_excess"));
    add_row(means_, cell,
            main_figures(summary, cell) + Record{excess, shown("failed", whole("failed_share"))});
    if (!whole("peak").is_null()) {
      add_row(pseudo_, cell,
              {shown("pseudo-regret/T", per_step("pseudo_regret")),
               shown("pseudo-violation/T", per_step("pseudo_violation")),
               shown("peak", whole("peak"))});
    }
    const std::vector<double> quantiles = *whole("regret_quantiles").as<std::vector<double>>();
    const Datum median =
        quantiles.empty() ? Datum() : Estimate{quantiles[2], quantiles.front(), quantiles.back()};
    add_row(companions_, cell,
            {shown("seeds", cell.runs.size()), shown("excess/T", per_step("excess")),
             shown("clipped/T", per_step("clipped_violation")),
             shown("feasible", whole("feasible_share")),
             shown("median regret/T", per_step_of(median, cell))});
    const auto size = [&](const char* key) {
      return measured(key, cell).value_or(Estimate()).value;
    };
    if (std::max(size("epsilon_app"), size("epsilon_bias")) > 1e-9) {
      add_row(approximation_, cell,
              {excess, shown("eps_app", whole("epsilon_app")),
               shown("eps_bias", whole("epsilon_bias"))});
    }
  }

  void add_differences(CellGroup model) {
    const std::uint64_t longest = std::ranges::max(model, {}, &CellResults::steps)->steps;
    std::erase_if(model, [&](const CellResults* cell) { return cell->steps < longest; });
    for (const PairedDifference& pair : paired_differences(model)) {
      const std::optional<double> p_value = pair.p_value();
      add_row(differences_, *pair.learner,
              Record{shown("baseline", pair.baseline->label)} +
                  main_figures(pair.means, *pair.learner) +
                  Record{shown("scaled excess/T",
                               per_step_of(value_at(pair.means, "scaled_excess"), *pair.learner)),
                         shown("p", p_value ? Amount{*p_value, 2} : Datum())});
    }
  }

  void add_rates(const CellGroup& horizons) {
    const CellResults& longest = *horizons.back();
    if (horizons.size() < 2 || !longest.model.optimal_reward) return;
    const Exponents exponents = exponents_of(horizons);
    Datum::List violations(exponents.violation.size());
    std::ranges::transform(exponents.violation, violations.begin(), or_none);
    add_row(
        rates_, longest,
        {shown("exponent", or_none(exponents.excess)), shown("regret", or_none(exponents.regret)),
         shown("violation", violations), shown("peak", or_none(exponents.peak)),
         shown("noise-free", exponents.noise_free),
         shown("ns/step", std::round(1e9 * measured("seconds", longest, 0, true).value().value))});
  }

  const CellGroup& cells_;
  std::vector<CellGroup> models_;
  DataTable means_{"regret", "Regret and violation per step",
                   "Means over seeds with 95% intervals, and the share of seeds that failed: they "
                   "stopped with an error, or ended far from the optimum."};
  DataTable pseudo_{
      "pseudo-regret", "Pseudo-regret and peak",
      "Regret and violation from the exact value of each step's policy, where that can be had, and "
      "the largest observed sum of either along the run, in scaled units."};
  DataTable companions_{
      "companions", "Companions to the excess",
      "The excess in the model's own units, the mean of each seed's own clipped violation, the "
      "share of seeds that met every bound, and the regret's median and 5% and 95% quantiles."};
  DataTable approximation_{
      "approximation", "Approximation errors",
      "The larger at each run's first and last policy, where it can be resolved, in scaled units. "
      "Rows with neither above 1e-9 are left out."};
  DataTable rates_{
      "rates", "Fitted exponents",
      "The slope of ln(scaled excess) against ln T over the horizons up to T, with a 95% interval, "
      "and then the slopes of the regret, each violation and the peak. Those of regret "
      "and violation are noise-free when every run has a pseudo-regret. There is none when a mean "
      "is negative or within noise of zero."};
  DataTable differences_{"differences", "Paired differences",
                         "The learner less the baseline on the same seeds, with 95% intervals. p "
                         "is that of the scaled excess, or of the reward where there is no "
                         "optimum, corrected for all the pairs on that model."};
};

}  // namespace

std::vector<DataTable> summary_tables(const CellGroup& cells) {
  return SummaryTables(cells).make();
}

DataTable overall_table(const CellGroup& cells) {
  DataTable table{"overall", "Over all models",
                  "The median and the worst, over the models, of the scaled excess per step."};
  for (const auto& [models, median, worst, cell] : standings_of(cells)) {
    table.rows.push_back({named("learner", cell->label),
                          {"steps", cell->steps, "T"},
                          named("models", models),
                          named("median", Amount{median, 3}),
                          named("worst", Amount{worst, 3}),
                          {"worst_model", cell->model.label, "worst on"}});
  }
  return table;
}

}  // namespace unichain
