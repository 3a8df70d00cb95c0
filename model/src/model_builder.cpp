#include "unichain/model/model_builder.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "unichain/support/errors.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

constexpr std::string_view kRatesHint =
    "; if the values are rates, call their column rate, or give --rates";

void require_labels(const Labels& labels, std::string_view kind, std::size_t limit) {
  if (labels.count == 0) throw InputError(fmt::format("a model needs at least one {}", kind));
  if (labels.count > limit) {
    throw InputError(fmt::format("{} {}s are over the limit of {}", labels.count, kind, limit));
  }
  if (!labels.names.empty() && labels.names.size() != labels.count) {
    throw InputError(fmt::format("{} names for {} {}s", labels.names.size(), labels.count, kind));
  }
  // Sorting the hashes takes a fraction of the time and the memory of a set of the names.
  std::vector<std::pair<std::size_t, std::string_view>> hashed;
  hashed.reserve(labels.names.size());
  for (const std::string& name : labels.names) {
    require_utf8(name, kind);
    hashed.emplace_back(std::hash<std::string>()(name), name);
  }
  std::ranges::sort(hashed);
  if (const auto twice = std::ranges::adjacent_find(hashed); twice != hashed.end())
    throw InputError(fmt::format("two {}s are called {}", kind, in_quotes(twice->second)));
}

/// A row that is right to this rounding stays as it is, so that a written model reads back
/// unchanged.
constexpr double kRowRounding = 4 * std::numeric_limits<double>::epsilon();

double row_sum(std::span<const Transition> row) {
  long double sum = 0;
  for (const Transition& to : row) sum += to.probability;
  return static_cast<double>(sum);
}

}  // namespace

ModelBuilder::ModelBuilder(std::string name, Labels states, Labels actions) {
  require_labels(states, "state", kMaxStates);
  require_labels(actions, "action", kMaxActions);
  model_.name_ = std::move(name);
  model_.state_labels_ = std::move(states);
  model_.action_labels_ = std::move(actions);
}

ModelBuilder::ModelBuilder(std::string name, std::size_t states, std::size_t actions)
    : ModelBuilder(std::move(name), Labels{.count = states}, Labels{.count = actions}) {}

std::string ModelBuilder::place(std::size_t state, std::size_t action) const {
  return fmt::format("state {}, action {}", model_.state_labels_.quoted(state),
                     model_.action_labels_.quoted(action));
}

void ModelBuilder::reserve(std::size_t transitions) {
  model_.transitions_.reserve(std::min(transitions, kMaxTransitions));
}

void ModelBuilder::add_transition(std::size_t state, std::size_t action, std::size_t next,
                                  double probability) {
  const auto reject = [&](const std::string& cause) {
    return InputError(fmt::format("{}, next state {}: {}", place(state, action),
                                  model_.state_labels_.quoted(next), cause));
  };
  if (std::max(state, next) >= model_.state_count()) {
    throw reject(fmt::format("out of range, as there are {} states", model_.state_count()));
  }
  if (action >= model_.action_count()) {
    throw reject(fmt::format("out of range, as there are {} actions", model_.action_count()));
  }
  if (!std::isfinite(probability) || probability < 0) {
    throw reject(fmt::format(
        "the probability {} is {}{}", probability, probability < 0 ? "negative" : "not finite",
        probability < 0 && state == next
            ? std::string(", as on the diagonal of a generator").append(kRatesHint)
            : ""));
  }
  if (model_.transition_count() >= kMaxTransitions) {
    throw InputError(fmt::format("the model is over the limit of {} transitions", kMaxTransitions));
  }
  if (probability == 0) return;
  if (model_.states_.empty() || model_.states_.back() != state ||
      model_.actions_.back() != action) {
    model_.states_.push_back(static_cast<std::uint32_t>(state));
    model_.actions_.push_back(static_cast<std::uint32_t>(action));
    model_.first_transition_.push_back(model_.transition_count());
  }
  model_.transitions_.push_back({static_cast<std::uint32_t>(next), probability});
}

void ModelBuilder::add_signal(std::string name, SignalFunction value) {
  if (std::ranges::any_of(signals_, [&](const auto& signal) { return signal.name == name; })) {
    throw InputError("two signals are called " + in_quotes(name));
  }
  require_utf8(name, "signal");
  if (signals_.size() >= kMaxSignals) {
    throw InputError(fmt::format("the model is over the limit of {} signals", kMaxSignals));
  }
  const bool is_reward = name == "reward";
  signals_.push_back({std::move(name), std::move(value), is_reward});
}

void ModelBuilder::add_reward(std::string name, SignalFunction value) {
  add_signal(std::move(name), std::move(value));
  signals_.back().is_reward = true;
}

void ModelBuilder::set_written_source(WrittenSource source) {
  model_.written_source_ = std::move(source);
}

void ModelBuilder::set_steps_per_time(double rate) { model_.steps_per_time_ = rate; }

void ModelBuilder::set_coordinates(std::size_t per_state, std::vector<double> coordinates) {
  if (coordinates.size() != per_state * model_.state_count() ||
      !std::ranges::all_of(coordinates, [](double x) { return std::isfinite(x); })) {
    throw InputError(fmt::format("coordinates must be {} finite numbers for each of the {} states",
                                 per_state, model_.state_count()));
  }
  model_.coordinate_count_ = per_state;
  model_.coordinates_ = std::move(coordinates);
}

std::span<Transition> ModelBuilder::row(std::size_t choice) {
  return {model_.transitions_.data() + model_.first_transition_[choice],
          model_.transitions(choice).size()};
}

// In the order given. Neighbours of one state and action become one choice.
void ModelBuilder::keep_rows(const std::vector<std::uint32_t>& rows) {
  const auto states = std::exchange(model_.states_, {});
  const auto actions = std::exchange(model_.actions_, {});
  const auto firsts = std::exchange(model_.first_transition_, {});
  const auto transitions = std::exchange(model_.transitions_, {});
  reserve(transitions.size());
  for (const std::uint32_t row : rows) {
    for (const std::size_t i : IndexRange{firsts[row], firsts[row + 1]})
      add_transition(states[row], actions[row], transitions[i].next, transitions[i].probability);
  }
  model_.first_transition_.push_back(model_.transition_count());
}

// The probability is part of the order, so that repeats add up alike however the file is sorted.
void ModelBuilder::sort_rows() {
  const auto key = [&](std::size_t row) {
    return std::pair(model_.states_[row], model_.actions_[row]);
  };
  std::size_t sorted = 1;
  while (sorted < model_.choice_count() && key(sorted - 1) < key(sorted)) ++sorted;
  if (sorted < model_.choice_count()) {
    std::vector<std::uint32_t> rows(model_.choice_count());
    std::iota(rows.begin(), rows.end(), 0);
    std::ranges::sort(rows, {}, key);
    keep_rows(rows);
  }
  for (std::size_t choice = 0; choice < model_.choice_count(); ++choice) {
    std::ranges::sort(row(choice), {},
                      [](const Transition& to) { return std::pair(to.next, to.probability); });
  }
}

// Returns, for each choice, whether a reward has marked it as unavailable.
std::vector<bool> ModelBuilder::build_signals() {
  std::vector<bool> unavailable(model_.choice_count());
  for (const SignalSource& source : signals_) {
    Signal signal{source.name, std::vector<double>(model_.choice_count())};
    for (std::size_t choice = 0; choice < model_.choice_count(); ++choice) {
      if (unavailable[choice]) continue;
      signal.values[choice] = source.value(model_.state_of(choice), model_.action_of(choice));
      if (source.is_reward && signal.values[choice] == -std::numeric_limits<double>::infinity())
        unavailable[choice] = true;
    }
    model_.signals_.push_back(std::move(signal));
  }
  return unavailable;
}

void ModelBuilder::drop_choices(const std::vector<bool>& unavailable) {
  if (std::find(unavailable.begin(), unavailable.end(), true) == unavailable.end()) return;
  std::vector<std::uint32_t> kept;
  for (std::uint32_t choice = 0; choice < unavailable.size(); ++choice) {
    if (!unavailable[choice]) kept.push_back(choice);
  }
  keep_rows(kept);
  for (Signal& signal : model_.signals_) {
    for (std::size_t i = 0; i < kept.size(); ++i) signal.values[i] = signal.values[kept[i]];
    signal.values.resize(kept.size());
  }
}

void ModelBuilder::index_states(bool normalize) {
  std::size_t choice = 0;
  for (std::size_t state = 0; state < model_.state_count(); ++state) {
    model_.first_choice_.push_back(choice);
    for (; choice < model_.choice_count() && model_.state_of(choice) == state; ++choice) {
      const double sum = row_sum(row(choice));
      if (std::isfinite(sum) && (normalize || std::abs(sum - 1) <= kRowSumTolerance + kRowRounding))
        continue;
      throw InputError(fmt::format("{}: the probabilities sum to {:.12g}, not 1{}",
                                   place(state, model_.action_of(choice)), sum,
                                   likely_cause_of_sums()));
    }
    if (choice == model_.first_choice_.back())
      throw InputError("state " + model_.state_labels_.quoted(state) + " has no available action");
  }
  model_.first_choice_.push_back(choice);
}

// In place, and then each row is rescaled to sum to 1.
void ModelBuilder::merge_repeats() {
  std::vector<Transition>& merged = model_.transitions_;
  std::size_t end = 0;
  for (std::size_t choice = 0; choice < model_.choice_count(); ++choice) {
    const std::span<const Transition> added = row(choice);
    const double sum = row_sum(added);
    const std::size_t first = model_.first_transition_[choice] = end;
    for (const Transition to : added) {
      if (end > first && merged[end - 1].next == to.next) {
        merged[end - 1].probability += to.probability;
      } else {
        merged[end++] = to;
      }
    }
    if (std::abs(sum - 1) <= kRowRounding) continue;
    for (Transition& to : std::span(merged).subspan(first, end - first))
      to.probability = std::max(to.probability / sum, std::numeric_limits<double>::denorm_min());
  }
  merged.resize(model_.first_transition_.back() = end);
}

// Rescaling rates or a transposed matrix would give another model, and a wrong answer.
std::string ModelBuilder::likely_cause_of_sums() const {
  constexpr double kLargestSlip = 0.15;
  constexpr double kLargestRounding = 0.025;
  using Sums = std::map<std::pair<std::uint32_t, std::uint32_t>, double>;
  Sums rows;
  Sums columns;
  bool are_whole = true;
  bool has_self_loop = false;
  for (std::size_t choice = 0; choice < model_.choice_count(); ++choice) {
    for (const Transition& to : model_.transitions(choice)) {
      rows[{model_.states_[choice], model_.actions_[choice]}] += to.probability;
      columns[{to.next, model_.actions_[choice]}] += to.probability;
      are_whole = are_whole && to.probability == std::floor(to.probability);
      has_self_loop = has_self_loop || to.next == model_.states_[choice];
    }
  }
  const auto all_within = [](const Sums& sums, double tolerance) {
    return std::ranges::all_of(
        sums, [&](const auto& sum) { return std::abs(sum.second - 1) <= tolerance; });
  };
  if (all_within(columns, 100 * kRowSumTolerance) && !all_within(rows, 100 * kRowSumTolerance))
    return "; those into each state do, so the matrix looks transposed";
  if (all_within(rows, kLargestRounding)) return "; if they were rounded, give --normalize";
  const auto rows_near = [&](double total, double share) {
    return std::ranges::count_if(
        rows, [&](const auto& sum) { return std::abs(sum.second / total - 1) <= share; });
  };
  if (rows_near(100, kLargestRounding) == std::ssize(rows))
    return "; if they are percentages, give --normalize";
  // A rate back to the same state would mean nothing.
  if (are_whole && has_self_loop && 2 * rows_near(1, 0) < std::ssize(rows))
    return "; if they are counts, give --normalize";
  const bool are_most_right = 2 * rows_near(1, kRowSumTolerance) >= std::ssize(rows);
  if (all_within(rows, kLargestSlip) || (has_self_loop && are_most_right))
    return std::string("; look for a missing or mistyped entry") +
           (are_most_right ? "" : ", or if they are weights give --normalize");
  return std::string(kRatesHint);
}

void ModelBuilder::require_finite_signals() const {
  for (const Signal& signal : model_.signals_) {
    for (std::size_t choice = 0; choice < model_.choice_count(); ++choice) {
      const double value = signal.values[choice];
      if (std::abs(value) <= kMaxSignalValue) continue;
      throw InputError(fmt::format(
          "{}: {} is {}, but must be finite and within {} of 0{}",
          place(model_.state_of(choice), model_.action_of(choice)), in_quotes(signal.name), value,
          kMaxSignalValue,
          std::isinf(value) ? "; only a reward of -inf marks an unavailable action" : ""));
    }
  }
}

std::shared_ptr<const Model> ModelBuilder::build(bool normalize) && {
  model_.first_transition_.push_back(model_.transition_count());
  sort_rows();
  drop_choices(build_signals());
  index_states(normalize);
  merge_repeats();
  require_finite_signals();
  return std::make_shared<const Model>(std::move(model_));
}

}  // namespace unichain
