#include "unichain/simulation/policy_class.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include <fmt/format.h>

#include "policies/builtin.hpp"
#include "unichain/formats/formats.hpp"
#include "unichain/support/lanes.hpp"

namespace unichain {
namespace {

SparseRows policy_inputs(const PolicyClass& policy_class, const StateTable& states) {
  const Features* features = policy_class.features();
  return features != nullptr ? feature_table(*features, states) : SparseRows();
}

std::vector<SettingSpec> input_settings(const std::string& default_features) {
  return {
      text_setting("policy_features", {}, default_features, "the features that the policy reads"),
      count_setting("policy_size", "", {.low = 1, .high = 1e7}, "", "their resolution"),
      file_setting("policy_file", "their file, for policy_features=table")};
}

std::shared_ptr<const Features> input_features(const Space& space, const Settings& settings,
                                               const Registry<FeatureFactory>& features) {
  const bool from_file = settings.has("policy_file");
  const std::string& kind = settings.text("policy_features");
  if (from_file && kind != "table") throw InputError("policy_file needs policy_features=table");
  return features.at(kind).value(space,
                                 {settings.has("policy_size") ? settings.count("policy_size") : 0,
                                  from_file ? settings.text("policy_file") : ""});
}

std::shared_ptr<const PolicyClass> pairs_from_file(const Space& space, const Settings& settings,
                                                   const Registry<FeatureFactory>& /*features*/) {
  const StateTable& states = space.require_listed("policy=pairs");
  if (!settings.has("policy_file")) throw InputError("policy=pairs needs policy_file");
  const std::string& file = settings.text("policy_file");
  const Table rows = read_number_table(file);
  if (rows.size() != states.choice_count()) {
    throw InputError(
        fmt::format("{} has {} rows of features, but the model has {} available pairs of a state "
                    "and an action",
                    file, rows.size(), states.choice_count()));
  }
  return choice_feature_policy(naming_place(file, [&] { return sparse_rows(rows); }));
}

}  // namespace

std::vector<double> PolicyClass::initial_parameters(Random& /*random*/) const {
  return std::vector<double>(parameter_count());
}

void PolicyClass::set_logits(std::span<const double> /*logits*/,
                             std::span<double> /*theta*/) const {
  throw InputError("a policy class with free logits must override set_logits()");
}

std::span<const Sample> DenseScores::assign(std::span<const Sample> samples, std::size_t choices,
                                            std::size_t columns) {
  if (columns != columns_) values_.clear();
  columns_ = columns;
  width_ = whole_lanes(columns);
  values_.resize(std::max(values_.size(), samples.size() * width_));
  rows_.resize(samples.size());
  if (choices > 2 * samples.size()) {
    std::iota(rows_.begin(), rows_.end(), 0);
    return samples;
  }
  // A choice's row is the count of the choices before its first sample, which needs no branch.
  rows_of_choices_.assign(choices, std::numeric_limits<std::uint32_t>::max());
  distinct_.resize(samples.size());
  std::uint32_t count = 0;
  for (std::size_t t = 0; t < samples.size(); ++t) {
    std::uint32_t& row = rows_of_choices_[samples[t].choice];
    distinct_[count] = samples[t];
    const std::uint32_t known = row;
    rows_[t] = row = std::min(known, count);
    count += known >> 31;
  }
  return {distinct_.data(), count};
}

void softmax(std::span<double> logits) {
  const double largest = std::ranges::max(logits);
  double total = 0;
  for (double& logit : logits) total += logit = std::exp(logit - largest);
  const double scale = 1 / total;
  for (double& logit : logits) logit *= scale;
}

Registry<PolicyClassFactory> builtin_policy_classes() {
  using FeatureRegistry = Registry<FeatureFactory>;
  Registry<PolicyClassFactory> registry("policy class");
  registry.add({"tabular",
                "softmax with one logit per state and action",
                {},
                [](const Space& space, const Settings&, const FeatureRegistry&) {
                  return tabular_softmax(space.require_listed("policy=tabular"));
                }});
  registry.add({"reduced",
                "tabular softmax with each state's last logit fixed at 0",
                {},
                [](const Space& space, const Settings&, const FeatureRegistry&) {
                  space.require_listed("policy=reduced");
                  return reduced_softmax(space.listed);
                }});
  registry.add(
      {"log-linear", "softmax of logits linear in the state's features", input_settings("fourier"),
       [](const Space& space, const Settings& settings, const FeatureRegistry& features) {
         return log_linear_softmax(input_features(space, settings, features), space.action_count);
       }});
  std::vector<SettingSpec> network = input_settings("coordinates");
  network.push_back(count_setting("hidden", "", {.low = 1, .high = kMostHiddenUnits},
                                  std::to_string(kUsualHiddenUnits), "hidden units"));
  registry.add({"neural", "softmax of a network with one hidden tanh layer", network,
                [](const Space& space, const Settings& settings, const FeatureRegistry& features) {
                  return neural_softmax(input_features(space, settings, features),
                                        settings.count("hidden"), space.action_count);
                }});
  registry.add({"pairs",
                "softmax of logits linear in given features of the state and the action",
                {file_setting("policy_file", "a row for each available pair, in order of state")},
                pairs_from_file});
  return registry;
}

Policy policy_at(const PolicyClass& policy_class, std::span<const double> theta,
                 const StateTable& states) {
  if (theta.size() != policy_class.parameter_count()) {
    throw InputError(fmt::format("theta has {} entries, but the policy class has {} parameters",
                                 theta.size(), policy_class.parameter_count()));
  }
  const SparseRows inputs = policy_inputs(policy_class, states);
  Policy policy(states.choice_count());
  for (std::size_t row = 0; row < states.size(); ++row) {
    const PolicyInput state = PolicyBlock{states, inputs, {}}.input(row);
    policy_class.probabilities(
        theta, state, std::span(policy).subspan(state.choices.first, state.choices.size()));
  }
  return policy;
}

PolicyTables policy_tables(const PolicyClass& policy_class, std::span<const double> theta,
                           const StateTable& states) {
  PolicyTables tables{policy_at(policy_class, theta, states), SparseRows(theta.size())};
  std::vector<Sample> samples;
  for (std::uint32_t row = 0; row < states.size(); ++row) {
    for (const std::size_t choice : states.choices(row)) {
      samples.push_back({row, static_cast<std::uint32_t>(choice), row});
    }
  }
  policy_class.scores(theta, {states, policy_inputs(policy_class, states), tables.policy}, samples,
                      tables.scores);
  return tables;
}

}  // namespace unichain
