#include "unichain/exact/suprema.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include "chain/elimination.hpp"
#include "pricing/end_components.hpp"
#include "unichain/exact/chain.hpp"
#include "unichain/exact/every_policy.hpp"
#include "unichain/support/random.hpp"

namespace unichain {
namespace {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();

/// The end components among the states that are not `excluded`.
EndComponents components_avoiding(const Model& model, const std::vector<bool>& excluded) {
  std::vector<bool> allowed(model.choice_count());
  for (std::size_t choice = 0; choice < allowed.size(); ++choice)
    allowed[choice] = !excluded[model.state_of(choice)];
  return end_components(model, std::move(allowed));
}

void stay_inside(const Model& model, const EndComponents& components, DeterministicPolicy& policy) {
  for (std::size_t choice = 0; choice < model.choice_count(); ++choice) {
    if (components.internal[choice] && !components.internal[policy[model.state_of(choice)]])
      policy[model.state_of(choice)] = choice;
  }
}

/// Each quantity is linear-fractional in every row of the policy, so its supremum is at a
/// deterministic one. A softmax keeps the uniform policy's recurrent class R, so in the limit its
/// C_tar is tr D over R and its C_hit is the time to reach R.
class SupremumSearch {
 public:
  SupremumSearch(const Model& model, const Budget& budget, const Control& control)
      : model_(model),
        budget_(budget),
        control_(control),
        support_(chain_structure(model, uniform_policy(model))) {}

  Suprema run() {
    double policies = 1;
    for (std::size_t state = 0; state < model_.state_count(); ++state)
      policies *= static_cast<double>(model_.choices(state).size());
    const auto states = static_cast<double>(model_.state_count());
    const double cost = 1e4 + 2000 * states + std::min(states * states * states, 3e4 * states);
    const bool enumerate = policies * cost <= budget_.operations / 2 || policies == 1;
    if (enumerate) {
      visit_all();
      result_.reason = fmt::format("all {} deterministic policies were tried", policies);
      result_.unichain = !result_.witness;
    } else {
      climb(static_cast<std::size_t>(std::clamp(budget_.operations / 8 / cost, 3.0, 2e4)));
      decide_by_graph(policies);
    }
    if (support_.classes.size() == 1) {
      // An end component outside R holds a softmax policy for as long as it likes.
      if (components_avoiding(model_, support_.is_recurrent).states.count > 0)
        best_[0] = best_[1] = kUnbounded;
      result_.c_tar = {best_[2], enumerate || best_[2] == kUnbounded};
    }
    const bool all_recurrent = support_.recurrent_states.size() == model_.state_count();
    result_.c_hit = {best_[0],
                     best_[0] == kUnbounded || (enumerate && (!result_.witness || policies == 1))};
    result_.c_hit_full_support = {best_[1], enumerate || all_recurrent || best_[1] == kUnbounded};
    return result_;
  }

 private:
  using Scores = std::array<double, 3>;

  /// C_hit, the time to reach R, and tr D over R.
  Scores visit(const DeterministicPolicy& choices) {
    control_.throw_if_stopped();
    const PolicyChain chain(model_, to_policy(model_, choices), budget_);
    const ChainStructure& structure = chain.structure();
    if (structure.classes.size() > 1 && !result_.witness) result_.witness = choices;
    const std::size_t inside = std::ranges::count_if(
        structure.classes, [&](const auto& states) { return support_.is_recurrent[states[0]]; });
    Scores scores{chain.c_hit(),
                  inside < structure.classes.size() ? kUnbounded : time_to_support(chain.policy()),
                  0};
    if (inside > support_.classes.size()) {
      // A slight leak from one class to the other makes the first transient, for as long as we
      // like.
      scores[0] = scores[2] = kUnbounded;
    } else if (structure.classes.size() == 1) {
      scores[2] = chain.deviation_trace(support_.recurrent_states);
    } else if (support_.classes.size() == 1) {
      scores[2] = trace_after_escape(choices);
    }
    scores[0] = std::max(scores[0], scores[1]);
    for (std::size_t i = 0; i < best_.size(); ++i) best_[i] = std::max(best_[i], scores[i]);
    return scores;
  }

  /// tr D over R does not depend on the states outside it, so they may as well move in.
  double trace_after_escape(const DeterministicPolicy& choices) const {
    Policy policy = uniform_policy(model_);
    for (const std::size_t state : support_.recurrent_states) {
      for (const std::size_t choice : model_.choices(state))
        policy[choice] = choice == choices[state] ? 1 : 0;
    }
    return PolicyChain(model_, std::move(policy), budget_)
        .deviation_trace(support_.recurrent_states);
  }

  double time_to_support(const Policy& policy) const {
    if (support_.recurrent_states.size() == model_.state_count()) return 0;
    const std::vector<std::uint32_t> roots(support_.recurrent_states.begin(),
                                           support_.recurrent_states.end());
    const Elimination<Wide> factors(chain_of<Wide>(model_, policy), roots, budget_);
    return std::ranges::max(
        convert_all<double>(factors.solve(std::vector<Wide>(model_.state_count(), 1))));
  }

  void visit_all() {
    DeterministicPolicy policy = first_choices(model_);
    do visit(policy);
    while (next_policy(model_, policy));
  }

  /// Random single changes, kept when they do not lower the score, for each score in turn.
  void climb(std::size_t visits) {
    Random random(0, Stream::search);
    const auto any_choice = [&](std::size_t state) {
      return model_.choices(state).first + random.below(model_.choices(state).size());
    };
    for (std::size_t aim = 0; aim < best_.size(); ++aim) {
      DeterministicPolicy policy = first_choices(model_);
      for (std::size_t state = 0; state < policy.size(); ++state) policy[state] = any_choice(state);
      double height = visit(policy)[aim];
      for (std::size_t step = 1; step < visits / best_.size() && height != kUnbounded; ++step) {
        const std::size_t state = random.below(policy.size());
        const std::size_t previous = std::exchange(policy[state], any_choice(state));
        const double score = previous == policy[state] ? height : visit(policy)[aim];
        if (score < height) policy[state] = previous;
        height = std::max(height, score);
      }
    }
  }

  /// A state that no end component avoids is recurrent under every policy, which proves the model
  /// unichain. Two disjoint end components prove that it is not.
  void decide_by_graph(double policies) {
    const std::size_t states = model_.state_count();
    const auto tries = static_cast<std::size_t>(std::clamp(
        2e7 / static_cast<double>(model_.transition_count()), 2.0, static_cast<double>(states)));
    for (std::size_t attempt = 0; attempt < tries && !result_.witness; ++attempt) {
      const std::size_t state = attempt * (states - 1) / std::max<std::size_t>(tries - 1, 1);
      std::vector<bool> excluded(states);
      excluded[state] = true;
      const EndComponents avoiding = components_avoiding(model_, excluded);
      if (avoiding.states.count == 0) {
        result_.unichain = true;
        result_.reason = "every policy reaches state " + model_.state_labels().quoted(state) +
                         " from everywhere";
        return;
      }
      DeterministicPolicy policy = first_choices(model_);
      stay_inside(model_, avoiding, policy);
      const ChainStructure structure = chain_structure(model_, to_policy(model_, policy));
      excluded.assign(states, false);
      for (const std::size_t member : structure.classes.back()) excluded[member] = true;
      const EndComponents rest = components_avoiding(model_, excluded);
      stay_inside(model_, rest, policy);
      if (rest.states.count > 0) visit(policy);
    }
    if (result_.witness) result_.unichain = false;
    result_.reason = result_.witness ? "a policy with several recurrent classes was found"
                                     : fmt::format(
                                           "no test applied, and {:.3g} deterministic policies are "
                                           "too many to try without --force",
                                           policies);
  }

  const Model& model_;
  Budget budget_;
  const Control& control_;
  ChainStructure support_;
  Scores best_{};
  Suprema result_;
};

}  // namespace

bool every_policy_reaches(const Model& model, std::size_t state) {
  std::vector<bool> excluded(model.state_count());
  excluded[state] = true;
  return components_avoiding(model, excluded).states.count == 0;
}

bool every_deterministic_policy(const Model& model, const Budget& budget,
                                const std::function<bool(const Policy&)>& test) {
  const double each = 1e5 + 100 * static_cast<double>(model.transition_count());
  double spent = 0;
  DeterministicPolicy policy = first_choices(model);
  do {
    budget.require("a test of every policy", spent += each, 0);
    if (!test(to_policy(model, policy))) return false;
  } while (next_policy(model, policy));
  return true;
}

Suprema policy_suprema(const Model& model, const Budget& budget, const Control& control) {
  return SupremumSearch(model, budget, control).run();
}

}  // namespace unichain
