#include "unichain/experiments/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include "unichain/support/errors.hpp"

namespace unichain {

constexpr std::size_t kMostThreads = 256;

void require_thread_limit(std::size_t threads) {
  if (threads > kMostThreads) {
    throw InputError("threads is " + std::to_string(threads) + ", but must be at most " +
                     std::to_string(kMostThreads));
  }
}

std::size_t thread_count(std::size_t count, std::size_t threads) {
  require_thread_limit(threads);
  if (threads == 0) threads = static_cast<std::size_t>(tbb::info::default_concurrency());
  return std::clamp<std::size_t>(count, 1, std::min(threads, kMostThreads));
}

void for_each_in_parallel(std::size_t count, std::size_t threads,
                          const std::function<void(std::size_t)>& task, const Control& control,
                          std::string_view activity) {
  threads = thread_count(count, threads);
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::exception_ptr failure;
  double done = 0;
  // Tasks differ in length by orders of magnitude, so each is handed out as a thread becomes free.
  const auto work = [&] {
    try {
      for (std::size_t index = next++; index < count; index = next++) {
        control.throw_if_stopped();
        task(index);
        const std::scoped_lock lock(mutex);
        control.report(activity, ++done / static_cast<double>(count));
      }
    } catch (...) {
      next = count;
      const std::scoped_lock lock(mutex);
      if (!failure) failure = std::current_exception();
    }
  };
  if (threads <= 1) {
    work();
  } else {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    tbb::task_arena(static_cast<int>(threads)).execute([&] {
      tbb::task_group group;
      for (std::size_t thread = 1; thread < threads; ++thread) group.run(work);
      group.run_and_wait(work);
    });
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace unichain
