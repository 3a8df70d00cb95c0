#include "solve/certificates.hpp"

#include <fmt/format.h>

#include "unichain/formats/formats.hpp"
#include "unichain/support/files.hpp"

namespace unichain::api {
namespace {

Json index_texts(const std::vector<std::uint32_t>& indices) {
  Json texts = Json::array();
  for (const std::uint32_t index : indices) texts.push_back(std::to_string(index));
  return texts;
}

Json json_of(const Potential<Rational>& potential) {
  return {{"gain", fractions_of(potential.gain)}, {"bias", fractions_of(potential.bias)}};
}

Json json_of(const Dual<Rational>& dual) {
  Json json{{"multipliers", fractions_of(dual.multipliers)},
            {"states", index_texts(dual.region.states)},
            {"rank", index_texts(dual.region.ranks)}};
  json.update(json_of(dual.potential));
  return json;
}

Json json_of(const Part<Rational>& part, const Model& model) {
  Json json{{"weight", part.weight.str()},
            {"states", index_texts(part.region.states)},
            {"rank", index_texts(part.region.ranks)}};
  for (const std::uint32_t state : part.region.states) {
    Rational total;
    for (const std::size_t choice : model.choices(state)) total += part.policy[choice];
    Json& row = json["policy"].emplace_back();
    for (const std::size_t choice : model.choices(state))
      row.push_back((part.policy[choice] / total).str());
  }
  for (const Potential<Rational>& potential : part.potentials)
    json["potentials"].push_back(json_of(potential));
  return json;
}

void write_checked(const std::filesystem::path& path, const Problem& problem, const Json& claim,
                   const Json& dual, const Json& primal) {
  const std::string text = fmt::format(
      "{{\"format\": \"certificate/1\",\n\"claim\": {},\n\"model\": {},\"dual\": {},\n\"primal\": "
      "{}}}\n",
      dump_json(claim), cmdp_text(problem, NumberStyle::fractions), dump_json(dual),
      dump_json(primal));
  require_under_limit(static_cast<double>(text.size()));
  const Json document = parse_json(text);
  verify_certificate(document, problem_in(document));
  write_text_file(path, text);
}

}  // namespace

void require_certifiable(const Problem& problem) {
  constexpr double kLeastBytesOfTransition = 18;
  require_under_limit(kLeastBytesOfTransition *
                      static_cast<double>(problem.model->transition_count()));
}

void write_certificate(const std::filesystem::path& path, const Problem& problem,
                       const Solution& solution) {
  const Witness<Rational>& witness = *solution.witness;
  Json dual{{"level", witness.level.str()}};
  dual.update(json_of(witness.dual));
  Json primal;
  for (const Part<Rational>& part : witness.primal) primal.push_back(json_of(part, *problem.model));
  write_checked(path, problem,
                {{"low", solution.proof->low.str()}, {"high", solution.proof->high.str()}}, dual,
                primal);
}

void write_certificate(const std::filesystem::path& path, const Problem& problem,
                       const Obstacle<Rational>& obstacle) {
  Json dual = json_of(obstacle.dual);
  if (obstacle.denominator) dual["denominator"] = std::to_string(*obstacle.denominator);
  write_checked(path, problem, {{"infeasible", true}}, dual, Json::array());
}

std::string supported_text(const Rational& low, const Rational& high, int most_digits) {
  int digits = most_digits;
  while (digits > 1 && decimal_text(low, digits) != decimal_text(high, digits)) --digits;
  return decimal_text(low, digits);
}

}  // namespace unichain::api
