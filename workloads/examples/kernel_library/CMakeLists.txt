# eval "$(ascsim env)"; cmake -B build && cmake --build build && build/strides
cmake_minimum_required(VERSION 3.16)
project(strides LANGUAGES CXX)

set(SOC_VERSION Ascend910B3 CACHE STRING "The chip")
include($ENV{ASCEND_HOME_PATH}/tools/tikcpp/ascendc_kernel_cmake/ascendc.cmake)

ascendc_library(kernels STATIC strided_sum.cpp)
ascendc_compile_definitions(kernels PRIVATE -DLOADS=4096)
# The same kernel as a file that a program loads by name.
ascendc_fatbin_library(loadable strided_sum.cpp)
ascendc_compile_definitions(loadable PRIVATE -DLOADS=4096)

add_executable(strides main.cpp)
target_link_libraries(strides PRIVATE host_intf_pub kernels)
target_compile_definitions(strides PRIVATE LOADABLE="$<TARGET_FILE:loadable>")
