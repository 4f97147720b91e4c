#pragma once

#include <vector>

#include "ascsim/launch.h"

namespace ascsim::testing {

struct CaseArguments {
  std::uint8_t* in;   // 4 KiB, with word i holding i
  std::uint8_t* out;  // 4 KiB, zeroed
  std::uint8_t* raw;  // 4 KiB that nothing has written
  std::uint8_t* host;
  bool faulty;
};

// A kernel that must be silent and, if it has a `kind`, a faulty variant that must give just that finding, at
// the lines marked "// here".
struct CheckerCase {
  const char* name;
  int line;
  void (*entry)(const void*);
  const char* kind = nullptr;
  int blocks = 1;
  KernelType type = KernelType::vector;
  bool auto_sync = true;
  const char* chip = "910b";
  int code = 0;  // that the synchronise call returns
  int launches = 1;
  const char* says = "";
  bool shows_raw = false;  // the host reads back the first 32 bytes of `raw`
};

const std::vector<CheckerCase>& checker_cases();

}  // namespace ascsim::testing
