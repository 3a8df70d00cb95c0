// The C interface of a learner that is written as one loop: see docs/your-learner.md.
#pragma once

// NOLINTBEGIN(modernize-use-using): this is C.
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Once either has been given, the loop must return.
enum { UNICHAIN_HORIZON = -1, UNICHAIN_STOPPED = -2 };

/// Tables are by state and then by action. Where the states cannot be listed, `states` is 0, every
/// state is called 0, and `available` has the row of the present one.
typedef struct unichain_run {
  /// Takes the action, fills `signals`, and gives the next state. After T steps it gives
  /// UNICHAIN_HORIZON once. It gives UNICHAIN_STOPPED after that, an error or Ctrl-C.
  int64_t (*step)(struct unichain_run* run, int64_t action);
  /// In [0, 1), and fixed by the seed.
  double (*uniform)(struct unichain_run* run);
  /// Writes `feature_count` numbers, and gives 0 or UNICHAIN_STOPPED. A state that is not listed is
  /// the one at `point`.
  int64_t (*features)(struct unichain_run* run, int64_t state, const double* point, double* out);

  int64_t states;
  int64_t actions;
  int64_t constraints;
  /// T.
  int64_t steps;
  int64_t start;
  int64_t coordinate_count;
  int64_t feature_count;
  uint64_t seed;

  /// In the order of their declaration.
  const double* settings;
  /// The last step's reward in [0, 1], and then each margin in [-1, 1].
  const double* signals;
  const uint8_t* available;
  /// Of the present state, where the states are not listed.
  const double* coordinates;
  /// A table for each signal, with NaN for an unavailable action. Null unless it was asked for.
  const double* known_signals;

  /// The loop may write a weight for each action, and its multipliers. They are read at the end,
  /// and by a step that is taken while `report_due` is 1.
  double* policy;
  double* multipliers;
  int64_t report_due;

  /// What the loop did wrong, if that stopped it; otherwise null.
  const char* error;
  void* host;
} unichain_run;

/// A plug-in defines this. Several threads may call it at once, each with a run of its own.
void unichain_loop(unichain_run* run);
/// It may define these too: as "explore=T^(-1/3); step=0.1", and as "slater_margin; features".
extern const char unichain_settings[];
extern const char unichain_asks_for[];

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-use-using)
