#include "unichain/engine/instance.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "unichain/formats/formats.hpp"
#include "unichain/model/rational.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/json.hpp"

namespace unichain {
namespace {

/// cmdp/1 takes a fraction as a string, wherever a double would not be exact.
void write_fraction(Json& place, const Rational& value) {
  if (shortest_decimal(place.get<double>()) != value) place = value.str();
}

void write_fractions(const Problem& problem, Json& document) {
  const RationalProblem exact = rational_problem(problem);
  for (std::size_t i = 0; i < exact.probabilities.size(); ++i)
    write_fraction(document["transitions"][i][3], exact.probabilities[i]);
  const Model& model = *problem.model;
  for (std::size_t g = 0; g < exact.signals.size(); ++g) {
    Json& table = g == 0 ? document["reward"] : document["constraints"][g - 1]["values"];
    for (std::size_t choice = 0; choice < model.choice_count(); ++choice)
      write_fraction(table[model.state_of(choice)][model.action_of(choice)],
                     exact.signals[g][choice]);
  }
  for (std::size_t state = 0; document.contains("initial") && state < exact.initial.size(); ++state)
    write_fraction(document["initial"][state], exact.initial[state]);
}

Json unknowns_json(const Instance& instance) {
  const Unknowns& unknowns = instance.unknowns;
  Json numbers = unknowns.numbers;
  for (const auto& [name, values] : unknowns.numbers) {
    const std::vector<Rational> exact = exact_numbers(instance, name);
    for (std::size_t i = 0; i < values.size(); ++i) write_fraction(numbers[name][i], exact[i]);
  }
  return {{"policy", unknowns.policy},
          {"second_policy", unknowns.second_policy},
          {"second_kernel", unknowns.second_kernel},
          {"numbers", numbers}};
}

/// A solved number may have more digits above and below the line than a double has room for.
Rational read_fraction(const Json& item, const std::string& place) {
  if (!item.is_string()) return shortest_decimal(json_real(item, place));
  Rational value;
  const bool is_fraction = mpq_set_str(value.gmp(), item.get<std::string>().c_str(), 10) == 0 &&
                           mpz_sgn(mpq_denref(value.gmp())) > 0;
  if (is_fraction) mpq_canonicalize(value.gmp());
  if (!is_fraction || !std::isfinite(nearest_double(value)))
    reject_json(item, place, "a finite number, or a fraction such as \"1/3\"");
  return value;
}

Unknowns read_unknowns(const Json& json) {
  require_known_keys(json, "unknowns", {"policy", "second_policy", "second_kernel", "numbers"});
  const auto list = [&](const char* key) { return json.value(key, Json::array()); };
  Unknowns unknowns{json_reals(list("policy"), "unknowns.policy"),
                    json_reals(list("second_policy"), "unknowns.second_policy"),
                    json_table(list("second_kernel"), "unknowns.second_kernel")};
  const Json numbers = json.value("numbers", Json::object());
  if (!numbers.is_object()) reject_json(numbers, "unknowns.numbers", "an object");
  for (const auto& item : numbers.items()) {
    const std::string place = "unknowns.numbers." + item.key();
    std::vector<Rational> values;
    for (const Json& entry : json_list(item.value(), place))
      values.push_back(read_fraction(entry, place));
    unknowns.set_exactly(item.key(), std::move(values));
  }
  return unknowns;
}

}  // namespace

void Unknowns::set_exactly(const std::string& name, std::vector<Rational> values) {
  numbers[name].resize(values.size());
  std::ranges::transform(values, numbers[name].begin(), nearest_double);
  fractions[name] = std::move(values);
}

std::vector<Rational> exact_numbers(const Instance& instance, const std::string& name) {
  const std::vector<double>& values = instance.unknowns.numbers.at(name);
  const auto exact = instance.unknowns.fractions.find(name);
  // A caller may have replaced the doubles since.
  if (exact != instance.unknowns.fractions.end() &&
      std::ranges::equal(exact->second, values, {}, nearest_double))
    return exact->second;
  std::vector<Rational> decimals(values.size());
  std::ranges::transform(values, decimals.begin(), shortest_decimal);
  return decimals;
}

std::string instance_text(const Instance& instance) {
  Json document = {{"format", "instance/1"},
                   {"name", instance.name},
                   {"checks", instance.checks},
                   {"settings", instance.settings}};
  if (instance.theta) document["theta"] = *instance.theta;
  if (!instance.choice_features.empty()) document["choice_features"] = instance.choice_features;
  if (!instance.critic_features.empty()) document["critic_features"] = instance.critic_features;
  document["model"] = parse_json(cmdp_text(instance.problem));
  if (!instance.claim.empty()) {
    write_fractions(instance.problem, document["model"]);
    document["claim"] = instance.claim;
    document["unknowns"] = unknowns_json(instance);
  }
  return dump_json(document) + '\n';
}

std::optional<Instance> parse_instance(std::string_view text) {
  // A large model file is then parsed only once, by its own reader.
  if (text.find("\"instance/") == std::string_view::npos) return std::nullopt;
  const Json document = parse_json(text);
  if (!document.is_object() || !document.contains("model")) return std::nullopt;
  require_format(document, "instance/1");
  require_known_keys(document, "the instance",
                     {"format", "name", "checks", "settings", "theta", "choice_features",
                      "critic_features", "model", "claim", "unknowns"});

  Instance instance{
      json_text(document.value("name", Json("instance")), "name"),
      naming_place("model", [&] { return parse_cmdp(dump_json(document["model"])); })};
  const Json settings = document.value("settings", Json::object());
  if (!settings.is_object()) reject_json(settings, "settings", "an object");
  for (const auto& item : settings.items())
    instance.settings[item.key()] = json_setting(item.value(), "settings." + item.key());
  if (document.contains("theta")) instance.theta = json_reals(document["theta"], "theta");
  instance.choice_features =
      json_table(document.value("choice_features", Json::array()), "choice_features");
  instance.critic_features =
      json_table(document.value("critic_features", Json::array()), "critic_features");
  const Json checks = document.value("checks", Json::array());
  for (const Json& id : json_list(checks, "checks"))
    instance.checks.push_back(json_text(id, "checks"));
  instance.claim = json_text(document.value("claim", Json("")), "claim");
  instance.unknowns = read_unknowns(document.value("unknowns", Json::object()));
  return instance;
}

}  // namespace unichain
