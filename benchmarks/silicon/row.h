// The host side that all these benchmarks share. A program is given one row of a table of measurements, as
// key=value arguments, and runs the kernel that the row describes.
#ifndef BENCHMARKS_SILICON_ROW_H
#define BENCHMARKS_SILICON_ROW_H

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include "acl/acl.h"

constexpr int64_t kKiB = 1024, kMiB = kKiB * kKiB, kGiB = kKiB * kMiB;

[[noreturn]] inline void skip(const std::string& reason) {
  std::printf("skip %s\n", reason.c_str());
  std::exit(0);
}

// Without this, a row's value is the duration of the program's last kernel.
inline void report(double value) { std::printf("value %.9g\n", value); }

class Row {
 public:
  Row(int argc, char** argv) : first_(argv + 1), last_(argv + argc) { aclrtSetDevice(0); }

  std::string text(const char* key) const {
    const size_t length = std::strlen(key);
    for (char** argument = first_; argument != last_; ++argument) {
      if (std::strncmp(*argument, key, length) == 0 && (*argument)[length] == '=')
        return *argument + length + 1;
    }
    return "";
  }
  bool has(const char* key, const char* part = "") const {
    return !text(key).empty() && text(key).find(part) != std::string::npos;
  }

  // The n-th number in a value such as 64x1024, M8192 N8192 K8192 or 32KiB, with its binary unit applied.
  int64_t number(const char* key, int index = 0) const {
    const std::string value = text(key);
    for (const char* at = value.c_str(); (at = std::strpbrk(at, "0123456789")) != nullptr; --index) {
      const size_t digits = std::strspn(at, "0123456789.");
      const double found = std::stod(std::string(at, digits));
      at += digits + (at[digits] == ' ');
      if (index > 0) continue;
      const auto is = [&](const char* unit) { return std::strncmp(at, unit, 3) == 0; };
      return static_cast<int64_t>(found * (is("KiB") ? kKiB : is("MiB") ? kMiB : is("GiB") ? kGiB : 1));
    }
    skip(std::string("the row gives no number for ") + key);
  }
  int64_t number_or(const char* key, int64_t otherwise) const { return has(key) ? number(key) : otherwise; }
  uint32_t address(const char* key) const { return std::stoul(text(key), nullptr, 16); }

  // For a row that gives a time or a rate.
  void report_transfer(double microseconds, double bytes) const {
    const double per_microsecond = text("unit") == "TB/s" ? 1e6 : 1e3;
    report(text("metric") == "bandwidth" ? bytes / microseconds / per_microsecond : microseconds);
  }

  [[noreturn]] void skip_kernel() const { skip("no benchmark is written for the kernel " + text("kernel")); }

 private:
  char **first_, **last_;
};

template <typename T = uint8_t>
T* device_array(int64_t elements, const T* contents = nullptr) {
  void* array = nullptr;
  const size_t bytes = elements * sizeof(T);
  aclrtMalloc(&array, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  if (contents != nullptr) aclrtMemcpy(array, bytes, contents, bytes, ACL_MEMCPY_HOST_TO_DEVICE);
  return static_cast<T*>(array);
}

inline bool on_a_910() { return std::strncmp(aclrtGetSocName(), "Ascend910", 9) == 0; }

inline int finish() { return aclrtSynchronizeDevice() == ACL_SUCCESS ? 0 : 1; }

// Time between two stream events around a launch. `before` is queued first, so that the stream is still busy
// when the host has queued the rest.
template <typename Before, typename Launch>
double event_microseconds(Before before, Launch launch) {
  aclrtEvent start = nullptr, end = nullptr;
  aclrtCreateEvent(&start);
  aclrtCreateEvent(&end);
  before();
  aclrtRecordEvent(start, nullptr);
  launch();
  aclrtRecordEvent(end, nullptr);
  aclrtSynchronizeDevice();
  float milliseconds = 0;
  aclrtEventElapsedTime(&milliseconds, start, end);
  return milliseconds * 1e3;
}

#endif
