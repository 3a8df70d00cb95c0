#include "mpi.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <future>
#include <string>
#include <thread>
#include <vector>

#include <fmt/format.h>

#ifdef UNICHAIN_HAS_MPI
#include <mpi.h>
#endif

#include "unichain/support/hash.hpp"
#include "unichain/support/text.hpp"

namespace unichain::cli {
namespace {

#ifdef UNICHAIN_HAS_MPI

bool is_under_mpirun() { return std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr; }

using RunTask = std::function<bool(std::size_t)>;
constexpr int kLeader = 0;

/// A worker reports how many runs it has just computed, and is told the next id.
std::size_t work(MPI_Comm team, std::size_t count, const RunTask& task) {
  for (std::uint64_t computed = 0;;) {
    std::uint64_t id = 0;
    MPI_Sendrecv(&computed, 1, MPI_UINT64_T, kLeader, 0, &id, 1, MPI_UINT64_T, kLeader, 0, team,
                 MPI_STATUS_IGNORE);
    if (id >= count) return 0;
    computed = task(id) ? 1 : 0;
  }
}

/// The leader computes on a second thread, so that no worker waits for the end of its run.
std::size_t lead(MPI_Comm team, std::size_t count, const RunTask& task, int workers,
                 const Control& control) {
  std::atomic<std::uint64_t> next = 0;
  std::atomic<std::uint64_t> computed = 0;
  std::future<void> own = std::async(std::launch::async, [&] {
    for (std::uint64_t id = next++; id < count; id = next++) computed += task(id) ? 1 : 0;
  });
  while (workers > 0) {
    int asked = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, team, &asked, &status);
    if (asked == 0) {
      std::this_thread::sleep_for(std::chrono::microseconds(500));
      if (own.valid() && own.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
        own.get();
      continue;
    }
    std::uint64_t finished = 0;
    MPI_Recv(&finished, 1, MPI_UINT64_T, status.MPI_SOURCE, 0, team, MPI_STATUS_IGNORE);
    computed += finished;
    const std::uint64_t id = next++;
    MPI_Send(&id, 1, MPI_UINT64_T, status.MPI_SOURCE, 0, team);
    if (id >= count) --workers;
    control.report("learning", static_cast<double>(id) / static_cast<double>(count + 1));
  }
  if (own.valid()) own.get();
  return computed;
}

/// An id means a run only within one list of runs, so ranks with other lists must not be mixed.
MPI_Comm ranks_with_the_same_runs(const std::filesystem::path& sweep_file,
                                  const GridOptions& options) {
  ContentHash runs;
  runs.add(std::filesystem::absolute(sweep_file).string());
  runs.add(std::filesystem::absolute(options.folder.value_or(".")).string());
  runs.add(std::uint64_t{options.shard}).add(std::uint64_t{options.shard_count});
  const std::uint64_t own = std::stoull(runs.text(), nullptr, 16);
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::vector<std::uint64_t> all(ranks);
  MPI_Allgather(&own, 1, MPI_UINT64_T, all.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);
  MPI_Comm team = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, static_cast<int>(std::ranges::find(all, own) - all.begin()), 0,
                 &team);
  return team;
}

void join_mpi(const std::filesystem::path& sweep_file, GridOptions& options,
              const Control& control) {
  int provided = 0;
  int rank = 0;
  int ranks = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm team = ranks_with_the_same_runs(sweep_file, options);
  MPI_Comm_rank(team, &rank);
  MPI_Comm_size(team, &ranks);
  if (ranks == 1) return;
  options.gathers = rank == kLeader;
  options.distributor = [=](std::size_t count, const RunTask& task) {
    return rank == kLeader ? lead(team, count, task, ranks - 1, control) : work(team, count, task);
  };
}

#endif

}  // namespace

std::uint64_t launched_processes() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* count = std::getenv(name)) return parse_count(count).value_or(1);
  }
  return 1;
}

void join_cluster([[maybe_unused]] const std::filesystem::path& sweep_file, GridOptions& options,
                  const Control& control) {
#ifdef UNICHAIN_HAS_MPI
  if (is_under_mpirun()) return join_mpi(sweep_file, options, control);
#endif
  // A rank is not taken for a shard: each may have a sweep of its own, or be the only one to run.
  if (launched_processes() > 1 && options.shard_count == 1) {
    control.warn(fmt::format(
        "this is one of {0} processes that Open MPI does not join, as under srun. They share the "
        "runs through file locks on the folder; if those do not reach across nodes, give each its "
        "own --shard I/{0}",
        launched_processes()));
  }
}

void leave_cluster() {
#ifdef UNICHAIN_HAS_MPI
  if (is_under_mpirun()) MPI_Finalize();
#endif
}

}  // namespace unichain::cli
