#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "unichain/support/control.hpp"
#include "unichain/support/tree.hpp"

namespace unichain {

struct PlotRequest {
  /// A results folder. The report is written into it.
  std::filesystem::path folder;
  /// Labels to keep; all when empty.
  std::vector<std::string> models;
  std::vector<std::string> learners;
  /// 0 for all cores.
  std::size_t threads = 0;
  /// In the format figure/1, as files and as text. The folder keeps them, and draws them each time.
  std::vector<std::filesystem::path> figure_files;
  std::vector<std::string> figure_texts;
};

struct PlotResult {
  std::filesystem::path page;
  /// The PDF of each figure, and the LaTeX of each table. Other forms lie beside them.
  std::vector<std::filesystem::path> figures;
  std::vector<std::filesystem::path> tables;
  std::vector<std::string> warnings;
};

/// Writes figures/, tables/ and index.html into a results folder, from that folder alone.
/// Throws OutputError when gnuplot is missing or fails; the results are never touched.
PlotResult plot(const PlotRequest& request, const Control& control = {});
Record document_of(const PlotResult& result);

/// Plain text as a file for \input.
std::string latex_paragraph(std::string_view text);

}  // namespace unichain
