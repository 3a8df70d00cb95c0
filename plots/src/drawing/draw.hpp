#pragma once

#include <span>

#include "drawing/script.hpp"
#include "own_files.hpp"

namespace unichain {

/// The numbers that the figure draws.
std::string figure_csv(const Figure& figure);

/// Those in the figures' texts that no installed font has.
std::set<char32_t> undrawable_characters(std::span<const Figure* const> figures);

/// Writes figures/NAME.csv and NAME.gp, and runs the script. A figure whose script was edited is
/// left alone, since a script can run any program.
void draw_figure(const Figure& figure, const House& house, OwnFiles& files);

bool has_identity_font(const std::filesystem::path& pdf);

}  // namespace unichain
