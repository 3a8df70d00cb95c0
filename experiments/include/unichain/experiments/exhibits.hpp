#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "unichain/experiments/chart.hpp"
#include "unichain/support/tree.hpp"

namespace unichain {

/// The text's slug, with a number after it if that is taken. It is then taken too.
std::string unused_slug(std::string_view text, std::set<std::string>& taken);

/// A policy that a results folder holds as a policy/1 file.
struct StoredPolicy {
  std::string model;
  /// Such as "optimum" or "corner 3".
  std::string name;
  /// Relative to the folder.
  std::string file;
  std::size_t states = 0;
  bool is_corner = false;
};

/// The tables and charts that one command other than a sweep leaves in a results folder.
struct Exhibit {
  std::string title;
  /// The command that makes it again. It also names the exhibit: the same command replaces it.
  std::string command;
  /// A folder keeps their labelled columns, as text.
  std::vector<DataTable> tables;
  std::vector<Chart> charts;
  /// For the first page, with a line for each thing that was found.
  std::string finding;
  std::vector<StoredPolicy> policies;
  /// It tests a bound, as a check or a forecast does.
  bool is_about_bounds = false;
  /// The index of the chart that goes on the first page.
  std::size_t leading_chart = 0;
};

/// Adds it to the folder's manifest, and writes each table as DIR/<id>.csv, with a suffix when
/// another command has that id.
void store_exhibit(const std::filesystem::path& folder, const Exhibit& exhibit);

}  // namespace unichain
