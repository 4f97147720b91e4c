# cmake -B build && cmake --build build && build/platform
cmake_minimum_required(VERSION 3.16)
project(platform LANGUAGES CXX)
find_package(ascsim REQUIRED COMPONENTS npu)

add_executable(platform platform.cpp)
target_link_libraries(platform PRIVATE ascsim::npu)
