#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "unichain/model/problem.hpp"
#include "unichain/support/registry.hpp"
#include "unichain/support/text_parts.hpp"

namespace unichain {

/// The choices that a file may leave open, or that the user overrides.
struct ProblemOptions {
  /// A column, a reward structure, a state label, "state:ID", an expression in those and in the
  /// state's variables, or a ratio of two.
  std::optional<std::string> reward;
  /// Each is "NAME<=X" or "NAME>=X", and replaces the file's bounds on that name.
  std::vector<std::string> constraints;
  bool minimize = false;
  std::optional<std::string> initial;
  /// Rescales every row of probabilities, however far it is from summing to 1.
  bool normalize = false;
  /// For the PRISM language.
  Assignments constants = {};
  /// The denominator of the objective and of every bound that has none.
  std::optional<std::string> per = {};
  /// In a CSV file of rates, the columns that are earned at each transition.
  std::vector<std::string> per_event = {};
  /// As Problem::discount.
  std::optional<std::string> discount = {};
  /// The file's probabilities are rates, though it does not say so.
  bool rates = false;
  /// In continuous time, the signals whose values on actions are earned for each unit of time.
  std::vector<std::string> per_time = {};
};

struct LoadedProblem {
  Problem problem;
  std::vector<std::string> warnings;
};

struct WrittenProblem {
  std::vector<std::filesystem::path> files;
  /// The command-line arguments that restore what the format cannot hold.
  std::vector<std::string> flags;
  std::vector<std::string> warnings;
};

/// A kind of model file. Any function may be empty.
struct FileFormat {
  /// In lower case, each with its dot.
  std::vector<std::string> extensions;
  /// Is given the file's text, and its path for the name and the files beside it. It can leave the
  /// options to with_options().
  std::function<LoadedProblem(std::string_view text, const std::filesystem::path&,
                              const ProblemOptions&)>
      read;
  std::function<WrittenProblem(const Problem&, const std::filesystem::path&)> write;
  /// In place of `read` for a file too large to be read in fractions, if the format can stream.
  std::function<LoadedProblem(const TextParts&, const std::filesystem::path&,
                              const ProblemOptions&)>
      read_parts = {};
};

/// cmdp/1, CSV, the PRISM language, the explicit files of PRISM and Storm, and DRN.
Registry<FileFormat> builtin_formats();

/// The extension before any .gz picks the format, and the last one added wins. Throws InputError
/// naming the file, the place and the cause.
LoadedProblem read_problem(const std::filesystem::path& path, const ProblemOptions& options = {},
                           const Registry<FileFormat>& formats = builtin_formats());

/// A problem that is already in memory, with the options applied.
LoadedProblem with_options(Problem problem, const ProblemOptions& options);

/// Reads the text of a cmdp/1 file.
Problem parse_cmdp(std::string_view text);
/// One model, written in doubles and in exact numbers. It keeps both.
Problem parse_cmdp(std::string_view doubles, std::string_view exact);

enum class NumberStyle {
  /// It reads back as the same doubles.
  doubles,
  /// It reads back as the same fractions, and has decimals where those are exact.
  exact,
  /// Every number is a whole one or a fraction, in quotes, as in a certificate.
  fractions,
};
std::string cmdp_text(const Problem& problem, NumberStyle style = NumberStyle::doubles);

/// With its exact numbers, in the format that the extension picks.
WrittenProblem write_problem(const Problem& problem, const std::filesystem::path& path,
                             const Registry<FileFormat>& formats = builtin_formats());

/// A JSON list of rows, alone or under `key`, or a CSV file of numbers with an optional header. A
/// flat list is one row.
std::vector<std::vector<double>> read_number_table(const std::filesystem::path& path,
                                                   const std::string& key = "table");

}  // namespace unichain
