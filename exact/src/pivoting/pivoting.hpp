#pragma once

#include <optional>
#include <vector>

#include "chain/evaluator.hpp"
#include "pivoting/margin_program.hpp"
#include "pricing/numbers.hpp"
#include "solve/job.hpp"

namespace unichain {

/// A guess at an optimum, which the caller must certify.
struct Vertex {
  Policy policy;
  /// Each state's main choice.
  DeterministicPolicy base;
  /// In the solver's units.
  double value = 0;
  std::vector<double> multipliers;
};

/// The simplex method on the occupancy LP of a model with one end component, for many constraints.
///
/// Take a deterministic policy with one class as the base. Giving occupancy y to another choice
/// changes any average by y times that choice's advantage, and the mass of a state is an average
/// too. So the LP over a few hundred such choices is small and dense, whatever the model's size.
/// Its optimum gives the next base, and the next choices to try.
class Pivoter {
 public:
  Pivoter(const SolveJob& job, const Numbers<double>& numbers);

  /// Whether one program holds every choice, so that the start hardly matters.
  bool takes_all_choices() const;
  /// The share of the size by which the start's bound may miss the optimum.
  double starting_gap() const;
  /// From the best policy for these weights of the signals.
  void start_from(DeterministicPolicy policy, std::vector<double> weights);

  /// The largest least margin. Nothing when rounding is in the way.
  std::optional<Vertex> safest() { return improve(false); }
  /// The largest reward with no negative margin.
  std::optional<Vertex> richest() { return improve(true); }

 private:
  std::optional<Vertex> improve(bool seeks_reward);
  void evaluate_base();
  /// Picks the choices of the next program. It is false when none has an advantage.
  bool choose_columns();
  std::vector<double> advantages(const std::vector<double>& weights);
  std::size_t most_columns() const;
  void build_program();
  void fill_line(std::size_t line, const std::vector<double>& signal);
  Vertex vertex_of(const MarginProgram::Optimum& optimum);

  const SolveJob& job_;
  const Numbers<double>& numbers_;
  const Model& model_;
  std::size_t constraints_;
  Evaluator<double> evaluator_;
  DeterministicPolicy base_;
  /// Of the signals: by the last multipliers, and a running mean of those.
  std::vector<double> weights_;
  std::vector<double> centre_;
  /// The choices that the last vertex uses.
  std::vector<std::size_t> support_;
  /// The program's choices, and the states whose base choice has a line.
  std::vector<std::size_t> columns_;
  std::vector<std::size_t> states_;
  std::optional<MarginProgram> program_;
};

}  // namespace unichain
