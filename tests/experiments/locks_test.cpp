#include "store/locks.hpp"

#include <atomic>
#include <cerrno>
#include <chrono>
#include <filesystem>
#include <string>

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/expect.hpp"
#include "support/paths.hpp"
#include "unichain/experiments/parallel.hpp"
#include "unichain/support/files.hpp"

namespace {

/// While it is not 0, this program's lockf and fsync fail with it.
std::atomic<int> missing_call_error = 0;

int fail_as_missing() {
  errno = missing_call_error;
  return -1;
}

}  // namespace

// These take the place of the C library's.
extern "C" int lockf(int fd, int /*cmd*/, off_t /*len*/) {
  struct flock whole {};
  whole.l_type = F_WRLCK;
  return missing_call_error == 0 ? fcntl(fd, F_SETLKW, &whole) : fail_as_missing();
}
extern "C" int fsync(int /*fd*/) { return missing_call_error == 0 ? 0 : fail_as_missing(); }

namespace unichain::testing {

struct LimitedFileSystem {
  ~LimitedFileSystem() { missing_call_error = 0; }
  void add_to_tally() const {
    const FolderLock lock(folder.path());
    const std::string before = read_text_file(folder / "tally");
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    write_text_file(folder / "tally", before + 'x', Durability::buffered);
  }

  ScratchFolder folder;
};

BOOST_FIXTURE_TEST_SUITE(locks, LimitedFileSystem)

BOOST_AUTO_TEST_CASE(threads_write_to_a_folder_one_at_a_time) {
  const std::filesystem::path tally = folder.write("tally", "");
  for_each_in_parallel(40, 4, [&](std::size_t /*index*/) { add_to_tally(); });
  BOOST_TEST(read_text_file(tally).size() == 40U);
}

BOOST_AUTO_TEST_CASE(so_do_processes_with_and_without_locks) {
  for (const int error : {0, ENOSYS, ENOLCK, EOPNOTSUPP, EINVAL}) {
    const std::filesystem::path tally = folder.write("tally", "");
    missing_call_error = error;
    const pid_t child = fork();
    for (int turn = 0; turn < 20; ++turn) add_to_tally();
    if (child == 0) _exit(0);
    waitpid(child, nullptr, 0);
    missing_call_error = 0;
    BOOST_TEST(read_text_file(tally).size() == 40U);
  }
}

BOOST_AUTO_TEST_CASE(a_killed_holder_is_named_with_the_remedy) {
  missing_call_error = ENOSYS;
  make_folder(folder / ".locked");
  std::filesystem::last_write_time(folder / ".locked",
                                   std::chrono::file_clock::now() - std::chrono::hours(1));
  expect_error<OutputError>([&] { const FolderLock lock(folder.path()); },
                            {".locked", "Remove it"});
}

BOOST_AUTO_TEST_CASE(a_missing_fsync_is_no_failure_but_a_failing_one_is) {
  missing_call_error = ENOSYS;
  write_text_file(folder / "run", "kept", Durability::synced);
  missing_call_error = EIO;
  expect_error<OutputError>([&] { write_text_file(folder / "run", "lost", Durability::synced); },
                            {"cannot write"});
  BOOST_TEST(read_text_file(folder / "run") == "kept");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
