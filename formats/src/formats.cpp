#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "readers.hpp"
#include "unichain/support/files.hpp"

namespace unichain {
namespace {

/// The most text that a model keeps, in order to be read again in fractions.
constexpr std::size_t kMostKeptMegabytes = 32;

/// The files beside a .tra file, by suffix.
using SiblingTexts = std::map<std::string, std::string>;

std::filesystem::path without_gz(std::filesystem::path path) {
  return lower_case(path.extension().string()) == ".gz" ? path.replace_extension() : path;
}

/// The file of that name, or its compressed form.
std::optional<std::string> existing_file(const std::string& name) {
  std::error_code ignored;
  const bool is_plain = std::filesystem::exists(name, ignored);
  if (!std::filesystem::exists(name + ".gz", ignored))
    return is_plain ? std::optional(name) : std::nullopt;
  if (is_plain && read_text_file(name) != read_text_file(name + ".gz"))
    throw InputError(fmt::format("{0} and {0}.gz differ; remove one", name));
  return name + ".gz";
}

std::optional<std::string> read_sibling(const std::filesystem::path& path,
                                        const std::string& suffix) {
  const std::string stem = (path.parent_path() / path.stem()).string();
  // Beside model1.tra, model1.srew is its reward, and not the first reward of model.tra.
  const std::string number = suffix.substr(0, suffix.find('.'));
  if (!number.empty() && existing_file(stem + number + ".tra")) return std::nullopt;
  const std::optional<std::string> file = existing_file(stem + suffix);
  return file ? std::optional(read_text_file(*file)) : std::nullopt;
}

bool is_kept(std::size_t bytes) { return bytes <= kMostKeptMegabytes << 20; }

/// The options for reading `text` in doubles, after which `parse` can read it in fractions.
ReadOptions read_options(std::string_view text, const std::filesystem::path& path,
                         const ProblemOptions& options,
                         std::function<ModelFile(std::string_view, const ReadOptions&)> parse) {
  const auto kept = std::make_shared<const std::string>(is_kept(text.size()) ? text : "");
  const std::string name = path.stem().string();
  return {options, name, Arithmetic([=, parse = std::move(parse)](const Arithmetic& exact) {
            if (kept->empty())
              throw InputError(
                  fmt::format("exact answers take a file of at most {} MB", kMostKeptMegabytes));
            parse(*kept, {options, name, exact});
          })};
}

/// Storm's die.coin_flips.trans.rew gives "coin_flips".
std::vector<std::string> named_rewards_beside(const std::filesystem::path& path) {
  const std::string stem = path.stem().string() + ".";
  std::set<std::string> names;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(
           std::filesystem::absolute(path).parent_path(), ignored)) {
    const std::filesystem::path file = without_gz(entry.path());
    const std::string name = file.filename().string();
    if (!name.ends_with(".state.rew") && !name.ends_with(".trans.rew")) continue;
    const std::string base = file.stem().stem().string();
    if (base.starts_with(stem) && !existing_file(file.parent_path() / (base + ".tra")))
      names.insert(base.substr(stem.size()));
  }
  return {names.begin(), names.end()};
}

template <ModelFile (*kParse)(std::string_view, const ReadOptions&)>
LoadedProblem read_one_file(std::string_view text, const std::filesystem::path& path,
                            const ProblemOptions& options) {
  return choose_problem(kParse(text, read_options(text, path, options, kParse)), options);
}

LoadedProblem read_cmdp_parts(const TextParts& parts, const std::filesystem::path& path,
                              const ProblemOptions& options) {
  return choose_problem(parse_cmdp_parts(parts, read_options({}, path, options, {})), options);
}

LoadedProblem read_explicit_files(std::string_view text, const std::filesystem::path& path,
                                  const ProblemOptions& options) {
  const auto kept = std::make_shared<SiblingTexts>();
  const SiblingReader from_disk = [&](const std::string& suffix) {
    std::optional<std::string> sibling = read_sibling(path, suffix);
    if (sibling && is_kept(text.size())) kept->emplace(suffix, *sibling);
    return sibling;
  };
  const SiblingReader from_memory = [kept](const std::string& suffix) {
    return kept->contains(suffix) ? std::optional(kept->at(suffix)) : std::nullopt;
  };
  const std::vector<std::string> named = named_rewards_beside(path);
  const auto parse_again = [=](std::string_view same_text, const ReadOptions& exact) {
    return parse_explicit_files(same_text, from_memory, exact, named);
  };
  return choose_problem(
      parse_explicit_files(text, from_disk, read_options(text, path, options, parse_again), named),
      options);
}

/// The format that has the reader or the writer for the path's extension.
template <class Function>
const FileFormat& format_for(const std::filesystem::path& path, const Registry<FileFormat>& formats,
                             Function FileFormat::*function) {
  const std::string extension = lower_case(path.extension().string());
  const FileFormat* found = nullptr;
  std::vector<std::string> known;
  for (const auto& entry : formats.entries()) {
    const FileFormat& format = entry.value;
    if (!(format.*function)) continue;
    if (std::ranges::count(format.extensions, extension) > 0) found = &format;
    known.insert(known.end(), format.extensions.begin(), format.extensions.end());
  }
  if (found != nullptr) return *found;
  throw InputError(path.string() + ": the extension does not tell the format; use " + join(known));
}

}  // namespace

Registry<FileFormat> builtin_formats() {
  Registry<FileFormat> formats("format");
  formats.add({"cmdp",
               "our own JSON, cmdp/1",
               {},
               {{".json"}, read_one_file<parse_cmdp_file>, write_cmdp, read_cmdp_parts}});
  formats.add({"csv",
               "a row for each transition",
               {},
               {{".csv"}, read_one_file<parse_csv_file>, write_csv}});
  formats.add({"delimited",
               "the same under other names",
               {},
               {{".tsv", ".txt"}, read_one_file<parse_csv_file>}});
  formats.add({"explicit",
               "the explicit files of PRISM and Storm, with their siblings",
               {},
               {{".tra"}, read_explicit_files, write_explicit_files}});
  formats.add({"prism",
               "the PRISM language",
               {},
               {{".prism", ".pm", ".nm", ".sm"}, read_one_file<parse_prism_language>}});
  formats.add({"drn", "Storm's DRN", {}, {{".drn"}, read_one_file<parse_drn_file>, write_drn}});
  return formats;
}

Problem parse_cmdp(std::string_view text) { return parse_cmdp(text, text); }

Problem parse_cmdp(std::string_view doubles, std::string_view exact) {
  const Arithmetic again(
      [kept = std::make_shared<const std::string>(exact)](const Arithmetic& own) {
        parse_cmdp_file(*kept, {{}, "model", own});
      });
  return choose_problem(parse_cmdp_file(doubles, {{}, "model", again}), {}).problem;
}

LoadedProblem read_problem(const std::filesystem::path& path, const ProblemOptions& options,
                           const Registry<FileFormat>& formats) {
  const std::filesystem::path named = without_gz(path);
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored) &&
      !is_kept(std::filesystem::file_size(path))) {
    const TextParts parts = file_parts(path);
    if (const auto& read = format_for(named, formats, &FileFormat::read).read_parts)
      return naming_place(path.string(), [&] { return read(parts, named, options); });
  }
  const std::string text = read_text_file(path);
  const auto& read = format_for(named, formats, &FileFormat::read).read;
  return naming_place(path.string(), [&] { return read(text, named, options); });
}

WrittenProblem write_problem(const Problem& problem, const std::filesystem::path& path,
                             const Registry<FileFormat>& formats) {
  WrittenProblem written = format_for(path, formats, &FileFormat::write).write(problem, path);
  if (const std::optional<double> pace = problem.model->steps_per_time()) {
    written.warnings.push_back(
        fmt::format("the rates are written as a chain of {} steps in a unit of time, which has the "
                    "same averages",
                    *pace));
  }
  return written;
}

}  // namespace unichain
