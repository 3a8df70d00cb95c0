#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "unichain/api/model_request.hpp"
#include "unichain/paper/demands.hpp"

namespace unichain::api {

struct CheckRequest {
  /// Also an instance/1 file, or "suite:NAME". Without one, the built-in suite or a free search.
  std::optional<ModelRequest> model;
  /// Ids such as "lemma-25"; all when empty.
  std::vector<std::string> only;
  /// One form alone.
  std::optional<Form> form;
  std::optional<std::vector<double>> theta;
  /// The policy class, the features, the checks' parameters and the search's limits.
  Assignments settings;
  bool search = false;
  /// Lifts the limits on time and memory.
  bool force = false;
  /// 0 for all cores.
  std::size_t threads = 0;
  std::optional<std::filesystem::path> out;
  /// Each is a claim's text, a file, a lemma's name, or "all" for every lemma. Without a model they
  /// are searched. The paper's statements are then checked only when `only` names them.
  std::vector<std::string> claims = {};
  /// Tries to prove each claim for small models.
  bool prove = false;
  /// Where to write the witness of the one claim, if it is refuted or proved.
  std::optional<std::filesystem::path> certificate = {};
  /// Where to write the same as a file for Coq.
  std::optional<std::filesystem::path> coq = {};
};

/// What a search adds to its finding.
struct SearchRecord {
  std::uint64_t tried = 0;
  std::optional<Instance> instance;
  /// Where it was saved, given a results folder.
  std::optional<std::filesystem::path> file;
  /// A counterexample as a paragraph of LaTeX, and where that was saved.
  std::string latex = {};
  std::optional<std::filesystem::path> latex_file = {};
};

struct CheckResult {
  std::vector<Finding> checks;
  /// After a search or a claim, one for each finding.
  std::vector<SearchRecord> searches;
  /// Of the one model that was given.
  std::vector<TheoryConstant> constants;
  /// A refuted repair, or a verdict on the suite that differs from the pinned one.
  std::vector<std::string> failures;
  std::vector<std::string> warnings;
};

/// "printed" or "repaired".
Form parse_form(std::string_view name);

CheckResult check(const CheckRequest& request, const Registries& registries = {},
                  const Control& control = {});
Record document_of(const CheckResult& result);

}  // namespace unichain::api
