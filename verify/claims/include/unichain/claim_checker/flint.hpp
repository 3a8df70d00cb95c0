#pragma once

// The one way in to FLINT. It declares its conversions only if GMP comes first.
// clang-format off
#include <gmp.h>
#include <flint/flint.h>
#include <flint/fmpq.h>
// clang-format on

#include "unichain/model/rational.hpp"

namespace unichain {

/// FLINT keeps caches for each thread. This has them freed when the calling thread ends.
inline void free_flint_caches_at_thread_exit() {
  struct Cleaner {
    ~Cleaner() { flint_cleanup(); }
  };
  static thread_local const Cleaner cleaner;
}

/// One of FLINT's or Arb's values, for the length of a scope.
template <class Value>
class Scoped {
 public:
  template <class Init, class... Sizes>
  Scoped(Init init, void (*clear)(Value*), Sizes... sizes) : clear_(clear) {
    free_flint_caches_at_thread_exit();
    init(&value_, sizes...);
  }
  Scoped(const Scoped&) = delete;
  Scoped& operator=(const Scoped&) = delete;
  ~Scoped() { clear_(&value_); }
  Value* get() { return &value_; }

 private:
  Value value_{};
  void (*clear_)(Value*);
};

inline Rational rational_of(const fmpq* fraction) {
  Rational value;
  fmpq_get_mpq(value.gmp(), fraction);
  return value;
}

}  // namespace unichain
