ascsim_layer(workloads SEES runtime)

ascsim_sources(kernel_sources kernels/*.cpp)
add_library(kernels OBJECT ${kernel_sources})
target_link_libraries(kernels PRIVATE workloads_headers device_code)
target_link_libraries(libascsim PRIVATE kernels)

ascsim_sources(operator_sources operators/*.cpp aclnn/*.cpp)
add_library(operators OBJECT ${operator_sources})
target_link_libraries(operators PRIVATE workloads_headers)
target_link_libraries(libascsim PRIVATE operators)
ascsim_precompile(operators)

ascsim_sources(sources measurements/*.cpp scenario/*.cpp sweep/*.cpp)
add_library(workloads STATIC ${sources})
target_link_libraries(workloads PUBLIC workloads_headers libascsim PRIVATE compiler Boost::headers ${CSV_LIBRARY})
ascsim_embed(workloads bundled_scenarios ${CMAKE_CURRENT_SOURCE_DIR}/scenarios/*.yaml)
ascsim_embed(workloads bundled_studies ${CMAKE_CURRENT_SOURCE_DIR}/studies/*.yaml)
ascsim_precompile(workloads)
