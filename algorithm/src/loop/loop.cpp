#include "unichain/algorithm/loop.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <exception>
#include <limits>

#include <fmt/format.h>

namespace unichain {
namespace {

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

/// The run that a loop is given, and all that its pointers point to.
struct LoopMemory {
  unichain_run run{};
  std::vector<double> settings;
  std::vector<double> signals;
  std::vector<std::uint8_t> available;
  std::vector<double> coordinates;
  std::vector<double> known_signals;
  std::vector<double> policy;
  std::vector<double> multipliers;
  std::string error;
};

/// Serves the calls of a loop. No exception may pass through foreign frames, so it keeps the first
/// and throws it again once the loop has returned.
class LoopHost final : public Learner {
 public:
  LoopHost(std::shared_ptr<const Loop> loop, const LearnerContext& context)
      : loop_(std::move(loop)),
        context_(context),
        listed_(context.space.listed.get()),
        actions_(context.space.action_count),
        random_(context.seed, Stream::learner) {
    fill_memory();
    const auto whole = [](std::size_t count) { return static_cast<std::int64_t>(count); };
    const auto& critic = context.representation.critic;
    run_ = {.step = step,
            .uniform = uniform,
            .features = features,
            .states = whole(listed_ != nullptr ? listed_->size() : 0),
            .actions = whole(actions_),
            .constraints = whole(context.space.constraint_count()),
            .steps = whole(context.steps),
            .start = observe(),
            .coordinate_count = whole(memory_->coordinates.size()),
            .feature_count = whole(critic ? critic->dimension() : 0),
            .seed = context.seed,
            .settings = memory_->settings.data(),
            .signals = memory_->signals.data(),
            .available = memory_->available.data(),
            .coordinates = memory_->coordinates.data(),
            .known_signals = memory_->known_signals.data(),
            .policy = memory_->policy.data(),
            .multipliers = memory_->multipliers.data(),
            .report_due = context.observer.is_due() ? 1 : 0,
            .host = this};
  }
  LoopHost(const LoopHost&) = delete;
  LoopHost& operator=(const LoopHost&) = delete;
  ~LoopHost() override { run_.host = nullptr; }

  void advance() override {
    loop_->body({memory_, &run_}, context_.settings);
    if (failure_) std::rethrow_exception(failure_);
    if (calls_ < context_.steps) {
      throw InputError(
          fmt::format("the loop returned after {} of its {} steps", calls_, context_.steps));
    }
  }

  /// A state with no weight gets the uniform policy.
  Policy policy() const override {
    const std::vector<double>& weights = memory_->policy;
    if (std::ranges::all_of(weights, [](double weight) { return weight == 0; })) return {};
    Policy policy;
    for (std::size_t state = 0; state < listed_->size(); ++state) {
      double total = 0;
      for (const std::size_t action : listed_->actions(state))
        total += policy.emplace_back(checked("policy", weights[state * actions_ + action]));
      const IndexRange choices = listed_->choices(state);
      for (const std::size_t choice : choices)
        policy[choice] =
            total > 0 ? policy[choice] / total : 1 / static_cast<double>(choices.size());
    }
    return policy;
  }

 private:
  static constexpr std::uint64_t kStepsBetweenLooks = 256;

  static double checked(std::string_view name, double value) {
    if (std::isfinite(value) && value >= 0) return value;
    throw NumericalError(fmt::format("the learner's {} has the entry {}", name, value));
  }

  template <class Call>
  static std::int64_t serve(unichain_run* run, const Call& call) noexcept {
    auto* const host = static_cast<LoopHost*>(run->host);
    if (host == nullptr || host->failure_) return UNICHAIN_STOPPED;
    try {
      return call(*host);
    } catch (...) {
      host->failure_ = std::current_exception();
      return UNICHAIN_STOPPED;
    }
  }

  static std::int64_t step(unichain_run* run, std::int64_t action) {
    return serve(run, [action](LoopHost& host) { return host.take(action); });
  }

  static double uniform(unichain_run* run) {
    return run->host != nullptr ? static_cast<LoopHost*>(run->host)->random_.uniform() : 0;
  }

  static std::int64_t features(unichain_run* run, std::int64_t state, const double* point,
                               double* out) {
    return serve(run, [=](LoopHost& host) { return host.encode(state, point, out); });
  }

  void fill_memory() {
    const Space& space = context_.space;
    const std::size_t rows = listed_ != nullptr ? listed_->size() : 0;
    const Settings& settings = context_.settings;
    for (const auto& [name, formula] : loop_->settings)
      memory_->settings.push_back(settings.has(name) ? settings.real(name) : kUndefined);
    memory_->signals.resize(space.signals.size());
    memory_->available.resize(std::max<std::size_t>(rows, 1) * actions_);
    memory_->coordinates.resize(rows > 0 ? 0 : space.coordinates.size());
    memory_->known_signals.assign(context_.signals.size() * rows * actions_, kUndefined);
    memory_->policy.resize(rows * actions_);
    // A loop can add to −0 as to 0, and the sign tells that it never has.
    memory_->multipliers.assign(space.constraint_count(), -0.0);
    for (std::size_t state = 0; state < rows; ++state) {
      for (const std::size_t action : listed_->actions(state))
        memory_->available[state * actions_ + action] = 1;
    }
    copy_known_signals();
  }

  void copy_known_signals() {
    for (std::size_t g = 0; g < context_.signals.size(); ++g) {
      for (std::size_t state = 0; state < listed_->size(); ++state) {
        double* const row = &memory_->known_signals[(g * listed_->size() + state) * actions_];
        for (const std::size_t choice : listed_->choices(state))
          row[listed_->action_of(choice)] = context_.signals[g][choice];
      }
    }
  }

  std::int64_t observe() {
    const Observation seen = context_.simulator.observe();
    if (listed_ != nullptr) return state_ = listed_->row_of(seen);
    if (seen.coordinates.size() != memory_->coordinates.size())
      throw InputError("the simulator gave a state with the wrong number of coordinates");
    std::ranges::copy(seen.coordinates, memory_->coordinates.begin());
    std::ranges::fill(memory_->available, 0);
    for (const std::size_t action : seen.actions) memory_->available.at(action) = 1;
    return 0;
  }

  [[noreturn]] void blame_loop(std::string mistake) {
    run_.error = (memory_->error = std::move(mistake)).c_str();
    throw InputError(memory_->error);
  }

  std::int64_t take(std::int64_t action) {
    if (calls_ >= context_.steps)
      return calls_++ == context_.steps ? UNICHAIN_HORIZON : UNICHAIN_STOPPED;
    const auto index = static_cast<std::size_t>(action);
    if (index >= actions_ || memory_->available[state_ * actions_ + index] == 0) {
      blame_loop(fmt::format("the learner took action {}, which is unavailable in state {}", action,
                             state_));
    }
    if (run_.report_due != 0) report();
    context_.simulator.step(static_cast<std::uint32_t>(action), memory_->signals);
    if (++calls_ % kStepsBetweenLooks == 0) {
      run_.report_due = context_.observer.is_due() ? 1 : 0;
      // The reward of a ratio drifts.
      if (context_.space.denominator && calls_ >= next_copy_) {
        copy_known_signals();
        next_copy_ = calls_ + memory_->known_signals.size();
      }
    }
    return observe();
  }

  void report() {
    run_.report_due = 0;
    const std::vector<double>& multipliers = memory_->multipliers;
    has_multipliers_ |= std::ranges::any_of(
        multipliers, [](double value) { return value != 0 || !std::signbit(value); });
    for (const double value : multipliers) {
      if (!std::isfinite(value)) checked("multipliers", value);
    }
    context_.observer.observe(
        {.multipliers = std::span(multipliers).first(has_multipliers_ ? multipliers.size() : 0)});
  }

  std::int64_t encode(std::int64_t state, const double* point, double* out) {
    const Features* const critic = context_.representation.critic.get();
    if (critic == nullptr) blame_loop("a learner that uses features must ask for them");
    SparseRows row(critic->dimension());
    if (listed_ != nullptr) {
      const auto index = static_cast<std::size_t>(state);
      if (index >= listed_->size()) blame_loop(fmt::format("there is no state {}", state));
      critic->encode(*listed_, {index, index + 1}, row);
    } else {
      StateTable table;
      table.append(
          {std::nullopt, {point, memory_->coordinates.size()}, std::array<std::uint32_t, 1>{}});
      critic->encode(table, {0, 1}, row);
    }
    std::ranges::copy(dense_row(row, 0), out);
    return 0;
  }

  std::shared_ptr<const Loop> loop_;
  const LearnerContext& context_;
  const StateTable* listed_;
  std::size_t actions_;
  Random random_;
  std::shared_ptr<LoopMemory> memory_ = std::make_shared<LoopMemory>();
  unichain_run& run_ = memory_->run;
  std::uint32_t state_ = 0;
  /// Of step(), which are the steps taken until the horizon.
  std::uint64_t calls_ = 0;
  std::uint64_t next_copy_ = 0;
  bool has_multipliers_ = false;
  std::exception_ptr failure_;
};

void review_loop(const Space& /*space*/, const Representation& representation, Settings& settings) {
  if (representation.policy)
    settings.mark_idle({"policy", "start_file"}, "a loop has no policy class");
}

}  // namespace

LearnerEntry loop_entry(Loop loop) {
  for (const std::string& need : loop.asks_for) {
    if (need == "slater_margin" || need == "features" || need == "signals") continue;
    throw InputError(fmt::format(
        "{}.asks_for has '{}', but may hold only 'slater_margin', 'features' and 'signals'",
        loop.name, need));
  }
  const auto asks_for = [&](std::string_view need) {
    return std::ranges::count(loop.asks_for, need) > 0;
  };
  // The revision keeps an edited learner's stored runs apart, and the setting shows it in results.
  LearnerEntry entry{
      .name = loop.name,
      .settings = {text_setting("code", {}, loop.revision, "a hash of the learner's code")},
      .value = {.needs = {.representation = asks_for("features"), .signals = asks_for("signals")},
                .review = review_loop,
                .revision = loop.revision}};
  for (const auto& [name, formula] : loop.settings) {
    if (find_setting(entry.settings, name) != nullptr)
      throw InputError(fmt::format("{}: the name of the setting {} is taken", loop.name, name));
    entry.settings.push_back(real_setting(name, "", {}, formula, ""));
  }
  if (asks_for("slater_margin") && find_setting(entry.settings, "slater_margin") == nullptr) {
    entry.settings.push_back(slater_setting());
    loop.settings.emplace_back("slater_margin", "");
  }
  entry.value.make =
      [shared = std::make_shared<const Loop>(std::move(loop))](const LearnerContext& context) {
        return std::make_unique<LoopHost>(shared, context);
      };
  return entry;
}

}  // namespace unichain
