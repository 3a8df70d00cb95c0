#include "certificate.hpp"

#include <fmt/format.h>

#include "compile/wording.hpp"
#include "unichain/claim_checker/checks.hpp"
#include "unichain/formats/fraction_json.hpp"
#include "unichain/model/model_builder.hpp"

namespace unichain {
namespace {

/// A file may come from anyone, so checking it has limits too.
constexpr double kMostCheckedOperations = 4e11;
constexpr std::chrono::minutes kLongestCheck{10};
constexpr double kMostCheckedBytes = 4e9;
constexpr std::size_t kLargestProvedSize = 8;

Json json_of(const std::vector<Fractions>& rows) {
  Json json = Json::array();
  for (const Fractions& row : rows) json.push_back(fractions_of(row));
  return json;
}

/// Each choice lists a next state and its chance in turn.
Json json_of(const Rows<Rational>& kernel) {
  std::vector<Fractions> rows(kernel.size());
  for (std::size_t choice = 0; choice < rows.size(); ++choice) {
    for (const auto& [next, chance] : kernel[choice])
      rows[choice].insert(rows[choice].end(), {next, chance});
  }
  return json_of(rows);
}

std::vector<Fractions> rows_at(const JsonNode& node) { return list_at(node, fractions_at); }

Rows<Rational> kernel_at(const JsonNode& node) {
  Rows<Rational> kernel;
  for (const Fractions& row : rows_at(node)) {
    kernel.emplace_back();
    for (std::size_t i = 0; i + 1 < row.size(); i += 2)
      kernel.back()[index_in(row, i, kMaxStates)] += row[i + 1];
  }
  return kernel;
}

Example example_at(const JsonNode& node) {
  const std::vector<std::uint32_t> states = list_at(node.at("state_of_choice"), index_at);
  Example example{{states.begin(), states.end()},
                  index_at(node.at("actions")),
                  fractions_at(node.at("start")),
                  rows_at(node.at("signals")),
                  {kernel_at(node.at("P_sa")), kernel_at(node.at("P_sa2"))},
                  {fractions_at(node.at("pi")), fractions_at(node.at("pi2"))},
                  rows_at(node.at("numbers"))};
  if (states.empty() || example.signals.empty())
    throw InputError("the example has no choice, or no reward");
  return example;
}

/// The models that a claim speaks of when it is given none.
bool is_standard(const Example& example) {
  const auto is_bounded = [](const Fractions& signal) {
    return std::ranges::all_of(signal, [](const Rational& value) { return abs(value) <= 1; });
  };
  return !example.start.empty() && example.start[0] == 1 &&
         example.state_of.size() == example.start.size() * example.actions &&
         std::ranges::all_of(example.signals, is_bounded);
}

std::string verdict_of(const Refutation& refutation) {
  return is_standard(refutation.example) ? "refuted" : "refuted on this model";
}

std::size_t size_at(const JsonNode& node) {
  const std::size_t size = index_at(node);
  if (size < 1 || size > kLargestProvedSize) reject_json(node.json, node.place, "from 1 to 8");
  return size;
}

}  // namespace

std::string certificate_text(const ClaimCertificate& certificate) {
  Json document{{"format", "certificate/1"}, {"claim", {{"text", certificate.claim.text()}}}};
  if (const auto* refutation = std::get_if<Refutation>(&certificate.evidence)) {
    const Example& example = refutation->example;
    document["claim"].update({{"verdict", verdict_of(*refutation)},
                              {"comparison", std::to_string(refutation->conclusion)}});
    document["example"] = {
        {"state_of_choice", fractions_of({example.state_of.begin(), example.state_of.end()})},
        {"actions", std::to_string(example.actions)},
        {"start", fractions_of(example.start)},
        {"signals", json_of(example.signals)},
        {"P_sa", json_of(example.kernels[0])},
        {"P_sa2", json_of(example.kernels[1])},
        {"pi", fractions_of(example.policies[0])},
        {"pi2", fractions_of(example.policies[1])},
        {"numbers", json_of(example.numbers)}};
    document["witness"] = json_of(refutation->witness);
  } else {
    const Proof& proof = std::get<Proof>(certificate.evidence);
    document["claim"].update(
        {{"verdict", "proved"},
         {"states", std::to_string(proof.range.states)},
         {"actions", std::to_string(proof.range.actions.value_or(1))},
         {"constraints", std::to_string(proof.range.constraints.value_or(1))}});
    for (const std::vector<Hint>& witness : proof.witnesses)
      document["witness"].push_back(json_of(witness));
  }
  return dump_json(document) + '\n';
}

ClaimCertificate parse_claim_certificate(std::string_view text) {
  const Json document = parse_json(text);
  require_format(document, "certificate/1");
  const JsonNode root{document, ""};
  const JsonNode claim = root.at("claim");
  StatedClaim stated =
      naming_place("claim.text", [&] { return StatedClaim("claim", claim.at("text").text()); });
  const std::string verdict = claim.at("verdict").text();
  if (verdict != "proved" && !verdict.starts_with("refuted"))
    throw InputError("claim.verdict must be proved or refuted");
  if (verdict != "proved") {
    Refutation refutation{index_at(claim.at("comparison")), example_at(root.at("example")),
                          rows_at(root.at("witness"))};
    require_of_hint(verdict == verdict_of(refutation),
                    "its example is not one of the models that its verdict speaks of");
    return {std::move(stated), std::move(refutation)};
  }
  Proof proof{.range = {size_at(claim.at("states"))},
              .witnesses = list_at(root.at("witness"), rows_at)};
  if (sees_actions(stated.program())) proof.range.actions = size_at(claim.at("actions"));
  if (stated.program().sees_constraints)
    proof.range.constraints = std::max<std::size_t>(index_at(claim.at("constraints")),
                                                    stated.program().least_constraints);
  return {std::move(stated), std::move(proof)};
}

std::string verify_claim(std::string_view certificate, const std::stop_token& stop) {
  const auto [claim, evidence] = parse_claim_certificate(certificate);
  const Program& program = claim.program();
  const std::string text = restated(claim.text(), program, program.space, {});
  if (const auto* refutation = std::get_if<Refutation>(&evidence)) {
    ExampleHints hints(refutation->witness);
    ClaimChecks::refutation(program, refutation->conclusion, refutation->example, hints,
                            kMostCheckedOperations);
    return fmt::format("this is {}, by an example of {} states. {}", verdict_of(*refutation),
                       refutation->example.start.size(), text);
  }
  const Proof& proof = std::get<Proof>(evidence);
  require_of_hint(proof.witnesses.size() == proof.range.states,
                  "it needs a witness for each number of states");
  const ProofBudget budget{std::chrono::steady_clock::now() + kLongestCheck, kMostCheckedBytes,
                           stop};
  bool applies = false;
  for (std::size_t states = 1; states <= proof.range.states; ++states) {
    ProofHints hints(proof.witnesses[states - 1]);
    ClaimChecks::proof(
        program, {states, proof.range.actions.value_or(1), proof.range.constraints.value_or(1)},
        hints, budget, applies);
  }
  require_of_hint(applies, "no model of that size meets the hypotheses");
  return fmt::format("this is proved for {}. {}", to_string(proof.range), text);
}

}  // namespace unichain
