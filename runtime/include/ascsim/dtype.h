// Element types, as kernels and the library name them to each other.
#ifndef ASCSIM_DTYPE_H
#define ASCSIM_DTYPE_H

#include <cstdint>

namespace ascsim {

enum class DType : std::uint8_t {
  fp16,
  bf16,
  fp32,
  fp64,
  int4,
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  boolean
};

constexpr int bits_of(DType type) {
  constexpr std::uint8_t bits[] = {16, 16, 32, 64, 4, 8, 8, 16, 16, 32, 32, 64, 64, 8};
  return bits[static_cast<int>(type)];
}

// Bytes per element; int4 rounds up to 1.
constexpr int size_of(DType type) { return (bits_of(type) + 7) / 8; }

constexpr const char* name_of(DType type) {
  constexpr const char* names[] = {"fp16",  "bf16",   "fp32",  "fp64",   "int4",  "int8",   "uint8",
                                   "int16", "uint16", "int32", "uint32", "int64", "uint64", "bool"};
  return names[static_cast<int>(type)];
}

constexpr bool is_float(DType type) { return type <= DType::fp64; }

}  // namespace ascsim

#endif
