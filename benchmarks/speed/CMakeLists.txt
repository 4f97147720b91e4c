# Only `./dev bench` builds these.
add_executable(native_loops EXCLUDE_FROM_ALL native_loops.cpp)
# Without the host's own instructions each _Float16 conversion is a library call, and the baseline too easy.
target_compile_options(native_loops PRIVATE -march=native)
target_link_libraries(native_loops PRIVATE openblas)

add_executable(aclnn_calls EXCLUDE_FROM_ALL aclnn_calls.cpp)
target_link_libraries(aclnn_calls PRIVATE public_headers libascsim)

set_target_properties(native_loops aclnn_calls PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(speed_programs DEPENDS ascsim native_loops aclnn_calls)
