#pragma once

#include <string>
#include <string_view>

#include "certificate.hpp"

namespace unichain::coq {

/// The parts of a file that depend on the evidence.
struct File {
  /// What it shows, in one line.
  std::string summary;
  /// How to read it, and what it leaves to words.
  std::string reading;
  std::string theorems;
};

File counterexample_file(const Program& original, const Refutation& refutation);
File proof_file(const Program& original, const Proof& proof);

/// Any text as a comment. Comments nest, and a quotation mark opens a string even inside one.
std::string comment(std::string_view text);
[[noreturn]] void refuse(std::string_view what);

}  // namespace unichain::coq
