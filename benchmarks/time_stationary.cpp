// Reads a chain as triples of raw doubles (state, next, probability) from standard input. Prints
// the least time of five for its stationary law, class search included, and then that law.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "unichain/unichain.hpp"

int main(int argc, char** argv) try {
  using namespace unichain;
  ModelBuilder builder("chain", std::stoul(argc > 1 ? argv[1] : "1"), 1);
  for (std::array<double, 3> entry{}; std::fread(entry.data(), sizeof entry, 1, stdin) == 1;)
    builder.add_transition(static_cast<std::size_t>(entry[0]), 0,
                           static_cast<std::size_t>(entry[1]), entry[2]);
  const auto model = std::move(builder).build();

  std::vector<double> law;
  auto least = std::chrono::duration<double>::max();
  for (int repeat = 0; repeat < 5; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    law = PolicyChain(*model, uniform_policy(*model)).stationary();
    least =
        std::min<std::chrono::duration<double>>(least, std::chrono::steady_clock::now() - start);
  }
  fmt::print("{} {}\n", least.count(), fmt::join(law, " "));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
