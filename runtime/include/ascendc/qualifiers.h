// The language extensions of Ascend C. The compiler driver defines those that it needs to see.
#ifndef ASCSIM_ASCENDC_QUALIFIERS_H
#define ASCSIM_ASCENDC_QUALIFIERS_H

#include <cstddef>
#include <cstdint>

#ifndef __global__
#define __global__
#define __aicore__
#define __host__
#define __host_aicore__
#define __vector__
#define __cube__
#define __mix__(cubes, vectors)
#define __schedmode__(mode)
#define __kfc_workspace__
#define KERNEL_TASK_TYPE_DEFAULT(type)
#endif

#ifndef __forceinline__
#define __forceinline__ inline __attribute__((always_inline))
#endif

// All address spaces are the host's.
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

#define GM_ADDR __gm__ uint8_t*

// A call that might throw would end its basic block, and so cost scalar time that it does not cost on the
// chip.
#ifdef __clang__
#define ASCSIM_NOTHROW  // It only reads these headers, and would want the mark on each definition too.
#else
#define ASCSIM_NOTHROW [[gnu::nothrow]]
#endif

// Marks of library calls in their symbol names. The driver infers the type of a kernel from those it reaches.
#define ASCSIM_ON_VECTOR ASCSIM_NOTHROW [[gnu::abi_tag("on_vector")]]
#define ASCSIM_ON_CUBE ASCSIM_NOTHROW [[gnu::abi_tag("on_cube")]]

#define ASCSIM_INLINE __attribute__((always_inline)) inline

#endif
