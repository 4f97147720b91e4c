// What a library built from chosen_kernel.asc tells the simulator about its kernel.
#ifndef ASCSIM_CHOSEN_KERNEL_H
#define ASCSIM_CHOSEN_KERNEL_H

#include "ascsim/dtype.h"

namespace ascsim {

struct ParameterType {
  enum class Kind : std::uint8_t { number, record, typed_pointer, raw_pointer } kind = Kind::record;
  DType dtype = DType::uint8;  // of the number, or of what a typed pointer points to
};

struct ChosenKernel {
  void* stub;
  const ParameterType* parameters;
};

}  // namespace ascsim

#endif
