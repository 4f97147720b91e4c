#pragma once

// Include before Highway. Only targets with fused multiply-add and fixed vector sizes are worth compiling;
// every other host gets the portable baseline.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

#include <stdexcept>
#include <string>

#include "ascsim/dtype.h"

namespace ascsim::numerics {

[[noreturn]] inline void lacks_operation(const char* function, DType type) {
  throw std::logic_error(std::string("numerics::") + function + " lacks this operation on " + name_of(type));
}

}  // namespace ascsim::numerics
