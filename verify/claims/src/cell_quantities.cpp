// The quantities on a cell. An optimum is an atom, with the facts that define it.
#include <algorithm>

#include "unichain/claim_checker/cell.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

constexpr int kLargestWholePower = 1000;
constexpr std::size_t kMostListedPolicies = 64;

bool is_among(const std::string& name, std::string_view names) {
  return std::ranges::count(split(names, ' '), name) > 0;
}

}  // namespace

int CellWorld::sign(const Symbolic& x) const {
  const std::optional<Enclosure> value = deduction_.enclosure(x);
  if (value && (value->is_exact() || value->low > 0 || value->high < 0)) return value->low.sign();
  if (deduction_.is_evident(x, Sign::positive)) return 1;
  if (deduction_.is_evident(-x, Sign::positive)) return -1;
  throw BeyondMethod("it has a count, a root or a logarithm");
}

Symbolic CellWorld::floor(const Symbolic& x) {
  const std::optional<Enclosure> value = deduction_.enclosure(x);
  if (!value) throw BeyondMethod("it rounds");
  return deduction_.constant(rounded_down(*value));
}

std::optional<std::int64_t> CellWorld::as_whole(const Symbolic& x) {
  const std::optional<Rational> value = x.as_constant();
  if (!value || abs(*value) > kLargestWholePower)
    throw BeyondMethod("a power or a number of steps is not a small constant");
  return denominator(*value) == 1 ? std::optional(static_cast<std::int64_t>(nearest_double(*value)))
                                  : std::nullopt;
}

std::size_t CellWorld::step_count(const Symbolic& steps) {
  const std::int64_t count = as_whole(steps).value_or(-1);
  if (count < 0) throw UndefinedError("a number of steps must be whole, and at least 0");
  return count;
}

const Symbolic& CellWorld::discount(const Symbolic& gamma) {
  if (gamma.as_quotient() == nullptr && !is_zero(gamma))
    throw BeyondMethod("the discount is a maximum");
  if (!deduction_.proves(gamma, Sign::at_least_zero) ||
      !deduction_.proves(whole(1) - gamma, Sign::positive))
    throw BeyondMethod("the discount may lie outside [0, 1)");
  return gamma;
}

std::vector<Symbolic> CellWorld::parameters(const Side& /*side*/) {
  throw BeyondMethod("θ is a logarithm of the policy");
}

/// The hint is the whole inverse, so the test also shows that there is one.
std::vector<Symbolic> CellWorld::solution(const Rows<Symbolic>& matrix, const Symbolics& right,
                                          bool is_transposed) {
  const std::size_t size = right.size();
  const std::size_t place =
      std::ranges::find(inverses_, matrix, &std::pair<Rows<Symbolic>, Symbolics>::first) -
      inverses_.begin();
  if (place == inverses_.size()) {
    Symbolics inverse;
    for (std::size_t entry = 0; entry < size * size; ++entry)
      inverse.push_back(deduction_.read(
          hints_.next([&](ProofSearch& search) { return search.inverse_entry(matrix, entry); })));
    for (std::size_t entry = 0; entry < size * size; ++entry) {
      Symbolic rest = whole(entry / size == entry % size ? 1 : 0);
      for (const auto& [k, factor] : matrix[entry / size])
        rest = rest - factor * inverse[k * size + entry % size];
      require_of_hint(is_zero(rest), "a quantity does not meet its defining equations");
    }
    inverses_.emplace_back(matrix, std::move(inverse));
  }
  const Symbolics& inverse = inverses_[place].second;
  Symbolics x(size);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j)
      x[i] = x[i] + inverse[is_transposed ? j * size + i : i * size + j] * right[j];
  }
  return x;
}

CellWorld::Symbolics CellWorld::margins(const Side& side) {
  Symbolics averages;
  for (std::size_t g = 1; g <= cell_.constraints; ++g)
    averages.push_back(chain(side).average(signal(side, g)));
  return averages;
}

/// The largest value of a deterministic policy, which no action improves on.
CellWorld::Symbolics CellWorld::discounted_optimum(const Side& side, const Symbolic& gamma) {
  Controlled<Symbolic> controlled = chain(side);
  const Symbolics& reward = signal({}, 0);
  std::size_t count = 1;
  for (std::size_t state = 0; state < layout_.states; ++state) {
    if ((count *= cell_.actions) > kMostListedPolicies) throw CostError("it has too many cases");
  }
  Symbolics best;
  for (std::size_t code = 0; code < count; ++code) {
    controlled.policy.assign(reward.size(), Symbolic());
    for (std::size_t state = 0, rest = code; state < layout_.states; ++state, rest /= cell_.actions)
      controlled.policy[state * cell_.actions + rest % cell_.actions] = whole(1);
    const Symbolics values = Chain(*this, controlled, cell_.labels).discounted(gamma, reward);
    for (std::size_t state = 0; state < values.size(); ++state)
      code == 0 ? best.push_back(values[state])
                : void(best[state] = larger(best[state], values[state]));
  }
  const Symbolics next = product_of(controlled.moves, best);
  for (std::size_t i = 0; i < next.size(); ++i)
    deduction_.add_fact(best[layout_.state_of[i]] - reward[i] - gamma * next[i],
                        Sign::at_least_zero);
  return best;
}

/// J_opt and then h_opt. Where the optimal gain is the same in every state, they meet Bellman's
/// equation.
const CellWorld::Symbolics& CellWorld::gain_and_bias(const Side& side) {
  if (free_optima_.contains(side.second_kernel)) return free_optima_.at(side.second_kernel);
  Symbolics bias;
  while (bias.size() < layout_.states) bias.push_back(deduction_.unknown());
  const Symbolic gain = deduction_.unknown();
  deduction_.add_fact(gain, Sign::at_least_zero);
  deduction_.add_fact(whole(1) - gain, Sign::at_least_zero);
  const bool is_level =
      statement_.assumes(Structure::communicating) || statement_.assumes(Structure::unichain) ||
      statement_.assumes(Structure::irreducible) || statement_.assumes(Structure::reversible);
  const Symbolics best = chain(side).backup(signal({}, 0), bias);
  for (std::size_t state = 0; is_level && state < best.size(); ++state)
    deduction_.add_fact(gain + bias[state] - best[state], Sign::zero);
  for (const Side& named : named_with(side.second_kernel))
    deduction_.add_fact(gain - chain(named).average(signal(named, 0)), Sign::at_least_zero);
  bias.insert(bias.begin(), gain);
  return free_optima_[side.second_kernel] = std::move(bias);
}

std::vector<Side> CellWorld::named_with(bool second_kernel) const {
  std::vector<Side> named = statement_.sides;
  std::erase_if(named, [&](const Side& side) {
    return cell_.pattern == ModelCell::Pattern::any || side.second_kernel != second_kernel ||
           side.policy == Side::Follows::optimum;
  });
  return named;
}

const Symbolic& CellWorld::slater_margin(bool second_kernel) {
  if (slater_margins_.contains(second_kernel)) return slater_margins_.at(second_kernel);
  const Symbolic margin = deduction_.unknown();
  deduction_.add_fact(whole(1) - margin, Sign::at_least_zero);
  for (const Side& named : named_with(second_kernel)) {
    Symbolics shortfalls = margins(named);
    for (Symbolic& one : shortfalls) one = -one;
    deduction_.add_fact(margin + Chain<CellWorld>::largest(shortfalls), Sign::at_least_zero);
  }
  return slater_margins_[second_kernel] = margin;
}

/// J_constrained and then the multipliers: no policy earns more than it of their Lagrangian.
const CellWorld::Symbolics& CellWorld::constrained_optimum(bool second_kernel) {
  if (constrained_optima_.contains(second_kernel)) return constrained_optima_.at(second_kernel);
  if (!deduction_.proves(slater_margin(second_kernel), Sign::at_least_zero))
    throw BeyondMethod("the bounds may be out of reach; it needs: assume slater >= 0");
  Symbolics multipliers;
  while (multipliers.size() < cell_.constraints)
    deduction_.add_fact(multipliers.emplace_back(deduction_.unknown()), Sign::at_least_zero);
  const Symbolic value = deduction_.unknown();
  for (const Side& named : named_with(second_kernel)) {
    const Symbolic earned = chain(named).average(signal(named, 0));
    deduction_.add_fact(value - earned - Chain<CellWorld>::dot(multipliers, margins(named)),
                        Sign::at_least_zero);
  }
  deduction_.add_fact(value, Sign::at_least_zero);
  deduction_.add_fact(whole(1) - value, Sign::at_least_zero);
  multipliers.insert(multipliers.begin(), value);
  return constrained_optima_[second_kernel] = std::move(multipliers);
}

std::optional<CellWorld::Symbolics> CellWorld::optimum(const Step& step,
                                                       const Symbolics& argument) {
  const std::string& name = step.name;
  const bool second = step.side.second_kernel;
  if (name == "V_opt_discounted") return discounted_optimum(step.side, discount(argument[0]));
  if (name == "slater") return Symbolics{slater_margin(second)};
  if (name == "diameter") {
    if (!statement_.assumes(Structure::communicating))
      throw BeyondMethod("the diameter may be infinite");
    if (layout_.states == 1) return Symbolics{whole(0)};
    const Symbolic time = deduction_.unknown();
    deduction_.add_fact(time - whole(1), Sign::at_least_zero);
    return Symbolics{time};
  }
  if (!is_among(name, "J_opt h_opt J_constrained lambda_opt")) return std::nullopt;
  const Symbolics& all =
      is_among(name, "J_opt h_opt") ? gain_and_bias(step.side) : constrained_optimum(second);
  return step.shape.empty() ? Symbolics{all[0]} : Symbolics(all.begin() + 1, all.end());
}

std::vector<Extended<Symbolic>> CellWorld::quantity(const Step& step, const Symbolics& argument) {
  using enum ModelCell::Pattern;
  const std::string& name = step.name;
  const auto finite = [](const Symbolics& values) {
    return std::vector<Extended<Symbolic>>(values.begin(), values.end());
  };
  const bool needs_actions =
      is_among(name, kNeedActions) || std::ranges::count(step.shape, Axis::choice) > 0;
  if ((needs_actions && cell_.actions == 0) ||
      (is_among(name, kNeedClasses) && cell_.pattern == any) ||
      (is_among(name, kNeedTransientStates) && cell_.pattern != as_labelled))
    throw BeyondMethod("it has no formula for " + name);
  if (name == "states") return {number(layout_.states)};
  if (name == "actions") return {number(cell_.actions)};
  if (name == "constraints") return {number(cell_.constraints)};
  if (is_among(name, "min_r max_r span_r")) {
    const Symbolics& ends = extremes(step.index);
    return {name == "span_r" ? ends[1] - ends[0] : ends[name == "max_r" ? 1 : 0]};
  }
  if (const std::optional<Symbolics> values = optimum(step, argument)) return finite(*values);
  Chain<CellWorld>& own = chain(step.side);
  if (name == "J_c") return finite(margins(step.side));
  if (name == "hitting") {
    if (!is_one_class(cell_.labels))
      throw BeyondMethod("hitting may be infinite; it needs: assume irreducible");
    Symbolics times(own.size() * own.size());
    for (std::size_t target = 0; target < own.size(); ++target) {
      std::vector<bool> open(own.size(), true);
      open[target] = false;
      const Symbolics column = own.time_in(open);
      for (std::size_t i = 0; i < own.size(); ++i) times[i * own.size() + target] = column[i];
    }
    return finite(times);
  }
  const std::optional<Symbolics> values =
      own.quantity(name, signal(step.side, step.index), argument);
  if (!values) throw BeyondMethod("it has no formula for " + name);
  return finite(*values);
}

}  // namespace unichain
