// How a kernel is handed to the runtime. The compiler driver's launch stubs and the built-in operators use
// it.
#ifndef ASCSIM_LAUNCH_H
#define ASCSIM_LAUNCH_H

#include <cstddef>
#include <cstdint>

namespace ascsim {

// The cores one block takes. mixed_1_2 takes a cube core and every vector core of its group, up to two.
enum class KernelType : std::uint8_t { vector, cube, mixed_1_1, mixed_1_2 };

struct Kernel {
  const char* name;
  KernelType type;
  // Device code: unpacks the argument block and runs one block of the kernel on the current core.
  void (*entry)(const void* arguments);
  bool wait_for_all_cores = false;  // __schedmode__(1)
  bool auto_sync = true;            // --cce-auto-sync
  // What cube cores run instead, if the source was compiled once for each kind of core.
  void (*cube_entry)(const void* arguments) = nullptr;
};

// Queues the kernel on an aclrtStream (null: the default stream), copies its arguments, and returns at once
// with an aclError.
int launch(const Kernel& kernel, std::uint32_t blocks, void* stream, const void* arguments, std::size_t size);

}  // namespace ascsim

#endif
