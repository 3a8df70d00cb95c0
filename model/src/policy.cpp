#include "unichain/model/policy.hpp"

#include <cmath>

#include <fmt/format.h>

#include "unichain/model/model_builder.hpp"
#include "unichain/support/errors.hpp"

namespace unichain {

Policy uniform_policy(const Model& model) {
  Policy policy(model.choice_count());
  for (std::size_t choice = 0; choice < policy.size(); ++choice) {
    policy[choice] = 1 / static_cast<double>(model.choices(model.state_of(choice)).size());
  }
  return policy;
}

Policy to_policy(const Model& model, const DeterministicPolicy& choices) {
  Policy policy(model.choice_count());
  for (const std::size_t choice : choices) policy[choice] = 1;
  return policy;
}

Policy policy_from_weights(const Model& model, std::span<const double> weights, Policy fallback) {
  for (std::size_t state = 0; state < model.state_count(); ++state) {
    double total = 0;
    for (const std::size_t choice : model.choices(state)) total += weights[choice];
    if (total <= 0) continue;
    for (const std::size_t choice : model.choices(state))
      fallback[choice] = weights[choice] / total;
  }
  return fallback;
}

std::vector<double> state_means(const Model& model, const Policy& policy,
                                std::span<const double> per_choice) {
  std::vector<double> means(model.state_count());
  for (std::size_t choice = 0; choice < policy.size(); ++choice) {
    means[model.state_of(choice)] += policy[choice] * per_choice[choice];
  }
  return means;
}

void require_tabular(const Model& model) {
  if (model.state_count() * model.action_count() > kMaxTransitions) {
    throw InputError(
        fmt::format("a table of {} states by {} actions is over the limit of {} entries",
                    model.state_count(), model.action_count(), kMaxTransitions));
  }
}

Table to_table(const Model& model, std::span<const double> per_choice) {
  require_tabular(model);
  Table table(model.state_count(), std::vector<double>(model.action_count()));
  for (std::size_t choice = 0; choice < per_choice.size(); ++choice) {
    table[model.state_of(choice)][model.action_of(choice)] = per_choice[choice];
  }
  return table;
}

Policy policy_from_table(const Model& model, const Table& table) {
  if (table.size() != model.state_count()) {
    throw InputError(fmt::format("the policy has {} rows, but the model has {} states",
                                 table.size(), model.state_count()));
  }
  Policy weights(model.choice_count());
  for (std::size_t state = 0; state < table.size(); ++state) {
    const auto reject = [&](const std::string& cause) {
      return InputError("the policy in state " + model.state_labels().quoted(state) + cause);
    };
    const std::vector<double>& row = table[state];
    if (row.size() != model.action_count()) {
      throw reject(fmt::format(" has {} entries for {} actions", row.size(), model.action_count()));
    }
    double total = 0;
    for (std::size_t action = 0; action < row.size(); ++action) {
      if (row[action] == 0) continue;
      const std::optional<std::size_t> choice = model.find_choice(state, action);
      if (!choice || !(row[action] > 0)) {
        throw reject(fmt::format(
            " gives {} to action {}, {}", row[action], model.action_labels().quoted(action),
            choice ? "which is no probability" : "which is unavailable there"));
      }
      total += weights[*choice] = row[action];
    }
    if (std::abs(total - 1) > kRowSumTolerance) {
      throw reject(fmt::format(" sums to {:.12g}, not 1", total));
    }
  }
  return policy_from_weights(model, weights, weights);
}

}  // namespace unichain
