#include "terminal.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include "command.hpp"
#include "unichain/support/text.hpp"
#include "unichain/support/tree.hpp"

namespace unichain::cli {
namespace {

using std::chrono_literals::operator""ms;

std::atomic<bool> interrupted = false;

/// Files are replaced atomically, so work that does not notice the request can simply be cut off.
void watch_for_interrupt(const std::stop_token& finished, const std::stop_source& stop) {
  std::mutex mutex;
  std::condition_variable_any never;
  std::unique_lock lock(mutex);
  const auto pause = [&](auto time) {
    never.wait_for(lock, finished, time, [] { return false; });
    return !finished.stop_requested();
  };
  while (!interrupted) {
    if (!pause(50ms)) return;
  }
  std::stop_source(stop).request_stop();
  if (!pause(700ms)) return;
  std::fputs("\nerror: interrupted\n", stderr);
  std::_Exit(kInterrupted);
}

}  // namespace

Terminal::Terminal() : watcher_(watch_for_interrupt, stop_) {
  std::signal(SIGINT, [](int) { interrupted = true; });
}

Control Terminal::control() {
  Control control{
      .on_warning = [this](std::string_view text) { print_line("warning: " + std::string(text)); },
      .stop = stop_.get_token()};
  if (isatty(STDERR_FILENO) != 0)
    control.on_progress = [this](const Progress& progress) { draw_progress(progress); };
  return control;
}

void Terminal::print_line(std::string_view text) {
  clear_progress();
  for (const std::string& line : split(text, '\n'))
    std::fputs((printable(line) + '\n').c_str(), stderr);
}

void Terminal::clear_progress() {
  if (std::exchange(bar_shown_, false)) std::fputs("\r\033[K", stderr);
}

void Terminal::draw_progress(const Progress& progress) {
  const Clock::time_point now = Clock::now();
  if (progress.task != task_) {
    task_ = progress.task;
    task_began_ = now;
  }
  if (now - std::max(last_drawn_, task_began_) < 100ms) return;
  last_drawn_ = now;
  constexpr int kWidth = 30;
  const double done = std::clamp(progress.fraction_done, 0.0, 1.0);
  const double elapsed = std::chrono::duration<double>(now - task_began_).count();
  const std::string left = !progress.detail.empty() ? ", " + std::string(progress.detail)
                           : done > 0 && elapsed > 0.2
                               ? ", " + duration_text(elapsed * (1 - done) / done) + " left"
                               : "";
  std::fputs(fmt::format("\r\033[K{} [{:<{}}] {:.0f}%{}", task_,
                         std::string(static_cast<std::size_t>(done * kWidth), '#'), kWidth,
                         100 * done, left)
                 .c_str(),
             stderr);
  bar_shown_ = true;
}

}  // namespace unichain::cli
