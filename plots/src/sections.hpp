#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "own_files.hpp"
#include "tables/table.hpp"

namespace unichain {

/// Part of the page. Its figures and tables are also files.
struct Section {
  std::string title;
  std::vector<std::string> commands;
  std::vector<Figure> figures;
  std::vector<PaperTable> tables;
  /// On the page alone.
  std::optional<PaperTable> settings;
};

/// The figures and tables that need no file. The first figure is the main one.
std::vector<Section> default_sections(const Stored& stored);

struct FigureText {
  /// For messages.
  std::string source;
  std::string text;
};

/// What the `given` figure files ask for, and then those that the folder keeps. A given one is kept
/// too. A fault in it throws InputError, and a fault in a kept one adds a warning.
Section requested_section(std::span<const FigureText> given, const Stored& stored, OwnFiles& files,
                          std::vector<std::string>& warnings);

/// What was found, in a few sentences.
std::vector<Label> findings_of(const Stored& stored);

/// One file, with the SVG figures of the folder inside it.
std::string report_page(std::span<const Label> findings, std::span<const Section> sections,
                        std::span<const std::string> warnings,
                        const std::filesystem::path& figure_folder);

}  // namespace unichain
