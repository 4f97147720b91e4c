#pragma once

#include <cstdint>

#include "ascsim/dtype.h"

namespace ascsim {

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

}  // namespace ascsim
