#include "unichain/language/functions.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

namespace unichain {
namespace {

using enum Function::Type;
using enum Function::Rounding;
using enum Primitive;

constexpr double flag(bool is_true) { return is_true ? 1 : 0; }

// clang-format off
constexpr auto kFunctions = std::to_array<Function>({
    {"+", 2, arithmetic, [](double x, double y) { return x + y; }, add},
    {"-", 2, arithmetic, [](double x, double y) { return x - y; }, none, "x + -y"},
    {"-", 1, arithmetic, [](double x, double) { return 0 - x; }, negate},
    {"*", 2, arithmetic, [](double x, double y) { return x * y; }, multiply},
    {"/", 2, arithmetic, [](double x, double y) { return x / y; }, divide, {}, algebraic},
    {"^", 2, arithmetic, [](double x, double y) { return std::pow(x, y); }, power, {}, algebraic},
    {"<", 2, order, [](double x, double y) { return flag(x < y); }, is_less},
    {">", 2, order, [](double x, double y) { return flag(x > y); }, none, "y < x"},
    {"<=", 2, order, [](double x, double y) { return flag(x <= y); }, none, "1 - (y < x)"},
    {">=", 2, order, [](double x, double y) { return flag(x >= y); }, none, "1 - (x < y)"},
    {"==", 2, equality, [](double x, double y) { return flag(x == y); }, is_equal},
    {"!=", 2, equality, [](double x, double y) { return flag(x != y); }, none, "1 - (x == y)"},
    {"!", 1, logic, [](double x, double) { return flag(x == 0); }, none, "x == 0"},
    {"&", 2, logic, [](double x, double y) { return flag(x != 0 && y != 0); },
     none, "x ? y != 0 : 0"},
    {"|", 2, logic, [](double x, double y) { return flag(x != 0 || y != 0); },
     none, "x ? 1 : y != 0"},
    {"=>", 2, logic, [](double x, double y) { return flag(x == 0 || y != 0); }, none, "!x | y"},
    {"<=>", 2, logic, [](double x, double y) { return flag((x == 0) == (y == 0)); },
     none, "(!x) == (!y)"},
    {"?", 3, choice, nullptr, choose},
    // An argument with no value leaves the extreme with none.
    {"min", Function::kAnyCount, arithmetic,
     [](double x, double y) { return x < y || std::isnan(x) ? x : y; }, none, "-max(-x, -y)"},
    {"max", Function::kAnyCount, arithmetic,
     [](double x, double y) { return x < y || std::isnan(y) ? y : x; }, larger},
    {"abs", 1, arithmetic, [](double x, double) { return std::abs(x); }, absolute},
    {"floor", 1, arithmetic, [](double x, double) { return std::floor(x); }, round_down, {}, steps},
    {"ceil", 1, arithmetic, [](double x, double) { return std::ceil(x); },
     none, "-floor(-x)", steps},
    {"round", 1, arithmetic, [](double x, double) { return std::floor(x + 0.5); },
     none, "floor(x + 0.5)", steps},
    {"mod", 2, arithmetic, [](double x, double y) { return x - y * std::floor(x / y); },
     none, "x - y * floor(x / y)", algebraic},
    {"pow", 2, arithmetic, [](double x, double y) { return std::pow(x, y); }, power, {}, algebraic},
    {"sqrt", 1, arithmetic, [](double x, double) { return std::sqrt(x); },
     square_root, {}, algebraic},
    {"exp", 1, arithmetic, [](double x, double) { return std::exp(x); },
     exponential, {}, transcendental},
    {"ln", 1, arithmetic, [](double x, double) { return std::log(x); },
     logarithm, {}, transcendental},
    {"log2", 1, arithmetic, [](double x, double) { return std::log2(x); },
     none, "log(x, 2)", transcendental},
    {"log", 2, arithmetic,
     [](double x, double y) { return y > 0 && y != 1 ? std::log(x) / std::log(y) : NAN; },
     logarithm_to_base, {}, transcendental}});
// clang-format on

}  // namespace

std::span<const Function> all_functions() { return kFunctions; }

std::vector<std::string> function_names() {
  std::vector<std::string> names;
  for (const Function& function : kFunctions) {
    if (function.name[0] >= 'a' && function.name[0] <= 'z') names.emplace_back(function.name);
  }
  return names;
}

const Function& function_of(const Expression& use) {
  const auto fail = [&](const std::string& cause) { return LanguageError(use.offset, cause); };
  if (use.text == "=>" && use.operands[1].kind == Expression::Kind::number)
    throw fail("=> is an implication; a comparison is written >=");
  const Function* named = nullptr;
  for (const Function& function : kFunctions) {
    if (function.name != use.text) continue;
    named = &function;
    if (function.arguments == Function::kAnyCount || function.arguments == use.operands.size())
      return function;
  }
  if (named != nullptr) {
    throw fail(fmt::format("{} takes {}{}", use.text,
                           named->arguments == 1 ? "one argument" : "two arguments",
                           use.text == "log" ? "; write ln(x), log2(x) or log(x, base)" : ""));
  }
  if (use.kind != Expression::Kind::call) throw fail(use.text + " needs the arrays of a claim");
  std::string known;
  for (const std::string& name : function_names()) known += (known.empty() ? "" : ", ") + name;
  throw fail(fmt::format("unknown function \"{:.80}\"; choose from {}", use.text, known));
}

const Expression& definition_of(const Function& function) {
  static const auto definitions = [] {
    std::array<Expression, kFunctions.size()> parsed;
    std::ranges::transform(kFunctions, parsed.begin(), [](const Function& one) {
      return one.primitive == none ? parse_expression(one.definition) : Expression();
    });
    return parsed;
  }();
  return definitions.at(&function - kFunctions.data());
}

}  // namespace unichain
