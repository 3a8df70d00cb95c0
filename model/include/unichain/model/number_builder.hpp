#pragma once

#include <map>
#include <string>
#include <vector>

#include "unichain/model/model_builder.hpp"
#include "unichain/model/number.hpp"

namespace unichain {

/// A ModelBuilder for Numbers. Under an exact Arithmetic it records their fractions.
class NumberBuilder {
 public:
  using SignalFunction = std::function<Number(std::size_t state, std::size_t action)>;

  NumberBuilder(const Arithmetic& arithmetic, std::string name, Labels states, Labels actions);

  void reserve(std::size_t transitions) { builder_.reserve(transitions); }
  void add_transition(std::size_t state, std::size_t action, std::size_t next,
                      const Number& probability) {
    builder_.add_transition(state, action, next, probability.value);
    if (record_) record_transition(state, action, next, probability);
  }
  /// In place of add_transition(), for a model in continuous time. A rate of 0, or one back to the
  /// same state, only makes the action available. A negative one there is a generator's diagonal.
  void add_rate(std::size_t state, std::size_t action, std::size_t next, const Number& rate);
  void add_signal(const std::string& name, SignalFunction value);
  void add_reward(const std::string& name, SignalFunction value);
  void set_coordinates(std::size_t per_state, std::vector<double> coordinates);
  void set_steps_per_time(double rate) { builder_.set_steps_per_time(rate); }
  /// The weights that a start `law` was made from.
  void note_initial(const std::vector<double>& law, const std::vector<Number>& weights);

  std::shared_ptr<const Model> build(bool normalize = false) &&;

 private:
  struct Rate {
    std::uint32_t state;
    std::uint32_t action;
    std::uint32_t next;
    Number value;
  };

  void uniformise();
  void record_transition(std::size_t state, std::size_t action, std::size_t next,
                         const Number& probability);
  ModelBuilder::SignalFunction recorded(const std::string& name, SignalFunction value) const;

  ModelBuilder builder_;
  std::shared_ptr<WrittenNumbers> record_;
  std::vector<Rate> rates_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, double> diagonal_;
};

}  // namespace unichain
