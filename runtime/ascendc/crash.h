#pragma once

namespace ascsim::ascendc {

// From now on, a signal raised by a kernel on this thread is a fault of that kernel, with its line.
void catch_kernel_crashes();

}  // namespace ascsim::ascendc
