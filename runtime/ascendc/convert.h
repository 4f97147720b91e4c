#pragma once

#include <cstddef>

#include "ascendc/cast.h"

// Conversion of elements between any two types but fp64, exact in every rounding mode.
namespace ascsim::ascendc {

// What happens to a result that its type cannot hold.
struct Saturation {
  bool integers = true;  // the nearest value, rather than the low bits
  bool floats = false;   // fp16 and bf16 get their largest value rather than infinity, and 0 for NaN
};

// Between equal float types, rounds to whole numbers.
void convert(DType to, std::byte* destination, DType from, const std::byte* source, std::int64_t count,
             AscendC::RoundMode mode, Saturation saturation = {});

// Applies Saturation::floats; leaves other types alone.
void saturate(DType type, std::byte* array, std::int64_t count);

// A long double holds every value of every element type.
long double read_number(DType type, const std::byte* array, std::int64_t index);
void write_number(DType type, std::byte* array, std::int64_t index, double value, AscendC::RoundMode mode);

// Calls `visit` with a value of the C++ type. Not for int4.
void with_integer_type(DType type, const auto& visit) {
  switch (type) {
    case DType::int8: return visit(std::int8_t{});
    case DType::int16: return visit(std::int16_t{});
    case DType::uint16: return visit(std::uint16_t{});
    case DType::int32: return visit(std::int32_t{});
    case DType::uint32: return visit(std::uint32_t{});
    case DType::int64: return visit(std::int64_t{});
    case DType::uint64: return visit(std::uint64_t{});
    default: return visit(std::uint8_t{});
  }
}

}  // namespace ascsim::ascendc
