#pragma once

#include <cstddef>

#include "ascendc/cast.h"

// Conversion of elements between any two types, exact in every rounding mode. Integers saturate.
namespace ascsim::ascendc {

bool is_signed(DType type);

std::int64_t read_integer(DType type, const std::byte* array, std::int64_t index);
// Keeps the low bits.
void write_integer(DType type, std::byte* array, std::int64_t index, std::int64_t value);

// A long double holds every value of every element type.
long double read_number(DType type, const std::byte* array, std::int64_t index);
void write_number(DType type, std::byte* array, std::int64_t index, long double value,
                  AscendC::RoundMode mode);

// Between equal float types, rounds to whole numbers.
void convert(DType to, std::byte* destination, DType from, const std::byte* source, std::int64_t count,
             AscendC::RoundMode mode);

}  // namespace ascsim::ascendc
