// An argument of a generated aclrtlaunch_ function whose type the function's header cannot name.
#ifndef ASCSIM_LAUNCHER_VALUE_H
#define ASCSIM_LAUNCHER_VALUE_H

#include <type_traits>

namespace ascsim {

// A number, an enumerator, a pointer, or the address of a struct.
struct LauncherValue {
  const void* pointer = nullptr;
  long double number = 0;

  LauncherValue(const void* value) : pointer(value) {}
  template <typename T,
            typename = typename std::enable_if<std::is_arithmetic<T>::value || std::is_enum<T>::value>::type>
  LauncherValue(T value) : number(static_cast<long double>(value)) {}
};

}  // namespace ascsim

#endif
