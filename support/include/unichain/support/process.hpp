#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace unichain {

struct ProgramResult {
  /// The exit status, or 128 plus the signal that ended it.
  int status = 0;
  std::string out;
  std::string err;

  /// POSIX keeps these two statuses for a program that cannot be run, or is not found.
  bool has_started() const { return status != 126 && status != 127; }
};

/// Runs a program found on PATH. No word of the command is expanded.
ProgramResult run_program(std::vector<std::string> command,
                          const std::filesystem::path& folder = ".");

}  // namespace unichain
