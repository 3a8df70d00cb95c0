#include "coq/wording.hpp"

namespace unichain::coq {

Program with_maxima_as_steps(Program program) {
  using enum Operation;
  std::vector<Step>& steps = program.steps;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Step own = steps[index];
    std::vector<std::size_t> added;
    const auto add = [&](Step step) {
      steps.push_back(std::move(step));
      return added.emplace_back(steps.size() - 1);
    };
    const auto named = [&](const char* name, Shape shape) {
      return add({.operation = quantity,
                  .shape = std::move(shape),
                  .side = own.side,
                  .index = own.index,
                  .name = name});
    };
    const auto become = [&](Operation operation, std::vector<std::size_t> inputs) {
      steps[index].operation = operation;
      steps[index].primitive = operation == by_entry ? Primitive::add : Primitive::none;
      steps[index].inputs = std::move(inputs);
    };
    if (own.name == "ergodicity") become(row_distance, {named("P", {Axis::state, Axis::state})});
    if (own.name == "C_hit") become(largest, {named("T_hit", {Axis::state})});
    if (own.name == "C")
      become(by_entry, {named("C_tar", {}), add({largest, {}, {named("T_hit", {Axis::state})}})});
    if (own.name == "bellman") {
      const std::size_t next = add({matrix_product,
                                    {Axis::choice},
                                    {named("P_sa", {Axis::choice, Axis::state}), own.inputs[0]}});
      become(row_largest,
             {add({by_entry, {Axis::choice}, {named("r", {Axis::choice}), next}, Primitive::add})});
    }
    for (auto* assertions : {&program.hypotheses, &program.conclusions}) {
      for (Assertion& one : *assertions) {
        const auto place = std::ranges::find(one.steps, index);
        if (place != one.steps.end()) one.steps.insert(place, added.begin(), added.end());
      }
    }
  }
  return program;
}

}  // namespace unichain::coq
