#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "store/documents.hpp"
#include "store/store.hpp"
#include "unichain/simulation/kept_policy.hpp"
#include "unichain/support/files.hpp"
#include "unichain/support/text.hpp"

namespace unichain {

RunFiles::RunFiles(const std::filesystem::path& folder, const CellResults& cell, std::uint64_t seed)
    : folder_(folder),
      model_(cell.model),
      seed_(seed),
      stem_(fmt::format("{}-{}", cell.id, seed)) {}

std::string RunFiles::policy_name(std::string_view kind) const {
  return fmt::format("policies/{}-{}.json", stem_, kind);
}

void RunFiles::store(const RunResult& run) const {
  const auto store_policy = [&](std::string_view kind, const Table& policy,
                                const std::optional<KeptPolicy>& learned) {
    if (policy.empty() && !learned) return;
    Record document{{"format", "policy/1"}, {"policy", policy.empty() ? Datum() : policy}};
    document += policy_names(model_);
    if (learned) document += kept_policy_fields(learned);
    make_folder(folder_ / "policies");
    write_text_file(folder_ / policy_name(kind), to_json(document) + '\n');
  };
  store_policy("last", run.last_policy, run.learned);
  store_policy("averaged", run.averaged_policy, std::nullopt);
  write_text_file(run_path(), dump_json(run_document(run)) + '\n');
}

void RunFiles::store_failure(const std::string& cause) const {
  write_text_file(
      run_path(),
      to_json(Record{{"format", kResultsFormat}, {"seed", seed_}, {"failure", cause}}) + '\n');
}

void RunFiles::load_into(CellResults& cell) const {
  if (!std::filesystem::exists(run_path())) return;
  try {
    Json document = parse_json(read_text_file(run_path()));
    require_format(document, kResultsFormat);
    if (document.at("seed") != seed_) throw InputError("it holds another seed");
    if (document.contains("failure")) {
      cell.failures.push_back({seed_, document.at("failure")});
    } else {
      cell.runs.push_back(run_from_document(std::move(document), cell));
    }
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{} is damaged ({})", run_path().string(), error.what()));
  }
}

void RunFiles::load_policies(RunResult& run) const {
  const auto load = [&](std::string_view kind) {
    const std::filesystem::path path = folder_ / policy_name(kind);
    if (!std::filesystem::exists(path)) return Table();
    const Json document = read_json_file(path);
    if (kind == "last")
      run.learned = naming_place(path.string(), [&] { return kept_policy_in(document); });
    const Json& table = require_key(document, path.string(), "policy");
    return table.is_null() ? Table() : json_table(table, path.string());
  };
  run.last_policy = load("last");
  run.averaged_policy = load("averaged");
}

Table stored_averaged_policy(const std::filesystem::path& folder, const CellResults& cell) {
  RunResult run;
  RunFiles(folder, cell, cell.runs.at(0).seed).load_policies(run);
  return run.averaged_policy.empty() ? run.last_policy : run.averaged_policy;
}

std::filesystem::path RunFiles::set_aside() const {
  std::filesystem::path aside = run_path().replace_extension(".damaged");
  // Another sweep on the same folder may have moved it already.
  std::error_code ignored;
  std::filesystem::rename(run_path(), aside, ignored);
  return aside;
}

}  // namespace unichain
