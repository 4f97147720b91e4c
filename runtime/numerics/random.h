#pragma once

#include <array>
#include <cstdint>

#include "ascsim/dtype.h"

// Random numbers from Philox4x32-10, the same on every host.
namespace ascsim::numerics {

// In the order of aclrtRandomNumFuncType.
enum class Distribution { dropout_mask, uniform, normal, truncated_normal };

// 128 bits, low word first. Each value gives one block of four random words.
using RandomCounter = std::array<std::uint32_t, 4>;

struct RandomSource {
  Distribution distribution;
  // fp16, bf16 or fp32; for uniform also the integers of 32 and 64 bits.
  DType type;
  // As bits of that type: the dropout ratio; min and max; or mean and standard deviation.
  std::uint64_t first, second;
  std::uint64_t seed;

  // True for a uniform one whose min is above its max.
  bool is_reversed() const;
};

std::array<std::uint32_t, 4> philox(const RandomCounter& counter, std::uint64_t key);

// Writes `count` elements, or bits of a mask, and moves the counter past the blocks that they used.
void generate(const RandomSource& source, RandomCounter& counter, void* destination, std::int64_t count);

}  // namespace ascsim::numerics
