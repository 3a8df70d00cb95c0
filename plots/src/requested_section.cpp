#include <algorithm>

#include <fmt/format.h>

#include "drawing/layout.hpp"
#include "sections.hpp"
#include "unichain/support/files.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

constexpr std::string_view kKeptFolder = "figure-files";

Section section_of(const FigureText& file, const Stored& stored) {
  return naming_place(file.source, [&] {
    const FigureFile asked = parse_figure_file(file.text);
    Section section;
    for (const FigureRequest& request : asked.figures) {
      const Figure& figure = section.figures.emplace_back(make_figure(request, stored));
      section.figures.back().is_leading = true;
      naming_place(figure.name, [&] { return lay_out(figure, figure.venue.width); });
    }
    for (const TableRequest& request : asked.tables)
      section.tables.push_back(make_table(request, stored.cells));
    return section;
  });
}

/// The newest first.
std::vector<std::filesystem::path> kept_files(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> paths;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder / kKeptFolder, absent)) {
    if (entry.is_regular_file() && entry.path().extension() == ".json")
      paths.push_back(entry.path());
  }
  std::ranges::sort(paths, std::greater(), [](const auto& path) {
    return std::pair(std::filesystem::last_write_time(path), path);
  });
  return paths;
}

template <class Item>
void add_unless_taken(std::vector<Item>& all, std::vector<Item> more, const std::string& source,
                      std::vector<std::string>& warnings) {
  for (Item& item : more) {
    if (std::ranges::find(all, item.name, &Item::name) == all.end()) {
      all.push_back(std::move(item));
    } else {
      warnings.push_back(fmt::format("{}: {} is left out, since a newer figure file has that name",
                                     source, item.name));
    }
  }
}

}  // namespace

Section requested_section(std::span<const FigureText> given, const Stored& stored, OwnFiles& files,
                          std::vector<std::string>& warnings) {
  Section all{.title = "From figure files", .question = Section::Question::figures};
  const auto add = [&](Section section, const std::filesystem::path& kept) {
    all.commands.push_back("unichain plot . --figure " + shell_word(kept.string()));
    add_unless_taken(all.figures, std::move(section.figures), kept.string(), warnings);
    add_unless_taken(all.tables, std::move(section.tables), kept.string(), warnings);
  };
  std::vector<Section> sections;
  sections.reserve(given.size());
  for (const FigureText& file : given) sections.push_back(section_of(file, stored));
  std::vector<std::filesystem::path> done;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const std::string name =
        sections[i].figures.empty() ? sections[i].tables.at(0).name : sections[i].figures[0].name;
    const std::filesystem::path kept = std::filesystem::path(kKeptFolder) / (name + ".json");
    files.replace(kept, given[i].text);
    done.push_back(stored.folder / kept);
    add(std::move(sections[i]), kept);
  }
  for (const std::filesystem::path& path : kept_files(stored.folder)) {
    if (std::ranges::find(done, path) != done.end()) continue;
    const std::filesystem::path kept = kKeptFolder / path.filename();
    try {
      add(section_of({kept.string(), read_text_file(path)}, stored), kept);
    } catch (const InputError& error) {
      warnings.push_back(
          fmt::format("{}. Its figures and tables are not drawn again", error.what()));
    }
  }
  return all;
}

}  // namespace unichain
