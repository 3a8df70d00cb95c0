#include "unichain/support/process.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "unichain/support/errors.hpp"

extern "C" char** environ;

namespace unichain {
namespace {

OutputError start_error(const std::string& program, int error) {
  return OutputError("cannot run " + program + ": " + std::generic_category().message(error));
}

/// Catches a child's output. Unlike a pipe, it never makes the child wait.
class CapturedStream {
 public:
  explicit CapturedStream(const std::string& program) {
    if (!file_) throw start_error(program, errno);
  }

  int descriptor() const { return fileno(file_.get()); }
  std::string text() const {
    std::string bytes(std::max<off_t>(0, lseek(descriptor(), 0, SEEK_END)), '\0');
    bytes.resize(std::max<ssize_t>(0, pread(descriptor(), bytes.data(), bytes.size(), 0)));
    return bytes;
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{std::tmpfile(), std::fclose};
};

}  // namespace

ProgramResult run_program(std::vector<std::string> command, const std::filesystem::path& folder) {
  const std::string program = command.front();
  // posix_spawn cannot change the folder. The shell gets the words as arguments, never as code.
  command.insert(command.begin(), {"/bin/sh", "-c", R"(cd -- "$1" && shift && exec "$@")", "sh",
                                   std::filesystem::absolute(folder).string()});
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  const CapturedStream out(program);
  const CapturedStream err(program);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, out.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err.descriptor(), STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw start_error(program, error);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), out.text(), err.text()};
}

}  // namespace unichain
