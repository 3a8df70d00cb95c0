#pragma once

#include <cstddef>
#include <vector>

namespace unichain {

/// The trajectory's trips back and forth between each two states. The reward that a trip earns
/// beyond the gain estimates the difference of their biases.
class Commutes {
 public:
  Commutes(std::size_t states, std::size_t start);

  void add_step(double reward, std::size_t next);

  double steps() const { return now_.steps; }
  double reward() const { return now_.reward; }
  /// In both directions.
  double trips(std::size_t one, std::size_t other) const {
    return route(one, other).trips + route(other, one).trips;
  }
  /// Of h(from) − h(to), with the mean reward so far as the gain. There must have been a trip.
  double bias_difference(std::size_t from, std::size_t to) const;

 private:
  struct Clock {
    double steps = 0;
    double reward = 0;
  };
  struct Route {
    double trips = 0;
    Clock total;
    /// When the trip that is under way began; negative if none is.
    Clock start{-1};
  };

  const Route& route(std::size_t from, std::size_t to) const {
    return routes_[from * states_ + to];
  }
  void arrive(std::size_t state);

  std::size_t states_;
  std::vector<Route> routes_;
  Clock now_;
};

}  // namespace unichain
