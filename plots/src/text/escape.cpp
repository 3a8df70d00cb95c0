#include "text/escape.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>

#include "unichain/plots/report.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

/// Replaces each character for which `escape` gives text.
template <class Escape>
std::string escaped(std::string_view text, const Escape& escape) {
  std::string result;
  for (const char32_t c : code_points(text)) {
    const std::string replacement = escape(c);
    result += replacement.empty() ? utf8({&c, 1}) : replacement;
  }
  return result;
}

bool is_among(char32_t c, std::u32string_view set) {
  return set.find(c) != std::u32string_view::npos;
}

std::string latex_stand_in(char32_t c) {
  static const std::vector<std::string> kGreek = split(
      "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi circ pi rho "
      "varsigma sigma tau upsilon varphi chi psi omega",
      ' ');
  static const std::map<char32_t, std::string> kSymbols{
      {U'≤', "le"},    {U'≥', "ge"},    {U'√', "surd"}, {U'Δ', "Delta"}, {U'Θ', "Theta"},
      {U'Σ', "Sigma"}, {U'Ω', "Omega"}, {U'‖', "Vert"}, {U'∇', "nabla"}, {U'∞', "infty"}};
  if (c >= U'α' && c <= U'ω') return "$\\" + kGreek[c - U'α'] + "$";
  if (kSymbols.contains(c)) return "$\\" + kSymbols.at(c) + "$";
  return fmt::format("[U+{:04X}]", static_cast<unsigned>(c));
}

}  // namespace

std::u32string code_points(std::string_view text) {
  return boost::locale::conv::utf_to_utf<char32_t>(printable(text));
}

std::string utf8(std::u32string_view text) {
  return boost::locale::conv::utf_to_utf<char>(std::u32string(text));
}

// gnuplot runs what stands in backticks before it reads the octal escapes. Version 5.4 takes a
// digit after such an escape for a part of it.
std::string gnuplot_string(std::string_view text) {
  if (text.find_first_of("\"'`@#") == std::string_view::npos) return "'" + printable(text) + "'";
  bool follows_escape = false;
  const auto octal = [&](char32_t c) {
    follows_escape = is_among(c, U"\"'`\\@$#") || (follows_escape && is_among(c, U"0123456789"));
    return follows_escape ? fmt::format("\\{:03o}", static_cast<unsigned>(c)) : "";
  };
  return '"' + escaped(text, octal) + '"';
}

std::string enhanced_text(std::string_view text) {
  return escaped(text, [](char32_t c) -> std::string {
    // The empty group keeps \U+0041 from being read as a character's number.
    if (c == U'\\') return "\\\\{}";
    return is_among(c, U"^_@&~{}") ? "\\" + utf8({&c, 1}) : "";
  });
}

std::string western_text(std::string_view text) {
  static const std::map<char32_t, std::string> kSpellings{
      {U'−', "–"}, {U'\u2009', " "}, {U'≤', "<="},  {U'≥', ">="},     {U'√', "sqrt "},
      {U'∗', "*"}, {U'‖', "||"},     {U'ε', "eps"}, {U'f', "f\u200c"}};
  return escaped(text, [](char32_t c) -> std::string {
    if (kSpellings.contains(c)) return kSpellings.at(c);
    const std::string name = latex_stand_in(c);
    return name.starts_with('$') ? name.substr(2, name.size() - 3) : "";
  });
}

std::string html_text(std::string_view text) {
  return escaped(text, [](char32_t c) {
    return is_among(c, U"&<>\"'") ? fmt::format("&#{};", static_cast<unsigned>(c)) : "";
  });
}

std::string markdown_text(std::string_view text) {
  return escaped(text, [](char32_t c) -> std::string {
    if (c == U'<') return "&lt;";
    return is_among(c, U"\\`*_[]|$&~#") ? "\\" + utf8({&c, 1}) : "";
  });
}

std::string latex_text(std::string_view text) {
  static const std::map<char32_t, std::string> kCommands{{U'\\', "\\textbackslash{}"},
                                                         {U'~', "\\textasciitilde{}"},
                                                         {U'^', "\\textasciicircum{}"},
                                                         {U'<', "\\textless{}"},
                                                         {U'>', "\\textgreater{}"},
                                                         {U'|', "\\textbar{}"},
                                                         {U'"', "\\texttt{\\char34}"},
                                                         {U'`', "\\textasciigrave{}"},
                                                         {U'\'', "\\textquotesingle{}"},
                                                         {U'[', "{[}"},
                                                         {U'*', "{*}"},
                                                         {U'±', "$\\pm$"},
                                                         {U'−', "$-$"}};
  char32_t last = 0;
  return escaped(text, [&](char32_t c) -> std::string {
    // Two hyphens would become a dash.
    if (std::exchange(last, c) == U'-' && c == U'-') return "{}-";
    if (kCommands.contains(c)) return kCommands.at(c);
    if (is_among(c, U"&%$#_{}")) return "\\" + utf8({&c, 1});
    if (c < 0x80) return "";
    const std::string guarded = "\\unichainchar{" + utf8({&c, 1}) + "}{" + latex_stand_in(c) + "}";
    // LaTeX's default encoding lacks these.
    return is_among(c, U"ĄąĘęĮįŲųǪǫĐđÐðÞþŊŋ«»‹›„‚") ? "{\\unichainextended" + guarded + "}"
                                                    : guarded;
  });
}

constexpr const char* kCharacterMacros =
    R"(\providecommand{\unichainchar}[2]{\ifdefined\Umathcode#1\else)"
    R"(\ifcsname u8:\detokenize{#1}\endcsname#1\else#2\fi\fi}%)"
    "\n"
    R"(\providecommand{\unichainextended}{\ifdefined\Umathcode\else\fontencoding{T1}\selectfont\fi}%)"
    "\n";

std::string latex_paragraph(std::string_view text) {
  return kCharacterMacros + latex_text(text) + '\n';
}

std::string latex_setup(const Venue& venue) {
  return kCharacterMacros +
         fmt::format(
             R"(\expandafter\def\csname S@{0:g}\endcsname{{\expandafter\gdef\csname tf@size\endcsname{{{0:g}}}%)"
             "\n"
             R"(\expandafter\gdef\csname sf@size\endcsname{{{1:g}}}\expandafter\gdef\csname ssf@size\endcsname{{{1:g}}}}}%)"
             "\n"
             R"(\fontsize{{{0:g}}}{{{2:g}}}\selectfont)",
             venue.font_size, venue.script_size, 1.2 * venue.font_size);
}

}  // namespace unichain
