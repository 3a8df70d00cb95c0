#include "pmevi/commutes.hpp"

namespace unichain {

Commutes::Commutes(std::size_t states, std::size_t start)
    : states_(states), routes_(states * states) {
  arrive(start);
}

void Commutes::add_step(double reward, std::size_t next) {
  now_ = {now_.steps + 1, now_.reward + reward};
  arrive(next);
}

void Commutes::arrive(std::size_t state) {
  for (std::size_t other = 0; other < states_; ++other) {
    Route& outward = routes_[state * states_ + other];
    if (outward.start.steps >= 0) continue;
    Route& inward = routes_[other * states_ + state];
    if (inward.start.steps >= 0) {
      inward = {inward.trips + 1,
                {inward.total.steps + now_.steps - inward.start.steps,
                 inward.total.reward + now_.reward - inward.start.reward}};
    }
    outward.start = now_;
  }
}

double Commutes::bias_difference(std::size_t from, std::size_t to) const {
  const auto surplus = [&](const Route& trips) {
    return trips.total.reward - trips.total.steps * now_.reward / now_.steps;
  };
  return (surplus(route(from, to)) - surplus(route(to, from))) / trips(from, to);
}

}  // namespace unichain
