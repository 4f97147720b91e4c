# eval "$(ascsim env)"; cmake -B build && cmake --build build && build/fill
cmake_minimum_required(VERSION 3.16)
project(fill LANGUAGES CXX)

find_package(tikicpulib REQUIRED)
add_executable(fill fill.cpp)
target_link_libraries(fill PRIVATE tikicpulib::Ascend910B1)
