#include "checker_model.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "numbers.hpp"
#include "unichain/model/number_builder.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

using ChoiceKey = CheckerModel::ChoiceKey;
/// Sorted, and searched by halving.
using ChoiceNumbers = std::vector<std::pair<ChoiceKey, std::size_t>>;

std::size_t number_at(const ChoiceNumbers& numbers, ChoiceKey key, std::size_t otherwise) {
  const auto found = std::ranges::lower_bound(numbers, key, {}, &ChoiceNumbers::value_type::first);
  return found != numbers.end() && found->first == key ? found->second : otherwise;
}

/// The model's actions. A choice's number is its action, unless names show that one number means
/// different things in different states.
class ActionNumbering {
 public:
  explicit ActionNumbering(const CheckerModel& source) {
    for (const CheckerModel::Edge& edge : source.edges)
      labels_.count = std::max<std::size_t>(labels_.count, edge.choice + 1);
    // Choices count up within each state, so a number far past the transitions is a wrong column.
    if (labels_.count > source.edges.size() + 100) {
      throw InputError(fmt::format("the file uses choice {} but lists only {} transitions",
                                   labels_.count - 1, source.edges.size()));
    }
    if (source.choice_names.empty()) return;
    const std::vector<std::string> names = number_by_name(source);
    std::set<std::pair<std::size_t, std::size_t>> pairs;
    for (const auto& [key, action] : actions_) pairs.insert({key % kMaxActions, action});
    if (pairs.size() == names.size() && names.size() == labels_.count) {
      for (const auto& pair : pairs) labels_.names.push_back(names[pair.second]);
    } else if (labels_.count > 1) {
      labels_ = {.count = names.size(), .names = names, .order_is_incidental = true};
      for (const auto& [key, action] : actions_) {
        const std::size_t choice = key % kMaxActions;
        choices_.emplace_back(key - choice + action, choice);
      }
      std::ranges::sort(choices_);
      return;
    }
    actions_.clear();
  }

  const Labels& labels() const { return labels_; }
  std::size_t action_of(std::size_t state, std::size_t choice) const {
    return number_at(actions_, CheckerModel::key_of(state, choice), choice);
  }
  std::size_t choice_of(std::size_t state, std::size_t action) const {
    return number_at(choices_, CheckerModel::key_of(state, action), action);
  }

 private:
  /// Gives each choice the number of its name, and returns the names.
  std::vector<std::string> number_by_name(const CheckerModel& source) {
    for (const CheckerModel::Edge& edge : source.edges) {
      const ChoiceKey key = CheckerModel::key_of(edge.state, edge.choice);
      if (actions_.empty() || actions_.back().first != key) actions_.emplace_back(key, 0);
    }
    std::ranges::sort(actions_);
    actions_.erase(std::unique(actions_.begin(), actions_.end()), actions_.end());
    struct Uses {
      std::size_t state = 0;
      std::size_t count = 0;
    };
    std::unordered_map<std::string, Uses> uses;
    std::unordered_map<std::string, std::size_t> numbers;
    std::vector<std::string> names;
    for (auto& [key, action] : actions_) {
      const auto own = source.choice_names.find(key);
      std::string name =
          own == source.choice_names.end() ? std::to_string(key % kMaxActions) : own->second;
      Uses& used = uses[name];
      used = {key / kMaxActions, used.state == key / kMaxActions ? used.count + 1 : 1};
      if (used.count > 1) name += fmt::format("#{}", used.count);
      action = numbers.try_emplace(name, names.size()).first->second;
      if (action == names.size()) names.push_back(name);
    }
    return names;
  }

  Labels labels_{.count = 1};
  ChoiceNumbers actions_;
  ChoiceNumbers choices_;
};

/// As PRISM does, lets a state with no choice stay where it is.
void close_deadlocks(CheckerModel& source, NumberBuilder& builder) {
  // Only a state that something leads to is a deadlock. Many more than that is a wrong count.
  if (source.state_count > 2 * source.edges.size() + 1000) {
    throw InputError(fmt::format("the file claims {} states but lists only {} transitions",
                                 source.state_count, source.edges.size()));
  }
  std::vector<bool> has_choice(source.state_count);
  for (const CheckerModel::Edge& edge : source.edges) has_choice[edge.state] = true;
  std::vector<std::string> deadlocks;
  for (std::size_t state = 0; state < source.state_count; ++state) {
    if (has_choice[state]) continue;
    source.has_rates ? builder.add_rate(state, 0, state, 0)
                     : builder.add_transition(state, 0, state, 1);
    if (deadlocks.size() <= 20)
      deadlocks.push_back(deadlocks.size() < 20 ? std::to_string(state) : "...");
  }
  if (!deadlocks.empty())
    source.warnings.push_back("deadlock states with no choice were given self-loops: " +
                              join(deadlocks));
}

void add_label_signals(CheckerModel& source, NumberBuilder& builder, ModelFile& file) {
  for (auto& [label, states] : source.labels) {
    std::ranges::sort(states);
    states.erase(std::unique(states.begin(), states.end()), states.end());
    if (!states.empty() && states.back() >= source.state_count) {
      throw InputError(fmt::format("the label {} is on state {}, but there are {} states",
                                   in_quotes(label), states.back(), source.state_count));
    }
    add_label(
        label,
        [&members = states](std::size_t state) {
          return std::ranges::binary_search(members, state);
        },
        builder, file);
  }
}

}  // namespace

void CheckerModel::set_state_count(std::uint64_t count) {
  if (count == 0 || count > kMaxStates) {
    throw InputError(
        fmt::format("the file claims {} states, outside the limit of 1 to {}", count, kMaxStates));
  }
  state_count = count;
}

void CheckerModel::add_edge(std::uint64_t state, std::uint64_t choice, std::uint64_t next,
                            Number probability) {
  const std::size_t limit = state_count > 0 ? state_count : kMaxStates;
  if (std::max(state, next) >= limit) {
    throw InputError(
        fmt::format("state {} is past the limit of {} states", std::max(state, next), limit));
  }
  if (choice >= kMaxActions)
    throw InputError(fmt::format("choice {} is past the limit of {}", choice, kMaxActions));
  edges.push_back({static_cast<std::uint32_t>(state), static_cast<std::uint32_t>(choice),
                   static_cast<std::uint32_t>(next), std::move(probability)});
}

void CheckerModel::set_type(std::string_view type) {
  const std::string name = lower_case(type);
  has_rates = name == "ctmc" || name == "ctmdp";
  if (has_rates || name == "dtmc" || name == "mdp") return;
  std::string kind = "of an unknown type";
  if (name == "ma" || name == "markov automaton") kind = "a Markov automaton";
  if (name == "pomdp") kind = "a partially observed model";
  if (name == "imdp" || name == "idtmc" || name == "ipomdp") kind = "an interval model";
  throw InputError(
      fmt::format("this is {} ({}); only a DTMC, an MDP, a CTMC or a CTMDP is supported", kind,
                  in_quotes(type)));
}

void CheckerModel::name_choice(std::size_t state, std::size_t choice, std::string_view name) {
  if (name.empty() || name == "__NOLABEL__" || parse_real(name)) return;
  // A chain's rows may each have another.
  std::string& known = choice_names.try_emplace(key_of(state, choice), name).first->second;
  if (known != name) known = std::to_string(choice);
}

ModelFile CheckerModel::finish(const ReadOptions& options) && {
  if (state_count == 0) {
    for (const Edge& edge : edges)
      state_count = std::max<std::size_t>({state_count, edge.state + 1, edge.next + 1});
  }
  const ActionNumbering actions(*this);
  NumberBuilder builder(options.arithmetic, options.name, Labels{.count = state_count},
                        actions.labels());
  builder.reserve(edges.size());
  std::unordered_map<ChoiceKey, Number> exit_rates;
  for (const Edge& edge : edges) {
    const std::size_t action = actions.action_of(edge.state, edge.choice);
    if (!has_rates) {
      builder.add_transition(edge.state, action, edge.next, edge.probability);
      continue;
    }
    builder.add_rate(edge.state, action, edge.next, edge.probability);
    Number& total = exit_rates[key_of(edge.state, edge.choice)];
    total = total + edge.probability;
  }
  close_deadlocks(*this, builder);

  ModelFile file;
  for (const Reward& reward : rewards) file.rewards.push_back(reward.name);
  const std::set<std::string> per_time = picked_names("--per-time", options.per_time, file.rewards);
  for (const Reward& reward : rewards) {
    for (const auto& entry : reward.by_state) {
      if (entry.first >= state_count) {
        throw InputError(fmt::format("the reward {} is on state {}, but there are {} states",
                                     in_quotes(reward.name), entry.first, state_count));
      }
    }
    const bool is_per_event = has_rates && !per_time.contains(reward.name);
    const auto is_paid = [&](const Edge& edge) {
      return reward.by_choice(edge.state, edge.choice).value != 0;
    };
    if (is_per_event && choice_rewards_are_unclear && std::ranges::any_of(edges, is_paid)) {
      file.ambiguous[reward.name] = fmt::format(
          "PRISM's export of a ctmc does not say at which transitions {} is earned; read the "
          "model's "
          "own file, or give --per-time {} if the values are for each unit of time",
          in_quotes(reward.name), shell_word(printable(reward.name)));
      continue;
    }
    builder.add_reward(reward.name, [&, is_per_event](std::size_t state, std::size_t action) {
      const std::size_t choice = actions.choice_of(state, action);
      Number earned = reward.by_choice ? reward.by_choice(state, choice) : 0;
      if (is_per_event && std::isfinite(earned.value))
        earned = earned * exit_rates[key_of(state, choice)];
      const auto found = reward.by_state.find(state);
      return (found == reward.by_state.end() ? 0 : found->second) + earned;
    });
  }
  add_label_signals(*this, builder, file);
  file.model = std::move(builder).build(options.normalize);
  file.warnings = std::move(warnings);
  start_uniformly(labels["init"], file);
  return file;
}

void for_each_line(std::string_view text, const std::function<void(std::string_view)>& on_line) {
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::size_t end =
        std::ranges::find_if(text, [](char c) { return c == '\r' || c == '\n'; }) - text.begin();
    try {
      on_line(trim(text.substr(0, end)));
    } catch (const InputError& error) {
      throw InputError(fmt::format("line {}: {}", number, error.what()));
    }
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
}

std::vector<std::string_view> words_of(std::string_view line) {
  std::vector<std::string_view> words;
  while (!(line = trim(line)).empty()) {
    const bool quoted = line.front() == '"';
    if (quoted) line.remove_prefix(1);
    const std::size_t end = std::min(line.find_first_of(quoted ? "\"" : " \t"), line.size());
    words.push_back(line.substr(0, end));
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  return words;
}

std::uint64_t checker_index(std::string_view word) {
  const std::optional<std::uint64_t> index = parse_count(word);
  if (!index) throw InputError(in_quotes(word) + " is not a whole number within the limits");
  return *index;
}

Number checker_reward(std::string_view word, const Arithmetic& arithmetic) {
  const std::optional<Number> value = parse_reward(word, arithmetic);
  return value ? *value : checker_value(word, arithmetic);
}

Number checker_value(std::string_view word, const Arithmetic& arithmetic) {
  if (std::optional<Number> value = arithmetic.parse(word)) return std::move(*value);
  if (word.starts_with('[')) {
    throw InputError(in_quotes(word) + " is an interval; interval models are not supported");
  }
  throw InputError(in_quotes(word) +
                   " is not a finite number; parametric models are not supported");
}

}  // namespace unichain
