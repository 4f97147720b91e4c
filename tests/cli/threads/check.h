#pragma once

#include <cstdio>

inline int failures = 0;

#define CHECK(...) ((__VA_ARGS__) ? 0 : (std::printf("line %d: %s\n", __LINE__, #__VA_ARGS__), ++failures))

inline int verdict() {
  std::puts(failures == 0 ? "PASS" : "FAIL");
  return failures == 0 ? 0 : 1;
}
