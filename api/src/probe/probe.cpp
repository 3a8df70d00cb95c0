#include "unichain/api/probe.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <mutex>

#include <fmt/format.h>

#include "probe/small_model.hpp"
#include "sweep/planning.hpp"
#include "unichain/experiments/parallel.hpp"
#include "unichain/experiments/summary.hpp"
#include "unichain/model/content_hash.hpp"
#include "unichain/support/files.hpp"

namespace unichain::api {
namespace {

constexpr double kNoGap = -std::numeric_limits<double>::infinity();

struct Probed {
  SmallModel model;
  /// The learner's lasting excess less the reference's.
  double gap = kNoGap;
};

class Prober {
 public:
  Prober(const ProbeRequest& request, const LearnerRequest& reference, const Registries& registries,
         const Control& control)
      : request_(request),
        reference_(reference),
        registries_(registries),
        control_(control),
        constraints_(request.constraints),
        random_(request.seed, Stream::search) {
    for (const LearnerRequest* learner : {&request.learner, &reference}) {
      if (registries.learners.at(learner->name).value.ignores_constraints && !constraints_)
        constraints_ = 0;
    }
  }

  SmallModel worst_model() {
    const Probed found = confirmed(searched());
    Probed small{shrunk(found.model)};
    if (small.model == found.model) return found.model;
    // What a short run cannot tell apart may matter in a long one.
    measure({&small, 1}, request_.steps, confirming_seeds());
    return small.gap >= 0.6 * found.gap ? small.model : found.model;
  }

  std::uint64_t tried() const { return tried_; }
  const std::optional<std::string>& failure() const { return failure_; }

 private:
  static constexpr std::size_t kGeneration = 8;
  static constexpr std::size_t kFinalists = 8;

  bool has_spent(double share) const {
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start_;
    return time.count() > share * request_.seconds;
  }
  /// The report's seeds start at 0, and these are apart from them.
  std::vector<std::uint64_t> searching_seeds() const {
    return seed_range(request_.seeds / 2, 2 * kMaxRuns);
  }
  std::vector<std::uint64_t> confirming_seeds() const {
    return seed_range(request_.seeds, kMaxRuns);
  }

  /// Random models at first, and then mostly changes to the best ones. The best come first.
  std::vector<Probed> searched() {
    std::vector<Probed> all;
    while (tried_ < request_.tries && (all.empty() || !has_spent(0.4))) {
      const bool explores = 3 * tried_ < request_.tries && !has_spent(0.15);
      std::vector<Probed> generation(std::min<std::uint64_t>(kGeneration, request_.tries - tried_));
      for (Probed& next : generation) {
        const bool has_bound = constraints_ ? *constraints_ > 0 : random_.chance(0.5);
        next.model =
            explores || all.empty() || random_.chance(0.2)
                ? random_small_model(request_.states, has_bound, random_)
                : mutated(all[random_.below(std::min(all.size(), 2 * kFinalists))].model, random_);
      }
      measure(generation, request_.steps / 10, searching_seeds());
      tried_ += generation.size();
      // A change that leaves the gap as it was is the same model in all that matters.
      std::ranges::copy_if(generation, std::back_inserter(all), [&](const Probed& one) {
        return one.gap > kNoGap && std::ranges::count(all, one.gap, &Probed::gap) == 0;
      });
      std::ranges::stable_sort(all, std::greater(), &Probed::gap);
      control_.report("probing", static_cast<double>(tried_) / static_cast<double>(request_.tries));
    }
    if (all.empty())
      throw InputError("no model could be tried: " + failure_.value_or("give more tries"));
    return all;
  }

  /// The best of the first few, on fresh seeds and at the longest horizon.
  Probed confirmed(std::vector<Probed> ranked) {
    std::size_t count = 0;
    while (count < std::min(ranked.size(), kFinalists) && (count == 0 || !has_spent(0.7)))
      measure({&ranked[count++], 1}, request_.steps, confirming_seeds());
    return std::ranges::max(std::span(ranked).first(count), {}, &Probed::gap);
  }

  SmallModel shrunk(const SmallModel& model) {
    Probed present{model};
    measure({&present, 1}, request_.steps / 10, confirming_seeds());
    const double least = present.gap - 0.2 * std::abs(present.gap);
    for (bool has_changed = true; has_changed;) {
      has_changed = false;
      for (const SmallModel& simpler : simplifications(present.model, constraints_.has_value())) {
        if (has_spent(1)) break;
        Probed next{simpler};
        measure({&next, 1}, request_.steps / 10, confirming_seeds());
        if (!(next.gap > least)) continue;
        present = next;
        has_changed = true;
        break;
      }
    }
    return present.model;
  }

  /// Null for a model on which no learner could be expected to do well.
  std::shared_ptr<const Benchmark> fair_benchmark(const SmallModel& model) const try {
    constexpr double kLeastSlaterMargin = 0.1;
    if (!model.communicates()) return nullptr;
    const auto benchmark = benchmark_of(model.problem(), {.stop = control_.stop});
    return benchmark->optimum.value().slater_margin.value_or(1) >= kLeastSlaterMargin ? benchmark
                                                                                      : nullptr;
  } catch (const InfeasibleError&) {
    return nullptr;
  }

  double late_excess(const std::shared_ptr<const Benchmark>& benchmark,
                     const LearnerRequest& learner, std::uint64_t steps,
                     const std::vector<std::uint64_t>& seeds, std::size_t threads) const {
    const Cell cell = make_cell(benchmark, registries_.learners.at(learner.name), steps,
                                learner.settings, registries_.representations);
    std::vector<RunResult> runs(seeds.size());
    for_each_in_parallel(seeds.size(), threads, [&](std::size_t i) {
      runs[i] = run_cell(cell, seeds[i], {.trace = false, .pseudo_regret = false},
                         {.stop = control_.stop});
    });
    return lasting_excess({.signals = benchmark->environment.space.signals}, runs);
  }

  void measure(std::span<Probed> models, std::uint64_t steps,
               const std::vector<std::uint64_t>& seeds) {
    const std::size_t threads_of_each = models.size() == 1 ? request_.threads : 1;
    const auto measure_one = [&](std::size_t i) {
      models[i].gap = kNoGap;
      try {
        if (const auto benchmark = fair_benchmark(models[i].model)) {
          models[i].gap = late_excess(benchmark, request_.learner, steps, seeds, threads_of_each) -
                          late_excess(benchmark, reference_, steps, seeds, threads_of_each);
        }
      } catch (const Cancelled&) {
        throw;
      } catch (const std::exception& error) {
        const std::scoped_lock lock(mutex_);
        if (!failure_) failure_ = error.what();
      }
    };
    for_each_in_parallel(models.size(), request_.threads, measure_one, {.stop = control_.stop});
  }

  const ProbeRequest& request_;
  const LearnerRequest& reference_;
  const Registries& registries_;
  const Control& control_;
  std::optional<std::uint64_t> constraints_;
  Random random_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::uint64_t tried_ = 0;
  std::mutex mutex_;
  std::optional<std::string> failure_;
};

void require_within(std::string_view name, double value, double low, double high) {
  if (!(value >= low && value <= high))
    throw InputError(
        fmt::format("{} is {:g}, but must be from {:g} to {:g}", name, value, low, high));
}

}  // namespace

ProbeResult probe(const ProbeRequest& request, const Registries& registries,
                  const Control& control) {
  require_within("steps", static_cast<double>(request.steps), 1e3, 1e12);
  require_within("seeds", static_cast<double>(request.seeds), 2, 1e4);
  require_within("states", static_cast<double>(request.states), 1, 8);
  require_within("constraints", static_cast<double>(request.constraints.value_or(0)), 0, 1);
  require_within("tries", static_cast<double>(request.tries), 1, 1e6);
  require_within("seconds", request.seconds, 0, 1e6);
  require_thread_limit(request.threads);
  const LearnerRequest reference{
      request.reference.value_or(request.learner.name == "explorer" ? "cmdp-psrl" : "explorer")};
  Sweep report{.learners = {request.learner, reference},
               .steps = {request.steps / 100, request.steps / 10, request.steps},
               .seeds = seed_range(request.seeds)};
  validate_lists(report, registries);

  Prober prober(request, reference, registries, control);
  ProbeResult result{.problem = prober.worst_model().problem(), .tried = prober.tried()};
  const std::string name = "probe-" + content_hash(result.problem).substr(0, 6);
  const bool is_folder = request.out && request.out->extension() != ".json";
  if (is_folder) make_folder(*request.out);
  if (request.out) {
    result.file = is_folder ? *request.out / (name + ".json") : *request.out;
    write_text_file(*result.file, cmdp_text(result.problem));
  }
  report.models = {result.file ? ModelRequest{.model = result.file->string(), .label = name}
                               : ModelRequest{.problem = result.problem, .label = name}};
  static_cast<SweepResult&>(result) = sweep(
      {report, {.folder = is_folder ? request.out : std::nullopt, .threads = request.threads}},
      registries, control);
  if (prober.failure()) {
    result.results.warnings.push_back("the search passed over models on which a run failed: " +
                                      *prober.failure());
    control.warn(result.results.warnings.back());
  }
  return result;
}

}  // namespace unichain::api
