#include "probe/small_model.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "unichain/model/model_builder.hpp"

namespace unichain::api {
namespace {

using SmallAction = SmallModel::Action;
constexpr int kTwentieths = SmallModel::kWhole;

/// The ends of the range are likelier than the rest.
int random_value(Random& random) {
  return random.chance(0.3) ? kTwentieths * static_cast<int>(random.below(2))
                            : static_cast<int>(random.below(kTwentieths + 1));
}

SmallAction random_action(std::size_t states, Random& random) {
  constexpr std::array kChances{20, 20, 20, 19, 18, 16, 10, 10};
  return {random.below(states), kChances[random.below(kChances.size())], random.below(states),
          random_value(random), random_value(random)};
}

/// What led to it leads to `heir`, or where that is the state itself, stays in place.
SmallModel without_state(SmallModel model, std::size_t gone, std::size_t heir) {
  for (std::size_t state = 0; state < model.actions.size(); ++state) {
    for (SmallAction& action : model.actions[state]) {
      for (std::size_t* const to : {&action.next, &action.other}) {
        if (*to == gone) *to = heir == gone ? state : heir;
        if (*to > gone) --*to;
      }
    }
  }
  model.actions.erase(model.actions.begin() + static_cast<std::ptrdiff_t>(gone));
  return model;
}

/// Sure moves, and values of 0, ½ or 1.
std::vector<SmallAction> plainer_actions(const SmallAction& action, bool has_cost) {
  const auto rounded = [](int value) {
    return (value + kTwentieths / 4) / (kTwentieths / 2) * (kTwentieths / 2);
  };
  std::vector<SmallAction> plainer(3, action);
  if (action.next != action.other) plainer[0].chance = kTwentieths;
  plainer[1].reward = rounded(action.reward);
  if (has_cost) plainer[2].cost = rounded(action.cost);
  std::erase(plainer, action);
  return plainer;
}

}  // namespace

bool SmallModel::communicates() const {
  for (std::size_t start = 0; start < actions.size(); ++start) {
    std::vector<std::size_t> reached{start};
    for (std::size_t i = 0; i < reached.size(); ++i) {
      for (const Action& action : actions[reached[i]]) {
        for (const std::size_t to : {action.next, action.chance < kWhole ? action.other : start}) {
          if (std::ranges::count(reached, to) == 0) reached.push_back(to);
        }
      }
    }
    if (reached.size() < actions.size()) return false;
  }
  return true;
}

Problem SmallModel::problem() const {
  const auto share = [](int twentieths) { return static_cast<double>(twentieths) / kWhole; };
  ModelBuilder builder("probe", actions.size(), actions[0].size());
  for (std::size_t state = 0; state < actions.size(); ++state) {
    for (std::size_t index = 0; index < actions[state].size(); ++index) {
      const Action& action = actions[state][index];
      const int chance = action.next == action.other ? kWhole : action.chance;
      builder.add_transition(state, index, action.next, share(chance));
      builder.add_transition(state, index, action.other, share(kWhole - chance));
    }
  }
  builder.add_reward("reward", [&](std::size_t state, std::size_t index) {
    return share(actions[state][index].reward);
  });
  if (bound)
    builder.add_signal("cost", [&](std::size_t state, std::size_t index) {
      return share(actions[state][index].cost);
    });
  Problem made = make_problem(std::move(builder).build());
  if (bound)
    made.constraints.push_back(
        make_constraint(*made.model, "cost", Relation::at_most, share(*bound)));
  return made;
}

SmallModel random_small_model(std::size_t most_states, bool has_bound, Random& random) {
  const std::size_t states = 1 + random.below(most_states);
  SmallModel model{.actions = {states, std::vector<SmallAction>(random.chance(0.75) ? 2 : 3)}};
  if (has_bound) model.bound = 2 + static_cast<int>(random.below(kTwentieths - 4));
  do {
    for (std::vector<SmallAction>& actions : model.actions) {
      for (SmallAction& action : actions) action = random_action(states, random);
    }
  } while (!model.communicates());
  return model;
}

SmallModel mutated(SmallModel model, Random& random) {
  do {
    std::vector<SmallAction>& actions = model.actions[random.below(model.actions.size())];
    SmallAction& action = actions[random.below(actions.size())];
    const SmallAction fresh = random_action(model.actions.size(), random);
    if (random.chance(0.4)) action.reward = fresh.reward;
    if (random.chance(0.3)) action.cost = fresh.cost;
    if (random.chance(0.3)) action.chance = fresh.chance;
    if (random.chance(0.2)) action.next = fresh.next;
    if (random.chance(0.2)) action.other = fresh.other;
    if (model.bound && random.chance(0.2)) *model.bound += static_cast<int>(random.below(5)) - 2;
  } while (random.chance(0.5));
  return model;
}

std::vector<SmallModel> simplifications(const SmallModel& model, bool keeps_bound) {
  std::vector<SmallModel> simpler;
  const std::size_t states = model.actions.size();
  const std::size_t count = model.actions[0].size();
  for (std::size_t gone = 0; states > 1 && gone < states; ++gone) {
    for (std::size_t heir = 0; heir < states; ++heir)
      simpler.push_back(without_state(model, gone, heir));
  }
  if (model.bound && !keeps_bound) simpler.emplace_back(model).bound.reset();
  for (std::size_t gone = 0; count > 2 && gone < count; ++gone) {
    for (std::vector<SmallAction>& actions : simpler.emplace_back(model).actions)
      actions.erase(actions.begin() + static_cast<std::ptrdiff_t>(gone));
  }
  for (std::size_t state = 0; state < states; ++state) {
    for (std::size_t index = 0; index < count; ++index) {
      for (const SmallAction& action :
           plainer_actions(model.actions[state][index], model.bound.has_value()))
        simpler.emplace_back(model).actions[state][index] = action;
    }
  }
  return simpler;
}

}  // namespace unichain::api
