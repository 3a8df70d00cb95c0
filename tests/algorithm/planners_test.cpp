// Each plan of a model-based baseline against the LP that its paper states, solved by `solve`. A
// confidence set is a polytope, so its corners become the actions of an ordinary model.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>

#include <boost/test/unit_test.hpp>

#include "algorithm/recording.hpp"
#include "pmevi/commutes.hpp"
#include "unichain/exact/matrix.hpp"
#include "unichain/experiments/statistics.hpp"
#include "unichain/model/model_builder.hpp"
#include "unichain/model_based/posterior.hpp"

namespace unichain::testing {
namespace {

constexpr std::size_t kPlaces = 3;
constexpr std::size_t kMoves = 2;
constexpr std::size_t kOrders = 6;
constexpr const char* kTinyGarnet = "garnet:states=3,actions=2,branching=3,seed=2,budget=0.45";

using Order = std::array<std::size_t, kPlaces>;
/// The row that favours the states in this order.
using Corner = std::function<Vector(std::size_t choice, const Order& order)>;

/// What a learner has seen before an epoch.
struct History {
  Table counts = Table(kPlaces * kMoves, Vector(kPlaces));
  Vector visits = Vector(kPlaces * kMoves);
  Vector rewards = Vector(kPlaces * kMoves);
  double margins = 0;
  double t = 0;

  void add(const Step& step) {
    counts[step.sample.choice][step.sample.next] += 1;
    visits[step.sample.choice] += 1;
    rewards[step.sample.choice] += step.signals[0];
    margins += step.signals[1];
    t += 1;
  }
  Vector empirical(std::size_t choice) const {
    return plus(Vector(kPlaces), 1 / std::max(1.0, visits[choice]), counts[choice]);
  }
};

/// Its state is stage × kPlaces + state, and its action move × kOrders + order. With several stages
/// the last one returns to `start`.
Problem corner_problem(const Corner& corner, const Table& signals, double target, std::size_t start,
                       std::size_t stages = 1) {
  ModelBuilder builder("corners", stages * kPlaces, kMoves * kOrders);
  for (std::size_t from = 0; from < stages * kPlaces; ++from) {
    const std::size_t next_stage = (from / kPlaces + 1) % stages;
    Order order{0, 1, 2};
    for (std::size_t action = 0; action < kMoves * kOrders; ++action) {
      const Vector row = corner(from % kPlaces * kMoves + action / kOrders, order);
      for (std::size_t to = 0; to < kPlaces; ++to) {
        builder.add_transition(from, action,
                               stages > 1 && next_stage == 0 ? start : next_stage * kPlaces + to,
                               row[to] > 1e-14 ? row[to] : 0);
      }
      std::ranges::next_permutation(order);
    }
  }
  for (std::size_t g = 0; g < signals.size(); ++g) {
    builder.add_signal(g == 0 ? "reward" : "margin", [&, g](std::size_t from, std::size_t action) {
      return signals[g][from % kPlaces * kMoves + action / kOrders];
    });
  }
  Problem problem = make_problem(std::move(builder).build());
  problem.initial = start_at(*problem.model, start);
  if (signals.size() > 1)
    problem.constraints = {make_constraint(*problem.model, "margin", Relation::at_least, target)};
  return problem;
}

/// With a patience of 1, as the manual defines it.
double radius_in_use(double in_theory, double scale, double visits, double t) {
  return std::min(in_theory, scale * in_theory + std::sqrt(t) / (kPlaces * kMoves * visits));
}

/// Jaksch, Ortner and Auer's inner maximum.
Corner ball_corners(const History& seen, double scale, double confidence) {
  return [=](std::size_t choice, const Order& order) {
    const double n = std::max(1.0, seen.visits[choice]);
    const double radius = radius_in_use(
        std::sqrt(14 * kPlaces * std::log(2 * kMoves * (seen.t + 1) / confidence) / n), scale, n,
        seen.t);
    Vector row = seen.empirical(choice);
    row[order[0]] = seen.visits[choice] == 0 ? 1 : std::min(1.0, row[order[0]] + radius / 2);
    for (const std::size_t worst : {order[2], order[1]})
      row[worst] = std::max(0.0, row[worst] - (row[0] + row[1] + row[2] - 1));
    return row;
  };
}

Corner box_corners(const History& seen, double scale) {
  return [=](std::size_t choice, const Order& order) {
    const double a = std::log(2 * kPlaces * kMoves * kRecordedHorizon / 0.05) / seen.visits[choice];
    const Vector centre = seen.empirical(choice);
    const auto radius = [&](std::size_t to) {
      return seen.visits[choice] == 0
                 ? 1
                 : scale * 4 * std::sqrt(centre[to] * a) +
                       radius_in_use(28 * a, scale, seen.visits[choice], seen.t);
    };
    Vector row(kPlaces);
    for (const std::size_t to : order) row[to] = std::max(0.0, centre[to] - radius(to));
    for (const std::size_t to : order)
      row[to] = std::min(centre[to] + radius(to), row[to] + 1 - (row[0] + row[1] + row[2]));
    return row;
  };
}

std::optional<Solution> solution_of(const Problem& problem) {
  try {
    return solve(problem);
  } catch (const InfeasibleError&) {
    return std::nullopt;
  }
}

Table signals_of(const Recording& run) {
  return scaled_signals(*run.cell.benchmark->environment.problem);
}

/// Calls `check` with each episode and what was seen before it, and checks where each one ends.
template <class Check>
void for_each_episode(const Recording& run, const Check& check) {
  History seen;
  std::size_t longest = 0;
  for (const Epoch& episode : run.epochs) {
    check(episode, seen, run.steps[episode.first].sample.state);
    const Vector before = seen.visits;
    for (const Step& step : run.steps_of(episode)) seen.add(step);
    const auto spare = [&](std::size_t choice) {
      return before[choice] + std::max(1.0, before[choice]) - seen.visits[choice];
    };
    for (std::size_t choice = 0; choice < before.size(); ++choice) BOOST_TEST(spare(choice) >= 0);
    const std::size_t first = run.steps[episode.last - 1].sample.next * kMoves;
    const std::size_t length = episode.last - episode.first;
    const bool lengthens = run.has("episodes", "lengthening");
    BOOST_TEST((!lengthens || length <= longest + 1));
    BOOST_TEST((spare(first) == 0 || spare(first + 1) == 0 || (lengthens && length > longest)));
    longest = std::max(longest, length);
  }
}

/// Whether there was a binding bound to compare on.
bool expect_plan(const Epoch& episode, const Problem& problem) {
  const std::optional<Solution> solution = solution_of(problem);
  if (!solution) return false;
  const Vector occupancy = occupancy_of(problem, *solution);
  for (std::size_t state = 0; state < kPlaces; ++state) {
    const double* const first = &occupancy[state * kMoves * kOrders];
    const double total = std::accumulate(first, first + kMoves * kOrders, 0.0);
    BOOST_TEST(std::abs(std::accumulate(first, first + kOrders, 0.0) -
                        total * episode.policy[state * kMoves]) < 1e-6);
  }
  BOOST_TEST(std::abs(episode.multipliers[0] - solution->multipliers[0]) < 1e-5);
  return solution->multipliers[0] > 0;
}

double shift_of(const Recording& run, double surplus, double t) {
  return run.has("payback", "on") ? -3 * surplus / (kRecordedHorizon - t) : 0;
}

const std::array<Assignments, 2> kWithAndWithoutDepartures{{{{"accuracy", "1e-9"}},
                                                            {{"accuracy", "1e-9"},
                                                             {"episodes", "doubling"},
                                                             {"payback", "off"},
                                                             {"unvisited", "uniform"}}}};

}  // namespace

BOOST_AUTO_TEST_SUITE(planners)

BOOST_AUTO_TEST_CASE(posterior_sampling_plays_the_optimum_of_its_sample) {
  for (Assignments settings : kWithAndWithoutDepartures) {
    settings["prior"] = "1";
    const Recording run = record("cmdp-psrl", kTinyGarnet, settings, 25);
    Random random(0, Stream::levels);
    int binding = 0;
    for_each_episode(run, [&](const Epoch& episode, const History& seen, std::size_t start) {
      Table kernel = seen.counts;
      for (Vector& row : kernel) {
        for (double& mass : row) mass = random.gamma(1 + mass);
        row = plus(Vector(kPlaces), 1 / (row[0] + row[1] + row[2]), row);
      }
      const auto drawn = [&](std::size_t choice, const Order&) { return kernel[choice]; };
      const double target = shift_of(run, seen.margins, seen.t);
      binding +=
          expect_plan(episode, corner_problem(drawn, signals_of(run), target, start)) ? 1 : 0;
    });
    BOOST_TEST(binding > 10);
  }
}

BOOST_AUTO_TEST_CASE(uc_curl_plays_the_optimum_over_kernels_and_occupancies) {
  for (Assignments settings : kWithAndWithoutDepartures) {
    settings.insert({{"radius_scale", "0.02"}, {"patience", "1"}, {"tightening", "0.05"}});
    const Recording run = record("uc-curl", kTinyGarnet, settings, 30);
    double aimed = 0;
    int binding = 0;
    for_each_episode(run, [&](const Epoch& episode, const History& seen, std::size_t start) {
      const double tightening = 0.05 * std::sqrt(std::log(seen.t + 2) / (seen.t + 1));
      const double target = tightening + shift_of(run, seen.margins - aimed, seen.t);
      aimed += tightening * static_cast<double>(episode.last - episode.first);
      // At first many choices may stay where they are, and the optimum then depends on the start.
      if (seen.t < 20) return;
      const Problem problem =
          corner_problem(ball_corners(seen, 0.02, 1), signals_of(run), target, start);
      binding += expect_plan(episode, problem) ? 1 : 0;
    });
    BOOST_TEST(binding > 5);
  }
}

BOOST_AUTO_TEST_CASE(ucrl2_plays_a_policy_with_the_best_optimistic_gain) {
  const Recording run = record(
      "ucrl2", kTinyGarnet, {{"accuracy", "1e-9"}, {"radius_scale", "0.2"}, {"patience", "1"}}, 40);
  for_each_episode(run, [&](const Epoch& episode, const History& seen, std::size_t start) {
    Vector rewards(kPlaces * kMoves, 1);
    for (std::size_t choice = 0; choice < rewards.size(); ++choice) {
      const double n = seen.visits[choice];
      const double width = 3.5 * std::log(2 * kPlaces * kMoves * (seen.t + 1) / 0.05);
      if (n > 0)
        rewards[choice] = std::min(
            1.0, seen.rewards[choice] / n + radius_in_use(std::sqrt(width / n), 0.2, n, seen.t));
    }
    const Corner corners = ball_corners(seen, 0.2, 0.05);
    const double best = solve(corner_problem(corners, {rewards}, 0, start)).optimal_reward;
    for (std::size_t choice = 0; choice < rewards.size(); ++choice) {
      if (episode.policy[choice] == 0) rewards[choice] = -std::numeric_limits<double>::infinity();
    }
    BOOST_TEST(std::abs(solve(corner_problem(corners, {rewards}, 0, start)).optimal_reward - best) <
               1e-7);
  });
}

BOOST_AUTO_TEST_CASE(finite_horizon_follows_the_optimum_over_the_next_steps) {
  const Recording run = record("finite-horizon", kTinyGarnet,
                               {{"H", "4"},
                                {"replan_growth", "1"},
                                {"accuracy", "1e-9"},
                                {"radius_scale", "0.003"},
                                {"patience", "1"},
                                {"span", "0.08"}},
                               60);
  History seen;
  int binding = 0;
  for (const Epoch& block : run.epochs) {
    BOOST_TEST(block.last - block.first == 4);
    const Sample first = run.steps[block.first].sample;
    const Problem problem =
        corner_problem(box_corners(seen, 0.003), signals_of(run), -0.02, first.state, 4);
    if (const std::optional<Solution> solution = solution_of(problem)) {
      BOOST_TEST(std::abs(block.multipliers[0] - solution->multipliers[0]) < 1e-5);
      binding += solution->multipliers[0] > 0 ? 1 : 0;
    }
    for (const Step& step : run.steps_of(block)) seen.add(step);
  }
  BOOST_TEST(binding > 20);
}

// With a wide span and no mitigation to speak of, nothing is projected and it is UCRL2.
BOOST_AUTO_TEST_CASE(pmevi_is_ucrl2_until_its_bounds_bite) {
  const auto policies = [](const char* learner, const Assignments& settings) {
    Table all;
    for (const Epoch& episode : record(learner, "riverswim", settings, 60).epochs)
      all.push_back(episode.policy);
    return all;
  };
  const Table wide =
      policies("pmevi", {{"accuracy", "1e-7"}, {"radius_scale", "0.1"}, {"span", "1e4"}});
  BOOST_TEST((wide == policies("ucrl2", {{"accuracy", "1e-7"}, {"radius_scale", "0.1"}})));
  BOOST_TEST(
      (wide != policies("pmevi", {{"accuracy", "1e-7"}, {"radius_scale", "0.1"}, {"span", "1"}})));
}

// Around the cycle 0, 1, 2 with rewards 3, 0, 0 the gain is 1, and the biases are 0, −2 and −1.
BOOST_AUTO_TEST_CASE(commutes_give_the_differences_of_the_bias) {
  Commutes commutes(3, 0);
  for (std::size_t t = 0; t < 30; ++t) commutes.add_step(t % 3 == 0 ? 3 : 0, (t + 1) % 3);
  BOOST_TEST(commutes.trips(0, 1) == 20);
  BOOST_TEST(commutes.trips(1, 2) == 19);
  BOOST_TEST(commutes.bias_difference(0, 1) == 2);
  BOOST_TEST(commutes.bias_difference(2, 0) == -1);
  BOOST_TEST(commutes.bias_difference(1, 2) == -1);
}

// In the form of a linear CMDP: ridge regression on the whole of each value, less its least.
BOOST_AUTO_TEST_CASE(clipped_value_iteration_follows_its_transcription) {
  constexpr std::size_t kStages = 5;
  const Recording run =
      record("clipped-vi", kTinyGarnet,
             {{"H", "5"}, {"span", "0.2"}, {"bonus", "0.3"}, {"dual_step", "0.5"}}, 200);
  const Table signals = signals_of(run);
  History seen;
  double lambda = 0;
  int clipped = 0;
  for (const Epoch& block : run.epochs) {
    BOOST_TEST(std::abs(block.multipliers[0] - lambda) < 1e-12);
    Table q(kStages, Vector(kPlaces * kMoves));
    Vector v(kPlaces);
    for (std::size_t h = kStages; h-- > 0;) {
      const double least = std::ranges::min(v);
      for (std::size_t c = 0; c < q[h].size(); ++c) {
        q[h][c] = signals[0][c] + lambda * signals[1][c] + least +
                  0.3 * (1 + lambda) / std::sqrt(seen.visits[c] + 1);
        for (std::size_t to = 0; to < kPlaces; ++to)
          q[h][c] += seen.counts[c][to] * (v[to] - least) / (seen.visits[c] + 1);
      }
      for (std::size_t s = 0; s < kPlaces; ++s) v[s] = std::max(q[h][2 * s], q[h][2 * s + 1]);
      const double ceiling = std::ranges::min(v) + 0.2 * (1 + lambda);
      clipped += std::ranges::max(v) > ceiling ? 1 : 0;
      for (double& value : v) value = std::min(value, ceiling);
    }
    const double before = seen.margins;
    for (std::size_t h = 0; h < kStages; ++h) {
      const Step& step = run.steps[block.first + h];
      BOOST_TEST(q[h][step.sample.choice] >= q[h][step.sample.choice ^ 1] - 1e-12);
      seen.add(step);
    }
    lambda = std::clamp(lambda - 0.5 * (seen.margins - before) / kStages, 0.0,
                        2 / run.setting("slater_margin"));
  }
  BOOST_TEST((clipped > 100 && lambda > 0));
}

// An entry of a Dirichlet row with weights w has the mean w/W and the second moment
// w(w + 1)/(W(W + 1)). The last atom can add kLeastAtom² to the latter.
BOOST_AUTO_TEST_CASE(a_weak_prior_drawn_in_atoms_has_the_moments_of_its_dirichlet_law) {
  const std::vector<SparseEntry> counts{{2, 3}, {7, 1}};
  PosteriorRows posterior(10, 0.15);
  Random random(1, Stream::levels);
  SparseRows rows(10);
  for (int draw = 0; draw < 40'000; ++draw) posterior.draw(counts, random, rows);
  for (const auto& [state, weight] : {std::pair(2, 3.15), std::pair(7, 1.15), std::pair(0, 0.15)}) {
    for (const int power : {1, 2}) {
      Vector samples(rows.rows());
      for (std::size_t row = 0; row < rows.rows(); ++row)
        samples[row] = std::pow(dense_row(rows, row)[state], power);
      const Estimate mean = mean_of(samples);
      const double expected = weight / 5.5 * (power == 1 ? 1 : (weight + 1) / 6.5);
      BOOST_TEST(std::abs(mean.value - expected) <
                 2 * (mean.high.value() - mean.value) + std::pow(PosteriorRows::kLeastAtom, 2));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
