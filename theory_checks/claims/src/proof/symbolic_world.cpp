#include "proof/symbolic_world.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <string>

namespace unichain {
namespace {

using Pieces = std::vector<Piecewise>;

constexpr int kLargestWholePower = 1000;

Pieces pieces_of(const Quotients& quotients) { return {quotients.begin(), quotients.end()}; }

Rational constant_of(const Piecewise& x, const std::string& otherwise) {
  const std::optional<Rational> value =
      x.as_quotient() != nullptr ? x.as_quotient()->as_constant() : std::nullopt;
  if (!value) throw BeyondMethod(otherwise);
  return *value;
}

/// One quantity of a claim, on a cell.
struct Asked {
  SymbolicModel& model;
  const Step& step;
  const Pieces& argument;

  SymbolicChain& chain() const { return model.chain(step.side); }
  std::size_t states() const { return model.layout().states; }
  const ClassLabels& labels() const { return model.cell().labels; }
  Quotients means() const { return model.mean_signal(step.side, step.index); }
  const Quotients& values() const { return model.values(step.side, step.index); }
  const Quotients& extremes() const { return model.extremes(step.index); }
  Pieces count(std::size_t whole) const { return {model.constant(whole)}; }

  std::size_t steps() const {
    const std::int64_t count = SymbolicWorld::as_whole(argument[0]).value();
    if (count < 0) throw UndefinedError("a number of steps is negative");
    return count;
  }

  Quotients law() const {
    const auto row = std::span(chain().limit()).subspan(model.cell().start * states(), states());
    return {row.begin(), row.end()};
  }

  Quotients action_values(bool less_values) const {
    const Quotients gains = chain().product(chain().limit(), means());
    Quotients q = chain().product(model.moves(step.side), values());
    for (std::size_t choice = 0; choice < q.size(); ++choice) {
      const std::size_t state = model.layout().state_of[choice];
      if (less_values) q[choice] = q[choice] - values()[state];
      q[choice] = q[choice] + model.signal(step.side, step.index)[choice] - gains[state];
    }
    return q;
  }

  Quotients gradient() const {
    Quotients entries = action_values(true);
    const Quotients masses = law();
    const Quotients policy = model.policy(step.side);
    for (std::size_t choice = 0; choice < entries.size(); ++choice)
      entries[choice] = masses[model.layout().state_of[choice]] * policy[choice] * entries[choice];
    return entries;
  }

  Pieces recurrence() const {
    Pieces flags;
    for (const std::size_t label : labels()) flags.emplace_back(model.constant(label > 0 ? 1 : 0));
    return flags;
  }

  Quotients times_to_recurrence() const {
    return chain().times_to({labels().begin(), labels().end()});
  }

  Piecewise longest_time() const {
    Piecewise longest = model.constant(0);
    for (const Quotient& time : times_to_recurrence()) longest = larger(longest, Piecewise(time));
    return longest;
  }

  Quotients hitting() const {
    if (std::ranges::count(labels(), 1) < std::ssize(labels()))
      throw UndefinedError("it is infinite");
    Quotients matrix = chain().identity();
    for (std::size_t j = 0; j < states(); ++j) {
      std::vector<bool> target(states());
      target[j] = true;
      const Quotients column = chain().times_to(target);
      for (std::size_t i = 0; i < states(); ++i) matrix[i * states() + j] = column[i];
    }
    return matrix;
  }

  Quotients discounted() const {
    const Quotient* gamma = argument[0].as_quotient();
    if (gamma == nullptr) throw BeyondMethod("the discount is a maximum");
    if (const auto value = gamma->as_constant(); value && (value->sign() < 0 || *value >= 1))
      throw UndefinedError("the discount is out of range");
    return chain().discounted(*gamma, means());
  }

  Quotients power() const {
    Quotients matrix = chain().identity();
    for (std::size_t left = steps(); left > 0; --left)
      matrix = chain().product(chain().kernel(), matrix);
    return matrix;
  }

  Quotients sums() const {
    const Quotients rewards = means();
    Quotients totals(states(), model.constant(0));
    for (std::size_t left = steps(); left > 0; --left) {
      totals = chain().product(chain().kernel(), totals);
      for (std::size_t i = 0; i < states(); ++i) totals[i] = totals[i] + rewards[i];
    }
    return totals;
  }

  Piecewise ergodicity() const {
    const Quotients& kernel = chain().kernel();
    Piecewise farthest = model.constant(0);
    for (std::size_t a = 0; a < kernel.size(); a += states()) {
      for (std::size_t b = 0; b < a; b += states()) {
        Piecewise sum = model.constant(0);
        for (std::size_t j = 0; j < states(); ++j)
          sum = sum + absolute(kernel[a + j] - kernel[b + j]);
        farthest = larger(farthest, sum);
      }
    }
    return farthest * Piecewise(model.constant(Rational(1) / 2));
  }
};

struct Formula {
  Continuity continuity = Continuity::everywhere;
  Pieces (*compute)(const Asked&) = nullptr;
};

/// The quantities that are rational in the weights. The tests prove the equations that define each.
const std::map<std::string, Formula>& formulas() {
  using enum Continuity;
  using A = const Asked&;
  static const std::map<std::string, Formula> all{
      {"states", {everywhere, [](A a) { return a.count(a.states()); }}},
      {"actions", {everywhere, [](A a) { return a.count(a.model.cell().actions); }}},
      {"pi", {everywhere, [](A a) { return pieces_of(a.model.policy(a.step.side)); }}},
      {"r", {everywhere, [](A a) { return pieces_of(a.model.signal({}, a.step.index)); }}},
      {"min_r", {everywhere, [](A a) { return Pieces{a.extremes()[0]}; }}},
      {"max_r", {everywhere, [](A a) { return Pieces{a.extremes()[1]}; }}},
      {"span_r", {everywhere, [](A a) { return Pieces{a.extremes()[1] - a.extremes()[0]}; }}},
      {"r_pi", {everywhere, [](A a) { return pieces_of(a.means()); }}},
      {"P_sa", {everywhere, [](A a) { return pieces_of(a.model.moves(a.step.side)); }}},
      {"P", {everywhere, [](A a) { return pieces_of(a.chain().kernel()); }}},
      {"P_t", {everywhere, [](A a) { return pieces_of(a.power()); }}},
      {"ergodicity", {everywhere, [](A a) { return Pieces{a.ergodicity()}; }}},
      {"V_steps", {everywhere, [](A a) { return pieces_of(a.sums()); }}},
      {"V_discounted", {everywhere, [](A a) { return pieces_of(a.discounted()); }}},
      {"classes", {on_unichains, [](A a) { return a.count(std::ranges::max(a.labels())); }}},
      {"d", {on_unichains, [](A a) { return pieces_of(a.law()); }}},
      {"P_limit", {on_unichains, [](A a) { return pieces_of(a.chain().limit()); }}},
      {"J", {on_unichains, [](A a) { return pieces_of(a.chain().product(a.law(), a.means())); }}},
      {"V", {on_unichains, [](A a) { return pieces_of(a.values()); }}},
      {"Q", {on_unichains, [](A a) { return pieces_of(a.action_values(false)); }}},
      {"Adv", {on_unichains, [](A a) { return pieces_of(a.action_values(true)); }}},
      {"grad_J", {on_unichains, [](A a) { return pieces_of(a.gradient()); }}},
      {"D",
       {on_unichains, [](A a) { return pieces_of(a.chain().deviations(a.chain().identity())); }}},
      {"kemeny", {on_unichains, [](A a) { return Pieces{a.chain().trace(false)}; }}},
      {"hitting", {on_unichains, [](A a) { return pieces_of(a.hitting()); }}},
      {"recurrent", {within_cells, [](A a) { return a.recurrence(); }}},
      {"T_hit", {within_cells, [](A a) { return pieces_of(a.times_to_recurrence()); }}},
      {"C_hit", {within_cells, [](A a) { return Pieces{a.longest_time()}; }}},
      {"C_tar", {within_cells, [](A a) { return Pieces{a.chain().trace(true)}; }}},
      {"C", {within_cells, [](A a) {
               return Pieces{a.longest_time() + Piecewise(a.chain().trace(true))};
             }}}};
  return all;
}

}  // namespace

Continuity continuity_of(const Quantity& quantity) {
  // One without a formula is never computed.
  const auto formula = formulas().find(quantity.name);
  return formula == formulas().end() ? Continuity::everywhere : formula->second.continuity;
}

int SymbolicWorld::sign(const Piecewise& x) {
  return constant_of(x, "it has a count, a root or a logarithm").sign();
}

bool SymbolicWorld::is_zero(const Piecewise& x) {
  return x.as_quotient() != nullptr && x.as_quotient()->top.is_zero();
}

Piecewise SymbolicWorld::floor(const Piecewise& x) {
  return SymbolicModel::constant(rounded_down(Enclosure(constant_of(x, "it rounds"))).low);
}

std::optional<std::int64_t> SymbolicWorld::as_whole(const Piecewise& x) {
  const std::string otherwise = "a power or a number of steps is not a small whole number";
  const Rational value = constant_of(x, otherwise);
  if (denominator(value) != 1 || abs(value) > kLargestWholePower) throw BeyondMethod(otherwise);
  return static_cast<std::int64_t>(nearest_double(value));
}

std::vector<Piecewise> SymbolicWorld::free_number(std::size_t index) {
  return pieces_of(SymbolicModel::free_number(index));
}

std::vector<Piecewise> SymbolicWorld::parameters(const Side& /*side*/) {
  throw BeyondMethod("θ is a logarithm of the policy");
}

std::vector<Piecewise> SymbolicWorld::quantity(const Step& step,
                                               const std::vector<Piecewise>& argument) {
  const Quantity& quantity = *step.quantity;
  if (quantity.needs.one_class && std::ranges::max(cell().labels) > 1)
    throw UndefinedError("there are several classes");
  if (step.side.policy == Side::Follows::optimum)
    throw BeyondMethod("it has no formula for pi_opt");
  const bool sees_actions =
      quantity.name == "actions" || std::ranges::count(step.shape, Axis::choice) > 0;
  if (!formulas().contains(quantity.name) || (sees_actions && cell().actions == 0))
    throw BeyondMethod("it has no formula for " + quantity.name);
  return formulas().at(quantity.name).compute({*this, step, argument});
}

}  // namespace unichain
