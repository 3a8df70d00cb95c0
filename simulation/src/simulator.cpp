#include "unichain/simulation/simulator.hpp"

#include <algorithm>
#include <cmath>

#include "unichain/model/content_hash.hpp"
#include "unichain/model/transforms.hpp"

namespace unichain {
namespace {

/// One column of Walker's alias table: `next` below the threshold and `alias` above it.
struct AliasColumn {
  std::uint64_t threshold = 0;
  std::uint32_t next = 0;
  std::uint32_t alias = 0;
};

struct SamplingTables {
  std::shared_ptr<const StateTable> states;
  std::vector<double> initial;
  std::vector<std::uint32_t> first_column{0};
  std::vector<AliasColumn> columns;
  /// The columns of each choice, or 0 when they differ.
  std::uint32_t common_width = 0;
  std::size_t signal_count = 0;
  /// By choice, then by signal.
  std::vector<double> signals;
};

void append_alias_columns(std::span<const Transition> row, std::vector<AliasColumn>& columns) {
  const std::size_t first = columns.size();
  std::vector<double> heights;
  std::vector<std::size_t> low;
  std::vector<std::size_t> high;
  for (const Transition& to : row) {
    const double height = to.probability * static_cast<double>(row.size());
    (height < 1 ? low : high).push_back(heights.size());
    heights.push_back(height);
    columns.push_back({0, to.next, to.next});
  }
  while (!low.empty() && !high.empty()) {
    const std::size_t filled = low.back();
    const std::size_t donor = high.back();
    low.pop_back();
    columns[first + filled] = {static_cast<std::uint64_t>(std::ldexp(heights[filled], 64)),
                               row[filled].next, row[donor].next};
    heights[donor] = std::max(0.0, heights[donor] - (1 - heights[filled]));
    if (heights[donor] < 1) {
      high.pop_back();
      low.push_back(donor);
    }
  }
}

class TableSimulator final : public Simulator {
 public:
  TableSimulator(std::shared_ptr<const SamplingTables> tables, std::uint64_t seed)
      : tables_(std::move(tables)),
        random_(seed, Stream::simulator),
        state_(static_cast<std::uint32_t>(random_.pick(tables_->initial))) {}

  Observation observe() const override { return (*tables_->states)[state_]; }

  void step(std::uint32_t action, std::span<double> signals) override {
    state_ =
        move<false>(*tables_, tables_->states->choice_of(state_, action), random_, signals.data());
  }

  void rollout(Actor& actor, Rollout& out) override {
    tables_->common_width > 0 ? walk<true>(actor, out) : walk<false>(actor, out);
  }

 private:
  template <bool kHasCommonWidth>
  void walk(Actor& actor, Rollout& out) {
    const SamplingTables& tables = *tables_;
    const StateTable& states = *tables.states;
    // Local copies stay in registers, where members would be stored at every step.
    Random random = random_;
    std::uint32_t state = state_;
    double* signals = out.signals.data();
    for (Sample& sample : out.samples) {
      const std::uint32_t choice = actor.choose(state, states.choices(state));
      sample = {state, choice, move<kHasCommonWidth>(tables, choice, random, signals)};
      state = sample.next;
      signals += tables.signal_count;
    }
    random_ = random;
    state_ = state;
  }

  // The high half of one product picks the column, and its low half is a fresh uniform draw.
  template <bool kHasCommonWidth>
  static std::uint32_t move(const SamplingTables& tables, std::size_t choice, Random& random,
                            double* signals) {
    __extension__ using Product = unsigned __int128;
    const std::size_t count = tables.signal_count;
    // The usual count needs no loop.
    if (count == 2) {
      signals[0] = tables.signals[2 * choice];
      signals[1] = tables.signals[2 * choice + 1];
    } else {
      for (std::size_t g = 0; g < count; ++g) signals[g] = tables.signals[choice * count + g];
    }
    // A common width spares the walk a load and a product that it would have to wait for.
    const std::size_t first =
        kHasCommonWidth ? choice * tables.common_width : tables.first_column[choice];
    const Product product =
        static_cast<Product>(random.bits()) *
        (kHasCommonWidth ? tables.common_width : tables.first_column[choice + 1] - first);
    const AliasColumn& column = tables.columns[first + static_cast<std::size_t>(product >> 64)];
    const std::uint32_t kept =
        -static_cast<std::uint32_t>(static_cast<std::uint64_t>(product) < column.threshold);
    return (column.next & kept) | (column.alias & ~kept);
  }

  std::shared_ptr<const SamplingTables> tables_;
  Random random_;
  std::uint32_t state_;
};

}  // namespace

void Simulator::rollout(Actor& actor, Rollout& out) {
  if (out.samples.empty()) return;
  const std::size_t signal_count = out.signals.size() / out.samples.size();
  actor.begin_block();
  std::uint32_t row = actor.enter(observe());
  for (std::size_t t = 0; t < out.samples.size(); ++t) {
    const std::uint32_t choice = actor.choose(row, actor.states().choices(row));
    step(actor.states().action_of(choice),
         std::span(out.signals).subspan(t * signal_count, signal_count));
    out.samples[t] = {row, choice, actor.enter(observe())};
    row = out.samples[t].next;
  }
}

Environment environment_of(Problem problem) {
  validate(problem);
  problem = with_linear_bounds(without_discount(std::move(problem)));
  const Model& model = *problem.model;
  Environment environment{
      .name = model.name(), .space = space_of(problem), .content_hash = content_hash(problem)};
  std::vector<std::vector<double>> signals = shown_signals(problem);
  if (problem.per) signals.push_back(problem.per->values);
  const auto tables = std::make_shared<SamplingTables>();
  tables->states = environment.space.listed;
  tables->initial = problem.initial;
  tables->signal_count = signals.size();
  tables->common_width = static_cast<std::uint32_t>(model.transitions(0).size());
  for (std::size_t choice = 0; choice < model.choice_count(); ++choice) {
    if (model.transitions(choice).size() != tables->common_width) tables->common_width = 0;
    append_alias_columns(model.transitions(choice), tables->columns);
    tables->first_column.push_back(static_cast<std::uint32_t>(tables->columns.size()));
    for (const std::vector<double>& signal : signals) tables->signals.push_back(signal[choice]);
  }
  environment.make_simulator = [tables](std::uint64_t seed) {
    return std::make_unique<TableSimulator>(tables, seed);
  };
  environment.problem = std::move(problem);
  return environment;
}

}  // namespace unichain
