#pragma once

#include <cstddef>
#include <string_view>

namespace unichain {

/// Claims and settings' formulas are plain. The PRISM language has other comments, names in quotes,
/// and its own binding of ^ and of equality.
enum class Dialect { plain, prism };

struct Token {
  enum class Kind { end, line_end, number, word, quoted, symbol };

  Kind kind = Kind::end;
  /// "≤" has become "<=".
  std::string_view text;
  /// Its bytes in the source.
  std::size_t offset = 0;
  std::size_t end = 0;
};

/// The first token from `offset` on. Any character that starts no other token is a symbol.
Token token_at(std::string_view source, std::size_t offset, Dialect dialect);

/// Of UTF-8.
inline bool continues_a_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80;
}

}  // namespace unichain
