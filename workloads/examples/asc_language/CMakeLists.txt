# eval "$(ascsim env)"; cmake -B build && cmake --build build && build/square
cmake_minimum_required(VERSION 3.16)
set(CMAKE_ASC_ARCHITECTURES dav-2201 CACHE STRING "The chip's architecture")
find_package(ASC REQUIRED)
project(square LANGUAGES ASC CXX)

add_executable(square square.asc main.cpp)
