#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "unichain/formats/formats.hpp"
#include "unichain/language/expressions.hpp"
#include "unichain/model/number_builder.hpp"

namespace unichain {

/// What a reader found, before the user's options choose among it.
struct ModelFile {
  std::shared_ptr<const Model> model;
  /// Set when the format says which signal is the reward.
  std::optional<Signal> objective;
  /// The model's signals that are cost columns or reward structures, and those that are labels.
  std::vector<std::string> rewards;
  std::vector<std::string> labels;
  Sense sense = Sense::maximize;
  std::vector<Constraint> constraints;
  /// Empty for state 0.
  std::vector<double> initial;
  std::vector<std::string> warnings;
  std::optional<Signal> per = {};
  std::optional<std::string> discount = {};
  /// What an expression may name beside the signals: the coordinates, constants and formulas.
  std::vector<std::string> variables = {};
  std::shared_ptr<const Definitions> definitions = std::make_shared<Definitions>();
  /// Whether the reader had a use for these options.
  bool takes_constants = false;
  bool takes_events = false;
  bool signals_are_columns = false;
  /// Signals that the file leaves with two readings, and that the model therefore lacks; and why.
  std::map<std::string, std::string, std::less<>> ambiguous = {};

  /// Throws InputError for one of those.
  void require_readable(std::string_view signal) const;
};

/// No variable of a state is larger.
inline constexpr double kLargestVariable = 0x1p31 - 1;

struct ReadOptions : ProblemOptions {
  /// For a format that holds no name.
  std::string name;
  Arithmetic arithmetic;
  /// For a language, whose few lines can describe any number.
  std::size_t most_explored_states = 20'000'000;
};

/// The text of the file beside the main one that has this suffix in place of ".tra", if it exists.
using SiblingReader = std::function<std::optional<std::string>(const std::string& suffix)>;

ModelFile parse_cmdp_file(std::string_view text, const ReadOptions& options);
ModelFile parse_cmdp_parts(const TextParts& parts, const ReadOptions& options);
ModelFile parse_csv_file(std::string_view text, const ReadOptions& options);
/// Each of `named_rewards` is the middle of a name such as die.flips.trans.rew.
ModelFile parse_explicit_files(std::string_view text, const SiblingReader& sibling,
                               const ReadOptions& options,
                               std::span<const std::string> named_rewards = {});
ModelFile parse_drn_file(std::string_view text, const ReadOptions& options);

ModelFile parse_prism_language(std::string_view text, const ReadOptions& options);
/// None when the text is no table of numbers.
std::optional<ModelFile> parse_matrix_file(std::string_view text, const ReadOptions& options);

/// The `names` that an option such as --per-time picks, in any case. Throws InputError for another.
std::set<std::string> picked_names(std::string_view option, const std::vector<std::string>& picks,
                                   const std::vector<std::string>& names);

/// A set of states, as the signal that is 1 on them. Add the rewards first.
void add_label(const std::string& label, std::function<bool(std::size_t)> holds,
               NumberBuilder& builder, ModelFile& file);
/// For a file whose model is built.
void start_uniformly(const std::vector<std::size_t>& starts, ModelFile& file);

LoadedProblem choose_problem(ModelFile file, const ProblemOptions& options);

WrittenProblem write_cmdp(const Problem& problem, const std::filesystem::path& path);
WrittenProblem write_csv(const Problem& problem, const std::filesystem::path& path);
WrittenProblem write_explicit_files(const Problem& problem, const std::filesystem::path& path);
WrittenProblem write_drn(const Problem& problem, const std::filesystem::path& path);

}  // namespace unichain
