#include "chain/iterated_chain.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

namespace unichain {

IteratedChain::IteratedChain(const SparseChain<double>& chain, Partition components,
                             const Partition& classes)
    : chain_(chain),
      components_(std::move(components)),
      classes_(classes),
      members_(members_of(components_)),
      place_(chain.size(), kNone),
      systems_(components_.count) {}

void IteratedChain::set_kept_fill(double share) {
  kept_fill_ = share;
  for (std::unique_ptr<KrylovSystem>& system : systems_) system.reset();
}

template <class Visit>
void IteratedChain::for_each_exit(std::size_t state, const Visit& visit) const {
  for (const std::size_t edge : chain_.graph.edges(state)) {
    const std::uint32_t next = chain_.graph.targets[edge];
    if (components_.of[next] != components_.of[state]) visit(next, chain_.probabilities[edge]);
  }
}

// Where the likely moves leave no cycle, each state comes before its likely successors, so that one
// substitution follows the main flow.
void IteratedChain::order_members(std::size_t component) {
  const std::span<std::uint32_t> members =
      std::span(members_.targets).subspan(members_.starts[component], members_[component].size());
  std::vector<std::uint32_t> backwards;
  backwards.reserve(members.size());
  // The likeliest successor without a place, among those at least this share as likely as any.
  constexpr double kLikelyShare = 0.5;
  const auto onward = [&](std::uint32_t state) {
    std::uint32_t best = kNone;
    double chance = 0;
    double likeliest = 0;
    for (const std::size_t edge : chain_.graph.edges(state)) {
      const std::uint32_t next = chain_.graph.targets[edge];
      if (components_.of[next] != component) continue;
      likeliest = std::max(likeliest, chain_.probabilities[edge]);
      if (place_[next] != kNone || chain_.probabilities[edge] <= chance) continue;
      chance = chain_.probabilities[edge];
      best = next;
    }
    return chance >= kLikelyShare * likeliest ? best : kNone;
  };
  std::vector<std::uint32_t> path;
  for (const std::uint32_t first : members) {
    if (place_[first] == kNone) place_[path.emplace_back(first)] = 0;
    while (!path.empty()) {
      if (const std::uint32_t next = onward(path.back()); next != kNone) {
        place_[path.emplace_back(next)] = 0;
      } else {
        backwards.push_back(path.back());
        path.pop_back();
      }
    }
  }
  std::ranges::reverse_copy(backwards, members.begin());
  for (std::uint32_t i = 0; i < members.size(); ++i) place_[members[i]] = i;
}

const KrylovSystem& IteratedChain::system(std::size_t component) {
  if (systems_[component]) return *systems_[component];
  if (place_[members_[component][0]] == kNone) order_members(component);
  SparseChain<double> inner;
  std::vector<double> exits(members_[component].size());
  inner.reserve(exits.size(), chain_.probabilities.size() * exits.size() / chain_.size());
  for (const std::uint32_t state : members_[component]) {
    for (const std::size_t edge : chain_.graph.edges(state)) {
      const std::uint32_t next = chain_.graph.targets[edge];
      if (components_.of[next] == component) {
        inner.add(place_[next], chain_.probabilities[edge]);
      } else {
        exits[place_[state]] += chain_.probabilities[edge];
      }
    }
    inner.graph.end_node();
  }
  return *(systems_[component] =
               std::make_unique<KrylovSystem>(inner, std::move(exits), kept_fill_));
}

std::vector<double> IteratedChain::gathered(std::size_t component,
                                            const std::vector<double>& by_state) const {
  std::vector<double> own;
  own.reserve(members_[component].size());
  for (const std::uint32_t state : members_[component]) own.push_back(by_state[state]);
  return own;
}

void IteratedChain::scatter(std::size_t component, const std::vector<double>& own,
                            std::vector<double>& by_state) const {
  for (std::size_t i = 0; i < own.size(); ++i)
    by_state[members_[component][i]] = std::isfinite(own[i]) ? own[i] : 0;
}

std::optional<Iterate> IteratedChain::class_means(const std::vector<double>& g,
                                                  std::vector<double>& bias, double accuracy,
                                                  Effort& effort, std::span<const double> masses) {
  bias.resize(chain_.size());
  Iterate means{std::vector<double>(classes_.count)};
  for (std::size_t component = 0; component < components_.count; ++component) {
    const std::uint32_t own = class_of(component);
    if (own == kNone || (!masses.empty() && masses[own] == 0)) continue;
    const std::uint32_t first = members_[component][0];
    double& gain = means.values[own] = g[first];
    if (members_[component].size() == 1) {
      bias[first] = 0;
      continue;
    }
    for (const std::size_t edge : chain_.graph.edges(first))
      gain += chain_.probabilities[edge] * (bias[chain_.graph.targets[edge]] - bias[first]);
    const KrylovSystem& equations = system(component);
    std::vector<double> x = gathered(component, bias);
    const std::optional<double> residual =
        equations.solve(gathered(component, g), x, gain, accuracy, effort);
    scatter(component, x, bias);
    if (!residual) return std::nullopt;
    means.residual = std::max(means.residual, *residual);
  }
  return means;
}

std::optional<double> IteratedChain::extend_to(std::size_t component, const std::vector<double>& g,
                                               std::vector<double>& values, double accuracy,
                                               Effort& effort) {
  std::optional<double> common;
  const auto is_plain = [&](std::uint32_t state) {
    bool plain = g[state] == 0;
    for_each_exit(state, [&](std::uint32_t next, double) {
      plain = plain && common.value_or(values[next]) == values[next];
      common = values[next];
    });
    return plain;
  };
  // However long the passage takes, nothing is earned on it and all exits are worth the same.
  if (std::ranges::all_of(members_[component], is_plain)) {
    for (const std::uint32_t state : members_[component]) values[state] = common.value_or(0);
    return 0;
  }
  const KrylovSystem& equations = system(component);
  std::vector<double> b = gathered(component, g);
  for (const std::uint32_t state : members_[component]) {
    for_each_exit(state, [&](std::uint32_t next, double chance) {
      b[place_[state]] += chance * values[next];
    });
  }
  std::vector<double> x = gathered(component, values);
  double no_gain = 0;
  const std::optional<double> residual = equations.solve(b, x, no_gain, accuracy, effort);
  scatter(component, x, values);
  return residual;
}

std::optional<double> IteratedChain::extend(const std::vector<double>& g,
                                            std::vector<double>& values, double accuracy,
                                            Effort& effort) {
  double largest = 0;
  for (std::size_t component = 0; component < components_.count; ++component) {
    if (class_of(component) != kNone) continue;
    if (members_[component].size() > 1) {
      const std::optional<double> residual = extend_to(component, g, values, accuracy, effort);
      if (!residual) return std::nullopt;
      largest = std::max(largest, *residual);
      continue;
    }
    // Measured from one successor, a value that all of them share is kept exactly.
    const std::uint32_t state = members_[component][0];
    const double base = values[chain_.graph[state][0]];
    double onward = g[state];
    double leaving = 0;
    for (const std::size_t edge : chain_.graph.edges(state)) {
      onward += chain_.probabilities[edge] * (values[chain_.graph.targets[edge]] - base);
      leaving += chain_.probabilities[edge];
    }
    values[state] = base + onward / leaving;
    if (!std::isfinite(values[state])) return std::nullopt;
  }
  return largest;
}

std::optional<Iterate> IteratedChain::absorb(const std::vector<double>& initial,
                                             std::vector<double>& visits, Effort& effort) {
  visits.resize(chain_.size());
  std::vector<double> arrivals = initial;
  Iterate masses{std::vector<double>(classes_.count)};
  for (std::size_t component = components_.count; component-- > 0;) {
    const std::span<const std::uint32_t> members = members_[component];
    long double entering = 0;
    for (const std::uint32_t state : members) entering += arrivals[state];
    if (class_of(component) != kNone)
      masses.values[class_of(component)] = static_cast<double>(entering);
    if (class_of(component) != kNone || entering == 0) {
      for (const std::uint32_t state : members) visits[state] = 0;
      continue;
    }
    if (members.size() == 1) {
      double leaving = 0;
      for_each_exit(members[0], [&](std::uint32_t, double chance) { leaving += chance; });
      visits[members[0]] = arrivals[members[0]] / leaving;
    } else {
      const KrylovSystem& equations = system(component);
      std::vector<double> x = gathered(component, visits);
      const std::optional<double> residual =
          equations.solve_left(gathered(component, arrivals), x, effort);
      scatter(component, x, visits);
      if (!residual) return std::nullopt;
      masses.residual += *residual;
    }
    for (const std::uint32_t state : members) {
      for_each_exit(state, [&](std::uint32_t next, double chance) {
        masses.residual += DBL_EPSILON * (arrivals[next] += visits[state] * chance);
      });
    }
  }
  return std::isfinite(masses.residual) ? std::optional(std::move(masses)) : std::nullopt;
}

std::uint32_t IteratedChain::only_class_from(const std::vector<double>& initial) const {
  if (classes_.count == 1) return 0;
  std::vector<bool> is_reached(components_.count);
  for (std::size_t state = 0; state < initial.size(); ++state) {
    if (initial[state] > 0) is_reached[components_.of[state]] = true;
  }
  std::uint32_t only = kNone;
  for (std::size_t component = components_.count; component-- > 0;) {
    if (!is_reached[component]) continue;
    if (class_of(component) != kNone && std::exchange(only, class_of(component)) != kNone)
      return kNone;
    for (const std::uint32_t state : members_[component])
      for_each_exit(state,
                    [&](std::uint32_t next, double) { is_reached[components_.of[next]] = true; });
  }
  return only;
}

bool IteratedChain::spread_masses(const std::vector<double>& masses, std::vector<double>& law,
                                  Effort& effort) {
  law.resize(chain_.size());
  for (std::size_t component = 0; component < components_.count; ++component) {
    const double mass = class_of(component) == kNone ? 0 : masses[class_of(component)];
    if (mass == 0 || members_[component].size() == 1) {
      for (const std::uint32_t state : members_[component]) law[state] = mass;
      continue;
    }
    const KrylovSystem& equations = system(component);
    std::vector<double> x = gathered(component, law);
    const bool is_solved =
        equations.solve_left(std::vector<double>(x.size()), x, effort).has_value();
    for (double& share : x) share *= mass;
    scatter(component, x, law);
    if (!is_solved) return false;
  }
  return true;
}

}  // namespace unichain
