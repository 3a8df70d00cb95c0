#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "csv_header.hpp"
#include "id_column.hpp"
#include "numbers.hpp"
#include "readers.hpp"
#include "unichain/model/number_builder.hpp"
#include "unichain/support/csv.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/text.hpp"
#include "weighted_mean.hpp"

namespace unichain {
namespace {

class CraamReader {
 public:
  CraamReader(char delimiter, const ReadOptions& options)
      : cells_(delimiter, options.arithmetic), has_rates_(options.rates) {}

  void take_row(std::span<const std::string> fields, std::size_t line) {
    if (header_.empty()) return take_header(fields);
    const auto is_filled = [](const std::string& field) { return !field.empty(); };
    if (std::ranges::none_of(fields, is_filled) || std::ranges::equal(fields, header_)) return;
    const bool is_remark =
        fields[0].starts_with('#') && std::ranges::count_if(fields, is_filled) < 3;
    if (is_remark) return;
    if (fields.size() < used_width_ ||
        std::ranges::any_of(fields.subspan(std::min(fields.size(), header_.size())), is_filled)) {
      throw InputError(fmt::format("line {} has {} fields, but the header has {}", line,
                                   fields.size(), header_.size()));
    }
    std::size_t column = 0;
    const auto cell = [&](std::size_t index) -> const std::string& {
      return fields[column = index];
    };
    try {
      const std::string only_action = "0";
      rows_.push_back({states_.token(cell(columns_[kFrom])),
                       actions_.token(has_actions() ? cell(columns_[kAction]) : only_action),
                       states_.token(cell(columns_[kTo])), cells_.read(cell(columns_[kChance])),
                       line});
      for (ExtraColumn& extra : extras_) take_extra(extra, cell(extra.column));
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("line {}, column {}: {}", line, in_quotes(header_[column]), error.what()));
    }
  }

  ModelFile finish(const ReadOptions& options) {
    if (rows_.empty()) throw InputError("there are no transitions below the header");
    cells_.require_unambiguous();
    std::vector<std::uint32_t> state_order;
    std::vector<std::uint32_t> action_order;
    for (const Row& row : rows_) {
      state_order.push_back(row.from);
      action_order.push_back(row.action);
    }
    for (const Row& row : rows_) state_order.push_back(row.to);
    const IdColumn::Numbering states = states_.number(state_order);
    const IdColumn::Numbering actions = actions_.number(action_order);

    ModelFile file{.takes_events = has_rates_, .signals_are_columns = true};
    if (states.has_gaps)
      file.warnings.emplace_back("the state ids have gaps, so they are taken as names");
    NumberBuilder builder(options.arithmetic, options.name, states.labels, actions.labels);
    for (Row& row : rows_) {
      row = {states.indices[row.from], actions.indices[row.action], states.indices[row.to],
             row.probability, row.line};
      try {
        has_rates_ ? builder.add_rate(row.from, row.action, row.to, row.probability)
                   : builder.add_transition(row.from, row.action, row.to, row.probability);
        // Nothing happens on the diagonal of a generator.
        if (row.probability.value < 0) row.probability = 0;
      } catch (const InputError& error) {
        throw InputError(fmt::format("line {}: {}", row.line, error.what()));
      }
    }
    require_plain_names(states.labels, actions.labels);
    add_signals(options, builder, file);
    file.model = std::move(builder).build(options.normalize);
    if (const Signal* reward = file.model->find_signal("reward")) file.objective = *reward;
    if (!file.objective && file.rewards.size() == 1 && !options.reward) {
      file.warnings.push_back("there is no reward column, so the reward is " +
                              in_quotes(file.rewards[0]) + " unless --reward names another");
    }
    return file;
  }

 private:
  struct Row {
    std::uint32_t from;
    std::uint32_t action;
    std::uint32_t to;
    Number probability;
    std::size_t line;
  };
  struct ExtraColumn {
    std::size_t column = 0;
    std::string name;
    std::vector<Number> values;
    /// Why the first cell that is not a number was refused.
    std::string first_refusal;
    /// Of each cell, where no column holds the actions.
    std::vector<std::size_t> hashes;
  };
  static constexpr std::size_t kAbsent = static_cast<std::size_t>(-1);

  bool has_actions() const { return columns_[kAction] != kAbsent; }

  /// Beside CRAAM's own names, a column such as `rate` or `action` is a signal.
  void adopt_usual_names(std::vector<std::string>& keys) {
    const bool is_craams = std::ranges::count(keys, kCraamColumns[kFrom]) > 0;
    for (const CraamColumn column : {kFrom, kAction, kTo, kChance}) {
      if (std::ranges::count(keys, kCraamColumns[column]) > 0 || (column == kAction && is_craams))
        continue;
      for (const std::string_view name : usual_names(column)) {
        if (std::ranges::count(keys, name) == 0) continue;
        std::ranges::replace(keys, std::string(name), std::string(kCraamColumns[column]));
        has_rates_ = has_rates_ || name == "rate";
        break;
      }
    }
  }

  void take_header(std::span<const std::string> fields) {
    if (fields.size() > kMaxSignals)
      throw InputError(fmt::format("the header is over the limit of {} columns", kMaxSignals));
    header_.assign(fields.begin(), fields.end());
    std::vector<std::string> keys(fields.size());
    std::ranges::transform(fields, keys.begin(), column_key);
    adopt_usual_names(keys);
    for (std::size_t column = 0; column < fields.size(); ++column) {
      const std::string& key = keys[column];
      if (key == "idoutcome") {
        throw InputError(
            "the idoutcome column marks a multi-outcome file, which holds several models; keep the "
            "rows of one outcome and remove the column");
      }
      // A data frame writes its row numbers under an empty name.
      if (key.empty() || key.starts_with("unnamed:")) continue;
      used_width_ = column + 1;
      const std::size_t known = std::ranges::find(kCraamColumns, key) - kCraamColumns.begin();
      if (known == kCraamColumns.size()) {
        extras_.push_back(
            {column, key == "reward" ? key : std::string(csv_unguard(fields[column]))});
      } else if (std::exchange(columns_[known], column) != kAbsent) {
        throw InputError("the header names " + key + " twice");
      }
    }
    for (const std::size_t needed : {kFrom, kTo, kChance}) {
      if (columns_[needed] == kAbsent)
        throw InputError(fmt::format("the header lacks the column {}{}", kCraamColumns[needed],
                                     needed == kChance ? ", or rate" : ""));
    }
  }

  // A column with no number at all holds remarks. One with some numbers must hold only numbers.
  void take_extra(ExtraColumn& extra, const std::string& cell) {
    if (!has_actions()) extra.hashes.push_back(std::hash<std::string>()(cell));
    const bool after_refusal = !extra.first_refusal.empty();
    try {
      extra.values.push_back(cells_.read(cell, extra.name == "reward"));
    } catch (const InputError& error) {
      if (extra.name == "reward" || !extra.values.empty()) throw;
      if (!after_refusal)
        extra.first_refusal = fmt::format("line {}: {}", rows_.back().line, error.what());
      return;
    }
    if (after_refusal) throw InputError("the column holds numbers, but at " + extra.first_refusal);
  }

  ChoiceMeans step_means(const ExtraColumn& extra) const {
    ChoiceMeans means;
    for (std::size_t i = 0; i < rows_.size(); ++i)
      means.add(rows_[i].from, rows_[i].action, rows_[i].probability, extra.values[i]);
    return means;
  }

  /// What is earned at each transition comes at its rate.
  NumberBuilder::SignalFunction event_rates(const ExtraColumn& extra) const {
    std::map<std::pair<std::size_t, std::size_t>, Number> sums;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      Number& sum = sums[{rows_[i].from, rows_[i].action}];
      sum = std::isinf(extra.values[i].value) ? extra.values[i]
                                              : sum + rows_[i].probability * extra.values[i];
    }
    return [sums = std::move(sums)](std::size_t state, std::size_t action) {
      return sums.at({state, action});
    };
  }

  /// It also serves an action whose rates are all 0.
  NumberBuilder::SignalFunction time_rates(const ExtraColumn& extra) const {
    std::map<std::pair<std::size_t, std::size_t>, Number> firsts;
    for (std::size_t i = 0; i < rows_.size(); ++i)
      firsts.try_emplace({rows_[i].from, rows_[i].action}, extra.values[i]);
    return [firsts = std::move(firsts), means = step_means(extra)](std::size_t state,
                                                                   std::size_t action) {
      return means.has(state, action) ? means(state, action) : firsts.at({state, action});
    };
  }

  /// Whether two rows with the same `place` differ in the column.
  bool varies(const ExtraColumn& extra, std::uint32_t Row::*place) const {
    std::map<std::pair<std::size_t, std::size_t>, std::size_t> firsts;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const std::size_t first =
          firsts.try_emplace({rows_[i].from, rows_[i].*place}, i).first->second;
      if (extra.values.empty() ? extra.hashes[i] != extra.hashes[first]
                               : extra.values[i].value != extra.values[first].value)
        return true;
    }
    return false;
  }

  /// Chances that sum to 1 show that a state has one action. Rates and counts show nothing.
  bool may_hold_actions(const ExtraColumn& extra) const {
    if (has_actions() || extra.name == "reward" || !varies(extra, &Row::action)) return false;
    std::map<std::size_t, double> sums;
    const bool is_over = std::ranges::any_of(
        rows_, [&](const Row& row) { return (sums[row.from] += row.probability.value) > 1.5; });
    return has_rates_ || (is_over && (extra.values.empty() || varies(extra, &Row::to)));
  }

  /// A slip of the hand would make another state or action, and so another model.
  void require_plain_names(const Labels& states, const Labels& actions) const {
    std::vector<bool> is_entered(states.count);
    for (const Row& row : rows_) is_entered[row.to] = is_entered[row.to] || row.to != row.from;
    for (std::size_t state = 0; state < states.names.size(); ++state) {
      if (states.names[state].starts_with('#') && !is_entered[state])
        throw InputError(
            states.quoted(state) +
            " may be a state, or start a row that is commented out; rename or delete it");
    }
    for (const Labels* labels : {&states, &actions}) {
      std::map<std::string, std::size_t> spellings;
      for (std::size_t i = 0; i < labels->names.size(); ++i) {
        const std::size_t twin =
            spellings.try_emplace(lower_case(trim(labels->names[i])), i).first->second;
        if (twin == i || (labels == &states && is_entered[i] && is_entered[twin])) continue;
        throw InputError(
            fmt::format("{} and {} differ only in case or spaces; spell them alike, or rename one",
                        labels->quoted(twin), labels->quoted(i)));
      }
    }
  }

  void add_signals(const ReadOptions& options, NumberBuilder& builder, ModelFile& file) const {
    std::vector<std::string> names;
    for (const ExtraColumn& extra : extras_) names.push_back(extra.name);
    const std::set<std::string> events = picked_names("--per-event", options.per_event, names);
    const std::set<std::string> times = picked_names("--per-time", options.per_time, names);
    for (const ExtraColumn& extra : extras_) {
      const std::string name = in_quotes(extra.name);
      const bool is_explained = events.contains(extra.name) || times.contains(extra.name);
      if (events.contains(extra.name) && times.contains(extra.name))
        throw InputError("--per-event and --per-time both name " + name);
      const std::string advice = fmt::format(
          "give --per-event {0} if it is earned at each transition, or --per-time {0} if its mean "
          "is earned per unit of time",
          shell_word(printable(extra.name)));
      if (!is_explained && may_hold_actions(extra)) {
        throw InputError(
            fmt::format("no column is called action, and {} differs among the rows of one state. "
                        "If it holds the actions, call it action; otherwise {}",
                        name, has_rates_ && !extra.values.empty() ? advice : "remove it"));
      }
      if (extra.values.empty()) {
        file.warnings.push_back("the column " + name + " holds no numbers and is ignored");
        continue;
      }
      if (extra.name != "reward") file.rewards.push_back(extra.name);
      if (has_rates_ && !is_explained && varies(extra, &Row::action)) {
        file.ambiguous[extra.name] =
            name + " differs among the rows of one state and action; " + advice;
        continue;
      }
      builder.add_signal(extra.name, !has_rates_ ? NumberBuilder::SignalFunction(step_means(extra))
                                     : events.contains(extra.name) ? event_rates(extra)
                                                                   : time_rates(extra));
    }
  }

  CellReader cells_;
  bool has_rates_;
  std::vector<std::string> header_;
  std::size_t used_width_ = 0;
  std::array<std::size_t, 4> columns_{kAbsent, kAbsent, kAbsent, kAbsent};
  std::vector<ExtraColumn> extras_;
  IdColumn states_;
  IdColumn actions_;
  std::vector<Row> rows_;
};

}  // namespace

ModelFile parse_csv_file(std::string_view text, const ReadOptions& options) {
  const std::optional<CsvStart> header = find_csv_header(text);
  if (!header) {
    if (std::optional<ModelFile> matrix = parse_matrix_file(text, options))
      return std::move(*matrix);
    throw InputError(
        "no header with the columns idstatefrom, idaction, idstateto and probability, or state, "
        "action, "
        "next_state and prob; nor are its numbers one square matrix. A model with several actions "
        "needs such a header, and a row for each transition");
  }
  const CsvStart start = *header;
  CraamReader reader(start.delimiter, options);
  // Blank lines stand in for the title, so that every message counts lines as the user does.
  const std::string table = std::string(start.lines_before, '\n').append(text.substr(start.offset));
  parse_csv(table, start.delimiter, [&](std::span<const std::string> fields, std::size_t line) {
    reader.take_row(fields, line);
  });
  return reader.finish(options);
}

}  // namespace unichain
