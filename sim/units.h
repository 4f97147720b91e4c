#pragma once

#include <chrono>
#include <cmath>
#include <cstdint>

namespace ascsim {

// Femtoseconds keep a cycle of any clock exact to a millionth, and still span 2.5 hours.
using Time = std::chrono::duration<std::int64_t, std::femto>;
inline constexpr Time kNever = Time::max();

using Bytes = std::int64_t;
using Cycles = std::int64_t;
using BytesPerCycle = std::int64_t;
using BytesPerSecond = double;
using Hertz = double;
// A simulated address: an offset into one memory, never a host pointer.
using Address = std::int64_t;

inline constexpr Bytes kKiB = 1024;
inline constexpr Bytes kMiB = 1024 * kKiB;
inline constexpr Bytes kGiB = 1024 * kMiB;

// A kernel whose cores together work this long without a block ending is taken to be in an endless loop.
inline constexpr Cycles kDefaultLoopLimit = 10'000'000'000;

constexpr std::int64_t ceil_div(std::int64_t value, std::int64_t divisor) {
  return (value + divisor - 1) / divisor;
}
constexpr std::int64_t round_up(std::int64_t value, std::int64_t step) {
  return ceil_div(value, step) * step;
}
constexpr std::int64_t round_down(std::int64_t value, std::int64_t step) { return value / step * step; }

inline Time from_seconds(double seconds) { return Time{std::llround(seconds * 1e15)}; }
constexpr double to_seconds(Time time) { return static_cast<double>(time.count()) / 1e15; }
constexpr double to_microseconds(Time time) { return static_cast<double>(time.count()) / 1e9; }
// Unlike std::max, it keeps both in registers.
constexpr Time later_of(Time a, Time b) { return Time{a.count() > b.count() ? a.count() : b.count()}; }
constexpr Time scaled(Time time, double factor) {
  return Time{static_cast<std::int64_t>(static_cast<double>(time.count()) * factor)};
}
inline Time period_of(Hertz clock) { return from_seconds(1 / clock); }
inline Time time_to_move(Bytes bytes, BytesPerSecond rate) {
  return from_seconds(static_cast<double>(bytes) / rate);
}

}  // namespace ascsim
