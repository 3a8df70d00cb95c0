#include "tokens.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace unichain {
namespace {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr std::array<std::string_view, 8> kLongSymbols{
    "<=>", "<=", ">=", "==", "!=", "=>", "->", ".."};
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kTypesetSymbols{
    {{"≤", "<="}, {"≥", ">="}, {"−", "-"}}};

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool is_letter(char byte) { return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z'); }
bool continues_a_word(char byte) { return is_letter(byte) || is_digit(byte) || byte == '_'; }

std::size_t end_of_run(std::string_view text, std::size_t from, bool (*belongs)(char)) {
  while (from < text.size() && belongs(text[from])) ++from;
  return from;
}

std::string_view without_blanks(std::string_view text, Dialect dialect) {
  while (!text.empty()) {
    if (text[0] == ' ' || text[0] == '\t' || text[0] == '\v' || text[0] == '\f') {
      text.remove_prefix(1);
    } else if (text.starts_with(kNoBreakSpace)) {
      text.remove_prefix(kNoBreakSpace.size());
    } else if (text.starts_with(dialect == Dialect::prism ? "//" : "#")) {
      text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
    } else {
      break;
    }
  }
  return text;
}

/// 0 unless the text starts with a number. The dots of 1..20 are no decimal point.
std::size_t numeral_length(std::string_view text) {
  std::size_t end = end_of_run(text, 0, is_digit);
  if (text.substr(end).starts_with('.') && !text.substr(end).starts_with(".."))
    end = end_of_run(text, end + 1, is_digit);
  if (end == 0 || text.substr(0, end) == ".") return 0;
  if (end + 1 >= text.size() || (text[end] != 'e' && text[end] != 'E')) return end;
  const std::size_t exponent = end + (text[end + 1] == '+' || text[end + 1] == '-' ? 2 : 1);
  const std::size_t last = end_of_run(text, exponent, is_digit);
  return last > exponent ? last : end;
}

}  // namespace

Token token_at(std::string_view source, std::size_t offset, Dialect dialect) {
  const std::string_view rest = without_blanks(source.substr(offset), dialect);
  offset = source.size() - rest.size();
  const auto token = [&](Token::Kind kind, std::size_t length) {
    return Token{kind, rest.substr(0, length), offset, offset + length};
  };
  if (rest.empty()) return token(Token::Kind::end, 0);
  if (rest[0] == '\n' || rest[0] == '\r') return token(Token::Kind::line_end, 1);
  if (const std::size_t length = numeral_length(rest)) return token(Token::Kind::number, length);
  if (is_letter(rest[0]) || (rest[0] == '_' && dialect == Dialect::prism))
    return token(Token::Kind::word, end_of_run(rest, 1, continues_a_word));
  if (rest[0] == '"' && dialect == Dialect::prism) {
    const std::size_t last = std::min(rest.find_first_of("\"\n", 1), rest.size());
    return token(Token::Kind::quoted, rest.substr(last).starts_with('"') ? last + 1 : last);
  }
  for (const std::string_view symbol : kLongSymbols) {
    if (rest.starts_with(symbol)) return token(Token::Kind::symbol, symbol.size());
  }
  for (const auto& [typeset, ascii] : kTypesetSymbols) {
    if (rest.starts_with(typeset))
      return {Token::Kind::symbol, ascii, offset, offset + typeset.size()};
  }
  return token(Token::Kind::symbol, end_of_run(rest, 1, continues_a_character));
}

}  // namespace unichain
