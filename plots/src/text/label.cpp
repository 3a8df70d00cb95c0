#include "text/label.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <span>

#include <fmt/format.h>

#include "text/escape.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

/// gnuplot sets scripts at 0.8 of the type. This factor brings them to 7 points at 8.
constexpr double kScriptFactor = 1.1;

double character_width(char32_t c) {
  const auto among = [c](std::u32string_view set) { return set.find(c) != std::u32string::npos; };
  if (c >= U'\u0300' && c < U'\u0370') return 0;
  if (among(U" \u2009iljI.,:;'|/")) return 0.32;
  if (among(U"ftr()[]-!")) return 0.4;
  if (among(U"mMW%@…") || c >= U'\u2e80') return 1;
  if (among(U"w=<>+−×±≤≥#&^~")) return 0.84;
  return c >= U'A' && c <= U'Z' ? 0.73 : 0.63;
}

Label joined(std::span<const Label> parts) {
  return std::accumulate(parts.begin(), parts.end(), Label());
}

/// How many of the first atoms fit the room.
template <class Iterator>
std::ptrdiff_t fitting(Iterator first, Iterator last, double room) {
  return std::find_if(first, last,
                      [&](const Label& atom) { return (room -= atom.width()) < -1e-9; }) -
         first;
}

}  // namespace

Label::Label(const std::string& text) {
  if (!text.empty()) pieces_.push_back({"", {{code_points(text)}}});
}

Label Label::of_latex(const std::string& source) {
  Label label;
  if (!source.empty()) label.pieces_.push_back({printable(source), runs_of_latex(source)});
  return label;
}

Label operator+(Label left, const Label& right) {
  for (const Label::Piece& piece : right.pieces_) {
    if (piece.source.empty() && !left.empty() && left.pieces_.back().source.empty()) {
      left.pieces_.back().runs[0].text += piece.runs[0].text;
    } else {
      left.pieces_.push_back(piece);
    }
  }
  return left;
}

std::vector<Run> Label::runs() const {
  std::vector<Run> all;
  for (const Piece& piece : pieces_) all.insert(all.end(), piece.runs.begin(), piece.runs.end());
  return all;
}

std::string Label::plain() const {
  constexpr std::u32string_view kRaisable = U"0123456789−*";
  constexpr std::u32string_view kRaised = U"⁰¹²³⁴⁵⁶⁷⁸⁹⁻*";
  std::u32string text;
  Run::Level before = Run::Level::base;
  for (const Run& run : runs()) {
    const Run::Level level = run.style.level;
    if (level == Run::Level::above && run.text.find_first_not_of(kRaisable) == std::string::npos) {
      for (const char32_t c : run.text) text += kRaised[kRaisable.find(c)];
      continue;
    }
    if (level != Run::Level::base && level != before)
      text += level == Run::Level::above ? U'^' : U'_';
    text += run.text;
    before = level;
  }
  std::ranges::replace(text, U'\u2009', U' ');
  return utf8(text);
}

std::string Label::enhanced(const Venue& venue) const {
  const double factor = std::max(kScriptFactor, venue.script_size / venue.font_size / 0.8);
  std::string text;
  for (const auto& [characters, style] : runs()) {
    const std::string shown = enhanced_text(
        venue.forbids_identity_fonts ? western_text(utf8(characters)) : utf8(characters));
    const bool is_script = style.level != Run::Level::base;
    text += style == Run::Style()
                ? shown
                : fmt::format("{}{{/{}{}{} {}}}",
                              !is_script                         ? ""
                              : style.level == Run::Level::above ? "^"
                                                                 : "_",
                              style.is_italic ? ":Italic" : "", style.is_bold ? ":Bold" : "",
                              is_script ? fmt::format("*{:.3g}", factor) : "", shown);
  }
  return text;
}

std::string Label::latex() const {
  std::string text;
  for (const Piece& piece : pieces_)
    text += piece.source.empty() ? latex_text(utf8(piece.runs[0].text)) : "{" + piece.source + "}";
  return text;
}

std::string Label::html() const {
  std::string text;
  for (const auto& [characters, style] : runs()) {
    std::string shown = html_text(utf8(characters));
    for (const auto& [tag, applies] : {std::pair{"i", style.is_italic},
                                       {"b", style.is_bold},
                                       {"sup", style.level == Run::Level::above},
                                       {"sub", style.level == Run::Level::below}}) {
      if (applies) shown = fmt::format("<{0}>{1}</{0}>", tag, shown);
    }
    text += shown;
  }
  return text;
}

double Label::width() const {
  double ems = 0;
  for (const auto& [characters, style] : runs()) {
    const double size = style.level == Run::Level::base ? 1 : 0.8 * kScriptFactor;
    for (const char32_t c : characters)
      ems += character_width(c) * size * (style.is_bold ? 1.12 : 1);
  }
  return ems;
}

std::vector<Label> Label::atoms() const {
  std::vector<Label> atoms;
  for (const Piece& piece : pieces_) {
    if (!piece.source.empty()) {
      atoms.emplace_back().pieces_ = {piece};
      continue;
    }
    for (const char32_t c : piece.runs[0].text) atoms.emplace_back().pieces_ = {{"", {{{c}}}}};
  }
  return atoms;
}

Label Label::shortened(double room) const {
  const std::vector<Label> all = atoms();
  if (width() <= room + 1e-9 || all.size() == 1) return *this;
  const Label head = joined(std::span(all).first(fitting(all.begin(), all.end(), room / 2))) + "…";
  return head + joined(std::span(all).last(fitting(all.rbegin(), all.rend(), room - head.width())));
}

std::vector<Label> Label::lines(double room, std::size_t most) const {
  if (width() <= room + 1e-9) return empty() ? std::vector<Label>() : std::vector{*this};
  const std::vector<Label> all = atoms();
  const Label space(" ");
  std::vector<Label> lines;
  for (auto first = all.begin(); first != all.end();) {
    auto last = first + std::max<std::ptrdiff_t>(1, fitting(first, all.end(), room));
    if (last == all.end() || lines.size() + 1 == most) {
      lines.push_back(joined({first, all.end()}).shortened(room));
      break;
    }
    auto gap = last;
    while (gap != first && *gap != space) --gap;
    if (gap != first) last = gap;
    // A remark in brackets moves to the next line whole.
    const auto bracket = std::find(first + 1, last, Label("("));
    if (bracket != last && bracket[-1] == space && std::find(bracket, last, Label(")")) == last)
      last = bracket - 1;
    lines.push_back(joined({first, last}));
    first = last + (*last == space ? 1 : 0);
  }
  return lines;
}

Label typeset(const std::string& text) {
  static const std::map<std::string, std::string> kSymbols{
      {"T_max", R"(T_{\max})"},
      {"C_hit", R"(C_{\mathrm{hit}})"},
      {"C_tar", R"(C_{\mathrm{tar}})"},
      {"c_gamma", R"(c_\gamma)"},
      {"eps_app", R"(\varepsilon_{\mathrm{app}})"},
      {"eps_bias", R"(\varepsilon_{\mathrm{bias}})"},
      {"log₂", R"(\log_2)"},
      {"√T", R"(\sqrt{T})"},
      {"‖∇V‖", R"(\|\nabla V\|)"},
      {"C^1.5", "C^{1.5}"},
      {"λ*", R"(\lambda^*)"},
      {"ω", R"(\omega)"},
      {"η", R"(\eta)"},
      {"ξ", R"(\xi)"},
      {"×", R"(\times)"}};
  Label label;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end =
        std::max(at + 1, std::min(text.find_first_of(" /,;:()", at), text.size()));
    std::string word = text.substr(at, end - at);
    if (word.size() > 1 && word.back() == '.') word.pop_back();
    at += word.size();
    const bool is_letter = word.size() == 1 && word.find_first_of("BCHKNTt") == 0;
    label = label + (kSymbols.contains(word) ? Label::of_latex("$" + kSymbols.at(word) + "$")
                     : is_letter             ? Label::of_latex("$" + word + "$")
                                             : Label(word));
  }
  return label;
}

Label power_label(int exponent, const std::string& mantissa) {
  const std::string factor = mantissa == "1" ? "" : mantissa == "-1" ? "-" : mantissa + "{\\times}";
  return Label::of_latex(fmt::format("${}10^{{{}}}$", factor, exponent));
}

Label number_label(double value, int digits) {
  if (value == 0 || (std::abs(value) >= 1e-3 && std::abs(value) < 1e4) || !std::isfinite(value)) {
    const double rounded = parse_real(fmt::format("{:.{}g}", value, digits)).value_or(value);
    return Label::of_latex(fmt::format("${}$", rounded + 0.0));
  }
  const std::vector<std::string> parts = split(fmt::format("{:.{}e}", value, digits - 1), 'e');
  return power_label(std::stoi(parts[1]), fmt::format("{}", parse_real(parts[0]).value()));
}

}  // namespace unichain
