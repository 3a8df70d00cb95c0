#include <algorithm>

#include "table/table.hpp"

namespace unichain::table {
namespace {

double gain_from_start(X x, std::size_t g) {
  const std::vector<double>& gain = x.values(g).gain;
  return x.structure().classes.size() == 1 ? gain[0] : inner(x.problem().initial, gain);
}

std::vector<Rational> exact_margins(X x) {
  std::vector<Rational> margins;
  for (const Constraint& constraint : x.problem().constraints) {
    const Rational above =
        exact_view(x, {margins.size() + 1}).average() - x.fractions().exact.bounds[margins.size()];
    margins.push_back(constraint.relation == Relation::at_least ? above : -above);
  }
  return margins;
}

}  // namespace

std::vector<Quantity> policy_quantities() {
  return {
      in_any_scalar({.name = "states",
                     .depends_on = {.policy = false},
                     .definition = "The number of states",
                     .method = "Given",
                     .accuracy = accuracy::kNoRounding},
                    [](const auto& v) { return v.counts({v.size()}); }),
      in_any_scalar({.name = "actions",
                     .depends_on = {.policy = false, .actions = true},
                     .definition = "The number of actions",
                     .method = "Given",
                     .accuracy = accuracy::kNoRounding},
                    [](const auto& v) { return v.counts({v.model().action_count()}); }),
      in_any_scalar({.name = "constraints",
                     .depends_on = {.policy = false, .constraints = true},
                     .definition = "The number of constraints",
                     .method = "Given",
                     .accuracy = accuracy::kNoRounding},
                    [](const auto& v) { return v.counts({v.x.problem().constraints.size()}); }),
      {.name = "pi",
       .alias = "policy",
       .shape = {Axis::choice},
       .definition = "The policy",
       .method = "Given",
       .accuracy = accuracy::kNoRounding,
       .evaluate = [](X x, In) { return x.policy(); },
       .evaluate_exactly = [](X x, ExactIn) { return x.fractions().policy; }},
      {.name = "r",
       .alias = "signal",
       .shape = {Axis::choice},
       .of_signal = true,
       .depends_on = {.policy = false},
       .definition = "The signal g",
       .method = "Given",
       .accuracy = accuracy::kNoRounding,
       .evaluate = [](X x, In in) { return x.signal(in.signal).values; },
       .evaluate_exactly = [](X x, ExactIn in) { return exact_view(x, in).signal; }},
      {.name = "span_r",
       .alias = "span",
       .of_signal = true,
       .depends_on = {.policy = false, .actions = true},
       .definition = "The signal's largest value less its smallest",
       .method = "Given",
       .accuracy = accuracy::kRelative,
       .evaluate = [](X x, In in) { return std::vector{x.signal_span(in.signal)}; },
       .evaluate_exactly =
           [](X x, ExactIn in) {
             const auto [low, high] = std::ranges::minmax(exact_view(x, in).signal);
             return std::vector{high - low};
           }},
      in_any_scalar({.name = "max_r",
                     .of_signal = true,
                     .depends_on = {.policy = false, .actions = true},
                     .definition = "The largest value of g",
                     .method = "Given",
                     .accuracy = accuracy::kNoRounding},
                    [](const auto& v) { return std::vector{std::ranges::max(v.signal)}; }),
      in_any_scalar({.name = "min_r",
                     .of_signal = true,
                     .depends_on = {.policy = false, .actions = true},
                     .definition = "The smallest value of g",
                     .method = "Given",
                     .accuracy = accuracy::kNoRounding},
                    [](const auto& v) { return std::vector{std::ranges::min(v.signal)}; }),
      {.name = "d",
       .alias = "stationary",
       .shape = {Axis::state},
       .definition = "dP = d; with several classes, the long-run law from the start",
       .method = "GTH: E",
       .accuracy = accuracy::kRelative,
       .evaluate = [](X x, In) { return x.chain().long_run_law(x.problem().initial); },
       .evaluate_exactly = [](X x, ExactIn) { return exact_view(x).law(); }},
      {.name = "T_hit",
       .alias = "hitting_times",
       .shape = {Axis::state},
       .counts_steps = true,
       .definition = "The mean time from each state to a recurrent one",
       .method = "GTH on the transient states: E",
       .accuracy = accuracy::kRelative,
       .evaluate = [](X x, In) { return x.chain().hitting_times(); },
       .evaluate_exactly = [](X x, ExactIn) { return exact_view(x).solver().hitting_times(); }},
      {.name = "C_hit",
       .alias = "c_hit",
       .counts_steps = true,
       .definition = "The longest mean time to reach a recurrent state",
       .method = "GTH on the transient states: E",
       .accuracy = accuracy::kRelative,
       .evaluate = [](X x, In) { return std::vector{x.c_hit()}; },
       .evaluate_exactly = [](X x, ExactIn) { return std::vector{exact_view(x).c_hit()}; }},
      {.name = "C_tar",
       .alias = "c_tar",
       .needs = kOneClass,
       .counts_steps = true,
       .definition =
           "The mean time from a recurrent start to a target drawn from the stationary law",
       .method = "The diagonal of the inverse, from GTH's factors: 3E",
       .accuracy = accuracy::kRelative,
       .evaluate = [](X x, In) { return std::vector{x.c_tar()}; },
       .evaluate_exactly = [](X x, ExactIn) { return std::vector{exact_view(x).c_tar()}; }},
      {.name = "C",
       .needs = kOneClass,
       .on_request = true,
       .counts_steps = true,
       .definition = "C_hit + C_tar",
       .method = "As those two",
       .accuracy = accuracy::kRelative,
       .evaluate = [](X x, In) { return std::vector{x.c()}; },
       .evaluate_exactly =
           [](X x, ExactIn) { return std::vector{exact_view(x).c_hit() + exact_view(x).c_tar()}; }},
      {.name = "J",
       .alias = "gain",
       .of_signal = true,
       .definition = "The signal's long-run average from the start",
       .method = "GTH: E",
       .accuracy = accuracy::kOfAMean,
       .evaluate = [](X x, In in) { return std::vector{gain_from_start(x, in.signal)}; },
       .evaluate_exactly = [](X x,
                              ExactIn in) { return std::vector{exact_view(x, in).average()}; }},
      {.name = "V",
       .alias = "value",
       .shape = {Axis::state},
       .of_signal = true,
       .counts_steps = true,
       .definition = "(I − P)V = g − J with d·V = 0 (eq. 7 to 10)",
       .method = "GTH's factors, rooted at a state of large mass: E",
       .accuracy = accuracy::kOfValues,
       .evaluate = [](X x, In in) { return x.values(in.signal).value; },
       .evaluate_exactly = [](X x, ExactIn in) { return exact_view(x, in).values().value; }},
      {.name = "Q",
       .alias = "q",
       .shape = {Axis::choice},
       .of_signal = true,
       .counts_steps = true,
       .definition = "g − J + PV",
       .method = "A sum: m",
       .accuracy = accuracy::kOfValues,
       .evaluate = [](X x, In in) { return x.values(in.signal).q; },
       .evaluate_exactly = [](X x, ExactIn in) { return exact_view(x, in).values().q; }},
      {.name = "Adv",
       .alias = "advantage",
       .shape = {Axis::choice},
       .of_signal = true,
       .counts_steps = true,
       .definition = "Q − V",
       .method = "A sum: m",
       .accuracy = accuracy::kOfValues,
       .evaluate = [](X x, In in) { return x.values(in.signal).advantage; },
       .evaluate_exactly = [](X x, ExactIn in) { return exact_view(x, in).values().advantage; }},
      {.name = "J_c",
       .alias = "margins",
       .shape = {Axis::constraint},
       .depends_on = {.constraints = true},
       .on_request = true,
       .definition = "Each constraint's long-run margin, which is at least 0 when it is met",
       .method = "GTH: E",
       .accuracy = accuracy::kOfMargins,
       .evaluate =
           [](X x, In) {
             std::vector<double> margins;
             for (const Constraint& constraint : x.problem().constraints)
               margins.push_back(constraint.margin(gain_from_start(x, margins.size() + 1)));
             return margins;
           },
       .evaluate_exactly = [](X x, ExactIn) { return exact_margins(x); }},
  };
}

}  // namespace unichain::table
