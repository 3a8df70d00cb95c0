#include <array>
#include <utility>

#include <fmt/format.h>

#include "builtin/families.hpp"

namespace unichain {
namespace {

/// The chances that a step brings a departure and an arrival.
struct QueueRates {
  Number service;
  Number arrival;
};

void add_queue_step(NumberBuilder& builder, std::size_t length, std::size_t capacity,
                    std::size_t action, const QueueRates& rates) {
  const Number arrival = length == capacity ? 0 : rates.arrival;
  const Number down = length == 0 ? 0 : rates.service * (1 - arrival);
  const Number up = (1 - rates.service) * arrival;
  if (down.value > 0) builder.add_transition(length, action, length - 1, down);
  if (up.value > 0) builder.add_transition(length, action, length + 1, up);
  builder.add_transition(length, action, length, 1 - down - up);
}

QueueRates controlled_rates(const Arithmetic& number, std::size_t action) {
  return {number(std::array{0.2, 0.4, 0.6, 0.8}[action / 4]),
          number(std::array{0.4, 0.5, 0.6, 0.7}[action % 4])};
}

Number squared(const Number& x) { return x * x; }

Problem make_queue(const Settings& settings, const Arithmetic& number) {
  const std::size_t capacity = settings.count("capacity");
  Labels actions{.count = 16};
  for (std::size_t action = 0; action < actions.count; ++action) {
    const QueueRates rates = controlled_rates(number, action);
    actions.names.push_back(
        fmt::format("serve{}-admit{}", rates.service.value, rates.arrival.value));
  }
  NumberBuilder builder(number, "queue", Labels{.count = capacity + 1}, actions);
  for (std::size_t length = 0; length <= capacity; ++length) {
    for (std::size_t action = 0; action < actions.count; ++action) {
      add_queue_step(builder, length, capacity, action, controlled_rates(number, action));
    }
  }
  builder.add_signal("reward", [=](std::size_t length, std::size_t) {
    return static_cast<double>(capacity - length);
  });
  builder.add_signal("service", [&](std::size_t, std::size_t action) {
    return 6 - 10 * controlled_rates(number, action).service;
  });
  builder.add_signal("flow", [&](std::size_t, std::size_t action) {
    return 2 - 8 * squared(1 - controlled_rates(number, action).arrival);
  });
  return bounded_problem(std::move(builder),
                         {{"service", Relation::at_least, 0}, {"flow", Relation::at_least, 0}});
}

Problem make_buffer(const Settings& settings, const Arithmetic& number) {
  const std::size_t states = settings.count("states");
  std::array<QueueRates, 4> rates;
  for (std::size_t action = 0; action < 4; ++action) {
    rates[action] = {0.2 + number(0.4) * static_cast<double>(action) / 3,
                     number(settings.real("arrival"))};
  }
  NumberBuilder builder(number, "buffer", Labels{.count = states}, Labels{.count = 4});
  for (std::size_t length = 0; length < states; ++length) {
    for (std::size_t action = 0; action < 4; ++action)
      add_queue_step(builder, length, states - 1, action, rates[action]);
  }
  builder.add_signal("reward",
                     [](std::size_t length, std::size_t) { return -static_cast<double>(length); });
  builder.add_signal(
      "power", [&](std::size_t, std::size_t action) { return squared(rates[action].service); });
  return bounded_problem(std::move(builder),
                         {{"power", Relation::at_most, settings.real("power")}});
}

/// The law of the number of successes, for each number of trials up to `most`.
NumberTable binomial_laws(std::size_t most, const Number& chance) {
  NumberTable laws{{1}};
  while (laws.size() <= most) {
    std::vector<Number> law = laws.back();
    law.emplace_back(0);
    for (std::size_t k = laws.size(); k > 0; --k)
      law[k] = law[k] * (1 - chance) + law[k - 1] * chance;
    law[0] = law[0] * (1 - chance);
    laws.push_back(std::move(law));
  }
  return laws;
}

// A state is 4 × (free servers) + (the rank of the waiting job's priority).
Problem make_access_control(const Settings& settings, const Arithmetic& number) {
  const std::size_t servers = settings.count("servers");
  const NumberTable releases = binomial_laws(servers, number(settings.real("release")));
  const bool accept_first = settings.text("order") == "accept-first";
  NumberBuilder builder(number, "access-control", Labels{.count = 4 * (servers + 1)},
                        Labels{.count = 2, .names = {"reject", "accept"}});
  std::vector<double> coordinates;
  for (std::size_t state = 0; state < 4 * (servers + 1); ++state) {
    const std::size_t free = state / 4;
    coordinates.insert(coordinates.end(),
                       {static_cast<double>(free), static_cast<double>(state % 4)});
    for (std::size_t action = 0; action < 2; ++action) {
      const std::size_t taken_first = accept_first && free > 0 ? action : 0;
      const std::vector<Number>& freed = releases[servers - free + taken_first];
      for (std::size_t outcome = 0; outcome < 4 * freed.size(); ++outcome) {
        const std::size_t idle = free - taken_first + outcome / 4;
        const std::size_t taken_last = !accept_first && idle > 0 ? action : 0;
        builder.add_transition(state, action, 4 * (idle - taken_last) + outcome % 4,
                               freed[outcome / 4] / 4);
      }
    }
  }
  builder.set_coordinates(2, std::move(coordinates));
  // With every server busy, a job can still take one that frees first.
  const Number served_when_full = accept_first ? 0 : 1 - releases[servers][0];
  builder.add_signal("reward", [=](std::size_t state, std::size_t action) {
    return static_cast<double>(action << state % 4) * (state >= 4 ? 1 : served_when_full);
  });
  return bounded_problem(std::move(builder), {});
}

}  // namespace

ModelEntry queue_entry() {
  return {"queue",
          "Altman's queue with flow and service control; two constraints",
          {count_setting("capacity", "", {.low = 1, .high = 1e6}, "5", "longest queue")},
          with_fractions(make_queue)};
}

ModelEntry buffer_entry() {
  return {
      "buffer",
      "a long queue with four service speeds and a power budget",
      {count_setting("states", "", {.low = 2, .high = kMostBuiltinStates}, "20", "queue lengths"),
       real_setting("arrival", "", kProbability, "0.3", "chance of an arrival"),
       real_setting("power", "", {}, "0.15", "largest mean squared speed")},
      with_fractions(make_buffer)};
}

ModelEntry access_control_entry() {
  return {"access-control",
          "servers that accept or reject jobs of four priorities; no constraint",
          {count_setting("servers", "", {.low = 1, .high = 300}, "10", "servers"),
           real_setting("release", "", kProbability, "0.06", "chance that a busy server frees"),
           text_setting("order", {"free-first", "accept-first"}, "free-first",
                        "whether servers free before or after the job is accepted")},
          with_fractions(make_access_control)};
}

}  // namespace unichain
