#pragma once

// What the machine grants this process.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>

#if defined(__linux__)
#include <sched.h>
#include <unistd.h>
#endif

namespace lvq::detail {

/// The start of a small file; empty if it cannot be read.
inline std::string file_start(const std::string& path) {
  char text[4096];
  std::FILE* const file = std::fopen(path.c_str(), "r");
  if (file == nullptr) return {};
  const std::size_t size = std::fread(text, 1, sizeof(text), file);
  std::fclose(file);
  return {text, size};
}

/// The tightest CPU quota, in cores, on a control group or its ancestors; 0 if there is none.
/// `groups` is the text of /proc/self/cgroup, and `root` is where the hierarchies are mounted.
[[gnu::cold]] inline double cpu_quota(const std::string& groups, const std::string& root) {
  double tightest = 0;
  for (std::size_t at = 0, end = 0; (end = groups.find('\n', at)) != std::string::npos; at = end + 1) {
    const std::string line = groups.substr(at, end - at);  // ID:CONTROLLERS:PATH
    const std::size_t first = line.find(':') + 1, second = line.find(':', first);
    const std::string controllers = ',' + line.substr(first, second - first) + ',';
    const bool unified = controllers == ",,";
    if (!unified && controllers.find(",cpu,") == std::string::npos) continue;
    for (std::string path = line.substr(second + 1) + '/'; path.find('/') != std::string::npos;) {
      path.resize(path.rfind('/'));
      const std::string prefix = std::string(root).append(unified ? "" : "/cpu").append(path).append("/cpu.");
      const std::string text =
          unified ? file_start(prefix + "max")
                  : file_start(prefix + "cfs_quota_us") + file_start(prefix + "cfs_period_us");
      char* rest = nullptr;
      const long quota = std::strtol(text.c_str(), &rest, 10), period = std::strtol(rest, nullptr, 10);
      if (quota <= 0 || period <= 0) continue;
      const double cores = static_cast<double>(quota) / static_cast<double>(period);
      if (tightest == 0 || cores < tightest) tightest = cores;
    }
  }
  return tightest;
}

/// LVQ_CORES if that is set; else the cores of the affinity mask, within the container's quota.
[[gnu::cold]] inline int usable_cores() {
  const char* const stated = std::getenv("LVQ_CORES");
  if (const long count = stated != nullptr ? std::strtol(stated, nullptr, 10) : 0; count > 0)
    return static_cast<int>(std::min(count, 1024L));
  auto cores = static_cast<int>(std::thread::hardware_concurrency());
#if defined(__linux__)
  if (cpu_set_t mask; sched_getaffinity(getpid(), sizeof(mask), &mask) == 0) cores = CPU_COUNT(&mask);
  if (const double quota = cpu_quota(file_start("/proc/self/cgroup"), "/sys/fs/cgroup"); quota > 0)
    cores = std::min(cores, static_cast<int>(std::ceil(quota)));
#endif
  return std::max(cores, 1);
}

/// The bytes of main memory, or a terabyte where that is unknown.
inline double physical_memory() {
#if defined(__linux__)
  return static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
#else
  return 0x1p40;
#endif
}

}  // namespace lvq::detail
