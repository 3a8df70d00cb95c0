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
  /// Those of the first page, in order.
  enum class Question { bounds, regret, figures };

  std::string title;
  std::vector<std::string> commands;
  std::vector<Figure> figures;
  std::vector<PaperTable> tables;
  /// On the page alone.
  std::optional<PaperTable> settings;
  Question question = Question::regret;
  std::vector<Label> findings;
};

/// The figures and tables that need no file.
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

/// What the runs show, in a few sentences.
std::vector<Label> findings_of(const CellGroup& cells);

// Each page is one file, with the SVG figures of the folder inside it.

/// The findings and the leading figures, under the questions that they answer.
std::string first_page(std::span<const Section> sections, std::span<const std::string> warnings,
                       const std::filesystem::path& figure_folder);
/// Every figure and table, as details.html.
std::string details_page(std::span<const Section> sections,
                         const std::filesystem::path& figure_folder);

}  // namespace unichain
