#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "checker_model.hpp"
#include "unichain/model/model_builder.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/text.hpp"
#include "weighted_mean.hpp"

namespace unichain {
namespace {

class DrnReader {
 public:
  DrnReader(std::string_view text, const Arithmetic& arithmetic)
      : text_(text), arithmetic_(arithmetic) {}

  void take_line(std::string_view line) {
    if (line.starts_with("// Exported by prism")) model_.choice_rewards_are_unclear = true;
    if (line.empty() || line.starts_with("//")) return;
    if (line.starts_with('@')) return take_keyword(line);
    if (section_ != "@model") return take_header_value(line);
    const std::string_view first = line.substr(0, line.find_first_of(" \t"));
    if (first == "state") return take_state(line.substr(first.size()));
    if (first == "action") return take_action(line.substr(first.size()));
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos || choices_in_state_ == 0) {
      throw InputError("expected a state, an action, or NEXT : PROBABILITY below an action");
    }
    model_.add_edge(states_seen_ - 1, choices_in_state_ - 1,
                    checker_index(trim(line.substr(0, colon))),
                    value_of(line.substr(colon + 1), checker_value));
  }

  ModelFile finish(const ReadOptions& options) {
    if (!has_type_ || model_.state_count == 0) throw InputError("@type or @nr_states is missing");
    if (states_seen_ != model_.state_count ||
        choices_seen_ != claimed_choices_.value_or(choices_seen_)) {
      throw InputError(
          fmt::format("the header promises {} states and {} choices, but the file has {} and {}; "
                      "it may be cut short",
                      model_.state_count, claimed_choices_.value_or(choices_seen_), states_seen_,
                      choices_seen_));
    }
    if (choices_seen_ > 0 && edges_before_choice_ == model_.edges.size())
      throw InputError("the last action has no transitions");
    require_exit_rate();
    for (std::size_t i = 0; i < by_choice_.size(); ++i)
      model_.rewards[i].by_choice = std::move(by_choice_[i]);
    return std::move(model_).finish(options);
  }

 private:
  void take_keyword(std::string_view line) {
    if (section_ == "@model") throw InputError("a header line stands after @model");
    const std::size_t colon = line.find(':');
    section_ = trim(line.substr(0, colon));
    if (colon != std::string_view::npos && !trim(line.substr(colon + 1)).empty())
      take_header_value(trim(line.substr(colon + 1)));
  }

  void take_header_value(std::string_view value) {
    if (section_ == "@type") {
      model_.set_type(value);
      has_type_ = true;
    } else if (section_ == "@value_type") {
      if (value.find("interval") != std::string_view::npos)
        throw InputError("this is an interval model, which is not supported");
    } else if (section_ == "@parameters") {
      throw InputError("this is a parametric model, which is not supported; its parameters are " +
                       in_quotes(value));
    } else if (section_ == "@placeholders") {
      const std::size_t colon = value.find(':');
      placeholders_[std::string(trim(value.substr(0, colon)))] =
          checker_reward(trim(value.substr(colon + 1)), arithmetic_);
    } else if (section_ == "@reward_models") {
      for (const std::string_view name : words_of(value)) add_structure(std::string(name));
      const std::size_t first = text_.find_last_not_of(' ', value.data() - text_.data() - 1) + 1;
      names_line_ = text_.substr(first, text_.find_first_of("\r\n", first) - first);
    } else if (section_ == "@nr_states") {
      model_.set_state_count(checker_index(value));
    } else if (section_ == "@nr_choices") {
      claimed_choices_ = checker_index(value);
    } else {
      throw InputError(section_.empty() ? "expected a header line such as @type: MDP"
                                        : "unknown header " + in_quotes(section_));
    }
  }

  void add_structure(std::string name) {
    if (by_choice_.size() >= kMaxSignals)
      throw InputError(fmt::format("the reward models are over the limit of {}", kMaxSignals));
    model_.rewards.push_back({.name = std::move(name)});
    by_choice_.emplace_back();
  }

  /// PRISM writes a structure with no name as an empty word between two spaces.
  void add_unnamed_structures(std::size_t count) {
    std::vector<std::string> names = split(names_line_, ' ');
    if (names.size() == count + 1 && names.back().empty()) names.pop_back();
    if (by_choice_.empty()) names.assign(count, "");
    if (names.size() != count) return;
    model_.rewards.clear();
    by_choice_.clear();
    std::size_t unnamed = 0;
    for (const std::string& name : names)
      add_structure(!name.empty()    ? name
                    : ++unnamed == 1 ? "reward"
                                     : fmt::format("reward{}", unnamed));
  }

  /// Where a state gives its exit rate, its values must be the rates that make it up.
  void require_exit_rate() {
    const std::optional<double> stated = std::exchange(exit_rate_, std::nullopt);
    if (!stated || choices_in_state_ != 1) return;
    double total = 0;
    for (const CheckerModel::Edge& edge : std::span(model_.edges).subspan(edges_before_choice_))
      total += edge.probability.value;
    if (std::abs(total - *stated) > kRowSumTolerance * *stated)
      throw InputError(fmt::format("the rates of state {} sum to {}, but its exit rate is {}",
                                   states_seen_ - 1, total, *stated));
  }

  Number value_of(std::string_view text, decltype(checker_value)& read) const {
    const auto placeholder = placeholders_.find(trim(text));
    return placeholder != placeholders_.end() ? placeholder->second : read(trim(text), arithmetic_);
  }

  /// Removes "[r1, r2]" from the line and returns the values, or none.
  std::vector<Number> cut_rewards(std::string& line) {
    bool quoted = false;
    std::size_t open = 0;
    for (; open < line.size() && (quoted || line[open] != '['); ++open)
      quoted = quoted != (line[open] == '"');
    if (open == line.size()) return {};
    const std::size_t close = line.find(']', open);
    if (close == std::string::npos) throw InputError("a [ is never closed");
    std::vector<Number> values;
    for (const std::string& item : split(line.substr(open + 1, close - open - 1), ','))
      values.push_back(value_of(item, checker_reward));
    line.replace(open, close - open + 1, " ");
    if (states_seen_ == 0 && values.size() > by_choice_.size())
      add_unnamed_structures(values.size());
    if (values.size() != by_choice_.size()) {
      throw InputError(
          fmt::format("{} rewards for {} reward models", values.size(), by_choice_.size()));
    }
    return values;
  }

  void take_state(std::string_view rest) {
    require_exit_rate();
    std::string line(rest);
    const std::vector<Number> rewards = cut_rewards(line);
    const std::vector<std::string_view> words = words_of(line);
    if (words.empty() || checker_index(words[0]) != states_seen_) {
      throw InputError(
          fmt::format("expected state {}: the ids run from 0 without gaps", states_seen_));
    }
    for (const std::string_view label : std::span(words).subspan(1)) {
      const bool is_quoted = label.data()[-1] == '"';
      if (!is_quoted && label.starts_with('{')) model_.set_type("POMDP");
      if (is_quoted || !label.starts_with('!')) {
        model_.labels[std::string(label)].push_back(states_seen_);
      } else if (model_.has_rates) {
        exit_rate_ = value_of(label.substr(1), checker_value).value;
      } else {
        throw InputError("the state has an exit rate, but @type is not in continuous time");
      }
    }
    for (std::size_t i = 0; i < rewards.size(); ++i) {
      if (rewards[i].value != 0) model_.rewards[i].by_state[states_seen_] = rewards[i];
    }
    ++states_seen_;
    choices_in_state_ = 0;
  }

  void take_action(std::string_view rest) {
    if (states_seen_ == 0) throw InputError("an action stands before the first state");
    if (choices_seen_ > 0 && edges_before_choice_ == model_.edges.size())
      throw InputError("the action before this one has no transitions");
    edges_before_choice_ = model_.edges.size();
    std::string line(rest);
    const std::vector<Number> rewards = cut_rewards(line);
    for (std::size_t i = 0; i < rewards.size(); ++i)
      by_choice_[i].add(states_seen_ - 1, choices_in_state_, 1, rewards[i]);
    model_.name_choice(states_seen_ - 1, choices_in_state_++, trim(line));
    ++choices_seen_;
  }

  std::string_view text_;
  const Arithmetic& arithmetic_;
  CheckerModel model_;
  std::vector<ChoiceMeans> by_choice_;
  std::map<std::string, Number, std::less<>> placeholders_;
  std::string section_;
  std::string_view names_line_;
  std::optional<double> exit_rate_;
  bool has_type_ = false;
  std::optional<std::uint64_t> claimed_choices_;
  std::size_t states_seen_ = 0;
  std::size_t choices_seen_ = 0;
  std::size_t choices_in_state_ = 0;
  std::size_t edges_before_choice_ = 0;
};

}  // namespace

ModelFile parse_drn_file(std::string_view text, const ReadOptions& options) {
  DrnReader reader(text, options.arithmetic);
  for_each_line(text, [&](std::string_view line) { reader.take_line(line); });
  return reader.finish(options);
}

}  // namespace unichain
