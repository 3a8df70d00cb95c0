#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "checker_model.hpp"
#include "line_rewards.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/text.hpp"
#include "weighted_mean.hpp"

namespace unichain {
namespace {

using Words = std::vector<std::string_view>;

/// Reads a .tra file of PRISM or of Storm, and the reward and label files beside it.
class ExplicitReader {
 public:
  explicit ExplicitReader(const ReadOptions& options) : arithmetic_(options.arithmetic) {
    model_.has_rates = options.rates;
  }

  void read_transitions(std::string_view text) {
    for_each_line(text, [&](std::string_view line) {
      constexpr std::string_view kTypeComment = "# Transitions (";
      if (line.starts_with(kTypeComment))
        model_.set_type(line.substr(kTypeComment.size(), line.find(')') - kTypeComment.size()));
      if (line.empty() || line.starts_with('#')) return;
      if (std::exchange(has_header_, true)) {
        take_transition(words_of(line));
      } else {
        take_header(words_of(line));
      }
    });
    if (model_.edges.empty()) throw InputError("there are no transitions");
    if (claimed_lines_ && *claimed_lines_ != model_.edges.size()) {
      throw InputError(fmt::format(
          "the header promises {} transitions, but the file has {}; it may be cut short",
          *claimed_lines_, model_.edges.size()));
    }
  }

  void read_siblings(const SiblingReader& sibling, std::span<const std::string> named) {
    const auto read = [&](const std::string& suffix, const auto& parse) {
      const std::optional<std::string> text = sibling(suffix);
      if (text) naming_place("its " + suffix + " file", [&] { parse(*text); });
      return text.has_value();
    };
    constexpr std::size_t kMostStructures = 100;
    for (std::size_t number = 0; number <= kMostStructures + named.size(); ++number) {
      const bool is_named = number > kMostStructures;
      const std::string own = is_named      ? named[number - kMostStructures - 1]
                              : number == 0 ? ""
                                            : std::to_string(number);
      const std::string infix = is_named ? "." + own : own;
      CheckerModel::Reward reward{.name = is_named ? own : "reward" + own};
      bool found = false;
      for (const char* suffix : {".srew", ".state.rew"}) {
        found = read(infix + suffix,
                     [&](std::string_view text) { read_state_rewards(text, reward); }) ||
                found;
      }
      for (const char* suffix : {".trew", ".trans.rew"}) {
        found =
            read(infix + suffix, [&](std::string_view text) { read_edge_rewards(text, reward); }) ||
            found;
      }
      if (found) model_.rewards.push_back(std::move(reward));
    }
    read(".lab", [&](std::string_view text) { read_labels(text); });
  }

  ModelFile finish(const ReadOptions& options) { return std::move(model_).finish(options); }

 private:
  void take_header(const Words& words) {
    if (words.size() == 1) {
      model_.set_type(words[0]);
      has_choices_ = lower_case(words[0]).ends_with("mdp");
      storm_ = true;
      return;
    }
    if (words.size() == 4)
      throw InputError(
          "four counts mark a partially observed model (POMDP), which is not supported");
    if (words.size() > 4)
      throw InputError(
          "the first line must hold two or three counts, or the word mdp, dtmc or ctmc");
    model_.set_state_count(checker_index(words[0]));
    has_choices_ = words.size() == 3;
    claimed_lines_ = checker_index(words.back());
  }

  /// The state, choice and successor that start a line.
  EdgeKey edge_key(const Words& words) const {
    if (words.size() < value_position() + 1) {
      throw InputError(has_choices_ ? "expected: state choice next value"
                                    : "expected: state next value");
    }
    return {checker_index(words[0]), has_choices_ ? checker_index(words[1]) : 0,
            checker_index(words[value_position() - 1])};
  }
  std::size_t value_position() const { return has_choices_ ? 3 : 2; }

  void take_transition(const Words& words) {
    if (words[0] == "-") {
      if (words.size() < value_position())
        throw InputError("the line for the initial state names none");
      model_.labels["init"].push_back(checker_index(words[value_position() - 1]));
      return;
    }
    if (words.size() > 1 && words[1].find(':') != std::string_view::npos)
      return take_row_form(words);
    const auto [state, choice, next] = edge_key(words);
    model_.add_edge(state, choice, next, checker_value(words[value_position()], arithmetic_));
    if (words.size() > value_position() + 2) throw InputError("there are too many fields");
    const std::string_view action = words.size() == value_position() + 2 ? words.back() : "";
    model_.name_choice(state, choice, action);
    if (!has_choices_) line_actions_.push_back(action);
  }

  /// "s p:t p:t [action]", with one line for each choice.
  void take_row_form(const Words& words) {
    const std::uint64_t state = checker_index(words[0]);
    const bool same_state = !model_.edges.empty() && model_.edges.back().state == state;
    const std::size_t choice = same_state ? model_.edges.back().choice + 1 : 0;
    std::string_view name;
    for (const std::string_view word : std::span(words).subspan(1)) {
      const std::size_t colon = word.find(':');
      if (colon == std::string_view::npos) {
        name = word;
      } else {
        model_.add_edge(state, choice, checker_index(word.substr(colon + 1)),
                        checker_value(word.substr(0, colon), arithmetic_));
      }
    }
    model_.name_choice(state, choice, name);
  }

  /// Calls `on_entry` for the lines after PRISM's count line, and takes the structure's name.
  void for_each_reward(std::string_view text, CheckerModel::Reward& reward,
                       const std::function<std::size_t(const Words&)>& on_entry) const {
    std::optional<std::uint64_t> promised;
    std::uint64_t entries = 0;
    for_each_line(text, [&](std::string_view line) {
      const std::size_t quote = line.find('"');
      if (line.starts_with("# Reward structure") && quote != std::string_view::npos &&
          line.rfind('"') > quote + 1) {
        reward.name = line.substr(quote + 1, line.rfind('"') - quote - 1);
      }
      if (line.empty() || line.starts_with('#')) return;
      const Words words = words_of(line);
      if (storm_ || promised) {
        entries += on_entry(words);
        return;
      }
      if (checker_index(words[0]) != model_.state_count) {
        throw InputError(fmt::format("the count line gives {} states, but the model has {}",
                                     words[0], model_.state_count));
      }
      promised = checker_index(words.back());
    });
    if (promised && *promised != entries) {
      throw InputError(
          fmt::format("the count line promises {} entries, but there are {}", *promised, entries));
    }
  }

  void read_state_rewards(std::string_view text, CheckerModel::Reward& reward) const {
    for_each_reward(text, reward, [&](const Words& words) {
      if (words.size() != 2) throw InputError("expected: state value");
      if (!reward.by_state.emplace(checker_index(words[0]), checker_reward(words[1], arithmetic_))
               .second) {
        throw InputError(fmt::format("state {} is listed twice", words[0]));
      }
      return 1;
    });
  }

  void read_edge_rewards(std::string_view text, CheckerModel::Reward& reward) const {
    ListedRewards listed;
    for (const CheckerModel::Edge& edge : model_.edges)
      listed[{edge.state, edge.choice, edge.next}];
    const auto add = [&](const EdgeKey& key, std::string_view value) {
      const auto found = listed.find(key);
      if (found == listed.end())
        throw InputError("the reward is on a transition that the model does not have");
      found->second.push_back(checker_reward(value, arithmetic_));
    };
    std::map<std::uint64_t, std::uint64_t> rows_of_state;
    for_each_reward(text, reward, [&](const Words& words) -> std::size_t {
      if (words.size() > 1 && words[1].find(':') == std::string_view::npos) {
        const EdgeKey key = edge_key(words);
        add(key, words[value_position()]);
        return 1;
      }
      const std::uint64_t state = checker_index(words[0]);
      const std::uint64_t choice = rows_of_state[state]++;
      std::size_t entries = 0;
      for (const std::string_view word : words) {
        const std::size_t colon = word.find(':');
        if (colon == std::string_view::npos) continue;
        add({state, choice, checker_index(word.substr(colon + 1))}, word.substr(0, colon));
        ++entries;
      }
      return entries;
    });
    // A row does not say which choice it belongs to, so none may be left out.
    for (const auto& [state, rows] : rows_of_state) {
      const auto later = listed.lower_bound({state, rows, 0});
      if (later != listed.end() && later->first[0] == state)
        throw InputError(fmt::format(
            "state {} has fewer rows than choices, so their order is ambiguous", state));
    }
    const std::vector<Number> values = rewards_by_line(model_.edges, line_actions_, listed);
    ChoiceMeans means;
    for (std::size_t i = 0; i < values.size(); ++i)
      means.add(model_.edges[i].state, model_.edges[i].choice, model_.edges[i].probability,
                values[i]);
    reward.by_choice = std::move(means);
  }

  void read_labels(std::string_view text) {
    std::map<std::uint64_t, std::string> numbered;
    bool declaring = false;
    for_each_line(text, [&](std::string_view line) {
      if (line == "#DECLARATION" || line == "#END") declaring = line == "#DECLARATION";
      if (line.empty() || line.starts_with('#')) return;
      if (line.find("=\"") != std::string_view::npos)
        return declare_numbered_labels(line, numbered);
      const Words words = words_of(line);
      if (declaring) {
        for (const std::string_view name : words) model_.labels.try_emplace(std::string(name));
        return;
      }
      const std::uint64_t state = checker_index(words[0].substr(0, words[0].find(':')));
      for (const std::string_view word : std::span(words).subspan(1)) {
        const std::string name =
            numbered.empty() ? std::string(word) : numbered[checker_index(word)];
        if (!model_.labels.contains(name))
          throw InputError("the label " + in_quotes(word) + " is not declared");
        model_.labels[name].push_back(state);
      }
    });
  }

  /// 0="init" 1="deadlock" …
  void declare_numbered_labels(std::string_view line,
                               std::map<std::uint64_t, std::string>& numbered) {
    const std::vector<std::string> parts = split(line, '"');
    for (std::size_t i = 0; i + 1 < parts.size(); i += 2) {
      numbered[checker_index(trim(std::string_view(parts[i]).substr(0, parts[i].find('='))))] =
          parts[i + 1];
      model_.labels.try_emplace(parts[i + 1]);
    }
  }

  const Arithmetic& arithmetic_;
  CheckerModel model_;
  bool has_header_ = false;
  bool has_choices_ = false;
  bool storm_ = false;
  /// For a chain, the action on each line.
  std::vector<std::string_view> line_actions_;
  std::optional<std::uint64_t> claimed_lines_;
};

}  // namespace

ModelFile parse_explicit_files(std::string_view text, const SiblingReader& sibling,
                               const ReadOptions& options,
                               std::span<const std::string> named_rewards) {
  ExplicitReader reader(options);
  reader.read_transitions(text);
  reader.read_siblings(sibling, named_rewards);
  return reader.finish(options);
}

}  // namespace unichain
