// What the benchmark's programs share: their inputs, and a stopwatch that reports to bench.py.
#pragma once

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <numeric>
#include <random>
#include <string>
#include <vector>

struct Usage {
  double wall_seconds, cpu_seconds;
  long peak_kib;
};

// ascsim makes a program's usual clocks show simulated time, so this asks the kernel.
inline Usage usage_so_far() {
  timespec now{};
  syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
  rusage own{};
  getrusage(RUSAGE_SELF, &own);
  const auto seconds = [](timeval time) { return time.tv_sec + 1e-6 * time.tv_usec; };
  return {now.tv_sec + 1e-9 * now.tv_nsec, seconds(own.ru_utime) + seconds(own.ru_stime), own.ru_maxrss};
}

template <typename Work>
void measure(const std::string& name, const Work& work) {
  const Usage before = usage_so_far();
  work();
  const Usage after = usage_so_far();
  std::printf("%s %.6f %.6f %ld\n", name.c_str(), after.wall_seconds - before.wall_seconds,
              after.cpu_seconds - before.cpu_seconds, after.peak_kib);
}

// Positive and moderate, so that no function leaves its quick path.
template <typename T>
std::vector<T> made_up_values(std::size_t count) {
  constexpr std::size_t kPeriod = 65521;
  std::mt19937 generator;
  std::uniform_real_distribution<float> distribution(0.25F, 4);
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i)
    values[i] = i < kPeriod ? static_cast<T>(distribution(generator)) : values[i - kPeriod];
  return values;
}

// Each node's successor on one cycle through all of them.
inline std::vector<std::int32_t> successors(std::size_t count, bool shuffled) {
  std::vector<std::int32_t> order(count), next(count);
  std::iota(order.begin(), order.end(), 0);
  if (shuffled) std::shuffle(order.begin(), order.end(), std::mt19937());
  for (std::size_t i = 0; i < count; ++i) next[order[i]] = order[(i + 1) % count];
  return next;
}
