// The environment variable PARSER picks one. Any outcome but a result or an InputError is a
// finding.
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "readers.hpp"
#include "solve/certificates.hpp"
#include "unichain/api/sweep.hpp"
#include "unichain/claims/claim.hpp"
#include "unichain/engine/instance.hpp"
#include "unichain/support/settings.hpp"
#include "unichain/support/text.hpp"

namespace {

using namespace unichain;

void choose(ModelFile file) {
  ProblemOptions options;
  if (!file.rewards.empty()) options.reward = file.rewards.front();
  cmdp_text(choose_problem(std::move(file), options).problem);
}

/// The main file, and then each sibling after a '|' and its suffix on a line.
void parse_explicit(std::string_view text) {
  const std::vector<std::string> parts = split(text, '|');
  const auto sibling = [&](const std::string& suffix) -> std::optional<std::string> {
    for (const std::string& part : parts) {
      if (part.starts_with(suffix + "\n")) return part.substr(suffix.size() + 1);
    }
    return std::nullopt;
  };
  choose(parse_explicit_files(parts.front(), sibling, {}));
}

void parse_language(std::string_view text) {
  choose(parse_prism_language(text, {.most_explored_states = 200}));
}

void parse_signal(std::string_view text) {
  static const ModelFile file = parse_prism_language(
      "const N = 2; formula full = q = N; module m q : [0..N]; [go] true -> (q' = mod(q + 1, N + "
      "1)); "
      "endmodule rewards \"held\" true : q; endrewards label \"idle\" = q = 0;",
      {});
  choose_problem(file, {.reward = std::string(text)});
}

void try_certificate(std::string_view text) try {
  const Json document = parse_json(text);
  if (document.contains("witness")) return void(verify_claim(text));
  api::verify_certificate(document, api::problem_in(document));
} catch (const NumericalError&) {
  // A witness that is wrong, or too dear to check, is a result.
}

/// Whatever compiles is also judged on one small model.
void try_claim(std::string_view text) {
  static const Instance small{"small", parse_cmdp(R"({"format": "cmdp/1", "states": 2, "actions": 1,
      "transitions": [[0, 0, 1, 1], [1, 0, 0, 0.5], [1, 0, 1, 0.5]], "reward": [[0], [1]]})")};
  check_claim({"claim", std::string(text)},
              {.search = {.tries = 1, .seconds = 0, .fixed = small}, .budget = {1e7, 1e7}});
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::map<std::string, std::function<void(std::string_view)>> parsers{
      {"cmdp", [](std::string_view text) { choose(parse_cmdp_file(text, {})); }},
      {"certificate", try_certificate},
      {"claim", try_claim},
      {"prism", parse_language},
      {"signal", parse_signal},
      {"csv", [](std::string_view text) { choose(parse_csv_file(text, {})); }},
      {"drn", [](std::string_view text) { choose(parse_drn_file(text, {})); }},
      {"explicit", parse_explicit},
      {"formula",
       [](std::string_view text) {
         evaluate_formula(text, {{"T", 1e6}});
       }},
      {"sweep", [registries = api::Registries()](std::string_view text) {
         text.find("instance/1") == std::string_view::npos
             ? void(api::parse_sweep(text, {}, registries))
             : void(parse_instance(text));
       }}};
  static const auto& parse = parsers.at(std::getenv("PARSER"));
  try {
    parse({reinterpret_cast<const char*>(data), size});
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
