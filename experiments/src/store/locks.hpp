#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <thread>

#include "unichain/experiments/results.hpp"

namespace unichain {

/// Makes the folder, and keeps other threads and processes from its shared files while it lives.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  std::scoped_lock<std::mutex> turn_;
  int descriptor_ = -1;
  /// Where the file system has no locks, making this folder takes the lock. The thread keeps its
  /// time fresh, which tells a holder that is slow from one that was killed.
  std::filesystem::path marker_;
  std::jthread refresher_;
};

/// Lets the processes on one folder divide its runs. A claim ends with its process, and where the
/// file system has no locks every claim is granted: a run that is computed twice does no harm.
class RunClaims {
 public:
  explicit RunClaims(const std::filesystem::path& folder);
  RunClaims(const RunClaims&) = delete;
  RunClaims& operator=(const RunClaims&) = delete;
  ~RunClaims();

  /// False while another process has the run.
  bool claim(const CellResults& cell, std::uint64_t seed) const;
  void release(const CellResults& cell, std::uint64_t seed) const;

 private:
  int descriptor_;
};

}  // namespace unichain
