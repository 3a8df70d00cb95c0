#include "unichain/language/prism.hpp"

#include <algorithm>
#include <initializer_list>
#include <string>
#include <utility>

#include "parser.hpp"

namespace unichain {
namespace {

class PrismParser : Parser {
 public:
  explicit PrismParser(std::string_view text) : Parser(text, Dialect::prism) {}

  std::vector<Expression> statements() {
    std::vector<Expression> all;
    while (next().kind != Token::Kind::end) all.push_back(statement());
    return all;
  }

 private:
  bool is_at(std::initializer_list<std::string_view> words) const {
    return std::ranges::count(words, next().text) > 0;
  }

  /// A node that the text does not spell.
  Expression implied(std::string text, Expression::Kind kind = Expression::Kind::name) const {
    return {kind, std::move(text), next().offset};
  }
  Expression node(std::string text) const {
    return implied(std::move(text), Expression::Kind::call);
  }

  void adopt_expression(Expression& parent, std::string_view closer) {
    adopt(parent, expression());
    expect(closer);
  }

  /// Rejects the next token, by name if it belongs to a kind of model that is not read.
  [[noreturn]] void refuse(std::string_view wanted) const {
    if (is_at({"invariant", "clock", "observables", "observable", "player", "pta", "pomdp", "popta",
               "smg", "csg", "tptg", "ma", "lts", "imdp", "idtmc", "ipomdp"})) {
      throw LanguageError(next().offset,
                          "\"" + std::string(next().text) +
                              "\" is not supported; a model must be a dtmc, an mdp, a ctmc or a "
                              "ctmdp, with no clocks, observations or players");
    }
    reject(wanted);
  }

  Expression statement() {
    if (is_at({"dtmc", "probabilistic", "mdp", "nondeterministic", "ctmc", "stochastic", "ctmdp"}))
      return named("type");
    if (accept("const") || is_at({"double", "rate", "prob"})) return constant();
    if (accept("formula")) return definition("formula", Token::Kind::word);
    if (accept("label")) return definition("label", Token::Kind::quoted);
    if (accept("global")) return variable();
    if (accept("module")) return module_block();
    if (accept("rewards")) return rewards();
    if (accept("system")) {
      Expression block = node("system");
      adopt(block, system(0));
      expect("endsystem");
      return block;
    }
    if (!accept("init"))
      refuse("a model type, const, formula, label, global, module, rewards, system or init");
    Expression start = node("init");
    adopt_expression(start, "endinit");
    return start;
  }

  Expression named(std::string keyword, Token::Kind kind = Token::Kind::word) {
    Expression read = node(std::move(keyword));
    adopt(read, name(kind));
    return read;
  }

  Expression definition(std::string keyword, Token::Kind kind) {
    Expression read = named(std::move(keyword), kind);
    expect("=");
    adopt_expression(read, ";");
    return read;
  }

  Expression constant() {
    Expression read = node("const");
    const bool is_real = is_at({"double", "rate", "prob"});
    adopt(read, implied(is_real ? "double" : next().text == "bool" ? "bool" : "int"));
    if (is_real || is_at({"bool", "int"})) take();
    adopt(read, name());
    if (accept("=")) adopt(read, expression());
    expect(";");
    return read;
  }

  Expression variable() {
    Expression read = named("variable");
    expect(":");
    if (accept("[")) {
      Expression range = node("range");
      adopt_expression(range, "..");
      adopt_expression(range, "]");
      adopt(read, std::move(range));
    } else {
      if (!is_at({"bool", "int"})) refuse("a range, int or bool");
      adopt(read, name());
    }
    if (accept("init")) adopt(read, expression());
    expect(";");
    return read;
  }

  Expression module_block() {
    if (++modules_ > kMaxPrismModules)
      throw LanguageError(next().offset,
                          "the modules are over the limit of " + std::to_string(kMaxPrismModules));
    Expression read = named("module");
    if (accept("=")) {
      adopt(read, renaming());
    } else {
      while (is_at({"[", "<"}) || (next().kind == Token::Kind::word && after(next()).text == ":"))
        adopt(read, is_at({"[", "<"}) ? command() : variable());
    }
    if (!accept("endmodule")) refuse("a variable, a command or endmodule");
    return read;
  }

  Expression renaming() {
    Expression read = named("rename");
    expect("[");
    do {
      adopt(read, name());
      expect("=");
      adopt(read, name());
    } while (accept(","));
    expect("]");
    return read;
  }

  void adopt_names(Expression& parent, std::string_view closer) {
    do adopt(parent, name());
    while (accept(","));
    expect(closer);
  }

  /// A module or a system in brackets, with the actions that are then hidden or renamed.
  Expression system_part(std::size_t depth) {
    if (depth > kMaxNesting) throw LanguageError(next().offset, "the system nests too deep");
    const bool is_bracketed = accept("(");
    Expression part = is_bracketed ? system(depth + 1) : name();
    if (is_bracketed) expect(")");
    while (is_at({"/", "{"})) {
      Expression changed = node(accept("/") ? "hide" : "rename");
      adopt(changed, std::move(part));
      expect("{");
      do {
        adopt(changed, name());
        if (changed.text == "hide") continue;
        expect("<");
        expect("-");
        adopt(changed, name());
      } while (accept(","));
      expect("}");
      part = std::move(changed);
    }
    return part;
  }

  Expression system(std::size_t depth) {
    Expression left = system_part(depth);
    for (std::string previous; accept("|");) {
      const std::string sign = accept("[") ? "|[" : (expect("|"), accept("|")) ? "|||" : "||";
      Expression both = node(sign == "||" ? "common" : "shared");
      if (!previous.empty() && (previous != sign || sign == "|["))
        throw LanguageError(both.offset, "brackets must say which modules are joined first");
      previous = sign;
      Expression actions;
      if (sign == "|[") {
        adopt_names(actions, "]");
        expect("|");
      }
      adopt(both, std::move(left));
      adopt(both, system_part(depth));
      for (Expression& action : actions.operands) adopt(both, std::move(action));
      left = std::move(both);
    }
    return left;
  }

  /// It starts with an action in brackets.
  Expression labelled(std::string keyword) {
    Expression read = node(std::move(keyword));
    const std::string_view closer = take().text == "[" ? "]" : ">";
    adopt(read, next().kind == Token::Kind::word ? name() : implied(""));
    expect(closer);
    return read;
  }

  Expression command() {
    Expression read = labelled(next().text == "[" ? "command" : "timed");
    adopt_expression(read, "->");
    do adopt(read, update());
    while (accept("+"));
    expect(";");
    return read;
  }

  Expression update() {
    if (next().text == "[") throw LanguageError(next().offset, "interval models are not supported");
    Expression read = node("update");
    const Token second = after(next());
    const bool is_certain = (next().text == "(" && after(second).text == "'") ||
                            (next().text == "true" && second.text == ";");
    if (is_certain) {
      adopt(read, implied("1", Expression::Kind::number));
    } else {
      adopt_expression(read, ":");
    }
    if (accept("true")) return read;
    do {
      if (!accept("(")) reject("an update such as (x'=0)");
      adopt(read, name());
      expect("'");
      expect("=");
      adopt_expression(read, ")");
    } while (accept("&"));
    return read;
  }

  Expression rewards() {
    Expression read = node("rewards");
    adopt(read, next().kind == Token::Kind::quoted ? name(Token::Kind::quoted) : implied(""));
    while (!accept("endrewards")) {
      Expression item = next().text == "[" ? labelled("action") : node("state");
      adopt_expression(item, ":");
      adopt_expression(item, ";");
      adopt(read, std::move(item));
    }
    return read;
  }

  std::size_t modules_ = 0;
};

}  // namespace

std::vector<Expression> parse_prism_file(std::string_view text) {
  return PrismParser(text).statements();
}

}  // namespace unichain
