#include "unichain/simulation/builtin_simulators.hpp"

#include <numeric>

#include <fmt/format.h>

#include "unichain/model/queue_network.hpp"
#include "unichain/support/hash.hpp"

namespace unichain {
namespace {

class NetworkSimulator final : public Simulator {
 public:
  NetworkSimulator(const QueueNetwork& network, SignalMap power, std::uint64_t seed)
      : network_(network),
        power_(power),
        random_(seed, Stream::simulator),
        lengths_(network.queues),
        actions_(network.actions()) {
    std::iota(actions_.begin(), actions_.end(), 0);
    network_.append_coordinates(lengths_, coordinates_);
  }

  Observation observe() const override {
    return {network_.index_of(lengths_), coordinates_, actions_};
  }

  void step(std::uint32_t action, std::span<double> signals) override {
    if (action >= network_.actions())
      throw InputError(fmt::format("the learner took action {}, which does not exist", action));
    signals[0] = network_.reward(lengths_);
    signals[1] = power_.to_scaled(QueueNetwork::power(action));
    if (action > 0 && random_.chance(network_.success(action)))
      network_.serve(lengths_, QueueNetwork::queue_of(action));
    if (random_.chance(network_.load))
      network_.admit(lengths_, 2 * random_.below(network_.lines()));
    coordinates_.clear();
    network_.append_coordinates(lengths_, coordinates_);
  }

 private:
  QueueNetwork network_;
  SignalMap power_;
  Random random_;
  QueueLengths lengths_;
  std::vector<std::uint32_t> actions_;
  std::vector<double> coordinates_;
};

Environment make_large_network(const Settings& settings) {
  const QueueNetwork network(settings);
  if (network.state_count() > 0x1p63)
    throw InputError("the states are too many for a 64-bit index");
  const SignalMap power = margin_map({0, 1}, Relation::at_most, settings.real("power"));
  ContentHash hash;
  for (const Settings::Item& item : settings.items())
    hash.add(item.name).add(to_string(item.value));
  return {.name = "large-network",
          .space = {.action_count = network.actions(),
                    .coordinates = std::vector<Range>(2 * network.queues, {0, 1}),
                    .signals = {{"reward", {}}, {"power", power}}},
          .make_simulator =
              [=](std::uint64_t seed) {
                return std::make_unique<NetworkSimulator>(network, power, seed);
              },
          .content_hash = hash.text()};
}

}  // namespace

Registry<SimulatorFactory> builtin_simulators() {
  Registry<SimulatorFactory> registry("simulator");
  registry.add({"large-network", "the same network, simulated without a list of its 1.07e9 states",
                network_settings("6", "31"), make_large_network});
  return registry;
}

}  // namespace unichain
