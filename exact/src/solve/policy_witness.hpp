#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "chain/evaluator.hpp"
#include "pricing/numbers.hpp"
#include "solve/job.hpp"
#include "solve/tolerances.hpp"

namespace unichain {

/// What a policy is estimated to earn of one signal, in the user's units.
struct Earning {
  Rational value;
  Rational denominator;
  /// The lead or the margin, and the mean of its magnitude.
  Rational excess;
  Rational size;
};

/// Evaluates one policy on the states that it reaches, and finds the potentials by which the
/// checker bounds what it earns.
template <class S>
class PolicyWitness {
 public:
  PolicyWitness(const Numbers<S>& numbers, std::vector<S> policy, const Budget& budget,
                bool may_iterate)
      : numbers_(numbers),
        policy_(std::move(policy)),
        classes_(budget, may_iterate),
        passage_(budget, may_iterate) {
    SparseChain<S> whole = chain_of<S>(numbers.dynamics, policy_);
    const std::vector<std::uint32_t> nearest_first = reached_in(whole.graph);
    std::ranges::sort(region_.states = nearest_first);
    whole = restricted(std::move(whole), region_.states);
    const Partition closed = closed_classes(whole.graph);
    for (std::uint32_t place = 0; place < whole.size(); ++place) {
      if (closed.of[place] != kNone) recurrent_.push_back(place);
    }
    region_.ranks = steps_to_recurrence(whole.graph);
    std::vector<S> entries(recurrent_.size());
    entries[0] = 1;
    if (closed.count > 1) entries = pass_to_classes(whole, closed);
    classes_.set_chain(restricted(std::move(whole), recurrent_));
    for (const std::uint32_t state : nearest_first) {
      const std::uint32_t place = position_in(region_.states, state);
      if (closed.of[place] == kNone) continue;
      classes_.root_at(position_in(recurrent_, place));
      break;
    }
    law_ = classes_.long_run_law(entries);
  }

  bool has_iterated() const { return classes_.has_iterated() || passage_.has_iterated(); }

  std::vector<Earning> earnings() const {
    std::vector<Earning> all;
    for (std::size_t g = 0; g < numbers_.signals.size(); ++g) {
      const std::vector<S>& signal = numbers_.signals[g];
      const Rational unit = numbers_.unit_size(g);
      const auto bottom = [&](std::size_t choice) { return numbers_.denominators[g][choice]; };
      all.push_back(
          {average([&](std::size_t choice) { return numbers_.value(g, choice); }),
           numbers_.is_ratio(g) ? average(bottom) : 1,
           unit * average([&](std::size_t choice) { return signal[choice]; }),
           unit * average([&](std::size_t choice) { return magnitude(signal[choice]); })});
    }
    return all;
  }

  Part<Held<S>> part() {
    Part<Held<S>> found{1, convert_all<Held<S>>(policy_), region_};
    for (std::size_t g = 0; g < numbers_.signals.size(); ++g)
      found.potentials.push_back(potential_of(numbers_.signals[g], -magnitude(numbers_.units[g])));
    const std::vector<Held<S>> level(region_.states.size());
    const std::vector<S>* last = nullptr;
    for (const std::vector<S>& bottom : numbers_.denominators) {
      if (bottom.empty()) continue;
      // A bound's denominator need only be shown to be positive, and most ratios share one.
      if (&bottom != numbers_.denominators.data() && std::ranges::min(bottom) > S(0)) {
        found.potentials.push_back({level, level});
      } else {
        const bool is_same = last != nullptr && *last == bottom;
        found.potentials.push_back(is_same ? found.potentials.back() : potential_of(bottom, S(-1)));
      }
      last = &bottom;
    }
    return found;
  }

 private:
  /// A bias on the recurrent states, and the bound that it gives in each class.
  struct ClassBounds {
    std::vector<S> bias;
    std::vector<S> tops;
    /// Whether rounding has left them well above the gains.
    bool is_loose = false;
    std::vector<S> correction = {};
  };

  static std::uint32_t position_in(const std::vector<std::uint32_t>& sorted, std::uint32_t entry) {
    return static_cast<std::uint32_t>(std::ranges::lower_bound(sorted, entry) - sorted.begin());
  }

  /// To states that no edge leaves, which are numbered anew.
  static SparseChain<S> restricted(SparseChain<S> chain, const std::vector<std::uint32_t>& kept) {
    if (kept.size() == chain.size()) return chain;
    std::vector<std::uint32_t> places(chain.size());
    for (std::uint32_t place = 0; place < kept.size(); ++place) places[kept[place]] = place;
    SparseChain<S> inner;
    for (const std::uint32_t state : kept) {
      for (const std::size_t edge : chain.graph.edges(state))
        inner.add(places[chain.graph.targets[edge]], chain.probabilities[edge]);
      inner.graph.end_node();
    }
    return inner;
  }

  std::vector<std::uint32_t> reached_in(const Graph& graph) const {
    std::vector<std::uint32_t> starts;
    for (std::uint32_t state = 0; state < graph.size(); ++state) {
      if (numbers_.initial[state] > S(0)) starts.push_back(state);
    }
    return distances_from(graph, std::move(starts)).order;
  }

  std::vector<std::uint32_t> steps_to_recurrence(const Graph& graph) const {
    if (recurrent_.size() == graph.size()) return std::vector<std::uint32_t>(graph.size());
    const Graph reversed = graph_from_pairs(graph.size(), [&](const auto& emit) {
      for (std::size_t place = 0; place < graph.size(); ++place) {
        for (const std::uint32_t next : graph[place]) emit(next, place);
      }
    });
    return distances_from(reversed, recurrent_).steps;
  }

  /// Sets the chain that stops at each recurrent state, and returns the chance of stopping there.
  std::vector<S> pass_to_classes(const SparseChain<S>& whole, const Partition& closed) {
    SparseChain<S> stopping;
    std::vector<S> initial;
    for (std::size_t place = 0; place < whole.size(); ++place) {
      for (const std::size_t edge : whole.graph.edges(place)) {
        if (closed.of[place] == kNone)
          stopping.add(whole.graph.targets[edge], whole.probabilities[edge]);
      }
      stopping.graph.end_node();
      initial.push_back(numbers_.initial[region_.states[place]]);
    }
    passage_.set_chain(std::move(stopping));
    stages_ = members_of(strong_components(passage_.chain().graph));
    const std::vector<S> law = passage_.long_run_law(initial);
    return taken_by({recurrent_.begin(), recurrent_.end()}, law);
  }

  /// Under the policy, in each recurrent state.
  template <class Value>
  std::vector<S> means_of(const Value& value_at_choice) const {
    std::vector<S> means(recurrent_.size());
    for (std::size_t i = 0; i < means.size(); ++i) {
      for (const std::size_t choice : numbers_.model().choices(region_.states[recurrent_[i]])) {
        if (policy_[choice] != S(0)) means[i] += policy_[choice] * value_at_choice(choice);
      }
    }
    return means;
  }

  S under_law(const std::vector<S>& by_state) const {
    CompensatedSum<S> sum;
    for (std::size_t i = 0; i < law_.size(); ++i) sum.add(law_[i] * by_state[i]);
    return sum.value();
  }

  template <class Value>
  Rational average(const Value& value_at_choice) const {
    return convert<Rational>(under_law(means_of(value_at_choice)));
  }

  /// P f − f in one state, with room for the checker's rounding of it and of a value of this size.
  static S change_above(const SparseChain<S>& chain, std::size_t state, const std::vector<S>& f,
                        S size) {
    S change = 0;
    for (const std::size_t edge : chain.graph.edges(state)) {
      const S term = chain.probabilities[edge] * (f[chain.graph.targets[edge]] - f[state]);
      change += term;
      size += magnitude(term);
    }
    return change + S(checker_roundings(chain.graph[state].size()) * kRoundoff<S>) * size;
  }

  /// Takes the bias in each class where it gives a lower bound.
  void lower(ClassBounds& best, const std::vector<S>& bias, const std::vector<S>& values,
             const std::vector<S>& sizes) const {
    const std::vector<std::uint32_t>& class_of = classes_.classes().of;
    std::vector<std::optional<S>> tops(classes_.classes().count);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const S own = values[i] + change_above(classes_.chain(), i, bias, sizes[i]);
      if (!tops[class_of[i]] || own > *tops[class_of[i]]) tops[class_of[i]] = own;
    }
    const bool is_first = best.tops.empty();
    best.bias.resize(values.size());
    best.tops.resize(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!is_first && !(*tops[class_of[i]] < best.tops[i])) continue;
      best.bias[i] = bias[i];
      best.tops[i] = *tops[class_of[i]];
    }
  }

  ClassBounds class_bounds(const std::vector<S>& values, const std::vector<S>& sizes) {
    PoissonSolution<S> solution = classes_.poisson(values);
    if (kIsExact<S>) return {std::move(solution.bias), std::move(solution.gains)};
    ClassBounds best;
    lower(best, std::vector<S>(values.size()), values, sizes);
    lower(best, solution.bias, values, sizes);
    const S allowed = std::max(S(S(kLooseProof / 10) * under_law(sizes)),
                               S(S(kResidualsInTolerance) * solution.residual));
    if (under_law(best.tops) - under_law(solution.gains) <= allowed) return best;
    // As in Improver::cushion().
    const SparseChain<S>& chain = classes_.chain();
    std::vector<S> cushioned = values;
    for (std::size_t i = 0; i < values.size(); ++i) {
      S size = sizes[i];
      for (const std::size_t edge : chain.graph.edges(i)) {
        size += chain.probabilities[edge] *
                (magnitude(solution.bias[chain.graph.targets[edge]]) + magnitude(solution.bias[i]));
      }
      cushioned[i] += S(2 * checker_roundings(chain.graph[i].size()) * kRoundoff<S>) * size;
    }
    lower(best, classes_.poisson(cushioned).bias, values, sizes);
    best.is_loose = under_law(best.tops) - under_law(solution.gains) > allowed;
    return best;
  }

  /// Between two wells the bias rises so far that its last digit, in the higher one, is too coarse.
  /// What it leaves of the values has the same gain, and a bias of its own.
  ClassBounds refined_bounds(const std::vector<S>& values, const std::vector<S>& sizes) {
    ClassBounds first = class_bounds(values, sizes);
    if (!first.is_loose) return first;
    std::vector<S> rest = values;
    for (std::size_t i = 0; i < rest.size(); ++i)
      rest[i] += change_above(classes_.chain(), i, first.bias, sizes[i]);
    ClassBounds second = class_bounds(rest, sizes);
    return {std::move(first.bias), std::move(second.tops), second.is_loose, std::move(second.bias)};
  }

  /// The mean of the top at which the chain stops, with a bonus for each step that keeps it above
  /// its own next mean. A long passage gathers many, so it is cut at the highest top in reach.
  Potential<S> gains_above(const std::vector<S>& tops) {
    const SparseChain<S>& chain = passage_.chain();
    const auto [low, high] = std::ranges::minmax(tops);
    std::vector<S> highest(chain.size(), low);
    for (std::size_t i = 0; i < tops.size(); ++i) highest[recurrent_[i]] = tops[i];
    std::size_t longest = 0;
    for (std::size_t stage = 0; stage < stages_.size(); ++stage) {
      S top = highest[stages_[stage][0]];
      for (const std::uint32_t place : stages_[stage]) {
        longest = std::max(longest, chain.graph[place].size());
        for (const std::uint32_t next : chain.graph[place]) top = std::max(top, highest[next]);
      }
      for (const std::uint32_t place : stages_[stage]) highest[place] = top;
    }
    const S share = S(2 * checker_roundings(longest) * kRoundoff<S>);
    if (low == high) return {highest};
    std::vector<S> sizes = tops;
    for (S& size : sizes) size = magnitude(size);
    const S close = under_law(tops) + S(kCorrectedShare) * under_law(sizes);
    Potential<S> best{highest};
    const auto offer = [&](Potential<S> gains) {
      gains.gain_correction.resize(highest.size());
      if (cut_and_check(gains, highest) && at_start(gains) < at_start(best))
        best = std::move(gains);
      return kIsExact<S> || at_start(best) <= close;
    };
    const S bonus = share * std::max(S(-low), high);
    if (offer({passage_.absorbed(tops, bonus)})) return best;
    std::vector<S> plain = passage_.absorbed(tops, 0);
    if (offer({plain, {}, passage_.correction_of(plain, std::vector<S>(tops.size()), share)}))
      return best;
    for (const double times : {32, 1024}) offer({passage_.absorbed(tops, S(times) * bonus)});
    return best;
  }

  /// Whether the gains never rise along the passage, once they are cut at the `highest`.
  bool cut_and_check(Potential<S>& gains, const std::vector<S>& highest) const {
    for (std::size_t place = 0; place < highest.size(); ++place) {
      if (gains.gain_correction[place] < highest[place] - gains.gain[place]) continue;
      gains.gain[place] = highest[place];
      gains.gain_correction[place] = 0;
    }
    for (std::size_t place = 0; !kIsExact<S> && place < highest.size(); ++place) {
      if (change_above(passage_.chain(), place, gains.gain, 0) +
              change_above(passage_.chain(), place, gains.gain_correction, 0) >
          S(0))
        return false;
    }
    return true;
  }

  S at_start(const Potential<S>& gains) const {
    S mean = 0;
    for (std::size_t place = 0; place < gains.gain.size(); ++place) {
      const S& chance = numbers_.initial[region_.states[place]];
      if (chance > S(0))
        mean += chance * (gains.gain_correction.empty()
                              ? gains.gain[place]
                              : S(gains.gain[place] + gains.gain_correction[place]));
    }
    return mean;
  }

  /// For an upper bound on the signal times the factor.
  Potential<Held<S>> potential_of(const std::vector<S>& signal, const S& factor) {
    const ClassBounds bounds = refined_bounds(
        means_of([&](std::size_t choice) -> S { return factor * signal[choice]; }),
        means_of([&](std::size_t choice) -> S { return magnitude(S(factor * signal[choice])); }));
    const std::size_t count = region_.states.size();
    Potential<Held<S>> potential{std::vector<Held<S>>(count), std::vector<Held<S>>(count)};
    if (classes_.classes().count > 1) {
      const Potential<S> gains = gains_above(bounds.tops);
      potential.gain = convert_all<Held<S>>(gains.gain);
      potential.gain_correction = convert_all<Held<S>>(gains.gain_correction);
    }
    for (std::size_t i = 0; i < recurrent_.size(); ++i)
      potential.bias[recurrent_[i]] = convert<Held<S>>(bounds.bias[i]);
    if (!bounds.correction.empty()) potential.bias_correction.resize(count);
    for (std::size_t i = 0; i < bounds.correction.size(); ++i)
      potential.bias_correction[recurrent_[i]] = convert<Held<S>>(bounds.correction[i]);
    return potential;
  }

  const Numbers<S>& numbers_;
  std::vector<S> policy_;
  Region region_;
  /// Places in the region.
  std::vector<std::uint32_t> recurrent_;
  /// The chain on those, and with several classes the chain on the region that stops at them.
  Evaluator<S> classes_;
  Evaluator<S> passage_;
  /// The strong components of the passage, each after those that it leads to.
  Graph stages_;
  /// On the recurrent places.
  std::vector<S> law_;
};

}  // namespace unichain
