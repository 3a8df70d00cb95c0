#pragma once

namespace unichain {

/// What a venue asks of a figure or a table. docs/figures.md cites the rules.
struct Venue {
  /// In inches.
  double width = 3.3;
  /// In points, as is the least size of a subscript or a superscript.
  double font_size = 8;
  double script_size = 7;
  /// Cairo embeds every character outside Windows-1252 in an Identity-H font.
  bool forbids_identity_fonts = false;
};

}  // namespace unichain
