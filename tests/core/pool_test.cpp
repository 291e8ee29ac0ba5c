#include <filesystem>
#include <fstream>
#include <set>

#include "lvq/core/parallel.hpp"
#include "support/data.hpp"
#include "support/files.hpp"

#if defined(__linux__)
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace pool_test {

using lvq::Index;

/// How many threads take part in a loop whose chunks each wait, for a while, until `expected` have come.
Index threads_in(Index expected, lvq::FunctionRef<void(lvq::FunctionRef<void()>)> loop) {
  std::mutex mutex;
  std::condition_variable arrived;
  std::set<std::thread::id> seen;
  loop([&] {
    std::unique_lock lock(mutex);
    seen.insert(std::this_thread::get_id());
    arrived.notify_all();
    arrived.wait_for(lock, std::chrono::seconds(5), [&] { return std::ssize(seen) >= expected; });
  });
  return std::ssize(seen);
}

Index threads_in_a_loop(Index expected) {
  return threads_in(expected,
                    [](auto chunk) { lvq::detail::parallel_for(32, 1, [&](Index, Index) { chunk(); }); });
}

TEST_CASE("the tightest quota of a control group and its ancestors counts", "[faults]") {
  const test::TemporaryDirectory root;
  for (const char* folder : {"pod/job", "cpu/old"}) std::filesystem::create_directories(root.path() / folder);
  root.write("pod/cpu.max", "150000 100000\n");
  root.write("pod/job/cpu.max", "max 100000\n");
  root.write("cpu/old/cpu.cfs_quota_us", "300000\n");
  root.write("cpu/old/cpu.cfs_period_us", "100000\n");
  const auto quota = [&](const char* groups) { return lvq::detail::cpu_quota(groups, root.path().string()); };
  CHECK(quota("0::/pod/job\n") == 1.5);
  CHECK(quota("5:memory:/pod\n4:cpu,cpuacct:/old\n") == 3);
  CHECK(quota("0::/\n") == 0);
}

TEST_CASE("as many threads run as the cores and the limit allow", "[core][threads]") {
  const test::PretendCores cores(16);
  CHECK(threads_in_a_loop(16) == 16);
  CHECK(threads_in(16, [](auto chunk) {
          lvq::detail::parallel_tasks(
              4, 1, [&](Index) { lvq::detail::parallel_for(4, 1, [&](Index, Index) { chunk(); }); });
        }) == 16);
  const lvq::ThreadLimit limit(3);
  CHECK(threads_in_a_loop(3) == 3);
}

#if defined(__linux__)

/// A child has no threads but its own, and a new pool. Its exit status is the body's result.
int in_a_child(lvq::FunctionRef<Index()> body) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(static_cast<int>(body()));
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

Index threads_of_the_process() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

TEST_CASE("a forked child works in parallel, and starts only the threads that it needs",
          "[core][threads][faults]") {
  const test::PretendCores cores(4);
  REQUIRE(threads_in_a_loop(4) == 4);
  CHECK(in_a_child([] {
          const test::PretendCores many(16);
          const lvq::ThreadLimit limit(2);
          const Index working = threads_in_a_loop(2);
          return 10 * working + threads_of_the_process();
        }) == 22);
}

TEST_CASE("the pool follows the affinity mask", "[core][threads][faults]") {
  CHECK(in_a_child([] {
          cpu_set_t one;
          CPU_ZERO(&one);
          CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
          sched_setaffinity(0, sizeof(one), &one);
          unsetenv("LVQ_CORES");
          threads_in_a_loop(1);
          return 10 * Index{lvq::ThreadLimit::cores()} + threads_of_the_process();
        }) == 11);
}

TEST_CASE("work is done even if no thread can start", "[core][threads][faults]") {
  CHECK(in_a_child([] {
          pthread_attr_t huge;
          pthread_attr_init(&huge);
          pthread_attr_setstacksize(&huge, std::size_t{1} << 60U);
          pthread_setattr_default_np(&huge);
          const test::PretendCores cores(8);
          return 10 * threads_in_a_loop(1) + threads_of_the_process();
        }) == 11);
}

#endif

}  // namespace pool_test
