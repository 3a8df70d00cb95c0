// The best policy for `large-network` that ignores the state: the yardstick for a learner where no
// optimum is known.
//
// Four slow services use the power of one fast one and do twice the work, and slow service all the
// time just meets the bound. So only the shares of slow service matter. Giving up on some queues
// makes many local optima, and the cross-entropy method starts from every set of served queues.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "unichain/unichain.hpp"

namespace {

using namespace unichain;

constexpr std::size_t kQueues = 6;
using Mix = std::vector<double>;

Mix normalised(Mix mix) {
  const double total = std::accumulate(mix.begin(), mix.end(), 0.0);
  for (double& share : mix) share /= total;
  return mix;
}

/// After as many unused steps, so that queues which fill slowly count as full.
double mean_reward(const Environment& network, const Mix& mix, std::uint64_t seed, int steps) {
  const auto simulator = network.make_simulator(seed);
  Random random(seed, Stream::learner);
  std::array<double, 2> signals{};
  double total = 0;
  for (int step = -steps; step < steps; ++step) {
    simulator->step(static_cast<std::uint32_t>(2 * random.pick(mix) + 1), signals);
    total += step < 0 ? 0 : signals[0];
  }
  return total / steps;
}

Mix improved(const Environment& network, Mix centre) {
  constexpr std::size_t kTrials = 16;
  constexpr std::size_t kKept = 4;
  Random random(0, Stream::search);
  for (int generation = 0; generation < 10; ++generation) {
    std::vector<std::pair<double, Mix>> trials(kTrials, {0, centre});
    for (auto& [loss, mix] : trials) {
      for (double& share : mix)
        share *= std::exp(0.4 * std::pow(0.8, generation) * random.normal());
      mix = normalised(mix);
      loss = -mean_reward(network, mix, generation + 1, 20'000);
    }
    std::ranges::sort(trials);
    std::ranges::fill(centre, 0);
    for (std::size_t rank = 0; rank < kKept; ++rank) {
      for (std::size_t i = 0; i < kQueues; ++i) centre[i] += trials[rank].second[i] / kKept;
    }
  }
  return centre;
}

}  // namespace

int main() try {
  const Environment network = make_named("large-network", builtin_simulators());
  std::pair<double, Mix> best;
  for (unsigned served = 1; served < 1U << kQueues; ++served) {
    Mix start;
    for (std::size_t queue = 0; queue < kQueues; ++queue) start.push_back((served >> queue) & 1U);
    const Mix mix = improved(network, normalised(start));
    best = std::max(best, std::pair(mean_reward(network, mix, 100, 500'000), mix));
  }
  fmt::print("reward {:.4f} with the shares {:.3f}\n",
             mean_reward(network, best.second, 0, 10'000'000), fmt::join(best.second, " "));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
