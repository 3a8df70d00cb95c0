#pragma once

#include <string>
#include <string_view>

#include "unichain/claim_checker/statement.hpp"
#include "unichain/engine/search.hpp"
#include "unichain/exact/quantities.hpp"

namespace unichain {

std::string_view to_string(Structure structure);

/// A statement, with what its search needs.
struct Program : Statement {
  /// Its numbers are those of `ranges`, in doubles.
  SearchSpace space;
  std::string source;
};

/// Throws LanguageError.
Program compile_claim(std::string_view text);

}  // namespace unichain
