#include "store/locks.hpp"

#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "unichain/support/files.hpp"
#include "unichain/support/hash.hpp"

namespace unichain {
namespace {

constexpr std::chrono::seconds kRefreshMarker{1};
/// Well over the time for which NFS may show an old date.
constexpr std::chrono::minutes kAbandonedMarker{2};

/// A POSIX lock belongs to the whole process, so its threads take turns first.
std::mutex turn_to_lock;

int open_lock_file(const std::filesystem::path& path) {
  return open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
}

OutputError lock_error(const std::filesystem::path& folder) {
  const std::string cause = std::generic_category().message(errno);
  return OutputError(fmt::format("cannot lock {}: {}", folder.string(), cause));
}

/// A file system without locks answers ENOSYS, ENOLCK, EOPNOTSUPP or a code of its own.
bool wait_for_lock(int descriptor) {
  while (lockf(descriptor, F_LOCK, 0) != 0) {
    if (errno != EINTR) return false;
  }
  return true;
}

/// Two waiters that both removed an abandoned marker could both go on, so that is left to the user.
void wait_for_marker(const std::filesystem::path& marker) {
  while (mkdir(marker.c_str(), 0777) != 0) {
    if (errno != EEXIST) throw lock_error(marker.parent_path());
    std::error_code gone;
    const auto refreshed = std::filesystem::last_write_time(marker, gone);
    if (!gone && std::chrono::file_clock::now() - refreshed > kAbandonedMarker) {
      throw OutputError(fmt::format(
          "{} was left by a process that was killed, on a file system without locks. Remove it "
          "and repeat the command: the finished runs are kept",
          marker.string()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

void refresh_marker(const std::stop_token& stop, const std::filesystem::path& marker) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopped;
  while (!stopped.wait_for(lock, stop, kRefreshMarker, [&] { return stop.stop_requested(); }))
    utimensat(AT_FDCWD, marker.c_str(), nullptr, 0);
}

/// Each run has one byte of the file, below the 2 GiB that every file system can lock. Two runs
/// that share one only wait for each other.
int lock_run_byte(int descriptor, short type, const CellResults& cell, std::uint64_t seed) {
  struct flock byte {};
  byte.l_type = type;
  byte.l_whence = SEEK_SET;
  byte.l_start = static_cast<off_t>(
      (std::stoull(ContentHash().add(cell.id).text(), nullptr, 16) + seed) % 0x7fff'ffff);
  byte.l_len = 1;
  return fcntl(descriptor, F_SETLK, &byte);
}

}  // namespace

FolderLock::FolderLock(const std::filesystem::path& folder) : turn_(turn_to_lock) {
  make_folder(folder);
  descriptor_ = open_lock_file(folder / ".lock");
  if (descriptor_ < 0) throw lock_error(folder);
  if (wait_for_lock(descriptor_)) return;
  close(descriptor_);
  marker_ = folder / ".locked";
  wait_for_marker(marker_);
  refresher_ = std::jthread(refresh_marker, marker_);
}

FolderLock::~FolderLock() {
  if (marker_.empty()) {
    close(descriptor_);
  } else {
    rmdir(marker_.c_str());
  }
}

RunClaims::RunClaims(const std::filesystem::path& folder)
    : descriptor_(open_lock_file(folder / ".claims")) {}

RunClaims::~RunClaims() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool RunClaims::claim(const CellResults& cell, std::uint64_t seed) const {
  return lock_run_byte(descriptor_, F_WRLCK, cell, seed) == 0 ||
         (errno != EAGAIN && errno != EACCES);
}

void RunClaims::release(const CellResults& cell, std::uint64_t seed) const {
  lock_run_byte(descriptor_, F_UNLCK, cell, seed);
}

}  // namespace unichain
