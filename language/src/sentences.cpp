#include <string_view>
#include <vector>

#include "parser.hpp"

namespace unichain {
namespace {

class SentenceParser : Parser {
 public:
  explicit SentenceParser(std::string_view text) : Parser(text, Dialect::plain, true) {}

  std::vector<Sentence> sentences() {
    std::vector<Sentence> all;
    while (next().kind != Token::Kind::end) {
      if (!is_at_separator()) all.push_back(sentence());
      if (!is_at_separator()) reject(kWantedEnd);
      take();
    }
    return all;
  }

 private:
  bool is_at_separator() const {
    return next().text == ";" || next().kind == Token::Kind::line_end ||
           next().kind == Token::Kind::end;
  }

  Sentence sentence() {
    if (accept("for")) return range();
    if (next().text == "source") return {Sentence::Kind::source, {rest_of_line()}};
    Sentence read;
    if (accept("let")) {
      read = {Sentence::Kind::definition, {declared()}};
      expect("=");
      skip_line_ends();
    } else if (accept("assume")) {
      read.kind = Sentence::Kind::assumption;
    }
    do read.expressions.push_back(expression());
    while (read.kind == Sentence::Kind::assumption && accept(","));
    return read;
  }

  Expression declared() {
    Expression word = name();
    if (accept("[")) {
      adopt(word, name());
      expect("]");
    }
    return word;
  }

  Sentence range() {
    Sentence read{Sentence::Kind::range};
    do read.names.push_back(declared());
    while (accept(","));
    expect("in");
    read.excludes_low = accept("(");
    read.is_whole = !read.excludes_low && !accept("[");
    read.expressions.push_back(expression());
    if (!accept(read.is_whole ? ".." : ","))
      reject(read.is_whole ? "a range such as (0, 1) or 1..20" : "\",\"");
    read.expressions.push_back(expression());
    if (read.is_whole) return read;
    read.excludes_high = accept(")");
    if (!read.excludes_high && !accept("]")) reject("\")\" or \"]\"");
    return read;
  }
};

}  // namespace

std::vector<Sentence> parse_sentences(std::string_view text) {
  return SentenceParser(text).sentences();
}

}  // namespace unichain
