#pragma once

#include <string>
#include <string_view>

#include "venue.hpp"

namespace unichain {

/// With control characters made visible.
std::u32string code_points(std::string_view text);
std::string utf8(std::u32string_view text);

// Each makes the user's text show as itself in one language.

/// With its quotes.
std::string gnuplot_string(std::string_view text);
/// For gnuplot's enhanced mode, inside such a string.
std::string enhanced_text(std::string_view text);
/// With the usual symbols spelt in Windows-1252, and no ligatures.
std::string western_text(std::string_view text);
std::string html_text(std::string_view text);
std::string markdown_text(std::string_view text);
/// It needs latex_setup().
std::string latex_text(std::string_view text);

/// For the start of a group. It sets the type size, keeps scripts at 7 points, and defines a macro
/// that prints a stand-in for a character on which the engine would stop.
std::string latex_setup(const Venue& venue);

}  // namespace unichain
