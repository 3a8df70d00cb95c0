#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "identity.hpp"
#include "store/documents.hpp"
#include "store/label_meanings.hpp"
#include "store/locks.hpp"
#include "store/store.hpp"
#include "unichain/support/files.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

Manifest read_manifest(const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / "manifest.json";
  if (!std::filesystem::exists(path)) return {};
  try {
    return manifest_from_document(parse_json(read_text_file(path)));
  } catch (const std::exception& error) {
    throw InputError(
        fmt::format("cannot use {} ({}). If it is damaged, move it away and repeat the commands "
                    "that filled the folder: the finished runs are found again",
                    path.string(), error.what()));
  }
}

void write_manifest(const std::filesystem::path& folder, const Manifest& manifest) {
  write_text_file(folder / "manifest.json", dump_json(manifest_document(manifest), 1) + '\n');
}

std::vector<CellResults> cells_in(const Manifest& manifest, std::span<const PlannedCell> plan) {
  std::vector<const CellResults*> stored;
  stored.reserve(manifest.entries.size());
  // Where two would do, the one in the tables comes first.
  for (const bool set_aside : {false, true}) {
    for (const ManifestEntry& entry : manifest.entries) {
      if (entry.set_aside == set_aside) stored.push_back(&entry.cell);
    }
  }
  std::vector<CellResults> cells = records_of(plan);
  adopt_stored_ids(cells, stored);
  return cells;
}

Results load_folder(const std::filesystem::path& folder, bool tolerate_damage) {
  if (!std::filesystem::exists(folder / "manifest.json")) {
    throw InputError(folder.string() +
                     " is not a results folder: it has no manifest.json. Make one with --out");
  }
  Manifest manifest = read_manifest(folder);
  Results results{.exhibits = std::move(manifest.exhibits)};
  for (ManifestEntry& entry : manifest.entries) {
    if (!entry.set_aside) results.cells.push_back(std::move(entry.cell));
  }
  std::size_t missing = 0;
  std::size_t failed = 0;
  for (CellResults& cell : results.cells) {
    for (const std::uint64_t seed : cell.seeds) {
      try {
        RunFiles(folder, cell, seed).load_into(cell);
      } catch (const InputError& error) {
        if (!tolerate_damage)
          throw InputError(
              fmt::format("{}; to compute it again, repeat: {}", error.what(), cell.command));
      }
    }
    failed += cell.failures.size();
    missing += cell.seeds.size() - cell.runs.size() - cell.failures.size();
  }
  const auto note = [&](std::size_t count, std::string_view what) {
    if (count > 0) results.warnings.push_back(fmt::format("{}: {}", what, count));
  };
  note(manifest.entries.size() - results.cells.size(),
       "cells left out because their model, settings or learner changed");
  note(missing, "runs that have not finished");
  note(failed, "runs that failed and are in no mean (see failures.csv)");
  return results;
}

}  // namespace

std::vector<CellResults> records_of(std::span<const PlannedCell> plan) {
  std::vector<CellResults> records(plan.size());
  std::ranges::transform(plan, records.begin(), &PlannedCell::record);
  return records;
}

std::vector<CellResults> locate_cells(const std::filesystem::path& folder,
                                      std::span<const PlannedCell> plan) {
  return cells_in(read_manifest(folder), plan);
}

Registration register_cells(const std::filesystem::path& folder,
                            std::span<const PlannedCell> plan) {
  const FolderLock lock(folder);
  Manifest manifest = read_manifest(folder);
  std::vector<CellResults> cells = cells_in(manifest, plan);
  const LabelMeanings meanings(plan);
  std::set<std::string> warnings;
  std::map<std::string, std::size_t> places;
  for (ManifestEntry& entry : manifest.entries) {
    places.emplace(entry.cell.id, &entry - manifest.entries.data());
    if (entry.set_aside) continue;
    const std::optional<std::string> difference = meanings.contradiction(entry.cell);
    if (!difference) continue;
    entry.set_aside = true;
    warnings.insert(
        fmt::format("{} on {} was stored with {}. Runs of another model or other settings or code "
                    "are set aside: "
                    "they stay in {} but leave its tables and figures",
                    in_quotes(entry.cell.label), in_quotes(entry.cell.model.label), *difference,
                    folder.string()));
  }
  for (const CellResults& cell : cells) {
    const auto [place, added] = places.try_emplace(cell.id, manifest.entries.size());
    if (added) manifest.entries.emplace_back();
    ManifestEntry& entry = manifest.entries[place->second];
    std::set<std::uint64_t> seeds(entry.cell.seeds.begin(), entry.cell.seeds.end());
    seeds.insert(cell.seeds.begin(), cell.seeds.end());
    entry = {cell};
    entry.cell.seeds.assign(seeds.begin(), seeds.end());
  }
  make_folder(folder / "runs");
  write_manifest(folder, manifest);
  return {std::move(cells), {warnings.begin(), warnings.end()}};
}

std::string unused_slug(std::string_view text, std::set<std::string>& taken) {
  const std::string stem = slug(text);
  std::string name = stem;
  for (int copy = 2; !taken.insert(name).second; ++copy) name = fmt::format("{}-{}", stem, copy);
  return name;
}

void store_exhibit(const std::filesystem::path& folder, const Exhibit& exhibit) {
  const FolderLock lock(folder);
  Manifest manifest = read_manifest(folder);
  auto place = std::ranges::find(manifest.exhibits, exhibit.command, &Exhibit::command);
  if (place == manifest.exhibits.end()) place = manifest.exhibits.emplace(place);
  *place = {};
  std::set<std::string> taken;
  for (const Exhibit& other : manifest.exhibits) {
    for (const DataTable& table : other.tables) taken.insert(table.id);
  }
  *place = exhibit;
  for (DataTable& table : place->tables) {
    table.id = unused_slug(table.id, taken);
    write_text_file(folder / (table.id + ".csv"), to_csv(table));
  }
  write_manifest(folder, manifest);
}

Results load_results(const std::filesystem::path& folder) { return load_folder(folder, false); }

Results load_intact_results(const std::filesystem::path& folder) {
  return load_folder(folder, true);
}

}  // namespace unichain
