#include "unichain/api/verify.hpp"

#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "solve/certificates.hpp"
#include "unichain/claims/claim.hpp"
#include "unichain/formats/fraction_json.hpp"
#include "unichain/model/transforms.hpp"
#include "unichain/support/files.hpp"

namespace unichain::api {
namespace {

Region region_at(const JsonNode& node) {
  return {list_at(node.at("states"), index_at), list_at(node.at("rank"), index_at)};
}

Potential<Rational> potential_at(const JsonNode& node) {
  return {fractions_at(node.at("gain")), fractions_at(node.at("bias"))};
}

Part<Rational> part_at(const JsonNode& node, const Model& model) {
  Part<Rational> part{fraction_at(node.at("weight")), std::vector<Rational>(model.choice_count()),
                      region_at(node), list_at(node.at("potentials"), potential_at)};
  const std::vector<std::vector<Rational>> rows = list_at(node.at("policy"), fractions_at);
  require_of_witness(rows.size() == part.region.states.size(), "a list has the wrong length");
  for (std::size_t place = 0; place < rows.size(); ++place) {
    const std::vector<Rational>& row = rows[place];
    const std::size_t state = part.region.states[place];
    require_of_witness(state < model.state_count() && row.size() == model.choices(state).size(),
                       "a policy's row does not fit its state");
    require_of_witness(std::accumulate(row.begin(), row.end(), Rational()) == 1,
                       "a policy's chances do not sum to 1");
    std::ranges::copy(row, &part.policy[model.choices(state).first]);
  }
  return part;
}

/// The first thing in which they differ, but for names. Empty when there is none.
std::string difference(const Problem& first, const Problem& second) {
  const Model& a = *first.model;
  const Model& b = *second.model;
  if (a.state_count() != b.state_count()) return "number of states";
  if (a.choice_count() != b.choice_count()) return "actions";
  for (std::size_t choice = 0; choice < a.choice_count(); ++choice) {
    if (a.state_of(choice) != b.state_of(choice)) return "actions";
    if (!std::ranges::equal(a.transitions(choice), b.transitions(choice), {}, &Transition::next,
                            &Transition::next))
      return "transitions";
  }
  const RationalProblem x = rational_problem(first);
  const RationalProblem y = rational_problem(second);
  if (x.probabilities != y.probabilities) return "probabilities";
  if (x.initial != y.initial) return "start";
  if (step_discount(first).factor != step_discount(second).factor) return "discount";
  if (first.sense != second.sense || x.signals[0] != y.signals[0] ||
      x.denominators[0] != y.denominators[0])
    return "objective";
  const bool has_same_sides = std::ranges::equal(first.constraints, second.constraints, {},
                                                 &Constraint::relation, &Constraint::relation);
  if (x.signals != y.signals || x.denominators != y.denominators) return "constraints";
  return has_same_sides && x.bounds == y.bounds ? "" : "bounds";
}

}  // namespace

void require_under_limit(double bytes) {
  if (bytes > static_cast<double>(kMostCertificateMegabytes << 20))
    throw InputError(fmt::format("a certificate may have {} MB, and this has at least {:.0f}",
                                 kMostCertificateMegabytes, std::ceil(bytes / 0x1p20)));
}

Problem problem_in(const Json& document) {
  require_format(document, "certificate/1");
  const Json& model = require_key(document, "the file", "model");
  return naming_place("model", [&] { return parse_cmdp(dump_json(model)); });
}

Verified verify_certificate(const Json& document, const Problem& problem) {
  const RationalProblem exact = rational_problem(problem);
  require_of_witness(exact.sums_were_exact, "a law of the model does not sum to exactly 1");
  const Checker checker(problem, &exact);
  const JsonNode root{document, ""};
  const JsonNode claim = root.at("claim");
  const JsonNode dual = root.at("dual");
  Dual<Rational> bound{fractions_at(dual.at("multipliers")), region_at(dual), potential_at(dual)};
  if (claim.json == Json{{"infeasible", true}}) {
    Obstacle<Rational> obstacle{.dual = std::move(bound)};
    if (const auto signal = dual.find("denominator")) obstacle.denominator = index_at(*signal);
    return checker.infeasibility(obstacle);
  }
  claim.allow_keys("low high");
  const auto part = [&](const JsonNode& node) { return part_at(node, *problem.model); };
  Verified found = checker.optimum(Witness<Rational>{
      fraction_at(dual.at("level")), std::move(bound), list_at(root.at("primal"), part)});
  require_of_witness(found->meets_bounds(), "its policy is not shown to meet the bounds");
  require_of_witness(found->implies(fraction_at(claim.at("low")), fraction_at(claim.at("high"))),
                     "it claims more than it proves");
  return found;
}

VerifyResult verify(const VerifyRequest& request, const Registries& registries,
                    const Control& control) try {
  const std::string name = request.file.string();
  std::error_code unknown;
  const std::uintmax_t bytes = std::filesystem::file_size(request.file, unknown);
  if (!unknown) naming_place(name, [&] { require_under_limit(static_cast<double>(bytes)); });
  const std::string text = read_text_file(request.file);
  const Json document = naming_place(name, [&] { return parse_json(text); });
  if (document.contains("witness")) {
    if (request.model) throw InputError("the certificate of a claim takes no MODEL");
    return {true, naming_place(name, [&] { return verify_claim(text, control.stop); })};
  }
  const Problem problem = naming_place(name, [&] { return problem_in(document); });
  const Verified proof = naming_place(name, [&] { return verify_certificate(document, problem); });
  if (request.model) {
    const OpenedModel opened = open_problem(*request.model, registries, control);
    const std::string differing =
        difference(problem, parse_cmdp(cmdp_text(opened.problem.value(), NumberStyle::fractions)));
    if (!differing.empty())
      throw Rejected("it is about another problem, which differs in its " + differing);
  }
  if (proof->is_infeasible) return {true, "no policy meets the bounds"};
  const std::array interval{double_below(proof->low), double_above(proof->high)};
  const bool is_short =
      proof->low == proof->high && proof->low.str().size() <= kLongestShownFraction;
  return {true,
          is_short ? "the optimum is " + proof->low.str()
                   : fmt::format("the optimum lies from {} to {}", interval[0], interval[1]),
          interval};
} catch (const Rejected& rejection) {
  return {false, rejection.what()};
}

Record document_of(const VerifyResult& result) {
  const auto& interval = result.optimum_interval;
  return {{"valid", result.valid},
          {"statement", result.statement, result.valid ? "valid:" : "not valid:"},
          {"optimum_interval", interval ? std::vector{(*interval)[0], (*interval)[1]} : Datum()}};
}

}  // namespace unichain::api
