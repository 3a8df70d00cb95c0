// A learner as a plug-in: that of own_learner.cpp, for any number of constraints.
//   cc -O2 -shared -fPIC -I PREFIX/include own_loop.c -o own_loop.so
//   unichain learn ring --learner ./own_loop.so --steps 1e6
#include <stdlib.h>
#include <unichain/loop.h>

const char unichain_settings[] = "step=T^(-1/3)";

static int64_t greedy(const unichain_run* run, const double* q, int64_t state) {
  const int64_t row = state * run->actions;
  int64_t best = -1;
  for (int64_t action = 0; action < run->actions; ++action) {
    if (run->available[row + action] && (best < 0 || q[row + action] > q[row + best]))
      best = action;
  }
  return best;
}

static int64_t any_action(unichain_run* run, int64_t state) {
  for (;;) {
    const int64_t action = (int64_t)(run->uniform(run) * (double)run->actions);
    if (run->available[state * run->actions + action]) return action;
  }
}

void unichain_loop(unichain_run* run) {
  if (run->states == 0) return;
  double* const q = calloc((size_t)(run->states * run->actions), sizeof *q);
  const double step = run->settings[0];
  double gain = 0;
  for (int64_t state = run->start; q != NULL;) {
    const int64_t action =
        run->uniform(run) < step ? any_action(run, state) : greedy(run, q, state);
    const int64_t next = run->step(run, action);
    if (next < 0) break;
    double error = run->signals[0] - gain + q[next * run->actions + greedy(run, q, next)] -
                   q[state * run->actions + action];
    for (int64_t k = 0; k < run->constraints; ++k) {
      error += run->multipliers[k] * run->signals[k + 1];
      const double multiplier = run->multipliers[k] - step * step * run->signals[k + 1];
      run->multipliers[k] = multiplier > 0 ? multiplier : 0;
    }
    q[state * run->actions + action] += step * error;
    gain += step * error / 10;
    state = next;
  }
  free(q);
}
