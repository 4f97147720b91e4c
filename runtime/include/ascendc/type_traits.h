// Type traits under the vendor's names.
#ifndef ASCSIM_ASCENDC_TYPE_TRAITS_H
#define ASCSIM_ASCENDC_TYPE_TRAITS_H

#include <type_traits>

#include "ascendc/half.h"

namespace AscendC {

namespace Std {
// NOLINTBEGIN(misc-unused-using-decls): they are for the kernels that include this.
using std::add_const, std::add_const_t, std::add_cv, std::add_cv_t, std::add_volatile, std::add_volatile_t;
using std::add_lvalue_reference, std::add_lvalue_reference_t, std::add_pointer, std::add_pointer_t;
using std::add_rvalue_reference, std::add_rvalue_reference_t;
using std::bool_constant, std::false_type, std::integral_constant, std::true_type;
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t;
using std::is_array, std::is_array_v, std::is_base_of, std::is_base_of_v, std::is_const, std::is_const_v;
using std::is_convertible, std::is_convertible_v, std::is_integral, std::is_integral_v;
using std::is_pointer, std::is_pointer_v, std::is_reference, std::is_reference_v;
using std::is_same, std::is_same_v, std::is_void, std::is_void_v;
using std::remove_const, std::remove_const_t, std::remove_cv, std::remove_cv_t;
using std::remove_pointer, std::remove_pointer_t, std::remove_reference, std::remove_reference_t;
using std::remove_volatile, std::remove_volatile_t;
// NOLINTEND(misc-unused-using-decls)

template <typename T>
struct is_floating_point : bool_constant<std::is_floating_point_v<T> || is_same_v<remove_cv_t<T>, half> ||
                                         is_same_v<remove_cv_t<T>, bfloat16_t>> {};
template <typename T>
inline constexpr bool is_floating_point_v = is_floating_point<T>::value;
}  // namespace Std

template <typename T, typename U>
using IsSameType = std::is_same<T, U>;
template <bool kCondition, typename T, typename U>
using Conditional = std::conditional<kCondition, T, U>;
template <typename T>
using PrimT = T;

template <typename T, typename... Allowed>
constexpr bool SupportType() {
  return (std::is_same_v<T, Allowed> || ...);
}

}  // namespace AscendC

#endif
