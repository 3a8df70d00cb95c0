#include "unichain/model/number_builder.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "unichain/support/errors.hpp"
#include "written_numbers.hpp"

namespace unichain {
namespace {

/// As a share of the exit rate. It allows for a generator that was printed to four digits.
constexpr double kDiagonalTolerance = 2e-3;

}  // namespace

NumberBuilder::NumberBuilder(const Arithmetic& arithmetic, std::string name, Labels states,
                             Labels actions)
    : builder_(std::move(name), std::move(states), std::move(actions)),
      record_(arithmetic.record_) {
  builder_.set_written_source(arithmetic.source_);
}

void NumberBuilder::record_transition(std::size_t state, std::size_t action, std::size_t next,
                                      const Number& probability) {
  if (const Rational chance = exactly(probability); chance != 0)
    record_->probabilities[{state, action, next}] += chance;
}

ModelBuilder::SignalFunction NumberBuilder::recorded(const std::string& name,
                                                     SignalFunction value) const {
  return [name, value = std::move(value), record = record_](std::size_t state, std::size_t action) {
    const Number number = value(state, action);
    if (record && std::isfinite(number.value))
      record->signals[name][{state, action}] = exactly(number);
    return number.value;
  };
}

void NumberBuilder::add_signal(const std::string& name, SignalFunction value) {
  builder_.add_signal(name, recorded(name, std::move(value)));
}

void NumberBuilder::add_reward(const std::string& name, SignalFunction value) {
  builder_.add_reward(name, recorded(name, std::move(value)));
}

void NumberBuilder::set_coordinates(std::size_t per_state, std::vector<double> coordinates) {
  builder_.set_coordinates(per_state, std::move(coordinates));
}

void NumberBuilder::note_initial(const std::vector<double>& law,
                                 const std::vector<Number>& weights) {
  if (!record_) return;
  record_->rounded_initial = law;
  for (const Number& weight : weights) record_->initial.push_back(exactly(weight));
}

void NumberBuilder::add_rate(std::size_t state, std::size_t action, std::size_t next,
                             const Number& rate) {
  if (next == state && rate.value < 0) {
    diagonal_[{state, action}] += rate.value;
    return add_rate(state, action, next, 0);
  }
  if (!(rate.value >= 0 && rate.value <= kMaxSignalValue))
    throw InputError(fmt::format("the rate {} is not from 0 to {}", rate.value, kMaxSignalValue));
  // This checks the indices.
  builder_.add_transition(state, action, next, 0);
  rates_.push_back({static_cast<std::uint32_t>(state), static_cast<std::uint32_t>(action),
                    static_cast<std::uint32_t>(next), next == state ? Number() : rate});
}

// P = I + Q/Λ. A power of 2 divides each rate without rounding, and the exact solvers never read
// the self-loop that holds the rest, so stiff rates keep their digits.
void NumberBuilder::uniformise() {
  const auto choice_of = [](const Rate& rate) { return std::pair(rate.state, rate.action); };
  if (!std::ranges::is_sorted(rates_, {}, choice_of))
    std::ranges::stable_sort(rates_, {}, choice_of);
  std::vector<Rate> exits;
  for (const Rate& rate : rates_) {
    if (exits.empty() || choice_of(exits.back()) != choice_of(rate))
      exits.push_back({rate.state, rate.action, rate.state, record_ ? number_of(0) : Number()});
    exits.back().value = exits.back().value + rate.value;
  }
  for (const Rate& exit : exits) {
    const auto stated = diagonal_.find(choice_of(exit));
    const double sum = exit.value.value;
    if (stated == diagonal_.end() || std::abs(stated->second + sum) <= kDiagonalTolerance * sum)
      continue;
    throw InputError(fmt::format(
        "{}: the diagonal has {}, but the other rates sum to {:.12g}; a generator's rows sum to 0, "
        "so look for a mistyped entry or a transposed matrix",
        builder_.place(exit.state, exit.action), stated->second, sum));
  }
  double fastest = 0;
  for (const Rate& exit : exits) fastest = std::max(fastest, exit.value.value);
  // The room to spare keeps every self-loop positive, in doubles and in fractions.
  const double pace = fastest > 0 ? std::ldexp(1, std::ilogb(1.01 * fastest) + 1) : 1;
  const Number clock = record_ ? number_of(Rational(pace)) : pace;
  for (const Rate& rate : std::exchange(rates_, {}))
    add_transition(rate.state, rate.action, rate.next, rate.value / clock);
  for (const Rate& exit : exits)
    add_transition(exit.state, exit.action, exit.next, 1 - exit.value / clock);
  builder_.set_steps_per_time(pace);
}

std::shared_ptr<const Model> NumberBuilder::build(bool normalize) && {
  if (!rates_.empty()) uniformise();
  return std::move(builder_).build(normalize);
}

}  // namespace unichain
