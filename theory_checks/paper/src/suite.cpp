#include "unichain/paper/suite.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "unichain/model/catalogue.hpp"
#include "unichain/model/model_builder.hpp"

namespace unichain {
namespace {

using Successor = std::function<std::size_t(std::size_t state, std::size_t action)>;

/// Deterministic moves, with a constraint that the margin is at least 0. A row of one value serves
/// every action. One logit favours the first action in every state.
Instance small_instance(const std::string& name, std::size_t actions, const Successor& next,
                        const Table& reward, const Table& margin) {
  ModelBuilder builder(name, reward.size(), actions);
  Instance instance{.name = name};
  for (std::size_t state = 0; state < reward.size(); ++state) {
    for (std::size_t action = 0; action < actions; ++action) {
      builder.add_transition(state, action, next(state, action), 1);
      instance.choice_features.push_back({action == 0 ? 1.0 : 0.0});
    }
  }
  const auto from = [](const Table& table) {
    return [&table](std::size_t state, std::size_t action) {
      return table[state][action % table[state].size()];
    };
  };
  builder.add_signal("r", from(reward));
  builder.add_signal("c", from(margin));
  instance.problem = make_problem(std::move(builder).build(), "r");
  instance.problem.constraints = {
      make_constraint(*instance.problem.model, "c", Relation::at_least, 0)};
  return instance;
}

Instance bandit(const std::string& name, std::vector<double> reward, std::vector<double> margin,
                Assignments settings = {}) {
  const std::size_t arms = std::max<std::size_t>(2, reward.size());
  Instance instance = small_instance(name, arms, [](std::size_t, std::size_t) { return 0; },
                                     {std::move(reward)}, {std::move(margin)});
  instance.settings = std::move(settings);
  return instance;
}

/// r is 0 and c is −1 in `length` transient states. Both are 1 in the absorbing one after them.
Instance absorbed(const std::string& name, std::size_t length, const Successor& next) {
  Table reward(length, {0});
  reward.push_back({1});
  Table margin(length, {-1});
  margin.push_back({1});
  return small_instance(
      fmt::format("{}-{}", name, length), 2,
      [&](std::size_t state, std::size_t action) {
        return state == length ? length : next(state, action);
      },
      reward, margin);
}

Instance line(std::size_t length) {
  return absorbed("line", length, [](std::size_t state, std::size_t) { return state + 1; });
}

Instance heads(std::size_t length) {
  return absorbed("heads", length, [](std::size_t state, std::size_t action) {
    return action == 0 ? state + 1 : 0;
  });
}

/// A walk on a line that is rarely stopped for a vote: yes if it is right of the middle. The
/// outcome lasts long, yes alone pays, and the walk then starts again from the middle.
Instance vote() {
  constexpr std::size_t kMiddle = 80;
  constexpr std::size_t kYes = 2 * kMiddle + 1;
  constexpr std::size_t kNo = kYes + 1;
  constexpr double kStop = 5e-4;
  constexpr double kRestart = 5e-5;
  ModelBuilder builder("vote", kNo + 1, 2);
  Instance instance{.name = "vote", .settings = {{"theta_radius", "0.002"}}};
  for (std::size_t state = 0; state <= kNo; ++state) {
    for (std::size_t action = 0; action < 2; ++action) {
      instance.choice_features.push_back({action == 0 ? 1.0 : 0.0});
      if (state >= kYes) {
        builder.add_transition(state, action, state, 1 - kRestart);
        builder.add_transition(state, action, kMiddle, kRestart);
        continue;
      }
      const std::size_t next =
          action == 0 ? std::min(state + 1, 2 * kMiddle) : std::max<std::size_t>(state, 1) - 1;
      builder.add_transition(state, action, next, 1 - kStop);
      builder.add_transition(state, action, state > kMiddle ? kYes : kNo, kStop);
    }
  }
  builder.add_signal("r", [](std::size_t state, std::size_t) { return state == kYes ? 1.0 : 0.0; });
  instance.problem = make_problem(std::move(builder).build(), "r");
  return instance;
}

Instance iid_with_features(const std::string& name, Table features) {
  Instance instance = independent_states();
  instance.name = name;
  instance.critic_features = std::move(features);
  return instance;
}

Instance with_settings(Instance instance, Assignments settings) {
  instance.settings = std::move(settings);
  return instance;
}

Instance built_in(const std::string& spec, Assignments settings = {}) {
  return {spec.substr(0, spec.find(':')), make_model(spec), std::move(settings)};
}

SuiteCase pinned(Instance instance, std::string_view refuted, std::string_view holding,
                 std::string_view open = "", std::string_view measured = "") {
  SuiteCase result{std::move(instance)};
  for (const auto& [ids, verdict] :
       {std::pair(refuted, Verdict::refuted), std::pair(holding, Verdict::holds),
        std::pair(open, Verdict::inconclusive), std::pair(measured, Verdict::measured)}) {
    for (const std::string& id : split(ids, ' ')) {
      if (id.empty()) continue;
      result.pinned[id] = verdict;
      result.instance.checks.push_back(id);
    }
  }
  return result;
}

}  // namespace

Instance absorbed_walk(std::size_t length) {
  return absorbed("walk", length, [](std::size_t state, std::size_t action) {
    return action == 0 ? state + 1 : std::max<std::size_t>(state, 1) - 1;
  });
}

Instance independent_states() {
  Instance instance = small_instance(
      "iid", 2, [](std::size_t, std::size_t action) { return action; }, {{1}, {0}}, {{0}, {0}});
  instance.problem.constraints.clear();
  instance.critic_features = {{1}, {-1}};
  return instance;
}

std::vector<SuiteCase> builtin_suite() {
  Instance skewed = bandit("skewed-bandit", {0}, {-1, 1});
  skewed.theta = {{-std::log(3.0)}};
  Instance interior_bandit = bandit("interior-bandit", {1, 0}, {-0.25, 1}, {{"policy", "reduced"}});
  Instance cycle =
      small_instance("cycle", 2, [](std::size_t state, std::size_t) { return 1 - state; },
                     {{0}, {0}}, {{1}, {-0.5}});
  // Its critic sees nothing, so ε_app sets the floor of the natural gradient's bias.
  Instance blind = small_instance(
      "three-blind", 3, [](std::size_t, std::size_t action) { return action; }, {{1}, {1}, {0}},
      Table(3, {1}));
  blind.critic_features = Table(3, {1});
  Instance separate =
      small_instance("two-classes", 1, [](std::size_t state, std::size_t) { return state; },
                     {{0}, {1}}, {{0}, {0}});
  const std::string everywhere =
      "lemma-2 lemma-3 lemma-11 lemma-12 lemma-13 lemma-14 lemma-17 lemma-18 lemma-19 lemma-23 "
      "lemma-24 lemma-25 eq-119";

  return {
      pinned(built_in("ring"), "assumption-5", "assumption-1 assumption-2 lemma-4 " + everywhere,
             "", "assumption-3 assumption-4"),
      pinned(built_in("garnet:states=6,actions=2,branching=2,budget=0.6",
                      {{"critic", "aggregation"}, {"critic_size", "3"}}),
             "", everywhere),
      pinned(built_in("interior", {{"policy", "reduced"}}), "",
             "assumption-1 assumption-2 assumption-5 "
             "theorem-9 theorem-20 theorem-21",
             "", "assumption-3 assumption-4"),
      pinned(vote(), "lemma-25", ""),
      pinned(independent_states(), "theorem-7 theorem-10 inner-steps eq-142 eq-147",
             "theorem-20 theorem-21 lemma-17 eq-53"),
      // With iid's one feature, ε_app is 0 at θ alone, and its supremum saves Theorem 8.
      pinned(iid_with_features("iid-tabular", {{1, 0}, {0, 1}}), "theorem-8", "theorem-21"),
      pinned(iid_with_features("iid-blind", {{1}, {1}}), "", "eq-119"),
      pinned(std::move(blind), "", "theorem-8 theorem-21"),
      pinned(bandit("bandit", {0}, {1, -1}), "eq-16 lemma-19", "lemma-2 lemma-3 lemma-24"),
      pinned(bandit("three-arms", {1, 0, 1}, {1}), "theorem-7 theorem-8 theorem-20 theorem-21", ""),
      pinned(bandit("reward-bandit", {1, 0}, {1}, {{"t_max", "8"}}),
             "lemma-19 theorem-20 theorem-21 projection", ""),
      pinned(bandit("constant-bandit", {1}, {1}, {{"inner_steps", "10"}}), "theorem-10", ""),
      pinned(std::move(skewed), "lemma-23", ""),
      pinned(std::move(interior_bandit), "theorem-9", ""),
      pinned(std::move(cycle), "lemma-13 eq-53", "lemma-2 lemma-11 lemma-12 lemma-17 lemma-18"),
      pinned(with_settings(line(2), {{"burn_in", "1"}}), "eq-160", "lemma-11"),
      pinned(line(3), "lemma-14", ""),
      pinned(with_settings(heads(2), {{"theta_radius", "0.05"}}), "lemma-25 eq-160 burn-in",
             "lemma-4 lemma-24"),
      pinned(std::move(separate), "assumption-1 assumption-2", ""),
  };
}

}  // namespace unichain
