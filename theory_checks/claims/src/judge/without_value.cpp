#include "judge/without_value.hpp"

#include <array>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "compile/wording.hpp"
#include "judge/worlds.hpp"

namespace unichain {
namespace {

/// The table of quantities says only in words what one of them lacks.
constexpr auto kRemedies = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"one recurrent class", "unichain"},
     {"cannot be met", "slater >= 0"},
     {"no stationary policy", "unichain"},
     {"constraint", "constraints >= 1"}});

/// What keeps each quantity finite.
constexpr auto kFiniteUnder = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"hitting", "irreducible"}, {"t_mix", "aperiodic"}, {"diameter", "communicating"}});

/// Why the step has no value, or nothing when it has one.
std::optional<std::string> lack_of(std::size_t index, const Program& program,
                                   Interpreter<RoundedWorld>& interpreter) {
  std::set<std::size_t> needed{index};
  for (auto one = needed.end(); one != needed.begin();) {
    const std::vector<std::size_t>& inputs = program.steps[*--one].inputs;
    needed.insert(inputs.begin(), inputs.end());
  }
  try {
    interpreter.sides({.left = index, .right = index, .steps = {needed.begin(), needed.end()}});
  } catch (const UndefinedError& error) {
    return error.what();
  } catch (const NumericalError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

std::string excluding_hypothesis(std::string_view text, const Program& program,
                                 const Assertion& conclusion, const Instance& instance,
                                 const Budget& budget) {
  RoundedWorld world(program, instance, budget);
  Interpreter interpreter(program, world);
  const std::map<std::size_t, std::string> domains = domains_of_steps(text);
  std::string hypothesis;
  // Down to a step whose inputs all have values. The claim's own word for it is the last one met.
  std::vector<std::size_t> suspects{conclusion.left, conclusion.right};
  for (std::size_t i = 0; i < suspects.size();) {
    const std::size_t index = suspects[i++];
    const std::optional<std::string> lack = lack_of(index, program, interpreter);
    if (!lack) continue;
    for (const auto& [words, remedy] : kRemedies) {
      if (lack->find(words) != std::string::npos) return "assume " + std::string(remedy);
    }
    if (domains.contains(index)) hypothesis = "assume " + domains.at(index);
    suspects = program.steps[index].inputs;
    i = 0;
  }
  for (const std::size_t index : conclusion.steps) {
    for (const auto& [name, remedy] : kFiniteUnder) {
      if (program.steps[index].name != name || lack_of(index, program, interpreter)) continue;
      for (std::size_t entry = 0; entry < world.layout().size(program.steps[index].shape);
           ++entry) {
        if (interpreter.infinite_sign(index, entry) != 0) return "assume " + std::string(remedy);
      }
    }
  }
  return hypothesis;
}

}  // namespace unichain
