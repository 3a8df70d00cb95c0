#pragma once

// The one inequality behind every finding. Let P g ≤ g on every row. Then no policy has a long-run
// average above E_start g + the largest (value + P h − h − g) on a row that keeps its rank.

#include <algorithm>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "rounded.hpp"
#include "unichain/model/scaling.hpp"
#include "unichain/model/transforms.hpp"
#include "unichain/verify/checker.hpp"

namespace unichain {

/// A multiple of a signal, or of its denominator, which is 1 where it has none.
struct Summand {
  Rational weight;
  std::size_t signal = 0;
  bool is_denominator = false;
};

/// N is Rational or Rounded. Without a policy each choice is a row, and with one each state is. A
/// discount is a chance of starting again at each step.
template <class N, class V>
class AverageBound {
 public:
  AverageBound(const Problem& problem, const RationalProblem* exact, const Region& region,
               const std::vector<V>* policy)
      : problem_(problem),
        model_(*problem.model),
        exact_(exact),
        region_(region),
        policy_(policy),
        discount_(step_discount(problem)),
        going_on_(discount_.factor),
        stopping_(1 - discount_.factor),
        has_moves_(discount_.factor != 0),
        places_(model_.state_count(), kUnlisted) {
    require_of_witness(region.ranks.size() == region.states.size() &&
                           (policy == nullptr || policy->size() == model_.choice_count()),
                       "a list has the wrong length");
    for (std::uint32_t place = 0; place < region.states.size(); ++place) {
      const std::size_t state = region.states[place];
      require_of_witness(state < places_.size() && places_[state] == kUnlisted,
                         "a state is unknown, or is listed twice");
      places_[state] = place;
    }
    for (std::size_t state = 0; state < model_.state_count(); ++state) {
      if (const N chance = given(problem.initial[state], [&] { return exact->initial[state]; });
          upper_end(chance) != 0)
        starts_.push_back({place_of(state), chance});
    }
    const N total = mean_over(starts_, [](std::size_t) { return N(1.0); });
    for (Start& start : starts_) start.chance = start.chance / total;
  }

  Rational of(const std::vector<Summand>& summands, const Potential<V>& potential) const {
    const std::size_t count = region_.states.size();
    const auto fits = [&](const std::vector<V>& rest) {
      return rest.empty() || rest.size() == count;
    };
    require_of_witness(potential.gain.size() == count && potential.bias.size() == count &&
                           fits(potential.gain_correction) && fits(potential.bias_correction),
                       "a list has the wrong length");
    const auto gain_at = [&](std::size_t place) {
      const std::vector<V>& rest = potential.gain_correction;
      return rest.empty() ? N(potential.gain[place]) : N(potential.gain[place]) + N(rest[place]);
    };
    std::vector<N> weights;
    weights.reserve(summands.size());
    for (const Summand& summand : summands)
      weights.emplace_back(is_one(summand) ? summand.weight : summand.weight * discount_.worth);

    std::optional<std::conditional_t<kIsExact, Rational, double>> largest;
    for (std::size_t place = 0; place < count; ++place) {
      const auto check_row = [&](IndexRange choices) {
        bool falls = false;
        bool rises = false;
        const N drift = mean_over(choices, [&](std::size_t choice) {
          return change(choice, place, potential.gain, potential.gain_correction,
                        [&](std::size_t next) {
                          falls = falls || region_.ranks[next] < region_.ranks[place];
                          rises = rises || region_.ranks[next] > region_.ranks[place];
                        });
        });
        require_of_witness(upper_end(drift) <= 0, "the gain rises along a move");
        require_of_witness(falls || !rises, "a move can raise the rank, and cannot lower it");
        if (falls) return;
        const N excess = mean_over(choices,
                                   [&](std::size_t choice) {
                                     N sum = change(choice, place, potential.bias,
                                                    potential.bias_correction, [](std::size_t) {});
                                     for (std::size_t i = 0; i < summands.size(); ++i)
                                       sum += weights[i] * value_of(summands[i], choice);
                                     return sum;
                                   }) -
                         gain_at(place);
        if (!largest || upper_end(excess) > *largest) largest = upper_end(excess);
      };
      const IndexRange choices = model_.choices(region_.states[place]);
      if (policy_ != nullptr) {
        check_row(choices);
      } else {
        for (const std::size_t choice : choices) check_row({choice, choice + 1});
      }
    }
    const N at_start = mean_over(starts_, gain_at);
    return Rational(upper_end(at_start)) + Rational(largest.value());
  }

 private:
  static constexpr bool kIsExact = std::is_same_v<N, Rational>;
  static constexpr std::uint32_t kUnlisted = UINT32_MAX;

  struct Start {
    std::size_t place;
    N chance;
  };

  /// A number of the problem.
  template <class Exact>
  static N given(double rounded, const Exact& exactly) {
    if constexpr (kIsExact) {
      return exactly();
    } else {
      return Rounded::near(rounded);
    }
  }

  std::size_t place_of(std::size_t state) const {
    require_of_witness(places_[state] != kUnlisted, "a state that can be reached is not listed");
    return places_[state];
  }

  bool is_one(const Summand& summand) const {
    return summand.is_denominator && !denominator_of(problem_, summand.signal);
  }

  N value_of(const Summand& summand, std::size_t choice) const {
    const std::size_t g = summand.signal;
    if (!summand.is_denominator)
      return given(signal_of(problem_, g).values[choice],
                   [&] { return exact_->signals[g][choice]; });
    const std::optional<Signal>& per = denominator_of(problem_, g);
    return per ? given(per->values[choice], [&] { return exact_->denominators[g][choice]; })
               : N(1.0);
  }

  /// P f − f after a choice, as a sum of differences, which is exactly 0 where f is level. `rest`
  /// is added to f, unless it is empty.
  template <class Visit>
  N change(std::size_t choice, std::size_t place, const std::vector<V>& f,
           const std::vector<V>& rest, const Visit& visit) const {
    const auto rise_to = [&](std::size_t next) {
      visit(next);
      const auto rise_of = [&](const std::vector<V>& part) {
        return part[next] == part[place] ? N() : N(part[next]) - N(part[place]);
      };
      return rest.empty() ? rise_of(f) : rise_of(f) + rise_of(rest);
    };
    N sum;
    for (const Transition& to : model_.transitions(choice)) {
      if (!has_moves_) break;
      const auto exactly = [&] {
        return exact_->probabilities[&to - model_.transitions(0).data()];
      };
      const std::size_t next = place_of(to.next);
      if (f[next] == f[place] && rest.empty()) {
        visit(next);
      } else {
        sum += given(to.probability, exactly) * rise_to(next);
      }
    }
    return problem_.discount ? going_on_ * sum + stopping_ * mean_over(starts_, rise_to) : sum;
  }

  /// By halves, so that the rounding grows with the logarithm of their number.
  template <class Value>
  static N mean_over(std::span<const Start> starts, const Value& value) {
    if (starts.size() == 1) return starts[0].chance * value(starts[0].place);
    const std::size_t half = starts.size() / 2;
    return mean_over(starts.first(half), value) + mean_over(starts.subspan(half), value);
  }

  /// Under the policy, or else for the one choice.
  template <class Value>
  N mean_over(IndexRange choices, const Value& value) const {
    if (policy_ == nullptr) return value(choices.first);
    N sum;
    N total;
    for (const std::size_t choice : choices) {
      const V& chance = (*policy_)[choice];
      if (chance == 0) continue;
      require_of_witness(chance > 0, "a policy has a negative chance");
      sum += N(chance) * value(choice);
      total += N(chance);
    }
    require_of_witness(upper_end(total) > 0, "a policy takes no action in a state");
    return sum / total;
  }

  const Problem& problem_;
  const Model& model_;
  const RationalProblem* exact_;
  const Region& region_;
  const std::vector<V>* policy_;
  StepDiscount discount_;
  N going_on_;
  N stopping_;
  bool has_moves_;
  std::vector<std::uint32_t> places_;
  std::vector<Start> starts_;
};

}  // namespace unichain
