#include <algorithm>
#include <utility>

#include "prism/moves.hpp"
#include "prism/reachable.hpp"
#include "unichain/model/number_builder.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace prism {
namespace {

/// Walks the reachable states again, in their final order, and makes the model.
template <class Weight>
class Assembler {
 public:
  Assembler(const Program& program, Reachable& found, const ReadOptions& options)
      : program_(program),
        found_(found),
        moves_(program, program.groups, found.states, options.normalize, most_branches(options)),
        builder_(options.arithmetic, options.name, state_labels(), action_labels()),
        earnings_(program.rewards.size()),
        is_labelled_(program.labels.size()) {
    std::vector<std::string> names;
    for (const RewardStructure& structure : program.rewards) names.push_back(structure.name);
    const std::set<std::string> per_time = picked_names("--per-time", options.per_time, names);
    for (const RewardStructure& structure : program.rewards) {
      std::vector<Handle> guards;
      for (const RewardItem& item : structure.items) guards.push_back(item.guard);
      payers_.push_back(
          {structure, GuardTable(program, guards), per_time.contains(structure.name)});
    }
  }

  ModelFile run() && {
    builder_.reserve(found_.branches + (program_.has_rates ? found_.states.size() : 0));
    for (std::size_t state = 0; state < found_.states.size(); ++state) add_state(state);
    first_choices_.push_back(actions_.size());
    ModelFile file{.variables = {}, .definitions = program_.definitions, .takes_constants = true};
    for (const Variable& variable : program_.variables) file.variables.push_back(variable.name);
    add_signals(file);
    builder_.set_coordinates(program_.variables.size(), std::move(coordinates_));
    file.model = std::move(builder_).build();
    start_uniformly({found_.starts.begin(), found_.starts.end()}, file);
    if (deadlock_count_ > 0) {
      file.warnings.push_back(fmt::format("{} deadlock state{} got a self-loop, such as {}",
                                          deadlock_count_, deadlock_count_ == 1 ? "" : "s",
                                          file.model->state_labels()[a_deadlock_]));
    }
    return file;
  }

 private:
  using Move = typename Moves<Weight>::Move;

  struct Payer {
    const RewardStructure& structure;
    GuardTable guards;
    bool is_per_time = false;
    /// In the state at hand.
    std::span<const std::uint32_t> candidates = {};
  };

  Labels state_labels() {
    Labels labels{.count = found_.states.size(),
                  .order_is_incidental = program_.variables.size() > 1};
    std::vector<double> values(program_.variables.size());
    coordinates_.reserve(labels.count * values.size());
    for (std::size_t state = 0; state < labels.count && !values.empty(); ++state) {
      found_.states.unpack(state, values);
      labels.names.emplace_back(state_name(program_, values)).shrink_to_fit();
      coordinates_.insert(coordinates_.end(), values.begin(), values.end());
    }
    return labels;
  }

  /// A label that is enabled twice in a state makes a second action.
  Labels action_labels() {
    if (!program_.has_choices) return {1};
    Labels labels{.order_is_incidental = true};
    for (std::size_t group = 0; group < program_.groups.size(); ++group) {
      first_actions_.push_back(labels.names.size());
      for (std::size_t repeat = 0; repeat < found_.repeats[group]; ++repeat)
        labels.names.push_back(program_.groups[group].name +
                               (repeat == 0 ? "" : fmt::format("#{}", repeat + 1)));
    }
    deadlock_action_ = labels.names.size();
    if (found_.has_deadlock) labels.names.emplace_back("(deadlock)");
    labels.count = labels.names.size();
    return labels;
  }

  Weight earned(const Payer& payer, const std::string* label) const {
    Weight sum = 0;
    for (const std::uint32_t index : payer.candidates) {
      const RewardItem& item = payer.structure.items[index];
      if (label == nullptr ? item.label.has_value() : item.label != *label) continue;
      moves_.at(item.offset, [&] {
        if (payer.guards.holds(index, moves_.values())) sum = sum + moves_.value_of(item.value);
      });
    }
    return sum;
  }

  /// The moves of one choice race in continuous time, and are equally likely in discrete time.
  void add_choice(std::size_t state, std::size_t action, std::span<const Move> moves) {
    const auto count = static_cast<double>(program_.has_rates ? 1 : moves.size());
    actions_.push_back(static_cast<std::uint32_t>(action));
    for (std::size_t i = 0; i < earnings_.size(); ++i)
      earnings_[i].push_back(earned(payers_[i], nullptr));
    if (program_.has_rates) builder_.add_rate(state, action, state, 0);
    if (moves.empty() && !program_.has_rates) builder_.add_transition(state, action, state, 1);
    for (const Move& move : moves) {
      Weight frequency = 0;
      for (const std::size_t index : move.branches) {
        const auto& [next, weight] = moves_.branches()[index];
        frequency = frequency + weight;
        program_.has_rates ? builder_.add_rate(state, action, next, weight)
                           : builder_.add_transition(state, action, next, weight / count);
      }
      const std::string& label = program_.groups[move.group].label;
      for (std::size_t i = 0; i < earnings_.size(); ++i) {
        // Time passes once, however many commands of a label are enabled.
        const auto has_label = [&](const Move& one) {
          return program_.groups[one.group].label == label;
        };
        if (payers_[i].is_per_time && std::any_of(moves.data(), &move, has_label)) continue;
        const Weight each = earned(payers_[i], &label);
        const bool is_paid_at_rate = program_.has_rates && !payers_[i].is_per_time;
        earnings_[i].back() =
            earnings_[i].back() + (is_paid_at_rate ? frequency * each : each / count);
      }
    }
  }

  void add_state(std::size_t state) {
    moves_.find(state);
    first_choices_.push_back(actions_.size());
    const std::span<const Move> moves = moves_.moves();
    is_deadlock_.push_back(moves.empty());
    if (moves.empty() && deadlock_count_++ == 0) a_deadlock_ = state;
    for (Payer& payer : payers_) payer.candidates = payer.guards.candidates(moves_.values());
    for (std::size_t i = 0; i < is_labelled_.size(); ++i) {
      const Condition& label = program_.labels[i];
      is_labelled_[i].push_back(moves_.at(label.offset, [&] {
        return program_.expressions->value(label.holds, {moves_.values()}) != 0;
      }));
    }
    if (moves.empty() || !program_.has_choices) return add_choice(state, deadlock_action_, moves);
    for (const Move& move : moves)
      add_choice(state, first_actions_[move.group] + move.repeat, {&move, 1});
  }

  std::size_t choice_of(std::size_t state, std::size_t action) const {
    const auto own = std::span(actions_).subspan(first_choices_[state],
                                                 first_choices_[state + 1] - first_choices_[state]);
    return first_choices_[state] + (std::ranges::lower_bound(own, action) - own.begin());
  }

  void add_signals(ModelFile& file) {
    for (std::size_t i = 0; i < earnings_.size(); ++i) {
      builder_.add_signal(file.rewards.emplace_back(program_.rewards[i].name),
                          [this, i](std::size_t state, std::size_t action) {
                            return Number(earnings_[i][choice_of(state, action)]);
                          });
    }
    for (std::size_t i = 0; i < is_labelled_.size(); ++i) {
      add_label(
          program_.labels[i].name, [this, i](std::size_t state) { return is_labelled_[i][state]; },
          builder_, file);
    }
    if (deadlock_count_ > 0)
      add_label(
          "deadlock", [this](std::size_t state) { return is_deadlock_[state]; }, builder_, file);
  }

  const Program& program_;
  Reachable& found_;
  Moves<Weight> moves_;
  // The labels fill these, so they come before the builder.
  std::vector<double> coordinates_;
  std::vector<std::size_t> first_actions_;
  std::size_t deadlock_action_ = 0;
  NumberBuilder builder_;
  /// By choice, and for each state where its choices begin.
  std::vector<std::uint32_t> actions_;
  std::vector<std::size_t> first_choices_;
  /// By structure and choice; by label and state.
  std::vector<std::vector<Weight>> earnings_;
  std::vector<std::vector<bool>> is_labelled_;
  std::vector<Payer> payers_;
  std::vector<bool> is_deadlock_;
  std::size_t deadlock_count_ = 0;
  std::size_t a_deadlock_ = 0;
};

}  // namespace
}  // namespace prism

ModelFile parse_prism_language(std::string_view text, const ReadOptions& options) {
  try {
    const prism::Program program = prism::compile(text, options.constants);
    prism::Reachable found = prism::explore(program, options);
    return options.arithmetic.is_exact() ? prism::Assembler<Number>(program, found, options).run()
                                         : prism::Assembler<double>(program, found, options).run();
  } catch (const LanguageError& error) {
    throw InputError(error.located_in(text));
  }
}

}  // namespace unichain
