#include <algorithm>
#include <cctype>
#include <set>

#include <fmt/format.h>

#include "readers.hpp"
#include "spelling.hpp"
#include "unichain/model/transforms.hpp"
#include "unichain/support/csv.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/files.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

/// Letters, digits and underscores, and no keyword of PRISM, which every model checker accepts as
/// a name.
std::string checker_name(std::string name) {
  static const std::vector<std::string> keywords = split(
      "A bool C clock const ctmc ctmdp double dtmc E endinit endinvariant endmodule endobservables "
      "endrewards endsystem F false filter formula func G global I init int invariant label lts "
      "max mdp "
      "min module nondeterministic observable observables of P Pmax Pmin pomdp popta prob "
      "probabilistic "
      "pta R rate rewards Rmax Rmin S stochastic system true U W X",
      ' ');
  for (char& c : name) c = std::isalnum(static_cast<unsigned char>(c)) != 0 ? c : '_';
  const bool is_taken = name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ||
                        std::ranges::count(keywords, name) > 0;
  return is_taken ? "_" + name : name;
}

/// Writes a format that holds signals but no bound, sense or spread start.
class PlainWriter {
 public:
  PlainWriter(const Problem& problem, std::filesystem::path path, bool is_csv)
      : spelling_(problem, NumberStyle::exact),
        model_(*spelling_.problem().model),
        path_(std::move(path)),
        start_(std::ranges::max_element(problem.initial) - problem.initial.begin()) {
    require_ordinary(problem, "every format but cmdp/1");
    written_.warnings = spelling_.warnings();
    const bool keeps_name = !is_csv || model_.find_signal("reward") != nullptr;
    const std::string objective =
        keep(problem.objective, keeps_name ? problem.objective.name : "reward", is_csv);
    std::vector<std::string> bounds;
    for (Constraint constraint : problem.constraints) {
      constraint.signal.name = keep(constraint.signal, constraint.signal.name, is_csv);
      bounds.push_back(constraint.signal.name +
                       (constraint.relation == Relation::at_most ? "<=" : ">=") +
                       spelling_.bound(constraint));
    }
    for (const Signal& signal : model_.signals()) {
      if (signal.name != "init" && signal.name != "deadlock") keep(signal, signal.name, is_csv);
    }
    if (is_csv ? objective != "reward" : signals_.size() > 1) add_flag("--reward", objective);
    for (const std::string& bound : bounds) add_flag("--constraint", bound);
    if (!bounds.empty()) warn("bounds");
    if (problem.sense == Sense::minimize) {
      written_.flags.emplace_back("--minimize");
      warn("sense");
    }
    if (problem.initial[start_] != 1)
      throw InputError("only cmdp/1 (.json) holds a start in several states; or give --initial");
    if (model_.coordinate_count() > 0) warn("coordinates");
    const auto is_plain = [](const Labels& labels) {
      return labels.names.empty() && labels.first_id == 0;
    };
    if (is_csv && !(is_plain(model_.state_labels()) && is_plain(model_.action_labels())))
      written_.warnings.emplace_back(
          "the ids are the model's own, and CRAAM needs whole numbers from 0");
    if (!is_csv && !is_plain(model_.state_labels()))
      warn("state names or ids, so the states are numbered from 0");
    if (!is_csv && model_.choice_count() != model_.state_count() * model_.action_count()) {
      warn("action numbers, so each state's choices are numbered from 0");
    }
  }

  WrittenProblem csv() {
    std::string text = "idstatefrom,idaction,idstateto,probability";
    for (const Column& signal : signals_) text += "," + csv_text_field(signal.name);
    text += '\n';
    const Labels& states = model_.state_labels();
    for (std::size_t choice = 0; choice < model_.choice_count(); ++choice) {
      const std::string pair = csv_text_field(states[model_.state_of(choice)]) + ',' +
                               csv_text_field(model_.action_labels()[model_.action_of(choice)]);
      const std::string values = values_of(choice, ",");
      for_each_edge(choice, [&](std::size_t next, const std::string& chance) {
        text += fmt::format("{},{},{},{}\n", pair, csv_text_field(states[next]), chance, values);
      });
    }
    // Names that are all numbers are sorted on reading, which may change the first state.
    if (start_ != 0 || (!states.names.empty() && parse_real(states[0]))) {
      add_flag("--initial", states[start_]);
      warn("start");
    }
    save(path_, text);
    return written_;
  }

  WrittenProblem prism() {
    const std::string stem = (path_.parent_path() / path_.stem()).string();
    std::vector<std::string> reward_files;
    for (std::size_t i = 0; i < signals_.size(); ++i) {
      reward_files.push_back(stem + (signals_.size() > 1 ? std::to_string(i + 1) : "") + ".trew");
    }
    require_no_stale_rewards(stem, reward_files);
    save(path_, edge_lines([&](std::size_t choice, const std::string& chance) {
           return chance + (model_.action_labels().names.empty() ? "" : " " + action_name(choice));
         }));
    save(stem + ".lab", fmt::format("0=\"init\" 1=\"deadlock\"\n{}: 0\n", start_));
    for (std::size_t i = 0; i < signals_.size(); ++i) {
      const auto value = [&](std::size_t choice, const std::string&) {
        return signals_[i].values[choice] == "0" ? "" : signals_[i].values[choice];
      };
      save(reward_files[i], fmt::format("# Reward structure \"{}\"\n# Transition rewards\n{}",
                                        signals_[i].name, edge_lines(value)));
    }
    return written_;
  }

  WrittenProblem drn() {
    std::string text = "@type: MDP\n@parameters\n\n@reward_models\n";
    for (const Column& signal : signals_) text += signal.name + ' ';
    text += fmt::format("\n@nr_states\n{}\n@nr_choices\n{}\n@model\n", model_.state_count(),
                        model_.choice_count());
    const std::string zeros = join(std::vector<std::string>(signals_.size(), "0"));
    for (std::size_t state = 0; state < model_.state_count(); ++state) {
      text += fmt::format("state {} [{}]{}\n", state, zeros, state == start_ ? " init" : "");
      for (const std::size_t choice : model_.choices(state)) {
        text += fmt::format("\taction {} [{}]\n", action_name(choice), values_of(choice, ", "));
        for_each_edge(choice, [&](std::size_t next, const std::string& chance) {
          text += fmt::format("\t\t{} : {}\n", next, chance);
        });
      }
    }
    save(path_, text);
    return written_;
  }

 private:
  struct Column {
    std::string name;
    std::vector<std::string> values;
  };

  template <class Visit>
  void for_each_edge(std::size_t choice, const Visit& visit) const {
    const std::vector<std::string> chances = spelling_.chances(choice);
    for (std::size_t i = 0; i < chances.size(); ++i)
      visit(model_.transitions(choice)[i].next, chances[i]);
  }

  /// Adds the signal once, and returns its name in the file.
  std::string keep(const Signal& signal, std::string name, bool is_csv) {
    if (const auto known = std::ranges::find(sources_, signal.name); known != sources_.end()) {
      return signals_[known - sources_.begin()].name;
    }
    if (!is_csv) name = checker_name(name);
    const std::set<std::string> reserved{"",          "idstatefrom", "idaction",
                                         "idstateto", "idoutcome",   "probability"};
    const auto is_taken = [&] {
      const std::string key = lower_case(name);
      return std::ranges::count(signals_, name, &Column::name) > 0 ||
             (is_csv && (reserved.contains(key) || (key == "reward" && name != key)));
    };
    while (is_taken()) name += '2';
    if (name != signal.name)
      written_.warnings.push_back("the signal " + in_quotes(signal.name) + " is written as " +
                                  in_quotes(name));
    sources_.push_back(signal.name);
    signals_.push_back({name, spelling_.values(signal)});
    return name;
  }

  void warn(const std::string& what) {
    written_.warnings.push_back("this format holds no " + what);
  }
  void add_flag(const std::string& flag, const std::string& value) {
    written_.flags.insert(written_.flags.end(), {flag, value});
  }
  void save(const std::filesystem::path& path, const std::string& text) {
    write_text_file(path, text);
    written_.files.push_back(path);
  }

  std::string action_name(std::size_t choice) const {
    const std::string name = model_.action_labels()[model_.action_of(choice)];
    return model_.action_labels().names.empty() ? name : checker_name(name);
  }

  std::string values_of(std::size_t choice, std::string_view separator) const {
    std::vector<std::string> values;
    for (const Column& signal : signals_) values.push_back(signal.values[choice]);
    return join(values, separator);
  }

  /// PRISM's count line, then a line for each transition whose `ending` is not empty.
  template <class Ending>
  std::string edge_lines(const Ending& ending) const {
    std::string lines;
    std::size_t count = 0;
    for (std::size_t choice = 0; choice < model_.choice_count(); ++choice) {
      const std::size_t state = model_.state_of(choice);
      for_each_edge(choice, [&](std::size_t next, const std::string& chance) {
        const std::string end = ending(choice, chance);
        if (end.empty()) return;
        lines +=
            fmt::format("{} {} {} {}\n", state, choice - model_.choices(state).first, next, end);
        ++count;
      });
    }
    return fmt::format("{} {} {}\n{}", model_.state_count(), model_.choice_count(), count, lines);
  }

  /// An older reward file would be read as part of the new model, and it is not ours to delete.
  static void require_no_stale_rewards(const std::string& stem,
                                       const std::vector<std::string>& ours) {
    for (std::size_t number = 0; number <= 100; ++number) {
      const std::string base = stem + (number == 0 ? "" : std::to_string(number));
      const bool other_model = number > 0 && std::filesystem::exists(base + ".tra");
      for (const char* suffix : {".srew", ".trew", ".state.rew", ".trans.rew"}) {
        const bool is_ours = std::ranges::count(ours, base + suffix) > 0;
        if (other_model ? is_ours : !is_ours && std::filesystem::exists(base + suffix)) {
          throw InputError(base + suffix +
                           " would be confused with the new model's rewards; choose another name");
        }
      }
    }
  }

  Spelling spelling_;
  const Model& model_;
  std::filesystem::path path_;
  std::size_t start_;
  std::vector<Column> signals_;
  /// The name that each of `signals_` has in the problem.
  std::vector<std::string> sources_;
  WrittenProblem written_;
};

}  // namespace

WrittenProblem write_csv(const Problem& problem, const std::filesystem::path& path) {
  return PlainWriter(problem, path, true).csv();
}

WrittenProblem write_explicit_files(const Problem& problem, const std::filesystem::path& path) {
  return PlainWriter(problem, path, false).prism();
}

WrittenProblem write_drn(const Problem& problem, const std::filesystem::path& path) {
  return PlainWriter(problem, path, false).drn();
}

}  // namespace unichain
