#include <cmath>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "support/expect.hpp"
#include "support/formulas.hpp"
#include "support/paths.hpp"
#include "unichain/formats/formats.hpp"
#include "unichain/language/functions.hpp"
#include "unichain/model/rational.hpp"
#include "unichain/support/csv.hpp"
#include "unichain/support/json.hpp"

namespace unichain::testing {
namespace {

/// One state, in which q is 4. The file's own reward is `written`, and `typed` replaces it.
Problem with_reward(std::string_view written, const std::optional<std::string>& typed = {}) {
  const ScratchFolder folder;
  const std::string text = fmt::format(
      "const two = 2; module m q : [4..4]; [] true -> true; endmodule\n"
      "rewards true : {}; endrewards",
      written);
  return read_problem(folder.write("m.nm", text), {.reward = typed}).problem;
}

std::string exact_reward(const Problem& problem) {
  return rational_problem(problem).signals.at(0).at(0).str();
}

struct RoundedRules {
  static double numeral(const std::string& text) { return std::stod(text); }
  static double primitive(const Function& function, const std::vector<double>& values) {
    if (function.primitive == Primitive::choose) return values[values[0] != 0 ? 1 : 2];
    return function.in_doubles(values.front(), values.back());
  }
};

std::string rows_of(std::string_view csv) {
  std::string rows;
  parse_csv(csv, ',', [&](std::span<const std::string> fields, std::size_t line) {
    rows += fmt::format("{}[{}]", line, join(fields, "|"));
  });
  return rows;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(expressions)

BOOST_AUTO_TEST_CASE(settings_signals_and_files_give_each_function_its_value) {
  for (const auto& [text, fraction] : kWorkedFormulas) {
    BOOST_TEST_INFO_SCOPE(text);
    const double value = parse_ratio(fraction).value();
    BOOST_CHECK_CLOSE_FRACTION(evaluate_formula(text, {{"q", 4}}), value, 1e-15);
    for (const Problem& problem : {with_reward(text), with_reward("0", std::string(text))}) {
      BOOST_CHECK_CLOSE_FRACTION(problem.objective.values.at(0), value, 1e-15);
      BOOST_TEST(exact_reward(problem) == fraction);
    }
  }
}

BOOST_AUTO_TEST_CASE(each_definition_agrees_with_its_function_in_doubles) {
  for (const Function& function : all_functions()) {
    if (function.primitive != Primitive::none) continue;
    for (const double x : {-2.5, -1.0, 0.0, 0.5, 1.0, 8.0}) {
      for (const double y : {-2.5, 0.0, 1.0, 3.0}) {
        const double direct = function.in_doubles(x, y);
        if (!std::isfinite(direct)) continue;
        BOOST_TEST_INFO_SCOPE(function.name << " of " << x << " and " << y);
        BOOST_CHECK_SMALL(value_by_primitives(function, std::vector{x, y}, RoundedRules()) - direct,
                          1e-15);
      }
    }
  }
}

// Most of these are whole numbers in doubles.
BOOST_AUTO_TEST_CASE(a_rounded_value_is_never_taken_for_a_fraction) {
  for (const std::string text : {"sqrt(two)", "sqrt(q / 2)", "exp(10 * q)", "sqrt(1e40 + q)",
                                 "two^60.5", "ln(q)", "log(2^60 + q, 2)", "(1 + 1e-30)^1000"}) {
    BOOST_TEST_INFO_SCOPE(text);
    for (const Problem& problem : {with_reward(text), with_reward("0", text)})
      expect_error([&] { exact_reward(problem); }, {"no exact answer"});
  }
  BOOST_TEST(with_reward("sqrt(two)").objective.values.at(0) == std::sqrt(2.0));
  BOOST_TEST(exact_reward(with_reward("q > 0 ? 1/3 : sqrt(two)")) == "1/3");
  BOOST_TEST(exact_reward(with_reward("1 - 0.9 - 0.1")) == "0");
}

BOOST_AUTO_TEST_CASE(a_jump_is_decided_as_in_fractions) {
  for (const auto& [text, value] : {std::pair{"(q + 1e-30 == 4 ? 1 : 0)", 0},
                                    {"floor(q - 1e-30)", 3},
                                    {"(sqrt(two) < q ? 1 : 0)", 1},
                                    {"floor(sqrt(q + 1))", 2},
                                    {"ceil((q - 1) * 0.1 * 10)", 3},
                                    {"floor(log(1000 * q / 4, 10))", 3},
                                    {"mod((q - 1) * 0.1, 0.3)", 0},
                                    {"mod(q^40 + 1, 2)", 1},
                                    {"(q != 4 => 1 / (q - 4) > 0) ? 1 : 0", 1},
                                    {"two = 2 ? 5 : 1 / (two - 2)", 5}}) {
    BOOST_TEST_INFO_SCOPE(text);
    for (const Problem& problem : {with_reward(text), with_reward("0", text)}) {
      BOOST_TEST(problem.objective.values.at(0) == value);
      BOOST_TEST(exact_reward(problem) == std::to_string(value));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_value_that_is_undefined_or_undecided_is_an_error) {
  for (const auto& fault : {std::pair{"min(1 / (q - 4), 1/3)", "1 / 0 is undefined"},
                            {"min(sqrt(-q), 1)", "sqrt(-4) is undefined"},
                            {"log(q, q / 4)", "log(4, 1) is undefined"},
                            {"log(q, q - 4)", "log(4, 0) is undefined"},
                            {"1 / exp(1000 * q)", "too large"},
                            {"1 / (0.1 * q + 0.2 - 0.6)", "is undefined"},
                            {"floor(sqrt(two) * sqrt(q / 2))", "cannot be decided"}}) {
    expect_error([&] { with_reward(fault.first); }, {"line 2", "q=4", fault.second});
    expect_error([&] { with_reward("0", fault.first); }, {"q=4", fault.second});
  }
}

BOOST_AUTO_TEST_CASE(only_a_file_keeps_truths_apart_from_numbers) {
  for (const auto& [text, value] : {std::pair{"q * (q == 4)", 4},
                                    {"0 < q < 3", 0},
                                    {"0 < q <= 4 < 5", 1},
                                    {"(0 < q) < 3", 1}}) {
    BOOST_TEST_INFO_SCOPE(text);
    BOOST_TEST(evaluate_formula(text, {{"q", 4}}) == value);
    BOOST_TEST(with_reward("0", text).objective.values.at(0) == value);
    expect_error([own = text] { with_reward(own); }, {"line 2", "where a number is needed"});
  }
}

BOOST_AUTO_TEST_CASE(the_middle_of_a_chain_is_compiled_once) {
  std::string text = "1";
  for (int i = 0; i < 60; ++i) text = "0<(" + text + ")<2";
  BOOST_TEST(evaluate_formula(text, {}) == 1);
}

BOOST_AUTO_TEST_CASE(brackets_are_needed_where_tools_disagree) {
  BOOST_TEST(evaluate_formula("-2^2 + 2^3^2", {}) == 508);
  BOOST_TEST(with_reward("(-2)^2 + (2^3)^2 - 2^-1 + func(min, 0, 1)").objective.values.at(0) ==
             67.5);
  for (const std::string text : {"-2^2", "2^3^2", "2^-q^2", "(true => false => true) ? 1 : 0"})
    expect_error([&] { with_reward(text); }, {"in two ways"});
  expect_error([] { with_reward("0", "q = 4 = 1"); }, {"in two ways"});
}

BOOST_AUTO_TEST_CASE(a_wrong_expression_names_its_column_and_cause) {
  for (const auto& fault : {std::pair{"1 + sine(q)", "column 5: unknown function \"sine\"; choose"},
                            {"sqrt(q, 2)", "column 1: sqrt takes one argument"},
                            {"log(q)", "write ln(x), log2(x) or log(x, base)"},
                            {"q => 3", "a comparison is written >="},
                            {"(q @ q)", "column 4: @ needs the arrays of a claim"},
                            {"q > 1 ? 2", "column 10: it ends too early: expected \":\""},
                            {"2 * p", "column 5: unknown name \"p\""}}) {
    expect_error([&] { evaluate_formula(fault.first, {{"q", 4}}); }, {fault.second});
    expect_error([&] { with_reward("0", fault.first); }, {fault.second});
  }
  for (const std::string_view opener : {"(", "-", "!", "abs(", "true => ", "true ? 1 : "}) {
    std::string text;
    for (int i = 0; i < 400; ++i) text += opener;
    expect_error([&] { with_reward(text); }, {"nests more than 300 deep"});
  }
}

BOOST_AUTO_TEST_CASE(a_csv_text_splits_by_rfc_4180) {
  BOOST_TEST(rows_of("a, b ,\r\n\n \r\" x,\"\"y\"\"\r\nz\" ,2") == "1[a|b|]5[ x,\"y\"\r\nz|2]");
  for (const std::string broken : {"a\"b", "\"a\"b", "\"a\nb"})
    expect_error([&] { rows_of("ok\n\n" + broken); }, {"line 3: a quotation mark"});
}

BOOST_AUTO_TEST_CASE(json_words_and_strings_are_those_of_the_library) {
  for (const std::string text :
       {R"(["é\u00e9\ud83d\ude00\\", "\"", {}, [], true, null, -0, -7, 1E+2])",
        "18446744073709551615",
        "-0.0",
        "1e-400",
        "1e400",
        "01",
        "1.",
        "1e",
        "-",
        "+1",
        "[1,]",
        "{\"a\" 1}",
        "{a: 1}",
        "tru",
        "[] []",
        "",
        "\"a",
        "\"a\tb\"",
        R"("\x")",
        R"("\ud83d")",
        "\"\xff\""}) {
    BOOST_TEST_INFO_SCOPE(text);
    if (Json::accept(text)) {
      BOOST_TEST(parse_json(text).dump() == Json::parse(text).dump());
    } else {
      expect_error([&] { parse_json(text); }, {"line 1, column", "invalid JSON"});
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
