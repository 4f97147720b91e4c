// printf and assertions in kernels.
#ifndef ASCSIM_ASCENDC_PRINT_H
#define ASCSIM_ASCENDC_PRINT_H

// These come first because they declare the names that are macros below.
#include <cassert>
#include <cstdio>

#include "ascendc/half.h"

#ifndef ASCENDC_DUMP
#define ASCENDC_DUMP 1
#endif

namespace ascsim::abi {

// A kernel's printf knows the type of each argument, whatever the format says.
struct PrintArgument {
  enum class Kind : uint8_t { int32, uint32, int64, uint64, real, text, pointer } kind = Kind::int32;
  uint64_t bits = 0;
};

template <typename T>
ASCSIM_INLINE PrintArgument print_argument(T value) {
  using Kind = PrintArgument::Kind;
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    constexpr bool kUnsigned = std::is_unsigned_v<T> && sizeof(T) >= 4;
    return {
        sizeof(T) > 4 ? (kUnsigned ? Kind::uint64 : Kind::int64) : (kUnsigned ? Kind::uint32 : Kind::int32),
        static_cast<uint64_t>(value)};
  } else if constexpr (std::is_pointer_v<T>) {
    return {std::is_convertible_v<T, const char*> ? Kind::text : Kind::pointer,
            reinterpret_cast<uint64_t>(value)};
  } else if constexpr (std::is_convertible_v<T, double>) {
    return {Kind::real, __builtin_bit_cast(uint64_t, static_cast<double>(value))};
  } else {
    return {Kind::pointer};
  }
}

ASCSIM_NOTHROW bool in_kernel();
ASCSIM_NOTHROW void print(const char* format, const PrintArgument* arguments, int count);
// Ends the kernel with a fault; in host code, aborts as the C library does.
ASCSIM_NOTHROW [[noreturn]] void fail_assertion(const char* condition, const char* file, unsigned line,
                                                const char* format, const PrintArgument* arguments,
                                                int count);
ASCSIM_NOTHROW [[noreturn]] void trap();

// The driver knows in each pass which side it compiles.
#ifdef ASCSIM_CORE_TYPE
#define ASCSIM_IN_KERNEL (ASCSIM_CORE_TYPE != 0)
#else
#define ASCSIM_IN_KERNEL ascsim::abi::in_kernel()
#endif

template <typename... Arguments>
ASCSIM_INLINE int ascsim_printf(const char* format, Arguments... arguments) {
  // The extra argument keeps -Wformat-security quiet.
  if (!ASCSIM_IN_KERNEL) return printf(format, arguments..., 0);
#if ASCENDC_DUMP
  const PrintArgument typed[] = {print_argument(arguments)..., {}};
  print(format, typed, sizeof...(arguments));
#endif
  return 0;
}

template <typename... Arguments>
[[noreturn]] ASCSIM_INLINE void assertion_failed(const char* condition, const char* file, unsigned line,
                                                 const char* format = "", Arguments... arguments) {
  const PrintArgument typed[] = {print_argument(arguments)..., {}};
  fail_assertion(condition, file, line, format, typed, sizeof...(arguments));
}

}  // namespace ascsim::abi

// An overload could not win against the C function when there is only a format, so every spelling is renamed.
using ascsim::abi::ascsim_printf;
namespace std {
using ascsim::abi::ascsim_printf;  // NOLINT(bugprone-std-namespace-modification)
}
namespace AscendC {
using ascsim::abi::ascsim_printf;

ASCSIM_INLINE void Trap() { ascsim::abi::trap(); }
}  // namespace AscendC
#define printf(...) ascsim_printf(__VA_ARGS__)
#define PRINTF(...) ascsim_printf(__VA_ARGS__)

#define ASCSIM_ASSERT(enabled, condition, ...) \
  (!(enabled) || (condition) ? void()          \
                             : ascsim::abi::assertion_failed(#condition, __FILE__, __LINE__, ##__VA_ARGS__))
#define ascendc_assert(...) ASCSIM_ASSERT(ASCENDC_DUMP, __VA_ARGS__)
#undef assert
#ifdef NDEBUG
#define assert(...) void()
#else
#define assert(...) ASCSIM_ASSERT(ASCENDC_DUMP || !ASCSIM_IN_KERNEL, __VA_ARGS__)
#endif

// A later <cassert> brings the C library's macro back, which must not abort the whole program from a kernel.
extern "C" [[noreturn]] void ascsim_assert_fail(const char* condition, const char* file, unsigned line,
                                                const char* function) noexcept;
#define __assert_fail ascsim_assert_fail

// As on the chip, these check only in the CPU debug mode.
#ifdef ASCENDC_CPU_DEBUG
#define ASCENDC_ASSERT(condition, ...) ASCSIM_ASSERT(true, condition)
#else
#define ASCENDC_ASSERT(condition, ...) void()
#endif
#ifndef ASSERT
#define ASSERT(...) ASCENDC_ASSERT((__VA_ARGS__), )
#endif

#endif
