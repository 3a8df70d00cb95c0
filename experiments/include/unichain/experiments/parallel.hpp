#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "unichain/support/control.hpp"

namespace unichain {

/// Throws InputError for more threads than the stated limit.
void require_thread_limit(std::size_t threads);

/// How many threads for_each_in_parallel() uses.
std::size_t thread_count(std::size_t count, std::size_t threads);

/// Calls task(0), …, task(count − 1), each once, on `threads` threads, or on all cores for 0. After
/// an exception no new task starts, and the first one is thrown again here. The
/// control can stop them, and is told the share of the `activity` that is done.
void for_each_in_parallel(std::size_t count, std::size_t threads,
                          const std::function<void(std::size_t)>& task, const Control& control = {},
                          std::string_view activity = {});

}  // namespace unichain
