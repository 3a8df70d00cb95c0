#include <algorithm>
#include <csignal>
#include <iostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "command.hpp"
#include "terminal.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/text.hpp"
#include "unichain/support/tree.hpp"
#include "unichain/support/version.hpp"

namespace unichain::cli {
namespace {

Record help_of(const std::vector<Command>& commands) {
  Record summaries;
  for (const Command& command : commands)
    summaries.push_back(shown("  " + command.name, command.summary));
  return {unnamed("Exact solvers and learners for average-reward constrained MDPs."),
          unnamed("Usage: unichain COMMAND [OPTIONS], or unichain --version"),
          shown("Commands:", summaries),
          unnamed("MODEL is a file, or a built-in name such as ring or garnet:states=1000,seed=3."),
          unnamed("`unichain COMMAND --help` gives options and examples.")};
}

Record help_of(const Command& command) {
  std::string usage = "Usage: unichain " + command.name;
  Record options;
  for (const Option& option : command.options) {
    const std::string words(trim(option.name + " " + option.placeholder));
    if (option.required || option.is_positional())
      usage += option.required ? " " + words : " [" + words + "]";
    options.push_back(
        shown("  " + words + (option.kind == Option::Kind::repeated ? " ..." : ""), option.help));
  }
  Record examples;
  for (const std::string& example : command.examples)
    examples.push_back(unnamed("  unichain " + std::string(trim(command.name + " " + example))));
  return {unnamed(command.summary), unnamed(usage + " [OPTIONS]"), shown("Options:", options),
          shown("Examples:", examples)};
}

Outcome outcome_for(std::span<const std::string> words, const Control& control) {
  const std::vector<Command> commands = all_commands();
  const auto asks_for_help = [](const std::string& word) {
    return word == "--help" || word == "-h";
  };
  if (words.empty())
    throw InputError("a command is needed\n" + std::string(trim(to_text(help_of(commands)))));
  if (asks_for_help(words[0])) return {to_text(help_of(commands))};
  if (words[0] == "--version") return {fmt::format("unichain {}\n", version())};
  std::vector<std::string> names;
  for (Command command : commands) {
    if (names.emplace_back(command.name) != words[0]) continue;
    command.options.push_back({"--json", "", "print one JSON object", Option::Kind::flag});
    if (std::ranges::any_of(words, asks_for_help)) return {to_text(help_of(command))};
    return command.run(Arguments(command.options, words.subspan(1)), control);
  }
  throw InputError(unknown_name_message("command", words[0], names));
}

int run(const std::vector<std::string>& words) {
  // A write past the file size limit then fails with a message, and does not kill the program.
  std::signal(SIGXFSZ, SIG_IGN);
  Terminal terminal;
  const auto fail = [&](std::string_view cause, ExitStatus status) {
    terminal.print_line("error: " + std::string(cause));
    return status;
  };
  try {
    const Outcome outcome = outcome_for(words, terminal.control());
    terminal.clear_progress();
    std::cout << outcome.output;
    for (const std::string& failure : outcome.failures) fail(failure, kFailed);
    if (!std::cout.flush()) return fail("cannot write to standard output", kFailed);
    return outcome.failures.empty() ? outcome.status : kFailed;
  } catch (const InputError& error) {
    return fail(error.what(), kBadInput);
  } catch (const InfeasibleError& error) {
    return fail(error.what(), kInfeasible);
  } catch (const Cancelled& error) {
    return fail(error.what(), kInterrupted);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", kFailed);
  } catch (const std::exception& error) {
    return fail(error.what(), kFailed);
  }
}

}  // namespace
}  // namespace unichain::cli

int main(int argc, char** argv) {
  try {
    return unichain::cli::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return unichain::cli::kFailed;
  }
}
