ascsim_layer(cli SEES workloads analysis)

ascsim_sources(sources *.cpp)
add_executable(ascsim ${sources})
target_link_libraries(ascsim PRIVATE cli_headers workloads analysis compiler CLI11::CLI11)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS ASCSIM_VERSION="${PROJECT_VERSION}")

file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(CREATE_LINK ascsim ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bisheng SYMBOLIC)
set_target_properties(ascsim PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
install(TARGETS ascsim RUNTIME DESTINATION bin)
install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bisheng DESTINATION bin)
ascsim_precompile(ascsim <iostream>)

# `ascsim validate` finds its programs and cited figures beside the toolkit, built or installed.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/benchmarks/silicon ${PROJECT_BINARY_DIR}/lib/ascsim/silicon SYMBOLIC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/benchmarks/silicon DESTINATION lib/ascsim OPTIONAL)
